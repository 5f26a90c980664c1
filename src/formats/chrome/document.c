#include "formats/chrome/document.h"

#include "base/limits.h"
#include "base/number.h"

/* The values of the header. They are numbered on from an event's fields. */
enum {
    NO_VALUE = RF_CHROME_FIELD_COUNT,
    SCHEMA,
    BASE_TIME,
    HOST,
    RANK,
    WORLD_SIZE,
    BACKEND,
    GROUP_NAME,
    GROUP_SIZE,
};

typedef struct rf_chrome_key {
    rf_span text;
    int value;             /* what a string or number after it is */
    rf_chrome_place place; /* what an object or array after it is */
} known_key;

/* clang-format off */
#define KEY(text) {text, sizeof(text) - 1}
/* clang-format on */

static const known_key top_keys[] = {
    {KEY("traceEvents"), NO_VALUE, RF_CHROME_IN_EVENTS},
    {KEY("distributedInfo"), NO_VALUE, RF_CHROME_IN_DISTRIBUTED},
    {KEY("schemaVersion"), SCHEMA},
    {KEY("baseTimeNanoseconds"), BASE_TIME},
    {KEY("host_name"), HOST},
    {{0}},
};

static const known_key event_keys[] = {
    {KEY("ph"), RF_CHROME_PHASE},
    {KEY("ts"), RF_CHROME_TIME},
    {KEY("cat"), RF_CHROME_CATEGORY},
    {KEY("pid"), RF_CHROME_PID},
    {KEY("tid"), RF_CHROME_TID},
    {KEY("name"), RF_CHROME_NAME},
    {KEY("dur"), RF_CHROME_DURATION},
    {KEY("args"), NO_VALUE, RF_CHROME_IN_ARGS},
    {{0}},
};

static const known_key argument_keys[] = {
    {KEY("correlation"), RF_CHROME_CORRELATION},
    {KEY("Input type"), NO_VALUE, RF_CHROME_IN_INPUT_TYPES},
    {KEY("Input Dims"), NO_VALUE, RF_CHROME_IN_INPUT_SHAPES},
    {KEY("name"), RF_CHROME_LABEL},
    {KEY("kind"), RF_CHROME_TRACK_KIND},
    {KEY("Collective name"), RF_CHROME_COLLECTIVE},
    {KEY("Process Group Name"), RF_CHROME_GROUP_NAME},
    {KEY("Process Group Ranks"), RF_CHROME_GROUP_RANKS},
    {KEY("In msg nelems"), RF_CHROME_ELEMENTS_IN},
    {KEY("Out msg nelems"), RF_CHROME_ELEMENTS_OUT},
    {KEY("dtype"), RF_CHROME_ELEMENT_TYPE},
    {KEY("avg ms"), RF_CHROME_MEAN_OF_TOTAL},
    {{0}},
};

static const known_key distributed_keys[] = {
    {KEY("rank"), RANK},
    {KEY("world_size"), WORLD_SIZE},
    {KEY("backend"), BACKEND},
    {KEY("pg_config"), NO_VALUE, RF_CHROME_IN_GROUPS},
    {{0}},
};

static const known_key group_keys[] = {
    {KEY("pg_name"), GROUP_NAME},
    {KEY("pg_size"), GROUP_SIZE},
    {KEY("ranks"), NO_VALUE, RF_CHROME_IN_GROUP_RANKS},
    {{0}},
};

static const known_key *find_key(const known_key *keys, rf_span text)
{
    for (; keys->text.start; keys++) {
        if (keys->text.length == text.length && *keys->text.start == *text.start &&
            memcmp(keys->text.start, text.start, text.length) == 0) {
            return keys;
        }
    }
    return NULL;
}

bool rf_chrome_document_is_top_key(rf_span key)
{
    return find_key(top_keys, key) != NULL;
}

bool rf_chrome_document_is_event_key(rf_span key)
{
    return find_key(event_keys, key) || rf_span_is(key, "id");
}

static rf_chrome_place place_of(const rf_chrome_document *self)
{
    return self->depth < RF_CHROME_KNOWN_DEPTH ? self->places[self->depth] : RF_CHROME_IN_OTHER;
}

