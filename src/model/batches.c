#include "model/batches.h"

const rf_profile *rf_batches_next(rf_batches *batches)
{
    const rf_summary *summary = batches->summary;

    if (!summary->source) {
        return batches->position++ == 0 ? &summary->profile : NULL;
    }
    rf_profile_release(&batches->batch);
    if (summary->source->read(batches)) {
        return &batches->batch;
    }
    rf_profile_release(&batches->batch);
    return NULL;
}

bool rf_batches_check(const rf_summary *summary, rf_error *error)
{
    return !summary->source || summary->source->check(summary->source, error);
}
