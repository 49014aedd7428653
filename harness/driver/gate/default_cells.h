/* The cells on which two executables are compared, unless the user names workloads. */
#ifndef GCLAB_GATE_DEFAULT_CELLS_H
#define GCLAB_GATE_DEFAULT_CELLS_H

#include "gate/paired.h"

/* Returns an array of struct gate_cell, each without a `mode`. */
GArray *make_default_cells(struct string_list collector_names);

/* The collectors that have default cells of their own, whether or not this gclab has them. */
struct string_list list_default_collectors(void);

#endif
