/* Reads the sparse values of the locations. */
#include "formats/summary/reader.h"

#include "base/memory.h"

enum { ENTRIES_PER_READ = 1 << 18 };

static bool is_needed(const rf_summary_reader *self, size_t cell)
{
    for (size_t i = 0; i < self->cell_count; i++) {
        if (self->cells[i] == cell) {
            return true;
        }
    }
    return !self->cells;
}

static void read_cell_column(const rf_summary_reader *self, const char *group, size_t cell,
                             rf_partition rows, rf_cell *column)
{
    static const char *const names[3][2] = {
        {"calls", "child_calls"},
        {"inclusive", "exclusive"},
        {"inclusive_overhead", "exclusive_overhead"},
    };
    size_t kind = (size_t)(cell >= RF_INCLUSIVE(0)) + (cell >= RF_INCLUSIVE(self->metric_count));
    size_t plane = kind == 1 ? (cell - RF_INCLUSIVE(0)) / 2 : 0;

    rf_h5_read_cells(self->file, group, (rf_column){names[kind][cell % 2], RF_COLUMN_REAL}, plane,
                     rows, column);
}

/* Reads `location`, `index` and then the needed cells into `columns`, one column after the other.
 */
static void read_entry_columns(const rf_summary_reader *self, const char *group, rf_partition rows,
                               size_t width, rf_cell *columns)
{
    size_t count = rows.end - rows.first;

    rf_h5_read_cells(self->file, group, (rf_column){"location", RF_COLUMN_INTEGER}, 0, rows,
                     columns);
    rf_h5_read_cells(self->file, group, (rf_column){"index", RF_COLUMN_INTEGER}, 0, rows,
                     columns + count);
    for (size_t cell = 0; cell < width; cell++) {
        rf_cell *column = columns + (2 + cell) * count;

        if (is_needed(self, cell)) {
            read_cell_column(self, group, cell, rows, column);
        } else {
            memset(column, 0, count * sizeof *column);
        }
    }
}

static rf_values *values_of(rf_location *location, bool is_tree)
{
    return is_tree ? &location->tree : &location->flat;
}

/* Makes room for the entries, and returns which rows of the group they are. */
static rf_partition reserve_values(const rf_summary_reader *self, const char *group, bool is_tree,
                                   bool has_overhead)
{
    size_t count = self->own.end - self->own.first;
    rf_cell *ends = rf_allocate_zeroed(count + 1, sizeof *ends);
    size_t total = rf_h5_row_count(self->file, group);
    rf_partition rows = {0};

    rf_h5_read_cells(self->file, group, (rf_column){"indptr", RF_COLUMN_INTEGER}, 0,
                     (rf_partition){self->own.first, self->own.end + 1}, ends);
    for (size_t i = 0; i < count; i++) {
        rf_values *values = values_of(&self->profile->locations[self->first_added + i], is_tree);

        if (!rf_h5_require(
                self->file,
                rf_summary_reader_is_below(ends[i + 1].integer, total + 1) &&
                    rf_summary_reader_is_below(ends[i].integer, (size_t)ends[i + 1].integer + 1),
                group)) {
            break;
        }
        values->has_overhead = has_overhead;
        rf_values_reserve(values, (size_t)(ends[i + 1].integer - ends[i].integer));
        rows = (rf_partition){(size_t)ends[0].integer, (size_t)ends[i + 1].integer};
    }
    free(ends);
    return rows;
}

void rf_summary_reader_read_values(const rf_summary_reader *self, bool is_tree)
{
    const char *group = is_tree ? "tree/values" : "regions/values";
    bool has_overhead = self->profile->overhead.method > RF_OVERHEAD_COMPENSATED;
    rf_partition rows = reserve_values(self, group, is_tree, has_overhead);
    size_t width = RF_INCLUSIVE(self->metric_count + has_overhead);
    size_t step = RF_MIN(ENTRIES_PER_READ, rows.end - rows.first);
    rf_cell *columns = rf_allocate_zeroed(step, (2 + width) * sizeof *columns);
    const uint32_t *ids = is_tree ? self->nodes : self->regions;
    size_t id_count = is_tree ? self->node_count : self->region_count;

    for (size_t first = rows.first; first < rows.end && !rf_h5_has_fault(self->file);
         first += step) {
        size_t count = RF_MIN(step, rows.end - first);

        read_entry_columns(self, group, (rf_partition){first, first + count}, width, columns);
        for (size_t i = 0; i < count; i++) {
            rf_location *location = rf_summary_reader_location(self, columns[i].integer);
            int64_t index = columns[count + i].integer;

            if (!rf_h5_require(self->file, location && rf_summary_reader_is_below(index, id_count),
                               group)) {
                break;
            }
            double *cells = rf_values_add(values_of(location, is_tree), ids[index]);

            for (size_t cell = 0; cell < width; cell++) {
                cells[cell] = columns[(2 + cell) * count + i].real;
            }
        }
    }
    free(columns);
}
