#include "store/objects.h"

#include "io/file.h"
#include "io/path.h"
#include "store/zlib_file.h"

#include <stdlib.h>

/* Either part may be absent. */
typedef struct {
    rf_hasher *hasher;
    rf_file file;
    uint64_t written;
} receiver;

static bool receive(void *state, rf_span bytes, rf_error *error)
{
    receiver *self = state;

    if (self->hasher) {
        rf_digest_add(self->hasher, bytes.start, bytes.length);
    }
    self->written += bytes.length;
    return !self->file.path || rf_file_write(&self->file, self->written - bytes.length, bytes.start,
                                             bytes.length, error);
}

char *rf_object_path(const rf_store *store, const char *object)
{
    return rf_store_path(store, "objects/%.2s/%s", object, object + 2);
}

static bool pack(const char *path, const char *temporary, rf_digest *object, rf_error *error)
{
    receiver plain = {rf_digest_sha256_begin()};
    receiver packed = {0};
    bool ok = rf_file_open_for_writing(&packed.file, temporary, error) &&
              rf_zlib_file_deflate(path, (rf_byte_sink){receive, &plain},
                                   (rf_byte_sink){receive, &packed}, error) &&
              rf_file_finish(&packed.file, error);

    rf_file_close(&packed.file);
    *object = rf_digest_finish(plain.hasher);
    return ok;
}

bool rf_object_store(const rf_store *store, const char *path, rf_digest *object, rf_error *error)
{
    char *unnamed = rf_store_path(store, "objects/new");
    rf_output output;
    bool ok = rf_output_begin(&output, unnamed, RF_OUTPUT_FILE, true, error) &&
              pack(path, output.temporary, object, error);

    if (ok) {
        free(output.path);
        output.path = rf_object_path(store, object->text);
        char *directory = rf_path_directory(output.path);

        ok = rf_store_make_directory(directory, error) && rf_store_commit_durably(&output, error);
        free(directory);
    }
    rf_output_release(&output);
    free(unnamed);
    return ok;
}

bool rf_object_extract(const rf_store *store, const char *object, const char *path, rf_error *error)
{
    char *packed = rf_object_path(store, object);
    receiver plain = {rf_digest_sha256_begin()};
    bool ok = (!path || rf_file_open_for_writing(&plain.file, path, error)) &&
              rf_zlib_file_inflate(packed, (rf_byte_sink){receive, &plain}, error) &&
              rf_file_finish(&plain.file, error);
    rf_digest found = rf_digest_finish(plain.hasher);

    if (ok && strcmp(found.text, object) != 0) {
        ok = rf_fail(error, "%s: is damaged, as its content has another hash", packed);
    }
    rf_file_close(&plain.file);
    free(packed);
    return ok;
}
