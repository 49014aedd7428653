#include "cli/options.h"

#include "cli/option_values.h"
#include "util/diagnostics.h"
#include "util/text.h"

#include <stdio.h>

#define MEMBER(member) .offset = offsetof(Options, member)
#define DEFAULT(value) DEFAULT_IN(value, "")
#define DEFAULT_IN(value, unit) " (default " G_STRINGIFY(value) unit ")"

static const struct option OPTIONS[] = {
    {"max-latency", 0, "TIME", "the most p99.9 latency, such as 10ms; needs results with --rate",
     parse_duration, MEMBER(limits.max_latency_ns), NS_PER_US, MAX_TIME_NS},
    {"max-pause", 0, "TIME", "the longest hold-up: a pause, a stall, or a run of them",
     parse_duration, MEMBER(limits.max_pause_ns), NS_PER_US, MAX_TIME_NS},
    {"max-memory", 0, "SIZE", "the most peak resident size, such as 512m", parse_size,
     MEMBER(limits.max_memory_bytes)},
    {"min-throughput", 0, "RATE", "the fewest operations a second, such as 50k", parse_throughput,
     MEMBER(limits.min_ops_per_s)},
    {"threshold", 0, "PERCENT",
     "the smallest change of interest" DEFAULT_IN(DEFAULT_THRESHOLD_PERCENT, "%"), parse_percentage,
     MEMBER(threshold), .is_local = true},
    {"budget", 0, "TIME",
     "for the trials of two executables" DEFAULT_IN(DEFAULT_BUDGET_MINUTES, "m"), parse_duration,
     MEMBER(budget_ns), NS_PER_MS, MAX_TIME_NS},
    {"format", 0, "NAME", "one of those above", parse_string, MEMBER(format),
     .key = "export format"},
    {"cell", 0, "CELL", "only the cells that match, such as g1/cache; repeatable", append_string,
     MEMBER(cell_patterns), .is_local = true},
    {"out", 'o', "FILE", "where it goes (default: standard output)", parse_string, MEMBER(out),
     .key = "export out"},
    {"strict", 0, NULL, "an inconclusive figure fails too", MEMBER(strict)},
    {"accept", 0, "CELL", "waive a cell, such as g1/cache; repeatable", append_string,
     MEMBER(accepted_patterns), .is_local = true},
    {"format", 0, "NAME", "text (the default), markdown or json", parse_markup, MEMBER(output),
     .key = "markup", .is_local = true},
    {"collector", 'c', "A,B", "collectors, or all (the default)", append_names,
     MEMBER(collector_names), .key = "own collector"},
    {"checks", 0, "A,B", "checks, as the output names them, or all (the default)", append_names,
     MEMBER(check_names)},
    {"threads", 't', "N", "mutator threads in the random checks" DEFAULT(DEFAULT_CHECK_THREADS),
     parse_integer, MEMBER(check_thread_count), 1, MAX_THREADS, .key = "check threads"},
    {"seed", 0, "N", "the seed of the first random episode" DEFAULT(DEFAULT_SEED), parse_integer,
     MEMBER(seed), .max = INT64_MAX / 2},
    {"time", 0, "TIME",
     "for each collector's random checks" DEFAULT_IN(DEFAULT_CHECK_TIME_MS, "ms"), parse_duration,
     MEMBER(plan.mode.time_ns), NS_PER_MS, MAX_TIME_NS, .key = "check time"},
    {"timeout", 0, "TIME",
     "when an episode or a check counts as hung" DEFAULT_IN(DEFAULT_CHECK_TIMEOUT_S, "s"),
     parse_duration, MEMBER(timeout_ns), NS_PER_MS, MAX_TIME_NS, .key = "check timeout"},
    {"collector", 'c', "A,B", "collectors, all (the default), hotspot:NAME or hotspot:all",
     append_names, MEMBER(collector_names)},
    {"workload", 'w', "A,B", "workloads, or all", append_names, MEMBER(workload_names)},
    {"param", 'p', "NAME=V1,V2", "values of a workload parameter; repeatable", append_param_values,
     MEMBER(plan.params)},
    {"heap", 0, "SIZES", "such as 128m,1g, or 2.5x Serial's minimum", append_heaps,
     MEMBER(plan.heaps)},
    {"flags", 0, "'FLAGS'", "collector settings, in HotSpot's spelling", append_flags,
     MEMBER(plan.flag_sets)},
    {"flags", 0, "'FLAGS'", "a set of collector settings; repeat it for each alternative",
     append_flag_set, MEMBER(plan.flag_sets), .key = "flag sets"},
    {"threads", 't', "N", "mutator threads (default 1)", parse_thread_count,
     MEMBER(plan.thread_counts)},
    {"threads", 't', "N1,N2", "numbers of mutator threads (default 1)", append_thread_counts,
     MEMBER(plan.thread_counts), .key = "thread counts"},
    {"rate", 0, "RATES", "open loop: operations a second, or 50% of capacity; max is closed loop",
     append_rates, MEMBER(plan.rates)},
    {"arrivals", 0, "KIND", "with --rate: even (the default) or poisson", parse_arrivals,
     MEMBER(plan.mode.arrivals)},
    {"cpus", 0, "LIST", "CPUs to pin to, such as 0-3,8 (default: like cores, of those allowed)",
     parse_string, MEMBER(cpus)},
    {"forks", 'f', "N", "fresh processes per cell", parse_integer, MEMBER(fork_count), 1, 10000},
    {"precision", 0, "PERCENT", "add forks until each 95% interval is this narrow, such as 3%",
     parse_precision, MEMBER(precision)},
    {"budget", 0, "TIME", "add forks for at most this long, such as 10m", parse_duration,
     MEMBER(budget_ns), NS_PER_MS, MAX_TIME_NS, .key = "fork budget"},
    {"warmups", 0, "N", "iterations that are not measured", parse_integer,
     MEMBER(plan.mode.warmups), 0, 10000},
    {"iterations", 0, "N", "measured iterations per fork", parse_integer,
     MEMBER(plan.mode.iterations), 1, 10000},
    {"time", 0, "TIME", "the length of an iteration, such as 500ms", parse_duration,
     MEMBER(plan.mode.time_ns), NS_PER_MS, MAX_TIME_NS},
    {"min-heaps", 0, "N", "also allocate N heaps, for up to 30 s; 0 does not wait for steady state",
     parse_integer, MEMBER(plan.mode.min_heaps), 0, 10000},
    {"rounds", 0, "N", "fixed work instead, with no warm-up; reports the checksum", parse_integer,
     MEMBER(plan.mode.rounds), 1, 1000000000},
    {"java", 0, "PATH", "a JVM; repeatable (default: JAVA_HOME, then PATH)", append_string,
     MEMBER(java_paths)},
    {"gc-log", 0, "FILE", "the collector's log, in HotSpot's unified format", parse_string,
     MEMBER(gc_log)},
    {"trace", 0, "FILE", "pauses, concurrent phases and stalls, as a Chrome trace for Perfetto",
     parse_string, MEMBER(trace)},
    {"counters", 0, "A,B", "perf events to count per operation, such as cycles,cache-misses",
     append_perf_events, MEMBER(plan.mode.perf_events)},
    {"perf-record", 0, "FILE", "a profile of the measured iterations, for `perf report`",
     parse_string, MEMBER(perf_record)},
    {"timeout", 0, "TIME", "the most that one trial may take, such as 60s", parse_duration,
     MEMBER(timeout_ns), NS_PER_MS, MAX_TIME_NS},
    {"out", 'o', "FILE", "where the records go; an existing result file is continued", parse_string,
     MEMBER(out), .is_local = true},
    {"baseline", 0, "COLLECTOR", "add ratios to it, and their geometric means over workloads",
     parse_string, MEMBER(baseline)},
    {"format", 0, "NAME", "text (the default), markdown or html", parse_string, MEMBER(format),
     .key = "page format"},
    {"format", 0, "NAME", "text (the default), markdown, html, latex, csv or json", parse_string,
     MEMBER(format), .key = "report format"},
    {"out", 'o', "FILE", "write there, in the format of its extension, such as .html or .md",
     parse_string, MEMBER(out), .key = "page"},
    {"plots", 0, "DIRECTORY", "save each plot there as SVG, PNG and PDF, with its data and script",
     parse_string, MEMBER(plots)},
    {"dry-run", 0, NULL, "only show the number of trials and the expected time", MEMBER(dry_run)},
    {"shard", 0, "I/N", "run only the I-th of N shards of the study", parse_shard, MEMBER(shard)},
    {"bases", 0, "FILE",
     "the trials that find minimum heaps and capacities (default: beside --out)", parse_string,
     MEMBER(bases), .is_local = true},
    {"slurm", 0, NULL, "run as a Slurm job array, wait, and merge", MEMBER(slurm)},
    {"sbatch", 0, "'OPTIONS'", "for sbatch, as are any words after --; repeatable",
     append_shell_words, MEMBER(sbatch_options), .is_local = true},
    {"quick", 0, NULL, "a rough answer, from short trials", MEMBER(quick)},
    {"fail-fast", 0, NULL, "stop at the first failure", MEMBER(fail_fast)},
    {"help", 'h', NULL, "show this help", MEMBER(help)},
};

