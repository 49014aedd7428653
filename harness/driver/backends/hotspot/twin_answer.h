/* Parses the standard output of a twin's process (workloads/jvm/trial/Trial.java). Its answer is a
 * runner's, with two members that no record has: `window_ns` and `loads`. One thread at a time. */
#ifndef GCLAB_BACKENDS_HOTSPOT_TWIN_ANSWER_H
#define GCLAB_BACKENDS_HOTSPOT_TWIN_ANSWER_H

#include "common/trial_record.h"
#include "gclog/log_event.h"

#include <glib.h>

struct twin_answer {
    struct json_t *json; /* without those two members; NULL if there is no valid answer */
    const char *error;   /* names the one of them that is invalid; otherwise NULL */
    bool has_window;
    struct log_window window;       /* of the measured iterations */
    struct latency_summary latency; /* from `loads`; absent in a closed loop */
};

/* `output` is valid UTF-8, and `rate` is the request's. */
struct twin_answer twin_answer_parse(const char *output, optional_integer rate);

void twin_answer_clear(struct twin_answer *answer);

#endif
