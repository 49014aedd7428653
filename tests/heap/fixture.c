#include "fixture.h"

#include <stdlib.h>

gc_heap *test_heap;
gc_mutator *self;
struct gc_event last_pause;

static pthread_mutex_t events_lock = PTHREAD_MUTEX_INITIALIZER;
static struct gc_tallies event_counts;

static void record_event(void *unused, const struct gc_event *event)
{
    (void)unused;
    pthread_mutex_lock(&events_lock);
    if (event->kind == GC_EVENT_PAUSE)
        last_pause = *event;
    gc_tally_add(&event_counts, event->name, 1);
    pthread_mutex_unlock(&events_lock);
}

uint64_t count_events(const char *name)
{
    pthread_mutex_lock(&events_lock);
    uint64_t count = gc_tally(&event_counts, name);
    pthread_mutex_unlock(&events_lock);
    return count;
}

struct deadline start_deadline(const char *awaited)
{
    return (struct deadline){gc_now_ns() + WAIT_TIMEOUT_S * UINT64_C(1000000000), awaited};
}

static _Noreturn void report_timeout(const char *awaited)
{
    gc_fatal("timed out after %d s waiting for %s", WAIT_TIMEOUT_S, awaited);
}

void check_deadline(const struct deadline *deadline)
{
    if (gc_now_ns() > deadline->expiry_ns)
        report_timeout(deadline->awaited);
}

void *join_thread(pthread_t thread, const char *awaited)
{
    /* ThreadSanitizer intercepts this variant, but not pthread_clockjoin_np(). */
    struct timespec expiry;
    clock_gettime(CLOCK_REALTIME, &expiry);
    expiry.tv_sec += WAIT_TIMEOUT_S;
    void *result = NULL;
    if (pthread_timedjoin_np(thread, &result, &expiry) != 0)
        report_timeout(awaited);
    return result;
}

void wait_for_collections(enum gc_collection_kind kind, uint64_t goal)
{
    gc_blocking_begin(self);
    WAIT_UNTIL(get_stats().collections[kind] >= goal, "a collection to complete");
    gc_blocking_end(self);
}

void open_heap_with_flags(const char *const *flags)
{
    struct gc_error error;
    last_pause = (struct gc_event){0};
    event_counts = (struct gc_tallies){0};
    test_heap =
        gc_heap_create(&(struct gc_options){.flags = flags, .listener = record_event}, &error);
    if (!test_heap)
        fail_msg("%s", error.message);
    self = gc_attach(test_heap);
}

int close_heap(void **state)
{
    (void)state;
    if (test_heap) {
        gc_detach(self);
        gc_heap_destroy(test_heap);
    }
    test_heap = NULL;
    return 0;
}

void require_capabilities(unsigned capabilities)
{
    if (capabilities & ~(unsigned)(GC_CAPABILITIES))
        skip();
}

struct gc_stats get_stats(void)
{
    struct gc_stats result;
    gc_heap_stats(test_heap, &result);
    return result;
}

uint64_t get_counter(const char *name)
{
    struct gc_stats stats = get_stats();
    return gc_tally(&stats.counters, name);
}

static gc_ref new_cell_with_children(gc_mutator *mutator, gc_ref next, gc_ref other,
                                     uint64_t number)
{
    gc_ref cell = gc_new(mutator, &CELL, (gc_ref[]){next, other});
    if (!gc_is_null(cell))
        *gc_u64(cell, &CELL, 0) = number;
    return cell;
}

gc_ref new_cell(gc_mutator *mutator, gc_ref next, uint64_t number)
{
    return new_cell_with_children(mutator, next, GC_NULL, number);
}

uint64_t get_cell_number(gc_ref cell)
{
    return gc_is_null(cell) ? UINT64_MAX : *gc_u64(cell, &CELL, 0);
}

gc_root push_list(gc_mutator *mutator, uint64_t count)
{
    gc_ref list = GC_NULL;
    for (uint64_t i = 0; i < count; i++)
        list = new_cell(mutator, list, i);
    return gc_root_push(mutator, list);
}

bool is_list(gc_mutator *mutator, gc_ref list, uint64_t count)
{
    while (count && get_cell_number(list) == count - 1) {
        list = gc_poll_with(mutator, gc_load(mutator, gc_field(list, NEXT)));
        count--;
    }
    return count == 0 && gc_is_null(list);
}

gc_ref new_tree(gc_mutator *mutator, unsigned depth)
{
    if (!depth)
        return new_cell(mutator, GC_NULL, 0);
    gc_root left = gc_root_push(mutator, new_tree(mutator, depth - 1));
    gc_ref right = new_tree(mutator, depth - 1);
    return new_cell_with_children(mutator, gc_root_pop(mutator, left), right, depth);
}

