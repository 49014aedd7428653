add_test(NAME layering.includes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_layering.sh)
