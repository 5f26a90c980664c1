#include "store/history.h"

#include "base/memory.h"
#include "io/git.h"

enum { FIELDS = 4 };

bool rf_history_read(const rf_store *store, const char *commit, rf_history *history,
                     rf_error *error)
{
    const char *const words[] = {"log",
                                 "-z",
                                 "--topo-order",
                                 "--no-show-signature",
                                 "--date=short",
                                 "--format=%H%x00%P%x00%cd%x00%s",
                                 commit,
                                 "--",
                                 NULL};
    size_t capacity = 0;

    *history = (rf_history){0};
    if (!rf_git(store->work_tree, words, &history->text)) {
        return rf_fail(error, "%s: git cannot list the history of %.12s", store->work_tree, commit);
    }
    const char *at = rf_buffer_text(&history->text);
    const char *end = at + history->text.length;

    while (at < end) {
        const char *fields[FIELDS];

        for (size_t i = 0; i < FIELDS; i++) {
            fields[i] = at < end ? at : "";
            at += at < end ? strlen(at) + 1 : 0;
        }
        RF_RESERVE(history->commits, capacity, history->count + 1);
        history->commits[history->count++] =
            (rf_commit){fields[0], fields[1], fields[2], fields[3]};
        rf_strings_add(&history->ids, rf_span_of(fields[0]));
    }
    return true;
}

void rf_history_release(rf_history *history)
{
    free(history->commits);
    rf_strings_release(&history->ids);
    rf_buffer_release(&history->text);
    *history = (rf_history){0};
}

uint32_t *rf_history_by_distance(const rf_history *history)
{
    uint32_t *queue = rf_allocate_zeroed(history->count, sizeof *queue);
    bool *is_queued = rf_allocate_zeroed(history->count, sizeof *is_queued);
    size_t length = history->count > 0;

    for (size_t next = 0; next < length; next++) {
        rf_span parents = rf_span_of(history->commits[queue[next]].parents);

        for (rf_span id; rf_span_next_word(&parents, &id);) {
            uint32_t parent = rf_strings_find(&history->ids, id);

            if (parent != RF_NONE && parent > 0 && !is_queued[parent]) {
                is_queued[parent] = true;
                queue[length++] = parent;
            }
        }
    }
    free(is_queued);
    return queue;
}
