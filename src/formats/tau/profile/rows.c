#include "formats/tau/profile/rows.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/marks.h"
#include "formats/tau/common/tau_events.h"
#include "formats/tau/common/tau_location.h"
#include "formats/tau/profile/paths.h"

#include <math.h>

typedef enum { ROW_FLAT, ROW_PATH, ROW_DERIVED } row_kind;

typedef struct {
    row_kind kind;
    rf_span name;
    const char *groups; /* without the marks of a path */
    bool additive;
    bool has_arrow;      /* a flat name that looks like a path */
    rf_tau_row resolved; /* for a path: RF_NONE in `node` until it is first needed */
    uint32_t entry;      /* in the present location, or RF_NONE */
} definition;

struct rf_tau_rows {
    rf_profile *profile;
    rf_strings keys; /* numbered like the definitions */
    definition *definitions;
    size_t capacity;
    rf_buffer scratch;
    rf_values present; /* by definition */
    rf_tau_row *resolved;
    size_t resolved_capacity;
    rf_tau_paths *paths;
};

rf_tau_rows *rf_tau_rows_create(rf_profile *profile)
{
    rf_tau_rows *rows = rf_allocate_zeroed(1, sizeof *rows);

    rows->profile = profile;
    rows->paths = rf_tau_paths_create(profile);
    return rows;
}

void rf_tau_rows_destroy(rf_tau_rows *rows)
{
    if (rows) {
        rf_strings_release(&rows->keys);
        free(rows->definitions);
        rf_buffer_release(&rows->scratch);
        rf_values_release(&rows->present);
        free(rows->resolved);
        rf_tau_paths_destroy(rows->paths);
        free(rows);
    }
}

/* The next "=>" that stands between blanks, or at an end of the name. */
static const char *find_arrow(rf_span name, const char *from)
{
    const char *end = rf_span_end(name);

    for (const char *at = from; (at = rf_span_find(rf_span_between(at, end), "=>")); at += 2) {
        if ((at == name.start || at[-1] == ' ') && (at + 2 == end || at[2] == ' ')) {
            return at;
        }
    }
    return NULL;
}

bool rf_tau_groups_are_additive(rf_span groups)
{
    for (rf_span group; rf_span_next_field(&groups, "|", &group);) {
        group = rf_span_trim(group);
        if (rf_span_starts_with(group, "TAU_SAMPLE") || rf_span_is(group, "TAU_UNWIND") ||
            rf_span_is(group, "TAU_PARAM")) {
            return false;
        }
    }
    return true;
}

static void classify(rf_tau_rows *rows, definition *row, rf_span groups)
{
    bool may_be_path = rf_span_trim(groups).length == 0;
    bool is_derived = false;
    rf_buffer *kept = &rows->scratch;

    kept->length = 0;
    row->additive = rf_tau_groups_are_additive(groups);
    for (rf_span group; rf_span_next_field(&groups, "|", &group);) {
        group = rf_span_trim(group);
        is_derived |=
            rf_span_is(group, "TAU_CALLPATH_DERIVED") || rf_span_is(group, RF_TAU_ADDED_ROOT_GROUP);
        /* What ParaProf imported from other tools has such groups as CUBE_CALLPATH. */
        bool marks_path = rf_span_ends_with(group, "_CALLPATH");

        may_be_path |= marks_path || rf_span_is(group, "TAU_PHASE");
        if (group.length > 0 && !marks_path) {
            rf_buffer_append_text(kept, kept->length > 0 ? "|" : "");
            rf_buffer_append(kept, group.start, group.length);
        }
    }
    row->groups = rf_strings_keep(&rows->profile->strings, rf_buffer_span(kept));
    row->has_arrow = find_arrow(row->name, row->name.start);
    row->kind = is_derived ? ROW_DERIVED : may_be_path && row->has_arrow ? ROW_PATH : ROW_FLAT;
}

static void describe(rf_regions *regions, uint32_t region, const definition *row)
{
    regions->items[region].additive &= row->additive;
    /* A path below a phase has the phase's group, not its last timer's. */
    if (row->kind == ROW_FLAT || !strstr(row->groups, "TAU_PHASE")) {
        rf_regions_set_group(regions, region, rf_span_of(row->groups));
    }
}

/* From a name that ends in [{FILE} {LINE,COLUMN}...]. */
static void note_source(rf_regions *regions, uint32_t region)
{
    rf_span name = rf_span_of(regions->items[region].name);
    const char *start = rf_span_find_last(name, "[{");
    rf_span file;
    rf_span line;
    int32_t number;

    if (start) {
        rf_span rest = rf_span_between(start + 2, rf_span_end(name));

        rf_span_next_field(&rest, "} {", &file);
        if (rf_span_next_field(&rest, ",", &line) && rf_number_parse_index(line, &number)) {
            rf_regions_set_source(regions, region, file, number);
        }
    }
}

