#include "formats/samples/oprofile/report.h"

#include "base/memory.h"
#include "base/sort.h"
#include "formats/common/namesakes.h"
#include "formats/samples/common/call_graph.h"
#include "formats/samples/common/fields.h"

typedef struct {
    const rf_opreport *report;
    rf_sample_tally *tally;
    rf_buffer name;
    rf_namesakes namesakes; /* by module and name */
    rf_map renamed;         /* the symbol of each region that has its file in its name */
    rf_call_graph graph;    /* of one thread and event */
    rf_strings place_keys;  /* a region and an event, one for each of `unplaced` */
    int64_t *unplaced;      /* samples that no detail has given an address */
    size_t unplaced_capacity;
} counter;

static rf_span key_of(counter *self, const rf_opreport_symbol *symbol)
{
    self->name.length = 0;
    rf_pack_text(&self->name, symbol->module ? symbol->module : "");
    rf_pack_text(&self->name, symbol->name);
    return rf_buffer_span(&self->name);
}

/* The module is taken by the binary, so namesakes within one have their files in their names. */
static uint32_t add_symbol(counter *self, uint32_t symbol, rf_span image)
{
    const rf_opreport_symbol *known = &self->report->symbols[symbol];

    if (rf_namesakes_module(&self->namesakes, key_of(self, known), known->file).length == 0) {
        return rf_regions_add_in_module(&self->tally->regions, rf_span_of(known->name), image);
    }
    self->name.length = 0;
    rf_buffer_print(&self->name, "%s [%s]", known->name, known->file);
    uint32_t region =
        rf_regions_add_in_module(&self->tally->regions, rf_buffer_span(&self->name), image);

    rf_map_put(&self->renamed, region, symbol);
    return region;
}

/* `symbol` is RF_NONE for code that has none. */
static uint32_t region_of(counter *self, uint32_t symbol, const char *module)
{
    const rf_opreport_symbol *known = symbol != RF_NONE ? &self->report->symbols[symbol] : NULL;
    rf_span image = rf_span_of(module ? module : "");

    if (!known || !known->name || strcmp(known->name, "(no symbols)") == 0) {
        return rf_regions_add_in_module(&self->tally->regions,
                                        rf_fields_nameless_symbol(image, &self->name), image);
    }
    uint32_t region = add_symbol(self, symbol, image);

    rf_regions_set_source(&self->tally->regions, region, rf_span_of(known->file), known->line);
    return region;
}

static void add_unplaced(counter *self, uint32_t region, uint32_t event, int64_t samples)
{
    uint32_t key[] = {region, event};
    size_t known = self->place_keys.count;
    uint32_t id = rf_strings_add(&self->place_keys, (rf_span){(const char *)key, sizeof key});

    RF_RESERVE(self->unplaced, self->unplaced_capacity, self->place_keys.count);
    self->unplaced[id] = id == known ? samples : self->unplaced[id] + samples;
}

static void add_own_samples(counter *self, uint32_t region, uint32_t event, int64_t samples)
{
    rf_call_graph_add_samples(&self->graph, region, (double)samples);
    add_unplaced(self, region, event, samples);
}

/* Of one thread, event and module. What the module has beyond its symbols has none. */
static void count_module(counter *self, const uint32_t *order, size_t count)
{
    const rf_opreport_entry *first = &self->report->entries[order[0]];
    int64_t nameless = 0;

    for (size_t i = 0; i < count; i++) {
        const rf_opreport_entry *entry = &self->report->entries[order[i]];

        if (entry->symbol == RF_NONE) {
            nameless += entry->samples;
            continue;
        }
        uint32_t region = region_of(self, entry->symbol, entry->module);

        if (entry->caller == RF_NONE) {
            nameless -= entry->samples;
            add_own_samples(self, region, entry->event, entry->samples);
        } else {
            uint32_t caller =
                region_of(self, entry->caller, self->report->symbols[entry->caller].module);

            rf_call_graph_add_arc(&self->graph, caller, region, (double)entry->samples);
        }
    }
    if (nameless > 0) {
        add_own_samples(self, region_of(self, RF_NONE, first->module), first->event, nameless);
    }
}

static uint64_t series_of(const rf_opreport_entry *entry)
{
    return rf_map_pair(entry->thread, entry->event);
}

static int compare_entries(const void *context, uint32_t first, uint32_t second)
{
    const rf_opreport_entry *a = (const rf_opreport_entry *)context + first;
    const rf_opreport_entry *b = (const rf_opreport_entry *)context + second;

    return series_of(a) != series_of(b) ? RF_COMPARE(series_of(a), series_of(b))
                                        : strcmp(a->module, b->module);
}

static void count_entries(counter *self)
{
    const rf_opreport_entry *entries = self->report->entries;
    size_t count = self->report->entry_count;
    uint32_t *order = rf_sort_order(count, compare_entries, entries);

    for (size_t first = 0, end = 0; first < count; first = end) {
        const rf_opreport_entry *entry = &entries[order[first]];

        while (end < count && compare_entries(entries, order[first], order[end]) == 0) {
            end++;
        }
        count_module(self, order + first, end - first);
        if (end == count || series_of(&entries[order[end]]) != series_of(entry)) {
            rf_call_graph_count(&self->graph, entry->thread, entry->event, self->tally);
            rf_call_graph_release(&self->graph);
        }
    }
    free(order);
}

static rf_sample sample_of(const counter *self, uint32_t region, uint32_t event, int64_t samples)
{
    const rf_sample_tally *tally = self->tally;
    const rf_region *named = &tally->regions.items[region];
    uint32_t symbol = rf_map_get(&self->renamed, region);

    return (rf_sample){.module = named->module,
                       .symbol =
                           symbol == RF_NONE ? named->name : self->report->symbols[symbol].name,
                       .file = named->file,
                       .line = -1,
                       .address = RF_NO_ADDRESS,
                       .event = tally->events.items[event].start,
                       .count = samples};
}

static void list_details(counter *self)
{
    for (size_t i = 0; i < self->report->detail_count; i++) {
        const rf_opreport_detail *detail = &self->report->details[i];
        const rf_opreport_symbol *symbol = &self->report->symbols[detail->symbol];
        uint32_t region = region_of(self, detail->symbol, symbol->module);
        rf_sample sample = sample_of(self, region, detail->event, detail->samples);

        sample.file = detail->file ? detail->file : symbol->file;
        sample.line = detail->line;
        sample.address = detail->address;
        rf_samples_add(&self->tally->samples, sample);
        add_unplaced(self, region, detail->event, -detail->samples);
    }
}

static void list_unplaced(const counter *self)
{
    for (size_t i = 0; i < self->place_keys.count; i++) {
        uint32_t key[2];

        memcpy(key, self->place_keys.items[i].start, sizeof key);
        if (self->unplaced[i] > 0) {
            rf_samples_add(&self->tally->samples,
                           sample_of(self, key[0], key[1], self->unplaced[i]));
        }
    }
}

void rf_oprofile_report_count(const rf_opreport *report, rf_sample_tally *tally)
{
    counter self = {report, tally};

    for (size_t i = 0; i < report->symbol_ids.count; i++) {
        const rf_opreport_symbol *symbol = &report->symbols[i];

        if (symbol->name) {
            rf_namesakes_note(&self.namesakes, key_of(&self, symbol), symbol->file);
        }
    }
    count_entries(&self);
    list_details(&self);
    list_unplaced(&self);
    rf_buffer_release(&self.name);
    rf_namesakes_release(&self.namesakes);
    rf_map_release(&self.renamed);
    rf_strings_release(&self.place_keys);
    free(self.unplaced);
}
