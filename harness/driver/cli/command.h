/* A command of gclab. Its help, and the options that it accepts, come from this description. */
#ifndef GCLAB_CLI_COMMAND_H
#define GCLAB_CLI_COMMAND_H

#include "cli/options.h"
#include "util/diagnostics.h"

struct command {
    const char *name;
    const char *operands; /* as help shows them */
    unsigned min_operands, max_operands;
    const char *summary;
    const char *details;
    const char *example;
    const char *const *options; /* as for options_parse(), ending with NULL */
    /* Returns whether it succeeded. If not, it sets the error, or else its output shows why. */
    bool (*run)(const Options *options, GError **error);
};

extern const struct command advise_command, check_command, report_command, compare_command,
    doctor_command, explain_command, export_command, history_command, list_command, minheap_command,
    reproduce_command, run_command, sweep_command;

#endif
