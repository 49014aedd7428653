/* Identifies a collector across workloads and heaps. A variant is a collector with the user's
 * flags, and with its build, header layout or page size if the results compare several of those.
 * It has at most one series in each comparison group. Main thread only. */
#ifndef GCLAB_REPORT_VARIANTS_H
#define GCLAB_REPORT_VARIANTS_H

#include "results/results.h"

struct variant {
    char *name;     /* unique: "g1", "g1 -Xmn8m" or "hotspot:g1 (compact headers)" */
    unsigned index; /* in the order of first appearance */
    const struct series *first_series;
};

typedef struct variants Variants;

/* Probes have no variant. */
Variants *variants_new(const Results *results);
void variants_free(Variants *variants);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variants, variants_free)

const struct variant *variants_get_for_series(const Variants *variants,
                                              const struct series *series);

/* The variant that is called `name`, or else the only one whose name has all the words of `name`.
 * Otherwise a usage error of --baseline, which lists the choices. */
const struct variant *variants_find_baseline(const Variants *variants, const char *name,
                                             GError **error);

/* Returns `name`, or "NAME #2", "NAME #3" and so on if it was passed before with the same
 * `use_counts`, a table that frees its keys. */
char *make_unique_name(GHashTable *use_counts, const char *name);

#endif
