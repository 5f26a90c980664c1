/* The one list of formats. */
#include "formats/format.h"

#include "formats/openmdao/openmdao.h"
#include "formats/otf2/otf2_format.h"
#include "formats/summary/summary_format.h"
#include "formats/tau_profile/tau_profile.h"
#include "formats/tau_trace/tau_trace.h"

/* clang-format off */
const rf_format *const rf_formats[] = {
    &rf_format_tau_trace,
    &rf_format_tau_profile,
    &rf_format_otf2,
    &rf_format_openmdao,
    &rf_format_summary,
    NULL,
};
/* clang-format on */
