/* Creating, resetting and destroying a heap, and reporting errors. */
#include <gclab/collector.h>
#include <stdarg.h>
#include <stdlib.h>

void gc_fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "gclab: %s: ", gc_collector.name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

bool gc_fail(struct gc_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

const char *gc_collector_name(void)
{
    return gc_collector.name;
}

static void free_heap(gc_heap *heap)
{
    GC_ASSERT(!heap->record.backgrounds);
    GC_ASSERT(heap->world.running.value == 0 && !heap->world.stopping);
    gc_record_close(heap);
    gc_revive(gc_heap_span(heap));
    gc_memory_release(heap);
    gc_list_free(&heap->globals.free_indices);
    free(heap);
}

gc_heap *gc_heap_create(const struct gc_options *options, struct gc_error *error)
{
    gc_heap *heap = gc_native_new(1, sizeof *heap);
    pthread_mutex_init(&heap->world.lock, NULL);
    pthread_mutex_init(&heap->world.handshake_lock, NULL);
    pthread_mutex_init(&heap->globals.lock, NULL);
    pthread_mutex_init(&heap->record.lock, NULL);
    if (!gc_settings_resolve(&heap->settings, options, error) ||
        !gc_record_open(heap, options, error) || !gc_memory_reserve(heap, error)) {
        free_heap(heap);
        return NULL;
    }
    gc_stress_init(heap);
    gc_size_buffers(heap, heap->memory.committed_bytes);
    if (GC_CAPABILITIES & GC_TRACES && GC_OWNS_MEMORY)
        gc_count(heap, GC_MARKED_OBJECTS, 0);
    if (GC_CAPABILITIES & GC_MOVES)
        gc_count(heap, GC_MOVED_BYTES, 0);
    /* Background threads enter the world only once the collector is complete. */
    gc_world_enter(heap);
    gc_world_try_stop(heap);
    heap->collector = gc_collector.create(heap);
    gc_world_resume(heap);
    gc_world_leave(heap);
    return heap;
}

static void require_no_threads(gc_heap *heap, const char *caller)
{
    if (heap->world.thread_count)
        gc_fatal("%s: %u threads are still attached", caller, heap->world.thread_count);
}

/* Releases the arrays that hold the global roots. The program must release its own objects. */
static void release_globals(gc_heap *heap)
{
    gc_mutator *mutator = gc_attach(heap);
    gc_ref directory = heap->globals.directory;
    for (size_t i = 0; !gc_is_null(directory) && i < gc_length(directory); i++)
        gc_release(mutator, gc_load(mutator, gc_element(directory, i)));
    gc_release(mutator, directory);
    gc_detach(mutator);
}

void gc_heap_destroy(gc_heap *heap)
{
    require_no_threads(heap, "gc_heap_destroy");
    if (!(GC_CAPABILITIES & GC_TRACES))
        release_globals(heap);
    gc_collector.destroy(heap->collector);
    free_heap(heap);
}

void gc_heap_reset(gc_heap *heap)
{
    require_no_threads(heap, "gc_heap_reset");
    if (!gc_collector.reset)
        gc_fatal("gc_heap_reset: supported only by a collector without GC_RECLAIMS");
    heap->globals.directory = GC_NULL;
    heap->globals.next_index = 0;
    heap->globals.free_indices.count = 0;
    gc_collector.reset(heap->collector);
}

void gc_collect(gc_mutator *mutator)
{
    if (gc_collector.collect)
        gc_collector.collect(gc_mutator_get_thread(mutator)->heap->collector, mutator);
}
