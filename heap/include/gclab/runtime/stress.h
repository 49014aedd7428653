/* Stress mode, which makes rare events common. Only slow paths consult it, so that it costs nothing
 * when it is off. Any thread. */
#ifndef GCLAB_RUNTIME_STRESS_H
#define GCLAB_RUNTIME_STRESS_H

#include <gclab/runtime/flags.h>
#include <gclab/runtime/memory.h>

/* The flags of stress mode and of the verifier, which every tracing collector has. */
extern const struct gc_flag *const GC_STRESS_FLAGS[];

struct gc_stress {
    bool verify_before_pause, verify_after_pause, zap_unused, yields;
    uint64_t interval, failure_interval;
    _Atomic uint64_t rng_state;
};

void gc_stress_init(gc_heap *heap);

/* Returns true with probability 1/`period`, from the generator that StressSeed seeds. */
bool gc_stress_sample_one_in(gc_heap *heap, uint64_t period);

/* Marks a race window in a protocol. With StressYield, the thread sometimes yields the CPU here. */
void gc_stress_yield(gc_heap *heap);

/* Whether to inject a failure into a memory request for which the collector has a fallback. */
bool gc_stress_should_fail(gc_heap *heap);

/* After gc_discard(), nothing may read `span` until gc_revive(): stress mode overwrites it, and
 * AddressSanitizer reports an access. The runtime revives what gc_collector.allocate returns. */
void gc_discard(gc_heap *heap, struct gc_span span);
void gc_revive(struct gc_span span);

#endif
