/* The attribution of gaps to the collector and the machine. */
#include "common/gaps.h"
#include "common/schema_json.h"
#include "trial_call.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* ---- Synthetic intervals ---- */

static struct time_interval make_interval_ms(uint64_t start_ms, uint64_t end_ms)
{
    return (struct time_interval){start_ms * NS_PER_MS, end_ms * NS_PER_MS};
}

/* The gaps of a thread that has run steps of 1 ms until 100 ms. */
static struct gaps *create_warmed_up_gaps(void)
{
    struct gaps *gaps = gaps_new(2 * NS_PER_MS);
    for (uint64_t ms = 0; ms < 100; ms++)
        gaps_add_step(gaps, make_interval_ms(ms, ms + 1));
    return gaps;
}

/* Frees the gaps. Returns the summary as in a record, where it is empty if absent. */
static json_t *summarize_and_free_gaps(struct gaps *const *thread_gaps, size_t thread_count)
{
    struct gap_summary summary = gaps_summarize(thread_gaps, thread_count);
    for (size_t i = 0; i < thread_count; i++)
        gaps_free(thread_gaps[i]);
    return schema_encode(gap_summary_get_schema(), &summary);
}

static void overlapping_delays_count_once_in_any_order(void **state G_GNUC_UNUSED)
{
    /* Two pauses in a stall, a pause that overlaps its end, an isolated one, and one that ends
     * after the gap. */
    const struct time_interval delays[] = {make_interval_ms(112, 114), make_interval_ms(120, 125),
                                           make_interval_ms(110, 130), make_interval_ms(128, 135),
                                           make_interval_ms(140, 145), make_interval_ms(149, 160)};
    enum { DELAY_COUNT = G_N_ELEMENTS(delays) };
    for (size_t order = 0; order < 2 * (size_t)DELAY_COUNT; order++) {
        struct gaps *gaps = create_warmed_up_gaps();
        for (size_t i = 0; i < DELAY_COUNT; i++) {
            if (i == order / 2)
                gaps_add_step(gaps, make_interval_ms(100, 151));
            gaps_add_delay(gaps, delays[(order + (order % 2 ? i : DELAY_COUNT - i)) % DELAY_COUNT]);
        }
        g_autoptr(json_t) summary = summarize_and_free_gaps(&gaps, 1);
        assert_field_equal(summary, "count", 1);
        assert_field_equal(summary, "total_ms", 50);
        assert_field_equal(summary, "collector_ms", 25 + 5 + 2);
        assert_field_equal(summary, "machine_ms", 18);
    }
}

static void totals_are_means_over_threads_and_exclude_warm_up(void **state G_GNUC_UNUSED)
{
    struct gaps *threads[] = {create_warmed_up_gaps(), create_warmed_up_gaps()};
    gaps_add_idle_time(threads[0], make_interval_ms(100, 200));
    gaps_reset(threads[0]);
    gaps_add_idle_time(threads[0], make_interval_ms(200, 202));
    gaps_add_idle_time(threads[0], make_interval_ms(202, 210));
    gaps_add_idle_time(threads[1], make_interval_ms(200, 230));
    gaps_add_delay(threads[1], make_interval_ms(200, 226));
    g_autoptr(json_t) summary = summarize_and_free_gaps(threads, 2);
    assert_field_equal(summary, "threshold_ms", 2);
    assert_field_equal(summary, "count", 2);
    assert_field_equal(summary, "max_ms", 30);
    assert_field_equal(summary, "collector_ms", 13);
    assert_field_equal(summary, "machine_ms", 6);
    assert_field_equal(summary, "machine_max_ms", 8);
}

static void totals_stay_exact_when_the_ring_buffers_wrap(void **state G_GNUC_UNUSED)
{
    for (uint64_t gap_period = 1; gap_period <= 1000; gap_period *= 10) {
        struct gaps *gaps = create_warmed_up_gaps();
        for (uint64_t i = 0; i < 10000; i++) {
            if (i % gap_period == 0)
                gaps_add_idle_time(gaps, make_interval_ms(100 + 10 * i, 105 + 10 * i));
            gaps_add_delay(gaps, make_interval_ms(101 + 10 * i, 104 + 10 * i));
        }
        g_autoptr(json_t) summary = summarize_and_free_gaps(&gaps, 1);
        assert_field_equal(summary, "collector_ms", 30000.0 / (double)gap_period);
        assert_field_equal(summary, "machine_ms", 20000.0 / (double)gap_period);
    }
}

static void summary_is_absent_with_long_steps_or_evicted_delays(void **state G_GNUC_UNUSED)
{
    struct gaps *long_steps = create_warmed_up_gaps();
    struct gaps *many_delays = create_warmed_up_gaps();
    for (uint64_t ms = 100; ms < 30000; ms += 3) {
        gaps_add_step(long_steps, make_interval_ms(ms, ms + 3));
        gaps_add_delay(many_delays, make_interval_ms(ms, ms + 1));
    }
    gaps_add_step(many_delays, make_interval_ms(100, 30000));
    g_autoptr(json_t) long_steps_summary = summarize_and_free_gaps(&long_steps, 1);
    g_autoptr(json_t) many_delays_summary = summarize_and_free_gaps(&many_delays, 1);
    assert_int_equal(json_object_size(long_steps_summary), 0);
    assert_int_equal(json_object_size(many_delays_summary), 0);
}

/* ---- Real runners. The bounds follow from the definitions, so they hold under any load. ---- */

