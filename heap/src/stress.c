/* The flags and the fault injection of stress mode. */
#include <gclab/collector.h>
#include <sched.h>
#include <stdlib.h>

#if GC_SANITIZE_ADDRESS
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#endif

static const struct gc_flag VERIFY_BEFORE_GC = {
    .name = "VerifyBeforeGC",
    .max = 1,
    .help = "check the whole heap at the start of each pause",
};
static const struct gc_flag VERIFY_AFTER_GC = {
    .name = "VerifyAfterGC",
    .max = 1,
    .help = "check the whole heap at the end of each pause",
};
static const struct gc_flag ZAP_UNUSED_HEAP_AREA = {
    .name = "ZapUnusedHeapArea",
    .max = 1,
    .help = "overwrite memory that was freed or evacuated",
};
static const struct gc_flag STRESS_INTERVAL = {
    .name = "StressInterval",
    .kind = GC_FLAG_NUMBER,
    .max = INT64_MAX,
    .help = "each thread provokes a collection every N allocations; 0 is never",
};
static const struct gc_flag STRESS_YIELD = {
    .name = "StressYield",
    .max = 1,
    .help = "give the CPU away at seeded points inside protocols",
};
static const struct gc_flag STRESS_FAILURE_INTERVAL = {
    .name = "StressFailureInterval",
    .kind = GC_FLAG_NUMBER,
    .max = INT64_MAX,
    .help = "fail about one in N requests for a copy buffer or a larger mark stack; 0 is never",
};
static const struct gc_flag STRESS_SEED = {
    .name = "StressSeed",
    .kind = GC_FLAG_NUMBER,
    .initial = 1,
    .max = UINT64_MAX,
    .help = "the seed of stress mode's choices",
};

const struct gc_flag *const GC_STRESS_FLAGS[] = {
    &VERIFY_BEFORE_GC, &VERIFY_AFTER_GC,         &ZAP_UNUSED_HEAP_AREA, &STRESS_INTERVAL,
    &STRESS_YIELD,     &STRESS_FAILURE_INTERVAL, &STRESS_SEED,          NULL};

#ifdef GC_PLANTED_FAULTS
const char *gc_planted_fault = "";

__attribute__((constructor)) static void read_planted_fault(void)
{
    const char *name = getenv("GCLAB_FAULT");
    if (name)
        gc_planted_fault = name;
}
#endif

void gc_stress_init(gc_heap *heap)
{
    const struct gc_settings *settings = &heap->settings;
    heap->stress = (struct gc_stress){
        .verify_before_pause = gc_flag_get_value(settings, &VERIFY_BEFORE_GC),
        .verify_after_pause = gc_flag_get_value(settings, &VERIFY_AFTER_GC),
        .zap_unused = gc_flag_get_value(settings, &ZAP_UNUSED_HEAP_AREA),
        .yields = gc_flag_get_value(settings, &STRESS_YIELD),
        .interval = gc_flag_get_value(settings, &STRESS_INTERVAL),
        .failure_interval = gc_flag_get_value(settings, &STRESS_FAILURE_INTERVAL),
        .rng_state = gc_flag_get_value(settings, &STRESS_SEED),
    };
}

bool gc_stress_sample_one_in(gc_heap *heap, uint64_t period)
{
    GC_ASSERT(period > 0);
    /* Relaxed, with no partner: stress mode must not synchronize the threads that it perturbs. */
    const uint64_t golden_ratio = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t bits =
        atomic_fetch_add_explicit(&heap->stress.rng_state, golden_ratio, memory_order_relaxed);
    bits = (bits ^ bits >> 32) * golden_ratio;
    bits = (bits ^ bits >> 29) * golden_ratio;
    return (bits ^ bits >> 32) % period == 0;
}

void gc_stress_yield(gc_heap *heap)
{
    if (heap->stress.yields && gc_stress_sample_one_in(heap, 16))
        sched_yield();
}

bool gc_stress_should_fail(gc_heap *heap)
{
    return heap->stress.failure_interval &&
           gc_stress_sample_one_in(heap, heap->stress.failure_interval);
}

void gc_discard(gc_heap *heap, struct gc_span span)
{
    enum { ZAP_BYTE = 0xDB }; /* reads as a forwarded header, or a high address */
    if (span.start >= span.end)
        return;
    GC_ASSERT_SLOW(gc_memory_is_committed(heap, span) && gc_span_is_aligned(span));
    if (heap->stress.zap_unused) {
        gc_revive(span);
        memset((void *)span.start, ZAP_BYTE, gc_span_get_bytes(span));
    }
    ASAN_POISON_MEMORY_REGION((void *)span.start, gc_span_get_bytes(span));
}

void gc_revive(struct gc_span span)
{
    if (GC_OWNS_MEMORY)
        ASAN_UNPOISON_MEMORY_REGION((void *)span.start, gc_span_get_bytes(span));
}
