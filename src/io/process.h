/* Starts another program, without a shell. */
#ifndef RF_IO_PROCESS_H
#define RF_IO_PROCESS_H

#include "io/file.h"

#include <signal.h>
#include <sys/types.h>

/* What is NULL is inherited from this process. */
typedef struct {
    const char *const *words;       /* the program and its arguments; ends in NULL */
    const char *const *environment; /* NAME=VALUE, beside the inherited ones; ends in NULL */
    const rf_file *input;
    const rf_file *output;
    const rf_file *errors;
    const sigset_t *blocked_signals;
} rf_process_request;

/*
 * Returns the id of the new process, which is killed if this one dies. On failure it returns 0,
 * and the error has the status that a shell would give.
 */
pid_t rf_process_start(const rf_process_request *request, rf_error *error);

/* Fails as rf_process_start() would for a program that is missing or not executable. */
bool rf_process_check_program(const char *name, rf_error *error);

/* Waits for the process to end, and returns whether its exit status was 0. */
bool rf_process_wait(pid_t process);

#endif
