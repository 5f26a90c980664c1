/* A export file's content is cut into pieces of one size, which the processes compress in turn. */
#include "pipeline/export/export_plan.h"

#include "base/memory.h"
#include "comm/partition.h"
#include "comm/shared_file.h"
#include "io/file.h"

#include <archive.h>
#include <archive_entry.h>

enum { PIECE_BYTES = 1 << 20, TAR_BLOCK = 512, TAR_ENDING = 2 * TAR_BLOCK };

typedef struct {
    const rf_export_file *export_file;
    uint64_t *starts; /* of each member's header, then of the ending */
    uint64_t bytes;
    rf_buffer header;
    bool takes_header;
} layout;

/* Refuses all but the header, or libarchive would go on to write zeros for the content. */
static la_ssize_t collect(struct archive *archive, void *state, const void *data, size_t bytes)
{
    layout *self = state;

    (void)archive;
    if (!self->takes_header) {
        return -1;
    }
    rf_buffer_append(&self->header, data, bytes);
    return (la_ssize_t)bytes;
}

/* Leaves the header empty outside an archive. GNU's dialect holds any name and any size. */
static bool make_header(layout *self, const rf_member *member, rf_error *error)
{
    self->header.length = 0;
    if (self->export_file->kind != RF_EXPORT_TGZ) {
        return true;
    }
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();

    archive_entry_set_pathname(entry, member->name);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_perm(entry, 0644);
    archive_entry_set_size(entry, (la_int64_t)member->source.bytes);
    archive_entry_set_mtime(entry, member->modified, 0);
    self->takes_header = true;
    bool ok = archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
              archive_write_set_bytes_per_block(archive, 0) == ARCHIVE_OK &&
              archive_write_open(archive, self, NULL, collect, NULL) == ARCHIVE_OK &&
              archive_write_header(archive, entry) >= ARCHIVE_WARN;

    if (!ok) {
        rf_error_set(error, RF_FAILED, "%s: cannot be packed: %s", member->source.path,
                     archive_error_string(archive));
    }
    self->takes_header = false;
    archive_write_free(archive);
    archive_entry_free(entry);
    return ok;
}

static bool lay_out(layout *self, rf_error *error)
{
    const rf_export_file *export_file = self->export_file;
    uint64_t block = export_file->kind == RF_EXPORT_TGZ ? TAR_BLOCK : 1;

    self->starts = rf_allocate_zeroed(export_file->member_count + 1, sizeof *self->starts);
    for (size_t i = 0; i < export_file->member_count; i++) {
        if (!make_header(self, &export_file->members[i], error)) {
            return false;
        }
        uint64_t blocks = (export_file->members[i].source.bytes + block - 1) / block;

        self->starts[i + 1] = self->starts[i] + self->header.length + blocks * block;
    }
    self->bytes = self->starts[export_file->member_count] + (block == TAR_BLOCK ? TAR_ENDING : 0);
    return true;
}

static rf_partition overlap(rf_partition piece, uint64_t start, uint64_t bytes)
{
    return (rf_partition){RF_MAX(piece.first, start), RF_MIN(piece.end, start + bytes)};
}

static bool fill_in_member(layout *self, size_t number, rf_partition piece, char *out,
                           rf_error *error)
{
    const rf_member *member = &self->export_file->members[number];
    uint64_t start = self->starts[number];
    rf_file file = {0};

    if (!make_header(self, member, error)) {
        return false;
    }
    rf_partition part = overlap(piece, start, self->header.length);

    if (part.first < part.end) {
        memcpy(out + (part.first - piece.first), self->header.data + (part.first - start),
               part.end - part.first);
    }
    start += self->header.length;
    part = overlap(piece, start, member->source.bytes);
    bool ok = part.first >= part.end ||
              (rf_file_open(&file, member->source.path, error) &&
               rf_file_read(&file, part.first - start, out + (part.first - piece.first),
                            part.end - part.first, error));

    rf_file_close(&file);
    return ok;
}

/* `member` is the first that may reach into the piece, and is advanced for the next one. */
static bool read_piece(layout *self, uint64_t start, size_t *member, rf_buffer *out,
                       rf_error *error)
{
    rf_partition piece = {start, RF_MIN(start + PIECE_BYTES, self->bytes)};
    size_t count = self->export_file->member_count;
    char *bytes = rf_buffer_extend(out, piece.end - piece.first);
    bool ok = true;

    memset(bytes, 0, piece.end - piece.first);
    while (*member < count && self->starts[*member + 1] <= start) {
        ++*member;
    }
    for (size_t i = *member; ok && i < count && self->starts[i] < piece.end; i++) {
        ok = fill_in_member(self, i, piece, bytes, error);
    }
    return ok;
}

/* Collective. */
static bool write_pieces(const rf_context *context, layout *self, rf_shared_file *file,
                         rf_error *error)
{
    uint64_t round_bytes = PIECE_BYTES * rf_comm_size(context->comm);
    rf_buffer piece = {0};
    size_t member = 0;
    bool ok = true;

    for (uint64_t done = 0; ok && done < self->bytes; done += round_bytes) {
        uint64_t start = done + PIECE_BYTES * rf_comm_process(context->comm);

        ok = start >= self->bytes || read_piece(self, start, &member, &piece, error);
        rf_shared_file_add(file, &piece);
        rf_shared_file_end_section(file);
        ok = rf_comm_agree(context->comm, ok && rf_shared_file_is_sound(file, error), error);
        rf_progress(context->log, (double)done, (double)self->bytes);
    }
    rf_buffer_release(&piece);
    return ok;
}

bool rf_export_write(const rf_context *context, const rf_export_file *export_file, const char *path,
                     rf_error *error)
{
    layout self = {export_file};
    bool ok = rf_comm_agree(context->comm, lay_out(&self, error), error);

    if (ok) {
        rf_shared_file *file = rf_shared_file_create(
            context->comm, path,
            export_file->kind == RF_EXPORT_COPY ? RF_SHARED_FILE_PLAIN : RF_SHARED_FILE_GZIP_TEXT);

        ok = write_pieces(context, &self, file, error);
        ok = ok ? rf_shared_file_finish(file, error) : rf_shared_file_close(file, false, error);
    }
    rf_buffer_release(&self.header);
    free(self.starts);
    return rf_comm_agree(context->comm, ok, error);
}
