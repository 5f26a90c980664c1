#include "formats/samples/common/listings.h"

#include "base/memory.h"
#include "formats/common/perf_event.h"
#include "formats/samples/common/fields.h"
#include "io/path.h"

void rf_listings_release(rf_listings *listings)
{
    rf_sample_tally_release(&listings->tally);
    rf_strings_release(&listings->row_keys);
    rf_strings_release(&listings->places);
    rf_map_release(&listings->place_rows);
    free(listings->sources);
    *listings = (rf_listings){0};
}

/* Keys have only the last part of a module's path, since perf's listings give no more. */
static void start_key(const rf_sample *sample, rf_buffer *key)
{
    key->length = 0;
    rf_pack_text(key, rf_path_base(sample->module));
    rf_pack_text(key, sample->event);
}

static rf_span place_key(const rf_sample *sample, rf_buffer *key)
{
    start_key(sample, key);
    rf_pack_integer(key, (int64_t)sample->address);
    if (sample->address == RF_NO_ADDRESS) {
        rf_pack_text(key, sample->file);
        rf_pack_integer(key, sample->line);
    }
    return rf_buffer_span(key);
}

static rf_span symbol_key(const rf_sample *sample, rf_buffer *key)
{
    rf_span name = rf_fields_bare_symbol(rf_span_of(sample->symbol));

    start_key(sample, key);
    rf_buffer_append(key, name.start, name.length);
    return rf_buffer_span(key);
}

/* Each kind of core has its own listing of an instruction, and their counts add up. */
static void add_row(rf_listings *listings, rf_sample sample, uint32_t row, rf_buffer *scratch)
{
    sample.event = rf_strings_keep(&listings->tally.strings,
                                   rf_perf_event_on_any_core(rf_span_of(sample.event), scratch));
    rf_samples_add(&listings->tally.samples, sample);
    rf_map_put(&listings->place_rows,
               rf_strings_add(&listings->places, place_key(&sample, scratch)), row);
}

bool rf_listings_add(rf_listings *listings, const rf_sample_tally *listing, const char *source,
                     rf_error *error)
{
    rf_table *rows = &listings->tally.samples;
    rf_buffer key = {0};
    bool ok = true;

    listings->tally.fault_count += listing->fault_count;
    for (size_t i = 0; ok && i < rf_table_row_count(&listing->samples); i++) {
        rf_sample sample = rf_samples_row(&listing->samples, i);
        uint32_t row = rf_strings_add(&listings->row_keys, place_key(&sample, &key));

        if (row == rf_table_row_count(rows)) {
            add_row(listings, sample, row, &key);
            RF_RESERVE(listings->sources, listings->source_capacity, (size_t)row + 1);
            listings->sources[row] = source;
        } else if (rf_samples_row(rows, row).count != sample.count) {
            ok = rf_fail(
                error,
                "%s: lists other counts for %s than %s does, so they are of different runs; "
                "name the files of one",
                source, sample.symbol, listings->sources[row]);
        }
    }
    rf_buffer_release(&key);
    return ok;
}

void rf_listings_count_symbols(rf_listings *listings)
{
    rf_sample_tally *tally = &listings->tally;
    uint32_t thread = rf_sample_tally_add_thread(tally, -1, -1, "");
    rf_map described = {0};

    for (size_t row = 0; row < rf_table_row_count(&tally->samples); row++) {
        rf_sample sample = rf_samples_row(&tally->samples, row);
        uint32_t region = rf_regions_add_in_module(&tally->regions, rf_span_of(sample.symbol),
                                                   rf_span_of(sample.module));
        uint32_t event = rf_strings_add(&tally->events, rf_span_of(sample.event));

        /* Later instructions may come from other files, by inlining. */
        if (rf_map_get(&described, region) == RF_NONE) {
            rf_regions_set_source(&tally->regions, region, rf_span_of(sample.file),
                                  (int32_t)sample.line);
            rf_map_put(&described, region, 0);
        }
        rf_sample_tally_add(tally, (rf_sample_tally_count){
                                       thread, event, rf_tree_child(&tally->tree, RF_NONE, region),
                                       (double)sample.count});
    }
    rf_map_release(&described);
}

