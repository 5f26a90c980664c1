#include "formats/otf2/extent.h"

#include "formats/otf2/encoding.h"
#include "io/file.h"

/* An anchor has fixed fields, three texts and, after version 1, a count of properties. */
enum {
    ANCHOR_MAGIC_AT = 2,
    ANCHOR_VERSION_AT = 7,
    ANCHOR_TRACE_FORMAT_AT = 8,
    ANCHOR_SUBSTRATE_AT = 28,
    ANCHOR_COMPRESSION_AT = 29,
    ANCHOR_TEXTS_AT = 46,
    ANCHOR_TEXTS = 3,
    COUNT_BYTES = 4,
};

enum { SUBSTRATE_SION = 2, COMPRESSION_ZLIB = 2, NEWEST_TRACE_FORMAT = 2 };

bool rf_otf2_has_ending(const char *path)
{
    uint8_t ending[RF_OTF2_ENDING_BYTES];
    rf_file file;
    rf_error ignored;
    bool ok = rf_file_open(&file, path, &ignored) &&
              file.bytes >= RF_OTF2_HEADER_BYTES + sizeof ending &&
              rf_file_read(&file, file.bytes - sizeof ending, ending, sizeof ending, &ignored);

    rf_file_close(&file);
    return ok && ending[0] == RF_OTF2_END_OF_FILE && ending[1] == RF_OTF2_END_OF_BUFFER;
}

bool rf_otf2_check_storage(rf_span anchor, const char *path, rf_error *error)
{
    static const char magic[] = "OTF2";

    if (anchor.length < ANCHOR_TEXTS_AT ||
        memcmp(anchor.start + ANCHOR_MAGIC_AT, magic, sizeof magic) != 0) {
        return true;
    }
    /* A newer libotf2 would accept it, but our decoder might misread its events. */
    if ((uint8_t)anchor.start[ANCHOR_TRACE_FORMAT_AT] > NEWEST_TRACE_FORMAT) {
        return rf_fail(error, "%s: its trace format is newer than OTF2 3's; try a newer rankfold",
                       path);
    }
    if (anchor.start[ANCHOR_SUBSTRATE_AT] == SUBSTRATE_SION) {
        return rf_fail(error,
                       "%s: the archive is in SION containers, which rankfold cannot read; record "
                       "it as plain files (for Score-P, SCOREP_TRACING_USE_SION=false)",
                       path);
    }
    if (anchor.start[ANCHOR_COMPRESSION_AT] == COMPRESSION_ZLIB) {
        return rf_fail(error,
                       "%s: the archive's files are compressed, which rankfold cannot read; record "
                       "it without compression",
                       path);
    }
    return true;
}

bool rf_otf2_holds_its_properties(rf_span anchor)
{
    const uint8_t *bytes = (const uint8_t *)anchor.start;
    size_t at = ANCHOR_TEXTS_AT;

    for (size_t i = 0; i < ANCHOR_TEXTS && at < anchor.length; i++) {
        at += strnlen(anchor.start + at, anchor.length - at) + 1;
    }
    if (anchor.length > ANCHOR_TEXTS_AT && bytes[ANCHOR_VERSION_AT] == 1) {
        return true;
    }
    if (at + COUNT_BYTES > anchor.length) {
        return false;
    }
    uint32_t count;

    memcpy(&count, bytes + at, COUNT_BYTES);
    return (bytes[1] == RF_OTF2_LITTLE_ENDIAN ? le32toh(count) : be32toh(count)) <= anchor.length;
}
