#include "formats/tau/xml/tau_xml.h"

#include "formats/tau/common/tau_location.h"
#include "io/path.h"

static rf_claim claim_name(const char *path)
{
    rf_span name = rf_span_of(rf_path_base(path));
    rf_claim snapshot = {.preference = RF_PREFER_SNAPSHOTS};

    rf_span_drop_suffix(&name, ".gz");
    if (rf_span_is(name, "tauprofile.xml")) {
        return rf_claim_without_rank(RF_PREFER_MERGED_PROFILES);
    }
    if (rf_span_skip(&name, "snapshot.") && rf_tau_location_parse(name, &snapshot)) {
        return snapshot;
    }
    return (rf_claim){0};
}

static rf_claim claim_content(const char *path, rf_span start)
{
    bool is_tau = rf_span_starts_with(rf_span_trim(start), RF_TAU_XML_BLOCK) ||
                  rf_span_find(start, "\n" RF_TAU_XML_BLOCK);

    (void)path;
    return rf_claim_without_rank(is_tau ? RF_PREFER_MERGED_PROFILES : RF_UNCLAIMED);
}

const rf_format rf_format_tau_xml = {
    .name = "tau-xml",
    .description = "TAU's merged profiles and snapshots: tauprofile.xml[.gz], snapshot.N.C.T",
    .claim_name = claim_name,
    .claim_content = claim_content,
    .read_profile = rf_tau_xml_read,
    .output_kind = RF_OUTPUT_FILE,
    .writes_gzip = true,
    .write_profile = rf_tau_xml_write,
};
