/* Parses each <profile_xml> as a document of its own, so that a damaged block costs only itself. */
#ifndef RF_FORMATS_TAU_XML_BLOCK_H
#define RF_FORMATS_TAU_XML_BLOCK_H

#include "formats/tau/xml/threads.h"

typedef struct rf_tau_xml_block_parser rf_tau_xml_block_parser;

/* Creates a parser for the blocks of one file, which tells `threads` what they hold. */
rf_tau_xml_block_parser *rf_tau_xml_block_parser_create(rf_profile *profile,
                                                        rf_xml_threads *threads);
void rf_tau_xml_block_parser_destroy(rf_tau_xml_block_parser *parser);

/* Parses the text up to the next block. The text before a file's first block may be given too. */
void rf_tau_xml_block_parse(rf_tau_xml_block_parser *parser, rf_span block, bool is_last);

/* Returns the number of line ends in all the text so far. */
size_t rf_tau_xml_block_lines(const rf_tau_xml_block_parser *parser);

#endif
