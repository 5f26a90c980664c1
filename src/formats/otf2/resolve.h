/* Turns an archive's definitions into those of the event model. */
#ifndef RF_FORMATS_OTF2_RESOLVE_H
#define RF_FORMATS_OTF2_RESOLVE_H

#include "formats/otf2/definitions.h"
#include "model/trace.h"

/*
 * The tables that are needed to translate events. Communicators and windows have the same positions
 * in the trace.
 */
typedef struct {
    rf_otf2_definitions definitions;
    OTF2_LocationRef *location_ids; /* numbered like the trace's locations */
    rf_map regions;                 /* the trace's region for each of the archive's */
    uint32_t *dense_regions;        /* the same, faster, for ids below the number of regions */
    size_t dense_region_count;
    bool *has_world_peers; /* by communicator: its events name their peers by world rank */
    rf_map window_members; /* for such a one: from a window and a peer to its place in the group */
} rf_otf2_catalog;

/* `catalog` holds the definitions. Gives `trace` its clock, definitions and locations. */
void rf_otf2_resolve(rf_otf2_catalog *catalog, rf_trace *trace);

void rf_otf2_catalog_release(rf_otf2_catalog *catalog);

/* RF_NONE if it is undefined. */
static inline uint32_t rf_otf2_region_of(const rf_otf2_catalog *catalog, OTF2_RegionRef id)
{
    return id < catalog->dense_region_count ? catalog->dense_regions[id]
                                            : rf_map_get(&catalog->regions, id);
}

/* Makes the properties of the trace's own locations their metadata, and drops all others. */
void rf_otf2_resolve_metadata(rf_otf2_catalog *catalog, rf_trace *trace);

#endif
