/* The text of one profile.N.C.T file. */
#ifndef RF_FORMATS_TAU_PROFILE_PARSE_H
#define RF_FORMATS_TAU_PROFILE_PARSE_H

#include "formats/tau/profile/rows.h"
#include "io/file_buffer.h"

typedef struct {
    int64_t row_count;
    rf_span metric;
    rf_span rest; /* from the second line on */
} rf_tau_header;

/* False if `text` does not start like a TAU profile. */
bool rf_tau_parse_header(rf_span text, rf_tau_header *header);

/* Remembers the rows of earlier files, which makes parsing similar ones fast. */
typedef struct rf_tau_parser rf_tau_parser;

rf_tau_parser *rf_tau_parser_create(rf_profile *profile, rf_tau_rows *rows);
void rf_tau_parser_destroy(rf_tau_parser *parser);

/* Where a file's values go. */
typedef struct {
    size_t metric;
    double divisor;
    bool
        is_first; /* of a location's files; the others repeat its calls, metadata and user events */
} rf_tau_column;

/* Reads all that it can. False, with the first fault in `damage`, if something was lost. */
bool rf_tau_parse_body(rf_tau_parser *parser, const rf_file_buffer *content, rf_tau_header header,
                       rf_tau_column column, rf_location *location, rf_error *damage);

#endif
