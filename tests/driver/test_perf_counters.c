/* The counting itself: its arithmetic, and known numbers of events on threads of each role. */

#include "common/perf_counters.h"
#include "common/perf_events.h"
#include "common/schema_json.h"
#include "sandbox.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void multiplexed_counts_are_scaled_to_the_enabled_time(void **state G_GNUC_UNUSED)
{
    struct perf_reading whole = {.count = 700, .enabled_ns = 1000, .running_ns = 1000};
    assert_true(perf_reading_scale_count(whole) == 700);
    assert_true(perf_reading_get_running_share(whole) == 1);

    /* Two intervals, with readings that include time outside them: 300 events in 500 of 2000 ns. */
    struct perf_reading total = {0};
    perf_reading_add_difference(&total, (struct perf_reading){5000, 9000, 9000},
                                (struct perf_reading){5100, 10000, 9100});
    perf_reading_add_difference(&total, (struct perf_reading){8000, 20000, 19000},
                                (struct perf_reading){8200, 21000, 19400});
    assert_true(perf_reading_scale_count(total) == 1200);
    assert_true(perf_reading_get_running_share(total) == 0.25);
}

static void a_counter_that_never_ran_is_unknown(void **state G_GNUC_UNUSED)
{
    assert_true(isnan(perf_reading_scale_count((struct perf_reading){.enabled_ns = 1000})));
    /* A thread that was never on a CPU has caused no event. */
    assert_true(perf_reading_scale_count((struct perf_reading){0}) == 0);
}

/* The expected values are from `perf stat -vv`. */
static void names_have_the_encodings_of_perf(void **state G_GNUC_UNUSED)
{
    static const struct perf_event EXPECTED[] = {
        {"cpu-cycles", PERF_TYPE_HARDWARE, .config = 0},
        {"cache-misses", PERF_TYPE_HARDWARE, .config = 3},
        {"cs", PERF_TYPE_SOFTWARE, .config = 3},
        {"cgroup-switches", PERF_TYPE_SOFTWARE, .config = 0xb},
        {"LLC-store-misses", PERF_TYPE_HW_CACHE, .config = 0x10102},
        {"dTLB-load-misses", PERF_TYPE_HW_CACHE, .config = 0x10003},
        {"L1-dcache-prefetches", PERF_TYPE_HW_CACHE, .config = 0x200},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(EXPECTED); i++) {
        const struct perf_event *event = perf_event_find(EXPECTED[i].name);
        assert_non_null(event);
        assert_int_equal(event->type, EXPECTED[i].type);
        assert_int_equal(event->config, EXPECTED[i].config);
    }
}

/* ---- A process with known events ---- */

/* A unit of work is this many page faults and context switches. The threads' own overhead, which a
 * sanitizer raises, is below one unit of faults. */
enum { UNIT_FAULTS = 500, UNIT_SWITCHES = 5 };
enum { MUTATOR_UNITS = 1, PAUSE_UNITS = 2, WORKER_UNITS = 1, UNMEASURED_UNITS = 2 };
enum { INTERVAL_COUNT = 2, MUTATOR_COUNT = 2, THREAD_COUNT = MUTATOR_COUNT + 1 };

struct subject {
    struct perf_counters *counters;
    pthread_barrier_t barrier;
};

__attribute__((no_sanitize("address", "thread"))) static void cause_events(unsigned unit_count)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    size_t bytes = page_bytes * UNIT_FAULTS * unit_count;
    volatile char *pages =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)pages, bytes, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < bytes; offset += page_bytes)
        (void)pages[offset];
    munmap((void *)pages, bytes);
    for (unsigned i = 0; i < UNIT_SWITCHES * unit_count; i++)
        g_usleep(500);
}

static void run_intervals(struct subject *subject, bool is_mutator)
{
    prctl(PR_SET_NAME, is_mutator ? "mutator-0" : "gc worker");
    for (int i = 0; i < INTERVAL_COUNT; i++) {
        cause_events(UNMEASURED_UNITS);
        pthread_barrier_wait(&subject->barrier);
        pthread_barrier_wait(&subject->barrier);
        /* An attempt at a pause that another thread's pause preceded. */
        perf_counters_begin_pause(subject->counters);
        cause_events(is_mutator ? MUTATOR_UNITS : WORKER_UNITS);
        if (is_mutator) {
            perf_counters_begin_pause(subject->counters);
            cause_events(PAUSE_UNITS);
            perf_counters_end_pause(subject->counters);
        }
        pthread_barrier_wait(&subject->barrier);
        pthread_barrier_wait(&subject->barrier);
    }
}

static void *run_mutator(void *subject)
{
    run_intervals(subject, true);
    return NULL;
}

static void *run_worker(void *subject)
{
    run_intervals(subject, false);
    return NULL;
}

static enum thread_role classify_thread(void *data G_GNUC_UNUSED, const char *name)
{
    return g_str_equal(name, "gc worker") ? ROLE_COLLECTOR : ROLE_OTHER;
}

