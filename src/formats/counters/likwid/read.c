#include "formats/counters/likwid/likwid.h"

#include "base/memory.h"
#include "base/sort.h"
#include "formats/counters/common/counter_report.h"
#include "formats/counters/likwid/tables.h"

#include <stdio.h>

#define REGION_RUNTIME "RDTSC Runtime [s]"
#define TABLE_RUNTIME "Runtime (RDTSC) [s]"

/* What must be added to a name, because one region has it several times. */
typedef struct {
    bool group;
    bool counter;
} qualifiers;

typedef struct {
    rf_counter_report *counter_report;
    rf_rank_text rank_text;
    rf_likwid_tables tables;
    rf_map locations; /* by rank and CPU */
    rf_strings texts;
    qualifiers *qualifiers; /* by the text of a name */
    bool has_region_runtimes;
    rf_buffer name;
} reader;

static uint64_t cpu_key(const reader *self, rf_likwid_column column)
{
    return rf_location_key(column.rank >= 0 ? column.rank : self->rank_text.rank, column.cpu);
}

static int compare_cells_by_cpu(const void *context, uint32_t a, uint32_t b)
{
    const reader *self = context;

    return RF_COMPARE(cpu_key(self, self->tables.cells[a].column),
                      cpu_key(self, self->tables.cells[b].column));
}

static void describe(reader *self, uint32_t location, rf_likwid_column column)
{
    char cpu[16];
    char name[32];

    snprintf(cpu, sizeof cpu, "%d", column.cpu);
    snprintf(name, sizeof name, "HWThread %d", column.cpu);
    rf_counter_report_set_name(self->counter_report, location, rf_span_of(name));
    rf_counter_report_set_host(self->counter_report, location, column.host);
    rf_counter_report_describe(self->counter_report, location, "cpu", rf_span_of(cpu));
    rf_counter_report_describe(self->counter_report, location, "cpu_name", self->tables.cpu_name);
    rf_counter_report_describe(self->counter_report, location, "cpu_type", self->tables.cpu_type);
    rf_counter_report_describe(self->counter_report, location, "cpu_clock", self->tables.cpu_clock);
}

/* A rank's CPUs become its threads from 0, so that they meet those of other tools. */
static void define_locations(reader *self)
{
    uint32_t *order = rf_sort_order(self->tables.count, compare_cells_by_cpu, self);
    int32_t last_rank = -1;
    int32_t thread = 0;

    for (size_t i = 0; i < self->tables.count; i++) {
        rf_likwid_column column = self->tables.cells[order[i]].column;
        int32_t rank = column.rank >= 0 ? column.rank : self->rank_text.rank;

        if (rf_map_get(&self->locations, cpu_key(self, column)) == RF_NONE) {
            thread = rank == last_rank ? thread + 1 : 0;
            last_rank = rank;
            uint32_t location = rf_counter_report_location(self->counter_report, rank, thread);

            rf_map_put(&self->locations, cpu_key(self, column), location);
            describe(self, location, column);
        }
    }
    free(order);
}

static uint32_t id_of(reader *self, rf_span text)
{
    return rf_strings_add(&self->texts, text);
}

static void find_qualifiers(reader *self)
{
    rf_map last_cells = {0}; /* by region and name */

    /* Each cell adds at most four texts. */
    self->qualifiers = rf_allocate_zeroed(4 * self->tables.count, sizeof *self->qualifiers);
    for (uint32_t i = 0; i < self->tables.count; i++) {
        const rf_likwid_cell *cell = &self->tables.cells[i];
        uint32_t name = id_of(self, cell->name);
        uint64_t key = rf_map_pair(id_of(self, cell->region), name);
        uint32_t last = rf_map_get(&last_cells, key);
        const rf_likwid_cell *before = last == RF_NONE ? cell : &self->tables.cells[last];

        if (id_of(self, before->group) != id_of(self, cell->group)) {
            self->qualifiers[name].group = true;
        } else if (id_of(self, before->counter) != id_of(self, cell->counter)) {
            self->qualifiers[name].counter = true;
        }
        rf_map_put(&last_cells, key, i);
        self->has_region_runtimes |= rf_span_is(cell->name, REGION_RUNTIME);
    }
    rf_map_release(&last_cells);
}

