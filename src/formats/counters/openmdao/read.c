#include "formats/counters/openmdao/openmdao.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/stop.h"
#include "formats/common/local_number.h"
#include "formats/common/rank_labels.h"
#include "formats/common/sources.h"
#include "io/file.h"
#include "io/file_buffer.h"
#include "io/gz_reader.h"
#include "io/path.h"

#include <assert.h>
#include <math.h>

#define NAMES_PREFIX "funcs_"

enum { RECORDS_PER_READ = 16384 };

/* One finished call. */
typedef struct {
    float elapsed;
    float overhead; /* the wrapper's time before the call, which lands in the caller */
    float start;    /* too coarse to use */
    uint32_t id;
} record;

typedef struct {
    uint32_t node;
    uint32_t parent; /* a call path, or RF_NONE */
    double calls;
    double elapsed;
    double overhead;
    double child_calls;
    double child_elapsed;
    double child_overhead;
} call_path;

/* One rank. Parents come before their children. */
typedef struct {
    rf_profile *profile;
    call_path *paths;
    size_t count;
    size_t capacity;
    rf_map by_node;
    rf_map by_id;
    double total; /* the time for which profiling was on, or NaN */
} rank_reader;

static rf_span plain_name_of(const char *path)
{
    rf_span name = rf_span_of(rf_path_base(path));

    rf_span_drop_suffix(&name, ".gz");
    return name;
}

/* Either of a rank's files may be gzipped. The caller frees the result. */
static char *find_beside(const char *path, const char *prefix, rf_span name)
{
    char *plain_name = rf_text_format("%s%.*s", prefix, (int)name.length, name.start);
    char *plain = rf_path_beside(path, plain_name);
    char *packed = rf_text_format("%s.gz", plain);
    bool is_packed = !rf_path_exists(plain) && rf_path_exists(packed);

    free(plain_name);
    free(is_packed ? plain : packed);
    return is_packed ? packed : plain;
}

/* `gzip -k` leaves both. */
static bool has_plain_twin(const char *path)
{
    rf_span name = plain_name_of(path);

    if (*rf_span_end(name) == '\0') {
        return false;
    }
    char *plain = rf_span_copy(rf_span_between(path, rf_span_end(name)));
    bool exists = rf_path_exists(plain);

    free(plain);
    return exists;
}

static rf_claim claim_name(const char *path)
{
    rf_span name = plain_name_of(path);
    const char *dot = rf_span_find_last(name, ".");
    rf_claim claim = rf_claim_without_rank(has_plain_twin(path) ? RF_PREFER_PACKED_PROFILES
                                                                : RF_PREFER_PROFILES);
    bool has_rank =
        dot && rf_number_parse_index(rf_span_between(dot + 1, rf_span_end(name)), &claim.rank);

    claim.is_companion = rf_span_skip(&name, NAMES_PREFIX);
    if (has_rank &&
        (claim.is_companion || rf_span_is(rf_span_between(name.start, dot), "prof_raw"))) {
        return claim;
    }
    char *names_name = rf_text_format(NAMES_PREFIX "%s", rf_path_base(path));
    char *names_path = rf_path_beside(path, names_name);
    bool has_names = rf_path_exists(names_path);

    free(names_name);
    free(names_path);
    claim.is_companion = false;
    return has_names ? claim : (rf_claim){0};
}

static call_path *path_at(const rank_reader *self, uint32_t path)
{
    assert(self->paths && path < self->count);
    return &self->paths[path];
}

static uint32_t add_path(rank_reader *self, rf_span frames)
{
    uint32_t path = RF_NONE;

    for (rf_span frame; rf_span_next_field(&frames, ",", &frame);) {
        uint32_t parent = path;
        uint32_t node = rf_tree_child(&self->profile->tree,
                                      parent == RF_NONE ? RF_NONE : path_at(self, parent)->node,
                                      rf_regions_add(&self->profile->regions, frame));

        path = rf_map_get(&self->by_node, node);
        if (path == RF_NONE) {
            path = (uint32_t)self->count++;
            RF_RESERVE(self->paths, self->capacity, self->count);
            self->paths[path] = (call_path){.node = node, .parent = parent};
            rf_map_put(&self->by_node, node, path);
        }
    }
    return path;
}

/* "PATH ID" or "SECONDS @total". A path may hold blanks. */
static bool parse_name_line(rank_reader *self, rf_span line)
{
    const char *blank = rf_span_find_last(line, " ");
    int32_t id;

    if (!blank) {
        return false;
    }
    rf_span left = rf_span_trim(rf_span_between(line.start, blank));
    rf_span right = rf_span_between(blank + 1, rf_span_end(line));

    if (rf_span_is(right, "@total")) {
        return rf_local_number_parse(left, &self->total);
    }
    /* Ids count from 0. A repeated id is the start of a longer one that was cut. */
    if (!rf_number_parse_index(right, &id) || (self->count == 0 && id != 0) ||
        !isnan(self->total) || rf_map_get(&self->by_id, (uint64_t)id) != RF_NONE) {
        return false;
    }
    rf_map_put(&self->by_id, (uint64_t)id, add_path(self, left));
    return true;
}

