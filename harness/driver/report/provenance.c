#include "report/provenance.h"

#include "report/selection.h"
#include "results/arguments.h"
#include "util/strings.h"
#include "util/text.h"

#include <gclab/size.h>
#include <inttypes.h>

enum { MAX_LISTED_LINES = 40 };

/* A map from strings, which keeps the order of insertion. With NULL values it is a set. */
typedef struct {
    GPtrArray *keys; /* `values_by_key` owns them */
    GHashTable *values_by_key;
} OrderedMap;

static OrderedMap *ordered_map_new(GDestroyNotify free_value)
{
    OrderedMap *map = g_new(OrderedMap, 1);
    *map = (OrderedMap){g_ptr_array_new(),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value)};
    return map;
}

static void ordered_map_free(void *data)
{
    OrderedMap *map = data;
    g_ptr_array_unref(map->keys);
    g_hash_table_unref(map->values_by_key);
    g_free(map);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OrderedMap, ordered_map_free)

/* Does nothing if the map has `key`, which it copies otherwise. */
static void ordered_map_add(OrderedMap *map, const char *key, void *value)
{
    if (g_hash_table_contains(map->values_by_key, key))
        return;
    char *copy = g_strdup(key);
    g_ptr_array_add(map->keys, copy);
    g_hash_table_insert(map->values_by_key, copy, value);
}

static void *ordered_map_get(const OrderedMap *map, const char *key)
{
    return g_hash_table_lookup(map->values_by_key, key);
}

/* One `gclab sweep` or `gclab minheap`, which covers the series that share its fixed arguments. */
struct sweep_command {
    /* From an option and the prefix of its argument, such as "-p depth=", to a set of values. */
    OrderedMap *values_by_option;
    OrderedMap *flag_sets; /* a set of arguments of --flags */
    unsigned fork_count;
};

static void free_sweep_command(void *data)
{
    struct sweep_command *command = data;
    ordered_map_free(command->values_by_option);
    ordered_map_free(command->flag_sets);
    g_free(command);
}

static void add_origins(OrderedMap *origins, const struct trial_config *config)
{
    const struct machine_info *machine = &config->machine;
    const struct build_info *build = &config->build;
    g_autoptr(GString) line = g_string_new(NULL);
    if (machine->cpus) {
        g_string_printf(line, "Machine: %s (%s), CPUs %s, Linux %s.",
                        get_string_or(machine->cpu_model, "unknown CPU model"),
                        get_string_or(machine->architecture, "unknown architecture"), machine->cpus,
                        get_string_or(machine->kernel, "of unknown version"));
        ordered_map_add(origins, line->str, NULL);
    }
    if (build->jvm)
        g_string_printf(line, "HotSpot %s, which --java chooses.", build->jvm);
    else if (build->commit)
        g_string_printf(line, "gclab %s, built by %s with %s.", build->commit,
                        get_string_or(build->compiler, "an unknown compiler"),
                        get_string_or(build->options, "unknown options"));
    if (build->jvm || build->commit)
        ordered_map_add(origins, line->str, NULL);
}

static void add_option_value(struct sweep_command *command, const char *option, const char *value)
{
    if (!ordered_map_get(command->values_by_option, option))
        ordered_map_add(command->values_by_option, option, ordered_map_new(NULL));
    ordered_map_add(ordered_map_get(command->values_by_option, option), value, NULL);
}

static struct text format_rate_argument(const struct trial_config *config)
{
    if (is_present(config->basis.rate_share))
        return text_printf("%g%%", 100 * get_number(config->basis.rate_share));
    return is_present(config->rate) ? text_printf("%" PRId64, get_integer(config->rate))
                                    : text_printf("max");
}

/* An option whose value the record lacks is omitted. */
static void add_option_values(struct sweep_command *command, const struct trial_config *config)
{
    add_option_value(command, "-c ", config->collector);
    for (size_t i = 0; i < config->params.count; i++) {
        const struct integer_entry *param = &config->params.items[i];
        add_option_value(command, text_printf("-p %s=", param->name).text,
                         text_printf("%" PRId64, param->value).text);
    }
    if (is_present(config->threads))
        add_option_value(command, "-t ",
                         text_printf("%" PRId64, get_integer(config->threads)).text);
    if (config->probe != PROBE_NONE)
        return;
    if (is_present(config->basis.heap_multiple))
        add_option_value(command, "--heap ",
                         text_printf("%gx", get_number(config->basis.heap_multiple)).text);
    else if (is_present(config->heap_bytes))
        add_option_value(command, "--heap ", gc_size_format(get_integer(config->heap_bytes)).text);
    add_option_value(command, "--rate ", format_rate_argument(config).text);
}

/* The start of the command line. It includes the workload, because two workloads may have a
 * parameter of the same name. */
