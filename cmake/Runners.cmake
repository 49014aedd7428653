# For Collectors.cmake: what turns a heap into a runner, and gives a build its own `gclab`.

function(gclab_add_build_info)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  string(JOIN " " options ${CMAKE_BUILD_TYPE} ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${type}}
         ${GCLAB_FAST_OPTIONS})
  if(GCLAB_SANITIZE)
    string(APPEND options " -fsanitize=${GCLAB_SANITIZE}")
  endif()
  add_custom_target(gclab_build_info
    COMMAND ${CMAKE_COMMAND} -DROOT=${GCLAB_ROOT} "-DOPTIONS=${options}"
            "-DOUTSIDE=$<TARGET_PROPERTY:gclab_build_info,OUTSIDE>"
            "-DCOMPILER=${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}"
            -DOUTPUT=${GCLAB_HOME}/generated/build_info.h -P ${GCLAB_ROOT}/cmake/BuildInfo.cmake
    BYPRODUCTS ${GCLAB_HOME}/generated/build_info.h
    VERBATIM)
endfunction()

function(gclab_add_own_workloads)
  file(GLOB sources CONFIGURE_DEPENDS ${GCLAB_ROOT}/workloads/*.c)
  add_library(gclab_workloads INTERFACE)
  target_sources(gclab_workloads INTERFACE ${sources})
  target_include_directories(gclab_workloads INTERFACE ${GCLAB_ROOT}/workloads)
  # What a JIT compiler does to hot code: unroll loops, and inline recursion a few levels deep.
  target_compile_options(gclab_workloads INTERFACE -funroll-loops)
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE MATCHES "^(Release)?$")
    set(inlining
        max-inline-recursive-depth=4 max-inline-recursive-depth-auto=4 max-inline-insns-single=1000
        max-inline-insns-recursive=8000 max-inline-insns-recursive-auto=8000
        min-inline-recursive-probability=1 inline-unit-growth=400 large-function-growth=1000)
    list(TRANSFORM inlining PREPEND --param=)
    target_compile_options(gclab_workloads INTERFACE ${inlining})
  endif()
endfunction()

# The driver takes the runners that are beside it. So an outside project gets a copy of the installed
# one, among links to the installed runners.
function(gclab_link_installed_tools)
  file(MAKE_DIRECTORY ${GCLAB_HOME}/runners)
  configure_file(${GCLAB_INSTALLED_HOME}/gclab ${GCLAB_HOME}/gclab COPYONLY)
  file(GLOB installed_runners RELATIVE ${GCLAB_INSTALLED_HOME} ${GCLAB_INSTALLED_HOME}/runners/*)
  foreach(path IN LISTS installed_runners ITEMS jvm)
    if(NOT EXISTS ${GCLAB_HOME}/${path} OR IS_SYMLINK ${GCLAB_HOME}/${path})
      file(CREATE_LINK ${GCLAB_INSTALLED_HOME}/${path} ${GCLAB_HOME}/${path} SYMBOLIC)
    endif()
  endforeach()
endfunction()

# Makes, once, the targets that all runners share. gclab_tools stands for the driver and the runners.
function(gclab_prepare_tools)
  if(TARGET gclab_tools)
    return()
  endif()
  add_custom_target(gclab_tools)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(GCLAB_JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson>=2.13)
  file(GLOB sources CONFIGURE_DEPENDS ${GCLAB_ROOT}/harness/common/*.c)
  add_library(gclab_common STATIC ${sources})
  target_include_directories(gclab_common PUBLIC ${GCLAB_ROOT}/harness)
  target_compile_definitions(gclab_common PUBLIC _GNU_SOURCE)
  target_compile_options(gclab_common PRIVATE ${GCLAB_FAST_OPTIONS})
  target_link_libraries(gclab_common PUBLIC PkgConfig::GCLAB_JANSSON m)
  gclab_add_build_info()
  gclab_add_own_workloads()
  if(GCLAB_INSTALLED_HOME)
    gclab_link_installed_tools()
  endif()
endfunction()

# If the calling directory is outside gclab, adds the tools to the default target, and the directory
# to the digest that identifies the build.
function(gclab_register_outside_directory)
  if(NOT GCLAB_TOOLS)
    return()
  endif()
  gclab_prepare_tools()
  cmake_path(APPEND GCLAB_ROOT collectors OUTPUT_VARIABLE own)
  cmake_path(IS_PREFIX own ${CMAKE_CURRENT_SOURCE_DIR} is_own)
  if(is_own)
    return()
  endif()
  set_property(TARGET gclab_build_info APPEND PROPERTY OUTSIDE ${CMAKE_CURRENT_SOURCE_DIR})
  if(NOT TARGET gclab_tools_by_default)
    add_custom_target(gclab_tools_by_default ALL)
    add_dependencies(gclab_tools_by_default gclab_tools)
  endif()
endfunction()

function(gclab_add_trial heap)
  file(GLOB sources CONFIGURE_DEPENDS ${GCLAB_ROOT}/harness/runner/*.c
       ${GCLAB_ROOT}/harness/runner/*/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(gclab_${heap}_trial OBJECT EXCLUDE_FROM_ALL ${sources})
  add_dependencies(gclab_${heap}_trial gclab_build_info)
  target_include_directories(gclab_${heap}_trial PUBLIC ${GCLAB_ROOT}/workloads
                             PRIVATE ${GCLAB_HOME}/generated)
  target_compile_options(gclab_${heap}_trial PUBLIC ${GCLAB_FAST_OPTIONS})
  target_link_libraries(gclab_${heap}_trial PUBLIC gclab_${heap} gclab_common
                        PRIVATE gclab_workloads)
endfunction()

function(gclab_add_runner target heap name directory)
  if(IS_SYMLINK ${GCLAB_HOME}/${directory}/gclab-${name})
    file(REMOVE ${GCLAB_HOME}/${directory}/gclab-${name})
  endif()
  add_executable(${target} ${GCLAB_ROOT}/harness/runner/main.c)
  target_link_libraries(${target} PRIVATE gclab_${heap}_trial)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME gclab-${name}
                        RUNTIME_OUTPUT_DIRECTORY ${GCLAB_HOME}/${directory})
endfunction()
