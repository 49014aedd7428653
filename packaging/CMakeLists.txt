# `cmake --install`, and the Debian package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(home ${CMAKE_INSTALL_LIBEXECDIR}/gclab)
set(sources ${CMAKE_INSTALL_DATADIR}/gclab)
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/gclab/collectors)
set(config ${CMAKE_INSTALL_LIBDIR}/cmake/gclab)
get_property(collectors GLOBAL PROPERTY GCLAB_COLLECTORS)

# The driver stays beside its runners, and is found through a link.
install(TARGETS gclab DESTINATION ${home})
install(DIRECTORY ${GCLAB_HOME}/jvm DESTINATION ${home} PATTERN *.xml EXCLUDE)
file(RELATIVE_PATH target ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/gclab/gclab)
file(CREATE_LINK ${target} ${CMAKE_CURRENT_BINARY_DIR}/gclab SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gclab TYPE BIN)

add_custom_command(OUTPUT gclab.1 COMMAND gclab --manual > gclab.1 DEPENDS gclab VERBATIM)
add_custom_target(gclab_manual ALL DEPENDS gclab.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gclab.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME gclab)
install(DIRECTORY ../docs ../examples TYPE DOC)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE TYPE DOC)

# The heaps, as libraries.
install(DIRECTORY ../heap/include/ TYPE INCLUDE)
install(DIRECTORY ../collectors/ DESTINATION ${headers} FILES_MATCHING PATTERN *.h)
set_target_properties(gclab_size PROPERTIES EXPORT_NAME size)
install(TARGETS gclab_size EXPORT gclab INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
file(RELATIVE_PATH prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
foreach(name IN LISTS collectors)
  install(TARGETS gclab-${name} DESTINATION ${home}/runners)
  set_target_properties(gclab_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS gclab_${name} EXPORT gclab INCLUDES DESTINATION ${headers}/${name} ${headers})

  get_target_property(libraries gclab_${name} LINK_LIBRARIES)
  list(FILTER libraries EXCLUDE REGEX "::")
  list(TRANSFORM libraries PREPEND -l REGEX "^[^/-]")
  list(JOIN libraries " " libraries)
  configure_file(gclab.pc.in gclab-${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gclab-${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
install(EXPORT gclab NAMESPACE gclab:: FILE gclabTargets.cmake DESTINATION ${config})
configure_package_config_file(gclabConfig.cmake.in gclabConfig.cmake INSTALL_DESTINATION ${config}
                              PATH_VARS home sources)
write_basic_package_version_file(gclabConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gclabConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/gclabConfigVersion.cmake DESTINATION ${config})

# What an outside collector or workload is compiled with.
install(DIRECTORY ../cmake ../collectors ../heap ../workloads DESTINATION ${sources}
        PATTERN jvm EXCLUDE)
install(DIRECTORY ../harness/common ../harness/runner DESTINATION ${sources}/harness)
install(FILES ${GCLAB_HOME}/generated/Revision.cmake DESTINATION ${sources}/cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gclab project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot, libnuma-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "default-jdk-headless, cmake, pkg-config, libjansson-dev, libjemalloc-dev, libgc-dev")
include(CPack)
