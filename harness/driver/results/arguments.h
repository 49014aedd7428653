/* Converts a record's configuration back into the command-line options that ask for it. */
#ifndef GCLAB_RESULTS_ARGUMENTS_H
#define GCLAB_RESULTS_ARGUMENTS_H

#include "results/config.h"

/* Adds the options of `gclab run` for a cell, with its heap and rate as they were resolved. */
void arguments_add_config(GStrvBuilder *arguments, const struct trial_config *config);

/* Adds the options for the length of a trial, and for its arrivals. */
void arguments_add_mode(GStrvBuilder *arguments, const struct trial_mode *mode);

/* One line for a shell, or for --flags, with quotes only where they are needed. `words` ends with
 * NULL, or is NULL. */
char *arguments_join(const char *const *words);

#endif
