#include "study/params.h"

#include "util/diagnostics.h"

#include <inttypes.h>

static const struct param_description *find_param(const struct workload_description *workload,
                                                  const char *name)
{
    for (size_t i = 0; i < workload->params.count; i++)
        if (g_str_equal(workload->params.items[i].name, name))
            return &workload->params.items[i];
    return NULL;
}

static bool check_range(struct integer_list values, const struct param_description *param,
                        const struct workload_description *workload, GError **error)
{
    int64_t min = get_integer(param->min);
    int64_t max = get_integer(param->max);
    for (size_t i = 0; i < values.count; i++)
        if (values.items[i] < min || values.items[i] > max)
            return fail_usage(error,
                              "--param %s=%" PRId64 ": out of range for %s; choose %" PRId64
                              " to %" PRId64,
                              param->name, values.items[i], workload->name, min, max);
    return true;
}

static bool fail_unknown_param(const char *name, const GPtrArray *workloads, GError **error)
{
    g_autoptr(GString) valid_names = g_string_new(NULL);
    for (unsigned w = 0; w < workloads->len; w++) {
        const struct workload_description *workload = workloads->pdata[w];
        g_string_append_printf(valid_names, "; %s has %s", workload->name,
                               workload->params.count ? "" : "none");
        for (size_t i = 0; i < workload->params.count; i++)
            g_string_append_printf(valid_names, "%s%s", i ? ", " : "",
                                   workload->params.items[i].name);
    }
    return fail_usage(error, "unknown parameter '%s'%s", name, valid_names->str);
}

static bool check_axis(const struct param_axis *axis, const GPtrArray *workloads, GError **error)
{
    bool is_known = false;
    for (unsigned i = 0; i < workloads->len; i++) {
        const struct param_description *param = find_param(workloads->pdata[i], axis->name);
        if (param && !check_range(axis->values, param, workloads->pdata[i], error))
            return false;
        is_known = is_known || param;
    }
    return is_known || fail_unknown_param(axis->name, workloads, error);
}

bool params_check_values(struct param_axis_list axes, const GPtrArray *workloads, GError **error)
{
    for (size_t i = 0; i < axes.count; i++)
        if (!check_axis(&axes.items[i], workloads, error))
            return false;
    return true;
}

double params_count_combinations(struct param_axis_list axes,
                                 const struct workload_description *workload)
{
    double count = 1;
    for (size_t i = 0; i < workload->params.count; i++) {
        const struct param_axis *axis = param_axis_find(axes, workload->params.items[i].name);
        count *= axis ? (double)axis->values.count : 1;
    }
    return count;
}

struct integer_map params_get_combination(struct param_axis_list axes,
                                          const struct workload_description *workload, size_t index)
{
    g_autofree struct integer_entry *entries = g_new(struct integer_entry, workload->params.count);
    for (size_t i = workload->params.count; i-- > 0;) {
        const struct param_description *param = &workload->params.items[i];
        const struct param_axis *axis = param_axis_find(axes, param->name);
        entries[i] = (struct integer_entry){param->name, get_integer(param->default_value)};
        if (axis) {
            entries[i].value = axis->values.items[index % axis->values.count];
            index /= axis->values.count;
        }
    }
    return integer_map_intern(entries, workload->params.count);
}
