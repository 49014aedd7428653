/* Shenandoah's barriers, which run on mutators. A store is preceded by the SATB barrier. The load
 * barrier ensures that a mutator never holds a reference to an object that can still move. */
#ifndef GCLAB_SHENANDOAH_FASTPATH_H
#define GCLAB_SHENANDOAH_FASTPATH_H

#include <parts/region_barrier.h>

struct shenandoah_thread {
    struct gc_move_buffer copy_buffer;
    struct gc_satb_log log;
};

#define GC_CAPABILITIES (GC_RECLAIMS | GC_TRACES | GC_MOVES)
#define GC_THREAD_STATE struct shenandoah_thread
#define GC_LOAD shenandoah_load_ref
#define GC_BEFORE_STORE(mutator, slot) gc_satb_log_previous_value(&(mutator)->state.log, slot)
#define GC_LOAD_WEAK(mutator, slot) \
    gc_satb_log_weak_referent(&(mutator)->state.log, shenandoah_load_ref(mutator, slot))

#include <gclab/mutator.h>

/* True from final mark until all references are updated, in a cycle that evacuates. It changes only
 * in a pause. */
extern GC_HIDDEN bool shenandoah_has_collection_set;

/* Evacuates `object` unless another thread has, and heals `slot`. */
GC_COLD gc_ref shenandoah_load_ref_slow(gc_mutator *mutator, gc_slot slot, gc_ref object);

GC_INLINE gc_ref shenandoah_load_ref(gc_mutator *mutator, gc_slot slot)
{
    gc_ref object = gc_slot_read(slot);
    if (GC_UNLIKELY(shenandoah_has_collection_set) &&
        gc_get_object_traits(object) & GC_IN_COLLECTION_SET && !GC_FAULT("no-load-barrier"))
        return shenandoah_load_ref_slow(mutator, slot, object);
    return object;
}

#endif
