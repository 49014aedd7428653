set(jdks ${CMAKE_CURRENT_BINARY_DIR}/jdks)
function(add_fake_jdk name version option)
  configure_file(fake_java.sh.in ${jdks}/${name}/bin/java @ONLY
                 FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()
add_fake_jdk(8 1.8.0_392 UseConcMarkSweepGC)
add_fake_jdk(11 11.0.30 UseConcMarkSweepGC)
add_fake_jdk(25 25.0.2-internal UseCompactObjectHeaders)

add_library(hotspot_support STATIC support.c)
target_link_libraries(hotspot_support PUBLIC driver_sandbox)
target_compile_definitions(hotspot_support PUBLIC LOGS="${CMAKE_CURRENT_SOURCE_DIR}/logs"
                                                  JDKS="${jdks}"
                                                  TWINS="${PROJECT_BINARY_DIR}/jvm"
                                                  RUNNER="$<TARGET_FILE:gclab-serial>")
add_dependencies(hotspot_support gclab-serial)

foreach(name log answer jvms settings trials twins latency report)
  add_executable(test_hotspot_${name} test_${name}.c)
  target_link_libraries(test_hotspot_${name} PRIVATE hotspot_support)
  add_test(NAME hotspot.${name} COMMAND test_hotspot_${name})
  set_tests_properties(hotspot.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()
