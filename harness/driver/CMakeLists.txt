pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.70)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.4)
pkg_check_modules(GSL REQUIRED IMPORTED_TARGET gsl>=2.5)
pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl>=2.0.1)

# Everything but main(), so that tests can link it.
file(GLOB_RECURSE driver_sources CONFIGURE_DEPENDS *.c)
list(FILTER driver_sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(gclab_driver STATIC ${driver_sources})
target_include_directories(gclab_driver PUBLIC .)
# A call of a function that the minimum GLib lacks gives a warning.
target_compile_definitions(gclab_driver PUBLIC GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_70
                                               GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_70)
target_link_libraries(gclab_driver PUBLIC gclab_common gclab_size PkgConfig::GLIB PkgConfig::GSL
                                          PkgConfig::HWLOC PkgConfig::YAJL)

add_executable(gclab cli/main.c)
target_compile_definitions(gclab PRIVATE GCLAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(gclab PRIVATE gclab_driver)
set_target_properties(gclab PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${GCLAB_HOME})
add_dependencies(gclab_tools gclab)

# The twins ship as source and are compiled by the JVM that runs them, so building needs no JDK.
set(twins ${PROJECT_SOURCE_DIR}/workloads/jvm)
set(stamp ${CMAKE_CURRENT_BINARY_DIR}/twins.stamp)
file(GLOB twin_sources CONFIGURE_DEPENDS ${twins}/*/*.java)
add_custom_command(
  OUTPUT ${stamp}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${GCLAB_HOME}/jvm
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${twins} ${GCLAB_HOME}/jvm
  COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
  DEPENDS ${twin_sources} ${twins}/twins ${twins}/trial
  COMMENT "Copying the Java twins"
  VERBATIM)
add_custom_target(gclab_twins DEPENDS ${stamp})
add_dependencies(gclab_driver gclab_twins)
