#include "formats/caliper/stream.h"

#include "base/number.h"
#include "formats/common/sources.h"

/* No file defines the first nodes. Three are attributes, and the others are types. */
enum { TYPE_INT = 1, TYPE_UINT = 2, TYPE_DOUBLE = 5 };
enum { NODE_NAME = 8, NODE_TYPE, NODE_PROPERTIES, BUILT_IN_NODES = 12 };
enum { NAME_ATTRIBUTE = 0, BUILT_IN_ATTRIBUTES = 3 };
enum { IS_HIDDEN = 128, IS_NESTED = 256 };

static const char *const role_names[] = {
    [RF_CALIPER_PROPERTIES] = "cali.attribute.prop",
    [RF_CALIPER_UNIT] = "attribute.unit",
    [RF_CALIPER_ALIAS] = "attribute.alias",
    [RF_CALIPER_RANK] = "mpi.rank",
    [RF_CALIPER_THREAD] = "pthread.id",
    [RF_CALIPER_CHANNEL] = "spot.channel",
    [RF_CALIPER_OFFSET_NS] = "time.offset.ns",
    [RF_CALIPER_OFFSET_US] = "time.offset",
    [RF_CALIPER_DURATION_NS] = "time.duration.ns",
    [RF_CALIPER_IS_WORLD] = "mpi.comm.is_world",
    [RF_CALIPER_RECEIVER] = "mpi.msg.dst",
    [RF_CALIPER_SENDER] = "mpi.msg.src",
    [RF_CALIPER_TAG] = "mpi.msg.tag",
    [RF_CALIPER_BYTES] = "mpi.msg.size",
    [RF_CALIPER_COLLECTIVE] = "mpi.coll.type",
    [RF_CALIPER_ROOT] = "mpi.coll.root",
};

/* The values of a line's fields, still escaped. `start` is NULL where it lacks the field. */
typedef struct {
    rf_span id;
    rf_span attributes;
    rf_span data;
    rf_span parent;
    rf_span references;
} fields;

/* Like rf_span_next_field(), but a backslash escapes the separator. */
static bool next_piece(rf_span *rest, char separator, rf_span *piece)
{
    size_t at = 0;

    if (!rest->start) {
        return false;
    }
    while (at < rest->length && rest->start[at] != separator) {
        at += rest->start[at] == '\\' ? 2 : 1;
    }
    *piece = (rf_span){rest->start, RF_MIN(at, rest->length)};
    *rest =
        at < rest->length ? (rf_span){rest->start + at + 1, rest->length - at - 1} : (rf_span){0};
    return true;
}

static fields split(rf_span line)
{
    fields found = {0};

    for (rf_span field; next_piece(&line, ',', &field);) {
        if (rf_span_skip(&field, "ref=")) {
            found.references = field;
        } else if (rf_span_skip(&field, "attr=")) {
            found.attributes = field;
        } else if (rf_span_skip(&field, "data=")) {
            found.data = field;
        } else if (rf_span_skip(&field, "id=")) {
            found.id = field;
        } else if (rf_span_skip(&field, "parent=")) {
            found.parent = field;
        }
    }
    return found;
}

static rf_span keep_unescaped(rf_caliper_stream *self, rf_span text)
{
    self->unescaped.length = 0;
    char *out = rf_buffer_extend(&self->unescaped, text.length);
    size_t length = 0;

    for (size_t at = 0; at < text.length; at++) {
        bool is_escaped = text.start[at] == '\\' && at + 1 < text.length;

        at += is_escaped;
        out[length++] = (char)(is_escaped && text.start[at] == 'n' ? '\n' : text.start[at]);
    }
    return rf_strings_store(&self->strings, (rf_span){out, length});
}

static bool parse_id(rf_span text, int64_t *id)
{
    return text.length > 0 && rf_number_parse_integer(text, id);
}

static uint32_t find_node(const rf_caliper_stream *self, rf_span text)
{
    int64_t id;

    return parse_id(text, &id) ? rf_map_get(&self->node_of_id, (uint64_t)id) : RF_NONE;
}

static uint32_t find_attribute(const rf_caliper_stream *self, rf_span text)
{
    uint32_t node = find_node(self, text);

    return node == RF_NONE ? RF_NONE : self->nodes[node].defines;
}

static const char *inherited(const rf_caliper_stream *self, const rf_caliper_node *node,
                             rf_caliper_role role)
{
    return node->nearest[role] == RF_NONE ? "" : self->nodes[node->nearest[role]].value.start;
}

