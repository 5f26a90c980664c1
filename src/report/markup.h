/* What HTML and SVG output have in common. */
#ifndef RF_REPORT_MARKUP_H
#define RF_REPORT_MARKUP_H

#include "base/buffer.h"

typedef enum {
    RF_PICTURE_HTML,
    RF_PICTURE_SVG,
} rf_picture_kind;

/* By the end of the file's name, in any case of letters. Others are a usage error. */
bool rf_parse_picture_kind(const char *path, rf_picture_kind *kind, rf_error *error);

/* Appends any bytes so that they stay text in an element or a quoted attribute. */
void rf_print_markup_text(const char *text, rf_buffer *out);

#endif
