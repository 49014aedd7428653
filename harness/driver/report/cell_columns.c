#include "report/cell_columns.h"

#include "common/schema_json.h"
#include "report/formatters.h"
#include "report/selection.h"
#include "results/header_layout.h"
#include "results/names.h"
#include "results/overhead.h"
#include "results/steadiness.h"
#include "util/strings.h"

/* Every getter has the same parameters, and few use both. */
#define GETTER_PARAMETERS const struct cell_row *row, const struct cell_column *column G_GNUC_UNUSED

#define NO_INTERVAL ((struct interval){NAN, NAN, NAN})

json_t *encode_finite_number(double value)
{
    return isfinite(value) ? json_real(value) : NULL;
}

static json_t *encode_optional_string(const char *string)
{
    return string && *string ? json_string(string) : NULL;
}

/* ---- The configuration ---- */

static json_t *encode_cell_name(GETTER_PARAMETERS)
{
    g_autofree char *name = name_format_full(&row->series->config);
    return json_string(name);
}

static json_t *encode_variant_name(GETTER_PARAMETERS)
{
    return json_string(row->variant->name);
}

static json_t *encode_config_field(GETTER_PARAMETERS)
{
    const struct field *field = schema_find_field(
        trial_record_get_schema(), offsetof(TrialRecord, config) + column->config_offset,
        column->config_size, NULL);
    return field_encode(field, (const char *)&row->series->config + column->config_offset);
}

/* ---- The outcome ---- */

static json_t *encode_success_count(GETTER_PARAMETERS)
{
    return json_integer(row->series->success_count);
}

static json_t *encode_failure_count(GETTER_PARAMETERS)
{
    return json_integer(row->series->failure_count);
}

static json_t *encode_status(GETTER_PARAMETERS)
{
    return json_string(
        get_string_or(series_find_defect(row->series), TRIAL_STATUS_NAMES[TRIAL_OK]));
}

static json_t *encode_steadiness(GETTER_PARAMETERS)
{
    enum steadiness steadiness = series_get_steadiness(row->series);
    return steadiness == STEADINESS_UNKNOWN ? NULL : json_boolean(steadiness == STEADINESS_STEADY);
}

static json_t *encode_header_layout(GETTER_PARAMETERS)
{
    const char *name = header_layout_get_name(header_layout_find(row->series->config.flags));
    return name ? json_string(name) : NULL;
}

static json_t *encode_warnings(GETTER_PARAMETERS)
{
    json_t *names = json_array();
    g_autoptr(GHashTable) seen_names = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned fork = 0; fork < row->series->success_count; fork++) {
        struct string_list warnings = series_get_fork(row->series, fork)->warnings;
        for (size_t i = 0; i < warnings.count; i++)
            if (g_hash_table_add(seen_names, (char *)warnings.items[i]))
                json_array_append_new(names, json_string(warnings.items[i]));
    }
    return names;
}

/* ---- The measurements ---- */

static struct interval estimate_positive_mean(GETTER_PARAMETERS)
{
    return estimate_get_positive_interval(series_estimate_mean(row->series, column->ref));
}

static json_t *encode_max(GETTER_PARAMETERS)
{
    return encode_finite_number(series_compute_max(row->series, column->ref));
}

static json_t *encode_quotient(GETTER_PARAMETERS)
{
    return encode_finite_number(series_divide_means(row->series, column->ref, column->divisor));
}

static json_t *encode_time_fraction(GETTER_PARAMETERS)
{
    return encode_finite_number(series_compute_time_fraction(row->series, column->ref));
}

static json_t *encode_longest_holdup(GETTER_PARAMETERS)
{
    return encode_finite_number(series_get_longest_holdup_ms(row->series));
}

/* Under overload, latency depends on the length of the trial, so it is no result. */
static struct interval estimate_latency(GETTER_PARAMETERS)
{
    return series_is_overloaded(row->series)
               ? NO_INTERVAL
               : series_estimate_latency(row->series, column->percentile);
}

static json_t *encode_insufficient_percentiles(GETTER_PARAMETERS)
{
    json_t *titles = json_array();
    for (enum percentile percentile = 0; percentile < PERCENTILE_COUNT; percentile++)
        if (series_has_insufficient_latency(row->series, percentile))
            json_array_append_new(titles, json_string(LATENCY_PERCENTILES[percentile].title));
    return titles;
}

