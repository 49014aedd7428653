# Runs at each build, and rewrites OUTPUT only when what identifies the build has changed. OUTSIDE
# lists the directories of other projects that add collectors or workloads.

function(run_git variable)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env TZ=UTC git ${ARGN} WORKING_DIRECTORY ${ROOT}
                  OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${variable} "${output}" PARENT_SCOPE)
endfunction()

function(append_digest separator)
  foreach(source IN LISTS ARGN)
    file(SHA1 ${source} hash)
    string(SHA1 digest "${digest}${hash}")
  endforeach()
  string(SUBSTRING "${digest}" 0 8 digest)
  set(COMMIT ${COMMIT}${separator}${digest} PARENT_SCOPE)
endfunction()

if(EXISTS ${ROOT}/cmake/Revision.cmake)
  include(${ROOT}/cmake/Revision.cmake) # of the installed sources
else()
  if(EXISTS ${ROOT}/.git)
    run_git(COMMIT describe --always --dirty --abbrev=12 --exclude=*)
    run_git(COMMITTED log -1 --no-show-signature --format=%cd --date=format-local:%Y-%m-%dT%H:%M:%SZ)
  endif()
  if(NOT COMMIT)
    set(COMMIT unknown)
  endif()
  # A commit does not tell such builds apart, so a digest of what the runners are made from does.
  if(COMMIT MATCHES "-dirty$|^unknown$")
    file(GLOB_RECURSE sources ${ROOT}/heap/*.[ch] ${ROOT}/collectors/*.[ch] ${ROOT}/workloads/*.[ch]
         ${ROOT}/harness/runner/* ${ROOT}/harness/common/*)
    append_digest(- ${sources})
  endif()
endif()
get_filename_component(directory ${OUTPUT} DIRECTORY)
file(CONFIGURE OUTPUT ${directory}/Revision.cmake @ONLY CONTENT [[
set(COMMIT "@COMMIT@")
set(COMMITTED "@COMMITTED@")
]])

if(OUTSIDE)
  list(TRANSFORM OUTSIDE APPEND "/*.[ch]")
  file(GLOB sources ${OUTSIDE})
  append_digest(+ ${sources})
endif()
file(CONFIGURE OUTPUT ${OUTPUT} ESCAPE_QUOTES @ONLY CONTENT [[
#define BUILD_COMMIT "@COMMIT@"
#define BUILD_COMMITTED "@COMMITTED@"
#define BUILD_COMPILER "@COMPILER@"
#define BUILD_OPTIONS "@OPTIONS@"
]])
