#include "formats/common/readings.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/stop.h"
#include "formats/common/messy_text.h"
#include "formats/common/rank_names.h"
#include "formats/common/sources.h"
#include "parallel/unify.h"

#include <math.h>

/* Reports of many regions or ranks are long, but repeat their headings. */
enum { ENDING_BYTES = 4 * RF_SNIFF_BYTES };

typedef struct {
    int32_t rank;
    int32_t thread;
    const char *host;
    rf_metadata metadata;
    bool is_damaged;
} location_facts;

typedef struct {
    uint32_t location;
    uint32_t parent;
    uint32_t node;
    double calls;
    double child_calls;
} entry_facts;

typedef struct {
    uint32_t entry;
    uint32_t metric;
    double inclusive; /* NaN if only its children were measured */
    double in_children;
} amount;

struct rf_readings {
    rf_profile *profile;
    rf_metrics metrics;

    location_facts *locations;
    size_t location_count;
    size_t location_capacity;
    rf_map locations_by_key;

    entry_facts *entries;
    size_t entry_count;
    size_t entry_capacity;
    rf_map entries_by_key;

    amount *amounts;
    size_t amount_count;
    size_t amount_capacity;
    rf_map amounts_by_key;

    rf_rank_text passage;
    bool passage_is_damaged;
    rf_input_state state;
    rf_buffer message;
};

static void release(rf_readings *self)
{
    rf_metrics_release(&self->metrics);
    free(self->locations);
    free(self->entries);
    free(self->amounts);
    rf_map_release(&self->locations_by_key);
    rf_map_release(&self->entries_by_key);
    rf_map_release(&self->amounts_by_key);
    rf_buffer_release(&self->message);
}

rf_profile *rf_readings_profile(rf_readings *readings)
{
    return readings->profile;
}

uint32_t rf_readings_location(rf_readings *readings, int32_t rank, int32_t thread)
{
    uint64_t key = rf_location_key(rank, thread);
    uint32_t id = rf_map_get(&readings->locations_by_key, key);

    if (id == RF_NONE) {
        id = (uint32_t)readings->location_count++;
        RF_RESERVE(readings->locations, readings->location_capacity, readings->location_count);
        readings->locations[id] = (location_facts){rank, thread, ""};
        rf_map_put(&readings->locations_by_key, key, id);
    }
    return id;
}

uint32_t rf_readings_metric(rf_readings *readings, rf_span name, const char *unit)
{
    return rf_metrics_add(&readings->metrics, name, unit, RF_METRIC_TOTAL);
}

uint32_t rf_readings_entry(rf_readings *readings, uint32_t location, uint32_t parent,
                           uint32_t region)
{
    uint32_t above = parent == RF_NONE ? RF_NONE : readings->entries[parent].node;
    uint32_t node = rf_tree_child(&readings->profile->tree, above, region);
    uint32_t id = rf_map_get(&readings->entries_by_key, rf_map_pair(location, node));

    if (id == RF_NONE) {
        id = (uint32_t)readings->entry_count++;
        RF_RESERVE(readings->entries, readings->entry_capacity, readings->entry_count);
        readings->entries[id] = (entry_facts){location, parent, node};
        rf_map_put(&readings->entries_by_key, rf_map_pair(location, node), id);
    }
    return id;
}

uint32_t rf_readings_named_entry(rf_readings *readings, uint32_t location, uint32_t parent,
                                 rf_span name)
{
    return rf_readings_entry(readings, location, parent,
                             rf_regions_add(&readings->profile->regions, name));
}

void rf_readings_add_calls(rf_readings *readings, uint32_t entry, double calls)
{
    uint32_t parent = readings->entries[entry].parent;

    readings->entries[entry].calls += calls;
    if (parent != RF_NONE) {
        readings->entries[parent].child_calls += calls;
    }
}

