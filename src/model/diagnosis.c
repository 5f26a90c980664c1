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

bool rf_diagnosis_has_broken_chains(const rf_diagnosis *diagnosis)
{
    return rf_wait_sum(diagnosis->wait_seconds, RF_IS_UNEXAMINED) >
           rf_diagnosis_idle_seconds(diagnosis);
}
