#include "input/source_list.h"

#include "base/memory.h"
#include "base/sort.h"
#include "comm/partition.h"
#include "input/archives.h"
#include "io/path.h"

enum { NAMES_SHOWN = 4 };

void rf_source_list_add(rf_source_list *list, rf_source source)
{
    RF_RESERVE(list->items, list->capacity, list->count + 1);
    list->items[list->count++] = source;
}

/* NULL comes after all formats. */
static size_t position_of(const rf_format *format)
{
    size_t position = 0;

    while (rf_formats[position] && rf_formats[position] != format) {
        position++;
    }
    return position;
}

static int compare_sources(const void *first, const void *second)
{
    const rf_source *a = first;
    const rf_source *b = second;

    if (a->format != b->format) {
        return RF_COMPARE(position_of(a->format), position_of(b->format));
    }
    if (a->claim.rank != b->claim.rank) {
        return RF_COMPARE(a->claim.rank, b->claim.rank);
    }
    if (a->claim.thread != b->claim.thread) {
        return RF_COMPARE(a->claim.thread, b->claim.thread);
    }
    return strverscmp(a->path, b->path);
}

void rf_source_list_sort(rf_source_list *list)
{
    rf_sort(list->items, list->count, sizeof *list->items, compare_sources);
}

static void broadcast(const rf_comm *comm, rf_source_list *list, rf_strings *paths)
{
    rf_buffer packed = {0};

    for (size_t i = 0; rf_comm_size(comm) > 1 && i < list->count; i++) {
        const rf_source *source = &list->items[i];

        rf_buffer_append(&packed, source, sizeof *source);
        rf_pack_size(&packed, position_of(source->format));
        rf_pack_text(&packed, source->path);
    }
    rf_comm_broadcast_buffer(comm, 0, &packed);
    for (rf_span rest = rf_buffer_span(&packed); !rf_comm_is_root(comm) && rest.length > 0;) {
        rf_source source;

        rf_unpack(&rest, &source, sizeof source);
        source.format = rf_formats[rf_unpack_size(&rest)];
        source.path = rf_strings_store(paths, rf_span_of(rf_unpack_text(&rest))).start;
        rf_source_list_add(list, source);
    }
    rf_buffer_release(&packed);
}

/* On a shared file system, each size is a question to a server. */
static void measure(const rf_comm *comm, rf_source_list *list)
{
    uint64_t *bytes = rf_allocate_zeroed(list->count, sizeof *bytes);
    rf_partition own = rf_partition_evenly(comm, list->count);

    for (size_t i = own.first; i < own.end; i++) {
        bytes[i] = rf_path_bytes(list->items[i].path);
    }
    rf_comm_sum(comm, bytes, list->count);
    for (size_t i = 0; i < list->count; i++) {
        list->items[i].bytes = bytes[i];
    }
    free(bytes);
}

void rf_source_list_partition(const rf_comm *comm, rf_source_list *list, rf_strings *paths)
{
    broadcast(comm, list, paths);
    measure(comm, list);
}

bool rf_source_list_next_format(const rf_source_list *list, rf_sources *files)
{
    size_t first = files->items ? (size_t)(files->items - list->items) + files->count : 0;
    size_t end = first;

    while (end < list->count && list->items[end].format == list->items[first].format) {
        end++;
    }
    if (end > first) {
        *files = (rf_sources){list->items + first, end - first};
    }
    return end > first;
}

void rf_source_list_print_names(rf_sources files, rf_buffer *out)
{
    for (size_t i = 0; i < RF_MIN(files.count, NAMES_SHOWN); i++) {
        rf_buffer_print(out, "%s%s", i > 0 ? ", " : "", rf_path_base(files.items[i].path));
    }
    rf_buffer_append_text(out, files.count > NAMES_SHOWN ? ", ..." : "");
}

bool rf_source_list_has_archive(rf_sources files)
{
    for (size_t i = 0; i < files.count; i++) {
        if (rf_archive_has_name(files.items[i].path)) {
            return true;
        }
    }
    return false;
}
