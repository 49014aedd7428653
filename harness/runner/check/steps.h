/* The random steps that a thread runs on its private graph. Each may reach a safepoint. */
#ifndef GCLAB_CHECK_STEPS_H
#define GCLAB_CHECK_STEPS_H

#include "runner/check/graph.h"

enum { STEP_KIND_COUNT = 15 };

/* The relative frequency of each kind of step. */
struct step_weights {
    unsigned weights[STEP_KIND_COUNT], total;
};

/* Raises the weights of some kinds and zeroes others, since one kind of step can hide the fault of
 * another: a full comparison heals every slot, and a store dirties the card that an array copy left
 * clean. */
struct step_weights steps_choose_weights(struct rng *rng);

/* Before the first step. */
void steps_create_table(struct graph *graph);

/* On return at most `graph->budget_bytes` are live; during the step, up to a third more may be. */
void steps_run_random_step(struct graph *graph, const struct step_weights *step_weights);

#endif
