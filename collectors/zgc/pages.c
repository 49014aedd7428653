/* Allocating and freeing pages, and the mutators' allocation path, which stalls if none is free. */
#include "zgc.h"

/* An object takes at most 1/8 of a shared page, which bounds the waste at the page's end. */
enum { MIN_OBJECTS_PER_PAGE = 8 };

struct gc_region *zgc_allocate_page(struct zgc *zgc, size_t page_bytes, unsigned age,
                                    enum gc_region_kind kind)
{
    GC_ASSERT(age <= ZGC_OLD_AGE);
    unsigned traits = age == ZGC_OLD_AGE ? 0 : ZGC_IN_YOUNG;
    struct gc_region *region =
        zgc->active_requests & ZGC_REQUEST_DEFRAGMENT
            ? gc_regions_allocate_lowest_run(&zgc->regions, page_bytes, kind, traits)
            : gc_regions_allocate_run(&zgc->regions, page_bytes, kind, traits);
    if (region) {
        struct zgc_page *page = zgc_get_page(zgc, region);
        GC_ASSERT(!page->sequence);
        page->age = age;
        page->sequence = zgc->young_counts.started;
    }
    return region;
}

void zgc_release_page(struct zgc *zgc, struct gc_region *region)
{
    struct zgc_page *page = zgc_get_page(zgc, region);
    GC_ASSERT(page->sequence && gc_region_has_objects(region));
    if (page->age == ZGC_OLD_AGE)
        zgc_remembered_set_remove_span(&zgc->remembered_set, gc_region_get_span(region));
    page->sequence = 0;
    gc_regions_release_run(&zgc->regions, region);
    gc_signal_add(&zgc->progress, 1);
}

void zgc_set_page_age(struct zgc *zgc, struct gc_region *region, unsigned age)
{
    struct zgc_page *page = zgc_get_page(zgc, region);
    GC_ASSERT(page->sequence && page->age <= age && age <= ZGC_OLD_AGE);
    page->age = age;
    if (age == ZGC_OLD_AGE)
        gc_region_change_traits(region, ZGC_IN_YOUNG, 0);
}

struct zgc_occupancy zgc_measure_occupancy(const struct zgc *zgc)
{
    struct zgc_occupancy occupancy = {.heap_bytes = zgc->regions.count * zgc->regions.bytes,
                                      .young_sequence = zgc->young_counts.started};
    GC_EACH_REGION (region, &zgc->regions)
        if (zgc_get_page(zgc, region)->sequence && zgc_get_page(zgc, region)->age == ZGC_OLD_AGE)
            occupancy.old_bytes += gc_bump_capacity(&region->space);
    return occupancy;
}

/* ---- Allocation ---- */

static void request_collection(struct zgc *zgc, unsigned requests)
{
    zgc->is_minor_requested = true;
    gc_director_request_cycle(&zgc->director, requests);
}

struct page_request {
    struct zgc *zgc;
    size_t page_bytes;
    enum gc_region_kind kind;
    bool holds_stall_lock;
};

static struct gc_region *open_eden_page(void *data)
{
    const struct page_request *request = data;
    struct zgc *zgc = request->zgc;
    if (zgc->stalled_count && !request->holds_stall_lock)
        return NULL;
    struct gc_region *region = zgc_allocate_page(zgc, request->page_bytes, 0, request->kind);
    if (region &&
        gc_trigger_record_allocation(&zgc->trigger, &zgc->regions, gc_bump_capacity(&region->space),
                                     0) &&
        zgc->young_counts.started == zgc->young_counts.finished)
        request_collection(zgc, ZGC_REQUEST_ANY);
    return region;
}

static bool is_small_object(const struct zgc *zgc, size_t object_bytes)
{
    return object_bytes <= zgc->regions.bytes / (zgc->medium_page_bytes ? MIN_OBJECTS_PER_PAGE : 2);
}

/* A medium object gets a large page of its own if no medium page is available. */
static struct gc_span try_allocate(struct zgc *zgc, struct gc_request request,
                                   bool holds_stall_lock)
{
    struct page_request page = {zgc, zgc->regions.bytes, GC_REGION_EDEN, holds_stall_lock};
    if (is_small_object(zgc, request.min_bytes))
        return gc_open_region_allocate(&zgc->open_pages[0][ZGC_SMALL], request, open_eden_page,
                                       &page);
    request.wanted_bytes = request.min_bytes;
    struct gc_span span = GC_NO_SPAN;
    page.page_bytes = zgc->medium_page_bytes;
    if (request.min_bytes <= zgc->medium_page_bytes / MIN_OBJECTS_PER_PAGE)
        span = gc_open_region_allocate(&zgc->open_pages[0][ZGC_MEDIUM], request, open_eden_page,
                                       &page);
    if (span.start)
        return span;
    struct gc_region *large_page = open_eden_page(
        &(struct page_request){zgc, request.min_bytes, GC_REGION_HUMONGOUS, holds_stall_lock});
    return large_page ? gc_bump_allocate(&large_page->space, request) : GC_NO_SPAN;
}

