/* File names need not be UTF-8, but JSON must. */
#ifndef RF_PIPELINE_JOB_JSON_NAME_H
#define RF_PIPELINE_JOB_JSON_NAME_H

#include <jansson.h>

/* A new string, with each invalid byte read as Latin-1. */
json_t *rf_json_name(const char *name);

#endif
