#include "formats/tau/trace/decode.h"

#include "base/memory.h"

/* What TAU writes before a process knows its rank. */
enum { UNSET_NODE = UINT16_MAX };

/* All of a TAU trace's messages are on the world communicator. */
enum { WORLD = 0 };

void rf_tau_decoder_release(rf_tau_decoder *decoder)
{
    free(decoder->by_id);
    decoder->by_id = NULL;
    rf_tau_unwrapper_release(&decoder->unwrapper);
}

static void use_meanings(rf_tau_decoder *decoder, const rf_tau_meanings *meanings)
{
    size_t needed = 0;

    for (size_t i = 0; decoder->meanings && i < decoder->meanings->count; i++) {
        decoder->by_id[decoder->meanings->items[i].record_id].kind = RF_TAU_UNDEFINED;
    }
    for (size_t i = 0; i < meanings->count; i++) {
        needed = RF_MAX(needed, (size_t)meanings->items[i].record_id + 1);
    }
    if (!decoder->by_id || needed > decoder->id_count) {
        free(decoder->by_id);
        decoder->by_id = rf_allocate_zeroed(needed, sizeof *decoder->by_id);
        decoder->id_count = needed;
    }
    for (size_t i = 0; i < meanings->count; i++) {
        decoder->by_id[meanings->items[i].record_id] = meanings->items[i].meaning;
    }
    decoder->meanings = meanings;
}

void rf_tau_decoder_start(rf_tau_decoder *decoder, const rf_tau_meanings *meanings,
                          rf_trace_location *location)
{
    if (meanings != decoder->meanings) {
        use_meanings(decoder, meanings);
    }
    decoder->location = location;
    decoder->records_seen = 0;
    decoder->last_record_time = 0;
    decoder->undefined_records = 0;
    decoder->foreign_records = 0;
    decoder->ownerless_records = 0;
    decoder->unwrapper.clues = (rf_tau_clues){0};
    decoder->has_closed = false;
    decoder->has_ended = false;
    location->metadata.count = 0;
}

static rf_reading reading_of(const rf_tau_record *record)
{
    return (rf_reading){(double)record->parameter, record->parameter, true};
}

static void add_user_event(rf_tau_decoder *decoder, const rf_tau_record *record)
{
    uint32_t counter = decoder->by_id[record->id].id;

    rf_batch_add(&decoder->batch, RF_EVENT_USER_EVENT, counter, record->time)->reading =
        reading_of(record);
    rf_tau_unwrapper_note(&decoder->unwrapper, counter, record->parameter);
}

/* A zero that no value followed was a reading itself. */
static void end_triple(rf_tau_decoder *decoder)
{
    if (decoder->records_seen == 1) {
        add_user_event(decoder, &decoder->opening);
    }
    decoder->records_seen = 0;
}

static void decode_user_event(rf_tau_decoder *decoder, const rf_tau_record *record)
{
    if (decoder->records_seen > 0 && record->id != decoder->opening.id) {
        end_triple(decoder);
    }
    if (decoder->records_seen == 1) {
        add_user_event(decoder, record);
        decoder->records_seen = 2;
    } else if (record->parameter != 0) {
        add_user_event(decoder, record);
        decoder->records_seen = 0;
    } else if (decoder->records_seen == 2) {
        decoder->records_seen = 0;
    } else {
        decoder->opening = *record;
        decoder->records_seen = 1;
    }
}

static void decode_metadata(rf_tau_decoder *decoder, const rf_tau_record *record, uint32_t id)
{
    rf_setting setting = decoder->meanings->settings.items[id];

    if (record->parameter == 0) {
        return;
    }
    rf_metadata_add(&decoder->location->metadata, setting.key, setting.value);
    if (strcmp(setting.key, "Hostname") == 0) {
        decoder->location->host = setting.value;
    }
    rf_batch_add(&decoder->batch, RF_EVENT_MARKER, RF_MARKER_METADATA, record->time);
}

static void decode_message(rf_tau_decoder *decoder, const rf_tau_record *record, bool is_send,
                           bool is_own)
{
    rf_event_kind own_kind = is_send ? RF_EVENT_SEND : RF_EVENT_RECEIVE;
    rf_event_kind remote_kind = is_send ? RF_EVENT_REMOTE_SEND : RF_EVENT_REMOTE_RECEIVE;
    rf_message message = rf_tau_unwrap_message(&decoder->unwrapper, is_send, record->parameter);
    int32_t id = is_own ? WORLD : rf_tau_unwrap_rank(&decoder->unwrapper, record->node);

    if (id < 0) {
        decoder->ownerless_records++;
        return;
    }
    if (is_send) {
        decoder->addressed_ranks = RF_MAX(decoder->addressed_ranks, (int64_t)message.peer + 1);
    }
    rf_batch_add(&decoder->batch, is_own ? own_kind : remote_kind, (uint32_t)id, record->time)
        ->message = message;
}

