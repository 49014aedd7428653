/* The checks behind `gclab check`, and the heaps that they run in. A process runs one check. A
 * check that returns has passed; one that finds a fault prints it and aborts, as the verifier does.
 */
#ifndef GCLAB_CHECK_CHECK_H
#define GCLAB_CHECK_CHECK_H

#include "common/trial_request.h"
#include "runner/check/rng.h"

#include <workload.h>

#define EXPECT(condition, ...) (GC_LIKELY(condition) ? (void)0 : gc_fatal(__VA_ARGS__))

#define HAS_CAPABILITIES(capabilities) (((capabilities) & ~(unsigned)(GC_CAPABILITIES)) == 0)

struct check_run {
    struct rng rng;
    unsigned thread_count;
    struct string_list flags; /* those that the check has chosen so far */
    struct string_list user_flags;
};

struct check {
    const char *name;
    const char *summary;
    void (*run)(struct check_run *run);
    unsigned needs; /* capabilities */
    bool is_random; /* each seed is another test */
};

/* Each is terminated by an entry with a NULL name. */
extern const struct check EPISODE_CHECKS[], KNOWN_ANSWER_CHECKS[], EDGE_CASE_CHECKS[];

/* Adds a flag to `run->flags`, if this collector has it. */
void check_offer_flag(struct check_run *run, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Restricts the process to two of its CPUs. Threads inherit that, so call it before creating any.
 */
void check_restrict_to_two_cpus(void);

/* Offers `worker_count` parallel and concurrent workers, and restricts the process to two CPUs. */
void check_oversubscribe_workers(struct check_run *run, unsigned worker_count);

/* Returns `run->flags` followed by `run->user_flags`, which therefore override them. */
struct string_list check_merge_flags(struct check_run *run);

/* Also writes the settings to standard error, so that they precede any failure message. */
gc_heap *check_create_heap(struct check_run *run, uint64_t heap_bytes);

/* The request for the verb `run` that must give the workload's known answer. */
struct trial_request build_known_answer_request(const struct workload *workload);

/* A collector that traces but never moves cannot compact, so it gets a larger heap. */
enum { CHECK_HEAP_FACTOR = HAS_CAPABILITIES(GC_TRACES) && !HAS_CAPABILITIES(GC_MOVES) ? 3 : 1 };

#endif
