#include "export/perf_columns.h"

#include "results/perf_counts.h"

/* Takes ownership of `value`, which may be NULL for no column. */
static void set_column(json_t *columns, const char *event_name, const char *title, json_t *value)
{
    g_autofree char *key = g_strdup_printf("perf.%s.%s", event_name, title);
    if (value)
        json_object_set_new(columns, key, value);
}

/* json_real() gives NULL for NAN. */
static void add_event_columns(json_t *columns, const struct measurements *fork, const char *name)
{
    for (enum thread_role role = 0; role < ROLE_COUNT; role++) {
        g_autofree char *title = g_strconcat(thread_role_get_name(role), "_per_op", NULL);
        set_column(columns, name, title,
                   json_real(measurement_get_value(fork, thread_role_get_ref(role, name))));
    }
    const struct perf_counts *counts = &fork->perf;
    const char *reason = perf_counts_find_unavailable_reason(counts, name);
    set_column(columns, name, "running_share",
               json_real(number_map_get(counts->running_share, name)));
    set_column(columns, name, "user_only",
               string_list_contains(counts->user_only, name) ? json_true() : NULL);
    set_column(columns, name, "unavailable", reason ? json_string(reason) : NULL);
}

json_t *perf_columns_encode(const TrialRecord *record)
{
    json_t *columns = json_object();
    struct string_list event_names = record->config.mode.perf_events;
    for (size_t i = 0; i < event_names.count; i++)
        add_event_columns(columns, &record->measurements, event_names.items[i]);
    if (record->perf_record)
        json_object_set_new(columns, "perf_record", json_string(record->perf_record));
    return columns;
}