static rf_caliper_role role_of(rf_span name, int32_t properties)
{
    for (size_t role = 0; role < RF_COUNT_OF(role_names); role++) {
        if (rf_span_is(name, role_names[role])) {
            return (rf_caliper_role)role;
        }
    }
    if (rf_span_starts_with(name, "event.begin#")) {
        return RF_CALIPER_BEGIN;
    }
    if (rf_span_starts_with(name, "event.end#")) {
        return RF_CALIPER_END;
    }
    return properties & IS_NESTED ? RF_CALIPER_NESTED : RF_CALIPER_NO_ROLE;
}

static void define_attribute(rf_caliper_stream *self, rf_caliper_node *node, rf_span name)
{
    int32_t properties = 0;

    rf_number_parse_index(rf_span_of(inherited(self, node, RF_CALIPER_PROPERTIES)), &properties);
    node->defines = (uint32_t)self->attribute_count;
    RF_RESERVE(self->attributes, self->attribute_capacity, self->attribute_count + 1);
    self->attributes[self->attribute_count++] = (rf_caliper_attribute){
        .name = name.start,
        .unit = inherited(self, node, RF_CALIPER_UNIT),
        .alias = inherited(self, node, RF_CALIPER_ALIAS),
        .role = role_of(name, properties),
        .is_hidden = properties & IS_HIDDEN,
        .is_number = node->type == TYPE_INT || node->type == TYPE_UINT || node->type == TYPE_DOUBLE,
    };
    rf_map_put(&self->attribute_of_name, rf_strings_add(&self->attribute_names, name),
               node->defines);
}

static rf_caliper_node *add_node(rf_caliper_stream *self, uint64_t id, uint32_t attribute,
                                 rf_span value, uint32_t parent)
{
    uint32_t number = (uint32_t)self->node_count;

    RF_RESERVE(self->nodes, self->node_capacity, self->node_count + 1);
    rf_caliper_node *node = &self->nodes[self->node_count++];

    *node = (rf_caliper_node){value, attribute, parent, RF_NONE,
                              parent == RF_NONE ? number : self->nodes[parent].type};
    for (size_t role = 0; role < RF_CALIPER_ROLE_COUNT; role++) {
        node->nearest[role] = parent == RF_NONE ? RF_NONE : self->nodes[parent].nearest[role];
    }
    if (attribute != RF_NONE && self->attributes[attribute].role != RF_CALIPER_NO_ROLE) {
        node->nearest[self->attributes[attribute].role] = number;
    }
    rf_map_put(&self->node_of_id, id, number);
    return node;
}

static bool read_node(rf_caliper_stream *self, rf_span line)
{
    fields found = split(line);
    uint32_t attribute = find_attribute(self, found.attributes);
    uint32_t parent = find_node(self, found.parent);
    int64_t id;

    if (!parse_id(found.id, &id) || attribute == RF_NONE ||
        (found.parent.start && parent == RF_NONE)) {
        return false;
    }
    rf_span value = keep_unescaped(self, found.data);
    uint32_t known = find_node(self, found.id);

    /* Files that were joined with cat give one id several meanings. */
    if (known != RF_NONE) {
        const rf_caliper_node *node = &self->nodes[known];

        return known < BUILT_IN_NODES || (node->attribute == attribute && node->parent == parent &&
                                          rf_span_is(node->value, value.start));
    }
    rf_caliper_node *node = add_node(self, (uint64_t)id, attribute, value, parent);

    if (attribute == NAME_ATTRIBUTE) {
        define_attribute(self, node, value);
    }
    return true;
}

static bool read_references(rf_caliper_stream *self, rf_span ids)
{
    rf_caliper_snapshot *snapshot = &self->snapshot;

    for (rf_span id; next_piece(&ids, '=', &id);) {
        uint32_t node = find_node(self, id);

        if (node == RF_NONE) {
            return false;
        }
        RF_RESERVE(snapshot->references, snapshot->reference_capacity,
                   snapshot->reference_count + 1);
        snapshot->references[snapshot->reference_count++] = node;
        for (size_t role = 0; role < RF_CALIPER_ROLE_COUNT; role++) {
            if (self->nodes[node].nearest[role] != RF_NONE) {
                snapshot->values[role] = self->nodes[self->nodes[node].nearest[role]].value;
            }
        }
    }
    return true;
}

