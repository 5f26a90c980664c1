/*
 * The records of a .cali file. A node is an attribute with a value and a parent. A snapshot refers
 * to nodes, which bring their ancestors along, and has further values of its own.
 */
#ifndef RF_FORMATS_CALIPER_STREAM_H
#define RF_FORMATS_CALIPER_STREAM_H

#include "formats/format.h"
#include "io/lines.h"

/* The attributes that mean something to the readers. */
typedef enum {
    RF_CALIPER_PROPERTIES,
    RF_CALIPER_UNIT,
    RF_CALIPER_ALIAS,
    RF_CALIPER_RANK,
    RF_CALIPER_THREAD,
    RF_CALIPER_CHANNEL,
    RF_CALIPER_OFFSET_NS,
    RF_CALIPER_OFFSET_US,
    RF_CALIPER_DURATION_NS,
    RF_CALIPER_IS_WORLD,
    RF_CALIPER_RECEIVER,
    RF_CALIPER_SENDER,
    RF_CALIPER_TAG,
    RF_CALIPER_BYTES,
    RF_CALIPER_COLLECTIVE,
    RF_CALIPER_ROOT,
    RF_CALIPER_BEGIN,  /* any event.begin#A */
    RF_CALIPER_END,    /* any event.end#A */
    RF_CALIPER_NESTED, /* any attribute whose values make up call paths */
    RF_CALIPER_ROLE_COUNT,
    RF_CALIPER_NO_ROLE = RF_CALIPER_ROLE_COUNT
} rf_caliper_role;

typedef struct {
    const char *name;
    const char *unit;
    const char *alias;
    rf_caliper_role role;
    bool is_hidden;
    bool is_number;
} rf_caliper_attribute;

/* Nodes and attributes are numbered as they come, and not by the file's ids. */
typedef struct {
    rf_span value;
    uint32_t attribute;
    uint32_t parent;
    uint32_t defines; /* the attribute that this node stands for, or RF_NONE */
    uint32_t type;    /* the root of its ancestors, which for an attribute tells its type */
    uint32_t nearest[RF_CALIPER_ROLE_COUNT]; /* itself or its first ancestor in each role */
} rf_caliper_node;

typedef struct {
    uint32_t attribute;
    rf_span value;
} rf_caliper_entry;

/* The spans are valid until the next snapshot is read. */
typedef struct {
    uint32_t *references;
    size_t reference_count;
    size_t reference_capacity;
    rf_caliper_entry *entries;
    size_t entry_count;
    size_t entry_capacity;
    rf_span values[RF_CALIPER_ROLE_COUNT]; /* of either origin; `start` is NULL where it has none */
} rf_caliper_snapshot;

/* All zeros is closed. */
typedef struct {
    rf_lines lines;
    rf_caliper_node *nodes;
    size_t node_count;
    size_t node_capacity;
    rf_map node_of_id;
    rf_caliper_attribute *attributes;
    size_t attribute_count;
    size_t attribute_capacity;
    rf_strings attribute_names;
    rf_map attribute_of_name;
    rf_strings strings;
    rf_buffer unescaped;

    rf_caliper_snapshot snapshot; /* the one that was read last */
    rf_metadata globals;

    bool has_definitions; /* the first pass is over */
    bool follows_node;
    bool has_globals;
    size_t bad_lines;
    size_t first_bad_line;
} rf_caliper_stream;

/* Close the stream even on failure. */
bool rf_caliper_stream_open(rf_caliper_stream *stream, const char *path, rf_error *error);
void rf_caliper_stream_close(rf_caliper_stream *stream);

/* Reads up to the next snapshot, with the nodes and globals on the way. False at the end. */
bool rf_caliper_stream_next(rf_caliper_stream *stream);

/* Reads all nodes and globals, and passes over the snapshots. */
void rf_caliper_stream_read_definitions(rf_caliper_stream *stream);

/* After a whole pass, goes back to the line that starts at `offset`. */
void rf_caliper_stream_seek(rf_caliper_stream *stream, uint64_t offset);

/* The attribute of that name, or RF_NONE. */
uint32_t rf_caliper_stream_find(const rf_caliper_stream *stream, const char *name);

/* The node in that role that the snapshot refers to, or RF_NONE. */
uint32_t rf_caliper_stream_node(const rf_caliper_stream *stream, rf_caliper_role role);

/* The snapshot's whole number in that role, or `otherwise`. */
int64_t rf_caliper_stream_integer(const rf_caliper_stream *stream, rf_caliper_role role,
                                  int64_t otherwise);

/* The same for a global. */
int64_t rf_caliper_stream_global(const rf_caliper_stream *stream, const char *key,
                                 int64_t otherwise);

/* Adds the globals to `metadata`, with their texts in `strings`. */
void rf_caliper_stream_copy_globals(const rf_caliper_stream *stream, rf_metadata *metadata,
                                    rf_strings *strings);

/* Adds the region that a node names. `attribute` is the name of its nested attribute. */
uint32_t rf_caliper_stream_add_region(rf_regions *regions, rf_span name, const char *attribute);

/* Counts the last snapshot as damaged, since the reader cannot use it. */
void rf_caliper_stream_reject(rf_caliper_stream *stream);

/* Lists the file after its snapshots were read. Returns whether it was whole. */
bool rf_caliper_stream_report(const rf_caliper_stream *stream, const rf_source *source,
                              rf_inputs *inputs);

#endif
