/* The manual page, made from the tables of commands and formats. */
#ifndef RF_CLI_MANUAL_H
#define RF_CLI_MANUAL_H

#include "command/command.h"

void rf_manual_print(const rf_command *const *commands, FILE *out);

#endif
