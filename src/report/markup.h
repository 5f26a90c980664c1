/* What HTML and SVG output have in common. */
#ifndef RF_REPORT_MARKUP_H
#define RF_REPORT_MARKUP_H

#include "base/buffer.h"

typedef enum {
    RF_PICTURE_HTML,
    RF_PICTURE_SVG,
} rf_picture_kind;

typedef struct {
    const char *title;     /* NULL for one that names the runs */
    bool is_icicle;        /* in an SVG, the roots are at the top */
    bool includes_private; /* command lines, directories and user names; see report/privacy.h */
} rf_picture_style;

/* By the end of the file's name, in any case of letters. Others are a usage error. */
bool rf_markup_parse_picture_kind(const char *path, rf_picture_kind *kind, rf_error *error);

/* Appends any bytes so that they stay text in an element or a quoted attribute. */
void rf_markup_print_text(const char *text, rf_buffer *out);

#endif
