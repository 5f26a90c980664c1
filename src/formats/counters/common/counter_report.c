#include "formats/counters/common/counter_report.h"

#include "analysis/unify/unify.h"
#include "base/memory.h"
#include "base/stop.h"
#include "formats/common/rank_labels.h"
#include "formats/common/rank_names.h"
#include "formats/common/sources.h"
#include "formats/counters/common/unit_check.h"
#include "io/path.h"

#include <math.h>

/* Reports of many regions or ranks are long, but repeat their headings. */
enum { ENDING_BYTES = 4 * RF_SNIFF_BYTES };

typedef struct {
    int32_t rank;
    int32_t thread;
    const char *host;
    const char *name;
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
    rf_aggregate readings;
} amount;

struct rf_counter_report {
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

    rf_labelled_text rank_text;
    bool rank_text_is_damaged;
    rf_input_state state;
    rf_buffer message;
};

static void release(rf_counter_report *self)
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

rf_profile *rf_counter_report_profile(rf_counter_report *counter_report)
{
    return counter_report->profile;
}

uint32_t rf_counter_report_location(rf_counter_report *counter_report, int32_t rank, int32_t thread)
{
    uint64_t key = rf_location_key(rank, thread);
    uint32_t id = rf_map_get(&counter_report->locations_by_key, key);

    if (id == RF_NONE) {
        id = (uint32_t)counter_report->location_count++;
        RF_RESERVE(counter_report->locations, counter_report->location_capacity,
                   counter_report->location_count);
        counter_report->locations[id] = (location_facts){rank, thread, "", ""};
        rf_map_put(&counter_report->locations_by_key, key, id);
    }
    return id;
}

uint32_t rf_counter_report_metric(rf_counter_report *counter_report, rf_span name, const char *unit)
{
    return rf_metrics_add(&counter_report->metrics, name, unit, RF_METRIC_TOTAL);
}

uint32_t rf_counter_report_entry(rf_counter_report *counter_report, uint32_t location,
                                 uint32_t parent, uint32_t region)
{
    uint32_t above = parent == RF_NONE ? RF_NONE : counter_report->entries[parent].node;
    uint32_t node = rf_tree_child(&counter_report->profile->tree, above, region);
    uint32_t id = rf_map_get(&counter_report->entries_by_key, rf_map_pair(location, node));

    if (id == RF_NONE) {
        id = (uint32_t)counter_report->entry_count++;
        RF_RESERVE(counter_report->entries, counter_report->entry_capacity,
                   counter_report->entry_count);
        counter_report->entries[id] = (entry_facts){location, parent, node};
        rf_map_put(&counter_report->entries_by_key, rf_map_pair(location, node), id);
    }
    return id;
}

uint32_t rf_counter_report_named_entry(rf_counter_report *counter_report, uint32_t location,
                                       uint32_t parent, rf_span name)
{
    return rf_counter_report_entry(counter_report, location, parent,
                                   rf_regions_add(&counter_report->profile->regions, name));
}

void rf_counter_report_add_calls(rf_counter_report *counter_report, uint32_t entry, double calls)
{
    uint32_t parent = counter_report->entries[entry].parent;

    counter_report->entries[entry].calls += calls;
    if (parent != RF_NONE) {
        counter_report->entries[parent].child_calls += calls;
    }
}

static amount *amount_of(rf_counter_report *self, uint32_t entry, uint32_t metric)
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

void rf_counter_report_exclude(rf_counter_report *counter_report, uint32_t entry, uint32_t metric,
                               double value)
{
    if (rf_metric_is_sum(&counter_report->metrics.items[metric])) {
        amount_of(counter_report, entry, metric)->in_children += value;
    }
}

void rf_counter_report_add(rf_counter_report *counter_report, uint32_t entry, uint32_t metric,
                           double value)
{
    amount *own = amount_of(counter_report, entry, metric);
    rf_aggregation aggregation = counter_report->metrics.items[metric].aggregation;

    rf_aggregate_add(&own->readings, aggregation, value);
    own->inclusive = rf_aggregate_value(own->readings, aggregation);
    if (counter_report->entries[entry].parent != RF_NONE) {
        rf_counter_report_exclude(counter_report, counter_report->entries[entry].parent, metric,
                                  value);
    }
}

void rf_counter_report_raise(rf_counter_report *counter_report, uint32_t entry, uint32_t metric,
                             double value)
{
    counter_report->metrics.items[metric].aggregation = RF_AGGREGATION_MAX;
    rf_counter_report_add(counter_report, entry, metric, value);
}

bool rf_counter_report_have(const rf_counter_report *counter_report, uint32_t entry,
                            uint32_t metric)
{
    return rf_map_get(&counter_report->amounts_by_key, rf_map_pair(entry, metric)) != RF_NONE;
}

bool rf_counter_report_lack_a_parent(const rf_counter_report *counter_report, uint32_t location)
{
    /* The entries of one rank's text are the last ones. */
    for (size_t i = counter_report->entry_count;
         i-- > 0 && counter_report->entries[i].location == location;) {
        if (counter_report->entries[i].calls == 0) {
            return true;
        }
    }
    return false;
}

