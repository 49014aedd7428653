/* A heap with the test's thread attached, the structures that many tests build in it, and waits
 * with timeouts. */
#ifndef GCLAB_TESTS_FIXTURE_H
#define GCLAB_TESTS_FIXTURE_H

#include <gclab/collector.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The current test's heap, the mutator of its main thread, and the latest pause. */
extern gc_heap *test_heap;
extern gc_mutator *self;
extern struct gc_event last_pause;

/* open_heap("-Xmx8m", "-Xmn1m"). The heap is closed after the test. */
#define open_heap(...) open_heap_with_flags((const char *[]){__VA_ARGS__, NULL})
void open_heap_with_flags(const char *const *flags);
int close_heap(void **state);

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define CASE(name) cmocka_unit_test_teardown(name, close_heap)

void register_test_group(const char *name, const struct CMUnitTest *tests, size_t count);

#define GROUP(name, ...)                                                \
    __attribute__((constructor)) static void register_group(void)       \
    {                                                                   \
        static const struct CMUnitTest tests[] = {__VA_ARGS__};         \
        register_test_group(name, tests, sizeof tests / sizeof *tests); \
    }

/* Skips the test on a collector that lacks one of `capabilities`. */
void require_capabilities(unsigned capabilities);

/* For require_capabilities(). A library that owns the memory counts in its own size classes, and
 * exposes neither its heap nor its marking. */
#define RUNTIME_OWNS_MEMORY (GC_OWNS_MEMORY ? 0U : ~0U)

struct gc_stats get_stats(void);
uint64_t get_counter(const char *name);

/* Returns how many events called `name` the heap has reported. */
uint64_t count_events(const char *name);

/* Generous, because the tests also run under sanitizers on loaded machines. */
enum { WAIT_TIMEOUT_S = 120 };

struct deadline {
    uint64_t expiry_ns;
    const char *awaited; /* completes "timed out waiting for ..." */
};

/* Any thread. An expired deadline aborts the process with a message: cmocka can fail a test only
 * from its own thread, and the teardown would hang on the thread that is stuck. */
struct deadline start_deadline(const char *awaited);
void check_deadline(const struct deadline *deadline);

/* A loop header that repeats its body until `condition` holds, for at most WAIT_TIMEOUT_S:
 *     REPEAT_UNTIL(count_events("Pause Full") > 0, "a full collection")
 *         allocate_garbage(self, 4096); */
#define REPEAT_UNTIL(condition, awaited)                                          \
    for (const struct deadline deadline_ = start_deadline(awaited); !(condition); \
         check_deadline(&deadline_))

/* Yields the CPU until `condition` holds. It reaches no safepoint, so a mutator that waits for a
 * pause must call it in a blocking region. */
#define WAIT_UNTIL(condition, awaited) \
    REPEAT_UNTIL (condition, awaited)  \
    sched_yield()

/* pthread_join() with the same timeout. Returns the thread's result. */
void *join_thread(pthread_t thread, const char *awaited);

/* Waits, in a blocking region, until there have been `goal` collections of `kind` in total. */
void wait_for_collections(enum gc_collection_kind kind, uint64_t goal);

/* A cell has two references, the next cell and anything else, and a number. */
static const gc_type CELL = {.tag = 7, .refs = 2, .u64s = 1};
enum { NEXT, OTHER };

gc_ref new_cell(gc_mutator *mutator, gc_ref next, uint64_t number);
uint64_t get_cell_number(gc_ref cell);

/* Pushes a root for a list of the numbers from `count` - 1 down to 0. */
gc_root push_list(gc_mutator *mutator, uint64_t count);
bool is_list(gc_mutator *mutator, gc_ref list, uint64_t count);

/* A full binary tree whose cells hold their depth. */
gc_ref new_tree(gc_mutator *mutator, unsigned depth);
bool is_tree(gc_mutator *mutator, gc_ref tree, unsigned depth);

/* Pushes a root for an array of cells that hold their indices. */
gc_root push_table(gc_mutator *mutator, size_t count);
void replace_table_entry(gc_mutator *mutator, gc_root table, size_t index);
void retain_every_nth_entry(gc_mutator *mutator, gc_root table, size_t n);

/* Whether each element is null, or a cell that holds its index. */
bool is_table(gc_mutator *mutator, gc_root table);

/* Each allocates garbage: `bytes` of it, or until the condition holds. */
void allocate_garbage(gc_mutator *mutator, size_t bytes);
void allocate_until_young_collections(uint64_t count);
void allocate_until_event(const char *name);

/* Runs `body` on `count` new, attached threads, while the test's thread is blocked.
 * cmocka cannot fail a test from there, so the body returns true on success. */
void run_threads(unsigned count, bool (*body)(gc_mutator *mutator, unsigned index));

#endif
