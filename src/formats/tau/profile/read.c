#include "formats/tau/profile/tau_profile.h"

#include "base/memory.h"
#include "base/stop.h"
#include "formats/common/rank_labels.h"
#include "formats/common/read_ahead.h"
#include "formats/common/sources.h"
#include "formats/tau/common/tau_location.h"
#include "formats/tau/profile/parse.h"
#include "formats/tau/profile/write.h"
#include "io/path.h"

/* One of a location's files: there is one for each metric. */
typedef struct {
    const rf_source *source;
    rf_file_buffer content;
    rf_tau_header header;
} metric_file;

typedef struct {
    rf_profile *profile;
    rf_tau_rows *rows;
    rf_tau_parser *parser;
    metric_file *files;
    size_t file_capacity;
    rf_strings metric_folders; /* of the whole run */
} reader;

static rf_claim claim_name(const char *path)
{
    rf_span name = rf_span_of(rf_path_base(path));
    rf_claim claim = {.preference = RF_PREFER_PROFILES};

    rf_span_drop_suffix(&name, ".gz");
    if (rf_span_skip(&name, "profile.") && rf_tau_location_parse(name, &claim)) {
        return claim;
    }
    return (rf_claim){0};
}

static bool has_header(rf_span text)
{
    rf_tau_header header;

    return rf_tau_parse_header(text, &header);
}

/* A dump from the middle of a run, or a renamed file. */
static rf_claim claim_content(const char *path, rf_span start)
{
    rf_span name = rf_span_of(rf_path_base(path));
    rf_claim claim = rf_claim_without_rank(RF_PREFER_PARTIAL_PROFILES);
    rf_span skipped;

    if (!rf_rank_labels_matches(start, has_header)) {
        return (rf_claim){0};
    }
    while (rf_span_next_field(&name, ".", &skipped) && !rf_tau_location_parse(name, &claim)) {
        /* The prefix may have dots of its own. */
    }
    return claim;
}

static bool claims_subdirectory(const char *name)
{
    return rf_span_starts_with(rf_span_of(name), RF_TAU_METRIC_FOLDER);
}

/* The name of the MULTI__ folder that holds the file, or nothing. */
static rf_span metric_folder_of(const rf_source *source)
{
    rf_span folder = rf_span_between(source->path, rf_path_base(source->path));

    if (folder.length > 0) {
        folder.length--;
    }
    const char *slash = rf_span_find_last(folder, "/");

    folder = rf_span_between(slash ? slash + 1 : folder.start, rf_span_end(folder));
    return source->was_listed && rf_span_starts_with(folder, RF_TAU_METRIC_FOLDER) ? folder
                                                                                   : rf_span_of("");
}

/* Returns whether the location has a file in every metric's folder. */
static bool report_missing_metrics(reader *self, rf_sources files)
{
    rf_span own = metric_folder_of(files.items);
    bool has_all = true;

    for (size_t i = 0; own.length > 0 && i < self->metric_folders.count; i++) {
        const char *folder = self->metric_folders.items[i].start;
        bool is_there = false;

        for (size_t file = 0; file < files.count; file++) {
            is_there |= rf_span_is(metric_folder_of(&files.items[file]), folder);
        }
        if (!is_there) {
            const char *other = files.items->path;
            char *path = rf_text_format("%.*s%s/%s", (int)(own.start - other), other, folder,
                                        rf_path_base(other));

            rf_inputs_add(&self->profile->inputs,
                          (rf_input){path, rf_format_tau_profile.name, -1, RF_INPUT_MISSING,
                                     "this thread has files for other metrics"});
            free(path);
            has_all = false;
        }
    }
    return has_all;
}

static bool load_file(reader *self, const rf_source *source, metric_file *file)
{
    rf_inputs *inputs = &self->profile->inputs;
    rf_error damage;

    file->source = source;
    if (!rf_rank_labels_load_unlabelled(&file->content, source->path, &damage)) {
        rf_source_report(source, RF_INPUT_UNREADABLE, damage.message, inputs);
    } else if (file->content.bytes.length == 0) {
        rf_source_report(source, RF_INPUT_EMPTY, "the run may have been killed", inputs);
    } else if (!rf_tau_parse_header(file->content.bytes, &file->header)) {
        rf_source_report(source, RF_INPUT_UNREADABLE,
                         "line 1: expected 'N templated_functions', as a TAU profile starts",
                         inputs);
    } else if (file->header.rest.length == 0) {
        rf_source_report(source, RF_INPUT_CUT, "line 1: ends early; kept no rows", inputs);
    } else {
        return true;
    }
    return false;
}

/* Returns how many of the files could be loaded. */
static size_t load_files(reader *self, rf_sources files)
{
    size_t loaded = 0;

    if (self->file_capacity < files.count) {
        self->files = rf_reallocate(self->files, files.count, sizeof *self->files);
        while (self->file_capacity < files.count) {
            self->files[self->file_capacity++] = (metric_file){0};
        }
    }
    for (size_t i = 0; i < files.count; i++) {
        loaded += load_file(self, &files.items[i], &self->files[loaded]);
    }
    return loaded;
}

