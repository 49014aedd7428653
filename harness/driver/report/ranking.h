/* Ranks the collector configurations of one workload over several comparison groups: closed loops
 * by throughput, and open loops by tail latency. Main thread only. */
#ifndef GCLAB_REPORT_RANKING_H
#define GCLAB_REPORT_RANKING_H

#include "results/series.h"
#include "stats/tiers.h"

/* A collector configuration with a usable result in at least one comparison group. */
struct ranking_entry {
    char *key;                   /* equal for the same configuration in another ranking */
    const struct series *series; /* one of its series, for its label */
    struct interval score;       /* the geometric mean over the ranking's `common_groups` */
    GHashTable *series_by_group; /* private */
};

/* `leader` leads `trailer` in one comparison group, or over `common_groups` if `group` is NULL. */
struct lead {
    const struct ranking_entry *leader, *trailer;
    const GPtrArray *group;
    double min_ratio;
};

/* Two entries that each lead the other somewhere. */
struct reversal {
    struct lead leads[2];
};

typedef struct {
    const GPtrArray *groups; /* all the comparison groups */
    /* Those in which every ranked entry has a usable result. An entry is left unranked if it would
     * reduce them to less than half of what the median entry has. */
    GPtrArray *common_groups;
    bool is_latency;
    enum percentile percentile;
    GPtrArray *entries;          /* of struct ranking_entry, the best first */
    GPtrArray *unranked_entries; /* likewise, in no order */
    /* The rest covers the first MAX_TIERED_ITEMS of `entries`. */
    item_set entries_with_interval;
    /* Entry i is better than entry j by at least the factor [i][j], for i < j. With 95% confidence,
     * all of these hold together. NAN without an interval. */
    double min_ratios[MAX_TIERED_ITEMS][MAX_TIERED_ITEMS];
    struct tiers tiers; /* of `entries_with_interval` */
    GArray *reversals;  /* of struct reversal, the greatest first */
} Ranking;

/* Divides comparison groups into a few sets, to be ranked separately. A group starts a new set if
 * it has no collector configuration of an earlier one, and is dropped if it has only baselines.
 * Returns an array of arrays of comparison groups. */
GPtrArray *ranking_partition_groups(const GPtrArray *groups);

/* `groups` is not empty, has only closed or only open loops, and must outlive the result. */
Ranking *ranking_new(const GPtrArray *groups);
void ranking_free(Ranking *ranking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranking, ranking_free)

static inline unsigned ranking_count_tiered_entries(const Ranking *ranking)
{
    return MIN(ranking->entries->len, MAX_TIERED_ITEMS);
}

/* The least factor by which a member of the first tier leads a member of the tier `tier_index`. */
double ranking_get_min_lead(const Ranking *ranking, unsigned tier_index);

#endif
