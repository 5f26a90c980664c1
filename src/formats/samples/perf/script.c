/*
 * The same few frame lines come millions of times, so each distinct one is parsed only once.
 * How a line is taken depends on nothing before the last heading: a file can be cut anywhere.
 */
#include "formats/samples/perf/script.h"

#include "base/hash.h"
#include "base/memory.h"
#include "formats/common/perf_event.h"
#include "formats/samples/common/fields.h"
#include "formats/samples/perf/syntax.h"

#include <math.h>

/* What a distinct frame line says. */
typedef struct {
    uint64_t address;
    uint32_t region; /* RF_NONE if the line is no frame */
    bool names_object;
    bool is_inlined;
    const char *file;
    int64_t line;
} frame;

/* The samples of one event that have this leaf. */
typedef struct {
    uint32_t frame; /* RF_NONE if the stack is empty */
    uint32_t region;
    uint32_t event;
    int64_t samples;
} spot;

typedef enum {
    OUTSIDE, /* frames here have lost their heading */
    IN_SAMPLE,
    AFTER_BLANK, /* the sample goes on only if a frame follows */
    SKIPPING,    /* frames here are not ours */
} position;

typedef struct {
    rf_lines *lines;
    rf_sample_tally *tally;
    position position;
    bool has_seen_heading;

    rf_map frame_ids; /* by the hash of the line, since comparing the texts too is slow */
    frame *frames;
    size_t frame_capacity;
    rf_map region_events; /* numbers each pair of them */
    rf_map spot_ids;      /* by that number and the frame */
    spot *spots;
    size_t spot_capacity;
    rf_strings event_texts;
    rf_map events; /* from the text as printed */
    rf_strings command_texts;
    rf_map commands; /* regions, likewise */
    rf_buffer name;

    /* The open sample. */
    rf_sample_tally_count count;
    uint32_t command_text;
    double time;
    bool is_convincing;     /* a heading without a time could be anything, until a frame follows */
    uint32_t heading_frame; /* or RF_NONE */
    uint32_t *stack;
    size_t depth;
    size_t stack_capacity;
} parser;

static bool is_in_sample(const parser *self)
{
    return self->position == IN_SAMPLE || self->position == AFTER_BLANK;
}

static frame describe_frame(parser *self, rf_span line)
{
    rf_perf_frame parsed;

    if (!rf_perf_syntax_parse_frame(line, &parsed)) {
        return (frame){.region = RF_NONE};
    }
    rf_span name = parsed.symbol.length > 0 ? parsed.symbol
                                            : rf_fields_nameless_symbol(parsed.object, &self->name);

    return (frame){
        .address = parsed.address,
        .region = rf_regions_add_in_module(&self->tally->regions, name, parsed.object),
        .names_object = parsed.names_object,
        .is_inlined = parsed.is_inlined,
        .line = -1,
    };
}

/* RF_NONE if the line is no frame. */
static uint32_t look_up_frame(parser *self, rf_span line)
{
    uint64_t hash = rf_hash(line.start, line.length, 0);
    uint32_t id = rf_map_get(&self->frame_ids, hash);

    if (id != RF_NONE) {
        return id;
    }
    frame described = describe_frame(self, line);

    if (described.region == RF_NONE) {
        return RF_NONE;
    }
    id = rf_map_number(&self->frame_ids, hash);
    RF_RESERVE(self->frames, self->frame_capacity, self->frame_ids.count);
    self->frames[id] = described;
    return id;
}

static uint32_t look_up_event(parser *self, rf_span text)
{
    uint32_t key = rf_strings_add(&self->event_texts, text);
    uint32_t event = rf_map_get(&self->events, key);

    if (event == RF_NONE) {
        rf_span name = rf_perf_event_name(rf_perf_event_on_any_core(text, &self->name));

        event = rf_strings_add_name(&self->tally->events, name);
        rf_map_put(&self->events, key, event);
    }
    return event;
}

/* The root of the open sample's stack, or RF_NONE if the file names no commands. */
static uint32_t command_node(parser *self)
{
    rf_span command = self->command_texts.items[self->command_text];
    uint32_t region = rf_map_get(&self->commands, self->command_text);

    if (command.length == 0) {
        return RF_NONE;
    }
    if (region == RF_NONE) {
        region = rf_regions_add(&self->tally->regions, command);
        rf_regions_set_group(&self->tally->regions, region, rf_span_of(RF_COMMAND_GROUP));
        rf_map_put(&self->commands, self->command_text, region);
    }
    return rf_tree_child(&self->tally->tree, RF_NONE, region);
}

static void count_spot(parser *self, uint32_t leaf, uint32_t region)
{
    uint32_t pair = rf_map_number(&self->region_events, rf_map_pair(region, self->count.event));
    size_t known = self->spot_ids.count;
    uint32_t id = rf_map_number(&self->spot_ids, rf_map_pair(pair, leaf));

    if (id == known) {
        RF_RESERVE(self->spots, self->spot_capacity, known + 1);
        self->spots[id] = (spot){leaf, region, self->count.event, 0};
    }
    self->spots[id].samples++;
}

