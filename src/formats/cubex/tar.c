#include "formats/cubex/tar.h"

#include "base/memory.h"
#include "base/number.h"
#include "io/gz_reader.h"

#include <inttypes.h>
#include <stdio.h>

#define LARGEST_OCTAL_SIZE UINT64_C(077777777777)

enum { NAME_BYTES = 100 };

typedef struct {
    char name[NAME_BYTES];
    char mode[8];
    char owner[8];
    char group[8];
    char size[12];
    char modified[12];
    char checksum[8];
    char type;
    char link[NAME_BYTES];
    char magic[6];
    char version[2];
    char rest[247];
} tar_header;

_Static_assert(sizeof(tar_header) == RF_TAR_BLOCK, "a header is one block");

enum { REGULAR = '0', EXTENDED = 'x' };

uint64_t rf_tar_padded(uint64_t bytes)
{
    return (bytes + RF_TAR_BLOCK - 1) / RF_TAR_BLOCK * RF_TAR_BLOCK;
}

static rf_span name_in(const char *header)
{
    rf_span name = {header, strnlen(header, NAME_BYTES)};

    rf_span_skip(&name, "./");
    return name;
}

rf_span rf_tar_first_name(rf_span start)
{
    bool is_tar = start.length >= RF_TAR_BLOCK &&
                  memcmp(start.start + offsetof(tar_header, magic), "ustar", strlen("ustar")) == 0;

    return is_tar ? name_in(start.start) : rf_span_of("");
}

static bool parse_size(const tar_header *header, uint64_t *bytes)
{
    rf_span digits =
        rf_span_trim((rf_span){header->size, strnlen(header->size, sizeof header->size)});

    *bytes = 0;
    for (size_t i = 0; i < digits.length; i++) {
        if (digits.start[i] < '0' || digits.start[i] > '7') {
            return false;
        }
        *bytes = *bytes * 8 + (uint64_t)(digits.start[i] - '0');
    }
    return digits.length > 0;
}

/* The size that an extended header gives the next member, or -1. */
static int64_t read_large_size(const rf_tar *tar, rf_tar_member extended)
{
    char text[RF_TAR_BLOCK];
    rf_span rest = {text, RF_MIN(extended.bytes, sizeof text)};
    rf_error ignored;
    int64_t bytes;

    if (!rf_file_read(&tar->file, extended.offset, text, rest.length, &ignored)) {
        return -1;
    }
    for (rf_span word; rf_span_next_word(&rest, &word);) {
        if (rf_span_skip(&word, "size=") && rf_number_parse_integer(word, &bytes)) {
            return bytes;
        }
    }
    return -1;
}

static void add_member(rf_tar *tar, rf_span name, rf_tar_member member)
{
    uint32_t id = rf_strings_add(&tar->names, name);

    RF_RESERVE(tar->members, tar->capacity, tar->names.count);
    tar->members[id] = member;
}

static void list_members(rf_tar *tar)
{
    int64_t large_size = -1;
    tar_header header;
    rf_error ignored;

    for (uint64_t offset = 0; offset < tar->file.bytes && !tar->is_cut;) {
        rf_tar_member member = {offset + sizeof header, 0};

        tar->is_cut = !rf_file_read(&tar->file, offset, &header, sizeof header, &ignored) ||
                      (header.name[0] && !parse_size(&header, &member.bytes));
        if (tar->is_cut || !header.name[0]) {
            return;
        }
        member.bytes = large_size >= 0 ? (uint64_t)large_size : member.bytes;
        tar->is_cut = member.bytes > tar->file.bytes - member.offset;
        member.bytes = RF_MIN(member.bytes, tar->file.bytes - member.offset);
        large_size = header.type == EXTENDED ? read_large_size(tar, member) : -1;
        if (header.type != EXTENDED) {
            add_member(tar, name_in(header.name), member);
        }
        offset = member.offset + rf_tar_padded(member.bytes);
    }
}

static bool inflate_to_scratch(rf_tar *tar, const char *path, rf_error *error)
{
    rf_gz_reader input;
    bool ok = rf_gz_reader_open(&input, path, error) && rf_file_open_scratch(&tar->file, error) &&
              rf_gz_reader_copy(&input, &tar->file, error) &&
              (!input.damage || rf_fail(error, "%s", input.damage));

    rf_gz_reader_close(&input);
    return ok;
}

bool rf_tar_open(rf_tar *tar, const char *path, rf_error *error)
{
    char magic[2];

    *tar = (rf_tar){0};
    if (!rf_file_open(&tar->file, path, error) ||
        !rf_file_read(&tar->file, 0, magic, sizeof magic, error)) {
        return false;
    }
    if (memcmp(magic, "\x1F\x8B", sizeof magic) == 0) {
        rf_file_close(&tar->file);
        if (!inflate_to_scratch(tar, path, error)) {
            return false;
        }
    }
    list_members(tar);
    return true;
}

void rf_tar_close(rf_tar *tar)
{
    rf_file_close(&tar->file);
    rf_strings_release(&tar->names);
    free(tar->members);
    *tar = (rf_tar){0};
}

const rf_tar_member *rf_tar_find(const rf_tar *tar, const char *name)
{
    uint32_t id = rf_strings_find(&tar->names, rf_span_of(name));

    return id == RF_NONE ? NULL : &tar->members[id];
}

static void append_block(rf_buffer *out, const char *name, uint64_t bytes, char type)
{
    tar_header header = {.mode = "0000644",
                         .owner = "0000000",
                         .group = "0000000",
                         .modified = "00000000000",
                         .type = type,
                         .magic = "ustar",
                         .version = {'0', '0'}};
    unsigned sum = 0;

    snprintf(header.name, sizeof header.name, "%s", name);
    snprintf(header.size, sizeof header.size, "%011" PRIo64, bytes & LARGEST_OCTAL_SIZE);
    memset(header.checksum, ' ', sizeof header.checksum);
    for (size_t i = 0; i < sizeof header; i++) {
        sum += ((const unsigned char *)&header)[i];
    }
    snprintf(header.checksum, sizeof header.checksum - 1, "%06o", sum & 0777777);
    rf_buffer_append(out, &header, sizeof header);
}

void rf_tar_append_header(rf_buffer *out, const char *name, uint64_t bytes)
{
    if (bytes > LARGEST_OCTAL_SIZE) {
        /* A record starts with its own length, which always has two digits here. */
        char record[RF_TAR_BLOCK] = {0};
        int length = 2 + snprintf(NULL, 0, " size=%" PRIu64 "\n", bytes);

        snprintf(record, sizeof record, "%d size=%" PRIu64 "\n", length, bytes);
        append_block(out, name, (uint64_t)length, EXTENDED);
        rf_buffer_append(out, record, sizeof record);
        bytes = 0;
    }
    append_block(out, name, bytes, REGULAR);
}
