#include "formats/tau/merge/plan.h"

#include "base/memory.h"
#include "base/sort.h"
#include "comm/alltoallv.h"
#include "formats/tau/merge/input.h"
#include "formats/tau/merge/scan.h"
#include "formats/tau/trace/tau_trace.h"

/* Reading a rank's .edf file takes about as long as scanning this many records. */
enum { RECORDS_PER_OPEN = 10000 };

/* Enough samples of time for the slices to be even to a few percent. */
enum { STRIDES_PER_RANGE = 16, SHORTEST_STRIDE = 16 };

typedef struct {
    const rf_comm *comm;
    rf_merge_plan *plan;
    rf_partition own; /* the files that this process scans */
    rf_scanner scanner;
    rf_scan *scans; /* by file; only the own are filled */
} planner;

void rf_tau_merge_plan_release(rf_merge_plan *plan)
{
    for (size_t i = 0; i < plan->table_count; i++) {
        rf_id_table_release(&plan->tables[i]);
    }
    free(plan->tables);
    free(plan->table_of);
    free(plan->ranges);
    rf_catalog_release(&plan->catalog);
    rf_tau_files_release(&plan->files);
    *plan = (rf_merge_plan){0};
}

static bool check_locations_fit(const rf_tau_files *files, rf_error *error)
{
    for (size_t i = 0; i < files->count; i++) {
        const rf_tau_file *file = &files->items[i];

        if (file->rank > UINT16_MAX || file->thread > UINT16_MAX) {
            return rf_fail(error,
                           "%s: a merged trace holds only ranks and threads up to 65535, of "
                           "context 0; use 'rankfold convert --to otf2'",
                           file->path);
        }
    }
    return true;
}

static void divide_files(planner *self)
{
    const rf_tau_files *files = &self->plan->files;
    uint64_t *weights = rf_allocate(files->count, sizeof *weights);
    uint64_t total = 0;

    for (size_t i = 0; i < files->count; i++) {
        weights[i] = files->items[i].record_count + RECORDS_PER_OPEN;
        total += files->items[i].record_count;
    }
    self->own = rf_partition_by_weight(self->comm, weights, files->count);
    free(weights);

    uint64_t range = total / RF_MAX(files->count, 1) / rf_comm_size(self->comm);
    size_t stride = RF_SCAN_RECORDS;

    while (stride > SHORTEST_STRIDE && stride * STRIDES_PER_RANGE > range) {
        stride /= 2;
    }
    self->scanner.stride = stride;
}

static void load_edf(planner *self, const rf_tau_file *file, rf_edf *edf)
{
    rf_merge_plan *plan = self->plan;
    rf_error damage = {0};
    rf_input_state state = rf_edf_load(edf, file->edf_path, &damage);
    int64_t bytes = state == RF_INPUT_MISSING ? -1 : (int64_t)edf->content.bytes.length;
    rf_id_table *table = &plan->tables[plan->table_count++];

    rf_inputs_add(self->scanner.inputs, (rf_input){file->edf_path, rf_format_tau_trace.name, bytes,
                                                   state, damage.message});
    *table = rf_catalog_add(&plan->catalog, edf, file->is_merged, state == RF_INPUT_OK);
    self->scanner.table = table;
    self->scanner.frame = rf_tau_merge_find_frame_ids(edf, file->is_merged);
    self->scanner.edf_is_whole = state == RF_INPUT_OK;
}

static bool scan_own_files(planner *self, rf_log *log, rf_error *error)
{
    rf_edf edf = {0};
    bool ok = true;

    for (size_t i = self->own.first; ok && i < self->own.end; i++) {
        const rf_tau_file *file = &self->plan->files.items[i];

        if (i == self->own.first || strcmp(file->edf_path, file[-1].edf_path) != 0) {
            load_edf(self, file, &edf);
        }
        self->plan->table_of[i] = self->plan->table_count - 1;
        ok = rf_scan_file(&self->scanner, file, &self->scans[i], error);
        rf_progress(log, (double)(i + 1 - self->own.first),
                    (double)(self->own.end - self->own.first));
    }
    rf_edf_release(&edf);
    return ok;
}