static char *format_fixed_arguments(const struct trial_config *config)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "gclab", config->probe == PROBE_NONE ? "sweep" : "minheap",
                            "-w", config->workload, NULL);
    if (config->machine.cpus)
        g_strv_builder_add_many(builder, "--cpus", config->machine.cpus, NULL);
    arguments_add_mode(builder, &config->mode);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return arguments_join((const char *const *)arguments);
}

/* `commands` maps fixed arguments to a struct sweep_command. */
static void add_series_to_command(OrderedMap *commands, const struct series *series)
{
    g_autofree char *fixed_arguments = format_fixed_arguments(&series->config);
    struct sweep_command *command = ordered_map_get(commands, fixed_arguments);
    if (!command) {
        command = g_new(struct sweep_command, 1);
        *command = (struct sweep_command){.values_by_option = ordered_map_new(ordered_map_free),
                                          .flag_sets = ordered_map_new(NULL)};
        ordered_map_add(commands, fixed_arguments, command);
    }
    command->fork_count = MAX(command->fork_count, series_count_forks(series));
    add_option_values(command, &series->config);
    g_autofree char *flags = arguments_join(series->config.chosen_flags.items);
    ordered_map_add(command->flag_sets, flags, NULL);
}

static char *format_variable_arguments(const struct sweep_command *command)
{
    g_autoptr(GPtrArray) arguments = strings_new();
    const GPtrArray *options = command->values_by_option->keys;
    for (unsigned i = 0; i < options->len; i++) {
        const char *option = options->pdata[i];
        const OrderedMap *values = ordered_map_get(command->values_by_option, option);
        g_autofree char *value_list = strings_join(values->keys, ",");
        size_t name_length = strcspn(option, " ");
        g_ptr_array_add(arguments, g_strndup(option, name_length));
        strings_add_printf(arguments, "%s%s", option + name_length + 1, value_list);
    }
    const GPtrArray *flag_sets = command->flag_sets->keys;
    bool has_flags = flag_sets->len > 1 || *(const char *)flag_sets->pdata[0];
    for (unsigned i = 0; has_flags && i < flag_sets->len; i++) {
        strings_add_printf(arguments, "--flags");
        g_ptr_array_add(arguments, g_strdup(flag_sets->pdata[i]));
    }
    strings_add_printf(arguments, "-f");
    strings_add_printf(arguments, "%u", command->fork_count);
    g_ptr_array_add(arguments, NULL);
    return arguments_join((const char *const *)arguments->pdata);
}

/* The set of command lines that measure all the series again. */
static OrderedMap *collect_command_lines(const Results *results)
{
    OrderedMap *lines = ordered_map_new(NULL);
    g_autoptr(OrderedMap) commands = ordered_map_new(free_sweep_command);
    for (unsigned i = 0; i < results->series->len; i++) {
        const struct series *series = results->series->pdata[i];
        if (series->config.variant)
            ordered_map_add(lines, "gclab reproduce cms-anomaly", NULL);
        else if (series->config.probe == PROBE_STORES)
            ordered_map_add(lines, "gclab reproduce versus-hotspot", NULL);
        else if (series->config.probe != PROBE_CAPACITY)
            add_series_to_command(commands, series);
    }
    for (unsigned i = 0; i < commands->keys->len; i++) {
        const char *fixed_arguments = commands->keys->pdata[i];
        g_autofree char *variable_arguments =
            format_variable_arguments(ordered_map_get(commands, fixed_arguments));
        g_autofree char *line = g_strjoin(" ", fixed_arguments, variable_arguments, NULL);
        ordered_map_add(lines, line, NULL);
    }
    return lines;
}

void provenance_write(Document *document, const Results *results)
{
    g_autoptr(OrderedMap) origins = ordered_map_new(NULL);
    for (unsigned i = 0; i < results->series->len; i++)
        add_origins(origins, &((const struct series *)results->series->pdata[i])->config);
    g_autoptr(OrderedMap) command_lines = collect_command_lines(results);
    bool is_truncated = MAX(origins->keys->len, command_lines->keys->len) > MAX_LISTED_LINES;
    g_ptr_array_set_size(origins->keys, (int)MIN(origins->keys->len, MAX_LISTED_LINES));
    g_ptr_array_set_size(command_lines->keys, (int)MIN(command_lines->keys->len, MAX_LISTED_LINES));
    g_autofree char *script = strings_join(command_lines->keys, "\n");
    document_add_heading(document, 2, "The machine, and how to repeat this");
    document_add_list(document, origins->keys);
    document_add_code(document, script);
    if (is_truncated)
        document_add_paragraph(document, "Those are the first %d; the records have the rest.",
                               MAX_LISTED_LINES);
}
