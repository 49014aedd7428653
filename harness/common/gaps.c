#include "common/gaps.h"

#include "common/prefault.h"

#include <pthread.h>
#include <sys/param.h>

enum { MAX_DELAYS = 512, MAX_PENDING_GAPS = 64 };

struct gap {
    struct time_interval interval;
    uint64_t lost_ns; /* the length of `interval`, less the time of the work in it */
};

struct gap_totals {
    uint64_t count, total_ns, max_ns, collector_ns, machine_max_ns;
    bool is_incomplete; /* a gap started before `evicted_until_ns` */
};

/* Both arrays are ring buffers, whose indices increase without wrapping. */
struct gaps {
    uint64_t threshold_ns;
    uint64_t median_step_ns, step_count, long_step_count;

    pthread_mutex_t lock; /* protects all members below */
    struct gap_totals totals;
    size_t first_delay, end_delay, first_pending, end_pending;
    uint64_t evicted_until_ns; /* the end of the last delay that was evicted from `delays` */
    struct time_interval delays[MAX_DELAYS]; /* sorted and disjoint, so no time counts twice */
    struct gap pending[MAX_PENDING_GAPS];    /* an overlapping pause may still be reported */
};

struct gaps *gaps_new(uint64_t threshold_ns)
{
    struct gaps *gaps = allocate_prefaulted(sizeof *gaps);
    gaps->threshold_ns = threshold_ns;
    pthread_mutex_init(&gaps->lock, NULL);
    return gaps;
}

void gaps_free(struct gaps *gaps)
{
    pthread_mutex_destroy(&gaps->lock);
    free(gaps);
}

void gaps_reset(struct gaps *gaps)
{
    gaps->step_count = gaps->long_step_count = 0;
    pthread_mutex_lock(&gaps->lock);
    gaps->totals = (struct gap_totals){0};
    gaps->first_pending = gaps->end_pending;
    pthread_mutex_unlock(&gaps->lock);
}

static struct time_interval *get_delay(struct gaps *gaps, size_t index)
{
    return &gaps->delays[index % MAX_DELAYS];
}

static uint64_t sum_delay_overlap_ns(struct gaps *gaps, struct time_interval interval)
{
    uint64_t total_ns = 0;
    for (size_t i = gaps->end_delay; i > gaps->first_delay; i--) {
        const struct time_interval *delay = get_delay(gaps, i - 1);
        if (delay->end_ns <= interval.start_ns)
            break;
        if (delay->start_ns < interval.end_ns)
            total_ns +=
                MIN(delay->end_ns, interval.end_ns) - MAX(delay->start_ns, interval.start_ns);
    }
    return total_ns;
}

/* Divides the oldest pending gap between the collector and the machine, and adds it to `totals`. */
static void attribute_oldest_gap(struct gaps *gaps)
{
    const struct gap *gap = &gaps->pending[gaps->first_pending++ % MAX_PENDING_GAPS];
    uint64_t overlap_ns = sum_delay_overlap_ns(gaps, gap->interval);
    uint64_t collector_ns = MIN(overlap_ns, gap->lost_ns);
    struct gap_totals *totals = &gaps->totals;
    totals->count++;
    totals->total_ns += gap->lost_ns;
    totals->max_ns = MAX(totals->max_ns, gap->lost_ns);
    totals->collector_ns += collector_ns;
    totals->machine_max_ns = MAX(totals->machine_max_ns, gap->lost_ns - collector_ns);
    totals->is_incomplete |= gap->interval.start_ns < gaps->evicted_until_ns;
}

static void attribute_gaps_until(struct gaps *gaps, uint64_t until_ns)
{
    while (gaps->first_pending < gaps->end_pending &&
           gaps->pending[gaps->first_pending % MAX_PENDING_GAPS].interval.end_ns <= until_ns)
        attribute_oldest_gap(gaps);
}

static void detect_gap(struct gaps *gaps, struct time_interval interval, uint64_t work_ns)
{
    uint64_t length_ns = interval.end_ns - interval.start_ns;
    if (length_ns <= work_ns + gaps->threshold_ns)
        return;
    pthread_mutex_lock(&gaps->lock);
    if (gaps->end_pending - gaps->first_pending == MAX_PENDING_GAPS)
        attribute_oldest_gap(gaps);
    gaps->pending[gaps->end_pending++ % MAX_PENDING_GAPS] =
        (struct gap){interval, length_ns - work_ns};
    pthread_mutex_unlock(&gaps->lock);
}

