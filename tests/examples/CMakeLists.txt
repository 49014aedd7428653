# The embedding example, on every collector. LeakSanitizer would object to what it leaves to
# malloc-style baselines, which free nothing that they are not told to.
get_property(collectors GLOBAL PROPERTY GCLAB_COLLECTORS)
set(examples ${PROJECT_SOURCE_DIR}/examples)
# A program whose main() is in a shared object has no code of its own.
file(CONFIGURE OUTPUT empty.c CONTENT "")

function(add_embed_test collector suffix executable)
  add_test(NAME ${collector}.${suffix} COMMAND ${executable})
  set_tests_properties(${collector}.${suffix} PROPERTIES LABELS heap TIMEOUT 240
    PASS_REGULAR_EXPRESSION "^a list of a hundred million: out of memory\nthe table's sum on ${collector}: 1501500\n$")
  if(collector STREQUAL "jemalloc")
    set_tests_properties(${collector}.${suffix} PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
  endif()
endfunction()

foreach(name IN LISTS collectors)
  add_executable(runtime_${name} ${examples}/embed/runtime.c)
  target_link_libraries(runtime_${name} PRIVATE gclab::${name})
  add_embed_test(${name} embed runtime_${name})
  if(is_tsan)
    continue()
  endif()
  add_library(shared_${name} SHARED ${examples}/embed/runtime.c)
  target_link_libraries(shared_${name} PRIVATE gclab::${name})
  add_executable(runtime_shared_${name} ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
  target_link_libraries(runtime_shared_${name} PRIVATE shared_${name})
  add_embed_test(${name} embed_shared runtime_shared_${name})
endforeach()

# A program with AddressSanitizer, on a heap without it. Clang's sanitizer runtime is optional.
if(NOT GCLAB_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  add_executable(runtime_asan ${examples}/embed/runtime.c)
  target_compile_options(runtime_asan PRIVATE -fsanitize=address)
  target_link_options(runtime_asan PRIVATE -fsanitize=address)
  target_link_libraries(runtime_asan PRIVATE gclab::serial)
  add_test(NAME serial.embed_asan COMMAND runtime_asan)
  set_tests_properties(serial.embed_asan PROPERTIES LABELS heap TIMEOUT 240
    PASS_REGULAR_EXPRESSION "uses AddressSanitizer.*libgclab_serial was compiled without it")
endif()

# tests/package builds the other examples. These put them into the compile database, for the linters.
add_library(example_semispace OBJECT EXCLUDE_FROM_ALL ${examples}/semispace/semispace.c
            ${examples}/workload/stack.c)
target_include_directories(example_semispace PRIVATE ${examples}/semispace
                           ${PROJECT_SOURCE_DIR}/collectors ${PROJECT_SOURCE_DIR}/workloads)
target_link_libraries(example_semispace PRIVATE gclab::size)
