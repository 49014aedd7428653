#include "policy.h"

#include <gclab/object.h>

/* Percentages of the heap. */
enum {
    MIN_YOUNG_PERCENT = 1,
    INITIAL_YOUNG_PERCENT = 2,
    MAX_YOUNG_PERCENT = 60,
    RESERVE_PERCENT = 5,              /* kept free, in case more survives than predicted */
    CYCLE_END_YOUNG_PERCENT = 15,     /* should still be available to eden when a cycle ends */
    IN_PAUSE_CYCLE_FREE_PERCENT = 30, /* with less free, pauses also work on the marking cycle */
    HEAP_WASTE_PERCENT = 3,           /* garbage that is not worth another mixed collection */
};

enum {
    WORK_BYTES_PER_CARD = 128,        /* copying these takes about as long as scanning a card */
    MIN_SAMPLE_WORK_BYTES = 64 << 10, /* less work gives no usable sample of the cost per byte */
    EDEN_REGIONS_PER_REFINEMENT = 8,
    CANDIDATE_LIVE_PERCENT = 85, /* of a region */
    GC_TIME_RATIO = 12,          /* HotSpot's default for G1 */
};

/* Tenuring in place. Marking a smaller object costs as much as copying it, and frees no memory. */
enum { IN_PLACE_MIN_SAMPLES = 3, IN_PLACE_MIN_OBJECT_BYTES = 128 };
static const double IN_PLACE_MIN_SURVIVAL_RATE = 0.9;

/* The rest of the pause goal is a margin for timing noise. */
static const double PAUSE_BUDGET_FRACTION = 0.75;

/* A mixed collection must reclaim this many bytes for each byte that a pause promotes. */
static const double MIN_RECLAIMED_PER_PROMOTED = 1.25;

bool g1_policy_is_young_size_fixed(const struct g1_policy_config *config)
{
    return config->fixed_young_bytes || config->new_ratio;
}

void g1_policy_init(struct g1_policy *policy, struct g1_policy_config config, uint64_t now_ns)
{
    *policy = (struct g1_policy){
        .config = config, .growth.gc_time_ratio = GC_TIME_RATIO, .last_pause_end_ns = now_ns};
}

/* ---- The pause model ---- */

static double compute_work_bytes(double copied_bytes, double card_count)
{
    return copied_bytes + card_count * WORK_BYTES_PER_CARD;
}

/* A ratio of averages, so that long pauses have more weight than short ones. */
static double predict_ns_per_byte(const struct g1_policy *policy)
{
    return policy->copy_work_bytes.samples ? policy->copy_ns.mean / policy->copy_work_bytes.mean
                                           : 1;
}

static double predict_survival_rate(const struct g1_policy *policy)
{
    return policy->survival_rate.samples ? GC_MIN(gc_predict_value(&policy->survival_rate, 1.5), 1)
                                         : 1;
}

static size_t predict_copied_bytes(const struct g1_policy *policy, const struct g1_pause *pause)
{
    return (size_t)((double)pause->young_bytes * predict_survival_rate(policy)) +
           pause->old_live_bytes;
}

uint64_t g1_policy_get_pause_budget_ns(const struct g1_policy *policy)
{
    return (uint64_t)((double)policy->config.pause_goal_ms * 1e6 * PAUSE_BUDGET_FRACTION);
}

/* The most work that is predicted to fit in the pause budget. */
static double compute_work_budget_bytes(const struct g1_policy *policy)
{
    double copy_budget_ns =
        (double)g1_policy_get_pause_budget_ns(policy) - gc_predict_value(&policy->fixed_ns, 1);
    return copy_budget_ns / (predict_ns_per_byte(policy) * (1 + 1.5 * policy->relative_error.mean));
}

static void record_pause_cost(struct g1_policy *policy, const struct g1_pause *pause)
{
    double work_bytes = compute_work_bytes((double)pause->copied_bytes, (double)pause->card_count);
    /* Any later pause may copy, so one that tenured in place must not lower the cost per byte. */
    if (work_bytes >= MIN_SAMPLE_WORK_BYTES && !pause->in_place_bytes) {
        double ratio = (double)pause->copy_ns / (work_bytes * predict_ns_per_byte(policy));
        if (policy->copy_work_bytes.samples)
            gc_predictor_add_sample(&policy->relative_error, GC_MIN(__builtin_fabs(ratio - 1), 1));
        gc_predictor_add_sample(&policy->copy_ns, (double)pause->copy_ns);
        gc_predictor_add_sample(&policy->copy_work_bytes, work_bytes);
    }
    gc_predictor_add_sample(&policy->fixed_ns,
                            (double)(pause->end_ns - pause->start_ns) - (double)pause->copy_ns);
    gc_predictor_add_sample(&policy->young_card_count, (double)pause->young_card_count);
}

