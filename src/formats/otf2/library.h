/* libotf2 prints its errors unless it is told otherwise. */
#ifndef RF_FORMATS_OTF2_LIBRARY_H
#define RF_FORMATS_OTF2_LIBRARY_H

/* Keeps the library quiet, and forgets its last complaint. */
void rf_otf2_capture_errors(void);

/* The first complaint since then, or "". */
const char *rf_otf2_complaint(void);

#endif