static amount *amount_of(rf_readings *self, uint32_t entry, uint32_t metric)
{
    uint32_t id = rf_map_get(&self->amounts_by_key, rf_map_pair(entry, metric));

    if (id == RF_NONE) {
        id = (uint32_t)self->amount_count++;
        RF_RESERVE(self->amounts, self->amount_capacity, self->amount_count);
        self->amounts[id] = (amount){entry, metric, NAN, 0};
        rf_map_put(&self->amounts_by_key, rf_map_pair(entry, metric), id);
    }
    return &self->amounts[id];
}

void rf_readings_exclude(rf_readings *readings, uint32_t entry, uint32_t metric, double value)
{
    amount_of(readings, entry, metric)->in_children += value;
}

void rf_readings_add(rf_readings *readings, uint32_t entry, uint32_t metric, double value)
{
    amount *own = amount_of(readings, entry, metric);

    own->inclusive = isnan(own->inclusive) ? value : own->inclusive + value;
    if (readings->entries[entry].parent != RF_NONE) {
        rf_readings_exclude(readings, readings->entries[entry].parent, metric, value);
    }
}

void rf_readings_raise(rf_readings *readings, uint32_t entry, uint32_t metric, double value)
{
    amount *own = amount_of(readings, entry, metric);

    own->inclusive = fmax(own->inclusive, value);
}

bool rf_readings_have(const rf_readings *readings, uint32_t entry, uint32_t metric)
{
    return rf_map_get(&readings->amounts_by_key, rf_map_pair(entry, metric)) != RF_NONE;
}

bool rf_readings_lack_a_parent(const rf_readings *readings, uint32_t location)
{
    /* A passage's entries are the last ones. */
    for (size_t i = readings->entry_count; i-- > 0 && readings->entries[i].location == location;) {
        if (readings->entries[i].calls == 0) {
            return true;
        }
    }
    return false;
}

void rf_readings_describe(rf_readings *readings, uint32_t location, const char *key, rf_span value)
{
    rf_strings *strings = &readings->profile->strings;

    if (rf_span_trim(value).length > 0) {
        rf_metadata_add(&readings->locations[location].metadata, rf_strings_keep_text(strings, key),
                        rf_strings_keep(strings, value));
    }
}

void rf_readings_set_host(rf_readings *readings, uint32_t location, rf_span host)
{
    if (host.length > 0) {
        readings->locations[location].host = rf_strings_keep(&readings->profile->strings, host);
    }
}

void rf_readings_report(rf_readings *readings, rf_input_state state, const char *at,
                        const char *format, ...)
{
    va_list arguments;

    readings->passage_is_damaged |= state > RF_INPUT_FAILED;
    if (readings->message.length > 0 && state <= readings->state) {
        return;
    }
    readings->state = state;
    readings->message.length = 0;
    if (readings->passage.rank >= 0) {
        rf_buffer_print(&readings->message, "rank %d: ", readings->passage.rank);
    }
    if (at) {
        rf_buffer_print(&readings->message,
                        "line %zu: ", rf_span_line_of(readings->passage.text, at));
    }
    va_start(arguments, format);
    rf_buffer_vprint(&readings->message, format, arguments);
    va_end(arguments);
}

/* A call whose own line is lost lasted at least as long as its children. */
static void fill_unmeasured_parents(rf_readings *self)
{
    for (size_t entry = self->entry_count; entry-- > 0;) {
        for (uint32_t metric = 0; metric < self->metrics.count; metric++) {
            uint32_t id = rf_map_get(&self->amounts_by_key, rf_map_pair((uint32_t)entry, metric));

            if (id != RF_NONE && isnan(self->amounts[id].inclusive)) {
                rf_readings_add(self, (uint32_t)entry, metric, self->amounts[id].in_children);
            }
        }
    }
}

/* All that is kept from file to file. */
typedef struct {
    const rf_readings_parser *parser;
    rf_profile *profile;
    rf_metrics taken; /* by earlier formats, on any process */
    rf_messy_text text;
} reader;

