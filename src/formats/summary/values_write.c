#include "formats/summary/values_write.h"

#include "base/memory.h"

typedef struct {
    const rf_profile *profile;
    bool is_tree;
    uint64_t *starts;     /* of each own location's entries, then their number */
    uint64_t first_entry; /* of this process */
    bool starts_file;
    size_t cell; /* of the first plane; each further metric's is two on */
} column;

/* Those entries of one location that lie in a part of a column. */
typedef struct {
    size_t location;
    const rf_values *values;
    rf_partition entries;
} range;

rf_h5_axis rf_add_metric_axis(const rf_comm *comm, rf_h5_writer *file, const rf_metrics *metrics)
{
    rf_table names = rf_table_create("", &(rf_column){"metric", RF_COLUMN_TEXT}, 1);

    for (size_t i = 0; rf_comm_is_root(comm) && i < metrics->count; i++) {
        rf_table_put_text(&names, metrics->items[i].name);
    }
    rf_h5_axis axis = rf_h5_add_labelled_axis(file, &names);

    rf_table_release(&names);
    return axis;
}

static const rf_values *values_of(const column *self, size_t location)
{
    const rf_location *found = &self->profile->locations[location];

    return self->is_tree ? &found->tree : &found->flat;
}

/* Takes it from the front of `part`. `next` starts as all zeros. False when nothing is left. */
static bool take_range(const column *self, rf_partition *part, range *next)
{
    if (part->first == part->end) {
        return false;
    }
    next->location =
        next->values ? next->location + 1
                     : rf_partition_owner(self->starts, self->profile->location_count, part->first);
    const uint64_t *starts = &self->starts[next->location];
    size_t end = RF_MIN(part->end, starts[1]);

    next->values = values_of(self, next->location);
    next->entries = (rf_partition){part->first - starts[0], end - starts[0]};
    part->first = end;
    return true;
}

static void fill_cells(const void *source, size_t metric, rf_partition part, void *values)
{
    const column *self = source;
    size_t cell = self->cell + 2 * metric;
    double *out = values;

    for (range next = {0}; take_range(self, &part, &next);) {
        size_t width = rf_values_width(next.values);

        for (size_t entry = next.entries.first; entry < next.entries.end; entry++) {
            *out++ = cell < width ? next.values->cells[entry * width + cell] : 0;
        }
    }
}

static void fill_locations(const void *source, size_t plane, rf_partition part, void *values)
{
    const column *self = source;
    int32_t *out = values;

    (void)plane;
    for (range next = {0}; take_range(self, &part, &next);) {
        for (size_t entry = next.entries.first; entry < next.entries.end; entry++) {
            *out++ = (int32_t)(self->profile->first_location + next.location);
        }
    }
}

static void fill_indices(const void *source, size_t plane, rf_partition part, void *values)
{
    uint32_t *out = values;

    (void)plane;
    for (range next = {0}; take_range(source, &part, &next);) {
        for (size_t entry = next.entries.first; entry < next.entries.end; entry++) {
            *out++ = next.values->index[entry];
        }
    }
}

/* Where each location ends. The first process puts the leading 0 before that. */
static void fill_pointers(const void *source, size_t plane, rf_partition part, void *values)
{
    const column *self = source;
    const uint64_t *pointers = self->starts + (self->starts_file ? 0 : 1);
    uint64_t *out = values;

    (void)plane;
    for (size_t i = part.first; i < part.end; i++) {
        *out++ = self->first_entry + pointers[i];
    }
}

static void write_cells(rf_h5_writer *file, column source, const char *name, size_t cell,
                        rf_h5_array array)
{
    source.cell = cell;
    array.name = name;
    array.type = RF_H5_REAL;
    array.source = &source;
    rf_h5_write_array(file, &array);
}

void rf_write_values(const rf_comm *comm, rf_h5_writer *file, const rf_profile *profile,
                     bool is_tree, const char *unit)
{
    size_t count = profile->location_count;
    column self = {
        .profile = profile,
        .is_tree = is_tree,
        .starts = rf_allocate_zeroed(count + 1, sizeof *self.starts),
        .starts_file = rf_comm_is_root(comm),
    };
    bool has_overhead = false;

    for (size_t i = 0; i < count; i++) {
        self.starts[i + 1] = self.starts[i] + values_of(&self, i)->count;
        has_overhead |= values_of(&self, i)->has_overhead;
    }
    uint64_t *offsets = rf_comm_offsets(comm, self.starts[count]);

    self.first_entry = offsets[rf_comm_process(comm)];
    free(offsets);
    rf_h5_begin_group(file, is_tree ? "tree/values" : "regions/values");

    rf_h5_axis rows = rf_h5_add_axis(file, "row", self.starts[count]);
    rf_h5_axis metrics = rf_add_metric_axis(comm, file, &profile->metrics);
    rf_h5_axis pointers = rf_h5_add_axis(file, "ptr", count + self.starts_file);
    rf_h5_array numbers = {"location", RF_H5_INT32, NULL, {rows}, 1, fill_locations, &self};
    rf_h5_array counts = {.axes = {rows}, .axis_count = 1, .fill = fill_cells};
    rf_h5_array measured = {
        .unit = unit, .axes = {metrics, rows}, .axis_count = 2, .fill = fill_cells};
    rf_h5_array overhead = {.unit = "s", .axes = {rows}, .axis_count = 1};

    overhead.fill = rf_comm_any(comm, has_overhead) ? fill_cells : NULL;
    rf_h5_write_array(file, &numbers);
    numbers.name = "index";
    numbers.fill = fill_indices;
    rf_h5_write_array(file, &numbers);
    write_cells(file, self, "calls", RF_CALLS, counts);
    write_cells(file, self, "child_calls", RF_CHILD_CALLS, counts);
    write_cells(file, self, "inclusive", RF_INCLUSIVE(0), measured);
    write_cells(file, self, "exclusive", RF_EXCLUSIVE(0), measured);
    write_cells(file, self, "inclusive_overhead", RF_INCLUSIVE(profile->metrics.count), overhead);
    write_cells(file, self, "exclusive_overhead", RF_EXCLUSIVE(profile->metrics.count), overhead);
    rf_h5_write_array(
        file, &(rf_h5_array){"indptr", RF_H5_INT64, NULL, {pointers}, 1, fill_pointers, &self});
    free(self.starts);
}
