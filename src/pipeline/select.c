#include "pipeline/select.h"

#include "analysis/diagnose/programs.h"
#include "analysis/filter/filter.h"
#include "analysis/select/part.h"
#include "analysis/select/reshape.h"
#include "analysis/unify/redistribute.h"
#include "analysis/unify/unify_profile.h"
#include "base/memory.h"
#include "input/load.h"
#include "model/gpu_regions.h"
#include "model/selection_record.h"

static const char *path_of(const rf_select_stage *self)
{
    return self->discovery->request.paths[0];
}

bool rf_select_create(const rf_context *context, const rf_discovery *discovery,
                      rf_analysis_request request, rf_select_stage *self, rf_error *error)
{
    *self = (rf_select_stage){context, discovery, request.options, request.ranks};
    return rf_selection_parse(request.options, &self->selection, error) &&
           (!self->selection.has_window || rf_discovery_is_trace(discovery) ||
            rf_fail(error,
                    "%s: --time needs the events of one trace, and a profile or a summary has "
                    "none; give the run's trace",
                    path_of(self)));
}

void rf_select_release(rf_select_stage *self)
{
    rf_selection_release(&self->selection);
}

static bool has_names_left(const rf_select_stage *self)
{
    return self->selection.renaming.count > 0 && !self->is_renamed;
}

/* Collective. */
static bool may_rename_early(const rf_select_stage *self, const rf_regions *regions)
{
    const rf_renaming *renaming = &self->selection.renaming;

    if (renaming->count == 0) {
        return false;
    }
    rf_renaming_warn_of_unused(self->context, renaming, regions);
    return !rf_comm_any(self->context->comm, !rf_renaming_keeps_meanings(renaming, regions));
}

void rf_select_rename_trace(rf_select_stage *self, rf_trace *trace)
{
    if (rf_discovery_is_trace(self->discovery) && may_rename_early(self, &trace->regions)) {
        rf_filter_names(trace, &self->selection.renaming);
        self->is_renamed = true;
    }
}

void rf_select_rename_profile(rf_select_stage *self, rf_profile *profile)
{
    if (!rf_discovery_is_trace(self->discovery) && may_rename_early(self, &profile->regions)) {
        rf_regions renamed = {0};
        uint32_t *ids = rf_renaming_apply(&self->selection.renaming, &profile->regions, &renamed);

        rf_reshape_rename(profile, false, &renamed, ids);
        self->is_renamed = true;
        free(ids);
    }
}

/* Collective. */
static bool has_values(const rf_select_stage *self, const rf_profile *profile)
{
    bool has_own = false;

    for (size_t i = 0; i < profile->location_count; i++) {
        has_own |= profile->locations[i].flat.count > 0;
    }
    return rf_comm_any(self->context->comm, has_own);
}

bool rf_select_check_window(const rf_select_stage *self, const rf_profile *profile, rf_error *error)
{
    return !self->selection.has_window || has_values(self, profile) ||
           rf_fail(error,
                   "%s: no call lies in that --time; times count from the start of the trace, and "
                   "'rankfold info' shows its length",
                   path_of(self));
}

bool rf_select_is_part(const rf_select_stage *self)
{
    return self->ranks || rf_selection_is_part(&self->selection);
}

static bool check_has_paths(const rf_select_stage *self, const rf_profile *profile, rf_error *error)
{
    bool is_under = self->selection.under.count > 0;

    return profile->tree_kind != RF_TREE_FLAT || (!is_under && self->selection.fold.count == 0) ||
           rf_fail(error,
                   "%s: --%s needs call paths, and this is a flat profile; use --include or "
                   "--exclude, or measure with call paths",
                   path_of(self), is_under ? "under" : "fold");
}

/* Collective. */
static bool keep_ranks(const rf_select_stage *self, rf_profile *profile, rf_error *error)
{
    const rf_comm *comm = self->context->comm;

    if (!self->ranks) {
        return true;
    }
    bool drops_any = false;

    for (size_t i = 0; i < profile->location_count; i++) {
        drops_any |= !rf_ranges_contain(self->ranks, profile->locations[i].facts.rank);
    }
    rf_redistribute_keep_ranks(comm, profile, self->ranks);
    rf_rank_tables_keep_ranks(&profile->by_rank, self->ranks);
    if (rf_comm_any(comm, drops_any)) {
        rf_part_recount_overhead(comm, profile);
    }
    if (!rf_discovery_is_trace(self->discovery)) {
        /* A summary has these only as sums over all ranks. */
        rf_timeline_release(&profile->trace_stats.timeline);
        profile->trace_stats.sizes = (rf_message_sizes){0};
    }
    return rf_comm_any(comm, profile->location_count > 0) ||
           rf_fail(error,
                   "the run has none of the ranks asked for; 'rankfold info' lists its ranks");
}

/* By region, or NULL without --under. Patterns see the new names, even those not yet given. */
static bool *mark_roots(const rf_select_stage *self, const rf_regions *regions, rf_log *log)
{
    if (self->selection.under.count == 0 || !has_names_left(self)) {
        return rf_patterns_mark(self->selection.under, regions, log);
    }
    rf_regions renamed = {0};
    uint32_t *ids = rf_renaming_apply(&self->selection.renaming, regions, &renamed);
    bool *by_new_id = rf_patterns_mark(self->selection.under, &renamed, log);
    bool *roots = rf_allocate(regions->count, sizeof *roots);

    for (size_t region = 0; region < regions->count; region++) {
        roots[region] = by_new_id[ids[region]];
    }
    rf_regions_release(&renamed);
    free(by_new_id);
    free(ids);
    return roots;
}

