#include "input/stored_results.h"

#include "formats/options.h"
#include "formats/summary/summary_format.h"
#include "input/damage.h"

static bool is_one_unfiltered_summary(const rf_discovery *discovery)
{
    return discovery->chosen.count == 1 && discovery->chosen.items->format == &rf_format_summary &&
           discovery->configurations.count == 0 && discovery->unreadable.count == 0 &&
           !rf_format_options_are_given(discovery->request.options);
}

bool rf_stored_results_load(const rf_context *context, const rf_discovery *discovery,
                            rf_summary_parts parts, rf_summary *summary, bool *is_loaded,
                            rf_error *error)
{
    *is_loaded = false;
    if (!is_one_unfiltered_summary(discovery)) {
        return true;
    }
    rf_phase(context->log, "read");
    bool ok = rf_summary_read_results(context->comm, discovery->chosen.items->path, parts, summary,
                                      is_loaded, error) &&
              (!*is_loaded ||
               rf_damage_review(context, &summary->profile.inputs, discovery->request.strict, true,
                                &summary->complete, error));

    rf_phase(context->log, "");
    if (!ok) {
        rf_archives_rename_error(&discovery->archives, error);
    }
    return ok;
}
