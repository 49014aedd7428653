/* Chooses the CPUs for trials, and reads the cgroup's CPU quota. Any thread. */
#ifndef GCLAB_MACHINE_CPUS_H
#define GCLAB_MACHINE_CPUS_H

#include <glib.h>
#include <hwloc.h>

struct quota {
    double cpus;     /* the smallest quota of any enclosing cgroup; INFINITY if there is none */
    char *stat_path; /* the cpu.stat of that cgroup, or NULL */
};

/* `root` is "/", or a directory that tests substitute for it. */
struct quota quota_inspect(const char *root);

/* The cgroup's total throttled time so far. */
double quota_read_throttled_ms(const struct quota *quota);

/* The `allowed` CPUs in order of preference, as an array of unsigned: the fastest kind of core
 * first; within a kind, SMT siblings last; then by NUMA node, the largest first.
 * `homogeneous_count` is how many at the start are separate cores of one kind on one node. */
GArray *cpus_rank(hwloc_topology_t topology, hwloc_const_bitmap_t allowed,
                  unsigned *homogeneous_count);

/* How many of the ranked CPUs to use: all homogeneous ones, and further ones only until each
 * mutator has one and the collector another. At most `quota_cpus`, so that nothing is throttled. */
unsigned cpus_choose_count(unsigned ranked_count, unsigned homogeneous_count,
                           unsigned mutator_count, double quota_cpus);

#endif
