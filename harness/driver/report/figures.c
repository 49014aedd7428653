/* The captions of a study's plots. */
#include "report/figures.h"

#include "report/formatters.h"
#include "report/labeled_lists.h"
#include "report/titles.h"
#include "results/steadiness.h"
#include "util/strings.h"

char *figures_format_warnings(const GPtrArray *groups, enum plotted_quantity quantity)
{
    g_autoptr(GPtrArray) labels_by_warning = labeled_lists_new();
    const char *suffix = groups->len > 1 ? " at some points" : "";
    bool is_truncated = false;
    for (unsigned group_index = 0; group_index < groups->len; group_index++) {
        const GPtrArray *group = groups->pdata[group_index];
        enum percentile percentile = comparison_group_choose_percentile(group);
        is_truncated = is_truncated || group->len > MAX_DISPLAYED_SERIES;
        for (unsigned i = 0; i < MIN(group->len, MAX_DISPLAYED_SERIES); i++) {
            const char *warning = series_get_mark(group->pdata[i], percentile);
            if (!warning && quantity == PLOTTED_DELAYS &&
                series_get_steadiness(group->pdata[i]) == STEADINESS_NOT_STEADY)
                warning = "not in steady state";
            if (warning)
                labeled_lists_add_item(labels_by_warning, text_printf("%s%s", warning, suffix).text,
                                       series_format_label(group->pdata[i]).text);
        }
    }
    g_autoptr(GPtrArray) warnings = strings_new();
    if (is_truncated)
        strings_add_printf(warnings, "only the first series are drawn");
    labeled_lists_format_lines(labels_by_warning, ", ", warnings);
    g_autofree char *joined = strings_join(warnings, "; ");
    return g_strconcat(warnings->len ? "; " : "", joined, NULL);
}

char *figures_format_group_warnings(const GPtrArray *group, enum plotted_quantity quantity)
{
    return figures_format_warnings(&(GPtrArray){(void **)&group, 1}, quantity);
}

struct text figures_describe_group(const GPtrArray *group)
{
    const struct trial_config *config = comparison_group_get_config(group);
    struct text rate = format_rate_title(config);
    return text_printf("%s, heap %s%s%s%s", config->workload, format_heap_title(config).text,
                       *rate.text ? ", at " : "", rate.text, get_instrument_suffix(config));
}
