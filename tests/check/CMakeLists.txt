# Every collector passes a short check. This is how the sanitizer builds exercise the collectors.
get_property(collectors GLOBAL PROPERTY GCLAB_COLLECTORS)
foreach(collector IN LISTS collectors)
  set(checks all)
  if(is_tsan AND collector IN_LIST collectors_without_threads)
    set(checks verifier,stress,model,many-threads,many-workers,blocked-thread)
  endif()
  add_test(NAME ${collector}.check
           COMMAND gclab check -c ${collector} --checks ${checks} --time 3s --timeout 5m)
  # COST starts these long tests first, so that none runs alone at the end.
  set_tests_properties(${collector}.check PROPERTIES LABELS heap TIMEOUT 900 COST 100)
endforeach()
if(is_tsan)
  return()
endif()

add_executable(test_check_command command.c)
target_link_libraries(test_check_command PRIVATE driver_sandbox)
add_test(NAME check.command COMMAND test_check_command)
set_tests_properties(check.command PROPERTIES TIMEOUT 300)

get_property(faults GLOBAL PROPERTY GCLAB_FAULTS)
if(NOT faults)
  return()
endif()

# The driver takes the runners in its own directory, so a copy beside the faulty runners checks those.
set(faulty_gclab ${PROJECT_BINARY_DIR}/faults/gclab)
add_custom_command(OUTPUT ${faulty_gclab} DEPENDS gclab
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:gclab> ${faulty_gclab})
add_custom_target(gclab-faults ALL DEPENDS ${faulty_gclab})

add_executable(test_check_faults faults.c)
target_link_libraries(test_check_faults PRIVATE driver_sandbox)
target_compile_definitions(test_check_faults PRIVATE FAULTY_GCLAB="${faulty_gclab}")
add_dependencies(test_check_faults gclab-faults)

function(add_fault_test name)
  add_test(NAME ${name} COMMAND test_check_faults ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS faults TIMEOUT 300)
endfunction()

foreach(collector IN LISTS collectors)
  set(collector_faults ${faults})
  list(FILTER collector_faults INCLUDE REGEX "^${collector}:")
  list(TRANSFORM collector_faults REPLACE "^[^:]*:" "")
  foreach(fault IN LISTS collector_faults)
    add_fault_test(${collector}.catches.${fault} planted ${collector} ${fault})
  endforeach()
  if(collector_faults)
    add_fault_test(${collector}.without-faults absent ${collector} ${collector_faults})
  endif()
endforeach()