enum { OPTION_COUNT = G_N_ELEMENTS(OPTIONS) };

static bool is_offered(const struct option *option, const char *const *keys)
{
    return g_strv_contains(keys, option->key ? option->key : option->name) ||
           g_str_equal(option->name, "help");
}

/* What GLib found of one option. */
struct occurrences {
    GStrv values;
    gboolean is_set;
};

static bool split_arguments(const char *const *keys, GStrv *arguments,
                            struct occurrences found[OPTION_COUNT], GError **error)
{
    GOptionEntry entries[OPTION_COUNT + 1] = {0};
    g_autoptr(GString) offered = g_string_new(NULL);
    for (size_t i = 0, entry_count = 0; i < OPTION_COUNT; i++) {
        const struct option *option = &OPTIONS[i];
        if (!is_offered(option, keys))
            continue;
        g_string_append_printf(offered, " --%s", option->name);
        /* As file names, values reach us unconverted in every locale. */
        entries[entry_count++] = (GOptionEntry){
            .long_name = option->name,
            .short_name = option->letter,
            .arg = option->value_name ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
            .arg_data = option->value_name ? (void *)&found[i].values : &found[i].is_set,
        };
    }
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) cause = NULL;
    return g_option_context_parse_strv(context, arguments, &cause) ||
           fail_usage(error, "%s; `gclab %s` takes%s", cause->message, **arguments, offered->str);
}

