/* The actions of `rankfold store`. */
#ifndef RF_CLI_STORE_ACTIONS_H
#define RF_CLI_STORE_ACTIONS_H

#include "command/command.h"
#include "model/table.h"
#include "store/store.h"

typedef struct {
    const rf_call *call;      /* of one process */
    rf_store store;           /* open, unless the action does that itself */
    const char *const *words; /* the operands after the action's name */
    size_t word_count;
} rf_store_call;

static inline const char *rf_store_option(const rf_store_call *self, const char *name)
{
    return rf_argument(self->call->arguments, name);
}

/* Prints in the style of --format, and releases the table. */
bool rf_store_print(const rf_store_call *self, rf_table *table, rf_error *error);

bool rf_store_action_config(rf_store_call *self, rf_error *error);
bool rf_store_action_log(rf_store_call *self, rf_error *error);
bool rf_store_action_check(rf_store_call *self, rf_error *error);

#endif
