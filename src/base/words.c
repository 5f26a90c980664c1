#include "base/words.h"

#include "base/memory.h"

void rf_words_release(rf_words *words)
{
    for (size_t i = 0; i < words->count; i++) {
        free(words->items[i]);
    }
    free(words->items);
    *words = (rf_words){0};
}

void rf_words_take(rf_words *words, char *word)
{
    RF_RESERVE(words->items, words->capacity, words->count + 2);
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

void rf_words_add(rf_words *words, const char *format, ...)
{
    rf_buffer word = {0};
    va_list arguments;

    va_start(arguments, format);
    rf_buffer_vprint(&word, format, arguments);
    va_end(arguments);
    rf_words_take(words, rf_buffer_take_text(&word));
}

void rf_words_add_all(rf_words *words, const char *const *more)
{
    for (; *more; more++) {
        rf_words_take(words, rf_text_copy(*more));
    }
}

void rf_words_quote_for_shell(const char *word, rf_buffer *out)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";

    if (*word && word[strspn(word, plain)] == '\0') {
        rf_buffer_append_text(out, word);
        return;
    }
    rf_buffer_append_text(out, "'");
    for (; *word; word++) {
        if (*word == '\'') {
            rf_buffer_append_text(out, "'\\''");
        } else {
            rf_buffer_append(out, word, 1);
        }
    }
    rf_buffer_append_text(out, "'");
}

void rf_words_print_item_if(bool condition, const char *item, rf_buffer *list)
{
    if (condition) {
        rf_buffer_print(list, "%s%s", list->length > 0 ? ", " : "", item);
    }
}
