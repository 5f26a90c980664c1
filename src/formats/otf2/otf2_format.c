#include "formats/otf2/otf2_format.h"

#include "formats/otf2/extent.h"
#include "formats/otf2/read.h"
#include "formats/otf2/write.h"
#include "io/file_buffer.h"
#include "io/path.h"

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

static bool probe_anchor(const char *path, rf_error *cause)
{
    rf_file_buffer anchor = {0};
    bool ok = rf_file_buffer_load(&anchor, path, cause) &&
              rf_otf2_check_storage(anchor.bytes, path, cause) &&
              (rf_otf2_holds_its_properties(anchor.bytes) || rf_fail(cause, "is cut or damaged"));

    rf_file_buffer_release(&anchor);
    return ok;
}

static bool probe(rf_sources files, const rf_source *anchor, rf_error *cause)
{
    rf_span stem = rf_span_of(anchor->path);

    (void)files;
    rf_span_drop_suffix(&stem, RF_OTF2_EXTENSION);
    char *path = rf_text_format("%.*s.def", (int)stem.length, stem.start);
    bool ok = rf_otf2_has_ending(path) ||
              rf_fail(cause, "its definitions, %s, are %s, as after a kill", rf_path_base(path),
                      rf_path_exists(path) ? "cut" : "missing");

    free(path);
    return ok && probe_anchor(anchor->path, cause);
}

const rf_format rf_format_otf2 = {
    .name = "otf2",
    .description = "OTF2 traces, from Score-P, EZTrace, TAU and others: NAME.otf2",
    .claim_name = claim_name,
    .probe = probe,
    .open_trace = rf_otf2_open_trace,
    .output_kind = RF_OUTPUT_DIRECTORY,
    .write_trace = rf_otf2_write_trace,
    .holds_tasks = true,
    .writes_file = rf_otf2_writes_file,
};
