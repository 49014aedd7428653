/* ZGC's state, and the functions that its files share. It has two generations of pages, which are
 * marked and relocated concurrently with the mutators. The director runs both minor and major
 * collections, and lets minor ones interrupt the marking of the old generation. */
#ifndef GCLAB_ZGC_H
#define GCLAB_ZGC_H

#include "policy.h"
#include "remembered_set.h"

#include <gclab/runtime/assert.h>
#include <parts/director.h>
#include <parts/mover.h>
#include <parts/satb.h>
#include <parts/trigger.h>

enum zgc_trait {
    ZGC_IN_YOUNG = GC_FIRST_COLLECTOR_TRAIT,
    ZGC_IN_OLD_SNAPSHOT = GC_FIRST_COLLECTOR_TRAIT << 1, /* GC_IN_SNAPSHOT is the young one */
};

enum zgc_request {
    ZGC_REQUEST_ANY = 1, /* a minor or a major collection, as the policy decides */
    ZGC_REQUEST_MAJOR = 2,
    /* Promote all young objects, then run a major collection that also relocates dense pages. */
    ZGC_REQUEST_EXHAUSTIVE = 4,
    /* These two modify ZGC_REQUEST_EXHAUSTIVE. */
    ZGC_REQUEST_DEFRAGMENT = 8, /* move every page down, to make the free space contiguous */
    ZGC_REQUEST_EXPLICIT = 16,  /* log the cause as System.gc() */
};

#define ZGC_REMAP_BITS(generation) (UINT64_C(3) << (32 + 2 * (generation)))
#define ZGC_EPOCH_STEP (UINT64_C(1) << 36)

/* A page is a run of regions. */
struct zgc_page {
    /* The number of young collections that had started when it was allocated; 0 if it is free. */
    _Atomic uint64_t sequence;
    unsigned age;
    /* By generation, in each region of a relocated page. A table outlives its page, until the
     * generation's next marking has healed every reference into it. */
    _Atomic(struct zgc_forwarding *) forwarding[ZGC_GENERATIONS];
};

struct zgc_generation_state {
    struct gc_satb satb;
    bool is_marking; /* changes only in a pause */
    /* From the end of marking until weak references are cleared. An unmarked referent then loads as
     * null. */
    _Atomic bool is_clearing_weak_refs;
    struct gc_list snapshot;       /* the indices of the pages being marked */
    struct gc_list relocation_set; /* the indices of the pages that have a forwarding table */
    size_t live_bytes;
};

/* With these, a mutator can wait for a collection that starts after its request. */
struct zgc_collection_counts {
    _Atomic uint64_t started, finished;
};

struct zgc {
    gc_heap *heap;
    struct gc_regions regions;
    struct zgc_page *pages;   /* by region index */
    size_t medium_page_bytes; /* 0 if the heap is too small for medium pages */
    struct gc_open_region open_pages[ZGC_AGES][ZGC_SHARED_SIZE_CLASSES];
    struct zgc_remembered_set remembered_set;
    struct zgc_generation_state generations[ZGC_GENERATIONS];
    struct gc_marks marks;

    /* Written only by the director and its workers. */
    struct gc_director director;
    enum zgc_generation current_generation; /* the one that the current phase works on */
    _Atomic unsigned active_requests;       /* those that the current collection satisfies */
    bool starts_major, must_promote_all;    /* of the current young collection */
    struct zgc_buffers *buffers;            /* by worker */
    struct gc_list promoted_in_place;       /* page indices */
    struct zgc_policy policy;
    struct gc_heap_growth_policy growth;

    /* Shared between the director and the mutators. */
    struct gc_trigger trigger;
    _Atomic bool is_minor_requested;
    struct zgc_collection_counts young_counts, exhaustive_counts, defragment_counts;
    _Atomic bool is_relocating;
    _Atomic size_t remainder_bytes; /* what zgc_open_remainder() last gave to the mutators */
    struct gc_signal progress;      /* changes when a page is freed or a collection ends */
    pthread_mutex_t stall_lock; /* while any mutator is stalled, only its holder allocates pages */
    _Atomic unsigned stalled_count;
};