/* Collective. */
static void add_up_scans(planner *self)
{
    enum { RECORDS, LOCATIONS, UNDEFINED, BACKWARD, COUNT };
    uint64_t sums[COUNT] = {0};

    for (size_t i = self->own.first; i < self->own.end; i++) {
        sums[RECORDS] += self->scans[i].record_count;
        sums[LOCATIONS] += self->scans[i].location_count;
        sums[UNDEFINED] += self->scans[i].undefined_records;
        sums[BACKWARD] += self->scans[i].backward_steps;
        self->plan->addressed_ranks =
            RF_MAX(self->plan->addressed_ranks, self->scans[i].addressed_ranks);
    }
    rf_comm_sum(self->comm, sums, COUNT);
    self->plan->record_count = sums[RECORDS];
    self->plan->location_count = sums[LOCATIONS];
    self->plan->undefined_records = sums[UNDEFINED];
    self->plan->backward_steps = sums[BACKWARD];
}

/* Collective. */
static bool check_locations_differ(const planner *self, rf_error *error)
{
    const rf_tau_file *files = self->plan->files.items;
    rf_buffer packed = {0};
    rf_map file_of = {0};
    bool ok = true;

    for (size_t i = self->own.first; i < self->own.end; i++) {
        for (size_t j = 0; j < self->scans[i].location_count; j++) {
            rf_pack_size(&packed, self->scans[i].locations[j]);
            rf_pack_size(&packed, i);
        }
    }
    rf_comm_gather(self->comm, &packed);
    for (rf_span rest = rf_buffer_span(&packed); ok && rest.length > 0;) {
        size_t location = rf_unpack_size(&rest);
        size_t file = rf_unpack_size(&rest);
        uint32_t other = rf_map_get(&file_of, location);

        ok = other == RF_NONE ||
             rf_inputs_fail_same_metric(error, files[other].path, files[file].path, RF_TIME);
        rf_map_put(&file_of, location, (uint32_t)file);
    }
    rf_map_release(&file_of);
    rf_buffer_release(&packed);
    return rf_comm_agree(self->comm, ok, error);
}

/* Collective. Every process reads a range of every file, and so needs all tables. */
static void share_tables(planner *self)
{
    rf_merge_plan *plan = self->plan;
    rf_buffer packed = {0};

    rf_catalog_unify(self->comm, &plan->catalog, plan->tables, plan->table_count);
    for (size_t i = self->own.first; i < self->own.end; i++) {
        bool is_new = i == self->own.first || plan->table_of[i] != plan->table_of[i - 1];

        rf_pack_integer(&packed, is_new);
        if (is_new) {
            rf_id_table_pack(&plan->tables[plan->table_of[i]], &packed);
            rf_id_table_release(&plan->tables[plan->table_of[i]]);
        }
    }
    rf_comm_allgather(self->comm, &packed);
    rf_span rest = rf_buffer_span(&packed);

    plan->table_count = 0;
    for (size_t i = 0; i < plan->files.count; i++) {
        if (rf_unpack_integer(&rest)) {
            plan->tables[plan->table_count++] = rf_id_table_unpack(&rest);
        }
        plan->table_of[i] = plan->table_count - 1;
    }
    rf_buffer_release(&packed);
}

