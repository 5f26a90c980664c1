/* Captures the error messages of libotf2, which would otherwise print them. */
#ifndef RF_FORMATS_OTF2_LIBRARY_H
#define RF_FORMATS_OTF2_LIBRARY_H

/* Silences the library, and clears its last error message. */
void rf_otf2_capture_errors(void);

/* Returns the library's first error message since then, or "". */
const char *rf_otf2_complaint(void);

#endif
