#include "formats/options.h"

#include "base/memory.h"
#include "formats/counters/llvm_stats/llvm_stats.h"

static const rf_format_options *const formats[] = {&rf_llvm_stats_options};

static bool has_any(const rf_metadata *options, const rf_format_options *format)
{
    for (const char *const *name = format->names; options && *name; name++) {
        if (rf_metadata_last(options, *name)) {
            return true;
        }
    }
    return false;
}

bool rf_format_options_are_given(const rf_metadata *options)
{
    for (size_t i = 0; i < RF_COUNT_OF(formats); i++) {
        if (has_any(options, formats[i])) {
            return true;
        }
    }
    return false;
}

bool rf_format_options_apply(const rf_comm *comm, const rf_metadata *options, const char *run,
                             rf_profile *profile, rf_error *error)
{
    for (size_t i = 0; i < RF_COUNT_OF(formats); i++) {
        if (has_any(options, formats[i]) &&
            !formats[i]->apply(comm, options, run, profile, error)) {
            return false;
        }
    }
    return true;
}