static rf_input_state read_names(rank_reader *self, const char *path, int64_t *bytes,
                                 rf_error *damage)
{
    rf_file_buffer content = {0};
    rf_input_state state = RF_INPUT_OK;

    if (!rf_path_exists(path)) {
        rf_error_set(damage, RF_FAILED,
                     "it is written at exit, so the run was probably killed; "
                     "without it the calls have no names");
        return RF_INPUT_MISSING;
    }
    if (!rf_rank_labels_load_unlabelled(&content, path, damage)) {
        rf_file_buffer_release(&content);
        return RF_INPUT_UNREADABLE;
    }
    *bytes = (int64_t)content.bytes.length;
    for (rf_span rest = content.bytes, line; rf_span_next_line(&rest, &line);) {
        line = rf_span_trim(line);
        /* Other text may come before the first name and after the total. */
        bool is_in_table = self->count > 0 && isnan(self->total);

        if (line.length > 0 && !parse_name_line(self, line) && is_in_table &&
            state == RF_INPUT_OK) {
            rf_error_set(damage, RF_FAILED, "line %zu: expected a call path and a new id",
                         rf_span_line_of(content.bytes, line.start));
            state = RF_INPUT_CUT;
        }
    }
    if (state == RF_INPUT_OK && isnan(self->total)) {
        rf_error_set(damage, RF_FAILED, "ends without its @total line");
        state = *bytes > 0 ? RF_INPUT_CUT : RF_INPUT_EMPTY;
    }
    rf_file_buffer_release(&content);
    return state;
}

static void swap_bytes(record *records, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t words[4];

        memcpy(words, &records[i], sizeof words);
        for (size_t word = 0; word < RF_COUNT_OF(words); word++) {
            words[word] = __builtin_bswap32(words[word]);
        }
        memcpy(&records[i], words, sizeof words);
    }
}

static bool is_plausible(const rank_reader *self, record call)
{
    return rf_map_get(&self->by_id, call.id) != RF_NONE && isfinite(call.elapsed) &&
           isfinite(call.overhead) && fabsf(call.elapsed) < 1e8F && fabsf(call.overhead) < 1e8F;
}

/* The file has the writer's byte order: take the one in which more records make sense. */
static bool is_swapped(const rank_reader *self, const record *records, size_t count)
{
    int64_t votes = 0;

    for (size_t i = 0; i < count; i++) {
        record swapped = records[i];

        swap_bytes(&swapped, 1);
        votes += is_plausible(self, swapped) - is_plausible(self, records[i]);
    }
    return votes > 0;
}

/* Returns how many records it could not use. */
static size_t add_records(rank_reader *self, const record *records, size_t count)
{
    size_t unusable = 0;

    for (size_t i = 0; i < count; i++) {
        if (!is_plausible(self, records[i])) {
            unusable++;
            continue;
        }
        call_path *path = path_at(self, rf_map_get(&self->by_id, records[i].id));

        path->calls++;
        path->elapsed += records[i].elapsed;
        path->overhead += records[i].overhead;
    }
    return unusable;
}

static bool sum_records(rank_reader *self, const rf_file *file, size_t *unusable, rf_error *damage)
{
    record *records = rf_allocate_pages(RECORDS_PER_READ * sizeof *records);
    uint64_t total = file->bytes / sizeof *records;
    bool swapped = false;
    bool ok = true;

    for (uint64_t done = 0; ok && done < total; done += RECORDS_PER_READ) {
        size_t count = RF_MIN(RECORDS_PER_READ, total - done);

        ok = rf_file_read(file, done * sizeof *records, records, count * sizeof *records, damage);
        if (ok) {
            swapped = done == 0 ? is_swapped(self, records, count) : swapped;
            swap_bytes(records, swapped ? count : 0);
            *unusable += add_records(self, records, count);
        }
    }
    free(records);
    return ok;
}

/* Goes by the name, as a record may start like a gzip stream. */
static bool open_records(const char *path, rf_file *file, const char **breakage, rf_error *damage)
{
    rf_gz_reader input;

    if (!rf_span_ends_with(rf_span_of(path), ".gz")) {
        return rf_file_open(file, path, damage);
    }
    bool ok = rf_gz_reader_open(&input, path, damage) && rf_file_open_scratch(file, damage) &&
              rf_gz_reader_copy(&input, file, damage);

    *breakage = input.damage;
    rf_gz_reader_close(&input);
    return ok;
}

