/*
 * What one file says about one rank: samples by thread, event and stack. Every sampled format is
 * parsed into this. The tallies of the pieces of a file add up to that of the whole file.
 */
#ifndef RF_FORMATS_SAMPLES_COMMON_SAMPLE_TALLY_H
#define RF_FORMATS_SAMPLES_COMMON_SAMPLE_TALLY_H

#include "model/profile.h"

/* The group of the regions that stand for a thread's command, at the root of its stacks. */
#define RF_COMMAND_GROUP "command"

typedef struct {
    int64_t pid; /* -1 if unknown, as is the tid */
    int64_t tid;
    const char *application;
    double first_time; /* of its samples, in seconds; NaN if unknown */
    double last_time;
} rf_sample_tally_thread;

/* The samples of one thread and event whose stack ends at `node`. */
typedef struct {
    uint32_t thread;
    uint32_t event;
    uint32_t node;
    double samples;
    double periods; /* 0 if the file gives none */
} rf_sample_tally_count;

/* All zeros is an empty tally. */
typedef struct {
    rf_regions regions;
    rf_tree tree;
    rf_tree_kind tree_kind;
    rf_strings events;

    rf_strings thread_keys; /* one for each of `threads` */
    rf_sample_tally_thread *threads;
    size_t thread_capacity;

    rf_map series;     /* numbers each pair of thread and event */
    rf_map count_keys; /* that number and a node, for each of `counts` */
    rf_sample_tally_count *counts;
    size_t count_capacity;

    rf_table samples; /* see model/samples.h; an annotated listing has nothing else */
    rf_metadata metadata;
    rf_strings strings;

    size_t fault_count;
    const char *first_fault; /* its place and cause */
    const char *remark;      /* for the list of inputs, if there is no fault; may be NULL */
} rf_sample_tally;

void rf_sample_tally_release(rf_sample_tally *tally);

/* The id of the thread, new or not. */
uint32_t rf_sample_tally_add_thread(rf_sample_tally *tally, int64_t pid, int64_t tid,
                                    const char *application);
void rf_sample_tally_note_time(rf_sample_tally *tally, uint32_t thread, double seconds);

void rf_sample_tally_add(rf_sample_tally *tally, rf_sample_tally_count count);
void rf_sample_tally_add_setting(rf_sample_tally *tally, const char *key, rf_span value);

/* Records that something could not be read. Call it in the order of the file. */
void rf_sample_tally_fault(rf_sample_tally *tally, const char *format, ...) RF_PRINTF(2, 3);

bool rf_sample_tally_is_empty(const rf_sample_tally *tally);

/* Merging adds a later piece of the same file. Metadata is that of the first piece. */
void rf_sample_tally_pack(const rf_sample_tally *tally, rf_buffer *out);
void rf_sample_tally_merge(rf_sample_tally *tally, rf_span packed);

#endif
