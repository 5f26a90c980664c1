#include "formats/otf2/sandboxed.h"

#include "formats/otf2/library.h"

typedef enum { ANCHOR, GLOBAL_DEFINITIONS, LOCAL_DEFINITIONS } subject;

/*
 * The child packs a struct and then all that it points to, and the parent unpacks them in the same
 * order. One function serves both, so that they cannot disagree.
 */
typedef struct {
    rf_buffer *packing; /* NULL in the parent */
    rf_span unpacking;
} channel;

static void transfer_bytes(channel *through, void *data, size_t bytes)
{
    if (through->packing) {
        rf_buffer_append(through->packing, data, bytes);
    } else {
        rf_unpack(&through->unpacking, data, bytes);
    }
}

/* `items` is the child's pointer. Returns the one that is valid in this process. */
static void *transfer_array(channel *through, void *items, size_t count, size_t item_bytes)
{
    if (items) {
        items = through->packing ? items : rf_allocate(count, item_bytes);
        transfer_bytes(through, items, count * item_bytes);
    }
    return items;
}

static void transfer_map(channel *through, rf_map *map)
{
    map->slots = transfer_array(through, map->slots, map->capacity, sizeof *map->slots);
}

static void transfer_strings(channel *through, rf_otf2_definitions *all)
{
    const char **texts = (const char **)all->strings.items;

    for (size_t i = 0; i < all->strings.count; i++) {
        if (through->packing) {
            rf_pack_text(through->packing, texts[i]);
        } else {
            texts[i] = rf_strings_keep_text(&all->texts, rf_unpack_text(&through->unpacking));
        }
    }
}

static void transfer_groups(channel *through, rf_otf2_table *table)
{
    rf_otf2_group *groups = (rf_otf2_group *)table->items;

    for (size_t i = 0; i < table->count; i++) {
        groups[i].members = transfer_array(through, groups[i].members, groups[i].member_count,
                                           sizeof *groups[i].members);
    }
}

static void transfer_metrics(channel *through, rf_otf2_table *table)
{
    rf_otf2_metric *metrics = (rf_otf2_metric *)table->items;

    for (size_t i = 0; i < table->count; i++) {
        size_t count = metrics[i].member_count;

        metrics[i].members =
            transfer_array(through, metrics[i].members, count, sizeof *metrics[i].members);
        metrics[i].counters =
            transfer_array(through, metrics[i].counters, count, sizeof *metrics[i].counters);
    }
}

static void transfer_global(channel *through, rf_otf2_definitions *all)
{
    rf_otf2_table *tables[] = {
        &all->strings,
        &all->system_nodes,
        &all->processes,
        &all->locations,
        &all->regions,
        &all->comms,
        &all->windows,
        &all->metric_members,
        &all->metrics,
        &all->contexts,
        &all->comm_groups,
        &all->region_groups,
        &all->paradigm_locations,
    };

    _Static_assert(sizeof *all == offsetof(rf_otf2_definitions, strings) +
                                      RF_COUNT_OF(tables) * sizeof(rf_otf2_table),
                   "every table must be listed here");
    transfer_bytes(through, all, sizeof *all);
    if (!through->packing) {
        all->texts = (rf_strings){0};
    }
    for (size_t i = 0; i < RF_COUNT_OF(tables); i++) {
        rf_otf2_table *table = tables[i];

        table->items = transfer_array(through, table->items, table->count, table->item_bytes);
        table->capacity = table->count;
        transfer_map(through, &table->by_id);
    }
    all->properties =
        transfer_array(through, all->properties, all->property_count, sizeof *all->properties);
    all->property_capacity = all->property_count;
    transfer_strings(through, all);
    transfer_metrics(through, &all->metrics);
    transfer_groups(through, &all->comm_groups);
    transfer_groups(through, &all->region_groups);
    transfer_groups(through, &all->paradigm_locations);
}

static void transfer_local(channel *through, rf_otf2_locals *locals)
{
    rf_otf2_mapping *mappings[] = {&locals->regions,  &locals->comms,   &locals->metrics,
                                   &locals->contexts, &locals->windows, &locals->groups};

    _Static_assert(offsetof(rf_otf2_locals, offsets) ==
                       RF_COUNT_OF(mappings) * sizeof(rf_otf2_mapping),
                   "every mapping must be listed here");
    transfer_bytes(through, locals, sizeof *locals);
    for (size_t i = 0; i < RF_COUNT_OF(mappings); i++) {
        rf_otf2_mapping *mapping = mappings[i];

        mapping->global_ids = transfer_array(through, mapping->global_ids, mapping->count,
                                             sizeof *mapping->global_ids);
        mapping->capacity = mapping->count;
        transfer_map(through, &mapping->positions);
    }
    locals->offsets =
        transfer_array(through, locals->offsets, locals->offset_count, sizeof *locals->offsets);
    locals->offset_capacity = locals->offset_count;
}

