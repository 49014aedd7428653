#include "report/log_findings.h"

#include "gclog/live_trend.h"
#include "report/formatters.h"
#include "util/strings.h"

/* From this count on, full collections are reported as repeated. */
enum { MIN_REPEATED_COUNT = 3 };

/* The fractions of the run's duration above which there is a warning. */
#define MAX_FULL_TIME_FRACTION 0.1
#define MAX_STALL_TIME_FRACTION 0.01

/* NAN if the log has no clock. */
static double compute_time_fraction(const struct log_analysis *analysis, double total_ms)
{
    return total_ms / 1000 / analysis->duration_s;
}

static struct text format_time_fraction(const struct log_analysis *analysis, double total_ms)
{
    return isnan(analysis->duration_s)
               ? NO_TEXT
               : text_printf(", or %s%% of the time",
                             format_number(100 * compute_time_fraction(analysis, total_ms)).text);
}

static struct text format_heap_fraction(const struct log_analysis *analysis, double bytes)
{
    return isnan(analysis->capacity_bytes)
               ? NO_TEXT
               : text_printf(", %s of the largest heap (%s)",
                             format_percent(bytes / analysis->capacity_bytes).text,
                             format_optional_bytes(analysis->capacity_bytes).text);
}

/* Serial and Parallel have no other way to collect old space, so for them a few are normal. */
static bool has_excessive_full_collections(const struct log_analysis *analysis)
{
    bool is_full_normal =
        get_integer(analysis->measurements.collections.concurrent) == 0 &&
        (!analysis->collector ||
         g_strv_contains((const char *[]){"Serial", "Parallel", NULL}, analysis->collector));
    return analysis->forced_full.count >= MIN_REPEATED_COUNT &&
           (!is_full_normal || analysis->forced_full.max_consecutive >= MIN_REPEATED_COUNT ||
            compute_time_fraction(analysis, analysis->forced_full.total_ms) >
                MAX_FULL_TIME_FRACTION);
}

static void add_warnings(GPtrArray *findings, const struct log_analysis *analysis)
{
    struct live_trend trend = log_compute_live_trend(analysis);
    if (trend.is_rising)
        strings_add_printf(
            findings,
            "Warning: the live set is rising, from about %s in the first third of its readings to "
            "%s in the last. That is a leak, unless the program is still filling up; two heap "
            "dumps would show what grows.",
            format_optional_bytes(trend.early_bytes).text,
            format_optional_bytes(trend.late_bytes).text);
    if (has_excessive_full_collections(analysis))
        strings_add_printf(
            findings,
            "Warning: repeated full collections. %u that nobody asked for took %s ms%s. %s",
            analysis->forced_full.count, format_number(analysis->forced_full.total_ms).text,
            format_time_fraction(analysis, analysis->forced_full.total_ms).text,
            trend.is_rising ? "A larger heap would only put them off."
                            : "The live set is not rising, so the heap is too small for this load; "
                              "raise -Xmx.");
    if (analysis->explicit_full_count >= MIN_REPEATED_COUNT)
        strings_add_printf(findings,
                           "Warning: %u full collections were asked for, by System.gc() or a tool. "
                           "-XX:+DisableExplicitGC ignores the former.",
                           analysis->explicit_full_count);
    if (compute_time_fraction(analysis, get_number(analysis->measurements.stalls.total_ms)) >
        MAX_STALL_TIME_FRACTION)
        strings_add_printf(findings,
                           "Warning: threads stalled, because they allocated faster than the "
                           "collector reclaimed. It needs a larger heap, or more CPU.");
}

static void describe_pauses(GPtrArray *findings, const struct log_analysis *analysis)
{
    const struct duration_summary *pauses = &analysis->measurements.pauses;
    size_t pause_count = get_integer(pauses->count);
    if (pause_count == 0) {
        strings_add_printf(findings, "%s",
                           analysis->collection_groups->len
                               ? "This log does not show pauses; -Xlog:gc* would."
                               : "The log has no collection.");
        return;
    }
    double total_ms = get_number(pauses->total_ms);
    double to_safepoint_ms = get_number(analysis->measurements.to_safepoint_ms);
    struct text safepoint_sentence = isnan(to_safepoint_ms)
                                         ? NO_TEXT
                                         : text_printf(" Reaching safepoints was %s ms of that.",
                                                       format_number(to_safepoint_ms).text);
    strings_add_printf(findings,
                       "%zu pause%s took %s ms%s. The median is %s ms, the 99th percentile %s ms, "
                       "and the longest %s ms.%s",
                       pause_count, get_plural_suffix(pause_count), format_number(total_ms).text,
                       format_time_fraction(analysis, total_ms).text,
                       format_number(get_number(pauses->p50_ms)).text,
                       format_number(get_number(pauses->p99_ms)).text,
                       format_number(get_number(pauses->max_ms)).text, safepoint_sentence.text);
}

