/* Spells out the call paths of a tree, whole for programs and shortened for people. */
#ifndef RF_REPORT_PATH_TEXT_H
#define RF_REPORT_PATH_TEXT_H

#include "model/tree.h"

typedef struct {
    const rf_tree *tree;
    const rf_regions *regions;
    bool is_human_readable;
    uint32_t *depths;
    uint32_t *heads; /* by node: where the start of its shortened path ends */
} rf_path_text;

rf_path_text rf_path_text_create(const rf_tree *tree, const rf_regions *regions,
                                 bool is_human_readable);
void rf_path_text_release(rf_path_text *paths);

/* Appends the path. For people, a long one loses its middle. */
void rf_path_text_print(const rf_path_text *paths, uint32_t node, rf_buffer *out);

/* Returns how many frames of what would be printed count towards the limit of deep_frames.h. */
uint32_t rf_path_text_deep_frames(const rf_path_text *paths, uint32_t node);

#endif
