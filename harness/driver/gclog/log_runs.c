#include "gclog/log_runs.h"

#include "gclog/log_bounds.h"

struct log_file {
    unsigned index;
    struct log_bounds bounds;
};

static int compare_files(const void *left, const void *right)
{
    const struct log_bounds *a = &((const struct log_file *)left)->bounds;
    const struct log_bounds *b = &((const struct log_file *)right)->bounds;
    if (a->is_run_start || b->is_run_start)
        return b->is_run_start - a->is_run_start;
    if (a->head_max_ns != b->head_max_ns)
        return a->head_max_ns > b->head_max_ns ? 1 : -1;
    return (a->first_id > b->first_id) - (a->first_id < b->first_id);
}

/* `next` continues `previous` if no collection id is skipped and time does not decrease. Concurrent
 * collections interleave, so `next` may hold only the remainder of an earlier collection. */
static bool can_continue_run(const struct log_bounds *next, const struct log_bounds *previous)
{
    return !next->is_run_start && next->head_max_ns >= previous->last_ns &&
           next->first_id <= previous->max_id + 1 &&
           (next->max_id >= previous->min_id || next->max_id < 0);
}

GPtrArray *log_group_by_run(const GPtrArray *logs)
{
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(struct log_file));
    for (unsigned i = 0; i < logs->len; i++)
        g_array_append_val(files, ((struct log_file){i, log_read_bounds(logs->pdata[i])}));
    g_array_sort(files, compare_files);

    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    /* The bounds of each run's last file. */
    g_autofree struct log_bounds *tails = g_new(struct log_bounds, logs->len);
    for (unsigned i = 0; i < files->len; i++) {
        struct log_file file = g_array_index(files, struct log_file, i);
        unsigned best_run = runs->len;
        for (unsigned run = 0; run < runs->len; run++)
            if (can_continue_run(&file.bounds, &tails[run]) &&
                (best_run == runs->len || tails[run].last_ns > tails[best_run].last_ns))
                best_run = run;
        if (best_run == runs->len)
            g_ptr_array_add(runs, g_array_new(false, false, sizeof(unsigned)));
        else
            file.bounds.max_id = MAX(file.bounds.max_id, tails[best_run].max_id);
        g_array_append_val(runs->pdata[best_run], file.index);
        tails[best_run] = file.bounds;
    }
    return runs;
}
