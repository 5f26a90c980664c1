/* The texts of --help, made from the tables of commands and formats. */
#ifndef RF_CLI_HELP_H
#define RF_CLI_HELP_H

#include "command/command.h"

void rf_help_print_overview(const rf_command *const *commands, FILE *out);
void rf_help_print_command(const rf_command *command, FILE *out);

#endif
