/* `gclab doctor`: what on this machine would disturb a measurement, and the remedy. */
#include "cli/command.h"
#include "cli/measuring.h"
#include "machine/conditions.h"
#include "render/gnuplot.h"
#include "study/trial.h"
#include "util/strings.h"
#include "util/text.h"

/* NUMA placement and page size show only in a real heap. False after an error, or an interrupt. */
static bool check_short_trial(GArray *conditions, const Catalog *catalog, GError **error)
{
    struct collector *serial = catalog_find_own(catalog, BASE_COLLECTOR);
    g_autoptr(GPtrArray) collectors = g_ptr_array_new();
    g_ptr_array_add(collectors, serial ? serial : catalog->own_collectors->pdata[0]);
    g_autoptr(GPtrArray) workloads = g_ptr_array_new();
    g_ptr_array_add(workloads, catalog->workloads->pdata[0]);
    struct plan plan = {.heaps = quantity_list_make_absolute(16 * GC_MIB),
                        .mode = {.warmups = make_integer(0),
                                 .iterations = make_integer(1),
                                 .time_ns = make_integer(400 * NS_PER_MS)}};
    g_autoptr(GArray) cells = cells_new();
    if (!plan_append_cells(&plan, catalog->machine, collectors, workloads, cells, error))
        return false;
    struct process_setup setup = {.machine = catalog->machine, .timeout_ns = NS_PER_MINUTE};
    g_autoptr(TrialRecord) record = trial_run(cells_get(cells, 0), 1, &setup, conditions);
    if (record && record->status != TRIAL_OK)
        conditions_add(
            conditions, "trial",
            intern_string(get_string_or(record->message, TRIAL_STATUS_NAMES[record->status])),
            "A short trial must work before any other can.");
    return record != NULL;
}

static void check_programs(GArray *conditions, const Catalog *catalog)
{
    bool has_gnuplot = gnuplot_is_installed();
    conditions_add(conditions, "gnuplot", has_gnuplot ? "installed" : "missing",
                   has_gnuplot ? NULL : "Reports have no plots until you " GNUPLOT_INSTALL ".");
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) jvms = jvms_probe(catalog->java_paths.items, &error);
    if (jvms && jvms->len)
        conditions_add(conditions, "java", intern_string(((struct jvm *)jvms->pdata[0])->version),
                       NULL);
    else
        conditions_add(conditions, "java", error ? intern_string(error->message) : "none",
                       "To measure HotSpot too, install a JDK 11 or later, or pass --java.");
}

static bool diagnose_machine(const Options *options, GError **error)
{
    g_autoptr(Catalog) catalog = open_catalog(options, error);
    g_autoptr(GArray) conditions = conditions_new();
    if (!catalog || !check_short_trial(conditions, catalog, error))
        return false;
    check_programs(conditions, catalog);
    g_autoptr(GString) output = g_string_new(NULL);
    size_t warning_count = 0;
    for (unsigned i = 0; i < conditions->len; i++) {
        const struct condition *condition = &g_array_index(conditions, struct condition, i);
        const char *remedy = condition->remedy;
        warning_count += remedy != NULL;
        text_append_wrapped(output, remedy ? "WARNING  " : "ok       ", "%s: %s%s%s",
                            condition->name, condition->finding, remedy ? ". " : "",
                            get_string_or(remedy, ""));
    }
    printf("%s\n%zu warning%s. gclab measures all the same, and each record names those that "
           "applied.\n",
           output->str, warning_count, get_plural_suffix(warning_count));
    return true;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "what on this machine would disturb a measurement, and the remedy",
    .details =
        "Looks at the CPUs, limits, clocks and build, and runs a short trial. A warning does not\n"
        "change the exit status.",
    .example = "gclab doctor",
    .options = (const char *const[]){"threads", "cpus", "java", NULL},
    .run = diagnose_machine,
};
