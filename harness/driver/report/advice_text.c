/* The advice as a document. */
#include "report/advice.h"
#include "report/eligibility.h"
#include "report/formatters.h"
#include "report/selection.h"
#include "report/titles.h"
#include "results/arguments.h"
#include "results/metrics.h"
#include "results/steadiness.h"
#include "results/warnings.h"
#include "util/strings.h"

enum { MAX_LISTED_TIES = 3 };

/* A smaller absolute logarithm of a ratio would print as a change of 0.0%. */
#define MIN_REPORTED_LOG_RATIO 0.0005

/* Each follows the title of a criterion. */
static const char *const UNDECIDED_PREDICATES[UNDECIDED_REASON_COUNT] = {
    [UNDECIDED_UNMEASURED] = "was not measured",
    [UNDECIDED_NOT_STEADY] = "was not measured in steady state",
    [UNDECIDED_UNKNOWN_STEADINESS] = "is not known to be from a steady state",
    [UNDECIDED_INSUFFICIENT] = "is insufficiently measured",
    [UNDECIDED_NO_INTERVAL] = "has no interval, which needs a second fork",
    [UNDECIDED_WIDE_INTERVAL] = "has an interval that includes the limit",
};

/* Each follows a value. */
static const char *const DEFECT_SUFFIXES[] = {
    [UNDECIDED_NONE] = "",
    [UNDECIDED_NOT_STEADY] = " before steady state",
    [UNDECIDED_UNKNOWN_STEADINESS] = " perhaps before steady state",
    [UNDECIDED_INSUFFICIENT] = " but insufficiently measured",
};

static struct text format_value_with_interval(enum unit unit, struct interval interval)
{
    struct text value = unit_format_value(unit, interval.value);
    struct text bounds = format_interval(interval, unit == UNIT_MS ? format_number : format_rate);
    return *bounds.text ? text_printf("%s [%s]", value.text, bounds.text) : value;
}

static char *format_candidate_name(const struct candidate *candidate)
{
    const struct series *series = candidate->series;
    g_autofree char *collector = series_format_name(series, " with ");
    GString *name = g_string_new(NULL);
    g_string_printf(name, "%s at a heap of %s", collector, format_heap_title(&series->config).text);
    if (series->config.build.jvm)
        g_string_append_printf(name, " on Java %s", series->config.build.jvm);
    /* With both layouts, `collector` already names this one. */
    struct text layout = series_format_header_layout(series);
    if (*layout.text && !series_has_both_layouts(series))
        g_string_append_printf(name, " with %s headers", layout.text);
    return g_string_free(name, false);
}

static char *describe_candidate(const struct candidate *candidate)
{
    g_autoptr(GPtrArray) values = strings_new();
    for (enum criterion criterion = 0; criterion < CRITERION_COUNT; criterion++) {
        const struct criterion_assessment *measured = &candidate->assessment.criteria[criterion];
        if (measured->defect == UNDECIDED_UNMEASURED)
            continue;
        enum unit unit = CRITERIA[criterion].unit;
        bool is_rate = criterion == CRITERION_THROUGHPUT && series_is_open_loop(candidate->series);
        strings_add_printf(values, "%s %s%s", is_rate ? "at a load of" : CRITERIA[criterion].title,
                           measured->has_sampling_error
                               ? format_value_with_interval(unit, measured->interval).text
                               : unit_format_value(unit, measured->interval.value).text,
                           DEFECT_SUFFIXES[measured->defect]);
    }
    if (!isnan(candidate->capacity.value))
        strings_add_printf(values, "capacity %s",
                           format_value_with_interval(UNIT_OPS_PER_S, candidate->capacity).text);
    g_autofree char *value_list = strings_join(values, ", ");
    g_autofree char *name = format_candidate_name(candidate);
    return g_strdup_printf("%s (%s)", name, value_list);
}

static void append_difference(GString *differences, const char *name, double value,
                              double reference)
{
    double log_ratio = log(value / reference);
    if (value > 0 && reference > 0 && fabs(log_ratio) > MIN_REPORTED_LOG_RATIO)
        text_append_item(differences, ", ",
                         text_printf("%s %s", name, format_relative_change(log_ratio).text).text);
}

