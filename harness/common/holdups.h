/* The longest hold-up in a stream of delays (pauses and stalls), in constant memory. Two delays are
 * one hold-up if the mutator time between them is under HOLDUP_MAX_GAP_NS, and shorter than one of
 * them. The runners and the driver share it. One thread at a time. */
#ifndef GCLAB_COMMON_HOLDUPS_H
#define GCLAB_COMMON_HOLDUPS_H

#include <stddef.h>
#include <stdint.h>

enum { HOLDUP_MAX_GAP_NS = 1000000, HOLDUP_HISTORY_COUNT = 128 };

struct holdup {
    uint64_t start_ns, end_ns;
    uint64_t first_delay_ns, last_delay_ns; /* the lengths of the delays at its two ends */
};

/* Starts zeroed. */
struct holdups {
    uint64_t longest_ns;
    size_t recent_count;
    struct holdup recent[HOLDUP_HISTORY_COUNT]; /* disjoint, in ascending order */
};

/* Delays may overlap and be out of order. One is merged with at least the latest
 * HOLDUP_HISTORY_COUNT / 2 hold-ups that it adjoins. */
void holdups_add_delay(struct holdups *holdups, uint64_t start_ns, uint64_t end_ns);

#endif
