/* TAU's XML profiles: the merged tauprofile.xml, and snapshot.N.C.T. */
#ifndef RF_FORMATS_TAU_XML_H
#define RF_FORMATS_TAU_XML_H

#include "formats/format.h"

extern const rf_format rf_format_tau_xml;

/* The rest is for the files of this folder. */

/* A file is not one XML document, but a series of blocks that start with this tag. */
#define RF_TAU_XML_BLOCK "<profile_xml>"

bool rf_tau_xml_read(const rf_context *context, rf_sources sources, rf_profile *profile,
                     rf_error *error);

/* Compresses if the output's name ends in .gz. */
bool rf_tau_xml_write(const rf_context *context, const rf_summary *summary, const char *path,
                      rf_error *error);

#endif
