/* Several mutators, safepoints and handshakes, on every collector. */
#include "fixture.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static bool build_and_check_lists(gc_mutator *mutator, unsigned index)
{
    bool intact = true;
    for (unsigned i = 0; i < 40; i++) {
        gc_root list = push_list(mutator, 5000 + index);
        intact &= is_list(mutator, gc_root_get(list), 5000 + index);
        gc_release_tree(mutator, gc_root_pop(mutator, list));
    }
    return intact;
}

TEST(collections_proceed_while_a_thread_is_blocked)
{
    open_heap(GC_CAPABILITIES & GC_RECLAIMS ? "-Xmx12m" : "-Xmx64m");
    gc_root list = push_list(self, 1000);
    run_threads(8, build_and_check_lists);
    assert_true(is_list(self, gc_root_get(list), 1000));
    gc_release_tree(self, gc_root_get(list));
}

enum { PUSH_THREAD_COUNT = 4, PUSHES_PER_THREAD = 20000 };
static gc_global stack;

static bool push_cells(gc_mutator *mutator, unsigned index)
{
    (void)index;
    for (unsigned i = 0; i < PUSHES_PER_THREAD; i++) {
        gc_ref cell = new_cell(mutator, GC_NULL, 0);
        gc_ref top;
        struct deadline deadline = start_deadline("a compare-and-swap to succeed");
        do {
            check_deadline(&deadline);
            top = gc_load(mutator, gc_global_slot(mutator, stack));
            gc_store(mutator, gc_field(cell, NEXT), top);
            *gc_u64(cell, &CELL, 0) = get_cell_number(top) + 1;
        } while (!gc_compare_and_swap(mutator, gc_global_slot(mutator, stack), top, cell));
        allocate_garbage(mutator, 1);
    }
    return true;
}

TEST(compare_and_swap_on_a_global_root_loses_no_push)
{
    open_heap(GC_CAPABILITIES & GC_RECLAIMS ? "-Xmx12m" : "-Xmx64m");
    assert_true(gc_global_new(self, &stack));
    run_threads(PUSH_THREAD_COUNT, push_cells);
    assert_true(is_list(self, gc_load(self, gc_global_slot(self, stack)),
                        (uint64_t)PUSH_THREAD_COUNT * PUSHES_PER_THREAD));
    gc_release_tree(self, gc_load(self, gc_global_slot(self, stack)));
}

static _Atomic bool is_done;

static bool collect_or_poll(gc_mutator *mutator, unsigned index)
{
    gc_root list = push_list(mutator, 100);
    for (unsigned i = 0; index == 0 && i < 20; i++)
        gc_collect(mutator);
    is_done |= index == 0;
    REPEAT_UNTIL (is_done, "thread 0 to finish its collections")
        gc_poll(mutator);
    return is_list(mutator, gc_root_get(list), 100);
}

TEST(a_thread_that_only_polls_does_not_block_pauses)
{
    require_capabilities(GC_TRACES);
    open_heap("-Xmx8m");
    is_done = false;
    run_threads(2, collect_or_poll);
    assert_true(get_stats().collections[GC_FULL] + get_stats().collections[GC_CONCURRENT] >= 20);
}

enum { MUTATOR_COUNT = 3, HANDSHAKES = 30 };
static _Atomic unsigned ready_count, handshake_count;

static void count_handshake(void *unused, gc_mutator *mutator)
{
    (void)unused;
    gc_retire_buffer(mutator);
    handshake_count++;
}

static void *run_handshakes(void *unused)
{
    (void)unused;
    WAIT_UNTIL(ready_count == MUTATOR_COUNT, "the mutators to attach");
    for (unsigned i = 0; i < HANDSHAKES; i++) {
        gc_world_enter(test_heap);
        gc_run_handshake(test_heap, count_handshake, NULL);
        gc_world_leave(test_heap);
    }
    is_done = true;
    return NULL;
}

static bool work_until_done(gc_mutator *mutator, unsigned index)
{
    ready_count++;
    REPEAT_UNTIL (is_done, "the handshakes to complete") {
        if (index == 0) {
            gc_blocking_begin(mutator);
            gc_blocking_end(mutator);
        } else if (index == 1 && GC_CAPABILITIES & GC_RECLAIMS) {
            allocate_garbage(mutator, 4096);
        } else {
            gc_poll(mutator);
        }
    }
    return true;
}

TEST(a_handshake_runs_once_for_each_thread_in_any_state)
{
    open_heap("-Xmx8m");
    is_done = false;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_handshakes, NULL), 0);
    run_threads(MUTATOR_COUNT, work_until_done);
    join_thread(thread, "the handshake thread to exit");
    assert_int_equal(handshake_count, HANDSHAKES * (MUTATOR_COUNT + 1));
}

static _Atomic bool has_collected;

static bool collect_or_read_statistics(gc_mutator *mutator, unsigned index)
{
    if (index == 0) {
        for (unsigned i = 0; i < 100; i++)
            gc_collect(mutator);
        has_collected = true;
        return true;
    }
    gc_blocking_begin(mutator);
    REPEAT_UNTIL (has_collected, "thread 0 to finish its collections")
        get_stats();
    gc_blocking_end(mutator);
    return true;
}