void g1_policy_record_pause(struct g1_policy *policy, const struct g1_pause *pause)
{
    record_pause_cost(policy, pause);

    size_t old_copied_bytes = GC_MIN(pause->old_live_bytes, pause->promoted_bytes);
    size_t live_bytes = pause->copied_bytes + pause->in_place_bytes;
    if (pause->object_count)
        gc_predictor_add_sample(&policy->object_bytes,
                                (double)live_bytes / (double)pause->object_count);
    if (pause->young_bytes)
        gc_predictor_add_sample(&policy->survival_rate, (double)(live_bytes - old_copied_bytes) /
                                                            (double)pause->young_bytes);

    double period_ns = (double)(pause->end_ns - policy->last_pause_end_ns);
    double old_growth_bytes = (double)(pause->promoted_bytes - old_copied_bytes +
                                       pause->in_place_bytes + pause->humongous_bytes);
    gc_predictor_add_sample(&policy->old_bytes_per_pause, old_growth_bytes);
    gc_predictor_add_sample(&policy->old_bytes_per_ns, old_growth_bytes / period_ns);
    policy->last_pause_end_ns = pause->end_ns;
}

void g1_policy_record_cycle(struct g1_policy *policy, uint64_t duration_ns)
{
    gc_predictor_add_sample(&policy->cycle_ns, (double)duration_ns);
}

/* ---- Sizing ---- */

static double scale_by_percent(size_t count, unsigned percent)
{
    return (double)count * percent / 100;
}

static double compute_fixed_young_count(const struct g1_policy_config *config,
                                        size_t committed_count)
{
    uint64_t whole_region_count = config->fixed_young_bytes / config->region_bytes;
    return config->fixed_young_bytes ? (double)whole_region_count
                                     : (double)committed_count / (double)(config->new_ratio + 1);
}

static double compute_adaptive_eden_count(const struct g1_policy *policy,
                                          struct g1_occupancy occupancy, enum g1_old_work old_work)
{
    size_t heap_count = occupancy.committed_count;
    double survivor_count = (double)occupancy.survivor_count;
    double survival_rate = predict_survival_rate(policy);
    /* A mixed collection leaves half of its budget to old regions. */
    double mixed_divisor = old_work == G1_OLD_WORK_MIXED ? 2 : 1;

    double copy_budget_bytes =
        compute_work_budget_bytes(policy) -
        compute_work_bytes(0, gc_predict_value(&policy->young_card_count, 1));
    double young_count = copy_budget_bytes / mixed_divisor / GC_MAX(survival_rate, 1e-6) /
                         (double)policy->config.region_bytes;
    double eden_count =
        GC_MIN(young_count, scale_by_percent(heap_count, MAX_YOUNG_PERCENT)) - survivor_count;

    /* Eden and the copies of its survivors must both fit in the free regions. Old regions are
     * reclaimed only after several more pauses, so until then each eden takes half of that. */
    double available_count = ((double)(heap_count - occupancy.used_count) -
                              scale_by_percent(heap_count, RESERVE_PERCENT) - survivor_count) /
                             (1 + survival_rate);
    eden_count =
        GC_MIN(eden_count, old_work == G1_OLD_WORK_NONE ? available_count : available_count / 2);

    /* The model is unreliable far beyond the sizes that it has measured. */
    eden_count = GC_MIN(eden_count, GC_MAX(3 * (double)policy->eden_target_count,
                                           scale_by_percent(heap_count, INITIAL_YOUNG_PERCENT)));
    return GC_MAX(eden_count, scale_by_percent(heap_count, MIN_YOUNG_PERCENT) / mixed_divisor);
}

void g1_policy_resize_eden(struct g1_policy *policy, struct g1_occupancy occupancy,
                           enum g1_old_work old_work)
{
    double eden_count =
        g1_policy_is_young_size_fixed(&policy->config)
            ? GC_MIN(compute_fixed_young_count(&policy->config, occupancy.committed_count) -
                         (double)occupancy.survivor_count,
                     (double)(occupancy.committed_count - occupancy.used_count))
            : compute_adaptive_eden_count(policy, occupancy, old_work);
    policy->eden_target_count = (size_t)GC_MAX(eden_count, 1);
}

