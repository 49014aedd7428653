/* The manual page, made from the same tables as the help. */
#ifndef GCLAB_CLI_MANUAL_H
#define GCLAB_CLI_MANUAL_H

#include "cli/command.h"

void manual_print_page(const struct command *const *commands, size_t count, const char *version);

#endif
