/* The entry point: finds the command, shows help, and turns the outcome into an exit status. */
#include "cli/command.h"
#include "cli/manual.h"
#include "machine/environment.h"
#include "machine/process.h"
#include "util/out_of_memory.h"
#include "util/temporary_directory.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static const struct command *const COMMANDS[] = {
    &reproduce_command, &run_command,     &minheap_command, &sweep_command,   &report_command,
    &advise_command,    &explain_command, &compare_command, &history_command, &export_command,
    &check_command,     &doctor_command,  &list_command};

static void print_overview(FILE *stream)
{
    fputs("Usage: gclab COMMAND [OPTIONS]\n\n"
          "Measures garbage collectors, beside each other and beside HotSpot's.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        fprintf(stream, "  %-11s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fputs("\nExamples:\n", stream);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        fprintf(stream, "  %s\n", COMMANDS[i]->example);
    fputs("\n`gclab COMMAND --help` shows a command's options, and `gclab --version` the version.\n"
          "Exit status: 0 success, 1 a trial or check failed or a regression was found, 2 wrong\n"
          "usage, unusable input, or a comparison with no verdict.\n",
          stream);
}

static void print_option(const char *letter, const char *usage, const char *help)
{
    printf("  %-3s %-21s %s\n", letter, usage, help);
}

static void print_help(const struct command *command)
{
    printf("Usage: gclab %s [OPTIONS]%s%s\n\n%s\n\nOptions:\n", command->name,
           command->operands ? " " : "", command->operands ? command->operands : "",
           command->details);
    options_print_help(command->options, print_option);
    printf("\nExample:\n  %s\n", command->example);
}

static const struct command *find_command(const char *name, GError **error)
{
    g_autoptr(GString) valid_names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        if (g_str_equal(COMMANDS[i]->name, name))
            return COMMANDS[i];
        text_append_item(valid_names, ", ", COMMANDS[i]->name);
    }
    fail_usage(error, "unknown command '%s'; choose from %s, or see `gclab --help`", name,
               valid_names->str);
    return NULL;
}

static bool execute_command(char **arguments, GError **error)
{
    const struct command *command = find_command(arguments[0], error);
    if (!command)
        return false;
    g_autoptr(Options) options = options_parse(command->options, arguments, error);
    if (!options)
        return false;
    if (options->help) {
        print_help(command);
        return true;
    }
    if (g_strv_length(options->operands) > command->max_operands)
        return fail_usage(error, "unexpected argument '%s'; see `gclab %s --help`",
                          options->operands[command->max_operands], command->name);
    if (g_strv_length(options->operands) < command->min_operands)
        return fail_usage(error, "%s needs %s, as in `%s`", command->name, command->operands,
                          command->example);
    temporary_directory_remove_abandoned();
    return command->run(options, error);
}

static bool dispatch_arguments(char **arguments, GError **error)
{
    static const char *const HELP[] = {"--help", "-h", "help", NULL};
    if (g_str_equal(arguments[0], "--version"))
        puts("gclab " GCLAB_VERSION);
    else if (g_str_equal(arguments[0], "--manual"))
        manual_print_page(COMMANDS, G_N_ELEMENTS(COMMANDS), GCLAB_VERSION);
    else if (!g_strv_contains(HELP, arguments[0]))
        return execute_command(arguments, error);
    else if (arguments[1])
        return execute_command((char *[]){arguments[1], "--help", NULL}, error);
    else
        print_overview(stdout);
    return true;
}

/* The errors of other domains are about what the user gave: a JVM, or a file. */
static enum exit_status report_error(const GError *error)
{
    print_notice("%s", error->message);
    return error->domain == DRIVER_ERROR ? (enum exit_status)error->code : EXIT_STATUS_USAGE;
}

/* open() returns the lowest free descriptor. If that were a standard one, a result file would
 * receive the progress lines, or a child's output file would be replaced by its standard input. */
static bool open_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDWR) != descriptor)
            return false;
    return true;
}

int main(int argc, char **argv)
{
    if (!open_standard_descriptors()) {
        print_notice("a standard descriptor is closed, and /dev/null cannot replace it: %s; "
                     "redirect it to a file",
                     g_strerror(errno));
        return EXIT_STATUS_USAGE;
    }
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_STATUS_USAGE;
    }
    environment_remove_overrides();
    install_out_of_memory_handlers();
    catch_interrupts();
    g_autoptr(GError) error = NULL;
    bool succeeded = dispatch_arguments(argv + 1, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !error)
        succeeded = fail_run(&error, "cannot write to standard output: %s", g_strerror(errno));
    int interrupt = get_interrupt_signal();
    if (interrupt) {
        /* Terminating by the signal tells a calling script to stop as well. */
        if (interrupt != SIGPIPE)
            print_notice("interrupted; every finished trial is kept");
        signal(interrupt, SIG_DFL);
        raise(interrupt);
    }
    if (error)
        return report_error(error);
    return succeeded ? EXIT_STATUS_OK : EXIT_STATUS_FAILED;
}
