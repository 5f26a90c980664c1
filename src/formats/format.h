/* What a file format offers. Each has a folder that defines one of these, and a row in table.c. */
#ifndef RF_FORMATS_FORMAT_H
#define RF_FORMATS_FORMAT_H

#include "comm/context.h"
#include "io/output.h"
#include "model/event_counts.h"
#include "model/summary.h"
#include "model/trace.h"

/* A directory often holds one run several times over. Only its most preferred files are read. */
typedef enum {
    RF_UNCLAIMED,
    RF_PREFER_RANK_TRACES,
    RF_PREFER_MERGED_TRACES,
    RF_PREFER_CUBE_PROFILES, /* profile.cubex */
    RF_PREFER_PROFILES,
    RF_PREFER_MERGED_PROFILES,
    RF_PREFER_SNAPSHOTS,
    RF_PREFER_PACKED_PROFILES,
    RF_PREFER_CUBE_REPORTS,     /* what Scalasca derives, such as scout.cubex */
    RF_PREFER_PARTIAL_PROFILES, /* such as dumps from the middle of a run */
    RF_PREFER_VIEWER_TRACES,    /* which are often converted from the files beside them */
    RF_PREFER_SUMMARIES,
} rf_preference;

/* A format's verdict on a file. All zeros means that the file is not of this format. */
typedef struct {
    rf_preference preference;
    bool is_companion; /* only describes another file, as a table of names does */
    int32_t rank;      /* from the file's name, or -1 */
    int32_t thread;
} rf_claim;

static inline rf_claim rf_claim_without_rank(rf_preference preference)
{
    return (rf_claim){preference, false, -1, 0};
}

typedef struct {
    const char *path;
    uint64_t bytes;
    const struct rf_format *format;
    rf_claim claim;
    bool was_listed; /* found in a directory, not named by the user */
} rf_source;

/* The files of one format, by rank, thread and path. The same on every process. */
typedef struct {
    const rf_source *items;
    size_t count;
} rf_sources;

/* How much of a file's start, inflated if it is gzip, claim_content() sees. */
enum { RF_SNIFF_BYTES = 16384 };

/* Any function may be NULL. Those that take a context are collective. */
typedef struct rf_format {
    const char *name; /* for --from and --to */
    const char *description;

    /* Content is looked at only if no format claims the name. */
    rf_claim (*claim_name)(const char *path);
    rf_claim (*claim_content)(const char *path, rf_span start);
    bool (*claims_subdirectory)(const char *name);
    bool is_a_tar_file; /* no other format is offered the content of one */

    /*
     * Local and quick. Fails if nothing can be read from `source`, which is one of a directory's
     * `files`, in any order. If this is NULL, claim_content() decides.
     */
    bool (*probe)(rf_sources files, const rf_source *source, rf_error *cause);

    /*
     * This is for text that may lie anywhere in a log. It returns whether a piece of a log holds
     * such text.
     */
    bool (*recognises)(rf_span text);

    /*
     * For a format that is only written, this shell pattern matches its files, so that an error can
     * explain why they are not read.
     */
    const char *usual_name;

    /*
     * Any job's log may hold this format. Beside other formats, its files are therefore read only
     * if they fit the run.
     */
    bool lies_in_logs;

    /*
     * Adds this process's part of the locations, and lists each file in profile->inputs. Damage is
     * salvaged and listed, and is no error. The caller agrees on the result.
     */
    bool (*read_profile)(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error);

    /* Fills an empty trace, which the caller releases even on failure. The caller agrees. */
    bool (*open_trace)(const rf_context *context, rf_sources sources, rf_trace *trace,
                       rf_error *error);

    /* `path` is an empty file or directory, which the caller renames after agreeing. */
    rf_output_kind output_kind;
    bool (*write_profile)(const rf_context *context, const rf_summary *summary, const char *path,
                          rf_error *error);
    bool writes_gzip;        /* always, or if the name ends in .gz */
    bool favours_one_metric; /* the summary's `shown_metric` */

    /* The tree's statistics need not be gathered on the first process. */
    bool writes_tree_in_ranges;

    /*
     * `path` is as above. The trace's stacks are balanced, and its time never steps back unless
     * `holds_steps_back`. Its ranks may have gaps, and a message's peer may have no location.
     * Counts each event that it keeps as written, once however often it streams a location.
     */
    bool (*write_trace)(const rf_context *context, rf_trace *trace, const char *path,
                        rf_event_counts *event_counts, rf_error *error);
    bool holds_steps_back;
    bool holds_tasks;  /* each has its own stack; otherwise calls are split at task switches */
    bool draws_arrows; /* both ends of a message then have its id as their `request` */
    uint64_t max_events_for_viewer;     /* 0 if its viewers stream */
    const struct rf_format *compressed; /* the same with --compress */

    /*
     * Whether a file is part of an output directory, given its path below that. If this is NULL,
     * claim_name() and claims_subdirectory() decide.
     */
    bool (*writes_file)(const char *name);
} rf_format;

/* All formats, ending in NULL. Earlier ones claim a file first. */
extern const rf_format *const rf_formats[];

bool rf_format_can_read(const rf_format *format);
bool rf_format_can_write(const rf_format *format);

/* Appends the names of the formats that pass `test`, joined by commas. */
void rf_formats_print(bool (*test)(const rf_format *format), rf_buffer *out);

/* The format of that name that passes `test`; otherwise NULL and a usage error about `option`. */
const rf_format *rf_format_find(const char *name, bool (*test)(const rf_format *format),
                                const char *option, rf_error *error);

/* Whether the file lies in a subdirectory that `format`, which may be NULL, claims. */
bool rf_format_owns_folder_of(const rf_format *format, const char *path);

#endif
