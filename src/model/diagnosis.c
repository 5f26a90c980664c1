#include "model/diagnosis.h"

#include <stdlib.h>

void rf_diagnosis_release(rf_diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->finding_count; i++) {
        free(diagnosis->findings[i].text);
    }
    free(diagnosis->findings);
    free(diagnosis->sites);
    free(diagnosis->critical);
    free(diagnosis->root_causes);
    *diagnosis = (rf_diagnosis){0};
}

double rf_diagnosis_idle_seconds(const rf_diagnosis *diagnosis)
{
    return rf_wait_sum(diagnosis->wait_seconds, RF_BETWEEN_RANKS | RF_BETWEEN_THREADS);
}

double rf_diagnosis_caused_seconds(const rf_diagnosis *diagnosis)
{
    double seconds = 0;

    for (size_t i = 0; i < RF_WAIT_KIND_COUNT; i++) {
        if (rf_wait_is((rf_wait_kind)i, RF_IS_DELAY) && rf_delay_is_waiting((rf_wait_kind)i)) {
            seconds += diagnosis->wait_seconds[i];
        }
    }
    return seconds;
}

bool rf_diagnosis_has_broken_chains(const rf_diagnosis *diagnosis)
{
    return rf_wait_sum(diagnosis->wait_seconds, RF_IS_UNEXAMINED) >
           rf_diagnosis_idle_seconds(diagnosis);
}
