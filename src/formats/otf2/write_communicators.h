/* Defines a trace's communicators, their groups of ranks or threads, and its windows. */
#ifndef RF_FORMATS_OTF2_WRITE_COMMUNICATORS_H
#define RF_FORMATS_OTF2_WRITE_COMMUNICATORS_H

#include "formats/otf2/definer.h"

/* No group may be defined before these, since the events have been given their ids already. */
void rf_otf2_write_communicators(rf_otf2_definer *self);

#endif
