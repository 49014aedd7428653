/* The Boehm-Demers-Weiser collector. libgc allocates, marks and sweeps; this file supplies the
 * roots, and runs a collection at a safepoint when libgc's heap is full. */
#include <errno.h>
#include <gclab/collector.h>
#include <parts/gang.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_mark.h>

enum { PADDING_BLOCK_BYTES = 4096 };

/* libgc has one heap for the life of the process, which never shrinks. */
static struct boehm {
    gc_heap *heap;
    /* Live blocks that occupy the part of libgc's heap that exceeds this heap's limit. */
    struct padding_block {
        struct padding_block *next;
    } * padding_blocks;
    _Atomic size_t padding_bytes; /* including what earlier heaps left allocated */
    gc_ref *roots;
    size_t root_count, root_capacity;
} boehm;

/* libgc treats the registers of the collecting thread as roots. Collections therefore run on a
 * dedicated thread, which holds no reference. */
static struct {
    sem_t requested, completed;
    pid_t process_id;
} collector_thread;

/* The roots are copied before libgc stops its registered threads, one of which may hold a lock of
 * the runtime. */
static gc_ref record_root(void *unused, gc_ref object)
{
    (void)unused;
    if (boehm.root_count == boehm.root_capacity) {
        boehm.root_capacity = 2 * boehm.root_capacity + 256;
        boehm.roots = reallocarray(boehm.roots, boehm.root_capacity, sizeof *boehm.roots);
        if (!boehm.roots)
            gc_fatal("cannot allocate a list of %zu roots", boehm.root_capacity);
    }
    return boehm.roots[boehm.root_count++] = object;
}

/* Replaces libgc's own callback, which would scan the threads' stacks. */
static void GC_CALLBACK push_roots(void)
{
    if (boehm.roots)
        GC_push_all_eager(boehm.roots, boehm.roots + boehm.root_count);
    GC_push_all_eager(&boehm.padding_blocks, &boehm.padding_blocks + 1);
}

static size_t get_libgc_heap_bytes(void)
{
    return GC_get_heap_size() + GC_get_unmapped_bytes();
}

/* libgc allocates a thread's record in its heap, and aborts if that fails, so the heap's limit is
 * lifted during the call. Threads register one at a time, and never during a pause. */
static void register_thread(void)
{
    struct GC_stack_base base = {__builtin_frame_address(0)};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, GC_get_suspend_signal());
    sigaddset(&signals, GC_get_thr_restart_signal());
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    GC_set_max_heap_size(0);
    GC_register_my_thread(&base);
    GC_set_max_heap_size(get_libgc_heap_bytes());
}

__attribute__((noinline)) static void allocate_padding(void)
{
    while (boehm.heap && get_libgc_heap_bytes() >= boehm.heap->memory.limit_bytes +
                                                       boehm.padding_bytes + PADDING_BLOCK_BYTES) {
        struct padding_block *block = GC_malloc(PADDING_BLOCK_BYTES);
        if (!block)
            return;
        block->next = boehm.padding_blocks;
        boehm.padding_blocks = block;
        boehm.padding_bytes += PADDING_BLOCK_BYTES;
    }
}

/* The signals that stop libgc's threads interrupt a wait. */
static void wait_for_semaphore(sem_t *semaphore)
{
    TEMP_FAILURE_RETRY(sem_wait(semaphore));
}

/* libgc scans its own stack frames, which would contain stale references from the last marking. */
__attribute__((noinline)) static void clear_stack(void)
{
    char stack_area[32 << 10];
    explicit_bzero(stack_area, sizeof stack_area);
}

static void *run_collector_thread(void *unused)
{
    register_thread();
    while (sem_post(&collector_thread.completed) == 0) {
        wait_for_semaphore(&collector_thread.requested);
        clear_stack();
        GC_enable();
        GC_gcollect();
        GC_disable();
        allocate_padding();
    }
    return unused;
}

static void run_libgc_collection(void)
{
    sem_post(&collector_thread.requested);
    wait_for_semaphore(&collector_thread.completed);
}

