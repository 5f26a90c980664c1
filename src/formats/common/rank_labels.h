/*
 * Reads text files whose lines a launcher has prefixed with rank labels. io/file_buffer.h deals
 * with gzip and encodings.
 */
#ifndef RF_FORMATS_COMMON_RANK_LABELS_H
#define RF_FORMATS_COMMON_RANK_LABELS_H

#include "base/buffer.h"
#include "io/file_buffer.h"

/* What one rank wrote, without labels. */
typedef struct {
    int32_t rank; /* -1 for the lines that have no label */
    rf_span text; /* followed by a NUL */
} rf_labelled_text;

/* All zeros is ready for use. One of these is reused for many files. */
typedef struct {
    rf_labelled_text *parts; /* by rank; a file without labels is one part, and is not copied */
    size_t count;
    size_t capacity;
    rf_file_buffer content; /* as loaded; see its `is_cut` */
    rf_buffer sorted;
} rf_rank_labels;

void rf_rank_labels_release(rf_rank_labels *text);

/*
 * Loads a file and divides its lines by the labels of `mpirun --tag-output` ("[1,3]<stdout>:"),
 * `mpiexec -l` ("[3] ") or `srun --label` ("3: "). Open MPI's labels may also come inside a line.
 * The two short forms count as labels only if most lines have them, or if the text passes `test`
 * only without them.
 */
bool rf_rank_labels_load(rf_rank_labels *text, const char *path, bool (*test)(rf_span text),
                         rf_error *error);

/* Does the same without a test for a text in memory, which must outlive the parts. */
void rf_rank_labels_split(rf_rank_labels *text, rf_span bytes);

/*
 * The rank of a part, in a file whose name gives `named_rank` or -1. The labels count only if the
 * name gives no rank or they tell several apart. With neither, it is 0.
 */
int32_t rf_rank_labels_rank(const rf_rank_labels *text, size_t part, int32_t named_rank);

/* Returns whether rf_rank_labels_load() would find labels in this piece of a file. */
bool rf_rank_labels_has_data(rf_span range, bool (*test)(rf_span text));

/* For claim_content(): whether `test` holds for what any one rank wrote in a file's start. */
bool rf_rank_labels_matches(rf_span start, bool (*test)(rf_span text));

/* For a file that one rank wrote: rf_file_buffer_load_text(), then drops labels and keeps the
 * lines. */
bool rf_rank_labels_load_unlabelled(rf_file_buffer *content, const char *path, rf_error *error);

#endif
