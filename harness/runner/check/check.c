/* The verbs `checks` and `check`, and the settings of a check's heap. */
#include "runner/check/check.h"

#include "common/allocation.h"
#include "runner/check/mutator_group.h"
#include "runner/verbs.h"
#include <errno.h>
#include <gclab/collector.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>

static const struct check *const CHECK_TABLES[] = {EPISODE_CHECKS, KNOWN_ANSWER_CHECKS,
                                                   EDGE_CASE_CHECKS, NULL};

static void append_if_supported(struct string_list *flags, const char *flag)
{
    struct gc_settings settings;
    gc_settings_init(&settings);
    if (gc_settings_has_flag(&settings, flag))
        *flags = string_list_append(*flags, flag);
}

void check_offer_flag(struct check_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *flag = NULL;
    int length = vasprintf(&flag, format, arguments);
    va_end(arguments);
    append_if_supported(&run->flags, require_memory(length < 0 ? NULL : flag));
    free(flag);
}

void check_restrict_to_two_cpus(void)
{
    cpu_set_t cpus;
    EXPECT(sched_getaffinity(0, sizeof cpus, &cpus) == 0, "sched_getaffinity: %s", strerror(errno));
    for (unsigned cpu = 0; CPU_COUNT(&cpus) > 2; cpu++)
        CPU_CLR(cpu, &cpus);
    EXPECT(sched_setaffinity(0, sizeof cpus, &cpus) == 0,
           "cannot restrict the check to two CPUs: %s", strerror(errno));
}

void check_oversubscribe_workers(struct check_run *run, unsigned worker_count)
{
    check_restrict_to_two_cpus();
    check_offer_flag(run, "-XX:ParallelGCThreads=%u", worker_count);
    check_offer_flag(run, "-XX:ConcGCThreads=%u", worker_count);
}

struct string_list check_merge_flags(struct check_run *run)
{
    struct string_list flags = run->flags;
    for (size_t i = 0; i < run->user_flags.count; i++)
        append_if_supported(&flags, run->user_flags.items[i]);
    return flags;
}

gc_heap *check_create_heap(struct check_run *run, uint64_t heap_bytes)
{
    struct gc_options options = {.heap_bytes = heap_bytes, .flags = check_merge_flags(run).items};
    fprintf(stderr, "with -Xmx%s", gc_size_format(heap_bytes).text);
    for (const char *const *flag = options.flags; *flag; flag++)
        fprintf(stderr, " %s", *flag);
    fputc('\n', stderr);
    struct gc_error error;
    gc_heap *heap = gc_heap_create(&options, &error);
    EXPECT(heap, "%s", error.message);
    return heap;
}

struct check_catalog runner_list_checks(void)
{
    struct check_description *checks = NULL;
    size_t count = 0;
    for (size_t i = 0; CHECK_TABLES[i]; i++)
        for (const struct check *check = CHECK_TABLES[i]; check->name; check++) {
            checks = require_memory(reallocarray(checks, count + 1, sizeof *checks));
            checks[count++] = (struct check_description){
                .name = check->name,
                .summary = check->summary,
                .needs = list_capability_names(check->needs),
                .random = make_boolean(check->is_random),
            };
        }
    struct check_catalog catalog = {{intern_bytes(checks, count * sizeof *checks), count}};
    free(checks);
    return catalog;
}

static const struct check *find_check(const char *name)
{
    for (size_t i = 0; CHECK_TABLES[i]; i++)
        for (const struct check *check = CHECK_TABLES[i]; check->name; check++)
            if (strcmp(check->name, name) == 0)
                return check;
    reject_request("field `check` is \"%s\", but must be a check of this runner", name);
}

struct check_result runner_run_check(const struct check_request *request)
{
    const struct check *check = find_check(request->check);
    if (!HAS_CAPABILITIES(check->needs))
        return (struct check_result){TRIAL_UNSUPPORTED};
    /* Rounded up, so that the driver reports a hang itself. */
    if (is_present(request->timeout_ns))
        mutator_group_set_timeout(get_integer(request->timeout_ns) / 1000000000 + 1);
    struct check_run run = {
        .rng = {(uint64_t)get_integer_or(request->seed, 0)},
        .thread_count = (unsigned)get_integer_or(request->threads, 1),
        .flags = STRING_LIST(NULL),
        .user_flags = request->flags,
    };
    check->run(&run);
    return (struct check_result){TRIAL_OK};
}
