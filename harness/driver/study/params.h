/* Workload parameters: checks the user's values, and combines them with the defaults. */
#ifndef GCLAB_STUDY_PARAMS_H
#define GCLAB_STUDY_PARAMS_H

#include "common/runner_protocol.h"
#include "study/plan.h"

/* Each name must belong to some workload, and each value must suit every workload that has it. */
bool params_check_values(struct param_axis_list axes, const GPtrArray *workloads, GError **error);

/* A double, since the product of the axes may overflow an integer. */
double params_count_combinations(struct param_axis_list axes,
                                 const struct workload_description *workload);

/* All of the workload's parameters. The last one varies fastest with `index`. */
struct integer_map params_get_combination(struct param_axis_list axes,
                                          const struct workload_description *workload,
                                          size_t index);

#endif
