#include "study/cell.h"

#include "results/header_layout.h"
#include "results/measurement.h"
#include "study/flags.h"

#define MAX_SAMPLING_NS (600 * NS_PER_MS)

struct trial_mode mode_normalize(const struct trial_mode *mode)
{
    if (is_present(mode->rounds))
        return (struct trial_mode){
            .rounds = mode->rounds, .perf_events = mode->perf_events, .profiled = mode->profiled};
    return (struct trial_mode){
        .warmups = mode->warmups,
        .iterations = mode->iterations,
        .time_ns = mode->time_ns,
        .perf_events = mode->perf_events,
        .profiled = mode->profiled,
        .min_heaps = get_number(mode->min_heaps) > 0 ? mode->min_heaps : ABSENT_INTEGER,
        .until_steady = is_true(mode->until_steady) ? mode->until_steady : (optional_boolean){0},
    };
}

/* Compact headers are the default wherever they exist, so that a command always measures the same
 * configuration. A JVM disables them if class pointers are not compressed. */
static struct string_list add_default_header_layout(const struct collector_config *config)
{
    if (!config->collector->backend->has_header_layouts ||
        header_layout_find(config->flags) != HEADERS_UNSPECIFIED)
        return config->flags;
    bool allows_compact = !string_list_contains(config->flags, "-XX:-UseCompressedClassPointers");
    return string_list_append(config->flags,
                              allows_compact ? COMPACT_HEADERS_FLAG : STANDARD_HEADERS_FLAG);
}

struct cell cell_make(const struct collector_config *collector_config,
                      const struct workload_config *workload_config, const struct trial_mode *mode)
{
    const struct collector *collector = collector_config->collector;
    struct trial_config config = {
        .collector = collector->name,
        .workload = workload_config->workload->name,
        .workload_version = workload_config->workload->version,
        .params = workload_config->params,
        .threads = make_integer(workload_config->thread_count),
        .mode = mode_normalize(mode),
    };
    if (collector_config->chosen_flags.count)
        config.chosen_flags = collector_config->chosen_flags;
    return (struct cell){
        .backend = collector->backend,
        .collector = collector,
        .config = config,
        .request = {.workload = config.workload,
                    .params = config.params,
                    .threads = config.threads,
                    .rounds = config.mode.rounds,
                    .warmups = config.mode.warmups,
                    .iterations = config.mode.iterations,
                    .time_ns = config.mode.time_ns,
                    .perf_events = config.mode.perf_events,
                    .flags = add_default_header_layout(collector_config)},
        .unsupported_reason = collector_check_workload(collector, workload_config->workload),
    };
}

GArray *cells_new(void)
{
    return g_array_new(false, true, sizeof(struct cell));
}

/* Only a collector that traces has a steady state to reach. */
static void request_steady_state(struct cell *cell, int64_t heap_bytes)
{
    const struct trial_mode *mode = &cell->config.mode;
    if (!collector_has_capability(cell->collector, "traces"))
        return;
    if (is_true(mode->until_steady))
        cell->request.steady_limit_ns =
            make_integer(get_integer_or(cell->steady_limit_ns, MAX_EXTENDED_NS));
    if (!is_present(mode->min_heaps))
        return;
    cell->request.min_allocated_bytes = make_integer(get_integer(mode->min_heaps) * heap_bytes);
    cell->request.max_iterations = make_integer(
        MAX(get_integer(mode->iterations), MAX_EXTENDED_NS / get_integer(mode->time_ns)));
}

bool cell_set_heap(struct cell *cell, const Machine *machine, uint64_t heap_bytes, GError **error)
{
    cell->config.heap_bytes = cell->request.heap_bytes = make_integer((int64_t)heap_bytes);
    request_steady_state(cell, (int64_t)heap_bytes);
    const struct flag_resolution *resolution =
        flags_resolve(cell->collector, machine, cell->request.flags, heap_bytes, error);
    cell->config.flags = resolution ? resolution->flags : cell->request.flags;
    return resolution != NULL;
}

void cell_set_open_loop(struct cell *cell, const struct workload_description *workload,
                        enum arrival_process arrivals)
{
    bool is_poisson = arrivals == ARRIVALS_POISSON;
    cell->config.mode.arrivals = is_poisson ? ARRIVALS_POISSON : ARRIVALS_EVEN;
    cell->request.poisson = make_integer(is_poisson);
    if (!is_true(workload->requests))
        cell_mark_unsupported(
            cell,
            intern_printf("%s is not made of requests, so it takes no --rate", workload->name));
}

/* Lengthens a very short open loop, so that it serves enough operations for the highest percentile
 * that MAX_SAMPLING_NS allows. */
static void request_latency_samples(struct cell *cell, int64_t rate)
{
    const double SAFETY_FACTOR = 1.05; /* arrivals may be random */
    const struct trial_mode *mode = &cell->config.mode;
    for (enum percentile i = 0; i < PERCENTILE_COUNT && is_true(mode->until_steady); i++) {
        double needed_ns = SAFETY_FACTOR * MIN_SAMPLES_BEYOND /
                           LATENCY_PERCENTILES[i].tail_fraction / (double)rate * NS_PER_S;
        if (needed_ns <= MAX_SAMPLING_NS)
            cell->request.iterations =
                make_integer(MAX(get_integer(mode->iterations),
                                 (int64_t)ceil(needed_ns / get_number(mode->time_ns))));
    }
}

void cell_set_rate(struct cell *cell, int64_t rate)
{
    request_latency_samples(cell, rate);
    cell->config.rate = cell->request.rate = make_integer(rate);
}

void cell_mark_unsupported(struct cell *cell, const char *reason)
{
    if (!cell->unsupported_reason)
        cell->unsupported_reason = intern_string(reason);
}

void cell_mark_probe_failed(struct cell *cell, enum trial_status status, const char *reason)
{
    if (!cell->unsupported_reason)
        cell->probe_failure = status;
    cell_mark_unsupported(cell, reason);
}