static void set_text(rf_buffer *buffer, rf_span text)
{
    buffer->length = 0;
    rf_buffer_append(buffer, text.start, text.length);
}

static int on_key(void *context, const unsigned char *start, size_t length)
{
    static const known_key *const keys[RF_CHROME_IN_GROUP_RANKS + 1] = {
        [RF_CHROME_IN_TOP] = top_keys,       [RF_CHROME_IN_EVENT] = event_keys,
        [RF_CHROME_IN_ARGS] = argument_keys, [RF_CHROME_IN_DISTRIBUTED] = distributed_keys,
        [RF_CHROME_IN_GROUP] = group_keys,
    };
    rf_chrome_document *self = context;
    rf_chrome_place place = place_of(self);
    rf_span text = {(const char *)start, length};

    self->key_count++;
    self->key = keys[place] ? find_key(keys[place], text) : NULL;
    if (place == RF_CHROME_IN_ARGS && self->may_be_counter) {
        set_text(&self->series_key, text);
    }
    return true;
}

static void set_field(rf_chrome_document *self, int field, rf_span text)
{
    self->starts[field] = self->text.length;
    self->event.fields[field].length = text.length;
    memcpy(rf_buffer_extend(&self->text, text.length), text.start, text.length);
    if (field == RF_CHROME_PHASE) {
        self->may_be_counter = text.length == 1 && *text.start == 'C';
    }
}

static void set_header_value(rf_chrome_document *self, int value, rf_span text)
{
    rf_chrome_header *header = self->header;
    int64_t time;

    switch (value) {
    case SCHEMA:
        header->is_kineto = true;
        break;
    case BASE_TIME:
        if (rf_number_parse_integer(text, &time) && time >= 0 && time < INT64_C(1) << 62) {
            header->base_time = time;
        }
        break;
    case HOST:
        set_text(&header->host, text);
        break;
    case RANK:
        header->has_rank = rf_number_parse_index(text, &header->rank);
        break;
    case WORLD_SIZE:
        if (!rf_number_parse_index(text, &header->world_size) ||
            header->world_size > RF_MAX_RANKS) {
            header->world_size = 0;
        }
        break;
    case BACKEND:
        set_text(&header->backend, text);
        break;
    case GROUP_NAME:
        set_text(&self->group_name, text);
        break;
    case GROUP_SIZE:
        set_text(&self->group_size, text);
        break;
    default:
        break;
    }
}

static void take_item(rf_chrome_document *self, rf_chrome_place place, rf_span text)
{
    int64_t extent;

    if (place == RF_CHROME_IN_INPUT_TYPES && self->input_count++ == 0) {
        set_field(self, RF_CHROME_INPUT_TYPE, text);
    } else if (place == RF_CHROME_IN_INPUT_SHAPE) {
        self->event.input_elements *=
            rf_number_parse_integer(text, &extent) && extent > 0 ? (uint64_t)extent : 0;
    } else if (place == RF_CHROME_IN_GROUP_RANKS) {
        rf_buffer_append_text(&self->group_ranks, self->group_ranks.length > 0 ? "," : "");
        rf_buffer_append(&self->group_ranks, text.start, text.length);
    }
}

static int on_number(void *context, const char *start, size_t length)
{
    rf_chrome_document *self = context;
    rf_chrome_place place = place_of(self);
    const known_key *key = self->key;
    rf_span text = {start, length};

    self->key = NULL;
    if (place == RF_CHROME_IN_ARGS && self->may_be_counter) {
        rf_pack_span(&self->series, rf_buffer_span(&self->series_key));
        rf_pack_span(&self->series, text);
    }
    if (!key) {
        take_item(self, place, text);
    } else if (key->value < NO_VALUE) {
        set_field(self, key->value, text);
    } else {
        set_header_value(self, key->value, text);
    }
    return true;
}

static int on_string(void *context, const unsigned char *start, size_t length)
{
    return on_number(context, (const char *)start, length);
}

