#include "export/jmh_params.h"

#include "results/names.h"
#include "results/series.h"
#include "util/text.h"

#include <gclab/size.h>
#include <inttypes.h>
#include <jansson.h>

#define SEPARATORS "= \t\r\n"

/* The values of a name that repeats, as a flag may, are joined with commas. */
static void add_param(json_t *params, const char *name, const char *value)
{
    g_autofree char *key = g_strdelimit(g_strdup(name), SEPARATORS, '_');
    const char *earlier = json_string_value(json_object_get(params, key));
    g_autofree char *joined = earlier ? g_strjoin(",", earlier, value, NULL) : g_strdup(value);
    json_object_set_new(params, key, json_string(g_strdelimit(joined, SEPARATORS, '_')));
}

/* `segment` is one of a cell's name, after the heap. Most have the form NAME=VALUE. The flag -XX:+A
 * is the parameter -XX:A with the value true, and -Xmn8m is -Xmn with 8m. */
static void add_segment_param(json_t *params, const char *segment)
{
    static const char *const SIZE_FLAGS[] = {"-Xmn", "-Xms", "-Xmx", "-Xss", NULL};
    if (g_str_has_prefix(segment, "-XX:+") || g_str_has_prefix(segment, "-XX:-")) {
        g_autofree char *name = g_strconcat("-XX:", segment + strlen("-XX:+"), NULL);
        add_param(params, name, g_str_has_prefix(segment, "-XX:+") ? "true" : "false");
        return;
    }
    g_autofree char *prefix = g_strndup(segment, strlen(SIZE_FLAGS[0]));
    g_auto(GStrv) parts = g_strsplit(segment, "=", 2);
    if (g_str_equal(segment, ARRIVAL_PROCESS_NAMES[ARRIVALS_POISSON]))
        add_param(params, "arrivals", segment);
    else if (g_strv_contains(SIZE_FLAGS, prefix))
        add_param(params, prefix, segment + strlen(prefix));
    else if (parts[0])
        add_param(params, parts[0], parts[1] ? parts[1] : "true");
}

static json_t *encode_settings(const struct series *series)
{
    struct trial_config config = series->config;
    json_t *params = json_object();
    add_param(params, "collector", config.collector);
    /* A name omits the default seed. */
    for (size_t i = 0; i < config.params.count; i++)
        add_param(params, config.params.items[i].name,
                  text_printf("%" PRId64, config.params.items[i].value).text);
    config.params = (struct integer_map){0};
    g_autoptr(GPtrArray) segments = name_list_segments(&config);
    unsigned index = 2; /* after the collector and the workload */
    if (is_present(config.basis.heap_multiple) || is_present(config.heap_bytes))
        add_param(params, "heap", segments->pdata[index++]);
    for (; index < segments->len; index++)
        add_segment_param(params, segments->pdata[index]);
    if (series->next_page_variant)
        add_param(params, "pages", gc_size_format(get_integer(config.machine.page_bytes)).text);
    return params;
}

json_t *jmh_encode_params(const GPtrArray *all_series)
{
    json_t *all_params = json_array();
    json_auto_t *defaults_by_workload = json_object();
    json_auto_t *default_value = json_string("default");
    for (unsigned i = 0; i < all_series->len; i++) {
        const struct series *series = all_series->pdata[i];
        json_t *settings = encode_settings(series);
        json_array_append_new(all_params, settings);
        if (!json_object_get(defaults_by_workload, series->config.workload))
            json_object_set_new(defaults_by_workload, series->config.workload, json_object());
        json_t *defaults = json_object_get(defaults_by_workload, series->config.workload);
        for (void *each = json_object_iter(settings); each;
             each = json_object_iter_next(settings, each))
            json_object_set(defaults, json_object_iter_key(each), default_value);
    }
    for (unsigned i = 0; i < all_series->len; i++) {
        const struct series *series = all_series->pdata[i];
        json_t *params = json_copy(json_object_get(defaults_by_workload, series->config.workload));
        json_object_update(params, json_array_get(all_params, i));
        json_array_set_new(all_params, i, params);
    }
    return all_params;
}
