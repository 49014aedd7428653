/* What a collector provides for `gclab explain`: a script of mutator steps to run on a small heap,
 * and hooks that describe its spaces. Every snapshot is read from the heap, not from the script. */
#ifndef GCLAB_GUIDE_H
#define GCLAB_GUIDE_H

#include <gclab/runtime/memory.h>

/* The size of each object that a script allocates; a snapshot draws it as one character. */
#define GC_SCRIPT_OBJECT_BYTES (16 * GC_KIB)

enum gc_step_kind {
    GC_STEP_END,

    /* `operand` lists objects by name, one capital letter each. An object has one reference. */
    GC_STEP_ALLOCATE, /* allocates and roots each; a colon allocates an unnamed garbage object */
    GC_STEP_LINK,     /* points each at the next one, and clears the root of that next one */
    GC_STEP_DROP,     /* clears the roots of the objects and every reference to them */
    GC_STEP_LOAD,     /* loads the reference in each through the load barrier */

    /* `operand` is a substring of an event's name, such as "Pause Young". */
    GC_STEP_ALLOCATE_UNTIL, /* allocates unnamed garbage until the event */
    GC_STEP_WAIT_UNTIL,     /* waits for the event */
    GC_STEP_START_CYCLE,    /* calls gc_guide.start, and waits for the event */

    GC_STEP_COLLECT, /* calls gc_collect() */
    /* Takes a snapshot: immediately if `operand` is NULL, at the end of the next such pause if it
     * names a pause, and at the start of the phase if it names a phase of a pause. */
    GC_STEP_SNAPSHOT,
};

struct gc_step {
    enum gc_step_kind kind;
    const char *operand;
    const char *title, *text; /* of a snapshot */
};

/* `used` is the part of `bounds` that may contain objects. */
typedef void gc_space_visitor(void *data, const char *label, struct gc_span bounds,
                              struct gc_span used);

struct gc_description {
    char text[96];
};

/* The hooks are optional. All except `start` run in a pause, and must not modify anything. */
struct gc_guide {
    uint64_t heap_bytes;
    const char *const *flags;         /* NULL-terminated */
    const struct gc_step *scripts[3]; /* run in order; each is terminated by GC_STEP_END */
    void (*visit_spaces)(void *self, gc_space_visitor *visit, void *data);
    bool (*is_marked)(void *self, gc_ref object);
    /* Describes the metadata bits of a slot's value, such as a pointer colour. */
    struct gc_description (*describe_word)(gc_word word);
    /* Requests the concurrent cycle that reports `event`. */
    void (*start)(void *self, const char *event);
};

#endif
