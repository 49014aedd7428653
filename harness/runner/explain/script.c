/* The verb `explain`: runs a collector's scripts on one thread, and captures their snapshots. */
#include "runner/explain/snapshot.h"

#include "runner/verbs.h"
#include <stdlib.h>
#include <unistd.h>

enum { MAX_PENDING_SNAPSHOTS = 4, MAX_FLAGS = 16, POLL_INTERVAL_US = 200, EVENT_TIMEOUT_S = 60 };

static const struct gc_step DEFAULT_SCRIPT[] = {
    {GC_STEP_ALLOCATE, .operand = "ABX:CY:D"},
    {GC_STEP_LINK, .operand = "AB"},
    {GC_STEP_DROP, .operand = "XY"},
    {GC_STEP_SNAPSHOT, NULL, "The program allocates",
     "It has made eight objects, and keeps four of them. The others are garbage: no root leads to "
     "them."},
    {.kind = GC_STEP_COLLECT},
    {GC_STEP_ALLOCATE, .operand = "E"},
    {GC_STEP_SNAPSHOT, NULL, "It asks for a collection, and allocates again",
     "A collector may reclaim the garbage, and move the rest. One that does neither, as Epsilon, "
     "pays only for allocation, and runs out of memory when it reaches the end of the heap."},
    {0},
};

static const struct gc_guide DEFAULT_GUIDE = {GC_MIB, (const char *const[]){NULL},
                                              .scripts = {DEFAULT_SCRIPT}};

/* The collector's threads use it only in pauses, or through `awaited_event`. */
struct interpreter {
    const struct gc_guide *guide;
    gc_heap *heap;
    gc_mutator *mutator;
    gc_root roots[NAME_COUNT];
    const struct gc_step *pending_snapshots[MAX_PENDING_SNAPSHOTS]; /* in script order */
    size_t pending_count;
    const char *_Atomic awaited_event;
    json_t *snapshots;
};

static bool is_matching_event(const struct gc_event *event, const char *substring)
{
    return strstr(event->name, substring) || (event->cause && strstr(event->cause, substring));
}

static void append_snapshot(struct interpreter *interpreter, const struct gc_step *step)
{
    const struct gc_event *pause = &interpreter->heap->record.pause;
    json_t *snapshot = snapshot_capture(interpreter->heap, interpreter->guide, interpreter->roots);
    json_object_update_new(snapshot,
                           json_pack("{ss ss ss*}", "title", step->title, "text", step->text,
                                     "pause", step->operand ? pause->name : NULL));
    json_array_append_new(interpreter->snapshots, snapshot);
}

static void observe_phase(void *data, const char *phase)
{
    struct interpreter *interpreter = data;
    const struct gc_step *step =
        interpreter->pending_count ? interpreter->pending_snapshots[0] : NULL;
    if (!step || !(phase ? strcmp(phase, step->operand) == 0
                         : is_matching_event(&interpreter->heap->record.pause, step->operand)))
        return;
    append_snapshot(interpreter, step);
    for (size_t i = 0; i + 1 < MAX_PENDING_SNAPSHOTS; i++)
        interpreter->pending_snapshots[i] = interpreter->pending_snapshots[i + 1];
    interpreter->pending_count--;
}

static void handle_event(void *data, const struct gc_event *event)
{
    struct interpreter *interpreter = data;
    const char *awaited_event = interpreter->awaited_event;
    if (awaited_event && is_matching_event(event, awaited_event))
        interpreter->awaited_event = NULL;
}

struct snapshot_request {
    struct interpreter *interpreter;
    const struct gc_step *step;
};

static void append_snapshot_in_pause(void *data)
{
    const struct snapshot_request *request = data;
    append_snapshot(request->interpreter, request->step);
}

static void request_snapshot(struct interpreter *interpreter, const struct gc_step *step)
{
    if (step->operand ? interpreter->pending_count == MAX_PENDING_SNAPSHOTS
                      : interpreter->pending_count > 0)
        gc_fatal("explain: the snapshot at \"%s\" is still pending when the script needs another",
                 interpreter->pending_snapshots[0]->operand);
    if (step->operand)
        interpreter->pending_snapshots[interpreter->pending_count++] = step;
    else
        gc_pause(interpreter->heap, (struct gc_label){.name = "Snapshot"}, append_snapshot_in_pause,
                 &(struct snapshot_request){interpreter, step});
}

static void allocate_object(struct interpreter *interpreter, char name)
{
    gc_ref object =
        name == ':' ? gc_new_bytes(interpreter->mutator, UNNAMED_LENGTH, 0)
                    : gc_new_array(interpreter->mutator, FIRST_NAMED_LENGTH + (size_t)(name - 'A'));
    if (gc_is_null(object))
        gc_fatal("explain: cannot allocate %zu bytes with heap_bytes=%zu",
                 (size_t)GC_SCRIPT_OBJECT_BYTES, interpreter->heap->memory.limit_bytes);
    if (name != ':')
        gc_root_set(interpreter->roots[name - 'A'], object);
}

/* Loads only the references on the path from a root to the object's holder, so that the load
 * barrier heals no others. */
static void drop_object(struct interpreter *interpreter, size_t name,
                        const size_t holders[NAME_COUNT])
{
    size_t path[NAME_COUNT];
    size_t length = 0;
    for (size_t ancestor = name; gc_is_null(gc_root_get(interpreter->roots[ancestor]));
         ancestor = holders[ancestor])
        path[length++] = holders[ancestor];
    gc_ref holder = length ? gc_root_get(interpreter->roots[path[length - 1]]) : GC_NULL;
    for (size_t i = 1; i < length; i++)
        holder = gc_load(interpreter->mutator, gc_element(holder, 0));
    if (length)
        gc_store(interpreter->mutator, gc_element(holder, 0), GC_NULL);
    gc_root_set(interpreter->roots[name], GC_NULL);
}

