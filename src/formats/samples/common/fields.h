/* Parsers for the fields that all sampling tools print alike. */
#ifndef RF_FORMATS_SAMPLES_COMMON_FIELDS_H
#define RF_FORMATS_SAMPLES_COMMON_FIELDS_H

#include "base/buffer.h"

/* Up to 16 hexadecimal digits, without 0x. */
bool rf_fields_parse_address(rf_span text, uint64_t *address);

/* A number of samples: digits only, and few enough that sums stay exact. */
bool rf_fields_parse_sample_count(rf_span text, int64_t *count);

/* FILE:LINE, perhaps with a remark in parentheses. The line is -1 where the tool prints 0. */
bool rf_fields_parse_source_place(rf_span text, rf_span *file, int64_t *line);

/* A disassembler's "ADDRESS: INSTRUCTION". */
bool rf_fields_parse_instruction(rf_span text, uint64_t *address, rf_span *instruction);

/* The parenthesis that the last byte of `text` closes, or NULL. */
const char *rf_fields_find_opening(rf_span text);

/* A demangled name without its return type, arguments and qualifiers, as `perf script` has it. */
rf_span rf_fields_bare_symbol(rf_span name);

/* The name for code without a symbol: [FILE], or [unknown]. It is valid until `name` changes. */
rf_span rf_fields_nameless_symbol(rf_span module, rf_buffer *name);

#endif
