/* The records that become one event, field by field: those of threads and of one-sided access. */
#ifndef RF_FORMATS_OTF2_LAYOUTS_H
#define RF_FORMATS_OTF2_LAYOUTS_H

#include "formats/otf2/events.h"

/* False if the type is none of those. Adds nothing if the fields are malformed. */
bool rf_otf2_layouts_translate(rf_otf2_translator *self, uint8_t type, rf_otf2_fields *fields,
                               uint64_t time);

#endif
