#include "pipeline/write.h"

#include "analysis/stats/statistics.h"
#include "formats/summary/summary_format.h"
#include "input/damage.h"
#include "io/git.h"

#include <stdlib.h>

/* A smaller tree is written sooner from one process than from many. */
enum { MANY_NODES = 8192 };

/* Local. Names the run, the command and, on the first process, which writes them, the origin. */
static void label_summary(const rf_comm *comm, const rf_summarize_request *request,
                          rf_summary *summary)
{
    rf_profile *profile = &summary->profile;
    const char *recorded = rf_metadata_get(&profile->metadata, "commit");

    summary->command = request->command;
    if (request->run_name) {
        profile->run_name = rf_strings_keep_text(&profile->strings, request->run_name);
    }
    if (request->origin || *recorded) {
        profile->origin = request->origin ? request->origin : recorded;
    } else if (!profile->origin && rf_comm_is_root(comm)) {
        char *head = rf_git_commit(".", "HEAD");

        profile->origin = rf_strings_keep_text(&profile->strings, head ? head : "");
        free(head);
    }
}

bool rf_write_results(const rf_context *context, const rf_summarize_request *request,
                      const rf_format *format, const char *path, rf_summary *summary,
                      rf_error *error)
{
    label_summary(context->comm, request, summary);
    if (format != &rf_format_summary) {
        rf_damage_mark(context->comm, summary);
    }
    rf_phase(context->log, "write");
    if (!format->writes_tree_in_ranges || summary->profile.tree.count < MANY_NODES) {
        rf_statistics_gather_tree(context->comm, summary);
    }
    bool ok = format->write_profile(context, summary, path, error);

    rf_statistics_release(&summary->tree);
    return rf_comm_agree(context->comm, ok, error);
}
