/* The verb `describe`: the collector, its flags, the workloads and the build. */
#include "runner/trial/registry.h"
#include "runner/verbs.h"

#include <build_info.h>
#include <gclab/collector.h>
#include <inttypes.h>

struct string_list list_capability_names(unsigned capabilities)
{
    static const char *const NAMES[] = {"reclaims", "traces", "moves"};
    struct string_list names = STRING_LIST(NULL);
    for (unsigned i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        if (capabilities & 1U << i)
            names = string_list_append(names, NAMES[i]);
    return names;
}

static const char *format_default_value(const struct gc_flag *flag)
{
    if (flag->derived)
        return flag->derived;
    if (flag->kind == GC_FLAG_SWITCH)
        return flag->initial ? "on" : "off";
    if (flag->kind == GC_FLAG_SIZE)
        return intern_string(gc_size_format(flag->initial).text);
    return intern_printf("%" PRId64, (int64_t)flag->initial);
}

static struct flag_description_list describe_flags(void)
{
    struct gc_settings settings;
    gc_settings_init(&settings);
    struct flag_description flags[GC_MAX_FLAGS];
    for (size_t i = 0; i < settings.count; i++) {
        const struct gc_flag *flag = settings.entries[i].flag;
        flags[i] = (struct flag_description){
            .usage = intern_string(gc_flag_format_usage(flag).text),
            .default_value = format_default_value(flag),
            .help = flag->help,
        };
    }
    return (struct flag_description_list){intern_bytes(flags, settings.count * sizeof *flags),
                                          settings.count};
}

static struct param_description describe_param(const struct workload_param *param)
{
    return (struct param_description){
        .name = param->name,
        .default_value = make_integer((int64_t)param->initial),
        .min = make_integer((int64_t)param->min),
        .max = make_integer((int64_t)GC_MIN(param->max, (uint64_t)INT64_MAX)),
        .help = param->help,
    };
}

static struct workload_description describe_workload(const struct workload *workload)
{
    struct param_description params[WORKLOAD_MAX_PARAMS + 1];
    size_t param_count = 0;
    for (; param_count < workload_count_params(workload); param_count++)
        params[param_count] = describe_param(&workload->params[param_count]);
    params[param_count++] = describe_param(&WORKLOAD_SEED);
    return (struct workload_description){
        .name = workload->name,
        .version = make_integer(workload->version),
        .summary = workload->summary,
        .heap_bytes = make_integer((int64_t)workload->heap_bytes),
        .needs = list_capability_names(workload->needs),
        .requests = make_boolean(workload->operate != NULL),
        .params = {intern_bytes(params, param_count * sizeof *params), param_count},
    };
}

static struct workload_description_list describe_workloads(void)
{
    size_t count = 0;
    for (const struct workload *workload = workload_get_first(); workload;
         workload = workload->next)
        count++;
    struct workload_description *descriptions = gc_native_new(count, sizeof *descriptions);
    size_t index = 0;
    for (const struct workload *workload = workload_get_first(); workload;
         workload = workload->next)
        descriptions[index++] = describe_workload(workload);
    struct workload_description_list list = {
        intern_bytes(descriptions, count * sizeof *descriptions), count};
    free(descriptions);
    return list;
}

struct runner_description runner_describe_collector(void)
{
    return (struct runner_description){
        .name = gc_collector.name,
        .title = gc_collector.title,
        .summary = gc_collector.summary,
        .capabilities = list_capability_names(GC_CAPABILITIES),
        .deterministic = make_boolean(gc_collector.deterministic),
        .max_heap_bytes = make_integer(GC_MAX_HEAP_BYTES),
        .flags = describe_flags(),
        .workloads = describe_workloads(),
        .build.commit = BUILD_COMMIT,
        .build.committed = *BUILD_COMMITTED ? BUILD_COMMITTED : NULL,
        .build.compiler = BUILD_COMPILER,
        .build.options = BUILD_OPTIONS,
    };
}
