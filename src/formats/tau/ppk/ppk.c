#include "formats/tau/ppk/ppk.h"

static rf_claim claim_name(const char *path)
{
    bool is_ppk = rf_span_ends_with(rf_span_of(path), ".ppk");

    return rf_claim_without_rank(is_ppk ? RF_PREFER_PACKED_PROFILES : RF_UNCLAIMED);
}

static rf_claim claim_content(const char *path, rf_span start)
{
    bool is_ppk = start.length >= RF_PPK_MAGIC_BYTES &&
                  memcmp(start.start, RF_PPK_MAGIC, RF_PPK_MAGIC_BYTES) == 0;

    (void)path;
    return rf_claim_without_rank(is_ppk ? RF_PREFER_PACKED_PROFILES : RF_UNCLAIMED);
}

const rf_format rf_format_ppk = {
    .name = "ppk",
    .description = "ParaProf's packed profiles: *.ppk",
    .claim_name = claim_name,
    .claim_content = claim_content,
    .read_profile = rf_ppk_read,
    .output_kind = RF_OUTPUT_FILE,
    .writes_gzip = true,
    .write_profile = rf_ppk_write,
};