static void decode_marker(rf_tau_decoder *decoder, const rf_tau_record *record, rf_marker marker)
{
    decoder->has_ended |= decoder->has_closed && marker == RF_MARKER_WALL_CLOCK;
    decoder->has_closed |= marker == RF_MARKER_PROGRAM_END;
    rf_batch_add(&decoder->batch, RF_EVENT_MARKER, marker, record->time);
}

/* Everything but the common case of an own enter or leave. */
static void decode_other(rf_tau_decoder *decoder, const rf_tau_record *record,
                         rf_tau_meaning meaning)
{
    bool is_own = record->node == (uint16_t)decoder->location->rank || record->node == UNSET_NODE;

    if (!is_own && meaning.kind != RF_TAU_SEND && meaning.kind != RF_TAU_RECEIVE) {
        decoder->foreign_records++;
        return;
    }
    switch (meaning.kind) {
    case RF_TAU_UNDEFINED:
        decoder->undefined_records++;
        break;
    case RF_TAU_TIMER:
        if (record->parameter == 1 || record->parameter == -1) {
            rf_batch_add(&decoder->batch, record->parameter > 0 ? RF_EVENT_ENTER : RF_EVENT_LEAVE,
                         meaning.id, record->time);
        } else {
            decoder->undefined_records++;
        }
        break;
    case RF_TAU_COUNTER:
        rf_batch_add_counter(&decoder->batch, meaning.id, record->time, reading_of(record));
        break;
    case RF_TAU_USER_EVENT:
        decode_user_event(decoder, record);
        break;
    case RF_TAU_SINGLE_EVENT:
        add_user_event(decoder, record);
        break;
    case RF_TAU_METADATA:
        decode_metadata(decoder, record, meaning.id);
        break;
    case RF_TAU_FULL_FIELD:
        decoder->unwrapper.clues.has_field[meaning.id] = true;
        decoder->unwrapper.clues.fields[meaning.id] = record->parameter;
        break;
    case RF_TAU_SEND:
    case RF_TAU_RECEIVE:
        decode_message(decoder, record, meaning.kind == RF_TAU_SEND, is_own);
        break;
    case RF_TAU_MARKER:
        decode_marker(decoder, record, (rf_marker)meaning.id);
        break;
    }
}

void rf_tau_decode(rf_tau_decoder *decoder, const rf_tau_record *records, size_t count)
{
    const rf_tau_meaning *by_id = decoder->by_id;
    size_t id_count = decoder->id_count;
    uint16_t node = (uint16_t)decoder->location->rank;

    for (const rf_tau_record *record = records; record < records + count; record++) {
        rf_tau_meaning meaning = (uint32_t)record->id < id_count
                                     ? by_id[record->id]
                                     : (rf_tau_meaning){RF_TAU_UNDEFINED};
        bool is_one_or_minus_one = (((uint64_t)record->parameter + 1) & ~UINT64_C(2)) == 0;

        if (meaning.kind == RF_TAU_TIMER && record->node == node && is_one_or_minus_one) {
            rf_batch_add(&decoder->batch, record->parameter < 0 ? RF_EVENT_LEAVE : RF_EVENT_ENTER,
                         meaning.id, record->time);
        } else if (record->id == 0 && record->time == 0) {
            decoder->undefined_records++; /* zeros, where a crashed node wrote nothing */
        } else {
            decode_other(decoder, record, meaning);
        }
    }
    if (count > 0 && records[count - 1].node == node) {
        decoder->last_record_time = records[count - 1].time;
    }
}

bool rf_tau_decoder_finish(rf_tau_decoder *decoder)
{
    rf_batch *batch = &decoder->batch;

    /* A cut file may end on a record that gave no event, yet open regions last until then. */
    if (batch->count > 0 && batch->events[batch->count - 1].time < decoder->last_record_time) {
        rf_batch_add(batch, RF_EVENT_MARKER, RF_MARKER_OTHER, decoder->last_record_time);
    }
    decoder->location->unknown_records =
        decoder->undefined_records + decoder->foreign_records + decoder->ownerless_records;
    return rf_batch_finish(batch);
}
