#include "formats/summary/summary_format.h"

#include "formats/summary/h5_reader.h"

/* Other HDF5 files, such as the application's results, often lie beside a run's. */
static rf_claim claim_content(const char *path, rf_span start)
{
    bool is_summary = false;

    if (rf_span_starts_with(start, "\x89HDF\r\n\x1A\n") &&
        !rf_span_ends_with(rf_span_of(path), ".gz")) {
        rf_h5_reader *file = rf_h5_open(path);
        const char *format = rf_h5_text_attribute(file, "format");

        /* A damaged file is claimed too, so that the error can say so. */
        is_summary = rf_h5_has_fault(file) || strcmp(format, RF_SUMMARY_FORMAT_NAME) == 0;
        rf_h5_close(file);
    }
    return rf_claim_without_rank(is_summary ? RF_PREFER_SUMMARIES : RF_UNCLAIMED);
}

const rf_format rf_format_summary = {
    .name = "summary",
    .description = "rankfold's HDF5 summary",
    .claim_content = claim_content,
    .read_profile = rf_summary_read,
    .output_kind = RF_OUTPUT_FILE,
    .write_profile = rf_summary_write,
    .writes_tree_in_ranges = true,
};
