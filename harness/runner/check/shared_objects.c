#include "runner/check/shared_objects.h"

#include <inttypes.h>
#include <stdlib.h>

enum { TOKEN_SLOT_COUNT = 2 * TOKEN_COUNT, RACY_SLOT_COUNT = 256, MAX_PAYLOAD_BYTES = 96 };

/* A record is immutable. Its payload is a byte array that its value determines. */
static const gc_type RECORD = {.tag = 1, .refs = 1, .u64s = 1};
static const gc_type TOKEN = {.tag = 2, .refs = 2, .u32s = 1, .u64s = 1};
enum { TOKEN_RECORD, TOKEN_WEAK_SELF };

/* Another thread may be using a shared object, so none is released until all threads have passed a
 * barrier. */
static gc_ref track_allocation(struct shared_accessor *accessor, gc_ref allocated)
{
    thread_record_allocation(accessor->thread, allocated);
    if (HAS_CAPABILITIES(GC_TRACES))
        return allocated;
    if (accessor->allocation_count == accessor->allocation_capacity) {
        accessor->allocation_capacity = 2 * accessor->allocation_capacity + 1024;
        accessor->allocations =
            reallocarray(accessor->allocations, accessor->allocation_capacity, sizeof allocated);
        EXPECT(accessor->allocations, "out of native memory for the model");
    }
    return accessor->allocations[accessor->allocation_count++] = allocated;
}

void shared_release_allocations(struct shared_accessor *accessor)
{
    for (size_t i = 0; i < accessor->allocation_count; i++)
        gc_release(accessor->thread->mutator, accessor->allocations[i]);
    free(accessor->allocations);
    *accessor = (struct shared_accessor){.shared = accessor->shared, .thread = accessor->thread};
}

static gc_ref load_global(struct shared_accessor *accessor, gc_global global)
{
    gc_mutator *mutator = accessor->thread->mutator;
    return gc_load(mutator, gc_global_slot(mutator, global));
}

static gc_slot choose_slot(struct shared_accessor *accessor, gc_global global)
{
    gc_ref array = load_global(accessor, global);
    return gc_element(array, rng_draw_below(&accessor->thread->rng, gc_length(array)));
}

static bool has_type(gc_ref object, const gc_type *type)
{
    if (gc_is_null(object))
        return false;
    gc_header header = gc_header_of(object);
    return !gc_header_is_forwarded(header) && !gc_header_is_array(header) &&
           gc_tag(object) == type->tag && gc_header_shape(header) == type->refs;
}

/* ---- Records ---- */

static gc_ref create_record(struct shared_accessor *accessor, uint64_t value)
{
    gc_mutator *mutator = accessor->thread->mutator;
    gc_ref payload = track_allocation(
        accessor, gc_new_bytes(mutator, value % MAX_PAYLOAD_BYTES, (uint8_t)value));
    gc_ref record = track_allocation(accessor, gc_new(mutator, &RECORD, &payload));
    *gc_u64(record, &RECORD, 0) = value;
    return record;
}

static uint64_t verify_record(struct shared_accessor *accessor, gc_ref record)
{
    EXPECT(has_type(record, &RECORD),
           "a shared slot refers to an object that was never stored there");
    uint64_t value = *gc_u64(record, &RECORD, 0);
    gc_ref payload = gc_load(accessor->thread->mutator, gc_field(record, 0));
    size_t length = value % MAX_PAYLOAD_BYTES;
    EXPECT(!gc_is_null(payload) && gc_header_is(gc_header_of(payload), GC_BYTES) &&
               gc_length(payload) == length &&
               has_uniform_bytes(payload, 0, length, (uint8_t)value),
           "an immutable shared object has changed");
    return value;
}

/* ---- Tokens ---- */

/* Returns the token's number. */
static uint32_t verify_token(struct shared_accessor *accessor, gc_ref token)
{
    gc_mutator *mutator = accessor->thread->mutator;
    EXPECT(has_type(token, &TOKEN), "a shared slot refers to an object that is not a token");
    uint32_t number = *gc_u32(token, &TOKEN, 0);
    uint64_t value = verify_record(accessor, gc_load(mutator, gc_field(token, TOKEN_RECORD)));
    EXPECT(value % TOKEN_COUNT == number, "shared token %u refers to the record of another token",
           number);
    gc_ref referent = gc_weak_get(mutator, gc_load(mutator, gc_field(token, TOKEN_WEAK_SELF)));
    EXPECT(gc_same(referent, token), "the weak reference to shared token %u %s", number,
           gc_is_null(referent) ? "was cleared while it was reachable" : "refers to another copy");
    return number;
}

/* Safepoint. Returns the token's current reference. */
static gc_ref replace_record(struct shared_accessor *accessor, gc_ref token)
{
    gc_mutator *mutator = accessor->thread->mutator;
    uint64_t value = rng_draw_below(&accessor->thread->rng, UINT32_MAX) * TOKEN_COUNT;
    gc_root root = gc_root_push(mutator, token);
    gc_ref record = create_record(accessor, value + *gc_u32(token, &TOKEN, 0));
    token = gc_root_pop(mutator, root);
    gc_store(mutator, gc_field(token, TOKEN_RECORD), record);
    return token;
}

