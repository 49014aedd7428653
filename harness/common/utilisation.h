/* Minimum mutator utilisation, from a stream of delays (pauses and stalls) and in constant memory.
 * Times are relative to the start of the measurement. The runners and the driver share it. One
 * thread at a time. */
#ifndef GCLAB_COMMON_UTILISATION_H
#define GCLAB_COMMON_UTILISATION_H

#include "common/numbers.h"

#include <stdint.h>

/* The result is exact up to this many delays, and within UTILISATION_MAX_ERROR after that. */
enum { UTILISATION_EXACT_DELAYS = 32000 };
#define UTILISATION_MAX_ERROR 0.0005

struct utilisation;

struct utilisation *utilisation_new(void);
void utilisation_free(struct utilisation *utilisation);

/* Delays may overlap. They should be added in the order of `end_ns`: one that is out of order costs
 * time for each delay with a later end, and may be ignored if it is over ten seconds late. */
void utilisation_add_delay(struct utilisation *utilisation, uint64_t start_ns, uint64_t end_ns);

/* A record's `mmu`, which the caller owns; absent if `total_ns` is shorter than every window. No
 * delay may end after `total_ns`. */
struct number_map utilisation_compute_mmu(const struct utilisation *utilisation, uint64_t total_ns);

#endif
