/* Reads the files of a sampled format, which need only supply the parsers. */
#ifndef RF_FORMATS_SAMPLES_COMMON_COLLECT_H
#define RF_FORMATS_SAMPLES_COMMON_COLLECT_H

#include "formats/format.h"
#include "formats/samples/common/sample_tally.h"
#include "io/lines.h"

typedef struct {
    void (*parse)(rf_lines *lines, rf_sample_tally *tally);
    bool is_listing;   /* fills only the tally's samples */
    bool takes_pieces; /* reads only the records that start in its piece of the file */
} rf_sample_parser;

/*
 * Chooses a parser from the first piece of the file that the format's recognises() accepts. The
 * format must have that function.
 */
typedef const rf_sample_parser *rf_collect_parser_choice(rf_span start);

/*
 * Collective. Implements a format's read_profile(). If there are more processes than ranks, several
 * read parts of each file.
 */
bool rf_collect_samples(const rf_context *context, rf_sources sources,
                        rf_collect_parser_choice *choose, rf_profile *profile, rf_error *error);

/* A claim with the rank of the file's name, or none if `is_mine` is false. */
rf_claim rf_collect_claim(const char *path, bool is_mine, rf_preference preference);

#endif
