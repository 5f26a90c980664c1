/* The manual page, made from the tables of commands and formats. */
#ifndef RF_CLI_MANUAL_H
#define RF_CLI_MANUAL_H

#include "pipeline/command.h"

void rf_print_manual(const rf_command *const *commands, FILE *out);

#endif
