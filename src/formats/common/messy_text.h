/* Text files behind a launcher's rank labels. base/content.h deals with gzip and encodings. */
#ifndef RF_FORMATS_COMMON_MESSY_TEXT_H
#define RF_FORMATS_COMMON_MESSY_TEXT_H

#include "base/buffer.h"
#include "base/content.h"

/* What one rank wrote, without labels. */
typedef struct {
    int32_t rank; /* -1 for the lines that have no label */
    rf_span text; /* followed by a NUL */
} rf_rank_text;

/* All zeros is ready for use. One of these is reused for many files. */
typedef struct {
    rf_rank_text *parts; /* by rank; a file without labels is one part, and is not copied */
    size_t count;
    size_t capacity;
    rf_content content; /* as loaded; see its `is_cut` */
    rf_buffer sorted;
} rf_messy_text;

void rf_messy_text_release(rf_messy_text *text);

/*
 * Loads a file and sorts its lines by the labels of `mpirun --tag-output` ("[1,3]<stdout>:"),
 * `mpiexec -l` ("[3] ") or `srun --label` ("3: "). Open MPI's may also come inside a line.
 * The short ones count if most lines have them, or if only text behind them passes `test`.
 */
bool rf_messy_text_load(rf_messy_text *text, const char *path, bool (*test)(rf_span text),
                        rf_error *error);

/* The same without a test, for text in memory, which must outlive the parts. */
void rf_messy_text_split(rf_messy_text *text, rf_span bytes);

/*
 * The rank of a part, in a file whose name gives `named_rank` or -1. The labels count only if the
 * name gives no rank or they tell several apart. With neither, it is 0.
 */
int32_t rf_messy_text_rank(const rf_messy_text *text, size_t part, int32_t named_rank);

/* Whether rf_messy_text_load() would find labels in this stretch of a file. */
bool rf_has_labelled_data(rf_span stretch, bool (*test)(rf_span text));

/* For claim_content(): whether `test` holds for what any one rank wrote in a file's start. */
bool rf_messy_text_matches(rf_span start, bool (*test)(rf_span text));

/* For a file that one rank wrote: rf_content_load_text(), then drops labels and keeps the lines. */
bool rf_load_unlabelled_text(rf_content *content, const char *path, rf_error *error);

#endif
