/* Detects what on a machine can disturb a measurement. `root` is "/", or a directory that tests
 * substitute for it. Main thread only. */
#ifndef GCLAB_MACHINE_CONDITIONS_H
#define GCLAB_MACHINE_CONDITIONS_H

#include "machine/machine.h"

/* A plain value: its strings are literals or interned. */
struct condition {
    const char *name; /* as in a record's `warnings` */
    const char *finding;
    const char *remedy; /* NULL unless the condition is a warning */
};

/* An array of struct condition, as each `conditions` below is. */
GArray *conditions_new(void);
void conditions_add(GArray *conditions, const char *name, const char *finding, const char *remedy);

/* Adds those that the kernel's files show. */
void conditions_check_machine(GArray *conditions, const Machine *machine, const char *root);

/* Adds those that only a trial shows, from its record. */
void conditions_check_trial(GArray *conditions, const struct trial_config *config,
                            const char *root);

/* The time for which the chosen CPUs have been busy, or stolen by a hypervisor, since they started.
 */
double machine_read_busy_s(const Machine *machine, const char *root);

/* Adds whether other processes took a share of those CPUs during `elapsed_s`. */
void conditions_check_load(GArray *conditions, double others_cpu_s, double elapsed_s);

/* Adds whether a CPU quota stopped the process. */
void conditions_check_throttling(GArray *conditions, double throttled_ms);

#endif
