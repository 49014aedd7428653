/* The advice as JSON, with the members that docs/reports.md lists. */
#include "common/schema_json.h"
#include "report/advice.h"
#include "report/eligibility.h"
#include "results/header_layout.h"
#include "results/names.h"
#include "results/warnings.h"

static const char *const VERDICT_NAMES[] = {
    [LIMIT_MET] = "met", [LIMIT_UNDECIDED] = "undecided", [LIMIT_MISSED] = "missed"};

static const char *const UNDECIDED_REASON_NAMES[UNDECIDED_REASON_COUNT] = {
    [UNDECIDED_UNMEASURED] = "unmeasured",
    [UNDECIDED_NOT_STEADY] = "not-steady",
    [UNDECIDED_UNKNOWN_STEADINESS] = "steadiness-unknown",
    [UNDECIDED_INSUFFICIENT] = "insufficient",
    [UNDECIDED_NO_INTERVAL] = "no-interval",
    [UNDECIDED_WIDE_INTERVAL] = "wide-interval",
};

static const char *const EXCLUSION_NAMES[EXCLUSION_COUNT] = {
    [EXCLUSION_FAILED] = "failed",
    [EXCLUSION_THROTTLED] = "throttled",
    [EXCLUSION_OVERLOADED] = "overloaded",
};

/* NULL unless `value` is finite. A size in bytes is an integer. */
static json_t *encode_number(double value, enum unit unit)
{
    if (!isfinite(value))
        return NULL;
    return unit == UNIT_BYTES && value < 0x1p63 ? json_integer((json_int_t)value)
                                                : json_real(value);
}

static json_t *encode_integer(optional_integer value)
{
    return is_present(value) ? json_integer(get_integer(value)) : NULL;
}

static json_t *encode_strings(const char *const *items, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_string(items[i]));
    return array;
}

static json_t *encode_interval(struct interval interval, enum unit unit)
{
    return json_pack("{so? so? so?}", "value", encode_number(interval.value, unit), "low",
                     encode_number(interval.low, unit), "high", encode_number(interval.high, unit));
}

static json_t *encode_criteria(const Advice *advice, const struct assessment *assessment)
{
    json_t *criteria = json_object();
    for (enum criterion criterion = 0; criterion < CRITERION_COUNT; criterion++) {
        const struct criterion_assessment *measured = &assessment->criteria[criterion];
        struct interval interval = measured->interval;
        if (!measured->has_sampling_error)
            interval.low = interval.high = NAN;
        json_t *object = encode_interval(interval, CRITERIA[criterion].unit);
        bool has_limit = limits_have(&advice->limits, criterion);
        json_object_update_new(
            object,
            json_pack("{ss? ss?}", "verdict", has_limit ? VERDICT_NAMES[measured->verdict] : NULL,
                      "reason",
                      UNDECIDED_REASON_NAMES[has_limit ? measured->reason : measured->defect]));
        json_object_set_new(criteria, CRITERIA[criterion].field_name, object);
    }
    return criteria;
}

/* NULL for a `candidate` of NULL. */
static json_t *encode_candidate(const Advice *advice, const struct candidate *candidate)
{
    if (!candidate)
        return NULL;
    const struct trial_config *config = &candidate->series->config;
    g_autofree char *cell = name_format_full(config);
    struct string_list flags = candidate_list_flags(candidate);
    // clang-format off
    return json_pack("{ss ss so? so so ss? ss? so? sI ss so so?}",
        "cell", cell,
        "collector", config->collector,
        "heap_bytes", encode_integer(config->heap_bytes),
        "flags", encode_strings(flags.items, flags.count),
        "chosen_flags", encode_strings(config->chosen_flags.items, config->chosen_flags.count),
        "build", config_get_build_name(config),
        "header_layout", header_layout_get_name(header_layout_find(config->flags)),
        "rate", encode_integer(config->rate),
        "forks", (json_int_t)candidate->series->success_count,
        "verdict", VERDICT_NAMES[candidate->assessment.verdict],
        "criteria", encode_criteria(advice, &candidate->assessment),
        "capacity_ops_per_s", candidate->capacity_series
                                  ? encode_interval(candidate->capacity, UNIT_OPS_PER_S) : NULL);
    // clang-format on
}

static json_t *encode_ties(const Advice *advice, const struct answer *answer)
{
    json_t *array = json_array();
    for (unsigned i = 0; i < answer->ties->len; i++)
        json_array_append_new(array, encode_candidate(advice, answer->ties->pdata[i]));
    return array;
}

static json_t *encode_undecided(const Advice *advice, const struct answer *answer)
{
    json_t *array = json_array();
    for (unsigned i = 0; i < answer->candidates->len; i++) {
        const struct candidate *candidate = answer_get_candidate(answer, i);
        if (candidate->assessment.verdict == LIMIT_UNDECIDED)
            json_array_append_new(array, encode_candidate(advice, candidate));
    }
    return array;
}

static json_t *encode_excluded(const struct answer *answer)
{
    json_t *array = json_array();
    for (unsigned i = 0; i < answer->series->len; i++) {
        const struct series *series = answer->series->pdata[i];
        const char *reason = EXCLUSION_NAMES[series_get_exclusion(series)];
        if (!reason)
            continue;
        g_autofree char *cell = name_format_full(&series->config);
        json_array_append_new(array, json_pack("{ss ss}", "cell", cell, "reason", reason));
    }
    return array;
}

static json_t *encode_params(struct integer_map params)
{
    json_t *object = json_object();
    for (size_t i = 0; i < params.count; i++)
        json_object_set_new(object, params.items[i].name, json_integer(params.items[i].value));
    return object;
}

static json_t *encode_answer(const Advice *advice, const struct answer *answer)
{
    const struct trial_config *config = &((const struct series *)answer->series->pdata[0])->config;
    g_autoptr(GPtrArray) warnings = warnings_describe_series(answer->series);
    // clang-format off
    return json_pack("{ss? so so? so ss so? sb so so? so? so so so}",
        "workload", config->workload,
        "params", encode_params(config->params),
        "threads", encode_integer(config->threads),
        "machine", schema_encode(machine_info_get_schema(), &config->machine),
        "family", answer->is_hotspot ? "hotspot" : "gclab",
        "best", encode_candidate(advice, answer->best),
        "is_clear_best", answer->best && answer->ties->len == 0,
        "ties", encode_ties(advice, answer),
        "runner_up", encode_candidate(advice, answer->runner_up),
        "nearest", encode_candidate(advice, answer->nearest),
        "undecided", encode_undecided(advice, answer),
        "excluded", encode_excluded(answer),
        "warnings", encode_strings((const char *const *)warnings->pdata, warnings->len));
    // clang-format on
}

static json_t *encode_limits(const struct advice_limits *limits)
{
    json_t *object = json_object();
    for (enum criterion criterion = 0; criterion < CRITERION_COUNT; criterion++)
        if (limits_have(limits, criterion))
            json_object_set_new(
                object, CRITERIA[criterion].field_name,
                encode_number(limits_get_value(limits, criterion), CRITERIA[criterion].unit));
    return object;
}

char *advice_format_json(const Advice *advice)
{
    json_t *answers = json_array();
    for (unsigned i = 0; i < advice->answers->len; i++)
        json_array_append_new(answers, encode_answer(advice, advice->answers->pdata[i]));
    json_auto_t *root =
        json_pack("{ss so sb so}", "objective", CRITERIA[advice->objective].field_name, "limits",
                  encode_limits(&advice->limits), "is_satisfied", advice_is_satisfied(advice),
                  "answers", answers);
    g_autofree char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    return g_strconcat(text, "\n", NULL);
}