/* perf names no object for an inlined frame. It is that of the frame around it. */
static uint32_t region_inside(parser *self, uint32_t inlined, uint32_t outer)
{
    rf_regions *regions = &self->tally->regions;

    return rf_regions_add_in_module(regions, rf_span_of(regions->items[inlined].name),
                                    rf_span_of(regions->items[outer].module));
}

static void count_stack(parser *self, uint32_t node)
{
    uint32_t region = RF_NONE;

    for (size_t level = self->depth; level-- > 0;) {
        const frame *next = &self->frames[self->stack[level]];
        bool is_inside = next->is_inlined && region != RF_NONE &&
                         next->address == self->frames[self->stack[level + 1]].address;

        region = is_inside ? region_inside(self, next->region, region) : next->region;
        node = rf_tree_child(&self->tally->tree, node, region);
    }
    self->count.node = node;
    rf_sample_tally_add(self->tally, self->count);
    rf_sample_tally_note_time(self->tally, self->count.thread, self->time);
    count_spot(self, self->depth > 0 ? self->stack[0] : RF_NONE,
               self->tally->tree.nodes[node].region);
}

static void push_frame(parser *self, uint32_t id)
{
    RF_RESERVE(self->stack, self->stack_capacity, self->depth + 1);
    self->stack[self->depth++] = id;
}

static void close_sample(parser *self)
{
    if (!is_in_sample(self)) {
        return;
    }
    self->position = OUTSIDE;
    if (self->depth == 0 && !self->is_convincing) {
        return;
    }
    if (self->depth == 0 && self->heading_frame != RF_NONE) {
        push_frame(self, self->heading_frame);
        count_stack(self, RF_NONE);
        return;
    }
    uint32_t root = command_node(self);

    if (self->depth > 0) {
        self->tally->tree_kind = RF_TREE_EXACT;
    } else if (root == RF_NONE) {
        root = rf_tree_child(&self->tally->tree, RF_NONE,
                             rf_regions_add(&self->tally->regions, rf_span_of("[unknown]")));
    }
    count_stack(self, root);
}

static void report(parser *self, const char *problem)
{
    rf_sample_tally_fault(self->tally, "byte %llu: %s", (unsigned long long)self->lines->offset,
                          problem);
}

static void drop_cut_sample(parser *self)
{
    report(self, "the file ends inside a sample, which was left out");
    self->position = SKIPPING;
}

static bool is_whole(const parser *self, uint32_t id)
{
    return id < self->frame_ids.count && self->frames[id].names_object;
}

static void open_sample(parser *self, const rf_perf_heading *heading)
{
    rf_span rest = rf_span_trim(heading->rest);

    self->has_seen_heading = true;
    if (rf_span_starts_with(rest, "PERF_RECORD_") ||
        rf_span_starts_with(heading->event, "PERF_RECORD_")) {
        self->position = SKIPPING;
        return;
    }
    self->count = (rf_sample_tally_count){
        .thread = rf_sample_tally_add_thread(self->tally, heading->pid, heading->tid, ""),
        .event = look_up_event(self, heading->event),
        .samples = 1,
        .periods = (double)heading->period,
    };
    self->command_text = rf_strings_add(&self->command_texts, heading->command);
    self->time = heading->time;
    self->heading_frame = rest.length > 0 ? look_up_frame(self, rest) : RF_NONE;
    self->is_convincing = is_whole(self, self->heading_frame) ||
                          (heading->tid >= 0 && !isnan(heading->time)) ||
                          (heading->period > 0 && self->heading_frame != RF_NONE);
    self->depth = 0;
    self->position = IN_SAMPLE;
    if (self->lines->lacks_newline && self->is_convincing && !is_whole(self, self->heading_frame)) {
        drop_cut_sample(self);
    }
}

/* What `perf script --header` says about the recording. */
static void take_comment(parser *self, rf_span line)
{
    static const char *const keys[] = {"hostname", "os release", "perf version", "arch",
                                       "cpudesc",  "cmdline",    "captured on"};
    const char *colon = rf_span_find(line, ":");

    for (size_t i = 0; colon && !self->has_seen_heading && i < RF_COUNT_OF(keys); i++) {
        if (rf_span_is(rf_span_trim(rf_span_between(line.start + 1, colon)), keys[i])) {
            rf_sample_tally_add_setting(self->tally, keys[i],
                                        rf_span_between(colon + 1, rf_span_end(line)));
        }
    }
}

/* With `-F +srcline`, a frame is followed by its place in the source. */
static void take_source_place(parser *self, rf_span line)
{
    uint32_t id = self->depth > 0 ? self->stack[self->depth - 1] : self->heading_frame;
    rf_span file;

    if (id == RF_NONE || self->frames[id].file) {
        return;
    }
    self->frames[id].is_inlined |= rf_span_ends_with(line, " (inlined)");
    if (rf_fields_parse_source_place(line, &file, &self->frames[id].line)) {
        self->frames[id].file = rf_strings_keep(&self->tally->strings, file);
    }
}

