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
    *diagnosis = (rf_diagnosis){0};
}

double rf_diagnosis_idle_seconds(const rf_diagnosis *diagnosis)
{
    double seconds = 0;

    for (rf_wait_kind kind = 0; rf_wait_is_idle(kind); kind++) {
        seconds += diagnosis->wait_seconds[kind];
    }
    return seconds;
}
