#include "study/bases.h"

#include "study/flags.h"
#include "study/minheap.h"
#include "util/diagnostics.h"

#include <gclab/size.h>

/* Heaps */

/* Under the file's lock, so that processes that share the file find the same minimum. */
static bool run_exclusive_search(const struct basis_resolver *resolver,
                                 struct minheap_search *search, GError **error)
{
    ResultFile *file = resolver->probes->file;
    if (file && !result_file_lock(file, error))
        return false;
    struct trial_loop *loop = resolver->loop;
    optional_integer timeout_ns = loop->timeout_ns;
    loop->timeout_ns = make_integer(get_integer_or(timeout_ns, MINHEAP_TIMEOUT_NS));
    bool has_finished = trial_store_refresh(resolver->probes, error) &&
                        minheap_run_search(search, loop, resolver->probes, error);
    loop->timeout_ns = timeout_ns;
    if (file)
        result_file_unlock(file);
    return has_finished;
}

/* Leaves `min_heap_bytes` absent if Serial completes in no heap. */
static bool find_min_heap(const struct basis_resolver *resolver,
                          const struct workload_config *workload_config,
                          optional_integer *min_heap_bytes, bool *has_timed_out, GError **error)
{
    const struct collector *serial = catalog_find_own(resolver->catalog, BASE_COLLECTOR);
    if (!serial)
        return fail_usage(error, "--heap: a multiple needs the minimum heap of " BASE_COLLECTOR
                                 ", which is not built; give a size such as 512m");
    g_autoptr(GPtrArray) no_peers = g_ptr_array_new();
    struct collector_config config = {
        serial, .flags = flags_get_defaults(resolver->catalog->machine, no_peers, serial)};
    struct minheap_search search = {&config, workload_config, &MINHEAP_MODE, .fork_count = 1};
    if (!run_exclusive_search(resolver, &search, error))
        return false;
    *min_heap_bytes = search.min_heap_bytes;
    *has_timed_out = search.status == TRIAL_TIMEOUT;
    return search.status != TRIAL_CRASHED ||
           fail_run(error,
                    BASE_COLLECTOR " crashed in the search for the minimum heap of %s; `gclab "
                                   "minheap -c " BASE_COLLECTOR "` shows why",
                    workload_config->workload->name);
}

static void apply_min_heap(struct cell *cell, const Design *design, optional_integer min_heap_bytes)
{
    if (!is_present(min_heap_bytes)) {
        cell_mark_unsupported(cell,
                              BASE_COLLECTOR " completes in no heap here, so there is no minimum");
        return;
    }
    struct basis *basis = &cell->config.basis;
    basis->min_heap_bytes = min_heap_bytes;
    /* The subtraction keeps a rounding error from making 12 MiB of 1.1 times 10 MiB. */
    double heap_mib = get_number(basis->heap_multiple) * get_number(min_heap_bytes) / GC_MIB - 1e-9;
    uint64_t heap_bytes = design_align_heap(design, (uint64_t)ceil(heap_mib) * GC_MIB);
    g_autoptr(GError) too_large = NULL;
    g_autoptr(GError) refused = NULL;
    check_heap_fits(design->machine, cell->collector, "a heap of ", heap_bytes, &too_large);
    cell_set_heap(cell, design->machine, heap_bytes, &refused);
    if (too_large || refused)
        cell_mark_unsupported(cell, (too_large ? too_large : refused)->message);
}

static bool resolve_heaps(const struct basis_resolver *resolver, size_t comparison, GArray *cells,
                          GError **error)
{
    const struct trial_config *first = &cells_get(cells, 0)->config;
    if (!is_present(first->basis.heap_multiple))
        return true;
    optional_integer min_heap_bytes = trial_store_find_min_heap(resolver->trials, first);
    bool has_timed_out = false;
    if (!is_present(min_heap_bytes) &&
        !find_min_heap(resolver, design_get_workload_config(resolver->design, comparison),
                       &min_heap_bytes, &has_timed_out, error))
        return false;
    for (unsigned i = 0; i < cells->len; i++) {
        if (has_timed_out)
            cell_mark_probe_failed(cells_get(cells, i), TRIAL_TIMEOUT,
                                   "the probes for the minimum heap of " BASE_COLLECTOR
                                   " timed out; a larger --timeout allows more");
        else
            apply_min_heap(cells_get(cells, i), resolver->design, min_heap_bytes);
    }
    return true;
}

/* Rates */

