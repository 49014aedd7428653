#include "generation_guide.h"

#include "generations.h"

const struct gc_step GC_YOUNG_SCRIPT[] = {
    {GC_STEP_ALLOCATE, .operand = "ABXCDYEF"},
    {GC_STEP_LINK, .operand = "AB"},
    {GC_STEP_LINK, .operand = "CD"},
    {GC_STEP_DROP, .operand = "XY"},
    {GC_STEP_SNAPSHOT, NULL, "New objects go into eden",
     "The heap has a young generation, which is eden and two survivor spaces, and an old "
     "generation. Allocation only moves a pointer through eden. The program has made eight objects "
     "and let go of X and Y. Nothing happens to garbage until the room is needed."},
    {GC_STEP_SNAPSHOT, "Scan Cards", "Eden is full",
     "The program has gone on making short-lived objects, and the next one does not fit. The "
     "collector stops the program: this is a pause."},
    {GC_STEP_SNAPSHOT, "Pause Young", "A minor collection copies what lives",
     "A minor, or young, collection follows references from the roots, and copies each young "
     "object that it reaches into the empty survivor space. Then all of eden is free. It never "
     "looks at garbage, so it is quick when most objects die young."},
    {GC_STEP_ALLOCATE_UNTIL, .operand = "Pause Young"},
    {GC_STEP_ALLOCATE, .operand = "GH"},
    {GC_STEP_SNAPSHOT, "Pause Young", "The survivor spaces swap roles",
     "The program made G and H, and filled eden again. The next minor collection copies from eden "
     "and from one survivor space into the other. Each copy adds one to an object's age."},
    {GC_STEP_ALLOCATE_UNTIL, .operand = "Pause Young"},
    {GC_STEP_DROP, .operand = "G"},
    {GC_STEP_SNAPSHOT, "Pause Young", "Old enough: tenured",
     "Copying an object back and forth for ever would be a waste. One that has reached the "
     "tenuring threshold, here age 2, is promoted into the old generation. G died in a survivor "
     "space, and was simply not copied."},
    {GC_STEP_ALLOCATE_UNTIL, .operand = "Pause Young"},
    {GC_STEP_DROP, .operand = "BE"},
    {GC_STEP_SNAPSHOT, "Pause Young", "A minor collection leaves old garbage",
     "The program has let go of B and E, but another minor collection does not notice. It does not "
     "trace the old generation: a card table tells it which few old objects may refer to young "
     "ones."},
    {GC_STEP_ALLOCATE_UNTIL, .operand = "Pause Young"},
    {0},
};

const struct gc_step GC_FULL_SCRIPT[] = {
    {GC_STEP_DROP, .operand = "D"},
    {GC_STEP_SNAPSHOT, "Summarise", "A full collection marks",
     "When the old generation has no room left, or as here when the program asks, a full "
     "collection takes on the whole heap in one pause. It first marks everything that the roots "
     "lead to. The program has just let go of D. Some call this a major collection; others keep "
     "that word for a collection of the old generation alone."},
    {GC_STEP_SNAPSHOT, "Pause Full", "And compacts",
     "The marked objects slide down to the start of the old generation, in their order, and every "
     "reference to them is corrected. The free space is in one piece again. This takes time in "
     "proportion to all that lives, which is why full collections are the long pauses."},
    {.kind = GC_STEP_COLLECT},
    {0},
};

void gc_generations_visit_spaces(void *self, gc_space_visitor *visit, void *data)
{
    const struct gc_generations *generations = self;
    const struct gc_young *young = &generations->young;
    uintptr_t boundary = gc_generations_get_young_span(generations).start;
    struct gc_span eden = {young->eden.start, young->eden.end};
    struct gc_span survivors = gc_bump_used(&young->from);
    bool is_in_lower_space = survivors.start < eden.start;
    visit(data, "eden", eden, gc_bump_used(&young->eden));
    visit(data, "survivor 0", (struct gc_span){boundary, eden.start},
          is_in_lower_space ? survivors : GC_NO_SPAN);
    visit(data, "survivor 1", (struct gc_span){eden.end, eden.end + (eden.start - boundary)},
          is_in_lower_space ? GC_NO_SPAN : survivors);
    visit(data, "old", (struct gc_span){GC_HEAP_START, boundary},
          gc_generations_get_old_used_span(generations));
}

bool gc_generations_is_marked(void *self, gc_ref object)
{
    return gc_is_marked(&((struct gc_generations *)self)->compactor.marker.marks, object);
}
