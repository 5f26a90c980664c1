/* An archive's global definitions as they are written, with their references unresolved. */
#ifndef RF_FORMATS_OTF2_DEFINITIONS_H
#define RF_FORMATS_OTF2_DEFINITIONS_H

#include "base/strings.h"

#include <otf2/otf2.h>

/* Items of one type by their ids, which may be sparse and in any order. */
typedef struct {
    char *items;
    size_t item_bytes;
    size_t count;
    size_t capacity;
    rf_map by_id;
} rf_otf2_table;

/* NULL if there is none. */
void *rf_otf2_find(const rf_otf2_table *table, uint64_t id);

typedef struct {
    OTF2_StringRef name;
    OTF2_StringRef class_name;
    OTF2_SystemTreeNodeRef parent;
} rf_otf2_system_node;

typedef struct {
    OTF2_LocationGroupRef id;
    OTF2_LocationGroupType type;
    OTF2_SystemTreeNodeRef system_node;
    OTF2_LocationGroupRef creator;
    int32_t rank; /* once resolved; -1 before */
} rf_otf2_process;

typedef struct {
    OTF2_LocationRef id;
    OTF2_LocationType type;
    OTF2_LocationGroupRef process;
    OTF2_StringRef name;
} rf_otf2_location;

/* A location's property whose value is text. */
typedef struct {
    OTF2_LocationRef location;
    OTF2_StringRef name;
    OTF2_StringRef value;
} rf_otf2_property;

typedef struct {
    OTF2_RegionRef id;
    OTF2_StringRef name;
    OTF2_Paradigm paradigm;
    OTF2_StringRef file;
    uint32_t line;
    OTF2_RegionRole role;
} rf_otf2_region;

typedef struct {
    OTF2_StringRef name;
    OTF2_GroupType type;
    OTF2_Paradigm paradigm;
    OTF2_GroupFlag flags;
    uint64_t *members;
    size_t member_count;
    uint32_t in_trace; /* once resolved: its place among the trace's groups, or RF_NONE */
} rf_otf2_group;

typedef struct {
    OTF2_CommRef id;
    OTF2_StringRef name;
    OTF2_GroupRef group;
    OTF2_GroupRef second_group; /* OTF2_UNDEFINED_GROUP unless it is an inter-communicator */
} rf_otf2_comm;

typedef struct {
    OTF2_StringRef name;
    OTF2_CommRef comm;
    OTF2_RmaWinFlag flags;
} rf_otf2_window;

typedef struct {
    OTF2_StringRef name;
    OTF2_StringRef unit;
    OTF2_MetricMode mode;
    double scale;
} rf_otf2_metric_member;

/* A class, or an instance of one. */
typedef struct {
    OTF2_MetricRef instance_of;
    OTF2_MetricOccurrence occurrence;
    OTF2_MetricMemberRef *members;
    size_t member_count;
    uint32_t *counters; /* once resolved: the trace's id of each member */
} rf_otf2_metric;

typedef struct {
    OTF2_RegionRef region;
    OTF2_CallingContextRef parent;
} rf_otf2_context;

typedef struct {
    uint64_t ticks_per_second;
    uint64_t start_time;
    rf_otf2_property *properties;
    size_t property_count;
    size_t property_capacity;
    rf_strings texts;
    rf_otf2_table strings; /* of const char * */
    rf_otf2_table system_nodes;
    rf_otf2_table processes;
    rf_otf2_table locations;
    rf_otf2_table regions;
    rf_otf2_table comms;
    rf_otf2_table windows;
    rf_otf2_table metric_members;
    rf_otf2_table metrics;
    rf_otf2_table contexts;

    /* Some tools give groups of different types the same id. */
    rf_otf2_table comm_groups;
    rf_otf2_table region_groups;
    rf_otf2_table paradigm_locations; /* the groups of type COMM_LOCATIONS, by paradigm */
} rf_otf2_definitions;

/* Fills `definitions`, which the caller releases even on failure. */
bool rf_otf2_definitions_read(rf_otf2_definitions *definitions, OTF2_Reader *archive);
void rf_otf2_definitions_release(rf_otf2_definitions *definitions);

/* "" if there is none. */
const char *rf_otf2_string(const rf_otf2_definitions *definitions, OTF2_StringRef id);

#endif
