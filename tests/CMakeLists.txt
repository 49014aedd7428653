# ThreadSanitizer slows a test tenfold, so its build leaves out the tests that cannot show a data
# race that no other does. These collectors have no thread of their own, so only their tests with
# several mutators can race.
string(COMPARE EQUAL "${GCLAB_SANITIZE}" thread is_tsan)
set(collectors_without_threads epsilon jemalloc serial)

add_subdirectory(heap)
add_subdirectory(examples)
add_subdirectory(check)
if(is_tsan)
  return()
endif()
add_subdirectory(driver)
add_subdirectory(hotspot)
add_subdirectory(scripts)
add_subdirectory(layering)
