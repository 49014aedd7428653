/* Every workload at the lower limits of its parameters. */
#include "fixture.h"

#include "runner/check/check.h"
#include "runner/trial/mutator_pool.h"
#include "runner/trial/registry.h"

/* A few rounds on two threads. The parameters in `raised_mask` are slightly above their minimums,
 * and the others at them. */
static void run_with_small_params(const struct workload *workload, unsigned raised_mask)
{
    struct workload_config config = {.workload = workload, .seed = 1, .thread_count = 2};
    for (size_t i = 0; i < workload_count_params(workload); i++)
        config.params[i] = workload->params[i].min + (raised_mask >> i & 1) * 3;
    uint64_t checksum = 0;
    gc_blocking_begin(self);
    struct mutator_pool *pool = mutator_pool_start(test_heap, &config);
    struct iteration_progress progress =
        mutator_pool_run_iteration(pool, (struct iteration_limits){3, UINT64_MAX});
    bool completed = mutator_pool_stop(pool, &checksum);
    gc_blocking_end(self);
    assert_true(completed);
    assert_true(progress.ops > 0);
}

TEST(every_workload_runs_with_tiny_parameters_and_releases_everything)
{
    require_capabilities(GC_RECLAIMS);
    open_heap("-Xmx32m");
    for (const struct workload *workload = workload_get_first(); workload;
         workload = workload->next) {
        if (!HAS_CAPABILITIES(workload->needs))
            continue;
        print_message("%s\n", workload->name);
        for (unsigned raised_mask = 0; raised_mask < 1U << workload_count_params(workload);
             raised_mask++)
            run_with_small_params(workload, raised_mask);
        if (!HAS_CAPABILITIES(GC_TRACES))
            assert_int_equal(get_stats().used_bytes, 0);
    }
}

GROUP("small_parameters", CASE(every_workload_runs_with_tiny_parameters_and_releases_everything))