static bool could_start_heading(const parser *self, rf_span line)
{
    rf_span command = self->command_texts.items[self->command_text];

    line = rf_span_trim(line);
    return command.length > 0 &&
           memcmp(line.start, command.start, RF_MIN(line.length, command.length)) == 0;
}

/* A line that is neither a heading nor a frame: usually what the program printed. */
static void take_other_line(parser *self, rf_span line)
{
    if (line.start[0] == '#') {
        take_comment(self, line);
    } else if (!is_in_sample(self)) {
        return;
    } else if (self->lines->lacks_newline && could_start_heading(self, line)) {
        close_sample(self);
        drop_cut_sample(self);
    } else if (self->position == AFTER_BLANK) {
        close_sample(self);
    } else if (line.start[0] == '\t') {
        report(self, "a line of a stack is no frame, and was left out");
    } else if (!self->lines->lacks_newline && rf_span_starts_with(line, "  ")) {
        take_source_place(self, line);
    }
}

static void take_frame_or_other(parser *self, rf_span line)
{
    uint32_t id = rf_is_blank(line.start[0]) ? look_up_frame(self, line) : RF_NONE;
    bool must_be_frame = line.start[0] == '\t' && self->position == IN_SAMPLE;

    if (!is_whole(self, id) && must_be_frame && self->lines->lacks_newline) {
        drop_cut_sample(self);
    } else if (id == RF_NONE || (!is_whole(self, id) && !must_be_frame)) {
        take_other_line(self, line);
    } else if (self->position == OUTSIDE) {
        report(self, "a stack has no heading, and was left out");
        self->position = SKIPPING;
    } else if (self->position != SKIPPING) {
        push_frame(self, id);
        self->position = IN_SAMPLE;
    }
}

/* A thread's name may start with '#' too. The comments are longer, or read "KEY : VALUE". */
static bool parse_heading(rf_span line, rf_perf_heading *heading)
{
    enum { MAX_COMMAND_LENGTH = 15 };

    return line.start[0] != '\t' && rf_perf_syntax_parse_heading(line, heading) &&
           (line.start[0] != '#' ||
            (heading->tid >= 0 && heading->command.length <= MAX_COMMAND_LENGTH &&
             !rf_span_find(heading->command, " :")));
}

static void take_lines(parser *self)
{
    rf_perf_heading heading;

    for (rf_span line; rf_lines_next(self->lines, &line);) {
        if (line.length == 0) {
            self->position = self->position == IN_SAMPLE ? AFTER_BLANK : self->position;
        } else if (!parse_heading(line, &heading)) {
            take_frame_or_other(self, line);
        } else if (self->lines->offset < self->lines->end) {
            close_sample(self);
            open_sample(self, &heading);
        } else {
            break;
        }
    }
    close_sample(self);
}

static void list_spots(const parser *self)
{
    static const frame unknown = {.address = RF_NO_ADDRESS, .line = -1};
    rf_sample_tally *tally = self->tally;

    for (size_t i = 0; i < self->spot_ids.count; i++) {
        const spot *found = &self->spots[i];
        const frame *leaf = found->frame == RF_NONE ? &unknown : &self->frames[found->frame];

        rf_samples_add(&tally->samples, (rf_sample){
                                            .module = tally->regions.items[found->region].module,
                                            .symbol = tally->regions.items[found->region].name,
                                            .file = leaf->file,
                                            .line = leaf->line,
                                            .address = leaf->address,
                                            .event = tally->events.items[found->event].start,
                                            .count = found->samples,
                                        });
    }
}

void rf_perf_script_parse(rf_lines *lines, rf_sample_tally *tally)
{
    parser self = {lines, tally, lines->starts_inside ? SKIPPING : OUTSIDE};

    take_lines(&self);
    list_spots(&self);
    rf_map_release(&self.frame_ids);
    rf_map_release(&self.region_events);
    rf_map_release(&self.spot_ids);
    rf_strings_release(&self.event_texts);
    rf_strings_release(&self.command_texts);
    rf_map_release(&self.events);
    rf_map_release(&self.commands);
    rf_buffer_release(&self.name);
    free(self.frames);
    free(self.spots);
    free(self.stack);
}

bool rf_perf_script_is_one(rf_span start)
{
    rf_lines lines = rf_lines_of(start);
    rf_perf_heading heading;
    rf_perf_frame parsed;
    bool follows_heading = false;

    for (rf_span line; rf_lines_next(&lines, &line);) {
        if (line.length == 0) {
            continue;
        }
        if (rf_span_starts_with(line, "# captured on") ||
            (follows_heading && rf_is_blank(line.start[0]) &&
             rf_perf_syntax_parse_frame(line, &parsed) &&
             (parsed.names_object || line.start[0] == '\t'))) {
            return true;
        }
        follows_heading = rf_perf_syntax_parse_heading(line, &heading);
        if (follows_heading && (heading.event.length > 0 || heading.tid >= 0) &&
            rf_perf_syntax_parse_frame(heading.rest, &parsed) &&
            (parsed.names_object || (heading.period > 0 && heading.tid >= 0))) {
            return true;
        }
    }
    return false;
}
