#include "comm/gather_sorted.h"

typedef struct {
    rf_buffer *items;
    size_t item_bytes;
    int (*compare)(const void *, const void *);
} sorted_list;

static void pack_list(const void *state, rf_buffer *out)
{
    const sorted_list *list = state;

    rf_buffer_append(out, list->items->data, list->items->length);
}

/* From the back, so that the result can take the place of the own items. */
static void merge_list(void *state, rf_span others)
{
    const sorted_list *list = state;
    size_t size = list->item_bytes;
    size_t own_left = list->items->length;

    rf_buffer_extend(list->items, others.length);
    char *own = list->items->data;

    while (others.length > 0) {
        char *last = own + own_left + others.length - size;
        const char *other = rf_span_end(others) - size;

        if (own_left > 0 && list->compare(own + own_left - size, other) > 0) {
            own_left -= size;
            memcpy(last, own + own_left, size);
        } else {
            others.length -= size;
            memcpy(last, other, size);
        }
    }
}

void rf_gather_sorted(const rf_comm *comm, rf_buffer *items, size_t item_bytes,
                      int (*compare)(const void *, const void *))
{
    rf_comm_tree_reduce(comm, &(sorted_list){items, item_bytes, compare}, pack_list, merge_list);
    if (!rf_comm_is_root(comm)) {
        rf_buffer_release(items);
    }
}
