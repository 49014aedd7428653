#include "cli/manual.h"

#include <stdio.h>

static void print_text(const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "\n.", "\n\\&.", 0);
    printf("\\&%s\n", escaped->str);
}

static void print_option(const char *letter, const char *usage, const char *help)
{
    g_autofree char *heading = g_strstrip(g_strjoin(" ", letter, usage, NULL));
    fputs(".TP\n.B\n", stdout);
    print_text(heading);
    print_text(help);
}

void manual_print_page(const struct command *const *commands, size_t count, const char *version)
{
    printf(".TH GCLAB 1 \"\" \"gclab %s\"\n"
           ".SH NAME\ngclab \\- measure garbage collectors, beside each other and beside HotSpot\n"
           ".SH SYNOPSIS\n.B gclab\n.I command\n.RI [ options ]\n"
           ".SH DESCRIPTION\nTables go to standard output, and progress to standard error.\n"
           "Results are JSON Lines, with a record for each trial.\n.SH COMMANDS\n",
           version);
    for (size_t i = 0; i < count; i++) {
        const struct command *command = commands[i];
        printf(".SS gclab %s ", command->name);
        print_text(command->operands ? command->operands : "");
        print_text(command->summary);
        puts(".PP\n.nf");
        print_text(command->details);
        puts(".fi");
        options_print_help(command->options, print_option);
        puts(".PP\nExample:\n.EX");
        print_text(command->example);
        puts(".EE");
    }
    puts(
        ".SH EXIT STATUS\n0 for success; 1 if a trial or check failed, or a regression was found;\n"
        "2 for wrong usage or unusable input.\n"
        ".SH SEE ALSO\nThe full manual, in\n.IR share/doc/gclab/docs .");
}