static uint32_t *define_metrics(const reader *self, const rf_metrics *own)
{
    uint32_t *ids = rf_allocate(own->count, sizeof *ids);

    for (size_t i = 0; i < own->count; i++) {
        rf_metric metric = own->items[i];
        char *qualified = rf_text_format("%s:%s", self->parser->tool, metric.name);

        if (rf_metrics_find(&self->taken, metric.name) != RF_NONE) {
            metric.name = qualified;
        }
        ids[i] = rf_metrics_import(&self->profile->metrics, &metric);
        free(qualified);
    }
    return ids;
}

static void store_entry(const rf_readings *self, uint32_t entry, rf_values *values)
{
    double *cells = rf_values_add(values, self->entries[entry].node);

    cells[RF_CALLS] = self->entries[entry].calls;
    cells[RF_CHILD_CALLS] = self->entries[entry].child_calls;
    for (uint32_t metric = 0; metric < self->metrics.count; metric++) {
        uint32_t id = rf_map_get(&self->amounts_by_key, rf_map_pair(entry, metric));
        amount found = id != RF_NONE ? self->amounts[id] : (amount){.inclusive = NAN};

        cells[RF_INCLUSIVE(metric)] = found.inclusive;
        cells[RF_EXCLUSIVE(metric)] = found.inclusive - found.in_children;
    }
}

static void store(const reader *self, rf_readings *readings, const char *path)
{
    rf_profile *profile = self->profile;
    size_t first = profile->location_count;
    uint32_t *metrics = define_metrics(self, &readings->metrics);

    fill_unmeasured_parents(readings);
    for (size_t i = 0; i < readings->location_count; i++) {
        const location_facts *facts = &readings->locations[i];
        rf_location *location = rf_profile_add_location(profile, facts->rank, facts->thread, path,
                                                        metrics, readings->metrics.count);

        location->facts.host = facts->host;
        location->facts.complete = !facts->is_damaged;
        location->metadata = facts->metadata;
    }
    for (uint32_t entry = 0; readings->amount_count > 0 && entry < readings->entry_count; entry++) {
        store_entry(readings, entry,
                    &profile->locations[first + readings->entries[entry].location].tree);
    }
    free(metrics);
}

static void parse_part(const reader *self, size_t part, int32_t named_rank, rf_readings *readings)
{
    size_t first = readings->location_count;

    readings->passage = self->text.parts[part];
    readings->passage_is_damaged = self->text.content.is_cut;
    self->parser->parse(readings, (rf_passage){readings->passage.text,
                                               rf_messy_text_rank(&self->text, part, named_rank),
                                               named_rank >= 0 || readings->passage.rank >= 0});
    for (size_t i = first; i < readings->location_count; i++) {
        readings->locations[i].is_damaged = readings->passage_is_damaged;
    }
    readings->passage.rank = -1;
}

/* Beside the ranks' reports, one without a label is about the launcher. */
static void parse_parts(const reader *self, int32_t named_rank, rf_readings *readings)
{
    const rf_messy_text *text = &self->text;
    bool has_unlabelled = text->parts[0].rank < 0;

    for (size_t part = has_unlabelled; part < text->count; part++) {
        if (self->parser->recognises(text->parts[part].text)) {
            parse_part(self, part, named_rank, readings);
        }
    }
    if (has_unlabelled && readings->location_count == 0) {
        parse_part(self, 0, named_rank, readings);
    } else if (has_unlabelled && self->parser->recognises(text->parts[0].text)) {
        rf_readings_report(readings, RF_INPUT_OK, NULL, "skipped a report without a rank's label");
    }
}

