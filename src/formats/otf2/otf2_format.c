#include "formats/otf2/otf2_format.h"

#include "base/path.h"
#include "formats/otf2/read.h"
#include "formats/otf2/write.h"

#include <stdlib.h>

static rf_claim claim_name(const char *path)
{
    rf_span name = rf_span_of(path);
    rf_claim claim = rf_claim_without_rank(RF_PREFER_RANK_TRACES);

    if (rf_span_ends_with(name, RF_OTF2_EXTENSION)) {
        return claim;
    }
    if (!rf_span_ends_with(name, ".def")) {
        return (rf_claim){0};
    }
    char *anchor =
        rf_text_format("%.*s" RF_OTF2_EXTENSION, (int)(name.length - strlen(".def")), path);

    claim.is_companion = rf_path_exists(anchor);
    free(anchor);
    return claim.is_companion ? claim : (rf_claim){0};
}

const rf_format rf_format_otf2 = {
    .name = "otf2",
    .description = "OTF2 traces, from Score-P, EZTrace, TAU and others: NAME.otf2",
    .claim_name = claim_name,
    .open_trace = rf_otf2_open_trace,
    .output_kind = RF_OUTPUT_DIRECTORY,
    .write_trace = rf_otf2_write_trace,
    .writes_file = rf_otf2_writes_file,
};