static void add_runner_up(GPtrArray *items, const struct answer *answer)
{
    const struct candidate *best = answer->best;
    const struct candidate *runner_up = answer->runner_up;
    if (!runner_up) {
        strings_add_printf(items, "No other configuration qualifies.");
        return;
    }
    g_autoptr(GString) differences = g_string_new(NULL);
    for (enum criterion criterion = 0; criterion < CRITERION_COUNT; criterion++) {
        bool is_rate = criterion == CRITERION_THROUGHPUT && series_is_open_loop(best->series);
        append_difference(differences, is_rate ? "load" : CRITERIA[criterion].title,
                          candidate_get_value(runner_up, criterion),
                          candidate_get_value(best, criterion));
    }
    append_difference(differences, "capacity", runner_up->capacity.value, best->capacity.value);
    g_autofree char *description = describe_candidate(runner_up);
    strings_add_printf(items, "Runner-up: %s. Beside the first: %s.", description,
                       differences->len ? differences->str : "no difference");
}

static const char *explain_undecided(const struct candidate *candidate, enum criterion criterion)
{
    enum undecided_reason reason = candidate->assessment.criteria[criterion].reason;
    if (reason == UNDECIDED_NOT_STEADY)
        return series_explain_unsteadiness(candidate->series);
    if (reason == UNDECIDED_INSUFFICIENT)
        return "measure for longer";
    if (reason == UNDECIDED_WIDE_INTERVAL)
        return "add forks";
    bool needs_rate = criterion == CRITERION_LATENCY && !series_is_open_loop(candidate->series);
    return needs_rate ? "that needs --rate" : NULL;
}

/* The criterion's verdict must not be LIMIT_MET. */
static char *describe_unmet_limit(const struct candidate *candidate, enum criterion criterion)
{
    const struct criterion_assessment *measured = &candidate->assessment.criteria[criterion];
    struct text factor =
        isfinite(measured->limit_ratio)
            ? text_printf(" by a factor of %s", format_number(measured->limit_ratio).text)
            : NO_TEXT;
    if (measured->verdict == LIMIT_MISSED)
        return g_strdup_printf("its %s misses the limit%s", CRITERIA[criterion].title, factor.text);
    GString *clause = g_string_new(NULL);
    g_string_printf(clause, "its %s ", CRITERIA[criterion].title);
    if (measured->limit_ratio > 1)
        g_string_append_printf(clause, "would miss the limit%s, but ", factor.text);
    g_string_append(clause, UNDECIDED_PREDICATES[measured->reason]);
    const char *explanation = explain_undecided(candidate, criterion);
    if (explanation)
        g_string_append_printf(clause, " (%s)", explanation);
    return g_string_free(clause, false);
}

/* `label` starts the sentence. */
static void add_unqualified(GPtrArray *items, const char *label, const struct candidate *candidate)
{
    g_autoptr(GPtrArray) clauses = strings_new();
    for (enum criterion criterion = 0; criterion < CRITERION_COUNT; criterion++)
        if (candidate->assessment.criteria[criterion].verdict != LIMIT_MET)
            g_ptr_array_add(clauses, describe_unmet_limit(candidate, criterion));
    g_autofree char *description = describe_candidate(candidate);
    g_autofree char *clause_list = strings_join(clauses, "; ");
    strings_add_printf(items, "%s: %s: %s.", label, description, clause_list);
}

static void add_ties(GPtrArray *items, const GPtrArray *ties)
{
    g_autoptr(GPtrArray) names = strings_new();
    for (unsigned i = 0; i < MIN(ties->len, MAX_LISTED_TIES); i++)
        g_ptr_array_add(names, format_candidate_name(ties->pdata[i]));
    if (ties->len > MAX_LISTED_TIES)
        strings_add_printf(names, "and %u more", ties->len - MAX_LISTED_TIES);
    g_autofree char *name_list = strings_join(names, "; ");
    strings_add_printf(items, "The measurements do not show that it is better than: %s.",
                       name_list);
}

static void add_recommendation(GPtrArray *items, const struct answer *answer)
{
    g_autofree char *description = describe_candidate(answer->best);
    strings_add_printf(items, "%s: %s.", answer->ties->len ? "No clear best. First" : "Best",
                       description);
    if (answer->ties->len)
        add_ties(items, answer->ties);
    add_runner_up(items, answer);
    if (answer->better_undecided)
        add_unqualified(items, "Undecided, and may be better", answer->better_undecided);
}

/* `prefix` is a sentence up to its list. Adds nothing for an empty `series_list`. */
static void add_collector_counts(GPtrArray *items, const char *prefix, const GPtrArray *series_list)
{
    if (series_list->len == 0)
        return;
    g_autofree char *counts = format_collector_counts(series_list);
    strings_add_printf(items, "%s: %s.", prefix, counts);
}

