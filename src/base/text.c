#include "base/text.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <stdarg.h>

char *rf_text_copy(const char *text)
{
    return rf_span_copy(rf_span_of(text));
}

char *rf_text_format(const char *format, ...)
{
    rf_buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    rf_buffer_vprint(&text, format, arguments);
    va_end(arguments);
    return rf_buffer_take_text(&text);
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strlen(b);
    size_t *row = rf_allocate(length + 1, sizeof *row);

    for (size_t j = 0; j <= length; j++) {
        row[j] = j;
    }
    for (size_t i = 0; a[i]; i++) {
        size_t diagonal = row[0]++;

        for (size_t j = 0; j < length; j++) {
            size_t replaced = diagonal + (a[i] != b[j]);

            diagonal = row[j + 1];
            row[j + 1] = RF_MIN(replaced, RF_MIN(row[j], diagonal) + 1);
        }
    }
    size_t distance = row[length];
    free(row);
    return distance;
}

const char *rf_text_nearest(const char *word, const char *const *candidates, size_t count)
{
    const char *nearest = NULL;
    size_t least = strlen(word) / 3 + 3;

    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(word, candidates[i]);

        if (distance < least) {
            least = distance;
            nearest = candidates[i];
        }
    }
    return nearest;
}

const char *rf_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

bool rf_text_is_among(const char *text, const char *const *list)
{
    while (*list && strcmp(*list, text) != 0) {
        list++;
    }
    return *list != NULL;
}
