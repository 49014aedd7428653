# Collectors and workloads, in gclab's own build and in an outside project's. The runtime, the parts
# and the workloads are compiled separately for each collector, against its fastpath.h.
#
# Settings are cached, because the functions are called from other projects' directories too.
include_guard(GLOBAL)
cmake_policy(VERSION 3.21)

get_filename_component(root ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)
set(GCLAB_ROOT ${root} CACHE INTERNAL "gclab's sources: a checkout, or the installed copy")
set(GCLAB_HOME ${CMAKE_BINARY_DIR} CACHE INTERNAL "Where this build's gclab and its runners go")

set(marking gang deque trace marks marker)
set(copying ${marking} cards compactor evacuation sizing)
set(GCLAB_MARKING_PARTS ${marking} CACHE INTERNAL "Files in collectors/parts/, for PARTS")
set(GCLAB_COPYING_PARTS ${copying} CACHE INTERNAL "")
set(GCLAB_GENERATION_PARTS ${copying} young generations generation_guide CACHE INTERNAL "")
set(GCLAB_REGION_PARTS ${marking} director regions satb sizing CACHE INTERNAL "")

# These options are private: a program that links a heap keeps its own hardening options.
set(options -falign-functions=64 -falign-loops=32 -fno-stack-protector -fno-plt)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # The mark bitmap needs popcnt, which every x86-64 processor since 2008 has.
  list(APPEND options -mpopcnt -fcf-protection=none)
endif()
# With no build type nothing is optimised, which would invalidate every measurement.
if(NOT CMAKE_BUILD_TYPE)
  list(PREPEND options -O3 -DNDEBUG)
endif()
set(GCLAB_FAST_OPTIONS ${options} CACHE INTERNAL "")

include(${CMAKE_CURRENT_LIST_DIR}/Runners.cmake)

# gclab_add_heap(NAME SOURCES ... [PARTS ...] [LIBRARIES ...] [DEFINITIONS ...] [DIRECTORY dir])
# makes the heap library gclab_NAME, and gclab_NAME_trial with the workloads and a runner's commands.
function(gclab_add_heap name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DIRECTORY" "SOURCES;PARTS;LIBRARIES;DEFINITIONS;FAULTS")
  if(NOT arg_DIRECTORY)
    set(arg_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
  if(NOT EXISTS ${arg_DIRECTORY}/fastpath.h OR NOT arg_SOURCES)
    message(FATAL_ERROR "The collector ${name} needs SOURCES, and a fastpath.h in ${arg_DIRECTORY}")
  endif()
  file(GLOB runtime CONFIGURE_DEPENDS ${GCLAB_ROOT}/heap/src/*.c)
  list(FILTER runtime EXCLUDE REGEX "/size\\.c$")
  # Every heap gets all shared policies, so PARTS names only mechanisms. The linker drops unused ones.
  file(GLOB policies CONFIGURE_DEPENDS ${GCLAB_ROOT}/collectors/policies/*.c)
  list(REMOVE_DUPLICATES arg_PARTS)
  list(TRANSFORM arg_PARTS REPLACE ".+" "${GCLAB_ROOT}/collectors/parts/\\0.c")
  list(TRANSFORM arg_SOURCES PREPEND ${arg_DIRECTORY}/ REGEX "^[^/]")

  find_package(Threads REQUIRED)
  add_library(gclab_${name} STATIC ${runtime} ${policies} ${arg_PARTS} ${arg_SOURCES})
  if(NOT TARGET gclab::${name})
    add_library(gclab::${name} ALIAS gclab_${name})
  endif()
  target_include_directories(gclab_${name} PUBLIC "$<BUILD_INTERFACE:${arg_DIRECTORY}>"
                                                  "$<BUILD_INTERFACE:${GCLAB_ROOT}/collectors>")
  target_compile_features(gclab_${name} PUBLIC c_std_11)
  target_compile_definitions(gclab_${name} PUBLIC ${arg_DEFINITIONS} PRIVATE _GNU_SOURCE)
  # A heap can be linked into a shared object. These two options, and GC_HIDDEN on its variables,
  # keep the inlining and the direct accesses of code that is compiled for an executable.
  set_target_properties(gclab_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(gclab_${name} PRIVATE ${GCLAB_FAST_OPTIONS} -fno-semantic-interposition
                                               -ftls-model=initial-exec)
  target_link_libraries(gclab_${name} PUBLIC gclab::size Threads::Threads numa ${arg_LIBRARIES})
  if(GCLAB_TOOLS)
    gclab_add_trial(${name})
  endif()
endfunction()

# gclab_add_collector(), with the same arguments, also makes the runner that the driver finds.
# FAULTS names planted faults (see GC_FAULT) that the tests expect `gclab check` to catch.
function(gclab_add_collector name)
  if(NOT name MATCHES "^[a-z][a-z0-9_-]*$" OR name STREQUAL "all")
    message(FATAL_ERROR "A collector cannot be called '${name}'; use lower-case letters and digits")
  endif()
  gclab_register_outside_directory()
  gclab_add_heap(${ARGV})
  set_property(GLOBAL APPEND PROPERTY GCLAB_COLLECTORS ${name})
  if(NOT GCLAB_TOOLS)
    return()
  endif()
  gclab_add_runner(gclab-${name} ${name} ${name} runners)
  add_dependencies(gclab_tools gclab-${name})

  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DIRECTORY" "SOURCES;PARTS;LIBRARIES;DEFINITIONS;FAULTS")
  if(arg_FAULTS AND GCLAB_TESTS AND NOT GCLAB_SANITIZE)
    gclab_add_heap(${name}_faults ${ARGN} DEFINITIONS GC_PLANTED_FAULTS)
    target_compile_options(gclab_${name}_faults PUBLIC -O1 -g0) # builds in half the time
    gclab_add_runner(gclab-${name}-faults ${name}_faults ${name} faults/runners)
    list(TRANSFORM arg_FAULTS PREPEND ${name}:)
    set_property(GLOBAL APPEND PROPERTY GCLAB_FAULTS ${arg_FAULTS})
  endif()
endfunction()

# gclab_add_workload(FILE...) puts workloads into every runner.
function(gclab_add_workload)
  if(NOT GCLAB_TOOLS)
    message(FATAL_ERROR "A workload needs gclab's runners; set GCLAB_TOOLS to ON")
  endif()
  gclab_register_outside_directory()
  target_sources(gclab_workloads INTERFACE ${ARGN})
  # The installed runners lack the new workload, so they are rebuilt.
  if(GCLAB_INSTALLED_HOME AND NOT TARGET gclab_epsilon)
    gclab_add_own_collectors()
  endif()
endfunction()

function(gclab_add_own_collectors)
  find_package(PkgConfig REQUIRED)
  file(GLOB list_files CONFIGURE_DEPENDS ${GCLAB_ROOT}/collectors/*/CMakeLists.txt)
  foreach(list_file IN LISTS list_files)
    get_filename_component(directory ${list_file} DIRECTORY)
    get_filename_component(name ${directory} NAME)
    add_subdirectory(${directory} ${CMAKE_CURRENT_BINARY_DIR}/collectors/${name})
  endforeach()
endfunction()
