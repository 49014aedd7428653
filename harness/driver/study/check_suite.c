#include "study/check_suite.h"

#include "backends/runner.h"
#include "util/clock.h"
#include "util/strings.h"
#include "util/text.h"

#include <errno.h>
#include <inttypes.h>

/* One check of one collector. */
struct check_run {
    struct check_suite *suite;
    const struct collector *collector;
    const struct check_description *check;
    int64_t passed_seed_count; /* the seeds are consecutive */
    enum { CHECK_PASSING, CHECK_FAILED, CHECK_UNSUPPORTED } state;
};

static bool must_stop(const struct check_suite *suite)
{
    return get_interrupt_signal() || (suite->fails_fast && suite->failed_count);
}

static int64_t get_next_seed(const struct check_run *run)
{
    return run->suite->first_seed + run->passed_seed_count;
}

static void print_result(const struct check_run *run, const char *outcome, const char *detail)
{
    printf("%-11s %-15s %-12s %s\n", run->collector->name, run->check->name, outcome, detail);
    fflush(stdout);
}

static void report_pass(struct check_run *run)
{
    struct text with_episodes =
        text_printf("%s (%" PRId64 " episode%s)", run->check->summary, run->passed_seed_count,
                    get_plural_suffix(run->passed_seed_count));
    print_result(run, "ok", is_true(run->check->random) ? with_episodes.text : run->check->summary);
    run->suite->passed_count++;
}

static void report_unsupported(struct check_run *run)
{
    g_autofree char *needs = string_list_join(run->check->needs, " and ");
    print_result(run, TRIAL_STATUS_NAMES[TRIAL_UNSUPPORTED],
                 text_printf("needs a collector that %s", needs).text);
    run->suite->unsupported_count++;
}

static void append_shell_word(GString *command, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    text_append_item(command, " ", g_regex_match_simple("^[\\w./-]+$", word, 0, 0) ? word : quoted);
}

static char *format_replay_command(const struct check_run *run)
{
    const struct check_suite *suite = run->suite;
    GString *command = g_string_new(NULL);
    append_shell_word(command, program_invocation_name);
    g_string_append_printf(command, " check -c %s --checks %s --seed %" PRId64,
                           run->collector->name, run->check->name, get_next_seed(run));
    if (is_true(run->check->random))
        g_string_append_printf(command, " -t %" PRId64, suite->thread_count);
    if (suite->flags.count) {
        g_autofree char *flags = string_list_join(suite->flags, " ");
        g_string_append(command, " --flags");
        append_shell_word(command, flags);
    }
    return g_string_free(command, false);
}

static void report_failure(struct check_run *run, const Process *process)
{
    print_result(run, "FAILED", run->check->summary);
    g_autofree char *failure = process_describe_failure(process);
    g_autoptr(GString) indented = g_string_new(failure);
    g_string_replace(indented, "\n", "\n    ", 0);
    printf("    %s\n", indented->str);
    if (process->end == PROCESS_TIMED_OUT)
        printf("    it hangs, or needs a --timeout of more than %s s\n",
               format_number((double)run->suite->timeout_ns / NS_PER_S).text);
    g_autofree char *command = format_replay_command(run);
    printf("    replay: %s\n", command);
    fflush(stdout);
    run->state = CHECK_FAILED;
    run->suite->failed_count++;
}

static void run_next_seed(struct check_run *run)
{
    const struct check_suite *suite = run->suite;
    struct check_request request = {run->check->name, make_integer(get_next_seed(run)),
                                    make_integer(suite->thread_count), suite->flags,
                                    make_integer(suite->timeout_ns)};
    struct process_setup setup = {.machine = suite->machine, .timeout_ns = suite->timeout_ns};
    g_autoptr(Process) process = runner_call_verb(run->collector->runner_path, "check",
                                                  RUNNER_MESSAGE(check_request, &request), &setup);
    struct check_result result = {0};
    g_free(runner_decode_answer(process, RUNNER_MESSAGE(check_result, &result)));
    if (result.status == TRIAL_OK)
        run->passed_seed_count++;
    else if (result.status == TRIAL_UNSUPPORTED)
        run->state = CHECK_UNSUPPORTED;
    else if (process->end != PROCESS_INTERRUPTED)
        report_failure(run, process);
}

/* Round robin, so that a fault that only one check detects is found early in a long soak. */
static void run_random_checks(const struct check_suite *suite, struct check_run *runs, size_t count)
{
    int64_t deadline_ns = get_monotonic_ns() + suite->time_ns;
    for (bool has_run_any = true; has_run_any;) {
        has_run_any = false;
        for (struct check_run *run = runs; run < runs + count && !must_stop(suite); run++) {
            bool is_due = run->passed_seed_count == 0 || get_monotonic_ns() < deadline_ns;
            if (is_true(run->check->random) && run->state == CHECK_PASSING && is_due) {
                run_next_seed(run);
                has_run_any = true;
            }
        }
    }
}

void check_suite_run(struct check_suite *suite, const struct collector *collector)
{
    size_t count = suite->checks->len;
    g_autofree struct check_run *runs = g_new(struct check_run, count);
    for (size_t i = 0; i < count; i++)
        runs[i] = (struct check_run){suite, collector, .check = suite->checks->pdata[i]};
    run_random_checks(suite, runs, count);
    for (struct check_run *run = runs; run < runs + count; run++) {
        if (!is_true(run->check->random) && !must_stop(suite))
            run_next_seed(run);
        if (run->state == CHECK_UNSUPPORTED)
            report_unsupported(run);
        else if (run->state == CHECK_PASSING && run->passed_seed_count)
            report_pass(run);
    }
}