static struct perf_counts count_known_events(void)
{
    struct string_list event_names =
        STRING_LIST("page-faults", "context-switches", "task-clock", "cpu-migrations", "cycles");
    struct subject subject = {.counters =
                                  perf_counters_new(getpid(), event_names, classify_thread, NULL)};
    pthread_barrier_init(&subject.barrier, NULL, THREAD_COUNT + 1);
    pthread_t threads[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_create(&threads[i], NULL, i < MUTATOR_COUNT ? run_mutator : run_worker, &subject);
    for (int i = 0; i < INTERVAL_COUNT; i++) {
        pthread_barrier_wait(&subject.barrier);
        perf_counters_start(subject.counters);
        pthread_barrier_wait(&subject.barrier);
        pthread_barrier_wait(&subject.barrier);
        perf_counters_stop(subject.counters);
        pthread_barrier_wait(&subject.barrier);
    }
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], NULL);
    struct perf_counts counts = perf_counters_summarize(subject.counters);
    perf_counters_free(subject.counters);
    return counts;
}

/* Returns `perf` as a child process counts it after `restrict_process`, which is optional. */
static json_t *count_in_child(bool (*restrict_process)(void))
{
    enum { EXIT_UNRESTRICTED = 3 };
    FILE *output = fopen("counts.json", "we");
    pid_t child = fork();
    if (child == 0) {
        if (restrict_process && !restrict_process())
            _exit(EXIT_UNRESTRICTED);
        struct perf_counts counts = count_known_events();
        json_dumpf(schema_encode(perf_counts_get_schema(), &counts), output, 0);
        _exit(fclose(output) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    fclose(output);
    int status = wait_for_child(child, "the counting process");
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_UNRESTRICTED) {
        print_message("skipped: the test cannot restrict its child process here\n");
        skip();
    }
    assert_int_equal(status, 0);
    return json_load_file("counts.json", 0, NULL);
}

static void assert_role_counts(const json_t *counts, const char *role, int unit_count)
{
    const json_t *events = get_field(counts, role);
    assert_field_in_range(events, "page-faults", unit_count * UNIT_FAULTS,
                          (unit_count + 1) * UNIT_FAULTS - 1);
    /* Preemption adds any number, and a sleep that expires early is none. */
    assert_true(get_number_field(events, "context-switches") >= unit_count * UNIT_SWITCHES / 2.0);
    assert_true(get_number_field(events, "task-clock") > 0);
}

static void assert_known_counts(const json_t *counts)
{
    assert_role_counts(counts, "mutator", INTERVAL_COUNT * MUTATOR_COUNT * MUTATOR_UNITS);
    assert_role_counts(counts, "collector",
                       INTERVAL_COUNT * (MUTATOR_COUNT * PAUSE_UNITS + WORKER_UNITS));
    assert_false(has_field(counts, "compiler"));
    /* With a PMU or without, a hardware event is never a false zero. */
    if (has_field(counts, "mutator.cycles"))
        assert_true(get_number_field(counts, "mutator.cycles") > 0);
    else
        assert_true(has_field(counts, "running_share.cycles") ||
                    find_named_item(get_array_field(counts, "unavailable"), "cycles"));
}

static void events_are_split_by_role_within_the_intervals(void **state G_GNUC_UNUSED)
{
    g_autoptr(json_t) counts = count_in_child(NULL);
    assert_known_counts(counts);
}

static bool drop_privileges(void)
{
    enum { NOBODY = 65534 };
    return geteuid() != 0 || (setuid(NOBODY) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0);
}

static void an_unprivileged_user_gets_context_switches(void **state G_GNUC_UNUSED)
{
    g_autoptr(json_t) counts = count_in_child(drop_privileges);
    assert_known_counts(counts);
    if (!has_field(counts, "user_only")) {
        print_message("skipped the marks: this user is not limited to events in user mode\n");
        return;
    }
    assert_true(has_string_item(get_field(counts, "user_only"), "page-faults"));
    assert_false(has_string_item(get_field(counts, "user_only"), "task-clock"));
    assert_true(has_string_item(get_field(counts, "from_procfs"), "context-switches"));
}

/* As the default seccomp profile of a container does. */
static bool deny_perf_event_open(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {G_N_ELEMENTS(filter), filter};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

static void software_events_come_from_procfs_under_seccomp(void **state G_GNUC_UNUSED)
{
    g_autoptr(json_t) counts = count_in_child(deny_perf_event_open);
    assert_known_counts(counts);
    g_autofree char *names = join_string_items(get_field(counts, "from_procfs"), NULL, " ");
    assert_contains(names, "page-faults context-switches task-clock");
    if (g_file_test("/proc/self/sched", G_FILE_TEST_EXISTS))
        assert_true(has_field(counts, "mutator.cpu-migrations"));
    const json_t *cycles = find_named_item(get_array_field(counts, "unavailable"), "cycles");
    assert_contains(get_string_field(cycles, "reason"), "seccomp");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(multiplexed_counts_are_scaled_to_the_enabled_time),
        cmocka_unit_test(a_counter_that_never_ran_is_unknown),
        cmocka_unit_test(names_have_the_encodings_of_perf),
        sandbox_test(events_are_split_by_role_within_the_intervals),
        sandbox_test(an_unprivileged_user_gets_context_switches),
        sandbox_test(software_events_come_from_procfs_under_seccomp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
