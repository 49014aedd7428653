add_executable(fake_runner fake_runner.c)
target_link_libraries(fake_runner PRIVATE gclab_driver)

add_library(driver_sandbox STATIC json_fields.c sandbox.c)
target_include_directories(driver_sandbox PUBLIC .)
target_link_libraries(driver_sandbox PUBLIC gclab_driver PkgConfig::CMOCKA)
target_compile_definitions(driver_sandbox PUBLIC GCLAB="$<TARGET_FILE:gclab>"
                                                 FAKE_RUNNER="$<TARGET_FILE:fake_runner>"
                                                 SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(driver_sandbox gclab fake_runner)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
list(TRANSFORM tests REPLACE "^test_(.*)\\.c$" "\\1")
foreach(name IN LISTS tests)
  add_executable(test_driver_${name} test_${name}.c)
  target_link_libraries(test_driver_${name} PRIVATE driver_sandbox)
  add_test(NAME driver.${name} COMMAND test_driver_${name})
  set_tests_properties(driver.${name} PROPERTIES TIMEOUT 300)
endforeach()
