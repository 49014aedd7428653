/* The default numbers of collector threads. Pure functions, for any thread. */
#ifndef GCLAB_POLICIES_WORKER_COUNT_H
#define GCLAB_POLICIES_WORKER_COUNT_H

/* The default of ParallelGCThreads. */
unsigned gc_choose_parallel_worker_count(unsigned cpu_count);

/* The default of ConcGCThreads. */
unsigned gc_choose_concurrent_worker_count(unsigned parallel_worker_count);

/* The additional concurrent workers, each of which runs only while a mutator is stalled. */
unsigned gc_choose_spare_worker_count(unsigned concurrent_worker_count, unsigned cpu_count);

#endif
