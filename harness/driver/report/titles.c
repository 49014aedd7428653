#include "report/titles.h"

#include <gclab/size.h>
#include <inttypes.h>

char *format_workload_title(const struct trial_config *config)
{
    GString *title = g_string_new(config->workload);
    for (size_t i = 0; i < config->params.count; i++)
        g_string_append_printf(title, "%s%s=%" PRId64, i ? ", " : " (",
                               config->params.items[i].name, config->params.items[i].value);
    if (config->params.count)
        g_string_append_c(title, ')');
    return g_string_free(title, false);
}

/* ", 2 threads"; or empty if the record has no thread count. */
static struct text format_thread_suffix(const struct trial_config *config)
{
    if (!is_present(config->threads))
        return NO_TEXT;
    int64_t thread_count = get_integer(config->threads);
    return text_printf(", %" PRId64 " thread%s", thread_count, get_plural_suffix(thread_count));
}

char *format_workload_group_title(const struct trial_config *config)
{
    g_autofree char *workload = format_workload_title(config);
    return g_strconcat(workload, format_thread_suffix(config).text, get_instrument_suffix(config),
                       NULL);
}

char *format_comparison_group_title(const struct trial_config *config)
{
    g_autofree char *workload = format_workload_title(config);
    struct text rate = format_rate_title(config);
    return g_strconcat(workload, ", heap ", format_heap_title(config).text,
                       format_thread_suffix(config).text, *rate.text ? ", at " : "", rate.text,
                       config->mode.arrivals == ARRIVALS_POISSON ? ", Poisson" : "",
                       get_instrument_suffix(config), NULL);
}

const char *get_instrument_suffix(const struct trial_config *config)
{
    if (is_true(config->mode.profiled))
        return config->mode.perf_events.count ? ", with counters, profiled" : ", profiled";
    return config->mode.perf_events.count ? ", with counters" : "";
}

struct text format_heap_title(const struct trial_config *config)
{
    double multiple = get_number(config->basis.heap_multiple);
    if (!is_present(config->heap_bytes))
        return isnan(multiple) ? text_printf("unknown size") : text_printf("%gx", multiple);
    struct gc_size_text size = gc_size_format(get_integer(config->heap_bytes));
    return isnan(multiple) ? text_printf("%s", size.text)
                           : text_printf("%s (%gx)", size.text, multiple);
}

struct text format_rate_title(const struct trial_config *config)
{
    double percent = 100 * get_number(config->basis.rate_share);
    if (!is_present(config->rate))
        return isnan(percent) ? NO_TEXT : text_printf("%g%% of capacity", percent);
    struct text rate = format_rate(get_number(config->rate));
    return isnan(percent) ? text_printf("%s ops/s", rate.text)
                          : text_printf("%s ops/s (%g%% of capacity)", rate.text, percent);
}

struct text format_heap_and_load(const struct trial_config *config)
{
    double multiple = get_number(config->basis.heap_multiple);
    struct text heap = isnan(multiple) ? format_heap_title(config) : text_printf("%gx", multiple);
    double percent = 100 * get_number(config->basis.rate_share);
    if (!isnan(percent))
        return text_printf("%s at %g%% load", heap.text, percent);
    struct text rate = format_rate_title(config);
    return *rate.text ? text_printf("%s at %s", heap.text, rate.text) : heap;
}
