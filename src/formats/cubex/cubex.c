#include "formats/cubex/cubex.h"

#include "formats/cubex/tar.h"
#include "io/path.h"

static rf_claim claim_name(const char *path)
{
    rf_span name = rf_span_of(rf_path_base(path));

    rf_span_drop_suffix(&name, ".gz");
    if (rf_span_is(name, "profile.cubex")) {
        return rf_claim_without_rank(RF_PREFER_CUBE_PROFILES);
    }
    return rf_claim_without_rank(rf_span_ends_with(name, ".cubex") ? RF_PREFER_CUBE_REPORTS
                                                                   : RF_UNCLAIMED);
}

static rf_claim claim_content(const char *path, rf_span start)
{
    rf_span first = rf_tar_first_name(start);
    bool is_matrix = first.length > 0 && rf_is_digit(first.start[0]) &&
                     (rf_span_ends_with(first, ".data") || rf_span_ends_with(first, ".index"));
    bool is_cube =
        is_matrix || rf_span_is(first, RF_CUBE_ANCHOR) || rf_span_is(first, "remapping.spec");

    (void)path;
    return rf_claim_without_rank(is_cube ? RF_PREFER_CUBE_REPORTS : RF_UNCLAIMED);
}

/* The anchor is written last, so a cut file usually lacks it. */
static bool probe(rf_sources files, const rf_source *source, rf_error *cause)
{
    rf_tar tar = {0};
    bool ok = rf_tar_open(&tar, source->path, cause) &&
              (rf_tar_find(&tar, RF_CUBE_ANCHOR) || rf_fail(cause, "has no " RF_CUBE_ANCHOR));

    (void)files;
    rf_tar_close(&tar);
    return ok;
}

const rf_format rf_format_cubex = {
    .name = "cubex",
    .description = "Cube profiles of Score-P and Scalasca: *.cubex",
    .claim_name = claim_name,
    .claim_content = claim_content,
    .is_a_tar_file = true,
    .probe = probe,
    .read_profile = rf_cubex_read,
    .output_kind = RF_OUTPUT_FILE,
    .write_profile = rf_cubex_write,
};
