/* The buckets of a log-linear histogram of durations, and its text encoding in a record, which
 * docs/latency.md defines. Any thread. */
#ifndef GCLAB_COMMON_HISTOGRAM_H
#define GCLAB_COMMON_HISTOGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each power of two is divided into 2^HISTOGRAM_STEP_BITS buckets, so a bucket's midpoint is within
 * 0.8% of all its durations. The encoding depends on this number. */
enum {
    HISTOGRAM_STEP_BITS = 6,
    HISTOGRAM_STEPS = 1 << HISTOGRAM_STEP_BITS,
    HISTOGRAM_BUCKETS = (64 - HISTOGRAM_STEP_BITS + 1) * HISTOGRAM_STEPS,
    HISTOGRAM_MAX_DIGITS = 13, /* of one number in the encoding */
};

static inline size_t histogram_get_bucket_index(uint64_t duration_ns)
{
    unsigned shift = 63 - HISTOGRAM_STEP_BITS - __builtin_clzll(duration_ns | HISTOGRAM_STEPS);
    return (size_t)shift * HISTOGRAM_STEPS + (duration_ns >> shift);
}

static inline uint64_t histogram_get_midpoint_ns(size_t index)
{
    size_t shift = index < HISTOGRAM_STEPS ? 0 : index / HISTOGRAM_STEPS - 1;
    return ((index - shift * HISTOGRAM_STEPS) << shift) + (UINT64_C(1) << shift) / 2;
}

/* Starts zeroed, apart from `text`. */
struct histogram_reader {
    const char *text;
    size_t next_index;
    bool has_failed; /* the text is not a histogram */
    size_t index;    /* the bucket that was read last */
    uint64_t count;
};

/* Advances to the next bucket that is not empty. False at the end, or on failure. */
bool histogram_read_bucket(struct histogram_reader *reader);

bool histogram_is_valid(const char *text);

struct histogram_writer {
    size_t next_index, length;
    char text[HISTOGRAM_BUCKETS * HISTOGRAM_MAX_DIGITS + 1];
};

void histogram_writer_init(struct histogram_writer *writer);

/* Buckets come in ascending order, with a `count` above zero. `writer->text` stays terminated. */
void histogram_write_bucket(struct histogram_writer *writer, size_t index, uint64_t count);

/* The sum of valid histograms, which the caller frees. */
char *histogram_sum(const char *const *texts, size_t text_count);

#endif
