#include "model/account.h"

#include <assert.h>

void rf_account_note_change(rf_account *account, const char *what, uint64_t count)
{
    assert(account->change_count < RF_MOST_CHANGES);
    account->changes[account->change_count++] = (rf_change){what, count};
}

uint64_t rf_tally_lost(rf_tally tally)
{
    return tally.read + tally.added - tally.removed - tally.written;
}

rf_tally rf_account_total(const rf_account *account)
{
    rf_tally total = {0};

    for (size_t kind = 0; kind < RF_EVENT_KIND_COUNT; kind++) {
        total.read += account->kinds[kind].read;
        total.removed += account->kinds[kind].removed;
        total.added += account->kinds[kind].added;
        total.written += account->kinds[kind].written;
    }
    return total;
}
