/* Boehm's settings. libgc starts once in a process, so the first test sets its thread count. */
#include "fixture.h"

#include <parts/gang.h>

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>

static void assert_flag_has_marker_count(void)
{
    assert_int_equal(gc_flag_get_value(&test_heap->settings, &GC_PARALLEL_GC_THREADS),
                     GC_get_parallel() + 1);
}

TEST(a_thread_count_above_libgcs_limit_is_lowered_with_a_warning)
{
    open_heap("-Xmx8m", "-XX:ParallelGCThreads=1024");
    assert_flag_has_marker_count();
    assert_non_null(test_heap->settings.warning);
    assert_non_null(strstr(test_heap->settings.warning, "ParallelGCThreads"));
}

TEST(the_default_thread_count_is_corrected_without_a_warning)
{
    open_heap("-Xmx8m");
    assert_flag_has_marker_count();
    assert_null(test_heap->settings.warning);
}

GROUP("boehm", CASE(a_thread_count_above_libgcs_limit_is_lowered_with_a_warning),
      CASE(the_default_thread_count_is_corrected_without_a_warning))
