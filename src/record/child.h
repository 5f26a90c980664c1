/* Runs a program without a shell, passing on signals, and waits for it. */
#ifndef RF_RECORD_CHILD_H
#define RF_RECORD_CHILD_H

#include "base/words.h"
#include "io/file.h"
#include "model/metadata.h"

#include <sys/resource.h>

typedef struct {
    rf_words words;
    rf_words environment; /* NAME=VALUE, beside this process's own */
    const rf_file *out;   /* NULL for this process's own */
    const rf_file *errors;
    bool is_wrapper; /* signals are meant for the program that it starts */
} rf_child;

void rf_child_release(rf_child *child);

typedef struct {
    int exit_status; /* 128 + the signal, if one ended it */
    int signal;      /* or 0 */
    bool was_asked_to_stop;
    double seconds;
    struct rusage usage;
} rf_ending;

/* Fails only if it cannot be started, and then with the status that a shell would give. */
bool rf_child_run(const rf_child *child, rf_ending *ending, rf_error *error);

#endif
