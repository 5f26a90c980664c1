/* Reads meta.db, which has the metrics and the calling contexts of the whole run. */
#ifndef RF_FORMATS_HPCTOOLKIT_META_H
#define RF_FORMATS_HPCTOOLKIT_META_H

#include "io/file_buffer.h"
#include "model/profile.h"

/* All zeros is ready for use. The spans point into `content`. */
typedef struct {
    rf_file_buffer content;
    rf_span title;
    rf_span id_names[UINT8_MAX + 1]; /* what each kind of identifier is, such as "RANK" */

    rf_span *metric_names;
    size_t metric_count;
    rf_map metric_of_id; /* only of the ids under which inclusive values are stored */

    rf_map node_of_context; /* only of the contexts that are frames, and not loops or lines */
    bool has_footer;
    bool has_lost_parts;
} rf_hpctoolkit_meta;

/* Adds the frames to the profile's regions and tree. Fails if the file has nothing of use. */
bool rf_hpctoolkit_meta_load(rf_hpctoolkit_meta *meta, const char *path, rf_profile *profile,
                             rf_error *damage);

void rf_hpctoolkit_meta_release(rf_hpctoolkit_meta *meta);

#endif
