#include "analysis/waits/journal.h"

#include "base/memory.h"
#include "parallel/share.h"

/* Matching goes through all own locations side by side, and needs a few pages for each. */
enum {
    ENTRY_PAGE_BITS = 8,
    ENTRY_MEMORY = 24 << 20,
    ENTRY_MEMORY_PER_LOCATION = 48 << 10,
    LEDGER_PAGE_BITS = 14,
    LEDGER_MEMORY = 4 << 20,
};

rf_journal rf_journal_create(const rf_comm *comm, const rf_trace *trace)
{
    size_t own_count = trace->own_end - trace->own_first;
    size_t entry_memory = RF_MAX(ENTRY_MEMORY, own_count * ENTRY_MEMORY_PER_LOCATION);

    return (rf_journal){
        .comm = comm,
        .trace = trace,
        .bounds = rf_comm_offsets(comm, own_count),
        .chapters = rf_allocate_zeroed(own_count, sizeof(rf_chapter)),
        .entries = rf_paged_create(sizeof(rf_entry), ENTRY_PAGE_BITS, entry_memory),
        .ledger = rf_paged_create(sizeof(uint32_t), LEDGER_PAGE_BITS, LEDGER_MEMORY),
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
