/* The backend of one collector of one JVM. */
#include "backends/hotspot/hotspot.h"

#include "backends/hotspot/settings.h"
#include "backends/hotspot/trial.h"
#include "backends/hotspot/twins.h"
#include "util/clock.h"

#include <gclab/size.h>

struct hotspot_backend {
    Backend base;
    struct twins *twins;
    const struct jvm *jvm;
    const struct hotspot_collector *collector;
};

static const struct hotspot_backend *get_hotspot_backend(const Backend *backend)
{
    return (const struct hotspot_backend *)backend;
}

static bool compile_twins(Backend *backend, GError **error)
{
    const struct hotspot_backend *hotspot = get_hotspot_backend(backend);
    return twins_compile_classes(hotspot->twins, hotspot->jvm, error) != NULL;
}

static TrialRecord *run_trial(Backend *backend, const struct trial_config *config,
                              const struct trial_request *request,
                              const struct process_setup *setup)
{
    const struct hotspot_backend *hotspot = get_hotspot_backend(backend);
    g_autoptr(GError) error = NULL;
    struct jvm_trial trial = {
        .jvm = hotspot->jvm,
        .collector = hotspot->collector,
        .request = request,
        .collector_name = config->collector,
        .class_directory = twins_compile_classes(hotspot->twins, hotspot->jvm, &error),
    };
    return trial.class_directory ? jvm_run_trial(&trial, setup)
                                 : trial_record_new(TRIAL_CRASHED, "%s", error->message);
}

static char *check_workload(const Backend *backend, const char *workload)
{
    return twins_has_workload(get_hotspot_backend(backend)->twins, workload)
               ? NULL
               : g_strdup_printf("%s has no Java twin", workload);
}

static bool resolve_flags(const Backend *backend, const struct trial_request *request,
                          G_GNUC_UNUSED const Machine *machine, struct flag_resolution *resolution,
                          G_GNUC_UNUSED GError **error)
{
    const struct hotspot_backend *hotspot = get_hotspot_backend(backend);
    *resolution = jvm_resolve_flags(hotspot->jvm, hotspot->collector, request);
    return true;
}

static char *describe_flags(const Backend *backend)
{
    return g_strdup_printf("those in `%s -XX:+PrintFlagsFinal`",
                           get_hotspot_backend(backend)->jvm->java);
}

static void destroy_backend(Backend *backend)
{
    g_free(backend);
}

Backend *hotspot_backend_new(struct twins *twins, const struct jvm *jvm,
                             const struct hotspot_collector *collector)
{
    static const struct backend_ops OPS = {
        .prepare = compile_twins,
        .run_trial = run_trial,
        .check_workload = check_workload,
        .resolve_flags = resolve_flags,
        .describe_flags = describe_flags,
        .destroy = destroy_backend,
    };
    struct hotspot_backend *hotspot = g_new(struct hotspot_backend, 1);
    *hotspot = (struct hotspot_backend){
        .base = {.ops = &OPS,
                 .build = {.jvm = intern_string(jvm->version)},
                 .native_bytes = 64 * GC_MIB,
                 .startup_ns = 600 * NS_PER_MS,
                 .has_header_layouts = jvm->compact_headers},
        .twins = twins,
        .jvm = jvm,
        .collector = collector,
    };
    return &hotspot->base;
}