static bool read_snapshot(rf_caliper_stream *self, rf_span line)
{
    rf_caliper_snapshot *snapshot = &self->snapshot;
    fields found = split(line);

    snapshot->reference_count = 0;
    snapshot->entry_count = 0;
    memset(snapshot->values, 0, sizeof snapshot->values);
    for (rf_span id; next_piece(&found.attributes, '=', &id);) {
        rf_caliper_entry entry = {find_attribute(self, id)};

        if (entry.attribute == RF_NONE || !next_piece(&found.data, '=', &entry.value)) {
            return false;
        }
        RF_RESERVE(snapshot->entries, snapshot->entry_capacity, snapshot->entry_count + 1);
        snapshot->entries[snapshot->entry_count++] = entry;
        if (self->attributes[entry.attribute].role != RF_CALIPER_NO_ROLE) {
            snapshot->values[self->attributes[entry.attribute].role] = entry.value;
        }
    }
    return !found.data.start && read_references(self, found.references);
}

/* A node is written just before its first use, so a last line that lacks it was cut. */
static bool uses_last_node(const rf_caliper_stream *self)
{
    const rf_caliper_snapshot *snapshot = &self->snapshot;
    bool is_used = !self->follows_node || snapshot->entry_count > 0;

    for (size_t i = 0; i < snapshot->reference_count; i++) {
        is_used |= snapshot->references[i] == self->node_count - 1;
    }
    return is_used;
}

static void add_global(rf_caliper_stream *self, uint32_t attribute, rf_span value)
{
    if (attribute != RF_NONE && attribute >= BUILT_IN_ATTRIBUTES &&
        !self->attributes[attribute].is_hidden) {
        rf_metadata_add(&self->globals, self->attributes[attribute].name, value.start);
    }
}

static bool read_globals(rf_caliper_stream *self, rf_span line)
{
    const rf_caliper_snapshot *snapshot = &self->snapshot;
    rf_map seen = {0};

    if (!read_snapshot(self, line) || (self->lines.lacks_newline && !uses_last_node(self))) {
        return false;
    }
    rf_metadata_release(&self->globals);
    for (size_t i = 0; i < snapshot->reference_count; i++) {
        for (uint32_t node = snapshot->references[i];
             node != RF_NONE && rf_map_get(&seen, node) == RF_NONE;
             node = self->nodes[node].parent) {
            rf_map_put(&seen, node, 0);
            add_global(self, self->nodes[node].attribute, self->nodes[node].value);
        }
    }
    for (size_t i = 0; i < snapshot->entry_count; i++) {
        add_global(self, snapshot->entries[i].attribute,
                   keep_unescaped(self, snapshot->entries[i].value));
    }
    rf_map_release(&seen);
    self->has_globals = true;
    return true;
}

void rf_caliper_stream_reject(rf_caliper_stream *stream)
{
    if (stream->bad_lines++ == 0 || stream->lines.number < stream->first_bad_line) {
        stream->first_bad_line = stream->lines.number;
    }
}

/* Other lines are the program's own output, as Caliper can write to the terminal. */
static void read_definition(rf_caliper_stream *self, rf_span line)
{
    bool is_node = rf_span_skip(&line, "__rec=node,");
    bool ok = true;

    if (is_node) {
        ok = self->lines.lacks_newline || read_node(self, line);
    } else if (rf_span_skip(&line, "__rec=globals")) {
        ok = read_globals(self, line) || self->lines.lacks_newline;
    } else {
        ok = self->lines.lacks_newline || !rf_span_find(line, "__rec=");
    }
    if (!ok) {
        rf_caliper_stream_reject(self);
    }
    self->follows_node = is_node;
}

/* Goes to the next line that holds a snapshot, and gives its fields. */
static bool next_snapshot_line(rf_caliper_stream *self, rf_span *line)
{
    while (rf_lines_next(&self->lines, line)) {
        if (rf_span_skip(line, "__rec=ctx")) {
            self->follows_node = false;
            self->has_globals &= self->has_definitions;
            return !self->lines.lacks_newline;
        }
        if (!self->has_definitions) {
            read_definition(self, *line);
        }
    }
    return false;
}

bool rf_caliper_stream_next(rf_caliper_stream *stream)
{
    for (rf_span line; next_snapshot_line(stream, &line);) {
        if (read_snapshot(stream, line)) {
            return true;
        }
        rf_caliper_stream_reject(stream);
    }
    return false;
}

void rf_caliper_stream_read_definitions(rf_caliper_stream *stream)
{
    for (rf_span line; next_snapshot_line(stream, &line);) {
    }
}