static rf_input_state read_records(rank_reader *self, const rf_source *source, rf_error *damage)
{
    size_t unusable = 0;
    size_t unfinished = 0;
    const char *breakage = NULL;
    rf_file file = {0};
    bool ok = open_records(source->path, &file, &breakage, damage) &&
              sum_records(self, &file, &unusable, damage);
    uint64_t bytes = file.bytes;

    rf_file_close(&file);
    if (!ok) {
        return RF_INPUT_UNREADABLE;
    }
    for (size_t i = 0; i < self->count; i++) {
        unfinished += self->paths[i].calls == 0;
    }
    if (breakage) {
        rf_error_set(damage, RF_FAILED, "%s", breakage);
    } else if (bytes % sizeof(record) != 0) {
        rf_error_set(damage, RF_FAILED, "ends inside a record, at byte %llu",
                     (unsigned long long)bytes);
    } else if (unfinished > 0) {
        rf_error_set(damage, RF_FAILED,
                     "no call of %zu path%s returned; an exception or a cut file", unfinished,
                     rf_plural(unfinished));
    } else if (unusable > 0) {
        rf_error_set(damage, RF_FAILED, "skipped %zu record%s of calls without a name", unusable,
                     rf_plural(unusable));
    } else {
        return RF_INPUT_OK;
    }
    return bytes > 0 ? RF_INPUT_CUT : RF_INPUT_EMPTY;
}

static void store_values(rank_reader *self, rf_location *location)
{
    rf_values *values = &location->tree;

    rf_values_add_overhead(values);
    for (size_t i = self->count; i-- > 0;) {
        call_path *path = &self->paths[i];

        if (path->calls == 0) {
            /* It never returned, but lasted at least as long as its children. */
            path->elapsed = path->child_elapsed + path->child_overhead;
        }
        if (path->parent != RF_NONE) {
            self->paths[path->parent].child_calls += path->calls;
            self->paths[path->parent].child_elapsed += path->elapsed;
            self->paths[path->parent].child_overhead += path->overhead;
        }
        if (path->calls > 0 || path->elapsed > 0) {
            double *cells = rf_values_add(values, path->node);

            cells[RF_CALLS] = path->calls;
            cells[RF_CHILD_CALLS] = path->child_calls;
            cells[RF_INCLUSIVE(0)] = path->elapsed;
            cells[RF_EXCLUSIVE(0)] = path->elapsed - path->child_elapsed;
            cells[RF_EXCLUSIVE_OVERHEAD(values)] = path->child_overhead;
        }
    }
    location->overhead_is_pending = true;
    location->facts.elapsed = self->total;
}

static rf_location *add_location(rf_profile *profile, const rf_source *source)
{
    uint32_t time = rf_metrics_add_time(&profile->metrics);

    rf_profile_raise_tree_kind(profile, RF_TREE_EXACT);
    return rf_profile_add_location(profile, RF_MAX(source->claim.rank, 0), 0, source->path, &time,
                                   1);
}

static void read_rank(const rf_source *source, rf_profile *profile)
{
    rank_reader self = {.profile = profile, .total = NAN};
    rf_input names = {NULL, source->format->name, -1, RF_INPUT_OK, NULL};
    char *names_path = find_beside(source->path, NAMES_PREFIX, plain_name_of(source->path));
    rf_error damage = {0};

    names.path = names_path;
    names.state = read_names(&self, names_path, &names.bytes, &damage);
    names.message = damage.message;
    rf_inputs_add(&profile->inputs, names);

    rf_input_state state =
        names.state > RF_INPUT_CUT ? RF_INPUT_OK : read_records(&self, source, &damage);
    rf_location *location = add_location(profile, source);

    rf_source_report(source, state, state == RF_INPUT_OK ? NULL : damage.message, &profile->inputs);
    location->facts.complete = state == RF_INPUT_OK && names.state == RF_INPUT_OK;
    store_values(&self, location);
    free(names_path);
    free(self.paths);
    rf_map_release(&self.by_node);
    rf_map_release(&self.by_id);
}

static void report_if_alone(const rf_source *names, rf_profile *profile)
{
    rf_span name = plain_name_of(names->path);

    rf_span_skip(&name, NAMES_PREFIX);
    char *path = find_beside(names->path, "", name);

    if (!rf_path_exists(path)) {
        rf_inputs_add(&profile->inputs, (rf_input){path, names->format->name, -1, RF_INPUT_MISSING,
                                                   "its table of names is there"});
        add_location(profile, names)->facts.complete = false;
    }
    free(path);
}

static void report_gaps(const rf_context *context, rf_sources sources, rf_inputs *inputs)
{
    rf_span name = plain_name_of(sources.items->path);
    const char *dot = rf_span_find_last(name, ".");

    if (sources.items->claim.is_companion) {
        rf_span_skip(&name, NAMES_PREFIX);
    }
    char *prefix = rf_span_copy(dot ? rf_span_between(name.start, dot + 1) : name);

    rf_sources_report_gaps(context, sources, prefix, "", inputs);
    free(prefix);
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    rf_partition share = rf_sources_scatter(context->comm, sources);

    report_gaps(context, sources, &profile->inputs);
    for (size_t i = share.first; i < share.end; i++) {
        if (!rf_stop_may_continue(error)) {
            return false;
        }
        if (sources.items[i].claim.is_companion) {
            report_if_alone(&sources.items[i], profile);
        } else {
            read_rank(&sources.items[i], profile);
        }
        rf_progress(context->log, (double)(i + 1 - share.first), (double)(share.end - share.first));
    }
    return true;
}

const rf_format rf_format_openmdao = {
    .name = "openmdao",
    .description = "OpenMDAO 1.x profiles: prof_raw.N, funcs_prof_raw.N",
    .claim_name = claim_name,
    .read_profile = read_profile,
};
