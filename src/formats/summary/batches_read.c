/* Reads the long tables behind stored results, for model/batches.h. */
#include "formats/summary/reader.h"

#include "base/memory.h"
#include "model/batches.h"

enum { CELLS_PER_BATCH = 1 << 20, ROWS_PER_BATCH = 1 << 15, MAX_LOCATIONS_PER_BATCH = 1 << 13 };

typedef struct {
    rf_batch_source base;
    rf_summary_reader reader;
} source;

/* The next rows of this process's even share of `total`. */
static rf_partition take_rows(const rf_comm *comm, size_t total, size_t max_count, size_t *position)
{
    rf_partition own = rf_partition_evenly(comm, total);
    size_t first = own.first + *position;
    size_t count = RF_MIN(max_count, own.end - first);

    *position += count;
    return (rf_partition){first, first + count};
}

static size_t count_rows(const rf_summary_reader *reader, const char *table)
{
    return rf_h5_has_group(reader->file, table) ? rf_h5_row_count(reader->file, table) : 0;
}

/* How many locations make a batch, if each has the mean number of rows. */
static size_t locations_per_batch(const rf_summary_reader *reader)
{
    bool is_tree = reader->parts == RF_PART_TREE_VALUES;
    const char *table = reader->parts == RF_PART_LOCATION_METADATA ? rf_metadata_schema.name
                        : reader->parts == RF_PART_COUNTERS        ? rf_counters_schema.name
                        : reader->parts == RF_PART_LOCATION_WAITS  ? rf_waits_schema.name
                        : is_tree                                  ? "tree/values"
                                                                   : "regions/values";
    size_t max_rows = is_tree || reader->parts == RF_PART_FLAT_VALUES
                          ? CELLS_PER_BATCH / RF_INCLUSIVE(reader->metric_count + 1)
                          : ROWS_PER_BATCH;
    size_t rows_per_location = count_rows(reader, table) / RF_MAX(reader->location_count, 1) + 1;

    return RF_MIN(max_rows / rows_per_location + 1, MAX_LOCATIONS_PER_BATCH);
}

static void read_locations(rf_summary_reader *reader, const rf_summary *summary, size_t *position)
{
    rf_profile *batch = reader->profile;

    reader->own =
        take_rows(reader->comm, reader->location_count, locations_per_batch(reader), position);
    reader->location_table = &summary->location_table;
    reader->first_added = 0;
    batch->first_location = reader->own.first;
    batch->overhead = summary->profile.overhead;
    for (size_t i = reader->own.first; i < reader->own.end; i++) {
        rf_profile_add_location(batch, 0, 0, "", reader->metrics, reader->metric_count)->facts =
            summary->location_table.locations[i];
    }
    if (batch->location_count > 0) {
        rf_summary_reader_read_parts_of_locations(reader);
    }
}

/* The first process has all inputs. */
static void read_inputs(const rf_summary_reader *reader, size_t *position)
{
    size_t count =
        rf_comm_is_root(reader->comm) ? rf_h5_row_count(reader->file, rf_inputs_schema.name) : 0;
    rf_partition rows = {*position, RF_MIN(*position + ROWS_PER_BATCH, count)};

    if (rows.first < rows.end) {
        rf_summary_reader_read_inputs(reader, rows);
        *position = rows.end;
    }
}

static bool read_batch(rf_batches *batches)
{
    const rf_summary *summary = batches->summary;
    rf_summary_reader reader = ((const source *)summary->source)->reader;
    size_t *position = &batches->position;
    size_t before = *position;

    reader.profile = &batches->batch;
    reader.parts = batches->part;
    reader.cells = batches->cells;
    reader.cell_count = batches->cell_count;
    if (batches->part == RF_PART_SOUND_INPUTS) {
        read_inputs(&reader, position);
    } else if (batches->part == RF_PART_MESSAGES) {
        size_t count = count_rows(&reader, rf_messages_schema.name);

        if (count > 0) {
            rf_summary_reader_read_messages(
                &reader, take_rows(reader.comm, count, ROWS_PER_BATCH, position));
        }
    } else {
        read_locations(&reader, summary, position);
    }
    return *position > before && !rf_h5_has_fault(reader.file);
}

static bool check(const rf_batch_source *base, rf_error *error)
{
    return rf_h5_check(((const source *)base)->reader.file, error);
}

static void close_source(rf_batch_source *base)
{
    rf_summary_reader_close(&((source *)base)->reader);
    free(base);
}

void rf_summary_reader_hand_over(const rf_summary_reader *self, rf_summary *summary)
{
    source kept = {{read_batch, check, close_source}, *self};

    summary->source = rf_duplicate(&kept, 1, sizeof kept);
}
