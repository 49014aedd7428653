/* Finds, for each series of one result file, the series of another file to compare it with. Cells
 * match if they are equal. Of those that remain, they match if they differ only in flags or heap,
 * and that leaves no choice. Main thread only. */
#ifndef GCLAB_GATE_MATCHING_H
#define GCLAB_GATE_MATCHING_H

#include "gate/verdict.h"

enum match_kind {
    MATCH_NONE,
    MATCH_FOUND,
    MATCH_AMBIGUOUS, /* several series match equally well */
    MATCH_SURPLUS,   /* its cell has a match, on another page size */
};

struct series_match {
    const struct series *series;
    enum match_kind kind;
    /* Of the other side: the match, or one of those that make it ambiguous. Otherwise NULL. */
    const struct series *counterpart;
};

/* An array of struct series_match, with MATCH_NONE for each item of `series_list`. */
GArray *series_matches_new(const GPtrArray *series_list);

/* Completes the arrays of both sides. */
void series_matches_find(GArray *const matches[SIDE_COUNT]);

/* The first series that matching cannot distinguish from an earlier one, or NULL. */
const struct series *find_indistinct_series(const GPtrArray *series_list);

#endif
