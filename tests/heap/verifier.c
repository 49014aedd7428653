/* The verifier, stress mode and assertions, on Serial. */
#include "fixture.h"

#include <parts/generations.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#if GC_SANITIZE_ADDRESS
#include <sanitizer/asan_interface.h>
#endif

/* Runs `body` in a child process, and returns its standard error. The child must abort if it
 * printed anything, and exit normally otherwise. */
static const char *capture_child_stderr(void (*body)(void))
{
    static char text[4096];
    int pipe_fds[2];
    assert_int_equal(pipe(pipe_fds), 0);
    pid_t child = fork();
    assert_int_not_equal(child, -1);
    if (child == 0) {
        alarm(WAIT_TIMEOUT_S); /* bounds the parent's fread() and waitpid() */
        dup2(pipe_fds[1], STDERR_FILENO);
        body();
        _exit(0);
    }
    close(pipe_fds[1]);
    FILE *output = fdopen(pipe_fds[0], "r");
    text[fread(text, 1, sizeof text - 1, output)] = '\0';
    fclose(output);
    int status = 0;
    waitpid(child, &status, 0);
    int signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal_number == SIGALRM)
        fail_msg("timed out after %d s waiting for the child process to exit", WAIT_TIMEOUT_S);
    assert_int_equal(signal_number, text[0] ? SIGABRT : 0);
    return text;
}

static void (*corrupt_cell)(gc_ref cell);

/* Corrupts the middle cell of a three-cell list in the old generation, and verifies the heap. */
static void verify_corrupt_list(void)
{
    open_heap("-Xms8m", "-Xmx8m");
    gc_root list = push_list(self, 3);
    gc_collect(self);
    corrupt_cell(gc_load(self, gc_field(gc_root_get(list), NEXT)));
    gc_verify(self);
}

static const char *capture_verifier_output(void (*corrupt)(gc_ref cell))
{
    corrupt_cell = corrupt;
    return capture_child_stderr(verify_corrupt_list);
}

static void leave_cell_intact(gc_ref cell)
{
    (void)cell;
}

static void store_without_barrier(gc_ref cell)
{
    gc_slot_write(gc_field(cell, OTHER), new_cell(self, GC_NULL, 0));
}

static void point_at_free_space(gc_ref cell)
{
    gc_slot_write(gc_field(cell, OTHER), gc_ref_at(GC_HEAP_START + GC_MIB));
}

static void point_inside_an_object(gc_ref cell)
{
    *gc_u64(cell, &CELL, 0) = gc_type_header(&(gc_type){0});
    gc_slot_write(gc_field(cell, OTHER), gc_ref_at((uintptr_t)gc_u64(cell, &CELL, 0)));
}

TEST(a_failure_names_the_problem_the_field_and_the_path)
{
    assert_string_equal(capture_verifier_output(leave_cell_intact), "");
    assert_non_null(
        strstr(capture_verifier_output(point_at_free_space), "free end of the old generation"));
    assert_non_null(strstr(capture_verifier_output(point_inside_an_object), "overlaps"));
    const char *text = capture_verifier_output(store_without_barrier);
    static const char *const IN_ORDER[] = {"clean card", "field 1 of the object with tag 7 at 0x",
                                           "field 0 of the object with tag 7", "on a shadow stack"};
    for (size_t i = 0; text && i < sizeof IN_ORDER / sizeof *IN_ORDER; i++)
        text = strstr(text, IN_ORDER[i]);
    assert_non_null(text);
}

TEST(stress_mode_collects_at_its_interval_and_the_verifier_runs_around_it)
{
    open_heap("-Xms8m", "-Xmx8m", "-XX:StressInterval=10", "-XX:+VerifyBeforeGC",
              "-XX:+VerifyAfterGC");
    gc_root_push(self, new_cell(self, GC_NULL, 0));
    allocate_garbage(self, (size_t)999 * 256);
    assert_int_equal(get_stats().collections[GC_YOUNG] + get_stats().collections[GC_FULL], 100);
    assert_int_equal(get_counter("verified_objects"), 200);
}

