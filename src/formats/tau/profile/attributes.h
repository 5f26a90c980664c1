/* The XML metadata in the second line of a TAU profile. */
#ifndef RF_FORMATS_TAU_PROFILE_ATTRIBUTES_H
#define RF_FORMATS_TAU_PROFILE_ATTRIBUTES_H

#include "base/strings.h"
#include "model/metadata.h"

typedef struct rf_tau_attributes rf_tau_attributes;

/* Keys and values will be kept in `strings`. */
rf_tau_attributes *rf_tau_attributes_create(rf_strings *strings);
void rf_tau_attributes_destroy(rf_tau_attributes *attributes);

/* Adds every well-formed <attribute> of `text`. Returns false if there were others. */
bool rf_tau_attributes_parse(rf_tau_attributes *attributes, rf_span text, rf_metadata *metadata);

#endif