static json_t *encode_overhead(GETTER_PARAMETERS)
{
    return encode_finite_number(series_estimate_overhead(row->series, column->cost_kind).estimate);
}

static json_t *encode_overhead_bound(GETTER_PARAMETERS)
{
    return encode_finite_number(series_estimate_overhead(row->series, column->cost_kind).bound);
}

static json_t *encode_suite_overhead(GETTER_PARAMETERS)
{
    const struct suite_point *point = row->suite_point;
    return point ? encode_finite_number(point->overheads[column->cost_kind].estimate) : NULL;
}

static json_t *encode_suite_overhead_bound(GETTER_PARAMETERS)
{
    const struct suite_point *point = row->suite_point;
    return point ? encode_finite_number(point->overheads[column->cost_kind].bound) : NULL;
}

/* ---- Relative to the baseline ---- */

static json_t *encode_baseline_name(GETTER_PARAMETERS)
{
    return json_string(row->baseline->variant->name);
}

static json_t *encode_ratio_metric(GETTER_PARAMETERS)
{
    if (!series_is_open_loop(row->series))
        return json_string("ops_per_s");
    return json_sprintf("latency_%s", LATENCY_PERCENTILES[row->baseline->percentile].field_name);
}

static struct interval estimate_baseline_ratio(GETTER_PARAMETERS)
{
    return estimate_get_positive_interval(row->ratio->ratio);
}

static json_t *encode_absence_reason(GETTER_PARAMETERS)
{
    return encode_optional_string(row->ratio->absence_reason);
}

static const struct ratio_set *get_ratio_set(GETTER_PARAMETERS)
{
    const struct ratio_group *group = row->ratio->group;
    return column->flags & CELL_COLUMN_ALL_HEAPS ? group->overall_set : group->heap_set;
}

static struct interval estimate_geometric_mean(GETTER_PARAMETERS)
{
    const struct variant_mean *mean =
        g_hash_table_lookup(get_ratio_set(row, column)->means_by_variant, row->variant);
    return mean->mean;
}

static json_t *encode_common_group_count(GETTER_PARAMETERS)
{
    return json_integer(g_hash_table_size(get_ratio_set(row, column)->common_groups));
}

static json_t *encode_is_common_group(GETTER_PARAMETERS)
{
    return json_boolean(
        g_hash_table_contains(get_ratio_set(row, column)->common_groups, row->ratio->group));
}

/* ---- The table ---- */

static struct text format_count(double count)
{
    return text_printf("%.0f", count);
}

// clang-format off
#define CONFIG(member)                                                                  \
    encode_config_field, .config_offset = offsetof(struct trial_config, member),        \
    .config_size = sizeof(((struct trial_config *)NULL)->member)
#define IN_CLOSED_LOOP(text, format) .flags = CELL_COLUMN_CLOSED_LOOP, .title = (text), .format_number = (format)
#define IN_OPEN_LOOP(text, format) .flags = CELL_COLUMN_OPEN_LOOP, .title = (text), .format_number = (format)
#define IN_ANY_LOOP(text, format)                                                       \
    .flags = CELL_COLUMN_CLOSED_LOOP | CELL_COLUMN_OPEN_LOOP, .title = (text), .format_number = (format)
#define RELATIVE .flags = CELL_COLUMN_NEEDS_BASELINE
#define RELATIVE_AT_ALL_HEAPS .flags = (CELL_COLUMN_NEEDS_BASELINE | CELL_COLUMN_ALL_HEAPS)

