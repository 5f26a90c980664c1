/* No symbolic link is ever created, so a name without ".." cannot lead out of the directory. */
#include "input/untar.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/stop.h"
#include "base/units.h"
#include "io/file.h"
#include "io/gz_reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BYTES_PER_NAME = 4096 };

typedef struct {
    const char *path;
    const char *directory;
    rf_gz_reader input;
    struct archive *tar;
    uint64_t max_bytes;
    uint64_t bytes;
    size_t file_count;
    size_t skipped_count;
    bool is_broken;
} unpacker;

/* libarchive's own gzip filter does not verify the checksum. */
static la_ssize_t supply(struct archive *tar, void *state, const void **data)
{
    rf_gz_reader *input = state;

    (void)tar;
    rf_gz_reader_extend(input);
    size_t length = input->window.length;

    *data = rf_gz_reader_take(input, length);
    return (la_ssize_t)length;
}

static bool reserve_room(unpacker *self, uint64_t bytes, rf_error *error)
{
    if (bytes > self->max_bytes - self->bytes) {
        return rf_fail(error,
                       "%s: would unpack to over %s, too much for its size; if that is right, "
                       "unpack it with tar and name the directory",
                       self->path, rf_units_label_bytes((double)self->max_bytes).text);
    }
    self->bytes += bytes;
    return true;
}

/* Where a member goes, or NULL. A leading slash is dropped, as tar does. The caller frees it. */
static char *place_of(const unpacker *self, const char *member, rf_error *error)
{
    rf_span rest = rf_span_of(member);

    for (rf_span part; rf_span_next_field(&rest, "/", &part);) {
        if (rf_span_is(part, "..")) {
            rf_error_set(error, RF_FAILED,
                         "%s: its member %s points outside the archive; pack it again from "
                         "within the run's directory",
                         self->path, member);
            return NULL;
        }
    }
    return rf_text_format("%s/%s", self->directory, member);
}

static bool make_parents(unpacker *self, char *path, rf_error *error)
{
    bool ok = true;

    for (char *slash = path; ok && (slash = strchr(slash + 1, '/'));) {
        struct stat status;

        *slash = '\0';
        if (stat(path, &status) != 0) {
            ok = reserve_room(self, BYTES_PER_NAME, error) &&
                 (mkdir(path, 0700) == 0 || rf_fail_system(error, path, "unpack"));
        }
        *slash = '/';
    }
    return ok;
}

static bool copy_content(unpacker *self, const char *place, uint64_t bytes, rf_error *error)
{
    rf_file file;
    bool ok = rf_file_open_for_writing(&file, place, error);
    int status = ARCHIVE_OK;

    while (ok && status == ARCHIVE_OK) {
        const void *data;
        size_t length;
        la_int64_t offset;

        status = archive_read_data_block(self->tar, &data, &length, &offset);
        if (status == ARCHIVE_OK &&
            ((uint64_t)offset > bytes || length > bytes - (uint64_t)offset)) {
            status = ARCHIVE_FATAL;
        }
        ok = status != ARCHIVE_OK || (rf_stop_may_continue(error) &&
                                      rf_file_write(&file, (uint64_t)offset, data, length, error));
    }
    self->is_broken = ok && status != ARCHIVE_EOF;
    /* A sparse member may end in a hole. */
    if (ok && !self->is_broken && ftruncate(file.descriptor, (off_t)bytes) != 0) {
        ok = rf_fail_system(error, place, "unpack");
    }
    ok = ok && rf_file_finish(&file, error);
    rf_file_close(&file);
    return ok;
}

/* tar stores a file with several names once. */
static bool link_to_member(unpacker *self, const char *member, const char *place, rf_error *error)
{
    char *original = place_of(self, member, error);
    bool ok = original != NULL;

    if (ok && link(original, place) != 0 && errno != EEXIST) {
        self->skipped_count++;
    }
    free(original);
    return ok;
}

static bool unpack_member(unpacker *self, struct archive_entry *entry, rf_error *error)
{
    const char *name = archive_entry_pathname(entry);
    const char *original = archive_entry_hardlink(entry);
    uint64_t bytes = (uint64_t)RF_MAX(archive_entry_size(entry), 0);

    if (!reserve_room(self, bytes + BYTES_PER_NAME, error)) {
        return false;
    }
    if (!name || (!original && archive_entry_filetype(entry) != AE_IFREG)) {
        self->skipped_count += archive_entry_filetype(entry) != AE_IFDIR;
        return true;
    }
    char *place = place_of(self, name, error);
    bool ok = place && make_parents(self, place, error);

    if (ok && original) {
        ok = link_to_member(self, original, place, error);
    } else if (ok) {
        unlink(place); /* a later member of the same name replaces it */
        ok = copy_content(self, place, bytes, error);
    }
    self->file_count++;
    free(place);
    return ok;
}

static bool unpack_members(unpacker *self, rf_error *error)
{
    archive_read_support_format_tar(self->tar);
    self->is_broken = archive_read_open(self->tar, &self->input, NULL, supply, NULL) != ARCHIVE_OK;
    while (!self->is_broken) {
        struct archive_entry *entry;
        int status = archive_read_next_header(self->tar, &entry);

        if (status == ARCHIVE_EOF) {
            rf_gz_reader_drain(&self->input);
            break;
        }
        self->is_broken = status != ARCHIVE_OK && status != ARCHIVE_WARN;
        if (!self->is_broken &&
            !(rf_stop_may_continue(error) && unpack_member(self, entry, error))) {
            return false;
        }
    }
    return true;
}

static bool review(const unpacker *self, rf_log *log, rf_error *damage, rf_error *error)
{
    const char *fault = self->input.damage;

    if (!fault && self->is_broken) {
        fault = "the tar stream is damaged or ends early";
    }
    if (self->skipped_count > 0) {
        rf_warn(log, "%s: skipped %zu link%s or special file%s; 'tar -h' packs what links point to",
                self->path, self->skipped_count, rf_plural(self->skipped_count),
                rf_plural(self->skipped_count));
    }
    if (self->file_count == 0) {
        return rf_fail(error, "%s: %s; pack or copy the run again", self->path,
                       fault ? fault : "holds no files");
    }
    if (fault) {
        rf_error_set(damage, RF_FAILED, "%s; unpacked %zu file%s", fault, self->file_count,
                     rf_plural(self->file_count));
    }
    return true;
}

bool rf_untar(const char *path, const char *directory, rf_log *log, rf_error *damage,
              rf_error *error)
{
    unpacker self = {.path = path, .directory = directory};
    struct stat status;

    if (stat(path, &status) != 0) {
        return rf_fail_system(error, path, "open");
    }
    self.max_bytes = rf_limits_max_unpacked_bytes((uint64_t)status.st_size);
    self.tar = archive_read_new();
    bool ok = rf_gz_reader_open(&self.input, path, error) && unpack_members(&self, error) &&
              review(&self, log, damage, error);

    archive_read_free(self.tar);
    rf_gz_reader_close(&self.input);
    return ok;
}
