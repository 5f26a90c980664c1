#include "analysis/waits/journal.h"

#include "base/memory.h"
#include "parallel/share.h"

enum {
    ENTRY_MEMORY = 48 << 20,
    MOST_ENTRY_PAGE_BITS = 9,
    LEAST_ENTRY_PAGE_BITS = 5,
    LEDGER_MEMORY = 8 << 20,
    LEDGER_CACHE = 128 << 10, /* it is written and read in order */
    LEDGER_PAGE_BITS = 14,
    LEAST_ENTRY_CACHE = 2 << 20,
};

/* Matching goes through all own locations side by side, and needs two pages for each. */
static rf_paged create_entries(size_t location_count)
{
    size_t row_bytes = 2 * location_count * sizeof(rf_entry);
    unsigned bits = MOST_ENTRY_PAGE_BITS;

    while (bits > LEAST_ENTRY_PAGE_BITS && row_bytes << bits > ENTRY_MEMORY / 2) {
        bits--;
    }
    size_t cache = RF_MAX(row_bytes << bits, LEAST_ENTRY_CACHE);

    return rf_paged_create(sizeof(rf_entry), bits, ENTRY_MEMORY - RF_MIN(cache, ENTRY_MEMORY),
                           cache);
}

rf_journal rf_journal_create(const rf_comm *comm, const rf_trace *trace)
{
    size_t own_count = trace->own_end - trace->own_first;

    return (rf_journal){
        .comm = comm,
        .trace = trace,
        .bounds = rf_comm_offsets(comm, own_count),
        .chapters = rf_allocate_zeroed(own_count, sizeof(rf_chapter)),
        .entries = create_entries(own_count),
        .ledger = rf_paged_create(sizeof(uint32_t), LEDGER_PAGE_BITS, LEDGER_MEMORY, LEDGER_CACHE),
    };
}

void rf_journal_release(rf_journal *journal)
{
    free(journal->bounds);
    free(journal->chapters);
    free(journal->sampled_times);
    rf_paged_release(&journal->entries);
    rf_paged_release(&journal->ledger);
    *journal = (rf_journal){0};
}

bool rf_journal_check(const rf_journal *journal, rf_error *error)
{
    return rf_paged_check(&journal->entries, error) && rf_paged_check(&journal->ledger, error);
}

size_t rf_journal_owner(const rf_journal *journal, size_t location)
{
    return rf_share_owner(journal->bounds, rf_comm_size(journal->comm), location);
}