bool is_tree(gc_mutator *mutator, gc_ref tree, unsigned depth)
{
    return get_cell_number(tree) == depth &&
           (!depth || (is_tree(mutator, gc_load(mutator, gc_field(tree, NEXT)), depth - 1) &&
                       is_tree(mutator, gc_load(mutator, gc_field(tree, OTHER)), depth - 1)));
}

void replace_table_entry(gc_mutator *mutator, gc_root table, size_t index)
{
    gc_ref cell = new_cell(mutator, GC_NULL, index);
    gc_store(mutator, gc_element(gc_root_get(table), index), cell);
}

gc_root push_table(gc_mutator *mutator, size_t count)
{
    gc_root table = gc_root_push(mutator, gc_new_array(mutator, count));
    for (size_t i = 0; i < count; i++)
        replace_table_entry(mutator, table, i);
    return table;
}

void retain_every_nth_entry(gc_mutator *mutator, gc_root table, size_t n)
{
    for (size_t i = 0; i < gc_length(gc_root_get(table)); i++)
        if (i % n)
            gc_store(mutator, gc_element(gc_root_get(table), i), GC_NULL);
}

bool is_table(gc_mutator *mutator, gc_root table)
{
    bool intact = true;
    for (size_t i = 0; i < gc_length(gc_root_get(table)); i++) {
        gc_ref cell = gc_load(mutator, gc_element(gc_root_get(table), i));
        intact &= gc_is_null(cell) ? i != 0 : get_cell_number(cell) == i;
        gc_poll(mutator);
    }
    return intact;
}

void allocate_until_event(const char *name)
{
    uint64_t goal = count_events(name) + 1;
    REPEAT_UNTIL (count_events(name) >= goal, name)
        allocate_garbage(self, 4096);
}

void allocate_garbage(gc_mutator *mutator, size_t bytes)
{
    enum { OBJECT_BYTES = 256 };
    for (size_t allocated_bytes = 0; allocated_bytes < bytes; allocated_bytes += OBJECT_BYTES)
        gc_release(mutator, gc_new_bytes(mutator, OBJECT_BYTES - GC_ARRAY_HEADER_BYTES, 0xAB));
}

void allocate_until_young_collections(uint64_t count)
{
    uint64_t goal = get_stats().collections[GC_YOUNG] + count;
    REPEAT_UNTIL (get_stats().collections[GC_YOUNG] >= goal, "young collections")
        allocate_garbage(self, 4096);
}

struct test_thread {
    pthread_t thread;
    unsigned index;
    bool (*body)(gc_mutator *mutator, unsigned index);
    bool passed;
};

static void *run_attached_thread(void *data)
{
    struct test_thread *test_thread = data;
    gc_mutator *mutator = gc_attach(test_heap);
    test_thread->passed = test_thread->body(mutator, test_thread->index);
    gc_detach(mutator);
    return NULL;
}

void run_threads(unsigned count, bool (*body)(gc_mutator *mutator, unsigned index))
{
    struct test_thread *threads = gc_native_new(count, sizeof *threads);
    gc_blocking_begin(self);
    for (unsigned i = 0; i < count; i++) {
        threads[i] = (struct test_thread){.index = i, .body = body};
        assert_int_equal(pthread_create(&threads[i].thread, NULL, run_attached_thread, &threads[i]),
                         0);
    }
    unsigned passed = 0;
    for (unsigned i = 0; i < count; i++) {
        join_thread(threads[i].thread, "a mutator thread of run_threads() to exit");
        passed += threads[i].passed;
    }
    gc_blocking_end(self);
    free(threads);
    assert_int_equal(passed, count);
}

static struct test_group {
    const char *name;
    const struct CMUnitTest *tests;
    size_t count;
} groups[16];
static size_t group_count;

void register_test_group(const char *name, const struct CMUnitTest *tests, size_t count)
{
    groups[group_count++] = (struct test_group){name, tests, count};
}

/* Usage: test_HEAP GROUP [PATTERN] */
int main(int argc, char **argv)
{
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    for (const struct test_group *test_group = groups;
         argc > 1 && test_group < groups + group_count; test_group++)
        if (strcmp(test_group->name, argv[1]) == 0)
            return _cmocka_run_group_tests(test_group->name, test_group->tests, test_group->count,
                                           NULL, NULL);
    print_error("usage: test_HEAP GROUP [PATTERN], where GROUP is a registered group of tests\n");
    return 2;
}
