#include "formats/tau/merge/scan.h"

#include "base/memory.h"
#include "base/stop.h"
#include "formats/tau/merge/input.h"

enum { NO_ID = INT32_MIN };

/* A run that was not killed takes each location through these. */
typedef enum { BEGUN, CLOSED, ENDED } stage;

typedef struct {
    const rf_scanner *scanner;
    const rf_tau_file *file;
    rf_scan *scan;
    size_t location_capacity;
    rf_map stages; /* by location */
    size_t ended_count;
    uint64_t latest;
    uint64_t previous;
    uint64_t trailing_holes;
} pass;

void rf_scan_release(rf_scan *scan)
{
    free(scan->reached);
    free(scan->locations);
    *scan = (rf_scan){0};
}

static int32_t find_id(const rf_edf *edf, const char *name, int32_t otherwise)
{
    for (size_t i = edf->count; i-- > 0;) {
        const rf_edf_line *line = &edf->lines[i];

        if (rf_span_is(line->kind, "none") && rf_span_is(rf_span_trim(line->name), name)) {
            return line->id;
        }
    }
    return otherwise;
}

rf_frame_ids rf_tau_merge_find_frame_ids(const rf_edf *edf, bool is_merged)
{
    return (rf_frame_ids){
        find_id(edf, "EV_INIT", is_merged ? NO_ID : RF_TAU_ID_INIT),
        find_id(edf, "FLUSH_CLOSE", is_merged ? NO_ID : RF_TAU_ID_CLOSE),
        find_id(edf, "WALL_CLOCK", is_merged ? NO_ID : RF_TAU_ID_WALL_CLOCK),
        is_merged ? NO_ID : RF_TAU_ID_SEND,
    };
}

static void follow_frame(pass *self, const rf_tau_record *record)
{
    const rf_tau_file *file = self->file;
    rf_frame_ids frame = self->scanner->frame;
    rf_scan *scan = self->scan;
    uint32_t location = file->is_merged
                            ? rf_tau_merge_location(record->node, record->thread)
                            : rf_tau_merge_location((uint32_t)file->rank, (uint32_t)file->thread);
    uint32_t reached = rf_map_get(&self->stages, location);

    if (reached == RF_NONE) {
        RF_RESERVE(scan->locations, self->location_capacity, scan->location_count + 1);
        scan->locations[scan->location_count++] = location;
        reached = BEGUN;
    }
    if (reached == BEGUN && record->id == frame.close) {
        reached = CLOSED;
    } else if (reached == CLOSED && record->id == frame.wall_clock) {
        reached = ENDED;
        self->ended_count++;
    }
    rf_map_put(&self->stages, location, reached);
}

static void scan_stride(pass *self, const rf_tau_record *records, size_t count)
{
    const rf_id_table table = *self->scanner->table;
    const rf_frame_ids frame = self->scanner->frame;
    uint64_t latest = self->latest;
    uint64_t previous = self->previous;
    uint64_t backward_steps = 0;
    size_t filled = count;

    for (const rf_tau_record *record = records; record < records + count; record++) {
        int32_t id = record->id;

        if (rf_id_table_get(&table, id) == RF_NONE) {
            self->scan->undefined_records++;
            if (id == RF_MERGE_HOLE) {
                continue;
            }
        }
        if (id == frame.init || id == frame.close || id == frame.wall_clock) {
            follow_frame(self, record);
        } else if (id == frame.send) {
            int64_t receiver = rf_tau_unpack_message(record->parameter).peer;

            self->scan->addressed_ranks = RF_MAX(self->scan->addressed_ranks, receiver + 1);
        }
        backward_steps += record->time < previous;
        previous = record->time;
        latest = RF_MAX(latest, previous);
    }
    while (filled > 0 && records[filled - 1].id == RF_MERGE_HOLE) {
        filled--;
    }
    self->trailing_holes = (filled > 0 ? 0 : self->trailing_holes) + count - filled;
    self->latest = latest;
    self->previous = previous;
    self->scan->backward_steps += backward_steps;
    self->scan->reached[self->scan->stride_count++] = latest;
    self->scan->record_count += count;
}

static bool scan_records(pass *self, rf_error *damage)
{
    const rf_scanner *scanner = self->scanner;
    uint64_t total = self->file->record_count;
    rf_file opened = {0};
    bool ok = true;

    for (uint64_t first = 0; ok && first < total; first += RF_SCAN_RECORDS) {
        size_t count = RF_MIN(RF_SCAN_RECORDS, total - first);

        ok = rf_stop_may_continue(damage) &&
             rf_tau_merge_read(self->file, &opened, first, count, scanner->records, damage);
        for (size_t done = 0; ok && done < count; done += scanner->stride) {
            scan_stride(self, scanner->records + done, RF_MIN(scanner->stride, count - done));
        }
    }
    rf_file_close(&opened);
    return ok;
}

static bool check_whole(const pass *self, rf_error *damage)
{
    const rf_tau_file *file = self->file;

    if (self->ended_count < self->scan->location_count) {
        return rf_fail(damage, "%s without TAU's closing records, as after a kill; kept all before",
                       file->is_merged ? "some ranks end" : "ends");
    }
    if (self->scan->undefined_records > 0 && self->scanner->edf_is_whole) {
        return rf_fail(damage, "%s does not define %llu of its records", file->edf_path,
                       (unsigned long long)self->scan->undefined_records);
    }
    return true;
}

bool rf_scan_file(const rf_scanner *scanner, const rf_tau_file *file, rf_scan *scan,
                  rf_error *error)
{
    pass self = {scanner, file, scan};
    rf_error damage;

    *scan = (rf_scan){0};
    scan->reached = rf_allocate(file->record_count / scanner->stride + 1, sizeof *scan->reached);
    bool is_whole = scan_records(&self, &damage) && check_whole(&self, &damage);

    if (!is_whole) {
        rf_tau_file_report(file, RF_INPUT_CUT, damage.message, scanner->inputs);
    }
    scan->record_count -= self.trailing_holes;
    scan->undefined_records -= self.trailing_holes;
    rf_map_release(&self.stages);
    return rf_stop_may_continue(error);
}

size_t rf_tau_merge_count_before(const uint64_t *times, size_t count, uint64_t time)
{
    size_t low = 0;

    while (low < count) {
        size_t middle = low + (count - low) / 2;

        if (times[middle] < time) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

bool rf_scan_find(const rf_scanner *scanner, const rf_tau_file *file, rf_file *opened,
                  const rf_scan *scan, uint64_t time, uint64_t *position, rf_error *error)
{
    size_t strides = rf_tau_merge_count_before(scan->reached, scan->stride_count, time);

    *position = RF_MIN(strides * scanner->stride, scan->record_count);
    size_t count = RF_MIN(scanner->stride, scan->record_count - *position);

    if (count > 0 && !rf_tau_merge_read(file, opened, *position, count, scanner->records, error)) {
        return false;
    }
    for (size_t i = 0; i < count && scanner->records[i].time < time; i++) {
        ++*position;
    }
    return true;
}
