/* For options.c: the types of value that an option can have, and how each is parsed and checked. */
#ifndef GCLAB_CLI_OPTION_VALUES_H
#define GCLAB_CLI_OPTION_VALUES_H

#include "cli/options.h"
#include "util/clock.h"

#define MAX_TIME_NS (24 * NS_PER_HOUR)
#define MAX_THREADS 1024

/* One occurrence of an option on the command line. */
struct option_argument {
    const struct option *option;
    const char *text;
    void *member;             /* of Options, where the value goes */
    GHashTable *list_storage; /* of Options */
};

typedef bool option_parser(struct option_argument argument, GError **error);

struct option {
    const char *name;
    char letter;
    const char *value_name; /* in help; NULL for a switch */
    const char *help;
    option_parser *parse_value;
    size_t offset;    /* of the member */
    int64_t min, max; /* of a number */
    const char *key;  /* what a command lists instead of the name, for a second meaning of it */
    bool is_local;    /* it is not among the `measuring_arguments` */
};

/* The last occurrence of these overrides any earlier one. */
option_parser parse_integer, parse_duration, parse_size, parse_throughput, parse_percentage,
    parse_precision, parse_thread_count, parse_arrivals, parse_markup, parse_shard, parse_string;

/* Each occurrence of these adds to a list. */
option_parser append_string, append_names, append_heaps, append_rates, append_thread_counts,
    append_param_values, append_shell_words, append_flag_set, append_flags, append_perf_events;

#endif
