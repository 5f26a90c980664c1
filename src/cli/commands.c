#include "cli/commands.h"

/* clang-format off */
const rf_command *const rf_commands[] = {
    &rf_command_summarize,
    &rf_command_show,
    &rf_command_report,
    &rf_command_info,
    &rf_command_dump,
    &rf_command_diff,
    &rf_command_scaling,
    &rf_command_predict,
    &rf_command_merge,
    &rf_command_convert,
    &rf_command_export,
    &rf_command_cluster,
    &rf_command_run,
    &rf_command_submit,
    &rf_command_record,
    &rf_command_store,
    NULL,
};
/* clang-format on */
