/* Shenandoah's script and hooks for `gclab explain`. */
#include "shenandoah.h"

static const struct gc_step SCRIPT[] = {
    {GC_STEP_ALLOCATE, .operand = "A::B:X:::C::Y:::D::E::::::F:::::G"},
    {GC_STEP_LINK, .operand = "ABC"},
    {GC_STEP_LINK, .operand = "DE"},
    {GC_STEP_DROP, .operand = "XY"},
    {GC_STEP_SNAPSHOT, NULL, "Regions, and no generations",
     "Shenandoah cuts the heap into regions, and has no young or old ones, so there are no minor "
     "collections: each cycle takes on the whole heap, nearly all of it while the program runs. "
     "The program has made a few objects that it keeps, among much garbage."},
    {GC_STEP_SNAPSHOT, "Pause Final Mark", "Marking chooses a collection set",
     "Between two short pauses, a background thread has marked what the roots lead to. The regions "
     "with the most garbage are the collection set. Objects that roots refer to have been moved "
     "out already, so that the program holds no address of an old copy."},
    {GC_STEP_SNAPSHOT, "Pause Init Update Refs", "Evacuation runs beside the program",
     "The other live objects have been copied too. Each old copy now forwards to the new one. "
     "References in the heap still point to old copies, so a barrier checks every reference that "
     "the program loads, follows the forwarding, and repairs the slot."},
    {GC_STEP_SNAPSHOT, "Pause Final Update Refs", "All references are updated",
     "The background thread has walked the heap and corrected the remaining references. Nothing "
     "points into the collection set now."},
    {GC_STEP_START_CYCLE, .operand = "Concurrent reset"},
    {GC_STEP_SNAPSHOT, NULL, "The collection set is free",
     "Its regions were handed back whole, with the garbage and the old copies in them. That ends "
     "the cycle."},
    {GC_STEP_DROP, .operand = "B"},
    {GC_STEP_SNAPSHOT, "Pause Full", "A full collection is the last resort",
     "If the program allocates faster than cycles reclaim, it is first slowed down, and then the "
     "cycle is finished in a pause. If even that frees too little, or as here when the program "
     "asks, a full collection compacts the whole heap in one long pause."},
    {.kind = GC_STEP_COLLECT},
    {0},
};

static struct gc_description describe_region(const struct gc_region *region)
{
    return gc_region_get_traits(region) & GC_IN_COLLECTION_SET
               ? (struct gc_description){"collection set"}
               : (struct gc_description){"in use"};
}

static void visit_spaces(void *self, gc_space_visitor *visit, void *data)
{
    gc_regions_visit_spaces(&((struct shenandoah *)self)->regions, describe_region, visit, data);
}

static bool is_marked(void *self, gc_ref object)
{
    return gc_is_marked(&((struct shenandoah *)self)->satb.marker.marks, object);
}

static void start_cycle(void *self, const char *event)
{
    (void)event;
    gc_director_request_cycle(&((struct shenandoah *)self)->director, SHENANDOAH_REQUEST_CYCLE);
}

const struct gc_guide shenandoah_guide = {
    .heap_bytes = 8 * GC_MIB,
    .flags = (const char *const[]){"-XX:ParallelGCThreads=1", "-XX:ConcGCThreads=1", NULL},
    .scripts = {SCRIPT},
    .visit_spaces = visit_spaces,
    .is_marked = is_marked,
    .start = start_cycle,
};
