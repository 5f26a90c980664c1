#include "base/content.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/terminal.h"

#include <iconv.h>
#include <zlib.h>

enum { INFLATE_STEP = 1 << 18 };

void rf_content_release(rf_content *content)
{
    free(content->storage);
    *content = (rf_content){0};
}

/* Keeps the bytes loaded so far. */
static void reserve(rf_content *content, size_t bytes)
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

static bool inflate_file(rf_content *content, const char *path, size_t most, rf_error *error)
{
    gzFile stream = gzopen(path, "rbe");
    int got = 1;
    int status;

    if (!stream) {
        return rf_fail_system(error, path, "open");
    }
    while (got > 0 && content->bytes.length < most) {
        size_t step = RF_MIN(INFLATE_STEP, most - content->bytes.length);

        reserve(content, content->bytes.length + step);
        got = gzread(stream, content->storage + content->bytes.length, (unsigned)step);
        content->bytes.length += (size_t)RF_MAX(got, 0);
    }
    gzerror(stream, &status);
    content->is_cut = status != Z_OK;
    gzclose(stream);
    return true;
}

bool rf_content_load_start(rf_content *content, const char *path, size_t most, rf_error *error)
{
    rf_file file;

    content->bytes = (rf_span){"", 0};
    content->is_cut = false;
    if (!rf_file_open(&file, path, error)) {
        return false;
    }
    size_t length = RF_MIN(file.bytes, most);
    size_t allowed = rf_most_unpacked_bytes(file.bytes);

    reserve(content, length);
    bool ok = rf_file_read(&file, 0, content->storage, length, error);
    rf_file_close(&file);
    if (ok && rf_span_starts_with((rf_span){content->storage, length}, "\x1F\x8B\x08")) {
        ok = inflate_file(content, path, RF_MIN(most, allowed + 1), error) &&
             (content->bytes.length <= allowed || rf_fail(error, "%s: " RF_UNPACKS_TOO_FAR, path));
    } else if (ok) {
        content->bytes.length = length;
    }
    content->bytes.start = content->storage;
    content->storage[content->bytes.length] = '\0';
    return ok;
}

bool rf_content_load(rf_content *content, const char *path, rf_error *error)
{
    return rf_content_load_start(content, path, SIZE_MAX, error);
}

static bool convert_utf16(rf_content *content, const char *path, rf_error *error)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");

    if ((intptr_t)converter == -1) {
        return rf_fail(error, "%s: is UTF-16; save it as UTF-8", path);
    }
    char *in = content->storage;
    size_t in_left = content->bytes.length;
    size_t capacity = 2 * in_left + 1;
    char *converted = rf_allocate_pages(capacity);
    char *out = converted;
    size_t out_left = capacity - 1;

    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    *out = '\0';
    free(content->storage);
    content->bytes = rf_span_between(converted, out);
    content->is_cut |= in_left > 0;
    content->storage = converted;
    content->capacity = capacity;
    return true;
}

bool rf_content_load_text(rf_content *content, const char *path, rf_error *error)
{
    return rf_content_load_text_start(content, path, SIZE_MAX, error);
}

bool rf_content_load_text_start(rf_content *content, const char *path, size_t most, rf_error *error)
{
    if (!rf_content_load_start(content, path, most, error)) {
        return false;
    }
    content->was_utf16 = rf_span_starts_with(content->bytes, "\xFF\xFE") ||
                         rf_span_starts_with(content->bytes, "\xFE\xFF");
    if (content->was_utf16 && !convert_utf16(content, path, error)) {
        return false;
    }
    content->bytes.length = rf_clean_text(content->storage, content->bytes.length);
    content->storage[content->bytes.length] = '\0';
    rf_span_skip(&content->bytes, "\xEF\xBB\xBF");
    return true;
}

/* Where lines end in LF, a carriage return may be part of a name. Editors add a last LF. */
static bool has_only_returns(const char *text, size_t length)
{
    return length > 0 && !memchr(text, '\n', length - 1);
}

size_t rf_clean_text(char *text, size_t length)
{
    if (has_only_returns(text, length)) {
        for (size_t i = 0; i < length; i++) {
            if (text[i] == '\r') {
                text[i] = '\n';
            }
        }
    }
    return rf_drop_escapes(text, length);
}
