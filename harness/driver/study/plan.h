/* A plan is what the user asked for: the values along each axis of a study. It is a plain value,
 * and its lists must outlive whatever is made from it. */
#ifndef GCLAB_STUDY_PLAN_H
#define GCLAB_STUDY_PLAN_H

#include "results/config.h"

enum { MAX_CELLS = 10000, MAX_TRIALS = 1000000 };

/* The defaults of timed mode. */
#define DEFAULT_FORKS 3
#define DEFAULT_WARMUPS 2
#define DEFAULT_ITERATIONS 5
#define DEFAULT_TIME_MS 500

/* A heap in bytes or as a multiple of the minimum; a rate in operations a second or as a fraction
 * of capacity. With neither member, it is the default heap or a closed loop. */
struct quantity {
    optional_integer absolute;
    optional_real relative;
};

struct quantity_list {
    const struct quantity *items;
    size_t count;
};

struct param_axis_list {
    const struct param_axis {
        const char *name;
        struct integer_list values;
    } * items;
    size_t count;
};

/* Alternative sets of the user's flags. */
struct flag_set_list {
    const struct string_list *items;
    size_t count;
};

/* An empty axis has one value: the default. */
struct plan {
    struct param_axis_list params;
    struct quantity_list heaps, rates;
    struct integer_list thread_counts;
    struct flag_set_list flag_sets;
    struct trial_mode mode;
    optional_integer steady_limit_ns; /* in place of MAX_EXTENDED_NS */
    /* If not 0, the study makes its cells one comparison at a time, and gives each this many forks.
     * Its limit is then MAX_TRIALS instead of MAX_CELLS. */
    int64_t streamed_fork_count;
};

struct quantity_list quantity_list_intern(const struct quantity *items, size_t count);

/* A list of one heap. */
struct quantity_list quantity_list_make_absolute(uint64_t bytes);

bool quantity_list_has_relative(struct quantity_list list);

/* NULL if the user gave no values for the parameter. */
const struct param_axis *param_axis_find(struct param_axis_list axes, const char *name);

/* Returns an interned list in which `axis` is added, or replaces the one with its name. */
struct param_axis_list param_axis_list_set(struct param_axis_list axes, struct param_axis axis);

/* Fills the absent members of `plan->mode` from `defaults`, and refuses conflicting options. The
 * default `min_heaps` applies only if the user has not set the length of a trial, and the
 * default `until_steady` unless the user has given a `min_heaps` of 0. */
bool plan_complete_mode(struct plan *plan, const struct trial_mode *defaults, GError **error);

#endif
