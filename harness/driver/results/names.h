/* Names for cells, such as g1/cache/entries=20000/32m/rate=50%. They state what the user asked for,
 * so they stay the same from build to build. */
#ifndef GCLAB_RESULTS_NAMES_H
#define GCLAB_RESULTS_NAMES_H

#include "results/config.h"

/* An array of the segments of a cell's full name: the collector, the workload, each parameter but
 * the default seed, the heap, and whichever it has of threads=N, rate=R, poisson, rounds=N and the
 * user's flags. */
GPtrArray *name_list_segments(const struct trial_config *config);

char *name_format_full(const struct trial_config *config);

/* A copy of `name`, which with `has_page_variants` ends in a segment such as pages=4k. */
char *name_add_page_size(const char *name, const struct trial_config *config,
                         bool has_page_variants);

/* For an array of pointers to trial_config, an array of their names with only the segments that
 * distinguish them. */
GPtrArray *names_format_short(const GPtrArray *configs);

/* An interned pattern that matches the length of `mode` but not that of `other`, such as
 * min-heaps=5; NULL if the lengths are the same. */
const char *name_format_length_difference(const struct trial_mode *mode,
                                          const struct trial_mode *other);

/* Whether each segment of `pattern`, in which * is a wildcard, is one of the cell's. The length of
 * a timed trial is in no name, but matches as warmups=N, iterations=N, time=Nms, min-heaps=N and
 * until-steady=yes or no. */
bool name_matches(const struct trial_config *config, const char *pattern);

/* Also true if there are no patterns. */
bool name_matches_any(const struct trial_config *config, struct string_list patterns);

#endif