static int compare_times(const void *a, const void *b)
{
    return RF_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static uint64_t *sort_samples(const planner *self, size_t *count)
{
    rf_buffer samples = {0};

    for (size_t i = self->own.first; i < self->own.end; i++) {
        rf_buffer_append(&samples, self->scans[i].reached,
                         self->scans[i].stride_count * sizeof(uint64_t));
    }
    *count = samples.length / sizeof(uint64_t);
    rf_sort(samples.data, *count, sizeof(uint64_t), compare_times);
    return (uint64_t *)samples.data;
}

/*
 * Collective. The time at which each process's slice starts: the latest that has no more than its
 * share of the samples before it. All are found together, one bit a round.
 */
static uint64_t *choose_slices(const planner *self)
{
    size_t slices = rf_comm_size(self->comm);
    size_t count;
    uint64_t *samples = sort_samples(self, &count);
    uint64_t *starts = rf_allocate_zeroed(slices, sizeof *starts);
    uint64_t *before = rf_allocate(slices, sizeof *before);
    uint64_t total = count;

    rf_comm_sum(self->comm, &total, 1);
    for (uint64_t bit = UINT64_C(1) << 63; bit > 0; bit >>= 1) {
        for (size_t i = 0; i < slices; i++) {
            before[i] = rf_tau_merge_count_before(samples, count, starts[i] | bit);
        }
        rf_comm_sum(self->comm, before, slices);
        for (size_t i = 1; i < slices; i++) {
            if (before[i] <= total * i / slices) {
                starts[i] |= bit;
            }
        }
    }
    free(before);
    free(samples);
    return starts;
}

static bool post_ranges(const planner *self, size_t file, const uint64_t *starts,
                        rf_alltoallv *alltoallv, rf_error *error)
{
    size_t slices = rf_comm_size(self->comm);
    const rf_scan *scan = &self->scans[file];
    rf_file opened = {0};
    uint64_t first = 0;
    bool ok = true;

    for (size_t i = 0; ok && i < slices; i++) {
        uint64_t end = scan->record_count;

        ok = i + 1 == slices || rf_scan_find(&self->scanner, &self->plan->files.items[file],
                                             &opened, scan, starts[i + 1], &end, error);
        rf_buffer_append(&alltoallv->to[i], &(rf_partition){first, end}, sizeof(rf_partition));
        first = end;
    }
    rf_file_close(&opened);
    return ok;
}

/* Collective. */
static bool deal_ranges(planner *self, rf_error *error)
{
    rf_merge_plan *plan = self->plan;
    uint64_t *starts = choose_slices(self);
    rf_alltoallv alltoallv = rf_alltoallv_create(self->comm);
    bool ok = true;

    for (size_t i = self->own.first; ok && i < self->own.end; i++) {
        ok = post_ranges(self, i, starts, &alltoallv, error);
    }
    ok = rf_comm_agree(self->comm, ok, error);
    if (ok) {
        rf_span arrived = rf_alltoallv_exchange(&alltoallv);

        plan->ranges = rf_duplicate(arrived.start, plan->files.count, sizeof(rf_partition));
        for (size_t i = 0; i < plan->files.count; i++) {
            plan->own_records += plan->ranges[i].end - plan->ranges[i].first;
            plan->first_record += plan->ranges[i].first;
        }
    }
    rf_alltoallv_release(&alltoallv);
    free(starts);
    return ok;
}

bool rf_tau_merge_plan_make(const rf_context *context, rf_sources sources, const char *copies,
                            rf_merge_plan *plan, rf_inputs *inputs, rf_error *error)
{
    *plan = (rf_merge_plan){.files = rf_tau_files_scan(context, sources, inputs)};
    for (size_t i = 0; copies && i < plan->files.count; i++) {
        plan->files.items[i].copy_path = rf_tau_merge_name_copy(copies, i);
    }
    if (!check_locations_fit(&plan->files, error)) {
        return false;
    }
    size_t count = plan->files.count;
    planner self = {
        .comm = context->comm,
        .plan = plan,
        .scanner.records = rf_allocate_pages((size_t)RF_SCAN_RECORDS * RF_TAU_LONGEST_RECORD),
        .scanner.inputs = inputs,
        .scans = rf_allocate_zeroed(count, sizeof *self.scans),
    };

    plan->tables = rf_allocate(count, sizeof *plan->tables);
    plan->table_of = rf_allocate(count, sizeof *plan->table_of);
    divide_files(&self);
    bool ok = rf_comm_agree(self.comm, scan_own_files(&self, context->log, error), error) &&
              check_locations_differ(&self, error) && deal_ranges(&self, error);

    if (ok) {
        add_up_scans(&self);
        share_tables(&self);
    }
    for (size_t i = self.own.first; i < self.own.end; i++) {
        rf_scan_release(&self.scans[i]);
    }
    free(self.scans);
    free(self.scanner.records);
    return ok;
}
