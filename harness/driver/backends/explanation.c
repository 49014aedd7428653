#include "backends/explanation.h"

#include "common/schema_json.h"
#include "util/clock.h"
#include "util/diagnostics.h"

/* A schema has no map of objects, so a snapshot's map by name, "A" to "Z", becomes a sorted list.
 */
static void convert_objects_to_list(json_t *snapshot)
{
    json_t *objects_by_name = json_object_get(snapshot, "objects");
    if (!json_is_object(objects_by_name))
        return;
    json_t *objects = json_array();
    for (char name[] = "A"; *name <= 'Z'; ++*name) {
        json_t *object = json_object_get(objects_by_name, name);
        if (object) {
            json_object_set_new(object, "name", json_string(name));
            json_array_append(objects, object);
        }
    }
    json_object_set_new(snapshot, "objects", objects);
}

/* Returns NULL, or why the process has given no valid answer. */
static char *decode_explanation(const Process *process, struct explanation *explanation)
{
    json_auto_t *answer = runner_parse_output(process);
    if (!answer)
        return process_describe_failure(process);
    json_t *snapshots = json_object_get(answer, "pictures");
    for (size_t i = 0; i < json_array_size(snapshots); i++)
        convert_objects_to_list(json_array_get(snapshots, i));
    struct schema_error error;
    if (!schema_decode(explanation_get_schema(), answer, explanation, &error))
        return g_strdup_printf("an invalid answer: %s", error.message);
    if (explanation->error ||
        (is_present(explanation->heap_bytes) && is_present(explanation->object_bytes)))
        return NULL;
    return g_strdup("an invalid answer: field `heap_bytes` or `object_bytes` is missing");
}

bool explanation_query_runner(const char *runner_path, const Machine *machine,
                              struct explanation *explanation, GError **error)
{
    struct process_setup setup = {.machine = machine, .timeout_ns = NS_PER_MINUTE};
    g_autoptr(Process) process =
        runner_call_verb(runner_path, "explain", NO_RUNNER_MESSAGE, &setup);
    g_autofree char *failure = decode_explanation(process, explanation);
    return !failure || fail_run(error, "%s explain: %s; rebuild this runner, or remove it",
                                runner_path, failure);
}
