/* What the commands that measure have in common. */
#ifndef GCLAB_CLI_MEASURING_H
#define GCLAB_CLI_MEASURING_H

#include "cli/options.h"

/* On the CPUs that suit the options. */
Catalog *open_catalog(const Options *options, GError **error);

/* For the collectors of the options, and these workloads. */
Design *make_design(Catalog *catalog, const Options *options, const struct plan *plan,
                    struct string_list workload_names, GError **error);

/* Every cell of the options, with its bases resolved. */
GArray *make_cells(Catalog *catalog, const Options *options, const struct trial_mode *defaults,
                   GError **error);

/* `out` names the result file, or a directory for NAME.jsonl, or is NULL for a new, dated
 * directory. */
char *choose_result_path(const char *out, const char *name, GError **error);

/* Applies --forks, --precision and --budget to the command's default goal, and starts the budget's
 * clock. */
struct fork_goal choose_fork_goal(const Options *options, struct fork_goal goal);

#endif