/* The first two names identify a file that a later summary may replace. */
const struct cell_column CELL_COLUMNS[] = {
    {"cell", .encode = encode_cell_name},
    {"label", encode_variant_name, IN_ANY_LOOP("collector", NULL)},
    {"collector", CONFIG(collector)},
    {"flags", CONFIG(chosen_flags)},
    {"workload", CONFIG(workload)},
    {"params", CONFIG(params)},
    {"threads", CONFIG(threads)},
    {"heap_bytes", CONFIG(heap_bytes)},
    {"heap_multiple", CONFIG(basis.heap_multiple)},
    {"rate", CONFIG(rate)},
    {"rate_share", CONFIG(basis.rate_share)},
    {"mode", CONFIG(mode)},
    {"commit", CONFIG(build.commit)},
    {"jvm", CONFIG(build.jvm)},
    {"header_layout", .encode = encode_header_layout},
    {"cpu_model", CONFIG(machine.cpu_model)},

    {"forks", encode_success_count, IN_ANY_LOOP("forks", format_count)},
    {"failed_forks", encode_failure_count, IN_ANY_LOOP("failed", format_count), .usual_text = "0"},
    {"status", encode_status, IN_ANY_LOOP("status", NULL), .usual_text = "ok"},
    {"steady", encode_steadiness, IN_ANY_LOOP("steady", NULL), .usual_text = "yes"},
    {"warnings", encode_warnings, IN_ANY_LOOP("warnings", NULL)},

    {"ops_per_s", .estimate = estimate_positive_mean, .ref = MEASUREMENT(ops_per_s),
     IN_CLOSED_LOOP("ops/s (95%)", format_rate)},
    {"latency_p50_ms", .estimate = estimate_latency, .percentile = PERCENTILE_50},
    {"latency_p99_ms", .estimate = estimate_latency, .percentile = PERCENTILE_99,
     IN_OPEN_LOOP("p99 latency\nms (95%)", format_number)},
    {"latency_p999_ms", .estimate = estimate_latency, .percentile = PERCENTILE_999,
     IN_OPEN_LOOP("p99.9 latency\nms (95%)", format_number)},
    {"insufficient", encode_insufficient_percentiles, IN_OPEN_LOOP("insufficient", NULL)},
    {"max_pause_ms", encode_max, .ref = MEASUREMENT(pauses.max_ms),
     IN_ANY_LOOP("max pause\nms", format_number)},
    {"max_stall_ms", encode_max, .ref = MEASUREMENT(stalls.max_ms)},
    {"longest_holdup_ms", .encode = encode_longest_holdup},
    {"paused_share", encode_time_fraction, .ref = MEASUREMENT(pauses.total_ms)},
    {"gc_cpu_share", encode_quotient, .ref = MEASUREMENT(gc_cpu_s), .divisor = MEASUREMENT(seconds)},
    {"bytes_per_op", encode_quotient, .ref = MEASUREMENT(allocated_bytes), .divisor = MEASUREMENT(ops)},
    {"peak_rss_bytes", encode_max, .ref = MEASUREMENT(peak_rss_bytes),
     IN_CLOSED_LOOP("peak\nRSS", format_optional_bytes)},

    {"wall_overhead", encode_overhead, .cost_kind = COST_WALL},
    {"wall_overhead_bound", encode_overhead_bound, .cost_kind = COST_WALL,
     IN_CLOSED_LOOP("overhead\nwall, ≥", format_min_ratio)},
    {"cpu_overhead", encode_overhead, .cost_kind = COST_CPU},
    {"cpu_overhead_bound", encode_overhead_bound, .cost_kind = COST_CPU,
     IN_CLOSED_LOOP("overhead\nCPU, ≥", format_min_ratio)},

    /* LaTeX has the rest in the tables of report/overhead_findings.h and baseline_report.h. */
    {"suite_wall_overhead", encode_suite_overhead, .cost_kind = COST_WALL},
    {"suite_wall_overhead_bound", encode_suite_overhead_bound, .cost_kind = COST_WALL},
    {"suite_cpu_overhead", encode_suite_overhead, .cost_kind = COST_CPU},
    {"suite_cpu_overhead_bound", encode_suite_overhead_bound, .cost_kind = COST_CPU},

    {"baseline", encode_baseline_name, RELATIVE},
    {"ratio_metric", encode_ratio_metric, RELATIVE},
    {"ratio", .estimate = estimate_baseline_ratio, RELATIVE},
    {"ratio_absence", encode_absence_reason, RELATIVE},
    {"geomean", .estimate = estimate_geometric_mean, RELATIVE},
    {"geomean_count", encode_common_group_count, RELATIVE},
    {"in_geomean", encode_is_common_group, RELATIVE},
    {"overall_geomean", .estimate = estimate_geometric_mean, RELATIVE_AT_ALL_HEAPS},
    {"overall_geomean_count", encode_common_group_count, RELATIVE_AT_ALL_HEAPS},
    {"in_overall_geomean", encode_is_common_group, RELATIVE_AT_ALL_HEAPS},
    {.name = NULL},
};
// clang-format on