void rf_caliper_stream_seek(rf_caliper_stream *stream, uint64_t offset)
{
    stream->has_definitions = true;
    stream->lines.number = 0;
    rf_gz_reader_seek(&stream->lines.input, offset);
}

bool rf_caliper_stream_open(rf_caliper_stream *stream, const char *path, rf_error *error)
{
    static const char *const names[BUILT_IN_NODES] = {[NODE_NAME] = "cali.attribute.name",
                                                      [NODE_TYPE] = "cali.attribute.type",
                                                      [NODE_PROPERTIES] = "cali.attribute.prop"};

    *stream = (rf_caliper_stream){0};
    for (size_t id = 0; id < BUILT_IN_NODES; id++) {
        rf_caliper_node *node = add_node(stream, id, RF_NONE, rf_span_of(""), RF_NONE);

        if (names[id]) {
            define_attribute(stream, node, rf_span_of(names[id]));
        }
    }
    return rf_lines_open(&stream->lines, path, error);
}

void rf_caliper_stream_close(rf_caliper_stream *stream)
{
    rf_lines_release(&stream->lines);
    free(stream->nodes);
    rf_map_release(&stream->node_of_id);
    free(stream->attributes);
    rf_strings_release(&stream->attribute_names);
    rf_map_release(&stream->attribute_of_name);
    rf_strings_release(&stream->strings);
    rf_buffer_release(&stream->unescaped);
    free(stream->snapshot.references);
    free(stream->snapshot.entries);
    rf_metadata_release(&stream->globals);
    *stream = (rf_caliper_stream){0};
}

uint32_t rf_caliper_stream_find(const rf_caliper_stream *stream, const char *name)
{
    return rf_map_get(&stream->attribute_of_name,
                      rf_strings_find(&stream->attribute_names, rf_span_of(name)));
}

uint32_t rf_caliper_stream_node(const rf_caliper_stream *stream, rf_caliper_role role)
{
    uint32_t node = RF_NONE;

    for (size_t i = 0; node == RF_NONE && i < stream->snapshot.reference_count; i++) {
        node = stream->nodes[stream->snapshot.references[i]].nearest[role];
    }
    return node;
}

int64_t rf_caliper_stream_integer(const rf_caliper_stream *stream, rf_caliper_role role,
                                  int64_t otherwise)
{
    int64_t value;

    return parse_id(stream->snapshot.values[role], &value) ? value : otherwise;
}

int64_t rf_caliper_stream_global(const rf_caliper_stream *stream, const char *key,
                                 int64_t otherwise)
{
    int64_t value;

    return parse_id(rf_span_of(rf_metadata_get(&stream->globals, key)), &value) ? value : otherwise;
}

void rf_caliper_stream_copy_globals(const rf_caliper_stream *stream, rf_metadata *metadata,
                                    rf_strings *strings)
{
    for (size_t i = 0; i < stream->globals.count; i++) {
        rf_setting setting = stream->globals.items[i];

        rf_metadata_add(metadata, rf_strings_keep_text(strings, setting.key),
                        rf_strings_keep_text(strings, setting.value));
    }
}

uint32_t rf_caliper_stream_add_region(rf_regions *regions, rf_span name, const char *attribute)
{
    uint32_t region = rf_regions_add(regions, name);

    if (strcmp(attribute, "mpi.function") == 0) {
        rf_regions_set_group(regions, region, rf_span_of("MPI"));
    } else if (strcmp(attribute, "cupti.runtimeAPI") == 0) {
        rf_regions_set_group(regions, region, rf_span_of("cuda_runtime"));
    }
    return region;
}

bool rf_caliper_stream_report(const rf_caliper_stream *stream, const rf_source *source,
                              rf_inputs *inputs)
{
    rf_buffer message = {0};

    if (stream->lines.input.damage) {
        rf_buffer_print(&message, "%s; kept all before", stream->lines.input.damage);
    } else if (!stream->has_globals) {
        rf_buffer_append_text(&message, "ends without Caliper's globals; kept all before");
    } else if (stream->bad_lines > 0) {
        rf_buffer_print(&message, "skipped %zu damaged record%s, the first on line %zu",
                        stream->bad_lines, rf_plural(stream->bad_lines), stream->first_bad_line);
    }
    bool is_whole = message.length == 0;

    rf_source_report(source, is_whole ? RF_INPUT_OK : RF_INPUT_CUT, rf_buffer_text(&message),
                     inputs);
    rf_buffer_release(&message);
    return is_whole;
}
