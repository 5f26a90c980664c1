#include "formats/otf2/definitions.h"

#include "base/memory.h"

#include <math.h>

/* libotf2 fixes the callbacks' parameters, most of which are of no use here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

void *rf_otf2_find(const rf_otf2_table *table, uint64_t id)
{
    uint32_t position = rf_map_get(&table->by_id, id);

    return position == RF_NONE ? NULL : table->items + position * table->item_bytes;
}

/* The first definition of an id stands. */
static OTF2_CallbackCode define(rf_otf2_table *table, uint64_t id, const void *item, size_t bytes)
{
    if (!rf_otf2_find(table, id)) {
        table->item_bytes = bytes;
        table->items = rf_grow(table->items, &table->capacity, table->count + 1, bytes);
        memcpy(table->items + table->count * bytes, item, bytes);
        rf_map_put(&table->by_id, id, (uint32_t)table->count++);
    }
    return OTF2_CALLBACK_SUCCESS;
}

const char *rf_otf2_string(const rf_otf2_definitions *definitions, OTF2_StringRef id)
{
    const char *const *text = rf_otf2_find(&definitions->strings, id);

    return text ? *text : "";
}

static OTF2_CallbackCode on_clock(void *state, uint64_t resolution, uint64_t offset,
                                  uint64_t length, uint64_t real_time)
{
    rf_otf2_definitions *all = state;

    all->ticks_per_second = resolution;
    all->start_time = offset;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *state, OTF2_StringRef id, const char *text)
{
    rf_otf2_definitions *all = state;
    const char *kept = rf_strings_keep_text(&all->texts, text);

    return define(&all->strings, id, &kept, sizeof kept);
}

static OTF2_CallbackCode on_system_node(void *state, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
                                        OTF2_StringRef class_name, OTF2_SystemTreeNodeRef parent)
{
    rf_otf2_definitions *all = state;
    rf_otf2_system_node node = {name, class_name, parent};

    return define(&all->system_nodes, id, &node, sizeof node);
}

static OTF2_CallbackCode on_process(void *state, OTF2_LocationGroupRef id, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef parent,
                                    OTF2_LocationGroupRef creator)
{
    rf_otf2_definitions *all = state;
    rf_otf2_process process = {id, type, parent, creator, -1};

    return define(&all->processes, id, &process, sizeof process);
}

static OTF2_CallbackCode on_location(void *state, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t claimed_events,
                                     OTF2_LocationGroupRef process)
{
    rf_otf2_definitions *all = state;
    rf_otf2_location location = {id, type, process, name};

    return define(&all->locations, id, &location, sizeof location);
}

static OTF2_CallbackCode on_property(void *state, OTF2_LocationRef location, OTF2_StringRef name,
                                     OTF2_Type type, OTF2_AttributeValue value)
{
    rf_otf2_definitions *all = state;

    if (type == OTF2_TYPE_STRING) {
        RF_RESERVE(all->properties, all->property_capacity, all->property_count + 1);
        all->properties[all->property_count++] =
            (rf_otf2_property){location, name, value.stringRef};
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *state, OTF2_RegionRef id, OTF2_StringRef name,
                                   OTF2_StringRef mangled_name, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
                                   uint32_t last_line)
{
    rf_otf2_definitions *all = state;
    rf_otf2_region region = {id, name, paradigm, file, first_line, role};

    return define(&all->regions, id, &region, sizeof region);
}

static OTF2_CallbackCode on_group(void *state, OTF2_GroupRef id, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t member_count, const uint64_t *members)
{
    rf_otf2_definitions *all = state;
    rf_otf2_table *table = NULL;
    uint64_t key = id;

    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
        table = &all->paradigm_locations;
        key = paradigm;
    } else if (type == OTF2_GROUP_TYPE_COMM_GROUP || type == OTF2_GROUP_TYPE_COMM_SELF) {
        table = &all->comm_groups;
    } else if (type == OTF2_GROUP_TYPE_REGIONS) {
        table = &all->region_groups;
    }
    if (!table || rf_otf2_find(table, key)) {
        return OTF2_CALLBACK_SUCCESS;
    }
    rf_otf2_group group = {
        name,
        type,
        paradigm,
        flags,
        rf_duplicate(members, member_count, sizeof *members),
        member_count,
        RF_NONE,
    };
    return define(table, key, &group, sizeof group);
}

static OTF2_CallbackCode on_comm(void *state, OTF2_CommRef id, OTF2_StringRef name,
                                 OTF2_GroupRef group, OTF2_CommRef parent, OTF2_CommFlag flags)
{
    rf_otf2_definitions *all = state;
    rf_otf2_comm comm = {id, name, group, OTF2_UNDEFINED_GROUP};

    return define(&all->comms, id, &comm, sizeof comm);
}

