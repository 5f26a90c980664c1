/* What the parts of an archive's global definitions share while the first process writes them. */
#ifndef RF_FORMATS_OTF2_DEFINER_H
#define RF_FORMATS_OTF2_DEFINER_H

#include "formats/otf2/write_definitions.h"

typedef struct {
    rf_otf2_archive *archive;
    OTF2_GlobalDefWriter *out;
    const rf_trace *trace;
    const rf_otf2_usage *usage;
    rf_strings strings;
    OTF2_GroupRef group_count;
    rf_strings member_lists; /* each is the bytes of a paradigm and its members */
    rf_map groups_by_list;
    rf_strings hosts;   /* each is the node of the system tree that follows its number */
    uint64_t *world;    /* the first location of each rank */
    bool lacks_threads; /* some member of a communicator has no location */
    bool has_locations[UINT8_MAX + 1]; /* by paradigm: their list is defined */
} rf_otf2_definer;

void rf_otf2_definer_release(rf_otf2_definer *self);

/*
 * Defines a string at its first use. Never call this twice among one call's arguments, whose order
 * varies.
 */
OTF2_StringRef rf_otf2_definer_string(rf_otf2_definer *self, const char *text);

/* Defines a group with the next id. */
OTF2_GroupRef rf_otf2_definer_group(rf_otf2_definer *self, const char *name, OTF2_GroupType type,
                                    OTF2_Paradigm paradigm, const uint64_t *members, size_t count);

bool rf_otf2_definer_uses_mpi(const rf_otf2_definer *self);

#endif
