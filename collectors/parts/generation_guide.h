/* The scripts and hooks of `gclab explain` for a heap of two contiguous generations. The hooks run
 * in a pause. */
#ifndef GCLAB_PARTS_GENERATION_GUIDE_H
#define GCLAB_PARTS_GENERATION_GUIDE_H

#include <gclab/guide.h>

/* GC_YOUNG_SCRIPT leaves the objects A to F in the old generation, with A referring to B and C to
 * D. GC_FULL_SCRIPT starts from that state. */
extern const struct gc_step GC_YOUNG_SCRIPT[], GC_FULL_SCRIPT[];

void gc_generations_visit_spaces(void *self, gc_space_visitor *visit, void *data);
bool gc_generations_is_marked(void *self, gc_ref object);

/* Initialises every member of a struct gc_guide except `scripts` and `start`. The arguments are
 * additional flags, terminated by NULL. */
#define GC_GENERATION_GUIDE(...)                                           \
    .heap_bytes = 2 * GC_MIB, .visit_spaces = gc_generations_visit_spaces, \
    .is_marked = gc_generations_is_marked, .flags = (const char *const[])  \
    {                                                                      \
        "-Xmn1m", "-XX:SurvivorRatio=2", "-XX:TargetSurvivorRatio=100",    \
            "-XX:MaxTenuringThreshold=2", __VA_ARGS__                      \
    }

#endif
