/* TAU's text profiles: profile.N.C.T, with a folder MULTI__NAME for each of several metrics. */
#ifndef RF_FORMATS_TAU_PROFILE_H
#define RF_FORMATS_TAU_PROFILE_H

#include "formats/format.h"

extern const rf_format rf_format_tau_profile;

#endif
