/* A runner: one collector with all workloads. It decodes a request, runs one verb and prints the
 * response. */
#include "common/schema_json.h"
#include "runner/verbs.h"

union request {
    struct trial_request trial;
    struct check_request check;
};

union response {
    struct runner_description description;
    struct flag_resolution resolution;
    struct trial_record record;
    struct check_catalog catalog;
    struct check_result result;
};

static union response handle_describe(const union request *request)
{
    (void)request;
    return (union response){.description = runner_describe_collector()};
}

static union response handle_resolve(const union request *request)
{
    return (union response){.resolution = runner_resolve_flags(&request->trial)};
}

static union response handle_run(const union request *request)
{
    struct trial_record *record = runner_run_trial(&request->trial);
    union response response = {.record = *record}; /* takes ownership of the members */
    free(record);
    return response;
}

static union response handle_checks(const union request *request)
{
    (void)request;
    return (union response){.catalog = runner_list_checks()};
}

static union response handle_check(const union request *request)
{
    return (union response){.result = runner_run_check(&request->check)};
}

static const struct verb {
    const char *name;
    union response (*handle_request)(const union request *request);
    const struct schema *(*get_request_schema)(void); /* NULL if the verb takes no request */
    const struct schema *(*get_response_schema)(void);
    json_t *(*build_json_response)(void); /* replaces the above for a response without a schema */
} VERBS[] = {
    {"describe", handle_describe, .get_response_schema = runner_description_get_schema},
    {"resolve", handle_resolve, trial_request_get_schema,
     .get_response_schema = flag_resolution_get_schema},
    {"run", handle_run, trial_request_get_schema, .get_response_schema = trial_record_get_schema},
    {"checks", handle_checks, .get_response_schema = check_catalog_get_schema},
    {"check", handle_check, check_request_get_schema,
     .get_response_schema = check_result_get_schema},
    {"explain", .build_json_response = runner_explain_collector},
};

static void decode_request(const struct verb *verb, const char *text, union request *request)
{
    json_error_t syntax_error;
    json_auto_t *json = json_loads(text, 0, &syntax_error);
    if (!json)
        reject_request("it is not JSON: %s", syntax_error.text);
    struct schema_error error;
    if (verb->get_request_schema &&
        !schema_decode(verb->get_request_schema(), json, request, &error))
        reject_request("%s", error.message);
}

static json_t *build_response(const struct verb *verb, const union request *request)
{
    if (verb->build_json_response)
        return verb->build_json_response();
    union response response = verb->handle_request(request);
    json_t *json = schema_encode(verb->get_response_schema(), &response);
    schema_clear(verb->get_response_schema(), &response);
    return json;
}

/* Returns the exit status. */
static int run_verb(const struct verb *verb, const char *request_text)
{
    union request request;
    memset(&request, 0, sizeof request);
    decode_request(verb, request_text, &request);
    json_auto_t *response = build_response(verb, &request);
    if (json_dumpf(response, stdout, JSON_COMPACT) == 0 && puts("") != EOF && fflush(stdout) == 0)
        return EXIT_SUCCESS;
    perror("cannot write the response");
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < sizeof VERBS / sizeof *VERBS; i++)
        if (strcmp(argv[1], VERBS[i].name) == 0)
            return run_verb(&VERBS[i], argc > 2 ? argv[2] : "{}");
    fputs("This is a runner, which gclab starts for each trial. Try: gclab --help\n", stderr);
    return 2;
}