static uint32_t metric_of(reader *self, const rf_likwid_cell *cell)
{
    qualifiers needed = self->qualifiers[id_of(self, cell->name)];
    const char *bracket =
        rf_span_ends_with(cell->name, "]") ? rf_span_find_last(cell->name, "[") : NULL;
    char *unit = rf_span_copy(bracket ? rf_span_between(bracket + 1, rf_span_end(cell->name) - 1)
                                      : rf_span_of(""));

    self->name.length = 0;
    rf_buffer_append(&self->name, cell->name.start, cell->name.length);
    if (needed.counter) {
        rf_buffer_print(&self->name, ":%.*s", (int)cell->counter.length, cell->counter.start);
    }
    if (needed.group) {
        rf_buffer_print(&self->name, " (%.*s)", (int)cell->group.length, cell->group.start);
    }
    uint32_t metric =
        rf_counter_report_metric(self->counter_report, rf_buffer_span(&self->name), unit);

    free(unit);
    return metric;
}

/* Groups take turns, so their times and calls add up. */
static void store_cell(reader *self, const rf_likwid_cell *cell)
{
    rf_counter_report *counter_report = self->counter_report;
    uint32_t entry = rf_counter_report_named_entry(
        counter_report, rf_map_get(&self->locations, cpu_key(self, cell->column)), RF_NONE,
        cell->region.length > 0 ? cell->region : rf_span_of(RF_WHOLE_PROGRAM));

    if (rf_span_is(cell->name, "call count") || rf_span_is(cell->name, "Region calls")) {
        rf_counter_report_add_calls(counter_report, entry, cell->value);
        return;
    }
    uint32_t time = RF_NONE;

    if (rf_span_is(cell->name, self->has_region_runtimes ? REGION_RUNTIME : TABLE_RUNTIME)) {
        time = rf_counter_report_metric(counter_report, rf_span_of(RF_TIME), "s");
        if (cell->region.length == 0 && !rf_counter_report_have(counter_report, entry, time)) {
            rf_counter_report_add_calls(counter_report, entry, 1);
        }
    }
    if (!rf_span_is(cell->name, REGION_RUNTIME)) {
        rf_counter_report_add(counter_report, entry, metric_of(self, cell), cell->value);
    }
    if (time != RF_NONE) {
        rf_counter_report_add(counter_report, entry, time, cell->value);
    }
}

/* Ratios cannot be added up, so of several runs in one file only the first is kept. */
static void drop_repeats(reader *self)
{
    rf_strings seen = {0};
    size_t kept = 0;

    for (size_t i = 0; i < self->tables.count; i++) {
        rf_likwid_cell cell = self->tables.cells[i];
        uint64_t key[] = {id_of(self, cell.region), id_of(self, cell.group), id_of(self, cell.name),
                          id_of(self, cell.counter), cpu_key(self, cell.column)};

        if (rf_strings_add(&seen, (rf_span){(const char *)key, sizeof key}) == kept) {
            self->tables.cells[kept++] = cell;
        } else {
            rf_counter_report_damage(self->counter_report, RF_INPUT_CUT, cell.name.start,
                                     "skipped a second measurement; give each run its own file");
        }
    }
    self->tables.count = kept;
    rf_strings_release(&seen);
}

static void parse(rf_counter_report *counter_report, rf_rank_text rank_text)
{
    reader self = {counter_report, rank_text, rf_likwid_tables_parse(rank_text.text)};

    if (self.tables.damage) {
        rf_counter_report_damage(counter_report, RF_INPUT_CUT, self.tables.damage_at, "%s",
                                 self.tables.damage);
    }
    drop_repeats(&self);
    define_locations(&self);
    find_qualifiers(&self);
    for (size_t i = 0; i < self.tables.count; i++) {
        store_cell(&self, &self.tables.cells[i]);
    }
    free(self.tables.cells);
    free(self.qualifiers);
    rf_map_release(&self.locations);
    rf_strings_release(&self.texts);
    rf_buffer_release(&self.name);
}

static const rf_counter_report_parser parser = {
    .recognises = rf_likwid_tables_are_in,
    .parse = parse,
    .expected = "likwid's tables of events",
    .tool = "likwid",
};

static rf_claim claim_content(const char *path, rf_span start)
{
    return rf_counter_report_claim(&parser, path, start);
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    return rf_counter_report_read(&parser, context, sources, profile, error);
}

const rf_format rf_format_likwid = {
    .name = "likwid",
    .description = "likwid-perfctr and likwid-mpirun, with or without -O",
    .claim_content = claim_content,
    .recognises = rf_likwid_tables_are_in,
    .read_profile = read_profile,
};
