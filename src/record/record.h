/* Runs one rank of a command under a measuring tool, and leaves files that can be summarized. */
#ifndef RF_RECORD_RECORD_H
#define RF_RECORD_RECORD_H

#include "base/log.h"
#include "record/tool.h"

typedef struct {
    const rf_tool *tool;
    const char *const *command;  /* ends in NULL */
    const rf_metadata *options;  /* the tool finds its own among them */
    const rf_metadata *settings; /* for the configuration, beside what is found out here */
    const char *directory;
    bool force; /* replace an earlier recording */

    /* Either makes a subdirectory for each run. */
    const int32_t *threads;
    size_t thread_count;
    int32_t repeats;       /* 0 if none were asked for */
    int32_t repeat_number; /* instead: make only this one of the repeats; or 0 */

    /*
     * If this is not NULL, each run is started with these words: a launcher, then `rankfold record`
     * and its options.
     */
    const rf_words *launch;
} rf_record_request;

/*
 * Stops after a run that failed. `ending` is that of the last run, even if this fails because the
 * tool measured nothing.
 */
bool rf_record(const rf_record_request *request, rf_log *log, rf_ending *ending, rf_error *error);

#endif
