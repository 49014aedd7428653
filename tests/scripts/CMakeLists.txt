add_test(NAME scripts.setup COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_setup.sh)
add_test(NAME scripts.compare_revisions COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_compare_revisions.sh)
add_test(NAME scripts.minimum_versions COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_minimum_versions.sh)