/* `used_count` is read first: a region has its traits before it is counted. */
static bool are_all_regions_old(const struct zgc *zgc)
{
    if (zgc->regions.used_count < zgc->regions.max_count)
        return false;
    GC_EACH_REGION (region, &zgc->regions)
        if (gc_region_get_traits(region) & ZGC_IN_YOUNG)
            return false;
    return true;
}

/* The new objects are old, and their initialising stores have no barrier. That is safe while no
 * young object exists: only a collection frees a page, and its first pause retires this page and
 * the buffers in it. */
void zgc_open_remainder(struct zgc *zgc)
{
    struct gc_region *region =
        are_all_regions_old(zgc) ? gc_regions_find_remainder(&zgc->regions, 0) : NULL;
    zgc->remainder_bytes = region ? region->space.end - region->space.top : 0;
    if (region)
        zgc->open_pages[0][ZGC_SMALL].region = region;
}

static const struct zgc_collection_counts *get_collection_counts(const struct zgc *zgc,
                                                                 unsigned requests)
{
    if (requests & ZGC_REQUEST_DEFRAGMENT)
        return &zgc->defragment_counts;
    return requests & ZGC_REQUEST_EXHAUSTIVE ? &zgc->exhaustive_counts : &zgc->young_counts;
}

/* Requests a collection, and waits until one that started after the call has finished; it then
 * returns an empty span. If `allocation` is not NULL, the caller holds the stall lock, and this
 * returns the allocated span as soon as that allocation succeeds. */
static struct gc_span wait_for_collection(struct zgc *zgc, gc_mutator *mutator, unsigned requests,
                                          const struct gc_request *allocation)
{
    GC_ASSERT(!allocation || zgc->stalled_count > 0);
    const struct zgc_collection_counts *counts = get_collection_counts(zgc, requests);
    uint64_t awaited_count = counts->started + 1;
    for (bool is_requested = false;;) {
        uint32_t observed_progress = zgc->progress.value;
        /* A later relocation may be using the freed pages temporarily. */
        bool is_finished = counts->finished >= awaited_count && !(allocation && zgc->is_relocating);
        struct gc_span span = allocation ? try_allocate(zgc, *allocation, true) : GC_NO_SPAN;
        if (span.start || is_finished)
            return span;
        /* A young collection in progress usually frees enough, so no other is requested yet. */
        if (!is_requested &&
            (requests & ZGC_REQUEST_EXHAUSTIVE || counts->finished + 1 == awaited_count)) {
            request_collection(zgc, requests);
            is_requested = true;
        }
        gc_blocking_begin(mutator);
        gc_signal_await_change(&zgc->progress, observed_progress);
        gc_blocking_end(mutator);
    }
}

static struct gc_span collect_and_allocate(struct zgc *zgc, gc_mutator *mutator,
                                           struct gc_request request)
{
    struct gc_span span = wait_for_collection(zgc, mutator, ZGC_REQUEST_ANY, &request);
    if (!span.start)
        span = wait_for_collection(zgc, mutator, ZGC_REQUEST_EXHAUSTIVE, &request);
    if (span.start || !zgc_policy_should_defragment(
                          gc_regions_count_required(&zgc->regions, request.min_bytes),
                          zgc->regions.max_count - zgc->regions.used_count, zgc->regions.max_count))
        return span;
    /* Running mutators can use up a remainder before this thread wakes. */
    do
        span = wait_for_collection(zgc, mutator, ZGC_REQUEST_EXHAUSTIVE | ZGC_REQUEST_DEFRAGMENT,
                                   &request);
    while (!span.start && is_small_object(zgc, request.min_bytes) &&
           zgc->remainder_bytes >= request.min_bytes);
    return span;
}

/* Stalled mutators queue on the stall lock, and only its holder allocates pages. So if the holder
 * still fails after an exhaustive collection, the heap is out of memory. */
static struct gc_span stall_allocation(struct zgc *zgc, gc_mutator *mutator,
                                       struct gc_request request)
{
    struct gc_event event =
        gc_event_begin(zgc->heap, GC_EVENT_STALL,
                       (struct gc_label){.name = "Allocation Stall", .cause = "mutator"});
    zgc->stalled_count++;
    gc_gang_activate_spare(zgc->director.gang);
    gc_mutex_lock(mutator, &zgc->stall_lock);
    struct gc_span span = collect_and_allocate(zgc, mutator, request);
    pthread_mutex_unlock(&zgc->stall_lock);
    gc_gang_deactivate_spare(zgc->director.gang);
    zgc->stalled_count--;
    gc_event_end(zgc->heap, &event);
    gc_trigger_record_stall(&zgc->trigger, event.duration_ns);
    return span;
}

struct gc_span zgc_allocate_span(void *self, gc_mutator *mutator, struct gc_request request)
{
    struct gc_span span = try_allocate(self, request, false);
    return span.start ? span : stall_allocation(self, mutator, request);
}

void zgc_collect_heap(void *self, gc_mutator *mutator)
{
    wait_for_collection(self, mutator, ZGC_REQUEST_EXHAUSTIVE | ZGC_REQUEST_EXPLICIT, NULL);
}
