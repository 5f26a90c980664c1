/* Lists of strings, such as paths or the words of a command line. */
#ifndef RF_BASE_WORDS_H
#define RF_BASE_WORDS_H

#include "base/buffer.h"

/* All zeros is an empty list. It owns its words, which end in NULL if there are any. */
typedef struct {
    char **items;
    size_t count;
    size_t capacity;
} rf_words;

void rf_words_release(rf_words *words);

/* Takes over an allocated word. */
void rf_words_take(rf_words *words, char *word);

void rf_words_add(rf_words *words, const char *format, ...) RF_PRINTF(2, 3);
void rf_words_add_all(rf_words *words, const char *const *more); /* which ends in NULL */

/* If `condition` holds, appends `item` to a list that is separated by commas. */
void rf_words_print_item_if(bool condition, const char *item, rf_buffer *list);

/* Appends `word` so that a POSIX shell reads it as one word of plain text. */
void rf_words_quote_for_shell(const char *word, rf_buffer *out);

#endif
