#include "formats/common/tau_location.h"

#include "base/limits.h"
#include "base/number.h"

bool rf_tau_location(int32_t node, int32_t context, int32_t thread, rf_claim *claim)
{
    int64_t number = (int64_t)context * RF_TAU_THREADS_PER_CONTEXT + thread;

    if (node < 0 || context < 0 || thread < 0 || node >= RF_MOST_RANKS || number > INT32_MAX) {
        return false;
    }
    claim->rank = node;
    claim->thread = (int32_t)number;
    return true;
}

bool rf_parse_tau_location(rf_span text, rf_claim *claim)
{
    int32_t numbers[3];

    for (size_t i = 0; i < RF_COUNT_OF(numbers); i++) {
        rf_span field;

        if (!rf_span_next_field(&text, ".", &field) || !rf_parse_index(field, &numbers[i])) {
            return false;
        }
    }
    return !text.start && rf_tau_location(numbers[0], numbers[1], numbers[2], claim);
}
