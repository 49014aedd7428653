# Two variants with other encodings of references. They synchronise as their collectors do.
if(NOT is_tsan)
  set(variants parallel_wide serial_based)
  # Raw 64-bit references, in a heap at another address.
  gclab_add_heap(parallel_wide DIRECTORY ${GCLAB_ROOT}/collectors/parallel
                 SOURCES parallel.c policy.c PARTS ${GCLAB_GENERATION_PARTS} DEFINITIONS GC_RAW_REFS=1)
  # Compressed references from a base that is not zero.
  gclab_add_heap(serial_based DIRECTORY ${GCLAB_ROOT}/collectors/serial SOURCES serial.c
                 PARTS ${GCLAB_GENERATION_PARTS} DEFINITIONS GC_HEAP_BASE=0x200000000000UL)
endif()

# Each FILE.c is a group of tests, and each heap gets those that apply to it.
set(groups_for_all interface threads workloads small_parameters statistics)
set(groups_serial generations policies settings verifier)
set(groups_parallel generations parallel parts deque parallel_policy)
set(groups_cms concurrent cms cms_policy)
set(groups_g1 regions concurrent g1 g1_policy)
set(groups_shenandoah regions concurrent moving shenandoah shenandoah_policy)
set(groups_zgc regions concurrent moving zgc zgc_policy)
set(groups_boehm boehm)
# `gclab check` has the known answers too, but the variants have no runner.
set(groups_parallel_wide generations parallel parts known_answers)
set(groups_serial_based generations known_answers)

get_property(heaps GLOBAL PROPERTY GCLAB_COLLECTORS)
foreach(heap IN LISTS heaps variants)
  set(groups ${groups_for_all} ${groups_${heap}})
  if(is_tsan AND heap IN_LIST collectors_without_threads)
    set(groups threads workloads small_parameters)
  endif()
  # It starts hundreds of threads but collects nothing, so one collector shows its races.
  if(is_tsan AND NOT heap STREQUAL "serial")
    list(REMOVE_ITEM groups small_parameters)
  endif()
  list(TRANSFORM groups APPEND .c OUTPUT_VARIABLE sources)
  add_executable(test_${heap} fixture.c ${sources})
  target_link_libraries(test_${heap} PRIVATE gclab_${heap}_trial PkgConfig::CMOCKA)
  foreach(group IN LISTS groups)
    add_test(NAME ${heap}.${group} COMMAND test_${heap} ${group})
    set_tests_properties(${heap}.${group} PROPERTIES LABELS heap TIMEOUT 240)
  endforeach()
endforeach()
if(TARGET test_boehm)
  target_include_directories(test_boehm PRIVATE ${BOEHM_INCLUDE_DIRS})
endif()
