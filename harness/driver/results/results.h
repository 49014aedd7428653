/* Pools records into series, and groups the series. */
#ifndef GCLAB_RESULTS_RESULTS_H
#define GCLAB_RESULTS_RESULTS_H

#include "results/series.h"

/* Each array is in the order of first appearance. */
typedef struct {
    GPtrArray *series;             /* of struct series */
    GPtrArray *comparison_groups;  /* of arrays of struct series, which may be compared */
    GPtrArray *workload_groups;    /* of struct workload_group */
    GHashTable *items_by_key;      /* private: the items of all three */
    struct peer_index *peer_index; /* private */
} Results;

Results *results_new(void);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

/* As series_add(). Returns the series that the record has joined. */
struct series *results_add(Results *results, TrialRecord *record);

/* Of series that differ only in the length of their trials, keeps the steadiest, with a notice. It
 * shares a comparison group with the series to which the dropped ones were compared. Call it after
 * the last results_add(); it invalidates pointers to groups and to the dropped series. */
void results_drop_superseded(Results *results);

/* The matching records of the files, without superseded series; fails if there is none. `paths`
 * ends with NULL. `patterns` are as for name_matches_any(). */
Results *results_read(const char *const *paths, struct string_list patterns, GError **error);

/* Whether any trial is neither `ok` nor `unsupported`. */
bool results_have_failure(const Results *results);

#endif