/* Passes on whether the subject was read whole, and what there is of it. */
static bool transfer(channel *through, subject wanted, bool is_whole, void *result)
{
    transfer_bytes(through, &is_whole, sizeof is_whole);
    if (wanted == GLOBAL_DEFINITIONS) {
        transfer_global(through, result);
    } else if (wanted == LOCAL_DEFINITIONS) {
        transfer_local(through, result);
    } else {
        transfer_bytes(through, result, sizeof(rf_otf2_anchor));
    }
    return is_whole;
}

static OTF2_Reader *open_reader(const char *anchor)
{
    rf_otf2_capture_errors();
    OTF2_Reader *reader = OTF2_Reader_Open(anchor);

    return reader && OTF2_Reader_SetSerialCollectiveCallbacks(reader) == OTF2_SUCCESS &&
                   OTF2_Reader_OpenDefFiles(reader) == OTF2_SUCCESS
               ? reader
               : NULL;
}

static bool read_anchor(OTF2_Reader *reader, rf_otf2_anchor *anchor)
{
    uint64_t definition_chunk_bytes;
    char *creator = NULL;

    anchor->is_by_tau = OTF2_Reader_GetCreator(reader, &creator) == OTF2_SUCCESS && creator &&
                        strcmp(creator, "TAU") == 0;
    free(creator);
    return OTF2_Reader_GetChunkSize(reader, &anchor->event_chunk_bytes, &definition_chunk_bytes) ==
           OTF2_SUCCESS;
}

/* The reply is empty if the anchor does not open. */
static void answer(void **state, rf_span request, rf_buffer *reply)
{
    subject wanted = (subject)rf_unpack_size(&request);
    OTF2_LocationRef location = rf_unpack_size(&request);
    OTF2_Reader *reader = *state ? *state : open_reader(rf_unpack_text(&request));
    channel through = {reply};

    *state = reader;
    if (reader && wanted == GLOBAL_DEFINITIONS) {
        rf_otf2_definitions definitions;

        transfer(&through, wanted, rf_otf2_definitions_read(&definitions, reader), &definitions);
        rf_otf2_definitions_release(&definitions);
    } else if (reader && wanted == LOCAL_DEFINITIONS) {
        rf_otf2_locals locals = {0};

        OTF2_Reader_SelectLocation(reader, location);
        transfer(&through, wanted, rf_otf2_locals_read(&locals, reader, location), &locals);
        rf_otf2_locals_release(&locals);
    } else if (reader) {
        rf_otf2_anchor anchor = {0};

        transfer(&through, wanted, read_anchor(reader, &anchor), &anchor);
    }
}

static bool ask(rf_otf2_sandboxed *archive, subject wanted, OTF2_LocationRef location, void *result)
{
    rf_buffer request = {0};
    rf_buffer reply = {0};

    /* One location's damage, which ended the last child, must not cost the others. */
    if (!archive->sandbox.is_running && archive->sandbox.failure.status == RF_OK) {
        rf_sandbox_start(&archive->sandbox, answer, archive->definition_bytes);
    }
    rf_pack_size(&request, wanted);
    rf_pack_size(&request, location);
    rf_pack_text(&request, archive->path);
    bool ok = rf_sandbox_call(&archive->sandbox, rf_buffer_span(&request), &reply) &&
              reply.length > 0 &&
              transfer(&(channel){NULL, rf_buffer_span(&reply)}, wanted, false, result);

    rf_buffer_release(&request);
    rf_buffer_release(&reply);
    return ok;
}

bool rf_otf2_sandboxed_open(rf_otf2_sandboxed *archive, const char *path, uint64_t definition_bytes,
                            rf_otf2_anchor *anchor)
{
    *archive =
        (rf_otf2_sandboxed){.path = rf_text_copy(path), .definition_bytes = definition_bytes};
    return ask(archive, ANCHOR, 0, anchor);
}

void rf_otf2_sandboxed_close(rf_otf2_sandboxed *archive)
{
    rf_sandbox_stop(&archive->sandbox);
    free(archive->path);
    archive->path = NULL;
}

bool rf_otf2_sandboxed_read_global(rf_otf2_sandboxed *archive, rf_otf2_definitions *definitions)
{
    return ask(archive, GLOBAL_DEFINITIONS, 0, definitions);
}

bool rf_otf2_sandboxed_read_local(rf_otf2_sandboxed *archive, OTF2_LocationRef location,
                                  rf_otf2_locals *locals)
{
    return ask(archive, LOCAL_DEFINITIONS, location, locals);
}