static void link_objects(struct interpreter *interpreter, const char *names,
                         size_t holders[NAME_COUNT])
{
    for (size_t i = strlen(names) - 1; i > 0; i--) {
        gc_root target_root = interpreter->roots[names[i] - 'A'];
        holders[names[i] - 'A'] = (size_t)(names[i - 1] - 'A');
        gc_store(interpreter->mutator,
                 gc_element(gc_root_get(interpreter->roots[names[i - 1] - 'A']), 0),
                 gc_root_get(target_root));
        gc_root_set(target_root, GC_NULL);
    }
}

/* Aborts if the event is still pending after `deadline_ns`. */
static bool is_event_pending(const struct interpreter *interpreter, uint64_t deadline_ns)
{
    const char *event = interpreter->awaited_event;
    if (event && gc_now_ns() > deadline_ns)
        gc_fatal("explain: timed out after %d s waiting for \"%s\"", EVENT_TIMEOUT_S, event);
    return event != NULL;
}

static void wait_for_event(struct interpreter *interpreter, const struct gc_step *step)
{
    uint64_t deadline_ns = gc_now_ns() + EVENT_TIMEOUT_S * UINT64_C(1000000000);
    interpreter->awaited_event = step->operand;
    if (step->kind == GC_STEP_START_CYCLE)
        interpreter->guide->start(interpreter->heap->collector, step->operand);
    while (is_event_pending(interpreter, deadline_ns) && step->kind == GC_STEP_ALLOCATE_UNTIL)
        allocate_object(interpreter, ':');
    gc_blocking_begin(interpreter->mutator);
    while (is_event_pending(interpreter, deadline_ns))
        usleep(POLL_INTERVAL_US);
    gc_blocking_end(interpreter->mutator);
}

static void run_step(struct interpreter *interpreter, const struct gc_step *step,
                     size_t holders[NAME_COUNT])
{
    const char *names = step->operand;
    switch (step->kind) {
    case GC_STEP_ALLOCATE:
        for (; *names; names++)
            allocate_object(interpreter, *names);
        break;
    case GC_STEP_LINK:
        link_objects(interpreter, names, holders);
        break;
    case GC_STEP_DROP:
        for (; *names; names++)
            drop_object(interpreter, (size_t)(*names - 'A'), holders);
        break;
    case GC_STEP_LOAD:
        for (; *names; names++)
            gc_load(interpreter->mutator,
                    gc_element(gc_root_get(interpreter->roots[*names - 'A']), 0));
        break;
    case GC_STEP_COLLECT:
        gc_collect(interpreter->mutator);
        break;
    case GC_STEP_SNAPSHOT:
        request_snapshot(interpreter, step);
        break;
    default:
        wait_for_event(interpreter, step);
    }
}

static void run_scripts(struct interpreter *interpreter)
{
    enum { SCRIPT_COUNT = sizeof interpreter->guide->scripts / sizeof(void *) };
    size_t holders[NAME_COUNT] = {0};
    interpreter->mutator = gc_attach(interpreter->heap);
    for (size_t name = 0; name < NAME_COUNT; name++)
        interpreter->roots[name] = gc_root_push(interpreter->mutator, GC_NULL);
    interpreter->heap->record.phase_observer = observe_phase;
    for (size_t i = 0; i < SCRIPT_COUNT; i++)
        for (const struct gc_step *step = interpreter->guide->scripts[i];
             step && step->kind != GC_STEP_END; step++)
            run_step(interpreter, step, holders);
    if (interpreter->pending_count)
        gc_fatal("explain: the script ended before the snapshot at \"%s\" was taken",
                 interpreter->pending_snapshots[0]->operand);
    gc_detach(interpreter->mutator);
}

json_t *runner_explain_collector(void)
{
    if (!GC_OWNS_MEMORY)
        return json_pack("{ss}", "error",
                         "it takes its memory from a library, so there is no heap to draw");
    struct interpreter interpreter = {gc_collector.guide ? gc_collector.guide : &DEFAULT_GUIDE,
                                      .snapshots = json_array()};
    const char *flags[MAX_FLAGS] = {GC_CAPABILITIES & GC_TRACES ? "-XX:+ZapUnusedHeapArea" : NULL};
    json_t *reported_flags = json_array();
    for (size_t i = 0; interpreter.guide->flags[i] && i + 2 < MAX_FLAGS; i++)
        json_array_append_new(reported_flags,
                              json_string(flags[i + 1] = interpreter.guide->flags[i]));
    struct gc_options options = {.heap_bytes = interpreter.guide->heap_bytes,
                                 .flags = flags,
                                 .listener = handle_event,
                                 .listener_data = &interpreter};
    struct gc_error error;
    interpreter.heap = gc_heap_create(&options, &error);
    if (!interpreter.heap)
        gc_fatal("%s", error.message);
    run_scripts(&interpreter);
    gc_heap_destroy(interpreter.heap);
    return json_pack("{sI sI so so}", "heap_bytes", (json_int_t)options.heap_bytes, "object_bytes",
                     (json_int_t)GC_SCRIPT_OBJECT_BYTES, "flags", reported_flags, "pictures",
                     interpreter.snapshots);
}
