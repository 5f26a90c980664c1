/* Reads the files of a sampled format, which need only supply the parsers. */
#ifndef RF_FORMATS_COMMON_SAMPLING_COLLECT_H
#define RF_FORMATS_COMMON_SAMPLING_COLLECT_H

#include "formats/common/sampling/lines.h"
#include "formats/common/sampling/tally.h"
#include "formats/format.h"

typedef struct {
    void (*parse)(rf_lines *lines, rf_sample_tally *tally);
    bool is_listing;   /* fills only the tally's samples */
    bool takes_pieces; /* reads only the records that start in its piece of the file */
} rf_sample_parser;

/* Chooses by the first stretch of the file that the format recognises(), which it must offer. */
typedef const rf_sample_parser *rf_parser_choice(rf_span start);

/* Collective; a format's read_profile(). With more processes than ranks, they share each file. */
bool rf_collect_samples(const rf_context *context, rf_sources sources, rf_parser_choice *choose,
                        rf_profile *profile, rf_error *error);

/* A claim with the rank of the file's name, or none if `is_mine` is false. */
rf_claim rf_claim_samples(const char *path, bool is_mine, rf_preference preference);

#endif