static void resolve_flat(rf_regions *regions, definition *row)
{
    rf_span name = rf_span_trim(row->name);
    uint32_t region = rf_regions_add(regions, name);

    describe(regions, region, row);
    note_source(regions, region);
    /* A throttled timer keeps its old name in paths. */
    rf_span_drop_suffix(&name, RF_THROTTLED_SUFFIX);
    row->resolved = (rf_tau_row){region, rf_regions_add(regions, name), RF_NONE, 1, row->additive};
}

uint32_t rf_tau_rows_define(rf_tau_rows *rows, rf_span name, rf_span groups)
{
    size_t known = rows->keys.count;

    rows->scratch.length = 0;
    rf_buffer_append(&rows->scratch, name.start, name.length);
    rf_buffer_append(&rows->scratch, "", 1);
    rf_buffer_append(&rows->scratch, groups.start, groups.length);
    uint32_t id = rf_strings_add(&rows->keys, rf_buffer_span(&rows->scratch));

    if (id == known) {
        RF_RESERVE(rows->definitions, rows->capacity, known + 1);
        definition *row = &rows->definitions[id];

        *row = (definition){.name = {rows->keys.items[id].start, name.length},
                            .resolved.node = RF_NONE,
                            .entry = RF_NONE};
        rf_span_skip(&row->name, RF_TAU_ADDED_ROOT " => ");
        classify(rows, row, groups);
        if (row->kind == ROW_FLAT) {
            resolve_flat(&rows->profile->regions, row);
        }
    }
    return id;
}

void rf_tau_rows_begin(rf_tau_rows *rows, size_t metric_count)
{
    for (size_t entry = 0; entry < rows->present.count; entry++) {
        rows->definitions[rows->present.index[entry]].entry = RF_NONE;
    }
    if (metric_count != rows->present.metric_count) {
        rf_values_release(&rows->present);
        rows->present.metric_count = metric_count;
    }
    rows->present.count = 0;
}

double *rf_tau_rows_cells(rf_tau_rows *rows, uint32_t row)
{
    uint32_t *entry = &rows->definitions[row].entry;

    if (*entry != RF_NONE) {
        return rf_values_cells(&rows->present, *entry);
    }
    *entry = (uint32_t)rows->present.count;
    return rf_values_add(&rows->present, row);
}

/* The arrow that ends the path element at `start`, or NULL. Arrows in known flat names do not. */
static const char *element_end(rf_span path, const char *start, const rf_strings *arrow_names)
{
    rf_span rest = rf_span_trim(rf_span_between(start, rf_span_end(path)));
    const char *end = find_arrow(path, start);

    for (size_t i = 0; end && i < arrow_names->count; i++) {
        rf_span after = rest;

        if (rf_span_skip(&after, arrow_names->items[i].start) && after.start > end) {
            const char *next = find_arrow(path, after.start);
            rf_span between = rf_span_between(after.start, next ? next : rf_span_end(path));

            if (rf_span_trim(between).length == 0) {
                end = next;
            }
        }
    }
    return end;
}

static rf_tau_row resolve_path(rf_profile *profile, const definition *row,
                               const rf_strings *arrow_names)
{
    rf_tau_row path = {RF_NONE, RF_NONE, RF_NONE, 0, row->additive};

    for (const char *start = row->name.start; start; path.length++) {
        const char *arrow = element_end(row->name, start, arrow_names);
        rf_span element = rf_span_between(start, arrow ? arrow : rf_span_end(row->name));

        path.region = rf_regions_add(&profile->regions, element);
        path.node = rf_tree_child(&profile->tree, path.node, path.region);
        if (path.length == 0) {
            path.first_region = path.region;
        }
        start = arrow ? arrow + 2 : NULL;
    }
    describe(&profile->regions, path.region, row);
    return path;
}

/* Where a location has flat names with arrows, its paths split differently and are not cached. */
static void resolve_present(rf_tau_rows *rows)
{
    rf_values *present = &rows->present;
    rf_strings arrow_names = {0};

    RF_RESERVE(rows->resolved, rows->resolved_capacity, present->count);
    for (size_t entry = 0; entry < present->count; entry++) {
        const definition *row = &rows->definitions[present->index[entry]];

        if (row->kind == ROW_FLAT && row->has_arrow) {
            rf_strings_add(&arrow_names, rf_span_trim(row->name));
        }
    }
    for (size_t entry = 0; entry < present->count; entry++) {
        definition *row = &rows->definitions[present->index[entry]];

        if (row->kind == ROW_PATH && arrow_names.count > 0) {
            rows->resolved[entry] = resolve_path(rows->profile, row, &arrow_names);
            continue;
        }
        if (row->kind == ROW_PATH && row->resolved.node == RF_NONE) {
            row->resolved = resolve_path(rows->profile, row, &arrow_names);
        }
        rows->resolved[entry] = row->resolved;
    }
    rf_strings_release(&arrow_names);
}