size_t g1_policy_compute_survivor_limit(const struct g1_policy *policy, size_t survivor_count)
{
    size_t ratio = policy->config.survivor_ratio;
    return (policy->eden_target_count + survivor_count + ratio - 1) / ratio;
}

/* The first request after a pause may exceed the target, or a large object could never succeed. */
bool g1_policy_can_allocate(const struct g1_policy *policy, size_t allocated_count,
                            size_t request_count)
{
    return allocated_count == 0 || allocated_count + request_count <= policy->eden_target_count;
}

/* ---- Pauses ---- */

bool g1_policy_should_try_young_collection(struct g1_occupancy occupancy)
{
    return occupancy.used_count < occupancy.max_count || occupancy.allocated_count;
}

bool g1_policy_should_tenure_in_place(const struct g1_policy *policy)
{
    return policy->survival_rate.samples >= IN_PLACE_MIN_SAMPLES &&
           policy->survival_rate.mean >= IN_PLACE_MIN_SURVIVAL_RATE &&
           policy->object_bytes.mean >= IN_PLACE_MIN_OBJECT_BYTES;
}

/* ---- Concurrent work ---- */

bool g1_policy_should_refine(size_t eden_count)
{
    return eden_count % EDEN_REGIONS_PER_REFINEMENT == 0;
}

bool g1_policy_should_start_marking(const struct g1_policy *policy, size_t committed_count,
                                    size_t old_bytes)
{
    const struct g1_policy_config *config = &policy->config;
    double region_bytes = (double)config->region_bytes;
    if (!policy->cycle_ns.samples || !config->uses_adaptive_ihop)
        return (double)old_bytes >=
               scale_by_percent(committed_count, config->initiating_occupancy_percent) *
                   region_bytes;
    /* Three pauses promote in addition to those during the cycle: this one, the next one (at which
     * marking could start instead), and the one that prepares the first mixed collection. */
    double growth_bytes =
        3 * gc_predict_value(&policy->old_bytes_per_pause, 1) +
        gc_predict_value(&policy->old_bytes_per_ns, 1) * gc_predict_value(&policy->cycle_ns, 1);
    double young_count = g1_policy_is_young_size_fixed(config)
                             ? compute_fixed_young_count(config, committed_count)
                             : scale_by_percent(committed_count, CYCLE_END_YOUNG_PERCENT);
    return (double)old_bytes + growth_bytes >=
           (scale_by_percent(committed_count, 100 - RESERVE_PERCENT) - young_count) * region_bytes;
}

/* A longer young pause costs less than the full collection that follows if the heap fills first. */
bool g1_policy_should_advance_cycle_in_pause(struct g1_occupancy occupancy)
{
    return (occupancy.max_count - occupancy.used_count) * 100 <
           occupancy.max_count * IN_PAUSE_CYCLE_FREE_PERCENT;
}

/* ---- Mixed collections ---- */

bool g1_policy_is_candidate(const struct g1_policy *policy, size_t live_bytes)
{
    return live_bytes * 100 < policy->config.region_bytes * CANDIDATE_LIVE_PERCENT;
}

bool g1_policy_should_collect_mixed(const struct g1_policy *policy, size_t committed_count,
                                    size_t garbage_bytes)
{
    return garbage_bytes * 100 > committed_count * policy->config.region_bytes * HEAP_WASTE_PERCENT;
}

/* Mixed collections that reclaim less than they promote end in a full collection, so the minimum
 * reclaimed overrides the pause goal. Nothing overrides the need for free regions to copy into. */
bool g1_policy_should_add_old_region(const struct g1_policy *policy, const struct g1_pause *pause,
                                     size_t free_count)
{
    size_t region_bytes = policy->config.region_bytes;
    size_t copied_bytes = predict_copied_bytes(policy, pause);
    size_t reclaimed_bytes = pause->old_region_count * region_bytes - pause->old_live_bytes;
    bool reclaims_too_little =
        (double)reclaimed_bytes < MIN_RECLAIMED_PER_PROMOTED * policy->old_bytes_per_pause.mean;
    bool is_within_budget = compute_work_bytes((double)copied_bytes, (double)pause->card_count) <=
                            compute_work_budget_bytes(policy);
    return (reclaims_too_little || is_within_budget) &&
           copied_bytes + region_bytes < free_count * region_bytes / 8 * 7;
}