static rf_chrome_place place_within(const rf_chrome_document *self, bool is_array)
{
    if (self->key) {
        return self->key->place != RF_CHROME_IN_NOTHING ? self->key->place : RF_CHROME_IN_OTHER;
    }
    switch (place_of(self)) {
    case RF_CHROME_IN_NOTHING:
        return is_array ? RF_CHROME_IN_EVENTS : RF_CHROME_IN_TOP;
    case RF_CHROME_IN_EVENTS:
        return is_array ? RF_CHROME_IN_OTHER : RF_CHROME_IN_EVENT;
    case RF_CHROME_IN_GROUPS:
        return RF_CHROME_IN_GROUP;
    case RF_CHROME_IN_INPUT_SHAPES:
        return self->input_count == 0 ? RF_CHROME_IN_INPUT_SHAPE : RF_CHROME_IN_OTHER;
    default:
        return RF_CHROME_IN_OTHER;
    }
}

static int open_container(rf_chrome_document *self, bool is_array)
{
    rf_chrome_place place = place_within(self, is_array);

    /* A list of tensors has no one shape. */
    if (place_of(self) == RF_CHROME_IN_INPUT_SHAPE) {
        self->event.input_elements = 0;
    }
    self->key = NULL;
    if (++self->depth < RF_CHROME_KNOWN_DEPTH) {
        self->places[self->depth] = place;
    }
    switch (place) {
    case RF_CHROME_IN_EVENTS:
        self->is_bare_array |= self->depth == 1;
        self->is_in_events = true;
        self->has_seen_events = true;
        break;
    case RF_CHROME_IN_EVENT:
        self->event = (rf_chrome_event){0};
        self->text.length = 0;
        self->series.length = 0;
        self->may_be_counter = true;
        break;
    case RF_CHROME_IN_INPUT_TYPES:
    case RF_CHROME_IN_INPUT_SHAPES:
        self->input_count = 0;
        break;
    case RF_CHROME_IN_INPUT_SHAPE:
        self->input_count++;
        self->event.input_elements = 1;
        break;
    case RF_CHROME_IN_DISTRIBUTED:
        self->header->is_kineto = true;
        break;
    case RF_CHROME_IN_GROUP:
        self->group_name.length = self->group_size.length = self->group_ranks.length = 0;
        break;
    default:
        break;
    }
    return true;
}

static int on_object(void *context)
{
    return open_container(context, false);
}

static int on_array(void *context)
{
    return open_container(context, true);
}

static void deliver_event(rf_chrome_document *self)
{
    for (size_t i = 0; i < RF_CHROME_FIELD_COUNT; i++) {
        rf_span *field = &self->event.fields[i];

        field->start = field->length > 0 ? self->text.data + self->starts[i] : "";
    }
    self->event.series = rf_buffer_span(&self->series);
    self->refused_events += !self->take(self->state, &self->event);
}

static int on_end(void *context)
{
    rf_chrome_document *self = context;
    rf_chrome_place place = place_of(self);

    if (place == RF_CHROME_IN_EVENT && self->take) {
        deliver_event(self);
    } else if (place == RF_CHROME_IN_EVENTS) {
        self->is_in_events = false;
    } else if (place == RF_CHROME_IN_GROUP) {
        rf_pack_span(&self->header->groups, rf_buffer_span(&self->group_name));
        rf_pack_span(&self->header->groups, rf_buffer_span(&self->group_size));
        rf_pack_span(&self->header->groups, rf_buffer_span(&self->group_ranks));
    }
    self->key = NULL;
    self->depth--;
    return true;
}

const yajl_callbacks rf_chrome_document_callbacks = {
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_end,
    .yajl_start_array = on_array,
    .yajl_end_array = on_end,
};

void rf_chrome_document_restart(rf_chrome_document *document)
{
    document->depth = 0;
    document->key = NULL;
    document->is_in_events = false;
}

void rf_chrome_document_release(rf_chrome_document *document)
{
    rf_buffer_release(&document->text);
    rf_buffer_release(&document->series);
    rf_buffer_release(&document->series_key);
    rf_buffer_release(&document->group_name);
    rf_buffer_release(&document->group_size);
    rf_buffer_release(&document->group_ranks);
}