/* TAU_COMM_MATRIX keeps a user event for each receiver. */
static void add_messages(rf_profile *profile, const rf_location *location)
{
    for (size_t i = 0; i < location->counter_count; i++) {
        rf_counter sizes = location->counters[i];
        rf_tau_size_event event = rf_tau_size_event_of(sizes.name);

        if (!event.is_about_messages || !event.is_send || event.peer < 0) {
            continue;
        }
        double overflow = sizes.max < 0 ? (double)RF_TAU_SIZE_OVERFLOW : 0;
        double bytes = round(sizes.count * (sizes.mean + overflow));

        profile->has_messages = true;
        /* Where only some of the sizes overflowed, their sum is lost. */
        if (sizes.count >= 1 && sizes.count < 0x1p63 && sizes.min + overflow >= 0 && bytes >= 0 &&
            bytes < 0x1p63) {
            rf_messages_add(&profile->messages,
                            (rf_traffic){location->facts.rank, event.peer, (uint64_t)sizes.count,
                                         (uint64_t)bytes});
        }
    }
}

static void find_kind(rf_profile *profile, rf_location *location)
{
    rf_location_facts *facts = &location->facts;
    const char *kind = rf_metadata_take(&location->metadata, RF_KIND_MARK);
    const char *name = rf_metadata_take(&location->metadata, RF_NAME_MARK);
    char *stream = rf_tau_location_gpu_name(facts->thread, &location->metadata);

    if (stream) {
        facts->kind = RF_LOCATION_GPU;
        facts->name = rf_strings_keep_text(&profile->strings, stream);
    }
    if (kind) {
        rf_location_kind_from_name(kind, &facts->kind);
    }
    facts->name = name ? name : facts->name;
    free(stream);
}

void rf_tau_rows_finish(rf_tau_rows *rows, rf_location *location)
{
    rf_metadata *metadata = &location->metadata;
    const char *tree_mark = rf_metadata_take(metadata, RF_TREE_MARK);
    int32_t depth;

    if (!rf_number_parse_index(rf_span_of(rf_metadata_get(metadata, "TAU_CALLPATH_DEPTH")),
                               &depth)) {
        depth = 0;
    }
    location->facts.host = rf_metadata_get(metadata, RF_TAU_HOST_KEY);
    location->facts.compensated = strcmp(rf_metadata_get(metadata, "TAU_COMPENSATE"), "on") == 0;
    location->facts.compensated |= rf_metadata_take(metadata, RF_OVERHEAD_MARK) != NULL;
    location->facts.complete &= !rf_metadata_take(metadata, RF_DAMAGE_MARK);
    find_kind(rows->profile, location);
    add_messages(rows->profile, location);
    resolve_present(rows);
    if (tree_mark) {
        rf_tau_paths_restore(rows->paths, rows->resolved, &rows->present,
                             rf_tree_kind_from_name(tree_mark), location);
    } else {
        rf_tau_paths_build(rows->paths, rows->resolved, &rows->present, (size_t)depth, location);
    }
    location->shared_metadata = rf_shared_metadata_take(&rows->profile->shared_metadata, metadata);
}

size_t rf_tau_choose_time(const char *const *names, size_t count)
{
    static const char *const clocks[] = {
        "TIME",           "GET_TIME_OF_DAY", "LINUX_TIMERS", "P_WALL_CLOCK_TIME",
        "CLOCK_GET_TIME", "TAU_MPI_WTIME",   "TAUGPU_TIME",  "BGQ_TIMERS",
        "BGP_TIMERS",     "BGL_TIMERS",      "CRAY_TIMERS",
    };

    for (size_t clock = 0; clock < RF_COUNT_OF(clocks); clock++) {
        for (size_t i = 0; i < count; i++) {
            if (strcasecmp(names[i], clocks[clock]) == 0) {
                return i;
            }
        }
    }
    return count;
}

const char *rf_tau_metric_unit(const char *name)
{
    bool is_time = rf_tau_choose_time(&name, 1) == 0 || strcmp(name, "CPU_TIME") == 0 ||
                   strcmp(name, "P_VIRTUAL_TIME") == 0;

    return is_time ? "us" : "";
}

rf_counter rf_tau_counter(const char *name, double count, double min, double max, double mean,
                          double sum_of_squares)
{
    double variance = min < max ? fmax(sum_of_squares / count - mean * mean, 0) : 0;

    return (rf_counter){name, count, min, max, mean, sqrt(variance)};
}
