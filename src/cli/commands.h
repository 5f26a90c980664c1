/* The commands. A new one is a file in this folder, a line here and a row in commands.c. */
#ifndef RF_CLI_COMMANDS_H
#define RF_CLI_COMMANDS_H

#include "command/command.h"

extern const rf_command rf_command_summarize;
extern const rf_command rf_command_record;
extern const rf_command rf_command_show;
extern const rf_command rf_command_report;
extern const rf_command rf_command_info;
extern const rf_command rf_command_dump;
extern const rf_command rf_command_diff;
extern const rf_command rf_command_scaling;
extern const rf_command rf_command_predict;
extern const rf_command rf_command_store;
extern const rf_command rf_command_merge;
extern const rf_command rf_command_cluster;
extern const rf_command rf_command_convert;
extern const rf_command rf_command_export;
extern const rf_command rf_command_run;
extern const rf_command rf_command_submit;

/* In the order of the help, ending in NULL. */
extern const rf_command *const rf_commands[];

#endif