static void insert_token(struct shared_accessor *accessor, gc_ref token)
{
    gc_mutator *mutator = accessor->thread->mutator;
    /* At least half of the slots are empty, so each attempt succeeds with probability 1/2 or more.
     */
    enum { MAX_ATTEMPTS = 1000 };
    for (unsigned attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        if (gc_compare_and_swap(mutator, choose_slot(accessor, accessor->shared->tokens), GC_NULL,
                                token))
            return;
        token = gc_poll_with(mutator, token);
    }
    gc_fatal("found no empty slot for a shared token in %d compare-and-swap attempts",
             MAX_ATTEMPTS);
}

static void create_token(struct shared_accessor *accessor, uint32_t number)
{
    gc_mutator *mutator = accessor->thread->mutator;
    gc_root root = gc_root_push(mutator, track_allocation(accessor, gc_new(mutator, &TOKEN, NULL)));
    *gc_u32(gc_root_get(root), &TOKEN, 0) = number;
    gc_ref weak = track_allocation(accessor, gc_new_weak(mutator, gc_root_get(root)));
    gc_ref token = gc_root_pop(mutator, root);
    gc_store(mutator, gc_field(token, TOKEN_WEAK_SELF), weak);
    insert_token(accessor, replace_record(accessor, token));
}

static void run_token_step(struct shared_accessor *accessor)
{
    gc_mutator *mutator = accessor->thread->mutator;
    gc_slot slot = choose_slot(accessor, accessor->shared->tokens);
    gc_ref token = gc_load(mutator, slot);
    if (gc_is_null(token))
        return;
    uint32_t number = verify_token(accessor, token);
    __atomic_fetch_add(gc_u64(token, &TOKEN, 0), 1, __ATOMIC_RELAXED);
    atomic_fetch_add_explicit(&accessor->shared->increment_counts[number], 1, memory_order_relaxed);
    /* Until the token is inserted again, a root may be its only reference. */
    if (rng_draw_one_in(&accessor->thread->rng, 2) &&
        gc_compare_and_swap(mutator, slot, token, GC_NULL))
        insert_token(accessor, replace_record(accessor, token));
}

static void verify_all_tokens(struct shared_accessor *accessor)
{
    bool found[TOKEN_COUNT] = {false};
    gc_ref tokens = load_global(accessor, accessor->shared->tokens);
    for (size_t i = 0; i < TOKEN_SLOT_COUNT; i++) {
        gc_ref token = gc_load(accessor->thread->mutator, gc_element(tokens, i));
        if (gc_is_null(token))
            continue;
        uint32_t number = verify_token(accessor, token);
        EXPECT(!found[number], "shared token %u is in two slots", number);
        found[number] = true;
        uint64_t sum = *gc_u64(token, &TOKEN, 0);
        uint64_t increment_count = atomic_exchange(&accessor->shared->increment_counts[number], 0);
        EXPECT(sum == increment_count, "shared token %u shows %" PRIu64 " of %" PRIu64 " writes",
               number, sum, increment_count);
    }
    for (unsigned number = 0; number < TOKEN_COUNT; number++)
        EXPECT(found[number], "shared token %u is lost", number);
}

/* ---- Versions ---- */

static gc_slot get_version_slot(struct shared_accessor *accessor, size_t index)
{
    if (index < GLOBAL_VERSION_COUNT)
        return gc_global_slot(accessor->thread->mutator, accessor->shared->global_versions[index]);
    return gc_element(load_global(accessor, accessor->shared->versions), index);
}

static gc_ref create_version(struct shared_accessor *accessor, size_t index, uint64_t number)
{
    return create_record(accessor, number * VERSION_COUNT + index);
}

/* Loads the current version, whose number is then in `latest_versions`. */
static gc_ref load_version(struct shared_accessor *accessor, size_t index)
{
    gc_ref version = gc_load(accessor->thread->mutator, get_version_slot(accessor, index));
    uint64_t value = verify_record(accessor, version);
    EXPECT(value % VERSION_COUNT == index &&
               value / VERSION_COUNT >= accessor->latest_versions[index],
           "shared slot %zu holds an earlier version, or a version of another slot", index);
    accessor->latest_versions[index] = value / VERSION_COUNT;
    return version;
}

static void run_version_step(struct shared_accessor *accessor)
{
    gc_mutator *mutator = accessor->thread->mutator;
    size_t index = rng_draw_log_uniform(&accessor->thread->rng, VERSION_COUNT - 1);
    gc_root expected = gc_root_push(mutator, load_version(accessor, index));
    uint64_t number = accessor->latest_versions[index];
    gc_ref desired = create_version(accessor, index, number + 1);
    if (gc_compare_and_swap(mutator, get_version_slot(accessor, index),
                            gc_root_pop(mutator, expected), desired))
        atomic_fetch_add_explicit(&accessor->shared->swap_counts[index], 1, memory_order_relaxed);
    load_version(accessor, index);
    EXPECT(accessor->latest_versions[index] > number,
           "shared slot %zu holds what a compare-and-swap expected, and was not changed", index);
}