void gaps_add_idle_time(struct gaps *gaps, struct time_interval interval)
{
    detect_gap(gaps, interval, 0);
}

/* A running median: `median_ns` moves towards `step_ns` by at most 3%, whatever their distance. */
static uint64_t update_median_ns(uint64_t median_ns, uint64_t step_ns)
{
    uint64_t max_change_ns = median_ns / 32 + 1;
    return median_ns ? MAX(MIN(step_ns, median_ns + max_change_ns), median_ns - max_change_ns)
                     : step_ns;
}

void gaps_add_step(struct gaps *gaps, struct time_interval interval)
{
    uint64_t step_ns = interval.end_ns - interval.start_ns;
    detect_gap(gaps, interval, gaps->median_step_ns);
    gaps->median_step_ns = update_median_ns(gaps->median_step_ns, MIN(step_ns, gaps->threshold_ns));
    gaps->step_count++;
    gaps->long_step_count += step_ns > gaps->threshold_ns;
}

static void append_delay(struct gaps *gaps, struct time_interval delay)
{
    if (gaps->end_delay - gaps->first_delay == MAX_DELAYS)
        gaps->evicted_until_ns = get_delay(gaps, gaps->first_delay++)->end_ns;
    *get_delay(gaps, gaps->end_delay++) = delay;
}

/* A stall can contain pauses, and a pause can be reported after stalls that followed it. */
static void insert_delay(struct gaps *gaps, struct time_interval delay)
{
    if (gaps->end_delay == gaps->first_delay ||
        get_delay(gaps, gaps->end_delay - 1)->end_ns < delay.start_ns) {
        append_delay(gaps, delay);
        return;
    }
    struct time_interval last = *get_delay(gaps, --gaps->end_delay);
    if (last.start_ns > delay.end_ns) {
        insert_delay(gaps, delay);
        append_delay(gaps, last);
    } else {
        insert_delay(gaps, (struct time_interval){MIN(delay.start_ns, last.start_ns),
                                                  MAX(delay.end_ns, last.end_ns)});
    }
}

/* Gaps stay pending as long as the buffers allow, so that a pause that is reported late counts. */
void gaps_add_delay(struct gaps *gaps, struct time_interval delay)
{
    pthread_mutex_lock(&gaps->lock);
    if (gaps->end_delay - gaps->first_delay == MAX_DELAYS)
        attribute_gaps_until(gaps, get_delay(gaps, gaps->first_delay + MAX_DELAYS / 2)->start_ns);
    insert_delay(gaps, delay);
    pthread_mutex_unlock(&gaps->lock);
}

struct gap_summary gaps_summarize(struct gaps *const *thread_gaps, size_t thread_count)
{
    struct gap_totals all = {0};
    for (size_t i = 0; i < thread_count; i++) {
        struct gaps *gaps = thread_gaps[i];
        attribute_gaps_until(gaps, UINT64_MAX);
        if (gaps->totals.is_incomplete || gaps->long_step_count > gaps->step_count / 2)
            return (struct gap_summary){0};
        all.count += gaps->totals.count;
        all.total_ns += gaps->totals.total_ns;
        all.max_ns = MAX(all.max_ns, gaps->totals.max_ns);
        all.collector_ns += gaps->totals.collector_ns;
        all.machine_max_ns = MAX(all.machine_max_ns, gaps->totals.machine_max_ns);
    }
    double mean_ms_per_ns = 1e-6 / (double)thread_count;
    return (struct gap_summary){
        .threshold_ms = make_real((double)thread_gaps[0]->threshold_ns / 1e6),
        .count = make_integer((int64_t)all.count),
        .total_ms = make_real((double)all.total_ns * mean_ms_per_ns),
        .max_ms = make_real((double)all.max_ns / 1e6),
        .collector_ms = make_real((double)all.collector_ns * mean_ms_per_ns),
        .machine_ms = make_real((double)(all.total_ns - all.collector_ns) * mean_ms_per_ns),
        .machine_max_ms = make_real((double)all.machine_max_ns / 1e6),
    };
}
