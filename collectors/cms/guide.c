/* CMS's script for `gclab explain`. */
#include "cms.h"

#include <parts/generation_guide.h>

static const struct gc_step CYCLE_SCRIPT[] = {
    {GC_STEP_SNAPSHOT, "Pause Initial Mark", "A concurrent cycle starts",
     "CMS collects the old generation mostly while the program runs. It starts before that "
     "generation is full, or here on request. This first short pause only marks the old objects "
     "that roots and young objects refer to."},
    {GC_STEP_SNAPSHOT, "Pause Remark", "Marking is complete",
     "A background thread has followed the references from there. The program may have changed "
     "some meanwhile, so a second pause rescans the objects on the cards that it dirtied. What is "
     "old and still unmarked is garbage."},
    {GC_STEP_START_CYCLE, .operand = "Concurrent Reset"},
    {GC_STEP_SNAPSHOT, NULL, "The sweep frees garbage in place",
     "Again beside the program, the sweep has put the unmarked space on free lists. Nothing moved, "
     "so the free space has holes. If a promotion finds no hole large enough, or the generation "
     "fills before a cycle ends, CMS falls back on a full collection."},
    {0},
};

static void start_cycle(void *self, const char *event)
{
    (void)event;
    cms_request_cycle(self);
}

const struct gc_guide cms_guide = {
    GC_GENERATION_GUIDE("-XX:ParallelGCThreads=1", "-XX:+UseCMSInitiatingOccupancyOnly", NULL),
    .scripts = {GC_YOUNG_SCRIPT, CYCLE_SCRIPT, GC_FULL_SCRIPT},
    .start = start_cycle,
};