static void read_file(reader *self, const rf_source *source, int32_t named_rank)
{
    rf_readings readings = {.profile = self->profile, .passage.rank = -1};
    rf_error damage;

    if (!rf_messy_text_load(&self->text, source->path, self->parser->recognises, &damage)) {
        rf_readings_report(&readings, RF_INPUT_UNREADABLE, NULL, "%s", damage.message);
    } else if (self->text.content.bytes.length == 0) {
        rf_readings_report(&readings, RF_INPUT_EMPTY, NULL, "the run may have been killed");
    } else {
        parse_parts(self, named_rank, &readings);
    }
    if (self->text.content.is_cut) {
        rf_readings_report(&readings, RF_INPUT_CUT, NULL, "its compressed stream breaks off");
    }
    if (readings.amount_count == 0 && readings.state <= RF_INPUT_FAILED) {
        rf_readings_report(&readings, RF_INPUT_UNREADABLE, NULL, "expected %s",
                           self->parser->expected);
    }
    if (readings.location_count == 0 && named_rank >= 0) {
        uint32_t location = rf_readings_location(&readings, named_rank, 0);

        readings.locations[location].is_damaged = true;
    }
    for (uint32_t i = 0; self->parser->numbers_its_files && i < readings.location_count; i++) {
        rf_readings_describe(&readings, i, "file", rf_span_of(rf_path_base(source->path)));
    }
    store(self, &readings, source->path);
    rf_source_report(source, readings.state, rf_buffer_text(&readings.message),
                     &self->profile->inputs);
    release(&readings);
}

static int32_t *find_ranks(const rf_readings_parser *parser, rf_sources sources)
{
    int32_t *ranks = rf_ranks_from_names(sources);
    bool are_distinct = true;

    for (size_t i = 0; i < sources.count; i++) {
        /* A file that was read only because of --from has no claim. */
        ranks[i] = ranks[i] >= 0 ? ranks[i] : rf_rank_from_name(sources.items[i].path);
        are_distinct &= i == 0 || (ranks[i - 1] >= 0 && ranks[i - 1] < ranks[i]);
    }
    for (size_t i = 0; parser->numbers_its_files && !are_distinct && i < sources.count; i++) {
        ranks[i] = (int32_t)i;
    }
    return ranks;
}

bool rf_read_readings(const rf_readings_parser *parser, const rf_context *context,
                      rf_sources sources, rf_profile *profile, rf_error *error)
{
    rf_share share = rf_sources_scatter(context->comm, sources);
    int32_t *ranks = find_ranks(parser, sources);
    reader self = {parser, profile};
    bool ok = true;

    for (size_t i = 0; i < profile->metrics.count; i++) {
        rf_metrics_import(&self.taken, &profile->metrics.items[i]);
    }
    free(rf_unify_metrics(context->comm, &self.taken));
    if (sources.items->claim.rank >= 0 && !parser->numbers_its_files) {
        rf_sources_report_gaps(context, sources, "(rank ", ")", &profile->inputs);
    }
    for (size_t i = share.first; i < share.end && (ok = rf_may_continue(error)); i++) {
        read_file(&self, &sources.items[i], ranks[i]);
        rf_progress(context->log, (double)(i + 1 - share.first), (double)(share.end - share.first));
    }
    rf_messy_text_release(&self.text);
    rf_metrics_release(&self.taken);
    free(ranks);
    return ok;
}

static bool ending_matches(const char *path, bool (*test)(rf_span text))
{
    rf_buffer ending = {0};
    rf_error ignored;
    rf_file file;

    if (!rf_file_open(&file, path, &ignored)) {
        return false;
    }
    size_t length = RF_MIN(file.bytes, ENDING_BYTES);
    bool matches = rf_file_read(&file, file.bytes - length, rf_buffer_extend(&ending, length),
                                length, &ignored);

    if (matches) {
        ending.length = rf_clean_text(ending.data, length);
        matches = rf_messy_text_matches((rf_span){rf_buffer_text(&ending), ending.length}, test);
    }
    rf_file_close(&file);
    rf_buffer_release(&ending);
    return matches;
}

rf_claim rf_claim_readings(const rf_readings_parser *parser, const char *path, rf_span start)
{
    bool is_text = start.length > 0 && !memchr(start.start, '\0', start.length);
    bool goes_on = start.length >= RF_SNIFF_BYTES / 4;

    if (is_text && (rf_messy_text_matches(start, parser->recognises) ||
                    (goes_on && ending_matches(path, parser->recognises)))) {
        return (rf_claim){RF_PREFER_PROFILES, false, rf_rank_from_name(path), 0};
    }
    return (rf_claim){0};
}
