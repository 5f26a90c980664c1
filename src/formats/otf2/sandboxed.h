/*
 * Has libotf2 read an archive's anchor and definitions in a sandbox, since it crashes and loops on
 * damaged ones. When a function fails, rf_sandbox_check() says whether the archive is to blame.
 */
#ifndef RF_FORMATS_OTF2_SANDBOXED_H
#define RF_FORMATS_OTF2_SANDBOXED_H

#include "formats/otf2/definitions.h"
#include "formats/otf2/locals.h"
#include "io/sandbox.h"

/* All zeros is a closed one. */
typedef struct {
    rf_sandbox sandbox;
    char *path; /* of the anchor */
    uint64_t definition_bytes;
} rf_otf2_sandboxed;

typedef struct {
    uint64_t event_chunk_bytes;
    bool is_by_tau;
} rf_otf2_anchor;

/* `definition_bytes` is the size of the global definitions. The caller closes even on failure. */
bool rf_otf2_sandboxed_open(rf_otf2_sandboxed *archive, const char *path, uint64_t definition_bytes,
                            rf_otf2_anchor *anchor);
void rf_otf2_sandboxed_close(rf_otf2_sandboxed *archive);

/* These are rf_otf2_definitions_read() and rf_otf2_locals_read(), for structs of all zeros. */
bool rf_otf2_sandboxed_read_global(rf_otf2_sandboxed *archive, rf_otf2_definitions *definitions);
bool rf_otf2_sandboxed_read_local(rf_otf2_sandboxed *archive, OTF2_LocationRef location,
                                  rf_otf2_locals *locals);

#endif
