/* The machine that trials run on: the CPUs chosen for them, and its description in records.
 * Main thread only. */
#ifndef GCLAB_MACHINE_MACHINE_H
#define GCLAB_MACHINE_MACHINE_H

#include "common/trial_record.h"
#include "machine/cpus.h"
#include "machine/memory.h"

typedef struct {
    hwloc_topology_t topology;
    hwloc_bitmap_t cpus;
    GArray *ranked_cpus; /* the same, as cpus_rank() gives them */
    unsigned allowed_count;
    unsigned homogeneous_count; /* see cpus_rank() */
    struct quota quota;
    struct memory memory;
    GArray *conditions; /* see conditions_check_machine() */
} Machine;

/* Chooses the CPUs in a list such as "0-3,8", or if `cpu_list` is NULL, the best allowed
 * CPUs for `mutator_count` mutators. */
Machine *machine_open(const char *cpu_list, unsigned mutator_count, GError **error);
void machine_free(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

/* "0-3,8". */
char *format_cpu_list(hwloc_const_bitmap_t cpus);

/* Pins the calling thread, and whatever it executes, to the chosen CPUs. */
bool machine_pin(const Machine *machine);

/* The driver's part of a record's `machine`. */
struct machine_info machine_get_info(const Machine *machine);

#endif
