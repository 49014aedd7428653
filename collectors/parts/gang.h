/* The worker pool. The thread that submits a job runs it as worker 0, and the other workers join as
 * they wake. The submitter does not wait for a worker that has not joined, so a job must distribute
 * its work on demand, and worker 0 must be able to finish it alone. A gang runs one job at a
 * time. */
#ifndef GCLAB_PARTS_GANG_H
#define GCLAB_PARTS_GANG_H

#include <gclab/collector.h>

extern const struct gc_flag GC_PARALLEL_GC_THREADS;

/* Sets the default of ParallelGCThreads from the number of CPUs. */
void gc_gang_configure(struct gc_settings *settings);

struct gc_gang;

/* Spare workers have the highest indices, and work only while they are activated. */
struct gc_gang *gc_gang_new(gc_heap *heap, unsigned regular_count, unsigned spare_count,
                            const char *name);

/* Creates a gang of ParallelGCThreads workers, or of one for a collector without that flag. */
struct gc_gang *gc_gang_new_for_pauses(gc_heap *heap);

void gc_gang_free(struct gc_gang *gang);
unsigned gc_gang_get_worker_count(const struct gc_gang *gang); /* including the spares */

/* A mutator calls these before and after it stalls on the gang's work, so that a spare worker uses
 * its CPU. A spare may therefore join a job at any time, and more than once. */
void gc_gang_activate_spare(struct gc_gang *gang);
void gc_gang_deactivate_spare(struct gc_gang *gang);

/* A worker whose index is not below this value should publish its remaining work and leave the
 * job. */
const _Atomic unsigned *gc_gang_get_active_limit(const struct gc_gang *gang);

typedef void gc_job(void *data, unsigned worker);

void gc_gang_run_job(struct gc_gang *gang, gc_job *job, void *data);

typedef void gc_loop_body(void *data, unsigned worker, size_t index);

/* Calls `job` for each index below `count`. Workers claim `batch_size` indices at a time, in
 * ascending order. The caller runs a loop of at most four batches alone. */
void gc_gang_run_loop(struct gc_gang *gang, size_t count, size_t batch_size, gc_loop_body *job,
                      void *data);

#endif
