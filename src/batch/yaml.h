/* A YAML document, read so that every complaint names its line. */
#ifndef RF_BATCH_YAML_H
#define RF_BATCH_YAML_H

#include "base/text.h"

#include <yaml.h>

typedef struct {
    const char *path;
    yaml_document_t yaml;
    rf_error *error;
} rf_document;

typedef const yaml_node_t *rf_yaml;

/*
 * Parses the text and returns its root node, or NULL on failure. The caller releases the document
 * in either case.
 */
rf_yaml rf_document_parse(rf_document *document, const char *path, rf_span text, rf_error *error);
void rf_document_release(rf_document *document);

/* Both make a usage error that starts with the file and the line, and return false. */
bool rf_document_fail(const rf_document *document, size_t line, const char *format, ...)
    RF_PRINTF(3, 4);
bool rf_document_place_error(const rf_document *document, size_t line);

size_t rf_yaml_line(rf_yaml node);
bool rf_yaml_is_null(rf_yaml node);

/* A node that is no list counts as a list of one, and null as an empty list. */
size_t rf_yaml_item_count(rf_yaml node);
rf_yaml rf_yaml_item(rf_document *document, rf_yaml node, size_t position);

typedef struct {
    const char *key;
    rf_yaml value;
    size_t line;
} rf_yaml_pair;

/*
 * Use these only on a node that has passed one of the two checks below. A null node has no pairs.
 */
size_t rf_yaml_pair_count(rf_yaml node);
rf_yaml_pair rf_yaml_pair_at(rf_document *document, rf_yaml node, size_t position);

/* The value of `key`, or NULL. */
rf_yaml rf_yaml_get(rf_document *document, rf_yaml node, const char *key);

/* In each of these, `owner` names the node for the error. */

/*
 * These check that the node is null or a mapping with distinct keys. The second also requires each
 * key to be among `valid`.
 */
bool rf_yaml_check_mapping(rf_document *document, rf_yaml node, const char *owner);
bool rf_yaml_check_keys(rf_document *document, rf_yaml node, const char *owner,
                        const char *const *valid, size_t valid_count);

/* NULL on failure. The document owns the text. */
const char *rf_yaml_text(const rf_document *document, rf_yaml node, const char *owner);
bool rf_yaml_switch(const rf_document *document, rf_yaml node, const char *owner, bool *is_on);

#endif
