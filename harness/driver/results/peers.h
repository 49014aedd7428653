/* Finds the series that are related to a given one, without a search through its group. One thread
 * at a time. */
#ifndef GCLAB_RESULTS_PEERS_H
#define GCLAB_RESULTS_PEERS_H

#include "results/series.h"

struct peer_index *peer_index_new(void);
void peer_index_free(struct peer_index *index);

/* `series` must have its groups. Sets its `peer_index` and `collector_index`. */
void peer_index_add(struct peer_index *index, struct series *series);

/* The series of `collector` in the same comparison group, preferring one with the same flags from
 * the user, and then the page size with the most forks; or NULL. */
const struct series *series_find_peer(const struct series *series, const char *collector);

/* The series of HotSpot's same collector, or NULL. If that was measured with both header layouts,
 * it is the one with the higher throughput, so that a ratio never understates HotSpot. */
const struct series *series_find_hotspot_peer(const struct series *series);

/* Whether its comparison group has its collector, JVM and other flags with both header layouts. */
bool series_has_both_layouts(const struct series *series);

/* The number of series in its comparison group with its collector, and of those with its flags from
 * the user too. Both include itself. */
unsigned series_count_same_collector(const struct series *series);
unsigned series_count_same_flags(const struct series *series);

/* The minimum-heap probes in its workload group with its collector and flags: an array of struct
 * series, or NULL if there is none. */
const GPtrArray *series_find_min_heap_probes(const struct series *series);

#endif
