/* References to the numbers in `struct measurements`, so that statistics can be asked for any of
 * them. The compiler checks the member's name and type. */
#ifndef GCLAB_RESULTS_MEASUREMENT_H
#define GCLAB_RESULTS_MEASUREMENT_H

#include "common/trial_record.h"

struct measurement_ref {
    size_t offset;
    enum field_type type;
    const char *entry_name; /* within a map */
    bool is_per_op;         /* the entry is divided by the fork's `ops` */
};

// clang-format off
/* MEASUREMENT(pauses.max_ms). A boolean counts as 0 or 1. Both macros also suit static tables. */
#define MEASUREMENT(member)                                                        \
    ((struct measurement_ref){offsetof(struct measurements, member),               \
                              _Generic(((struct measurements *)NULL)->member,      \
                                       optional_integer: FIELD_INTEGER,            \
                                       optional_real: FIELD_REAL,                  \
                                       optional_boolean: FIELD_BOOLEAN,            \
                                       struct number_map: FIELD_NUMBER_MAP),       \
                              .entry_name = NULL})

/* MEASUREMENT_ENTRY(counters, "marked_objects"). */
#define MEASUREMENT_ENTRY(member, name)                                            \
    ((struct measurement_ref){offsetof(struct measurements, member),               \
                              _Generic(((struct measurements *)NULL)->member,      \
                                       struct number_map: FIELD_NUMBER_MAP),       \
                              .entry_name = (name)})
// clang-format on

/* NAN if it was not measured. */
double measurement_get_value(const struct measurements *measurements, struct measurement_ref ref);
struct number_map measurement_get_map(const struct measurements *measurements,
                                      struct measurement_ref ref);

/* From the table of fields. */
enum unit measurement_get_unit(struct measurement_ref ref);

/* A percentile of latency is sufficient only if this many operations took longer. */
#define MIN_SAMPLES_BEYOND 100

enum percentile { PERCENTILE_50, PERCENTILE_99, PERCENTILE_999, PERCENTILE_COUNT };

extern const struct latency_percentile {
    const char *field_name; /* "p999_ms", as in `latency.insufficient` */
    const char *title;      /* "p99.9" */
    double tail_fraction;
    struct measurement_ref ref;
} LATENCY_PERCENTILES[PERCENTILE_COUNT];

#endif
