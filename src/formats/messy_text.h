/*
 * Text files as people have them: behind a launcher's rank labels, with decimal commas, and with
 * the rank only in their names. base/content.h deals with gzip and encodings.
 */
#ifndef RF_FORMATS_MESSY_TEXT_H
#define RF_FORMATS_MESSY_TEXT_H

#include "base/buffer.h"
#include "base/content.h"
#include "formats/format.h"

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
 */
bool rf_messy_text_load(rf_messy_text *text, const char *path, rf_error *error);

/* The same for text in memory, which must outlive the parts. */
void rf_messy_text_split(rf_messy_text *text, rf_span bytes);

/*
 * The rank of a part, in a file whose name gives `named_rank` or -1. The labels count only if the
 * name gives no rank or they tell several apart. With neither, it is 0.
 */
int32_t rf_messy_text_rank(const rf_messy_text *text, size_t part, int32_t named_rank);

/* Whether a file that starts like this has labels. */
bool rf_has_rank_labels(rf_span start);

/* For claim_content(): whether `test` holds for what any one rank wrote in a file's start. */
bool rf_messy_text_matches(rf_span start, bool (*test)(rf_span text));

/* For a file that one rank wrote: rf_content_load_text(), then drops labels and keeps the lines. */
bool rf_load_unlabelled_text(rf_content *content, const char *path, rf_error *error);

/* As rf_scan_real() and rf_parse_real(), but the decimal mark may be a comma. */
const char *rf_scan_local_real(const char *start, double *value);
bool rf_parse_local_real(rf_span text, double *value);

/* A number whose digits may be grouped, such as 1.234.567,5 if `decimal_mark` is the comma. */
bool rf_parse_grouped_real(rf_span text, char decimal_mark, double *value);

/* The rank in names such as perf.3.txt, rank_000003.json and rank.3/stderr, or -1. */
int32_t rf_rank_from_name(const char *path);

/*
 * Each file's claimed rank. Where none has one, but their names differ only in one number, as
 * out-0.txt and out-1.txt do, that is the rank. Otherwise -1. The caller frees them.
 */
int32_t *rf_ranks_from_names(rf_sources sources);

#endif