/* Omits a candidate that misses another limit, since more measuring would not make it qualify. */
static void add_undecided_note(GPtrArray *items, const Advice *advice, const struct answer *answer,
                               enum criterion criterion, enum undecided_reason reason)
{
    bool has_limit = limits_have(&advice->limits, criterion);
    if (!has_limit && criterion != advice->objective)
        return;
    g_autoptr(GPtrArray) series_list = g_ptr_array_new();
    for (unsigned i = 0; i < answer->candidates->len; i++) {
        const struct candidate *candidate = answer_get_candidate(answer, i);
        const struct criterion_assessment *measured = &candidate->assessment.criteria[criterion];
        if (candidate->assessment.verdict != LIMIT_MISSED &&
            (has_limit ? measured->reason : measured->defect) == reason)
            g_ptr_array_add(series_list, (void *)candidate->series);
    }
    struct text prefix =
        text_printf("Cells that %s because their %s %s", has_limit ? "are undecided" : "rank last",
                    CRITERIA[criterion].title, UNDECIDED_PREDICATES[reason]);
    add_collector_counts(items, prefix.text, series_list);
}

static void add_exclusion_notes(GPtrArray *items, const struct answer *answer)
{
    static const char *const PREFIXES[EXCLUSION_COUNT] = {
        [EXCLUSION_FAILED] = "Cells that are excluded because a fork failed or was unsupported",
        [EXCLUSION_THROTTLED] = "Cells that are excluded because a CPU quota throttled a fork",
        [EXCLUSION_OVERLOADED] = "Cells that are excluded because a fork was overloaded",
    };
    for (enum exclusion exclusion = EXCLUSION_FAILED; exclusion < EXCLUSION_COUNT; exclusion++) {
        g_autoptr(GPtrArray) series_list = g_ptr_array_new();
        for (unsigned i = 0; i < answer->series->len; i++)
            if (series_get_exclusion(answer->series->pdata[i]) == exclusion)
                g_ptr_array_add(series_list, answer->series->pdata[i]);
        add_collector_counts(items, PREFIXES[exclusion], series_list);
    }
}

/* As code, which is never wrapped, so that it can be pasted. */
static void write_jvm_flags(Document *document, const struct candidate *candidate)
{
    g_autofree char *flags = arguments_join(candidate_list_flags(candidate).items);
    if (!*flags)
        return;
    document_add_paragraph(document, "The JVM flags of the first:");
    document_add_code(document, flags);
}

static void write_answer(Document *document, const Advice *advice, const struct answer *answer)
{
    g_autoptr(GPtrArray) items = strings_new();
    if (answer->best)
        add_recommendation(items, answer);
    else
        strings_add_printf(items, "No measured configuration qualifies.");
    if (answer->nearest)
        add_unqualified(items,
                        answer->nearest->assessment.verdict == LIMIT_UNDECIDED
                            ? "Nearest, and undecided"
                            : "Nearest",
                        answer->nearest);
    for (enum criterion criterion = 0; criterion < CRITERION_COUNT; criterion++)
        for (enum undecided_reason reason = UNDECIDED_UNMEASURED; reason < UNDECIDED_REASON_COUNT;
             reason++)
            add_undecided_note(items, advice, answer, criterion, reason);
    add_exclusion_notes(items, answer);
    g_ptr_array_extend_and_steal(items, warnings_describe_series(answer->series));

    const struct series *first = answer->series->pdata[0];
    g_autofree char *title = format_workload_group_title(&first->config);
    document_add_heading(document, 3, "%s: %s collectors", title,
                         answer->is_hotspot ? "HotSpot's" : "gclab's");
    document_add_list(document, items);
    if (answer->best && answer->is_hotspot)
        write_jvm_flags(document, answer->best);
}

static char *describe_limits(const struct advice_limits *limits)
{
    g_autoptr(GPtrArray) clauses = strings_new();
    for (enum criterion criterion = 0; criterion < CRITERION_COUNT; criterion++)
        if (limits_have(limits, criterion))
            strings_add_printf(
                clauses, "%s at %s %s", CRITERIA[criterion].title,
                criterion == CRITERION_THROUGHPUT ? "least" : "most",
                unit_format_value(CRITERIA[criterion].unit, limits_get_value(limits, criterion))
                    .text);
    return clauses->len ? strings_join(clauses, ", ") : g_strdup("no limits");
}

void advice_write(Document *document, const Advice *advice)
{
    g_autofree char *limit_list = describe_limits(&advice->limits);
    document_add_paragraph(document, "Looking for %s, with %s. Intervals are in brackets.",
                           CRITERIA[advice->objective].superlative, limit_list);
    if (advice->answers->len == 0)
        document_add_paragraph(document,
                               "No measured configuration qualifies. Probes are not considered, "
                               "and neither are Epsilon and jemalloc, which collect nothing.");
    for (unsigned i = 0; i < advice->answers->len; i++)
        write_answer(document, advice, advice->answers->pdata[i]);
}
