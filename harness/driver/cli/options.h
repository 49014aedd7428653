/* The options of every command, spelled and checked the same wherever they are taken. */
#ifndef GCLAB_CLI_OPTIONS_H
#define GCLAB_CLI_OPTIONS_H

#include "render/page.h"
#include "report/limits.h"
#include "study/sweep.h"

/* The defaults of `gclab check`, with which nine collectors take less than a minute on two cores.
 */
#define DEFAULT_CHECK_THREADS 4
#define DEFAULT_CHECK_TIME_MS 1500
#define DEFAULT_CHECK_TIMEOUT_S 60
#define DEFAULT_SEED 1

/* The defaults of `gclab compare`. */
#define DEFAULT_THRESHOLD_PERCENT 2
#define DEFAULT_BUDGET_MINUTES 5

struct stdout_format {
    enum markup markup;
    bool is_json; /* instead of a document */
};

/* What the user did not give is absent. Its lists last as long as it does. */
typedef struct {
    struct string_list collector_names, workload_names, check_names;
    struct plan plan;
    optional_integer fork_count, check_thread_count, seed, timeout_ns, budget_ns;
    struct string_list java_paths;
    const char *cpus, *gc_log, *trace, *perf_record, *out, *bases, *plots, *format, *baseline;
    struct shard shard; /* zero unless given */
    struct string_list sbatch_options;
    struct advice_limits limits;
    double threshold;
    double precision;                                    /* 0 unless given */
    struct string_list accepted_patterns, cell_patterns; /* for name_matches() */
    struct stdout_format output;
    bool strict, quick, fail_fast, dry_run, slurm, help;
    GStrv operands;
    /* The options that say what to measure, as --name=value. A Slurm task gets these. */
    struct string_list measuring_arguments;
    GHashTable *list_storage; /* private: the arrays behind the lists */
} Options;

/* `keys` lists the options that the command takes, mostly by their long names, and ends with NULL.
 * `arguments` starts with the command's name. */
Options *options_parse(const char *const *keys, char **arguments, GError **error);
void options_free(Options *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, options_free)

/* For help and the manual page: `letter` is "-c," or empty, and `usage` "--collector A,B". */
typedef void option_printer(const char *letter, const char *usage, const char *help);
void options_print_help(const char *const *keys, option_printer *print_option);

static inline struct destination options_get_destination(const Options *options)
{
    return (struct destination){
        .out = options->out, .format = options->format, .plots = options->plots};
}

#endif