static uint64_t get_process_cpu_ns(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* All CPU time of the process during a pause is the collector's. The runtime already counts that of
 * the pause's leader, so this adds that of the other threads. */
static void collect_heap_in_pause(void)
{
    GC_ASSERT(gc_is_pause_leader());
    uint64_t other_threads_ns = get_process_cpu_ns() - gc_pause_cpu_begin();
    gc_phase(boehm.heap, "Mark");
    boehm.root_count = 0;
    gc_visit_roots(boehm.heap, record_root, NULL);
    run_libgc_collection();
    gc_count_collection(boehm.heap, GC_FULL);
    uint64_t now_ns = get_process_cpu_ns() - gc_pause_cpu_begin();
    gc_count_cpu(boehm.heap, now_ns - GC_MIN(other_threads_ns, now_ns));
}

/* ---- Allocation ---- */

struct pending_request {
    bool (*try_request)(struct pending_request *pending_request);
    size_t bytes;
    bool has_strong_slots, is_satisfied;
    gc_root object;
};

static void collect_and_retry(void *data)
{
    struct pending_request *pending_request = data;
    collect_heap_in_pause();
    pending_request->is_satisfied = pending_request->try_request(pending_request);
    /* libgc frees its record of a dead weak reference only in the next collection. */
    if (!pending_request->is_satisfied) {
        collect_heap_in_pause();
        pending_request->is_satisfied = pending_request->try_request(pending_request);
    }
}

/* `object` and `operands` are rooted, because other pauses may run before this thread resumes. */
static gc_ref satisfy_request_in_pause(gc_mutator *mutator, struct pending_request *pending_request,
                                       gc_ref object, const gc_ref *operands, size_t operand_count)
{
    struct gc_label label = {.name = "Pause Full", .cause = "Allocation Failure"};
    pending_request->object = gc_root_push(mutator, object);
    for (size_t i = 0; i < operand_count; i++)
        gc_root_push(mutator, operands[i]);
    while (!gc_try_pause(boehm.heap, label, collect_and_retry, pending_request) &&
           !pending_request->is_satisfied)
        if ((pending_request->is_satisfied = pending_request->try_request(pending_request)))
            break;
    object = gc_root_pop(mutator, pending_request->object);
    return pending_request->is_satisfied ? object : GC_NULL;
}

static void *allocate_from_libgc(size_t bytes, bool has_strong_slots)
{
    return has_strong_slots ? GC_malloc(bytes) : GC_malloc_atomic(bytes);
}

static bool try_allocate_object(struct pending_request *pending_request)
{
    gc_ref object = {
        (uintptr_t)allocate_from_libgc(pending_request->bytes, pending_request->has_strong_slots)};
    if (!gc_is_null(object))
        gc_array_format(object, GC_BYTES, 0); /* until its thread writes the real header */
    gc_root_set(pending_request->object, object);
    return !gc_is_null(object);
}

gc_ref boehm_allocate_object(gc_mutator *mutator, size_t bytes, bool has_strong_slots,
                             const gc_ref *operands, size_t operand_count)
{
    void *object = allocate_from_libgc(bytes, has_strong_slots);
    if (GC_LIKELY(object))
        return (gc_ref){(uintptr_t)object};
    return satisfy_request_in_pause(mutator,
                                    &(struct pending_request){try_allocate_object, bytes,
                                                              has_strong_slots,
                                                              .is_satisfied = false},
                                    GC_NULL, operands, operand_count);
}

static bool register_disappearing_link(gc_ref weak)
{
    void **slot = (void **)gc_element(weak, 0).address;
    return !*slot || GC_general_register_disappearing_link(slot, *slot) != GC_NO_MEMORY;
}

static bool try_register_link(struct pending_request *pending_request)
{
    return register_disappearing_link(gc_root_get(pending_request->object));
}

bool boehm_register_weak_ref(gc_mutator *mutator, gc_ref weak)
{
    gc_ref referent = gc_slot_read(gc_element(weak, 0));
    return register_disappearing_link(weak) ||
           !gc_is_null(satisfy_request_in_pause(
               mutator, &(struct pending_request){.try_request = try_register_link}, weak,
               &referent, 1));
}

static struct gc_span allocate_span(void *self, gc_mutator *mutator, struct gc_request request)
{
    (void)self, (void)mutator;
    return (struct gc_span){GC_HEAP_START, GC_HEAP_START + request.wanted_bytes};
}

static void retire_buffer(void *self, gc_mutator *mutator, struct gc_span unused)
{
    (void)self, (void)mutator, (void)unused;
}

/* ---- Statistics, threads and creation ---- */

static size_t get_used_bytes(void *self)
{
    (void)self;
    GC_word heap_bytes = 0;
    GC_word free_bytes = 0;
    GC_get_heap_usage_safe(&heap_bytes, &free_bytes, NULL, NULL, NULL);
    return heap_bytes - GC_MIN(free_bytes + boehm.padding_bytes, heap_bytes);
}

static void GC_CALLBACK add_object_bytes(void *object, size_t bytes, void *total_bytes)
{
    (void)object;
    *(size_t *)total_bytes += bytes;
}

static void *GC_CALLBACK sum_live_bytes(void *total_bytes)
{
    GC_enumerate_reachable_objects_inner(add_object_bytes, total_bytes);
    return NULL;
}

/* Summing the live bytes needs a separate heap traversal, so only an explicit collection does
 * it. */
static void run_explicit_collection(void *unused)
{
    (void)unused;
    collect_heap_in_pause();
    size_t bytes = 0;
    GC_call_with_alloc_lock(sum_live_bytes, &bytes);
    gc_note_live_bytes(boehm.heap, bytes - GC_MIN(boehm.padding_bytes, bytes));
}

static void collect_heap(void *self, gc_mutator *mutator)
{
    (void)self, (void)mutator;
    gc_pause(boehm.heap, (struct gc_label){.name = "Pause Full", .cause = "System.gc()"},
             run_explicit_collection, NULL);
}

static void attach_mutator(void *self, gc_mutator *mutator)
{
    (void)self, (void)mutator;
    register_thread();
}

static void detach_mutator(void *self, gc_mutator *mutator)
{
    (void)self, (void)mutator;
    GC_unregister_my_thread();
}

static void start_libgc(const struct gc_settings *settings)
{
    GC_set_markers_count((unsigned)gc_flag_get_value(settings, &GC_PARALLEL_GC_THREADS));
    GC_set_all_interior_pointers(0);
    GC_set_no_dls(1);
    GC_set_dont_precollect(1);
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_init();
    GC_clear_roots();
    GC_set_push_other_roots(push_roots);
    GC_allow_register_threads();
    GC_disable();
    /* libgc aborts if the heap is full when it makes its table of links. */
    static void *link;
    GC_general_register_disappearing_link(&link, GC_malloc(1));
    GC_unregister_disappearing_link(&link);
    GC_unregister_my_thread();
    collector_thread.process_id = getpid();
    sem_init(&collector_thread.requested, 0, 0);
    sem_init(&collector_thread.completed, 0, 0);
    pthread_t thread;
    int error_number = pthread_create(&thread, NULL, run_collector_thread, NULL);
    if (error_number)
        gc_fatal("cannot create the collector thread: %s", strerror(error_number));
    wait_for_semaphore(&collector_thread.completed);
}

/* libgc has no query for its limit on marker threads, and fixes their number when it starts. So it
 * is started here, and the flag takes the number that it reports. */
static bool configure_flags(struct gc_settings *settings, struct gc_error *error)
{
    (void)error;
    gc_gang_configure(settings);
    if (!GC_is_init_called())
        start_libgc(settings);
    if (gc_flag_override(settings, &GC_PARALLEL_GC_THREADS, (uint64_t)GC_get_parallel() + 1))
        settings->warning =
            "libgc cannot run the number of marker threads in -XX:ParallelGCThreads "
            "(it usually allows up to 16); the recorded flags have the actual number";
    return true;
}

static void *create_collector(gc_heap *heap)
{
    if (collector_thread.process_id != getpid())
        gc_fatal("libgc's threads did not survive fork(); fork before creating the first heap");
    run_libgc_collection();
    run_libgc_collection();
    boehm.padding_bytes = gc_align_down(get_used_bytes(NULL), 32 * GC_KIB);
    size_t required_bytes = heap->memory.limit_bytes + boehm.padding_bytes;
    GC_set_max_heap_size(0);
    if (get_libgc_heap_bytes() < required_bytes &&
        !GC_expand_hp(required_bytes - get_libgc_heap_bytes()))
        gc_fatal("libgc cannot grow its heap to %s", gc_size_format(heap->memory.limit_bytes).text);
    GC_set_max_heap_size(get_libgc_heap_bytes());
    boehm.heap = heap;
    run_libgc_collection();
    return &boehm;
}

static void destroy_collector(void *self)
{
    (void)self;
    free(boehm.roots);
    boehm = (struct boehm){0};
}

const struct gc_collector gc_collector = {
    .name = "boehm",
    .title = "Boehm",
    .summary = "the real libgc: parallel mark and lazy sweep, in place",
    .flags = (const struct gc_flag *const[]){&GC_PARALLEL_GC_THREADS, NULL},
    .configure = configure_flags,
    .create = create_collector,
    .destroy = destroy_collector,
    .allocate = allocate_span,
    .retire = retire_buffer,
    .attach = attach_mutator,
    .detach = detach_mutator,
    .collect = collect_heap,
    .used_bytes = get_used_bytes,
};