static bool has_any(const bool *marks, size_t count, bool value)
{
    return count > 0 && memchr(marks, value, count) != NULL;
}

static bool fail_no_root(const rf_select_stage *self, const rf_regions *regions, rf_error *error)
{
    const char *pattern = self->selection.under.items[0];
    const char *nearest = rf_patterns_nearest_name(regions, pattern);
    bool has_window = self->selection.has_window;

    if (nearest) {
        return rf_fail(error, "%s: no region%s fits --under '%s'; did you mean '%s'?",
                       path_of(self), has_window ? " in that time" : "", pattern, nearest);
    }
    return rf_fail(error,
                   "%s: no region%s fits --under '%s'; 'rankfold show --view flat' lists them",
                   path_of(self), has_window ? " in that time" : "", pattern);
}

/* Collective. */
static bool keep_threads_and_paths(const rf_select_stage *self, rf_profile *profile,
                                   unsigned *lacks, rf_error *error)
{
    const rf_selection *selection = &self->selection;

    if (!rf_selection_is_part(selection)) {
        return true;
    }
    bool *roots = mark_roots(self, &profile->regions, NULL);
    bool ok = !roots || has_any(roots, profile->regions.count, true) ||
              fail_no_root(self, &profile->regions, error);

    if (ok) {
        /* Only now is a pattern that fits nothing worth a warning beside the result. */
        free(mark_roots(self, &profile->regions, self->context->log));
        *lacks |= rf_part_keep(self->context->comm, profile, selection, roots);
    }
    free(roots);
    return ok && (has_values(self, profile) ||
                  rf_fail(error,
                          "%s: the selection leaves nothing on these ranks and threads; 'rankfold "
                          "show --view locations' lists them",
                          path_of(self)));
}

bool rf_select_part(const rf_select_stage *self, rf_profile *profile, rf_error *error)
{
    unsigned lacks = rf_select_is_part(self) ? RF_LACKS_REST : 0;
    rf_buffer options = {0};

    if (!check_has_paths(self, profile, error) || !keep_ranks(self, profile, error)) {
        return false;
    }
    if (rf_select_is_part(self)) {
        profile->trace_stats.gains.count = 0;
    }
    rf_programs_mark_others(self->context, profile);
    if (!keep_threads_and_paths(self, profile, &lacks, error)) {
        return false;
    }
    rf_selection_print(self->options, self->ranks, &options);
    rf_selection_record_add(profile, rf_buffer_text(&options), lacks);
    rf_buffer_release(&options);
    return true;
}

bool rf_select_regroups(const rf_select_stage *self)
{
    return has_names_left(self) || rf_selection_merges_calls(&self->selection);
}

/* Collective. */
static bool rename_late(const rf_select_stage *self, rf_profile *profile, unsigned *lacks,
                        rf_error *error)
{
    const rf_regions *regions = &profile->regions;
    rf_regions renamed = {0};
    uint32_t *ids = rf_renaming_apply(&self->selection.renaming, regions, &renamed);
    bool ok = true;

    for (size_t i = 0; ok && i < regions->count; i++) {
        ok = regions->items[i].additive == renamed.items[ids[i]].additive ||
             rf_fail(error,
                     "%s: --rename would merge '%s' with a region that repeats the time of others, "
                     "such as a sample; start the expression with ^ to tell them apart",
                     path_of(self), regions->items[i].name);
    }
    if (ok) {
        *lacks |= rf_reshape_rename(profile, true, &renamed, ids) ? 0 : RF_LACKS_ACTIVITIES;
        rf_unify_profile_tree(self->context->comm, profile);
    }
    rf_regions_release(&renamed);
    free(ids);
    return ok;
}

/* Collective. */
static bool merge_calls(const rf_select_stage *self, rf_profile *profile, unsigned *lacks,
                        rf_error *error)
{
    const rf_selection *selection = &self->selection;
    rf_log *log = self->context->log;
    bool *folded = rf_patterns_mark(selection->fold, &profile->regions, log);
    bool *dropped =
        rf_patterns_mark_dropped(selection->include, selection->exclude, &profile->regions, log);
    bool ok = !dropped || has_any(dropped, profile->regions.count, false) ||
              rf_fail(error,
                      "%s: --include and --exclude leave no region; 'rankfold show --view flat' "
                      "lists them",
                      path_of(self));

    if (ok) {
        rf_reshape_marks marks = {NULL, folded, dropped};

        *lacks |= RF_LACKS_CALLS | RF_LACKS_PATHS |
                  (rf_reshape_prune(profile, marks) ? 0 : RF_LACKS_ACTIVITIES);
        rf_unify_profile_tree(self->context->comm, profile);
    }
    free(folded);
    free(dropped);
    return ok;
}

bool rf_select_regroup(const rf_select_stage *self, rf_profile *profile, rf_error *error)
{
    bool hid_waits = rf_gpu_regions_hide_waits(&profile->regions);
    unsigned lacks = 0;

    if ((has_names_left(self) && !rename_late(self, profile, &lacks, error)) ||
        (rf_selection_merges_calls(&self->selection) &&
         !merge_calls(self, profile, &lacks, error))) {
        return false;
    }
    lacks |= hid_waits != rf_gpu_regions_hide_waits(&profile->regions) ? RF_LACKS_ACTIVITIES : 0;
    rf_selection_record_add(profile, "", lacks);
    return true;
}
