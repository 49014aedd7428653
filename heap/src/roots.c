/* Root enumeration and global roots. */
#include <gclab/collector.h>

enum { BLOCK_SLOTS = 1 << 12, DIRECTORY_SLOTS = GC_MAX_GLOBALS / BLOCK_SLOTS };

static inline bool is_in_heap(const gc_heap *heap, gc_ref object)
{
    return gc_memory_is_committed(
        heap, (struct gc_span){gc_address(object), gc_address(object) + GC_GRANULE});
}

static void visit_range(gc_heap *heap, gc_ref *cell, const gc_ref *end, gc_root_visitor *visit,
                        void *data)
{
    for (; cell < end; cell++) {
        if (gc_is_null(*cell))
            continue;
        GC_ASSERT_SLOW(is_in_heap(heap, *cell));
        *cell = visit(data, *cell);
        GC_ASSERT_SLOW(!gc_is_null(*cell) && is_in_heap(heap, *cell));
    }
}

void gc_visit_roots(gc_heap *heap, gc_root_visitor *visit, void *data)
{
    GC_ASSERT(gc_world_is_stopped(heap));
    if (!GC_FAULT("unscanned-globals"))
        visit_range(heap, &heap->globals.directory, &heap->globals.directory + 1, visit, data);
    size_t count = 1;
    for (struct gc_thread *thread = heap->world.threads; thread; thread = thread->next) {
        GC_ASSERT((size_t)(thread->mutator.roots_top - thread->roots) <= GC_MAX_ROOTS);
        visit_range(heap, thread->roots, thread->mutator.roots_top - GC_FAULT("unscanned-root"),
                    visit, data);
        count += (size_t)(thread->mutator.roots_top - thread->roots);
    }
    gc_count(heap, "visited_roots", count);
}

static struct gc_globals *get_globals(gc_mutator *mutator)
{
    return &gc_mutator_get_thread(mutator)->heap->globals;
}

/* Installs `candidate` as the directory unless one exists. Returns the directory. */
static gc_ref install_directory(struct gc_globals *globals, gc_ref candidate)
{
    pthread_mutex_lock(&globals->lock);
    if (gc_is_null(globals->directory))
        globals->directory = candidate;
    gc_ref directory = globals->directory;
    pthread_mutex_unlock(&globals->lock);
    return directory;
}

static bool ensure_directory(gc_mutator *mutator)
{
    struct gc_globals *globals = get_globals(mutator);
    if (!gc_is_null(install_directory(globals, GC_NULL)))
        return true;
    gc_ref candidate = gc_new_array(mutator, DIRECTORY_SLOTS);
    gc_ref directory = install_directory(globals, candidate);
    if (!gc_same(directory, candidate))
        gc_release(mutator, candidate);
    return !gc_is_null(directory);
}

static gc_slot get_block_slot(gc_mutator *mutator, gc_global global)
{
    return gc_element(get_globals(mutator)->directory, global.index / BLOCK_SLOTS);
}

static bool ensure_block(gc_mutator *mutator, gc_global global)
{
    if (gc_is_null(gc_load(mutator, get_block_slot(mutator, global)))) {
        gc_ref block = gc_new_array(mutator, BLOCK_SLOTS);
        if (!gc_compare_and_swap(mutator, get_block_slot(mutator, global), GC_NULL, block))
            gc_release(mutator, block);
    }
    return !gc_is_null(gc_load(mutator, get_block_slot(mutator, global)));
}

static bool allocate_index(struct gc_globals *globals, gc_global *global)
{
    pthread_mutex_lock(&globals->lock);
    bool is_available = globals->free_indices.count || globals->next_index < GC_MAX_GLOBALS;
    if (is_available)
        global->index = globals->free_indices.count
                            ? globals->free_indices.items[--globals->free_indices.count]
                            : globals->next_index++;
    pthread_mutex_unlock(&globals->lock);
    return is_available;
}

static void free_index(struct gc_globals *globals, gc_global global)
{
    pthread_mutex_lock(&globals->lock);
    GC_ASSERT(global.index < globals->next_index);
    GC_ASSERT(globals->free_indices.count < globals->next_index);
    gc_list_add(&globals->free_indices, global.index);
    pthread_mutex_unlock(&globals->lock);
}

bool gc_global_new(gc_mutator *mutator, gc_global *global)
{
    if (!ensure_directory(mutator) || !allocate_index(get_globals(mutator), global))
        return false;
    if (ensure_block(mutator, *global))
        return true;
    free_index(get_globals(mutator), *global);
    return false;
}

void gc_global_free(gc_mutator *mutator, gc_global global)
{
    gc_store(mutator, gc_global_slot(mutator, global), GC_NULL);
    free_index(get_globals(mutator), global);
}

gc_slot gc_global_slot(gc_mutator *mutator, gc_global global)
{
    gc_ref block = gc_load(mutator, get_block_slot(mutator, global));
    GC_ASSERT_SLOW(!gc_is_null(block));
    return gc_element(block, global.index % BLOCK_SLOTS);
}