/* A symbol that the listings have, with all its overloads. */
typedef struct {
    const char *module; /* as recorded, or NULL */
    const char *name;
    bool matches_by_address;
} listed_symbol;

typedef struct {
    const rf_listings *listings;
    rf_strings symbol_keys;
    listed_symbol *symbols;
    rf_buffer key;
} joiner;

static uint32_t find_symbol(joiner *self, const rf_sample *sample)
{
    return rf_strings_find(&self->symbol_keys, symbol_key(sample, &self->key));
}

/* The listed row for a recorded one, or RF_NONE. */
static uint32_t find_place(joiner *self, const rf_sample *sample)
{
    uint32_t place = rf_strings_find(&self->listings->places, place_key(sample, &self->key));

    return place == RF_NONE ? RF_NONE : rf_map_get(&self->listings->place_rows, place);
}

static void match_symbols(joiner *self, const rf_table *recorded)
{
    const rf_table *listed = &self->listings->tally.samples;

    for (size_t row = 0; row < rf_table_row_count(listed); row++) {
        rf_sample sample = rf_samples_row(listed, row);

        rf_strings_add(&self->symbol_keys, symbol_key(&sample, &self->key));
    }
    self->symbols = rf_allocate_zeroed(self->symbol_keys.count, sizeof *self->symbols);
    for (size_t row = 0; self->symbol_keys.count > 0 && row < rf_table_row_count(recorded); row++) {
        rf_sample sample = rf_samples_row(recorded, row);
        uint32_t id = find_symbol(self, &sample);

        if (id != RF_NONE) {
            self->symbols[id].module = sample.module;
            self->symbols[id].name = sample.symbol;
            self->symbols[id].matches_by_address |= find_place(self, &sample) != RF_NONE;
        }
    }
}

static rf_sample with_recorded_names(joiner *self, size_t listed_row)
{
    rf_sample sample = rf_samples_row(&self->listings->tally.samples, listed_row);
    const listed_symbol *symbol = &self->symbols[find_symbol(self, &sample)];

    if (symbol->module) {
        sample.module = symbol->module;
        if (rf_span_is(rf_fields_bare_symbol(rf_span_of(sample.symbol)), symbol->name)) {
            sample.symbol = symbol->name;
        }
    }
    return sample;
}

/* Without stacks, perf records run-time addresses, so that only the names can match. */
static void add_recorded(joiner *self, rf_sample sample, rf_table *samples)
{
    uint32_t row = find_place(self, &sample);
    uint32_t symbol = find_symbol(self, &sample);

    if (row != RF_NONE) {
        rf_sample listed = with_recorded_names(self, row);

        /* Sorting merges this into the listed row, which may lack the place in the source. */
        listed.file = sample.file;
        listed.line = sample.line;
        listed.count = 0;
        rf_samples_add(samples, listed);
    } else if (symbol == RF_NONE || self->symbols[symbol].matches_by_address) {
        rf_samples_add(samples, sample);
    }
}

void rf_listings_join(const rf_listings *listings, const rf_table *recorded, rf_table *samples)
{
    joiner self = {listings};

    match_symbols(&self, recorded);
    for (size_t row = 0; row < rf_table_row_count(recorded); row++) {
        add_recorded(&self, rf_samples_row(recorded, row), samples);
    }
    for (size_t row = 0; row < rf_table_row_count(&listings->tally.samples); row++) {
        rf_samples_add(samples, with_recorded_names(&self, row));
    }
    rf_strings_release(&self.symbol_keys);
    rf_buffer_release(&self.key);
    free(self.symbols);
}
