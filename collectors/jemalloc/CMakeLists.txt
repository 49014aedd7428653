# gclab's own comparisons need the baseline. Other builds get it if the library is there.
if(GCLAB_TOOLS AND GCLAB_DRIVER)
  set(required REQUIRED)
endif()
pkg_check_modules(JEMALLOC ${required} jemalloc>=5.0)
if(JEMALLOC_FOUND)
  gclab_add_collector(jemalloc SOURCES jemalloc.c LIBRARIES ${JEMALLOC_LINK_LIBRARIES})
  target_include_directories(gclab_jemalloc PRIVATE ${JEMALLOC_INCLUDE_DIRS})
  # The compiler may otherwise delete a malloc() together with its free().
  target_compile_options(gclab_jemalloc PUBLIC -fno-builtin-malloc -fno-builtin-free)
endif()
