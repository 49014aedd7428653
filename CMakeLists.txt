cmake_minimum_required(VERSION 3.21)
project(gclab VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Garbage-collector laboratory: real collectors, measured beside HotSpot's")

option(GCLAB_TOOLS "Build gclab and its runners, not only the heap libraries" ON)
option(GCLAB_DRIVER "Among the tools, build gclab itself; a cross-build may do without" ON)
option(GCLAB_BOEHM "Build the collector boehm, if libgc is there" ON)
option(GCLAB_TESTS "Build the tests; needs cmocka" OFF)
option(GCLAB_WERROR "Treat warnings as errors" OFF)
set(GCLAB_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined or thread")
set(GCLAB_ASSERT_LEVEL "" CACHE STRING
    "0: no assertions, 1: constant-time ones, 2: all; by default 0 with NDEBUG and 1 without")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug or RelWithDebInfo" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  # Another project builds only what it uses.
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)

add_compile_definitions(_GNU_SOURCE)
if(GCLAB_ASSERT_LEVEL MATCHES "^[012]$")
  add_compile_definitions(GC_ASSERT_LEVEL=${GCLAB_ASSERT_LEVEL})
elseif(NOT GCLAB_ASSERT_LEVEL STREQUAL "")
  message(FATAL_ERROR "GCLAB_ASSERT_LEVEL is '${GCLAB_ASSERT_LEVEL}'; use 0, 1 or 2")
endif()
add_compile_options(-Wall -Wextra -Wshadow -Wundef -Wstrict-prototypes -Wmissing-prototypes
                    $<$<BOOL:${GCLAB_WERROR}>:-Werror>)
# Line tables are enough for profiles and stack traces, and take a third less time to build than -g.
add_compile_options($<$<CONFIG:Release>:-g1>)
if(GCLAB_SANITIZE)
  add_compile_options(-fsanitize=${GCLAB_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${GCLAB_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(NUMA REQUIRED numa>=2.0)
include_directories(SYSTEM ${NUMA_INCLUDE_DIRS})
link_directories(${NUMA_LIBRARY_DIRS})

add_library(gclab_size STATIC heap/src/size.c)
add_library(gclab::size ALIAS gclab_size)
set_target_properties(gclab_size PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(gclab_size PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/heap/include>")

include(cmake/Collectors.cmake)
gclab_add_own_collectors()
if(GCLAB_TOOLS AND GCLAB_DRIVER)
  add_subdirectory(harness/driver)
  if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(packaging)
  endif()
endif()

if(GCLAB_TESTS)
  enable_testing()
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka>=1.1.4)
  add_subdirectory(tests)
endif()
