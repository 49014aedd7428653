/* Finds the best measured configuration within the user's limits. Each workload group has one
 * answer for our collectors and one for HotSpot's, since neither can be deployed instead of the
 * other. Main thread only. */
#ifndef GCLAB_REPORT_ADVICE_H
#define GCLAB_REPORT_ADVICE_H

#include "render/document.h"
#include "report/limits.h"
#include "results/results.h"

struct candidate {
    const struct series *series;
    struct assessment assessment;
    /* For an open loop, the same configuration in a closed loop, and its throughput. NULL and NAN
     * if there is none. */
    const struct series *capacity_series;
    struct interval capacity;
};

struct answer {
    bool is_hotspot;
    GPtrArray *series; /* all that were considered, with the excluded ones; never empty */
    /* Of struct candidate: the rankable series, either all closed loops or all open loops. Those
     * that qualify come first, in order of the objective; the rest follow, nearest first. */
    GArray *candidates;
    /* The rest point into `candidates`, and are NULL or empty if there is none. */
    const struct candidate *best;
    const struct candidate *runner_up; /* qualifies with another collector, flags or heap */
    const struct candidate *nearest;   /* only if there is no `best` */
    /* The first undecided candidate whose objective is better than that of `best`. */
    const struct candidate *better_undecided;
    /* The other qualified configurations that the 95% intervals do not show to be worse. */
    GPtrArray *ties;
};

typedef struct {
    struct advice_limits limits;
    enum criterion objective;
    GPtrArray *answers; /* of struct answer; none for a group of only probes and baselines */
} Advice;

/* `results` must outlive the advice. */
Advice *advice_new(const Results *results, const struct advice_limits *limits);
void advice_free(Advice *advice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Advice, advice_free)

/* Whether there is an answer, and every answer has a qualified configuration. */
bool advice_is_satisfied(const Advice *advice);

static inline const struct candidate *answer_get_candidate(const struct answer *answer,
                                                           unsigned index)
{
    return &g_array_index(answer->candidates, struct candidate, index);
}

static inline double candidate_get_value(const struct candidate *candidate,
                                         enum criterion criterion)
{
    return candidate->assessment.criteria[criterion].interval.value;
}

/* The flags that deploy the candidate's configuration. */
struct string_list candidate_list_flags(const struct candidate *candidate);

/* In report/advice_text.c. */
void advice_write(Document *document, const Advice *advice);

/* In report/advice_json.c. The text ends with a newline. */
char *advice_format_json(const Advice *advice);

#endif