static void describe_stalls(GPtrArray *findings, const struct log_analysis *analysis)
{
    const struct duration_summary *stalls = &analysis->measurements.stalls;
    if (!is_present(stalls->count)) {
        if (analysis->collector && strstr(analysis->collector, "Shenandoah"))
            strings_add_printf(
                findings, "This log shows no pacing of threads; a JVM's does only with -Xlog:gc*.");
        return;
    }
    size_t stall_count = get_integer(stalls->count);
    double total_ms = get_number(stalls->total_ms);
    if (stall_count == 0)
        strings_add_printf(findings, "No thread stalled.");
    else
        strings_add_printf(
            findings, "%zu stall%s took %s ms over all threads%s; the longest was %s ms.",
            stall_count, get_plural_suffix(stall_count), format_number(total_ms).text,
            format_time_fraction(analysis, total_ms).text,
            format_number(get_number(stalls->max_ms)).text);
}

static void describe_full_collections(GPtrArray *findings, const struct log_analysis *analysis)
{
    const GArray *groups = analysis->collection_groups;
    g_autoptr(GPtrArray) causes = strings_new();
    for (unsigned i = 0; i < groups->len; i++) {
        const struct collection_group *group = &g_array_index(groups, struct collection_group, i);
        if (group->kind == LOG_FULL)
            strings_add_printf(causes, "%" G_GUINT64_FORMAT " of %s", group->count, group->name);
    }
    g_autofree char *joined_causes = strings_join(causes, ", ");
    if (causes->len)
        strings_add_printf(findings, "Full collections: %s.", joined_causes);
    else if (groups->len)
        strings_add_printf(findings, "There was no full collection.");
}

static void describe_allocation(GPtrArray *findings, const struct log_analysis *analysis)
{
    double bytes_per_s = analysis->allocated_bytes / analysis->duration_s;
    struct text rate_clause = isnan(bytes_per_s)
                                  ? NO_TEXT
                                  : text_printf(", an allocation rate of %s a second",
                                                format_optional_bytes(bytes_per_s).text);
    if (analysis->allocated_bytes > 0)
        strings_add_printf(findings, "The program allocated %s %s%s.",
                           analysis->is_allocation_lower_bound ? "at least" : "about",
                           format_optional_bytes(analysis->allocated_bytes).text, rate_clause.text);
}

static void describe_live_set(GPtrArray *findings, const struct log_analysis *analysis)
{
    const GArray *samples = analysis->live_samples;
    if (samples->len) {
        double live_bytes = g_array_index(samples, struct live_sample, samples->len - 1).bytes;
        strings_add_printf(findings, "The live set was last %s%s%s.",
                           analysis->is_live_upper_bound ? "at most " : "",
                           format_optional_bytes(live_bytes).text,
                           format_heap_fraction(analysis, live_bytes).text);
    } else if (!isnan(analysis->last_used_bytes)) {
        strings_add_printf(findings,
                           "No collection of old space shows the live set. It is at most the %s "
                           "that the last collection left.",
                           format_optional_bytes(analysis->last_used_bytes).text);
    }
}

GPtrArray *log_collect_findings(const struct log_analysis *analysis)
{
    GPtrArray *findings = strings_new();
    add_warnings(findings, analysis);
    describe_pauses(findings, analysis);
    describe_stalls(findings, analysis);
    describe_full_collections(findings, analysis);
    describe_allocation(findings, analysis);
    describe_live_set(findings, analysis);
    if (isnan(analysis->duration_s) && analysis->collection_groups->len)
        strings_add_printf(
            findings, "The lines have no time, so there are no rates; add the decorator uptime.");
    return findings;
}
