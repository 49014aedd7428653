/* ZGC's script and hooks for `gclab explain`. */
#include "zgc.h"

static const struct gc_step SCRIPT[] = {
    {GC_STEP_ALLOCATE, .operand = "A::B:X:::C::Y:::D::E::::::F"},
    {GC_STEP_LINK, .operand = "ABC"},
    {GC_STEP_LINK, .operand = "DEF"},
    {GC_STEP_DROP, .operand = "XY"},
    {GC_STEP_SNAPSHOT, NULL, "References have colours",
     "ZGC's heap is made of young and old pages. Each reference stored in the heap carries a few "
     "bits besides the address: its colour. One colour is good at a time. A barrier checks the "
     "colour of every reference that the program loads, which costs next to nothing while it is "
     "good."},
    {GC_STEP_SNAPSHOT, "Pause Mark End", "A minor collection marks the young pages",
     "A background thread has marked the young objects that the program can reach, while it ran. "
     "The pauses before and after that only look at the threads' roots, however large the heap "
     "is."},
    {GC_STEP_SNAPSHOT, "Pause Relocate Start", "The good colour flips",
     "Before objects move, a third pause changes which young colour is good. No reference in the "
     "heap was touched, yet all of them are bad now. The objects that roots refer to have moved "
     "already."},
    {GC_STEP_START_CYCLE, .operand = "Minor Collection"},
    {GC_STEP_SNAPSHOT, NULL, "Objects move, and references stay behind",
     "The background thread has moved the other live objects and freed their pages at once. "
     "References still hold the old addresses. That is safe, because they are bad, and a table "
     "outside the heap knows where each object went."},
    {GC_STEP_LOAD, .operand = "A"},
    {GC_STEP_SNAPSHOT, NULL, "A load heals a reference",
     "The program has loaded A's reference. The barrier saw the bad colour, looked the new address "
     "up, and wrote it back with the good colour, so the next load is fast. The next marking heals "
     "the references that the program does not touch."},
    {GC_STEP_START_CYCLE, .operand = "Minor Collection"},
    {GC_STEP_SNAPSHOT, NULL, "Survivors become old",
     "In a second minor collection the objects have reached the tenuring threshold, here age 1, "
     "and were moved to an old page."},
    {GC_STEP_DROP, .operand = "BE"},
    {GC_STEP_START_CYCLE, .operand = "Major Collection"},
    {GC_STEP_SNAPSHOT, NULL, "A major collection takes on the old pages too",
     "The program has let go of B and E, and with them of C and F. A major collection does for the "
     "old generation what a minor one does for the young, with a colour of its own, and also "
     "beside the program. ZGC has no full collection: a thread that finds no room stalls until a "
     "collection has made some."},
    {0},
};

static struct gc_description describe_region(const struct gc_region *region)
{
    unsigned age = zgc_get_page(zgc_instance, region)->age;
    struct gc_description description = {"old"};
    if (age != ZGC_OLD_AGE)
        snprintf(description.text, sizeof description.text, "young, age %u", age);
    return description;
}

static void visit_spaces(void *self, gc_space_visitor *visit, void *data)
{
    gc_regions_visit_spaces(&((struct zgc *)self)->regions, describe_region, visit, data);
}

static bool is_marked(void *self, gc_ref object)
{
    return gc_is_marked(&((struct zgc *)self)->marks, object);
}

/* Exactly one of the two remap bits of `generation` is set in `word`. */
static const char *get_colour_name(gc_word word, enum zgc_generation generation)
{
    gc_word pair = ZGC_REMAP_BITS(generation);
    return word & pair & pair >> 1 ? "red" : "blue";
}

static struct gc_description describe_word(gc_word word)
{
    struct gc_description description;
    snprintf(description.text, sizeof description.text, "young %s, old %s: %s",
             get_colour_name(word, ZGC_YOUNG), get_colour_name(word, ZGC_OLD),
             word & zgc_colours.load_bad ? "bad" : "good");
    return description;
}

static void start_cycle(void *self, const char *event)
{
    gc_director_request_cycle(&((struct zgc *)self)->director,
                              strstr(event, "Major") ? ZGC_REQUEST_MAJOR : ZGC_REQUEST_ANY);
}

const struct gc_guide zgc_guide = {
    .heap_bytes = 16 * GC_MIB,
    .flags = (const char *const[]){"-XX:ConcGCThreads=1", "-XX:ZTenuringThreshold=1", NULL},
    .scripts = {SCRIPT},
    .visit_spaces = visit_spaces,
    .is_marked = is_marked,
    .describe_word = describe_word,
    .start = start_cycle,
};