TEST(a_blocked_thread_may_read_statistics_during_collections)
{
    require_capabilities(GC_TRACES);
    sigset_t all_signals, saved_signals;
    sigfillset(&all_signals);
    /* As in a program that leaves its signals to one thread. */
    pthread_sigmask(SIG_BLOCK, &all_signals, &saved_signals);
    open_heap("-Xmx8m");
    run_threads(2, collect_or_read_statistics);
    pthread_sigmask(SIG_SETMASK, &saved_signals, NULL);
    assert_true(get_stats().collections[GC_FULL] + get_stats().collections[GC_CONCURRENT] >= 100);
}

static gc_global published_list;

static gc_mutator *attach_and_publish_list(void)
{
    gc_mutator *mutator = gc_attach(test_heap);
    gc_root list = push_list(mutator, 100);
    gc_store(mutator, gc_global_slot(mutator, published_list), gc_root_get(list));
    return mutator;
}

static void *exit_while_running(void *unused)
{
    attach_and_publish_list();
    return unused;
}

static void *exit_while_blocked(void *unused)
{
    gc_blocking_begin(attach_and_publish_list());
    pthread_exit(unused);
}

static void *exit_during_pause_request(void *unused)
{
    gc_mutator *mutator = attach_and_publish_list();
    is_done = true;
    WAIT_UNTIL(gc_mutator_limit(mutator) == 0, "a pause or a handshake to interrupt this thread");
    return unused;
}

static pthread_key_t mutator_key;

static void detach_mutator(void *mutator)
{
    gc_detach(mutator);
}

static void *exit_with_detaching_destructor(void *unused)
{
    pthread_setspecific(mutator_key, attach_and_publish_list());
    return unused;
}

static void *exit_blocked_with_detaching_destructor(void *unused)
{
    exit_with_detaching_destructor(unused);
    gc_blocking_begin(pthread_getspecific(mutator_key));
    return unused;
}

static pthread_t start_exiting_thread(void *(*body)(void *unused))
{
    open_heap("-Xmx8m");
    assert_true(gc_global_new(self, &published_list));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, body, NULL), 0);
    return thread;
}

static void assert_detached_at_exit(pthread_t thread)
{
    gc_blocking_begin(self);
    join_thread(thread, "an attached thread to exit");
    gc_blocking_end(self);
    assert_int_equal(test_heap->world.thread_count, 1);
    gc_collect(self);
    assert_true(is_list(self, gc_load(self, gc_global_slot(self, published_list)), 100));
    gc_release_tree(self, gc_load(self, gc_global_slot(self, published_list)));
}

TEST(a_running_thread_is_detached_at_exit)
{
    assert_detached_at_exit(start_exiting_thread(exit_while_running));
}

TEST(a_blocked_thread_is_detached_at_exit)
{
    assert_detached_at_exit(start_exiting_thread(exit_while_blocked));
}

TEST(a_requested_pause_starts_when_the_awaited_thread_exits)
{
    require_capabilities(GC_TRACES);
    is_done = false;
    pthread_t thread = start_exiting_thread(exit_during_pause_request);
    WAIT_UNTIL(is_done, "the thread to attach");
    gc_collect(self);
    assert_detached_at_exit(thread);
}

TEST(a_destructor_of_the_program_may_detach_its_thread)
{
    /* glibc runs destructors in the order of their keys, so the runtime's key is created first. */
    open_heap("-Xmx8m");
    close_heap(NULL);
    assert_int_equal(pthread_key_create(&mutator_key, detach_mutator), 0);
    assert_detached_at_exit(start_exiting_thread(exit_with_detaching_destructor));
    close_heap(NULL);
    assert_detached_at_exit(start_exiting_thread(exit_blocked_with_detaching_destructor));
    pthread_key_delete(mutator_key);
}

static void *exit_in_pause(void *unused)
{
    gc_attach(test_heap);
    gc_pause(test_heap, (struct gc_label){.name = "Pause Test"}, pthread_exit, NULL);
    return unused;
}

TEST(an_exit_during_a_pause_aborts_with_a_message)
{
    require_capabilities(RUNTIME_OWNS_MEMORY); /* libgc does not survive fork() */
    int pipe_ends[2];
    assert_int_equal(pipe(pipe_ends), 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        alarm(WAIT_TIMEOUT_S);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        dup2(pipe_ends[1], STDERR_FILENO);
        pthread_t thread = start_exiting_thread(exit_in_pause);
        gc_blocking_begin(self);
        join_thread(thread, "the process to abort");
        _exit(0);
    }
    close(pipe_ends[1]);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    char message[512] = "";
    assert_true(read(pipe_ends[0], message, sizeof message - 1) > 0);
    close(pipe_ends[0]);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    assert_non_null(strstr(message, "exited during a pause"));
}

GROUP("threads", CASE(an_exit_during_a_pause_aborts_with_a_message),
      CASE(a_running_thread_is_detached_at_exit), CASE(a_blocked_thread_is_detached_at_exit),
      CASE(a_requested_pause_starts_when_the_awaited_thread_exits),
      CASE(a_destructor_of_the_program_may_detach_its_thread),
      CASE(a_blocked_thread_may_read_statistics_during_collections),
      CASE(collections_proceed_while_a_thread_is_blocked),
      CASE(compare_and_swap_on_a_global_root_loses_no_push),
      CASE(a_thread_that_only_polls_does_not_block_pauses),
      CASE(a_handshake_runs_once_for_each_thread_in_any_state))
