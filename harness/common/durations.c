#include "common/durations.h"

#include "common/histogram.h"
#include "common/prefault.h"

#include <math.h>
#include <string.h>

struct bucket {
    uint64_t count;
    double total_ns; /* the latencies of an overloaded minute can exceed 64 bits */
};

struct durations {
    struct bucket all;
    uint64_t min_ns, max_ns;
    struct bucket buckets[HISTOGRAM_BUCKETS];
};

enum weighting { WEIGHT_BY_COUNT, WEIGHT_BY_DURATION };

struct durations *durations_new(void)
{
    struct durations *durations = allocate_prefaulted(sizeof *durations);
    durations->min_ns = UINT64_MAX;
    return durations;
}

void durations_free(struct durations *durations)
{
    free(durations);
}

/* Every non-empty bucket has an index from get_first_index() to get_last_index(). */
static size_t get_first_index(const struct durations *durations)
{
    return histogram_get_bucket_index(durations->min_ns);
}

static size_t get_last_index(const struct durations *durations)
{
    return histogram_get_bucket_index(durations->max_ns);
}

static void merge_bucket(struct bucket *target, struct bucket source)
{
    target->count += source.count;
    target->total_ns += source.total_ns;
}

static void extend_range(struct durations *durations, uint64_t min_ns, uint64_t max_ns)
{
    if (min_ns < durations->min_ns)
        durations->min_ns = min_ns;
    if (max_ns > durations->max_ns)
        durations->max_ns = max_ns;
}

void durations_add_many(struct durations *durations, uint64_t duration_ns, uint64_t count)
{
    if (!count)
        return;
    struct bucket added = {count, (double)count * (double)duration_ns};
    merge_bucket(&durations->buckets[histogram_get_bucket_index(duration_ns)], added);
    merge_bucket(&durations->all, added);
    extend_range(durations, duration_ns, duration_ns);
}

void durations_add(struct durations *durations, uint64_t duration_ns)
{
    durations_add_many(durations, duration_ns, 1);
}

void durations_merge(struct durations *target, const struct durations *source)
{
    for (size_t i = get_first_index(source); i <= get_last_index(source); i++)
        merge_bucket(&target->buckets[i], source->buckets[i]);
    merge_bucket(&target->all, source->all);
    extend_range(target, source->min_ns, source->max_ns);
}

uint64_t durations_get_count(const struct durations *durations)
{
    return durations->all.count;
}

double durations_get_total_ms(const struct durations *durations)
{
    return durations->all.total_ns / 1e6;
}

double durations_get_max_ms(const struct durations *durations)
{
    return (double)durations->max_ns / 1e6;
}

static double get_weight(const struct bucket *bucket, enum weighting weighting)
{
    return weighting == WEIGHT_BY_DURATION ? bucket->total_ns : (double)bucket->count;
}

/* A bucket is 1.6% wide, so its mean can be over 1% from one of its durations, but its midpoint
 * cannot. */
static double estimate_duration_ns(const struct durations *durations, size_t index)
{
    const struct bucket *bucket = &durations->buckets[index];
    double estimate_ns =
        bucket->count == 1 ? bucket->total_ns : (double)histogram_get_midpoint_ns(index);
    return fmin(fmax(estimate_ns, (double)durations->min_ns), (double)durations->max_ns);
}

static double compute_quantile_ms(const struct durations *durations, double fraction,
                                  enum weighting weighting)
{
    double target_weight = fraction * get_weight(&durations->all, weighting);
    double cumulative_weight = 0;
    for (size_t i = get_first_index(durations); i <= get_last_index(durations); i++) {
        cumulative_weight += get_weight(&durations->buckets[i], weighting);
        if (durations->buckets[i].count && cumulative_weight >= target_weight)
            return estimate_duration_ns(durations, i) / 1e6;
    }
    return 0;
}

double durations_compute_quantile_ms(const struct durations *durations, double fraction)
{
    return compute_quantile_ms(durations, fraction, WEIGHT_BY_COUNT);
}

void durations_visit_buckets(const struct durations *durations,
                             void (*visit)(void *data, double duration_ns, uint64_t count),
                             void *data)
{
    for (size_t i = get_first_index(durations); i <= get_last_index(durations); i++)
        if (durations->buckets[i].count)
            visit(data, estimate_duration_ns(durations, i), durations->buckets[i].count);
}

char *durations_encode(const struct durations *durations)
{
    struct histogram_writer writer;
    histogram_writer_init(&writer);
    for (size_t i = get_first_index(durations); i <= get_last_index(durations); i++)
        if (durations->buckets[i].count)
            histogram_write_bucket(&writer, i, durations->buckets[i].count);
    return require_memory(strdup(writer.text));
}

bool durations_decode(struct durations *target, const char *text)
{
    struct histogram_reader reader = {.text = text};
    while (histogram_read_bucket(&reader))
        durations_add_many(target, histogram_get_midpoint_ns(reader.index), reader.count);
    return !reader.has_failed;
}

struct duration_summary durations_summarize(const struct durations *durations)
{
    return (struct duration_summary){
        .count = make_integer((int64_t)durations->all.count),
        .total_ms = make_real(durations_get_total_ms(durations)),
        .p50_ms = make_real(durations_compute_quantile_ms(durations, 0.5)),
        .p99_ms = make_real(durations_compute_quantile_ms(durations, 0.99)),
        .weighted_p99_ms = make_real(compute_quantile_ms(durations, 0.99, WEIGHT_BY_DURATION)),
        .max_ms = make_real(durations_get_max_ms(durations)),
        .histogram = durations->all.count ? durations_encode(durations) : NULL,
    };
}
