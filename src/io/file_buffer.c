#include "io/file_buffer.h"

#include "base/memory.h"
#include "base/terminal.h"
#include "base/utf8.h"
#include "io/gz_reader.h"
#include "io/line_ends.h"

enum { INFLATE_STEP = 1 << 17 };

void rf_file_buffer_release(rf_file_buffer *content)
{
    free(content->storage);
    *content = (rf_file_buffer){0};
}

/* Keeps the bytes loaded so far. */
static void reserve(rf_file_buffer *content, size_t bytes)
{
    if (content->storage && bytes < content->capacity) {
        return;
    }
    content->capacity = RF_MAX(bytes + 1, 2 * content->capacity);
    char *larger = rf_allocate_pages(content->capacity);

    if (content->storage) {
        memcpy(larger, content->storage, content->bytes.length);
    }
    free(content->storage);
    content->storage = larger;
}

static void set_length(rf_file_buffer *content, size_t length)
{
    content->bytes = (rf_span){content->storage, length};
    content->storage[length] = '\0';
}

/* Reads the first or the last `most` bytes as they are. */
static bool read_file(rf_file_buffer *content, const char *path, size_t most, bool from_end,
                      rf_error *error)
{
    rf_file file;

    content->bytes = (rf_span){"", 0};
    content->is_gzip = content->is_cut = false;
    if (!rf_file_open(&file, path, error)) {
        return false;
    }
    size_t length = RF_MIN(file.bytes, most);

    reserve(content, length);
    bool ok =
        rf_file_read(&file, from_end ? file.bytes - length : 0, content->storage, length, error);

    rf_file_close(&file);
    set_length(content, ok ? length : 0);
    return ok;
}

static bool inflate_file(rf_file_buffer *content, const char *path, size_t most, rf_error *error)
{
    rf_gz_reader input;
    bool ok = rf_gz_reader_open(&input, path, error);

    set_length(content, 0);
    for (size_t got = 1; ok && got > 0 && content->bytes.length < most;) {
        size_t length = content->bytes.length;
        size_t step = RF_MIN(INFLATE_STEP, most - length);

        reserve(content, length + step);
        got = rf_gz_reader_read(&input, content->storage + length, step);
        set_length(content, length + got);
    }
    content->is_gzip = true;
    content->is_cut = input.damage != NULL;
    ok = ok && (!input.is_too_large || rf_fail(error, "%s: %s", path, input.damage));
    rf_gz_reader_close(&input);
    return ok;
}

bool rf_file_buffer_load_start(rf_file_buffer *content, const char *path, size_t most,
                               rf_error *error)
{
    return read_file(content, path, most, false, error) &&
           (!rf_span_starts_with(content->bytes, "\x1F\x8B\x08") ||
            inflate_file(content, path, most, error));
}

bool rf_file_buffer_load(rf_file_buffer *content, const char *path, rf_error *error)
{
    return rf_file_buffer_load_start(content, path, SIZE_MAX, error);
}

static void clean_text(rf_file_buffer *content)
{
    /* The NUL behind the text tells that no LF follows a last CR. */
    rf_line_ends_normalize(content->storage, content->bytes.length + 1);
    set_length(content, rf_terminal_drop_escapes(content->storage, content->bytes.length));
    rf_span_skip(&content->bytes, RF_UTF8_BYTE_ORDER_MARK);
}

bool rf_file_buffer_load_text_start(rf_file_buffer *content, const char *path, size_t most,
                                    rf_error *error)
{
    if (!rf_file_buffer_load_start(content, path, most, error)) {
        return false;
    }
    clean_text(content);
    return true;
}

bool rf_file_buffer_load_text_end(rf_file_buffer *content, const char *path, size_t most,
                                  rf_error *error)
{
    if (!read_file(content, path, most, true, error)) {
        return false;
    }
    clean_text(content);
    return true;
}

bool rf_file_buffer_load_text(rf_file_buffer *content, const char *path, rf_error *error)
{
    if (!rf_file_buffer_load_text_start(content, path, SIZE_MAX, error)) {
        return false;
    }
    if (rf_utf8_needs_decoding(content->bytes)) {
        rf_buffer decoded = {0};

        rf_utf8_append_decoded(&decoded, content->bytes);
        reserve(content, decoded.length);
        memcpy(content->storage, decoded.data, decoded.length);
        set_length(content, decoded.length);
        rf_buffer_release(&decoded);
    }
    return true;
}