/* Returns which of the files holds wall time. */
static size_t define_metrics(reader *self, size_t count, uint32_t *ids)
{
    rf_profile *profile = self->profile;
    const char **names = rf_allocate(count, sizeof *names);

    for (size_t i = 0; i < count; i++) {
        names[i] = rf_strings_keep(&profile->strings, self->files[i].header.metric);
    }
    size_t time = rf_tau_choose_time(names, count);

    for (size_t i = 0; i < count; i++) {
        bool is_time = time < count && names[i] == names[time];

        ids[i] = is_time ? rf_metrics_add_time(&profile->metrics)
                         : rf_metrics_add(&profile->metrics, rf_span_of(names[i]),
                                          rf_tau_metric_unit(names[i]), RF_METRIC_TOTAL);
    }
    free(names);
    return time;
}

static bool check_metrics_differ(const reader *self, const uint32_t *ids, size_t count,
                                 rf_error *error)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (ids[i] == ids[j]) {
                return rf_inputs_fail_same_metric(error, self->files[j].source->path,
                                                  self->files[i].source->path,
                                                  self->profile->metrics.items[ids[i]].name);
            }
        }
    }
    return true;
}

/* The cells start with time, as an estimated tree is split by the first metric. */
static void move_to_front(reader *self, uint32_t *ids, size_t position)
{
    metric_file file = self->files[position];
    uint32_t id = ids[position];

    self->files[position] = self->files[0];
    ids[position] = ids[0];
    self->files[0] = file;
    ids[0] = id;
}

static void parse_files(reader *self, size_t count, bool has_time, rf_location *location)
{
    rf_tau_rows_begin(self->rows, count);
    for (size_t i = 0; i < count; i++) {
        metric_file *file = &self->files[i];
        rf_tau_column column = {i, has_time && i == 0 ? RF_TAU_TICKS_PER_SECOND : 1, i == 0};
        rf_error damage;
        bool is_whole = rf_tau_parse_body(self->parser, &file->content, file->header, column,
                                          location, &damage);

        rf_source_report(file->source, is_whole ? RF_INPUT_OK : RF_INPUT_CUT,
                         is_whole ? NULL : damage.message, &self->profile->inputs);
        location->facts.complete &= is_whole;
    }
    rf_tau_rows_finish(self->rows, location);
}

static bool read_location(reader *self, rf_sources files, rf_error *error)
{
    rf_claim claim = files.items->claim;
    size_t count = load_files(self, files);
    uint32_t *ids = rf_allocate(count, sizeof *ids);
    size_t time = define_metrics(self, count, ids);
    bool ok = check_metrics_differ(self, ids, count, error);

    if (time < count) {
        move_to_front(self, ids, time);
    }
    rf_location *location = rf_profile_add_location(self->profile, RF_MAX(claim.rank, 0),
                                                    claim.thread, files.items->path, ids, count);

    location->facts.complete = report_missing_metrics(self, files) && count == files.count;
    parse_files(self, count, time < count, location);
    free(ids);
    return ok;
}

static void release_reader(reader *self)
{
    for (size_t i = 0; i < self->file_capacity; i++) {
        rf_file_buffer_release(&self->files[i].content);
    }
    free(self->files);
    rf_tau_parser_destroy(self->parser);
    rf_tau_rows_destroy(self->rows);
    rf_strings_release(&self->metric_folders);
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    rf_partition share = rf_sources_scatter(context->comm, sources);
    reader self = {.profile = profile, .rows = rf_tau_rows_create(profile)};
    rf_read_ahead ahead = {0};
    bool ok = true;

    self.parser = rf_tau_parser_create(profile, self.rows);
    for (size_t i = 0; i < sources.count; i++) {
        rf_span folder = metric_folder_of(&sources.items[i]);

        if (folder.length > 0) {
            rf_strings_add(&self.metric_folders, folder);
        }
    }
    rf_sources_report_gaps(context, sources, "profile.", ".0.0", &profile->inputs);
    for (size_t first = share.first; ok && first < share.end;) {
        size_t end = rf_sources_location_end(sources, first);
        rf_partition due = rf_read_ahead_due(&ahead, (rf_partition){first, share.end});

        for (size_t i = due.first; i < due.end; i++) {
            rf_read_ahead_announce(sources.items[i].path);
        }
        ok = rf_stop_may_continue(error) &&
             read_location(&self, (rf_sources){sources.items + first, end - first}, error);
        rf_progress(context->log, (double)(end - share.first), (double)(share.end - share.first));
        first = end;
    }
    release_reader(&self);
    return ok;
}

const rf_format rf_format_tau_profile = {
    .name = "tau-profile",
    .description = "TAU profiles: profile.N.C.T, MULTI__*/",
    .claim_name = claim_name,
    .claim_content = claim_content,
    .claims_subdirectory = claims_subdirectory,
    .read_profile = read_profile,
    .output_kind = RF_OUTPUT_DIRECTORY,
    .write_profile = rf_tau_profile_write,
};