/* For the slow paths of the barriers, which the marker calls without a mutator. */
extern GC_HIDDEN struct zgc *zgc_instance;

/* The inline functions may run on any running thread. */

GC_INLINE struct zgc_page *zgc_get_object_page(const struct zgc *zgc, gc_ref object)
{
    return &zgc->pages[gc_table_get_index(gc_address(object), zgc->regions.shift)];
}

GC_INLINE struct zgc_page *zgc_get_page(const struct zgc *zgc, const struct gc_region *region)
{
    return &zgc->pages[gc_regions_get_index(&zgc->regions, region)];
}

GC_INLINE enum zgc_generation zgc_get_generation(gc_ref object)
{
    return gc_get_object_traits(object) & ZGC_IN_YOUNG ? ZGC_YOUNG : ZGC_OLD;
}

/* True if exactly one remap bit of each generation is set in `word`. */
GC_INLINE bool zgc_has_valid_colour(gc_word word)
{
    return __builtin_popcountll(word & ZGC_REMAP_BITS(ZGC_YOUNG)) == 1 &&
           __builtin_popcountll(word & ZGC_REMAP_BITS(ZGC_OLD)) == 1;
}

/* Returns the forwarding table that applies to the reference and colour in `word`, or NULL.
 *
 * One lookup always suffices. An old relocation selects only pages that existed before its major
 * collection began, and that collection first heals every reference to the objects that were then
 * young. For the same reason, if both generations have a table, the old one is the earlier. */
GC_INLINE struct zgc_forwarding *zgc_find_forwarding(const struct zgc *zgc, gc_word word)
{
    if (gc_is_null(gc_word_ref(word)))
        return NULL;
    const struct zgc_page *page = zgc_get_object_page(zgc, gc_word_ref(word));
    gc_word bad_bits = word & zgc_colours.load_bad;
    struct zgc_forwarding *forwarding =
        bad_bits & ZGC_REMAP_BITS(ZGC_OLD) ? page->forwarding[ZGC_OLD] : NULL;
    return !forwarding && bad_bits & ZGC_REMAP_BITS(ZGC_YOUNG) ? page->forwarding[ZGC_YOUNG]
                                                               : forwarding;
}

/* The colour has good remap bits and epoch 0, so the next store still takes its slow path. */
GC_INLINE gc_word zgc_encode_healed(gc_ref object)
{
    return object.bits | (zgc_colours.store_good & (ZGC_EPOCH_STEP - 1));
}

/* pages.c */
struct gc_region *zgc_allocate_page(struct zgc *zgc, size_t page_bytes, unsigned age,
                                    enum gc_region_kind kind); /* on any running thread */
/* These three run on the director or its workers. */
void zgc_release_page(struct zgc *zgc, struct gc_region *region);
void zgc_set_page_age(struct zgc *zgc, struct gc_region *region, unsigned age);
struct zgc_occupancy zgc_measure_occupancy(const struct zgc *zgc);
/* On the director, at the end of a defragmenting collection. If no page is free, lets mutators
 * allocate small objects in the unused end of an old page. */
void zgc_open_remainder(struct zgc *zgc);
/* The hooks `allocate` and `collect`. */
struct gc_span zgc_allocate_span(void *self, gc_mutator *mutator, struct gc_request request);
void zgc_collect_heap(void *self, gc_mutator *mutator);

/* select.c, on the director. */
void zgc_select_relocation_set(struct zgc *zgc); /* of `current_generation` */
void zgc_free_forwarding_tables(struct zgc *zgc, enum zgc_generation generation);

/* relocate.c. The first two run on the director, and work on `current_generation`. */
void zgc_relocate_roots(struct zgc *zgc);
void zgc_relocate_pages(struct zgc *zgc);
gc_ref zgc_relocate_for_mutator(struct zgc *zgc, gc_mutator *mutator,
                                struct zgc_forwarding *forwarding, gc_ref object);
void zgc_retire_buffers(struct zgc *zgc, struct zgc_buffers *buffers, const char *counter_name);

/* cycle.c, on the director. */
void zgc_handle_requests(void *self, unsigned requests);

extern const struct gc_guide zgc_guide;

#endif
