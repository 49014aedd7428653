#include "study/plan.h"

#include "util/diagnostics.h"

struct quantity_list quantity_list_intern(const struct quantity *items, size_t count)
{
    return (struct quantity_list){intern_bytes(items, count * sizeof *items), count};
}

struct quantity_list quantity_list_make_absolute(uint64_t bytes)
{
    return quantity_list_intern(&(struct quantity){.absolute = make_integer((int64_t)bytes)}, 1);
}

bool quantity_list_has_relative(struct quantity_list list)
{
    for (size_t i = 0; i < list.count; i++)
        if (is_present(list.items[i].relative))
            return true;
    return false;
}

const struct param_axis *param_axis_find(struct param_axis_list axes, const char *name)
{
    for (size_t i = 0; i < axes.count; i++)
        if (g_str_equal(axes.items[i].name, name))
            return &axes.items[i];
    return NULL;
}

struct param_axis_list param_axis_list_set(struct param_axis_list axes, struct param_axis axis)
{
    const struct param_axis *replaced = param_axis_find(axes, axis.name);
    size_t count = axes.count + !replaced;
    g_autofree struct param_axis *items = g_new(struct param_axis, count);
    for (size_t i = 0; i < count; i++)
        items[i] = i == axes.count || &axes.items[i] == replaced ? axis : axes.items[i];
    return (struct param_axis_list){intern_bytes(items, count * sizeof *items), count};
}

static bool has_open_loop(const struct plan *plan)
{
    for (size_t i = 0; i < plan->rates.count; i++)
        if (is_present(plan->rates.items[i].absolute))
            return true;
    return quantity_list_has_relative(plan->rates);
}

static void apply_default(optional_integer *value, optional_integer default_value)
{
    if (!is_present(*value))
        *value = default_value;
}

bool plan_complete_mode(struct plan *plan, const struct trial_mode *defaults, GError **error)
{
    struct trial_mode *mode = &plan->mode;
    bool has_length = is_present(mode->iterations) || is_present(mode->time_ns);
    if (is_present(mode->rounds)) {
        if (has_length || is_present(mode->warmups) || is_present(mode->min_heaps))
            return fail_usage(error,
                              "--rounds does fixed work, so it conflicts with --warmups, "
                              "--iterations, --time and --min-heaps; use one mode or the other");
        return !has_open_loop(plan) ||
               fail_usage(error, "--rounds does fixed work, so it conflicts with --rate; give the "
                                 "length of an open loop with --time");
    }
    apply_default(&mode->warmups, defaults->warmups);
    apply_default(&mode->iterations, defaults->iterations);
    apply_default(&mode->time_ns, defaults->time_ns);
    if (get_number(mode->min_heaps) != 0)
        mode->until_steady = defaults->until_steady;
    if (!has_length)
        apply_default(&mode->min_heaps, defaults->min_heaps);
    return true;
}
