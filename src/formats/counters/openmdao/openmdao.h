/* OpenMDAO 1.x profiles: PREFIX.N with funcs_PREFIX.N. */
#ifndef RF_FORMATS_OPENMDAO_H
#define RF_FORMATS_OPENMDAO_H

#include "formats/format.h"

extern const rf_format rf_format_openmdao;

#endif
