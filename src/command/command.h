/* What a command is, and how its words are parsed. The command line and job files share this. */
#ifndef RF_COMMAND_COMMAND_H
#define RF_COMMAND_COMMAND_H

#include "comm/context.h"
#include "model/metadata.h"

#include <stdio.h>

typedef enum {
    RF_VALUE_PLAIN,
    RF_VALUE_INPUT_PATH,
    RF_VALUE_OUTPUT_PATH,
    RF_VALUE_TIME_OR_INPUT_PATH,
} rf_value_role;

typedef struct {
    const char *name;  /* without its dashes */
    const char *value; /* as the help calls it; NULL for a switch */
    const char *help;
    char letter; /* may be 0 */
    rf_value_role role;
    bool may_repeat; /* every value counts, not only the last */
    bool is_rare;    /* the help lists it after the common options */
} rf_option;

/* The strings are those of the words that were parsed. */
typedef struct {
    const char **operands;
    size_t operand_count;
    rf_metadata options; /* by name, in the order given; a switch has the value "" */
    char *line;          /* the whole command, quoted for a shell */
} rf_arguments;

typedef struct rf_command rf_command;

/* One run of a command. */
typedef struct {
    rf_context context;
    const rf_arguments *arguments;
    FILE *out;                         /* for results; NULL on all processes but the first */
    const rf_command *const *commands; /* all of them, ending in NULL */
} rf_call;

struct rf_command {
    const char *name;
    const char *operands; /* as the usage line shows them */
    const char *summary;  /* one line */
    const char *details;  /* for its own help; may be NULL */
    const char *examples;
    void (*print_more_help)(FILE *out); /* may be NULL */

    /* Ends in NULL. Each group ends in an option without a name. */
    const rf_option *const *option_groups;

    size_t min_operands;
    const char *separator;         /* an operand that is no input; may be NULL */
    bool takes_operands_literally; /* the tags of the store are not replaced by files */
    bool never_starts_mpi;         /* each launched task runs it alone */
    bool may_write_gzip;           /* its check tells whether the output may be NAME.gz */
    bool is_no_step;               /* a job file cannot use it */

    /* May be NULL. The file that it writes beside `output`, which the caller frees, or NULL. */
    char *(*name_companion)(const char *output);

    /* May be NULL. Checks the options' values without touching any file. */
    bool (*check)(const rf_arguments *arguments, rf_error *error);

    /* Collective. Runs the command, and succeeds or fails on all processes alike. */
    bool (*run)(const rf_call *call, rf_error *error);
};

/*
 * These look up a command or an option. If there is none, they return NULL with a usage error that
 * suggests the nearest name.
 */
const rf_command *rf_command_find(const rf_command *const *commands, const char *name,
                                  rf_error *error);
const rf_option *rf_command_find_option(const rf_command *command, const char *name,
                                        rf_error *error);

/*
 * Parses the words after the command's name, then checks them unless they ask for help. Names are
 * never abbreviated, so that new options break no script. The caller releases `arguments` in any
 * case.
 */
bool rf_arguments_parse(rf_arguments *arguments, const rf_command *command,
                        const char *const *words, size_t word_count, rf_error *error);
void rf_arguments_release(rf_arguments *arguments);

/* The option's last value, or NULL. */
const char *rf_argument(const rf_arguments *arguments, const char *name);

#endif
