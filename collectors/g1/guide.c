/* G1's script and hooks for `gclab explain`. */
#include "g1.h"

static const struct gc_step SCRIPT[] = {
    {GC_STEP_ALLOCATE, .operand = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"},
    {GC_STEP_LINK, .operand = "AB"},
    {GC_STEP_DROP, .operand = "XYZ"},
    {GC_STEP_SNAPSHOT, NULL, "The heap is cut into regions",
     "G1 has no fixed place for a generation. A free region takes whichever role is needed, and "
     "new objects go into eden regions. The program has made 26 objects, and let go of three."},
    {GC_STEP_SNAPSHOT, "Pause Young", "A minor collection evacuates eden",
     "When eden has as many regions as the pause goal allows, G1 stops the program. A minor, or "
     "young, collection copies the reachable objects of all young regions into fresh survivor "
     "regions, or straight into old ones if those overflow. The regions that they came from are "
     "free, garbage and all."},
    {GC_STEP_ALLOCATE_UNTIL, .operand = "Pause Young"},
    {GC_STEP_SNAPSHOT, "Pause Young", "Survivors become old",
     "At the next minor collection the survivors have reached the tenuring threshold, here age 1, "
     "and are promoted into old regions. Minor collections do not look for garbage there."},
    {GC_STEP_ALLOCATE_UNTIL, .operand = "Pause Young"},
    {GC_STEP_DROP, .operand = "CDEFGHJKLMNOPRSTUV"},
    {GC_STEP_SNAPSHOT, "Pause Remark", "Concurrent marking finds the old garbage",
     "The program has let go of most of its objects. Old regions fill enough of the heap for a "
     "minor collection to have started a marking cycle, which ran beside the program and ends in "
     "this short pause. G1 now knows how much lives in each old region."},
    {GC_STEP_ALLOCATE_UNTIL, .operand = "Concurrent Start"},
    {GC_STEP_WAIT_UNTIL, .operand = "Pause Cleanup"},
    {GC_STEP_SNAPSHOT, "(Mixed)", "A mixed collection takes the garbage first",
     "A mixed collection is a minor one that also evacuates some old regions: those with the most "
     "garbage, as many as fit the pause goal. Old space is reclaimed and compacted a piece at a "
     "time, with no pause for the whole heap."},
    {GC_STEP_ALLOCATE_UNTIL, .operand = "(Mixed)"},
    {GC_STEP_DROP, .operand = "I"},
    {GC_STEP_SNAPSHOT, "Pause Full", "A full collection is the last resort",
     "If no free region is left to copy into, or as here when the program asks, a full collection "
     "marks the whole heap and slides everything that lives together, in one long pause. In a "
     "well-sized G1 heap it never happens."},
    {.kind = GC_STEP_COLLECT},
    {0},
};

static struct gc_description describe_region(const struct gc_region *region)
{
    static const struct gc_description DESCRIPTIONS[] = {[GC_REGION_EDEN] = {"eden"},
                                                         [GC_REGION_SURVIVOR] = {"survivor"},
                                                         [GC_REGION_OLD] = {"old"},
                                                         [GC_REGION_HUMONGOUS] = {"humongous"}};
    enum gc_region_kind kind = region->kind;
    return DESCRIPTIONS[kind];
}

static void visit_spaces(void *self, gc_space_visitor *visit, void *data)
{
    gc_regions_visit_spaces(&((struct g1 *)self)->regions, describe_region, visit, data);
}

static bool is_marked(void *self, gc_ref object)
{
    return gc_is_marked(&((struct g1 *)self)->satb.marker.marks, object);
}

const struct gc_guide g1_guide = {
    .heap_bytes = 4 * GC_MIB,
    .flags = (const char *const[]){"-Xmn1m", "-XX:SurvivorRatio=2", "-XX:TargetSurvivorRatio=100",
                                   "-XX:MaxTenuringThreshold=1", "-XX:ParallelGCThreads=1",
                                   "-XX:-G1UseAdaptiveIHOP", "-XX:InitiatingHeapOccupancyPercent=8",
                                   NULL},
    .scripts = {SCRIPT},
    .visit_spaces = visit_spaces,
    .is_marked = is_marked,
};