TEST(injected_failures_reach_the_fallback_and_lose_no_object)
{
    open_heap("-Xms8m", "-Xmx8m", "-XX:StressInterval=500", "-XX:StressFailureInterval=2");
    assert_true(is_tree(self, new_tree(self, 14), 14));
    assert_true(get_counter("evacuation_failures") > 0);
}

TEST(evacuated_memory_is_poisoned)
{
    open_heap("-Xms8m", "-Xmx8m", "-XX:+ZapUnusedHeapArea");
    uint64_t *stale = gc_u64(gc_root_get(gc_root_push(self, new_cell(self, GC_NULL, 5))), &CELL, 0);
    gc_collect(self);
#if GC_SANITIZE_ADDRESS
    assert_true(__asan_address_is_poisoned(stale));
#else
    assert_int_equal(*stale, UINT64_C(0xDBDBDBDBDBDBDBDB));
#endif
}

static void start_phase_outside_pause(void)
{
    open_heap("-Xmx8m");
    gc_phase(test_heap, "Mark");
}

TEST(the_runtime_asserts_that_a_phase_is_inside_a_pause)
{
    if (GC_ASSERT_LEVEL < 1)
        skip();
    assert_non_null(
        strstr(capture_child_stderr(start_phase_outside_pause), "gc_phase: assertion failed"));
}

static unsigned evaluation_count;

static bool count_evaluation(bool result)
{
    evaluation_count++;
    return result;
}

/* An assertion reads GC_ASSERT_LEVEL where it is expanded, so each level is tested in any build. */
#undef GC_ASSERT_LEVEL
#define GC_ASSERT_LEVEL 0

TEST(level_0_evaluates_no_assertion)
{
    evaluation_count = 0;
    GC_ASSERT(count_evaluation(false));
    GC_ASSERT_SLOW(count_evaluation(false));
    assert_int_equal(evaluation_count, 0);
}

#undef GC_ASSERT_LEVEL
#define GC_ASSERT_LEVEL 1

enum { FAILING_ASSERTION_LINE = __LINE__ + 3 };
static void fail_assertion(void)
{
    GC_ASSERT(count_evaluation(false));
}

TEST(level_1_evaluates_only_constant_time_assertions)
{
    evaluation_count = 0;
    GC_ASSERT(count_evaluation(true));
    GC_ASSERT_SLOW(count_evaluation(false));
    assert_int_equal(evaluation_count, 1);
    char expected[128];
    snprintf(expected, sizeof expected,
             "verifier.c:%d: fail_assertion: assertion failed: count_evaluation(false)\n",
             FAILING_ASSERTION_LINE);
    assert_non_null(strstr(capture_child_stderr(fail_assertion), expected));
}

#undef GC_ASSERT_LEVEL
#define GC_ASSERT_LEVEL 2

static void fail_slow_assertion(void)
{
    GC_ASSERT_SLOW(count_evaluation(false));
}

TEST(level_2_evaluates_all_assertions)
{
    evaluation_count = 0;
    GC_ASSERT(count_evaluation(true));
    GC_ASSERT_SLOW(count_evaluation(true));
    assert_int_equal(evaluation_count, 2);
    assert_non_null(strstr(capture_child_stderr(fail_slow_assertion),
                           ": fail_slow_assertion: assertion failed: count_evaluation(false)\n"));
}

GROUP("verifier", CASE(a_failure_names_the_problem_the_field_and_the_path),
      CASE(stress_mode_collects_at_its_interval_and_the_verifier_runs_around_it),
      CASE(injected_failures_reach_the_fallback_and_lose_no_object),
      CASE(evacuated_memory_is_poisoned), CASE(the_runtime_asserts_that_a_phase_is_inside_a_pause),
      CASE(level_0_evaluates_no_assertion), CASE(level_1_evaluates_only_constant_time_assertions),
      CASE(level_2_evaluates_all_assertions))
