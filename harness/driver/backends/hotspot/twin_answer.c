#include "backends/hotspot/twin_answer.h"

#include "common/latency.h"

#include <jansson.h>

/* The JVM's warnings, and any logging that the user's flags enable, are on standard output too. A
 * JVM that runs out of memory exits without an answer, and prints the exception. */
static json_t *find_answer(const char *output)
{
    const char *answer = strstr(output, "{\"status\":");
    if (answer)
        return json_loads(answer, JSON_DISABLE_EOF_CHECK, NULL);
    const char *exception = strstr(output, "java.lang.OutOfMemoryError");
    if (!exception)
        return NULL;
    return json_pack(
        "{ss so}", "status", TRIAL_STATUS_NAMES[TRIAL_OUT_OF_MEMORY], "message",
        json_sprintf("%.*s; try a larger --heap", (int)strcspn(exception, "\n"), exception));
}

/* `pair` must be an array of two non-negative integers. */
static bool decode_pair(json_t *pair, json_int_t *first, json_int_t *second)
{
    return json_unpack(pair, "[II!]", first, second) == 0 && *first >= 0 && *second >= 0;
}

static bool decode_window(json_t *pair, struct log_window *window)
{
    json_int_t start_ns = 0;
    json_int_t end_ns = 0;
    if (!decode_pair(pair, &start_ns, &end_ns) || start_ns > end_ns)
        return false;
    *window = (struct log_window){start_ns, end_ns};
    return true;
}

/* `load` is one thread's: see workloads/jvm/trial/Load.java. */
static bool decode_load(json_t *load, struct durations *durations, bool *is_overloaded)
{
    json_int_t served_ops = 0;
    json_int_t ops_since_idle = 0;
    json_t *pairs = NULL;
    if (json_unpack(load, "{sI sI so}", "served", &served_ops, "streak", &ops_since_idle,
                    "durations", &pairs) != 0 ||
        served_ops < 0 || ops_since_idle < 0 || !json_is_array(pairs))
        return false;
    *is_overloaded |= latency_is_overload(
        (struct latency_load){.served_ops = served_ops, .ops_since_idle = ops_since_idle});
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        json_int_t duration_ns = 0;
        json_int_t count = 0;
        if (!decode_pair(json_array_get(pairs, i), &duration_ns, &count) || count == 0)
            return false;
        durations_add_many(durations, duration_ns, count);
    }
    return true;
}

static bool decode_loads(json_t *loads, uint64_t rate, struct latency_summary *summary)
{
    struct durations *durations = durations_new();
    struct latency latency = {.rate = rate, .durations = durations};
    bool is_valid = json_is_array(loads);
    for (size_t i = 0; is_valid && i < json_array_size(loads); i++)
        is_valid = decode_load(json_array_get(loads, i), durations, &latency.overloaded);
    if (is_valid)
        *summary = latency_summarize(&latency);
    durations_free(durations);
    return is_valid;
}

struct twin_answer twin_answer_parse(const char *output, optional_integer rate)
{
    json_auto_t *json = find_answer(output);
    json_t *window = json_object_get(json, "window_ns");
    json_t *loads = json_object_get(json, "loads");
    struct twin_answer answer = {.has_window = window != NULL};
    if (window && !decode_window(window, &answer.window))
        return (struct twin_answer){
            .error = "field `window_ns` must be two non-negative integers in ascending order"};
    if (loads && !is_present(rate))
        return (struct twin_answer){.error =
                                        "field `loads` is present, but the request has no rate"};
    if (loads && !decode_loads(loads, get_integer(rate), &answer.latency))
        return (struct twin_answer){
            .error = "field `loads` must be an array of {served, streak, durations: [[duration_ns, "
                     "count], ...]}, with non-negative integers"};
    json_object_del(json, "window_ns");
    json_object_del(json, "loads");
    answer.json = json_incref(json);
    return answer;
}

void twin_answer_clear(struct twin_answer *answer)
{
    json_decref(g_steal_pointer(&answer->json));
    schema_clear(latency_summary_get_schema(), &answer->latency);
}
