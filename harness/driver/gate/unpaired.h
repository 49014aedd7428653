/* Compares two result files, across the forks of each cell. */
#ifndef GCLAB_GATE_UNPAIRED_H
#define GCLAB_GATE_UNPAIRED_H

#include "gate/verdict.h"

/* `cell_patterns` are as for name_matches_any(). NULL if the files cannot be compared. */
GateResult *compare_files(const char *base_path, const char *candidate_path,
                          struct string_list cell_patterns, double threshold, GError **error);

#endif