void rf_counter_report_describe(rf_counter_report *counter_report, uint32_t location,
                                const char *key, rf_span value)
{
    rf_strings *strings = &counter_report->profile->strings;

    if (rf_span_trim(value).length > 0) {
        rf_metadata_add(&counter_report->locations[location].metadata,
                        rf_strings_keep_text(strings, key), rf_strings_keep(strings, value));
    }
}

void rf_counter_report_set_name(rf_counter_report *counter_report, uint32_t location, rf_span name)
{
    if (name.length > 0) {
        counter_report->locations[location].name =
            rf_strings_keep(&counter_report->profile->strings, name);
    }
}

void rf_counter_report_set_host(rf_counter_report *counter_report, uint32_t location, rf_span host)
{
    if (host.length > 0) {
        counter_report->locations[location].host =
            rf_strings_keep(&counter_report->profile->strings, host);
    }
}

void rf_counter_report_damage(rf_counter_report *counter_report, rf_input_state state,
                              const char *at, const char *format, ...)
{
    va_list arguments;

    counter_report->rank_text_is_damaged |= state > RF_INPUT_FAILED;
    if (counter_report->message.length > 0 && state <= counter_report->state) {
        return;
    }
    counter_report->state = state;
    counter_report->message.length = 0;
    if (counter_report->rank_text.rank >= 0) {
        rf_buffer_print(&counter_report->message, "rank %d: ", counter_report->rank_text.rank);
    }
    if (at) {
        rf_buffer_print(&counter_report->message,
                        "line %zu: ", rf_span_line_of(counter_report->rank_text.text, at));
    }
    va_start(arguments, format);
    rf_buffer_vprint(&counter_report->message, format, arguments);
    va_end(arguments);
}

/* A call whose own line is lost lasted at least as long as its children. */
static void fill_unmeasured_parents(rf_counter_report *self)
{
    for (size_t entry = self->entry_count; entry-- > 0;) {
        for (uint32_t metric = 0; metric < self->metrics.count; metric++) {
            uint32_t id = rf_map_get(&self->amounts_by_key, rf_map_pair((uint32_t)entry, metric));

            if (id != RF_NONE && isnan(self->amounts[id].inclusive)) {
                rf_counter_report_add(self, (uint32_t)entry, metric, self->amounts[id].in_children);
            }
        }
    }
}

