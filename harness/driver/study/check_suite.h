/* Runs the checks of `gclab check` on one collector, each in a fresh process, and prints a line for
 * each check. A failure is printed at once. */
#ifndef GCLAB_STUDY_CHECK_SUITE_H
#define GCLAB_STUDY_CHECK_SUITE_H

#include "study/catalog.h"

struct check_suite {
    const Machine *machine;
    const GPtrArray *checks;  /* of struct check_description */
    struct string_list flags; /* the user's */
    int64_t thread_count, first_seed;
    int64_t time_ns;    /* for all random checks of one collector */
    int64_t timeout_ns; /* for one process */
    bool fails_fast;
    unsigned passed_count, failed_count, unsupported_count; /* so far */
};

/* Does nothing after an interrupt, or with `fails_fast` once a check has failed. */
void check_suite_run(struct check_suite *suite, const struct collector *collector);

#endif