static void verify_and_clear_versions(struct shared_accessor *accessor)
{
    for (size_t i = 0; i < VERSION_COUNT; i++) {
        load_version(accessor, i);
        uint64_t swap_count = atomic_exchange(&accessor->shared->swap_counts[i], 0);
        EXPECT(accessor->latest_versions[i] == swap_count,
               "shared slot %zu shows %" PRIu64 " of %" PRIu64 " successful swaps", i,
               accessor->latest_versions[i], swap_count);
        gc_store(accessor->thread->mutator, get_version_slot(accessor, i), GC_NULL);
    }
}

/* ---- The racy array ---- */

/* Verifies and returns the record that `slot` refers to, strongly or weakly, or null. */
static gc_ref load_racy_slot(struct shared_accessor *accessor, gc_slot slot)
{
    gc_ref record = gc_load(accessor->thread->mutator, slot);
    if (!gc_is_null(record) && gc_header_is(gc_header_of(record), GC_WEAK))
        record = gc_weak_get(accessor->thread->mutator, record);
    if (!gc_is_null(record))
        verify_record(accessor, record);
    return record;
}

static void run_racy_array_step(struct shared_accessor *accessor)
{
    gc_mutator *mutator = accessor->thread->mutator;
    struct rng *rng = &accessor->thread->rng;
    gc_global racy_array = accessor->shared->racy_array;
    gc_ref record = load_racy_slot(accessor, choose_slot(accessor, racy_array));
    if (rng_draw_one_in(rng, 8)) {
        size_t count = rng_draw_log_uniform(rng, RACY_SLOT_COUNT / 4);
        size_t from = rng_draw_below(rng, RACY_SLOT_COUNT - count + 1);
        size_t to = rng_draw_below(rng, RACY_SLOT_COUNT - count + 1);
        gc_ref array = load_global(accessor, racy_array);
        gc_array_copy(mutator, array, from, array, to, count);
        return;
    }
    if (gc_is_null(record) || rng_draw_one_in(rng, 3))
        record = create_record(accessor, rng_draw_u64(rng));
    if (rng_draw_one_in(rng, 3))
        record = track_allocation(accessor, gc_new_weak(mutator, record));
    gc_store(mutator, choose_slot(accessor, racy_array), record);
}

/* ---- All shared objects ---- */

void shared_create_roots(struct shared_accessor *accessor)
{
    struct shared_objects *shared = accessor->shared;
    shared->tokens = thread_create_global(accessor->thread);
    shared->versions = thread_create_global(accessor->thread);
    shared->racy_array = thread_create_global(accessor->thread);
    for (size_t i = 0; i < GLOBAL_VERSION_COUNT; i++)
        shared->global_versions[i] = thread_create_global(accessor->thread);
}

static void store_global(struct shared_accessor *accessor, gc_global global, gc_ref value)
{
    gc_store(accessor->thread->mutator, gc_global_slot(accessor->thread->mutator, global), value);
}

void shared_create_objects(struct shared_accessor *accessor)
{
    gc_mutator *mutator = accessor->thread->mutator;
    struct shared_objects *shared = accessor->shared;
    store_global(accessor, shared->tokens,
                 track_allocation(accessor, gc_new_array(mutator, TOKEN_SLOT_COUNT)));
    store_global(accessor, shared->versions,
                 track_allocation(accessor, gc_new_array(mutator, VERSION_COUNT)));
    store_global(accessor, shared->racy_array,
                 track_allocation(accessor, gc_new_array(mutator, RACY_SLOT_COUNT)));
    for (size_t i = 0; i < VERSION_COUNT; i++) {
        gc_ref first = create_version(accessor, i, 0);
        gc_store(mutator, get_version_slot(accessor, i), first);
    }
    /* Interleaved garbage makes the tokens' regions sparse, so that they are evacuated. */
    for (uint32_t number = 0; number < TOKEN_COUNT; number++) {
        create_token(accessor, number);
        thread_allocate_garbage(accessor->thread, 2 * GC_KIB);
    }
}

void shared_run_step(struct shared_accessor *accessor)
{
    static void (*const STEPS[])(struct shared_accessor *) = {run_token_step, run_version_step,
                                                              run_racy_array_step};
    STEPS[rng_draw_below(&accessor->thread->rng, COUNT_OF(STEPS))](accessor);
}

void shared_verify_and_clear(struct shared_accessor *accessor)
{
    struct shared_objects *shared = accessor->shared;
    verify_all_tokens(accessor);
    verify_and_clear_versions(accessor);
    for (size_t i = 0; i < RACY_SLOT_COUNT; i++)
        load_racy_slot(accessor, gc_element(load_global(accessor, shared->racy_array), i));
    store_global(accessor, shared->tokens, GC_NULL);
    store_global(accessor, shared->versions, GC_NULL);
    store_global(accessor, shared->racy_array, GC_NULL);
}