/* All that is kept from file to file. */
typedef struct {
    const rf_counter_report_parser *parser;
    rf_profile *profile;
    rf_metrics taken;  /* by earlier formats, on any process */
    rf_strings *units; /* see rf_unit_check_note() */
    rf_rank_labels text;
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

static void store_entry(const rf_counter_report *self, uint32_t entry, rf_values *values)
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

static void store(const reader *self, rf_counter_report *counter_report, const char *path)
{
    rf_profile *profile = self->profile;
    size_t first = profile->location_count;
    uint32_t *metrics = define_metrics(self, &counter_report->metrics);

    fill_unmeasured_parents(counter_report);
    for (size_t i = 0; i < counter_report->location_count; i++) {
        const location_facts *facts = &counter_report->locations[i];
        rf_location *location = rf_profile_add_location(profile, facts->rank, facts->thread, path,
                                                        metrics, counter_report->metrics.count);

        location->facts.host = facts->host;
        location->facts.name = facts->name;
        location->facts.complete = !facts->is_damaged;
        location->metadata = facts->metadata;
    }
    for (uint32_t entry = 0;
         counter_report->amount_count > 0 && entry < counter_report->entry_count; entry++) {
        store_entry(counter_report, entry,
                    &profile->locations[first + counter_report->entries[entry].location].tree);
    }
    for (size_t i = first; i < profile->location_count; i++) {
        rf_unit_check_note(self->units, &profile->locations[i], &profile->metrics,
                           &counter_report->metrics);
    }
    free(metrics);
}

static void parse_part(const reader *self, size_t part, int32_t named_rank,
                       rf_counter_report *counter_report)
{
    size_t first = counter_report->location_count;

    counter_report->rank_text = self->text.parts[part];
    counter_report->rank_text_is_damaged = self->text.content.is_cut;
    self->parser->parse(counter_report,
                        (rf_rank_text){counter_report->rank_text.text,
                                       rf_rank_labels_rank(&self->text, part, named_rank),
                                       named_rank >= 0 || counter_report->rank_text.rank >= 0});
    for (size_t i = first; i < counter_report->location_count; i++) {
        counter_report->locations[i].is_damaged = counter_report->rank_text_is_damaged;
    }
    counter_report->rank_text.rank = -1;
}

/* Beside the ranks' reports, one without a label is about the launcher. */
static void parse_parts(const reader *self, int32_t named_rank, rf_counter_report *counter_report)
{
    const rf_rank_labels *text = &self->text;
    bool has_unlabelled = text->parts[0].rank < 0;

    for (size_t part = has_unlabelled; part < text->count; part++) {
        if (self->parser->recognises(text->parts[part].text)) {
            parse_part(self, part, named_rank, counter_report);
        }
    }
    if (has_unlabelled && counter_report->location_count == 0) {
        parse_part(self, 0, named_rank, counter_report);
    } else if (has_unlabelled && self->parser->recognises(text->parts[0].text)) {
        rf_counter_report_damage(counter_report, RF_INPUT_OK, NULL,
                                 "skipped a report without a rank's label");
    }
}

static void read_file(reader *self, const rf_source *source, int32_t named_rank)
{
    rf_counter_report counter_report = {.profile = self->profile, .rank_text.rank = -1};
    rf_error damage;

    if (!rf_rank_labels_load(&self->text, source->path, self->parser->recognises, &damage)) {
        rf_counter_report_damage(&counter_report, RF_INPUT_UNREADABLE, NULL, "%s", damage.message);
    } else if (self->text.content.bytes.length == 0) {
        rf_counter_report_damage(&counter_report, RF_INPUT_EMPTY, NULL,
                                 "the run may have been killed");
    } else {
        parse_parts(self, named_rank, &counter_report);
    }
    if (self->text.content.is_cut) {
        rf_counter_report_damage(&counter_report, RF_INPUT_CUT, NULL,
                                 "its compressed stream breaks off");
    }
    if (counter_report.amount_count == 0 && counter_report.state <= RF_INPUT_FAILED) {
        rf_counter_report_damage(&counter_report, RF_INPUT_UNREADABLE, NULL, "expected %s",
                                 self->parser->expected);
    }
    if (counter_report.location_count == 0 && named_rank >= 0) {
        uint32_t location = rf_counter_report_location(&counter_report, named_rank, 0);

        counter_report.locations[location].is_damaged = true;
    }
    for (uint32_t i = 0; self->parser->numbers_its_files && i < counter_report.location_count;
         i++) {
        rf_counter_report_describe(&counter_report, i, "file",
                                   rf_span_of(rf_path_base(source->path)));
    }
    store(self, &counter_report, source->path);
    rf_source_report(source, counter_report.state, rf_buffer_text(&counter_report.message),
                     &self->profile->inputs);
    release(&counter_report);
}

static int32_t *find_ranks(const rf_counter_report_parser *parser, rf_sources sources)
{
    int32_t *ranks = rf_rank_names_find_all(sources);
    bool are_distinct = true;

    for (size_t i = 0; i < sources.count; i++) {
        /* A file that was read only because of --from has no claim. */
        ranks[i] = ranks[i] >= 0 ? ranks[i] : rf_rank_names_find(sources.items[i].path);
        are_distinct &= i == 0 || (ranks[i - 1] >= 0 && ranks[i - 1] < ranks[i]);
    }
    for (size_t i = 0; parser->numbers_its_files && !are_distinct && i < sources.count; i++) {
        ranks[i] = (int32_t)i;
    }
    return ranks;
}

bool rf_counter_report_read(const rf_counter_report_parser *parser, const rf_context *context,
                            rf_sources sources, rf_profile *profile, rf_error *error)
{
    rf_partition share = rf_sources_scatter(context->comm, sources);
    int32_t *ranks = find_ranks(parser, sources);
    rf_strings units = {0};
    reader self = {parser, profile, .units = &units};
    bool ok = true;

    for (size_t i = 0; i < profile->metrics.count; i++) {
        rf_metrics_import(&self.taken, &profile->metrics.items[i]);
    }
    free(rf_unify_metrics(context->comm, &self.taken));
    if (sources.items->claim.rank >= 0 && !parser->numbers_its_files) {
        rf_sources_report_gaps(context, sources, "(rank ", ")", &profile->inputs);
    }
    for (size_t i = share.first; i < share.end && (ok = rf_stop_may_continue(error)); i++) {
        read_file(&self, &sources.items[i], ranks[i]);
        rf_progress(context->log, (double)(i + 1 - share.first), (double)(share.end - share.first));
    }
    ok = rf_comm_agree(context->comm, ok, error) &&
         rf_unit_check_run(context->comm, &units, sources.items->path, error);
    rf_strings_release(&units);
    rf_rank_labels_release(&self.text);
    rf_metrics_release(&self.taken);
    free(ranks);
    return ok;
}

static bool ending_matches(const char *path, bool (*test)(rf_span text))
{
    rf_file_buffer ending = {0};
    rf_error ignored;
    bool matches = rf_file_buffer_load_text_end(&ending, path, ENDING_BYTES, &ignored) &&
                   rf_rank_labels_matches(ending.bytes, test);

    rf_file_buffer_release(&ending);
    return matches;
}

rf_claim rf_counter_report_claim(const rf_counter_report_parser *parser, const char *path,
                                 rf_span start)
{
    bool is_text = start.length > 0 && !memchr(start.start, '\0', start.length);
    bool goes_on = start.length >= RF_SNIFF_BYTES / 4;

    if (is_text && (rf_rank_labels_matches(start, parser->recognises) ||
                    (goes_on && ending_matches(path, parser->recognises)))) {
        return (rf_claim){RF_PREFER_PROFILES, false, rf_rank_names_find(path), 0};
    }
    return (rf_claim){0};
}