static OTF2_CallbackCode on_inter_comm(void *state, OTF2_CommRef id, OTF2_StringRef name,
                                       OTF2_GroupRef first_group, OTF2_GroupRef second_group,
                                       OTF2_CommRef common, OTF2_CommFlag flags)
{
    rf_otf2_definitions *all = state;
    rf_otf2_comm comm = {id, name, first_group, second_group};

    return define(&all->comms, id, &comm, sizeof comm);
}

static OTF2_CallbackCode on_window(void *state, OTF2_RmaWinRef id, OTF2_StringRef name,
                                   OTF2_CommRef comm, OTF2_RmaWinFlag flags)
{
    rf_otf2_definitions *all = state;
    rf_otf2_window window = {name, comm, flags};

    return define(&all->windows, id, &window, sizeof window);
}

static OTF2_CallbackCode on_metric_member(void *state, OTF2_MetricMemberRef id, OTF2_StringRef name,
                                          OTF2_StringRef description, OTF2_MetricType type,
                                          OTF2_MetricMode mode, OTF2_Type value_type,
                                          OTF2_Base base, int64_t exponent, OTF2_StringRef unit)
{
    rf_otf2_definitions *all = state;
    rf_otf2_metric_member member = {name, unit, mode,
                                    pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent)};

    return define(&all->metric_members, id, &member, sizeof member);
}

static OTF2_CallbackCode on_metric_class(void *state, OTF2_MetricRef id, uint8_t member_count,
                                         const OTF2_MetricMemberRef *members,
                                         OTF2_MetricOccurrence occurrence,
                                         OTF2_RecorderKind recorder)
{
    rf_otf2_definitions *all = state;

    if (rf_otf2_find(&all->metrics, id)) {
        return OTF2_CALLBACK_SUCCESS;
    }
    rf_otf2_metric metric = {OTF2_UNDEFINED_METRIC, occurrence,
                             rf_duplicate(members, member_count, sizeof *members), member_count,
                             rf_allocate_ids(member_count)};
    return define(&all->metrics, id, &metric, sizeof metric);
}

static OTF2_CallbackCode on_metric_instance(void *state, OTF2_MetricRef id, OTF2_MetricRef of_class,
                                            OTF2_LocationRef recorder, OTF2_MetricScope scope_type,
                                            uint64_t scope)
{
    rf_otf2_definitions *all = state;
    rf_otf2_metric metric = {.instance_of = of_class};

    return define(&all->metrics, id, &metric, sizeof metric);
}

static OTF2_CallbackCode on_context(void *state, OTF2_CallingContextRef id, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef source,
                                    OTF2_CallingContextRef parent)
{
    rf_otf2_definitions *all = state;
    rf_otf2_context context = {region, parent};

    return define(&all->contexts, id, &context, sizeof context);
}

bool rf_otf2_definitions_read(rf_otf2_definitions *definitions, OTF2_Reader *archive)
{
    OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(archive);
    uint64_t count;

    *definitions = (rf_otf2_definitions){0};
    if (!reader) {
        return false;
    }
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();

    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_system_node);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetLocationPropertyCallback(callbacks, on_property);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_comm);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_inter_comm);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(callbacks, on_window);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(callbacks, on_metric_member);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(callbacks, on_metric_class);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(callbacks, on_metric_instance);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_context);
    OTF2_Reader_RegisterGlobalDefCallbacks(archive, reader, callbacks, definitions);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);

    bool ok = OTF2_Reader_ReadAllGlobalDefinitions(archive, reader, &count) == OTF2_SUCCESS;

    OTF2_Reader_CloseGlobalDefReader(archive, reader);
    return ok;
}

static void release_table(rf_otf2_table *table)
{
    free(table->items);
    rf_map_release(&table->by_id);
}

static void release_groups(rf_otf2_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        free(((rf_otf2_group *)table->items)[i].members);
    }
    release_table(table);
}

void rf_otf2_definitions_release(rf_otf2_definitions *definitions)
{
    rf_otf2_metric *metrics = (rf_otf2_metric *)definitions->metrics.items;

    for (size_t i = 0; i < definitions->metrics.count; i++) {
        free(metrics[i].members);
        free(metrics[i].counters);
    }
    rf_strings_release(&definitions->texts);
    release_table(&definitions->strings);
    release_table(&definitions->system_nodes);
    release_table(&definitions->processes);
    release_table(&definitions->locations);
    free(definitions->properties);
    release_table(&definitions->regions);
    release_table(&definitions->comms);
    release_table(&definitions->windows);
    release_table(&definitions->metric_members);
    release_table(&definitions->metrics);
    release_table(&definitions->contexts);
    release_groups(&definitions->comm_groups);
    release_groups(&definitions->region_groups);
    release_groups(&definitions->paradigm_locations);
    *definitions = (rf_otf2_definitions){0};
}