static bool has_relative_rate(const struct cell *cell)
{
    return is_present(cell->config.basis.rate_share);
}

struct capacity_search {
    const GArray *cells;
    unsigned next_index;
    double min_ops_per_s; /* NAN until a probe completes */
    /* Of the last probe that crashed or timed out; 0 and NULL if none has. */
    enum trial_status failure_status;
    const char *failure_reason;
};

/* The capacity is what a cell serves when operations are always waiting: an open loop times each
 * operation, which a closed loop does not pay for. */
static bool choose_capacity_probe(void *state, struct trial_batch *batch,
                                  GError **error G_GNUC_UNUSED)
{
    struct capacity_search *search = state;
    while (batch->trial_count == 0 && search->next_index < search->cells->len) {
        struct cell probe = *cells_get(search->cells, search->next_index++);
        if (!has_relative_rate(&probe) || probe.unsupported_reason ||
            !collector_has_capability(probe.collector, "reclaims"))
            continue;
        probe.config.basis.rate_share = make_real(NAN);
        probe.config.probe = PROBE_CAPACITY;
        probe.config.mode.profiled = (optional_boolean){0};
        probe.request.rate = make_integer(MAX_RATE);
        probe.request.poisson = make_integer(0);
        trial_batch_add(batch, &probe, 1);
    }
    return true;
}

static void observe_capacity_probe(void *state, struct trial_batch *batch)
{
    struct capacity_search *search = state;
    const struct trial *probe = &batch->trials[0];
    search->min_ops_per_s =
        fmin(search->min_ops_per_s, round(get_number(probe->outcome.ops_per_s)));
    if (!is_repeatable_failure(probe->outcome.status))
        return;
    search->failure_status = probe->outcome.status;
    search->failure_reason = intern_printf(
        "the capacity probe of %s %s", probe->cell.config.collector,
        probe->outcome.status == TRIAL_TIMEOUT ? "timed out; a larger --timeout allows more"
                                               : "crashed; a run at --rate max may show why");
}

static void apply_capacity(struct cell *cell, const struct capacity_search *search)
{
    double capacity_ops_per_s = search->min_ops_per_s;
    if (isnan(capacity_ops_per_s) && search->failure_reason) {
        cell_mark_probe_failed(cell, search->failure_status, search->failure_reason);
        return;
    }
    if (isnan(capacity_ops_per_s)) {
        cell_mark_unsupported(cell,
                              "no collector that reclaims completes here, so there is no capacity");
        return;
    }
    struct basis *basis = &cell->config.basis;
    basis->capacity_ops_per_s = make_integer(llround(capacity_ops_per_s));
    cell_set_rate(cell, MAX(llround(get_number(basis->rate_share) * capacity_ops_per_s), 1));
}

static bool resolve_rates(const struct basis_resolver *resolver, GArray *cells, GError **error)
{
    static const struct trial_scheduler SCHEDULER = {choose_capacity_probe, observe_capacity_probe};
    struct capacity_search search = {cells, .min_ops_per_s = NAN};
    for (unsigned i = 0; i < cells->len; i++) {
        struct cell *cell = cells_get(cells, i);
        if (has_relative_rate(cell)) {
            search.min_ops_per_s =
                get_number(trial_store_find_capacity(resolver->trials, &cell->config));
            break;
        }
    }
    if (isnan(search.min_ops_per_s) &&
        !trial_loop_run(resolver->loop, resolver->probes, &SCHEDULER, &search, error))
        return false;
    for (unsigned i = 0; i < cells->len; i++)
        if (has_relative_rate(cells_get(cells, i)))
            apply_capacity(cells_get(cells, i), &search);
    return true;
}

bool bases_apply(const struct basis_resolver *resolver, size_t comparison, GArray *cells,
                 GError **error)
{
    return resolve_heaps(resolver, comparison, cells, error) &&
           resolve_rates(resolver, cells, error);
}

GArray *bases_make_cells(const struct basis_resolver *resolver, size_t first, size_t stride,
                         GError **error)
{
    g_autoptr(GArray) all_cells = cells_new();
    for (size_t i = first; i < design_count_comparisons(resolver->design); i += stride) {
        g_autoptr(GArray) cells = design_make_cells(resolver->design, i, error);
        if (!cells || !bases_apply(resolver, i, cells, error))
            return NULL;
        g_array_append_vals(all_cells, cells->data, cells->len);
    }
    return g_steal_pointer(&all_cells);
}
