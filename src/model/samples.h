/* Where samples fell, by binary, symbol, source line and instruction: a table for all locations. */
#ifndef RF_MODEL_SAMPLES_H
#define RF_MODEL_SAMPLES_H

#include "model/table.h"

#define RF_NO_ADDRESS UINT64_MAX

enum {
    RF_SAMPLE_MODULE,
    RF_SAMPLE_SYMBOL,
    RF_SAMPLE_FILE,
    RF_SAMPLE_LINE,
    RF_SAMPLE_ADDRESS, /* its bits are unsigned, and all set if it is unknown */
    RF_SAMPLE_SOURCE,
    RF_SAMPLE_INSTRUCTION,
    RF_SAMPLE_EVENT,
    RF_SAMPLE_COUNT, /* 0 for the other instructions of a listing */
    RF_SAMPLE_COLUMN_COUNT,
};

extern const rf_column rf_sample_columns[RF_SAMPLE_COLUMN_COUNT];

/* One row. A text that is not known may be NULL. */
typedef struct {
    const char *module;
    const char *symbol;
    const char *file;
    int64_t line; /* -1 if unknown */
    uint64_t address;
    const char *source;      /* the text of the line */
    const char *instruction; /* as disassembled */
    const char *event;
    int64_t count;
} rf_sample;

/* Copies the texts. `samples` may be all zeros. */
void rf_samples_add(rf_table *samples, rf_sample sample);

/* The texts belong to the table. */
rf_sample rf_samples_row(const rf_table *samples, size_t row);

/*
 * Sorts by module, symbol, event and address, or by line where the address is unknown. Rows of one
 * place are merged: their counts are added, and the result has all that any of them knew.
 */
void rf_samples_sort(rf_table *samples);

/* Adds rows packed by rf_table_pack_rows(), and sorts. */
void rf_samples_merge(rf_table *samples, rf_span packed);

#endif