static bool parse_option(Options *options, const struct option *option,
                         const struct occurrences *found, GError **error)
{
    void *member = (char *)options + option->offset;
    if (found->is_set)
        *(bool *)member = true;
    for (char **value = found->values; value && *value; value++) {
        bool is_valid = g_utf8_validate(*value, -1, NULL)
                            ? option->parse_value((struct option_argument){option, *value, member,
                                                                           options->list_storage},
                                                  error)
                            : fail_usage(error, "not valid UTF-8, which records require");
        if (!is_valid) {
            g_prefix_error(error, "--%s %s: ", option->name, **value ? *value : "''");
            return false;
        }
        if (!option->is_local)
            append_string(
                (struct option_argument){option, intern_printf("--%s=%s", option->name, *value),
                                         &options->measuring_arguments, options->list_storage},
                NULL);
    }
    return true;
}

Options *options_parse(const char *const *keys, char **arguments, GError **error)
{
    Options *options = g_new(Options, 1);
    *options = (Options){
        .threshold = DEFAULT_THRESHOLD_PERCENT / 100.0,
        .list_storage = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    g_auto(GStrv) remaining = g_strdupv(arguments);
    struct occurrences found[OPTION_COUNT] = {0};
    bool is_valid = split_arguments(keys, &remaining, found, error);
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        is_valid = is_valid && parse_option(options, &OPTIONS[i], &found[i], error);
        g_strfreev(found[i].values);
    }
    options->operands = g_strdupv(remaining + 1);
    if (!is_valid)
        g_clear_pointer(&options, options_free);
    return options;
}

void options_free(Options *options)
{
    g_hash_table_unref(options->list_storage);
    g_strfreev(options->operands);
    g_free(options);
}

void options_print_help(const char *const *keys, option_printer *print_option)
{
    for (const struct option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        if (!is_offered(option, keys))
            continue;
        struct text letter = option->letter ? text_printf("-%c,", option->letter) : NO_TEXT;
        struct text usage =
            text_printf("--%s %s", option->name, option->value_name ? option->value_name : "");
        print_option(letter.text, usage.text, option->help);
    }
}
