/* What an OTF2 archive holds beyond the event model. */
#ifndef RF_FORMATS_OTF2_UNREAD_H
#define RF_FORMATS_OTF2_UNREAD_H

#include "base/buffer.h"

/*
 * Appends to a list what the archive holds and rankfold does not read, such as "attributes". Only
 * an archive that rankfold wrote, and nobody has added to, has nothing of the kind.
 */
void rf_otf2_list_unread(const char *anchor, rf_buffer *list);

#endif
