# libgc is not built for the sanitizers, which do not model the signals with which it stops threads.
pkg_check_modules(BOEHM QUIET bdw-gc>=8.2)
if(GCLAB_BOEHM AND BOEHM_FOUND AND NOT GCLAB_SANITIZE)
  gclab_add_collector(boehm SOURCES boehm.c LIBRARIES ${BOEHM_LINK_LIBRARIES} PARTS gang)
  target_include_directories(gclab_boehm PRIVATE ${BOEHM_INCLUDE_DIRS})
else()
  message(STATUS "Leaving out the collector boehm, which needs libgc 8.2 and no sanitizer")
endif()
