/* The `params` of JMH's benchmarks: one for each setting of a cell. jmh-visualizer splits names and
 * values at spaces and equals signs, and labels a bar with the values alone. None therefore has
 * those characters, and all cells of a workload have the same parameters in the same order. */
#ifndef GCLAB_EXPORT_JMH_PARAMS_H
#define GCLAB_EXPORT_JMH_PARAMS_H

#include <glib.h>

/* A JSON array, with an object of strings for each struct series of `all_series`. */
struct json_t *jmh_encode_params(const GPtrArray *all_series);

#endif