/* The gaps undercount each delay by at most the threshold plus a median step. */
static double compute_min_detected_ms(const json_t *record, const char *kind)
{
    const json_t *delays = get_field(record, kind);
    return get_number_field(delays, "total_ms") -
           get_number_field(delays, "count") * 2 * get_number_field(record, "gaps.threshold_ms");
}

static void assert_gaps_match_delays(const json_t *record)
{
    double delay_ms =
        get_number_field(record, "pauses.total_ms") + get_number_field(record, "stalls.total_ms");
    assert_field_in_range(record, "gaps.collector_ms", compute_min_detected_ms(record, "pauses"),
                          delay_ms);
    double unpaused_ms =
        get_number_field(record, "seconds") * 1e3 - get_number_field(record, "pauses.total_ms");
    assert_field_in_range(record, "gaps.machine_ms", 0, unpaused_ms);
}

/* The rate is unattainable, so the thread never sleeps during a delay. */
#define SATURATED_QUEUE_REQUEST                                                           \
    "{'workload':'queue', 'params':{'window':20000}, 'heap_bytes':50331648, 'warmups':1," \
    "'rate':1000000000, 'time_ns':20000000, 'min_allocated_bytes':100000000}"

static void gaps_match_the_reported_pauses_and_stalls(void **state G_GNUC_UNUSED)
{
    g_autoptr(json_t) open_loop = call_runner("serial", "run", SATURATED_QUEUE_REQUEST);
    g_autoptr(json_t) closed_loop =
        call_runner("serial", "run",
                    "{'workload':'large', 'params':{'kib':4, 'burst':1, 'retained':20000},"
                    "'heap_bytes':134217728, 'rounds':40000}");
    assert_true(get_integer_field(open_loop, "pauses.count") &&
                get_integer_field(closed_loop, "pauses.count"));
    assert_gaps_match_delays(open_loop);
    assert_gaps_match_delays(closed_loop);

    /* A pause of a background thread can straddle the end, so the total is not an upper
     * bound. */
    g_autoptr(json_t) stalled = call_runner("zgc", "run", SATURATED_QUEUE_REQUEST);
    assert_field_in_range(stalled, "gaps.collector_ms", compute_min_detected_ms(stalled, "stalls"),
                          get_number_field(stalled, "gaps.total_ms"));
}

/* Appends to `text` until it contains `substring`, or if that is NULL, until end of file. */
static void read_until(int fd, GString *text, const char *substring)
{
    enum { TIMEOUT_MS = 60000 };
    const char *awaited = substring ? substring : "end of file";
    while (!substring || !strstr(text->str, substring)) {
        if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, TIMEOUT_MS) != 1)
            fail_msg("timed out waiting for %s from the runner", awaited);
        char buffer[256];
        ssize_t length = read(fd, buffer, sizeof buffer);
        if (length < (substring ? 1 : 0))
            fail_msg("read() returned %zd while waiting for %s from the runner", length, awaited);
        if (length <= 0)
            return;
        g_string_append_len(text, buffer, length);
    }
}

static bool is_child_stopped(const void *pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, *(const GPid *)pid, &info, WSTOPPED | WNOHANG | WNOWAIT) == 0 &&
           info.si_pid != 0;
}

/* The log goes to a pipe whose capacity it exceeds. So from the first pause until the test resumes
 * reading, the trial is in its measured iteration. */
static void time_stopped_by_a_signal_counts_once(void **state G_GNUC_UNUSED)
{
    enum { STOP_MS = 200 };
    assert_int_equal(mkfifo("log", 0600), 0);
    int log_fd = open("log", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    assert_true(log_fd >= 0);
    g_autofree char *path = get_runner_path("serial");
    char request[] = "{'workload':'large', 'params':{'kib':4, 'burst':1, 'retained':1},"
                     "'heap_bytes':4194304, 'flags':['-Xmn256k'], 'rounds':100000, 'gc_log':'log'}";
    GPid pid = 0;
    int stdout_fd = 0;
    assert_true(g_spawn_async_with_pipes(
        NULL, (char *[]){path, "run", g_strdelimit(request, "'", '"'), NULL}, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &pid, NULL, &stdout_fd, NULL, NULL));
    g_autoptr(GString) text = g_string_new("");
    read_until(log_fd, text, "Pause");
    kill(pid, SIGSTOP);
    wait_until(is_child_stopped, &pid, "the runner to stop");
    g_usleep(STOP_MS * 1000);
    kill(pid, SIGCONT);
    read_until(log_fd, text, NULL);
    assert_true(text->len > (size_t)fcntl(log_fd, F_GETPIPE_SZ) + 4096);
    read_until(stdout_fd, g_string_truncate(text, 0), NULL);
    assert_int_equal(wait_for_child(pid, "the runner to exit"), 0);
    close(log_fd);
    close(stdout_fd);

    g_autoptr(json_t) record = json_loads(text->str, 0, NULL);
    double min_gap_ms = STOP_MS - get_number_field(record, "gaps.threshold_ms");
    assert_field_in_range(record, "gaps.max_ms", min_gap_ms, INFINITY);
    if (get_number_field(record, "pauses.max_ms") < STOP_MS)
        assert_field_in_range(record, "gaps.machine_max_ms", min_gap_ms, INFINITY);
    assert_gaps_match_delays(record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_delays_count_once_in_any_order),
        cmocka_unit_test(totals_are_means_over_threads_and_exclude_warm_up),
        cmocka_unit_test(totals_stay_exact_when_the_ring_buffers_wrap),
        cmocka_unit_test(summary_is_absent_with_long_steps_or_evicted_delays),
        cmocka_unit_test(gaps_match_the_reported_pauses_and_stalls),
        sandbox_test(time_stopped_by_a_signal_counts_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
