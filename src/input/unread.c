/* A format that is not named here keeps its files, so a new reader is safe until it is vouched for.
 */
#include "input/unread.h"

#include "base/words.h"
#include "formats/otf2/otf2_format.h"
#include "formats/otf2/unread.h"
#include "formats/source_kind.h"
#include "formats/summary/h5_reader.h"
#include "formats/summary/summary_format.h"
#include "formats/tau/ppk/ppk.h"
#include "formats/tau/profile/tau_profile.h"
#include "formats/tau/trace/tau_trace.h"
#include "formats/tau/xml/tau_xml.h"

/* Empties `list`. */
static void forbid_for(rf_removal *removal, rf_buffer *list)
{
    if (list->length > 0) {
        rf_remove_forbid(removal, "the output would lack their %s", rf_buffer_text(list));
    }
    rf_buffer_release(list);
}

static void forbid_format(rf_removal *removal, const rf_format *format)
{
    rf_remove_forbid(removal, "%s files hold more than rankfold reads of them", format->name);
}

void rf_unread_check_trace(const rf_comm *comm, rf_removal *removal)
{
    const rf_source_list *chosen = &removal->discovery->chosen;
    const rf_format *format = chosen->items->format;
    rf_buffer list = {0};

    if (!rf_comm_is_root(comm) || format == &rf_format_tau_trace) {
        return;
    }
    if (format != &rf_format_otf2) {
        forbid_format(removal, format);
        return;
    }
#ifdef RANKFOLD_WITH_OTF2
    for (size_t i = 0; i < chosen->count; i++) {
        if (!chosen->items[i].claim.is_companion) {
            rf_otf2_list_unread(chosen->items[i].path, &list);
        }
    }
#endif
    forbid_for(removal, &list);
}

static bool list_names(const char *path, rf_strings *names)
{
    rf_h5_reader *file = rf_h5_open(path);

    rf_h5_list_names(file, names);
    bool ok = !rf_h5_has_fault(file);

    rf_h5_close(file);
    return ok;
}

/* A summary has tables that are not read, since they can be computed, and users add their own. */
static void check_summary(rf_removal *removal, const rf_format *format, const char *written)
{
    const rf_source_list *chosen = &removal->discovery->chosen;

    if (format != &rf_format_summary || chosen->count > 1) {
        rf_remove_forbid(removal, "only a summary of its own holds all of a summary");
        return;
    }
    rf_strings own = {0};
    rf_strings kept = {0};
    bool are_listed = list_names(chosen->items->path, &own) && list_names(written, &kept);
    size_t at = 0;

    while (at < own.count && rf_strings_find(&kept, own.items[at]) != RF_NONE) {
        at++;
    }
    if (!are_listed || at < own.count) {
        rf_remove_forbid(removal, "the output would lack the summary's /%s",
                         are_listed ? own.items[at].start : "");
    }
    rf_strings_release(&own);
    rf_strings_release(&kept);
}

void rf_unread_check_profile(const rf_comm *comm, rf_removal *removal, const rf_profile *profile,
                             const rf_format *format, const char *written)
{
    rf_buffer list = {0};
    bool has_tau_paths = false;

    for (rf_sources files = {0}; rf_comm_is_root(comm) &&
                                 rf_source_list_next_format(&removal->discovery->chosen, &files);) {
        const rf_format *own = files.items->format;

        if (own == &rf_format_tau_profile || own == &rf_format_tau_xml || own == &rf_format_ppk) {
            has_tau_paths = true;
        } else if (own == &rf_format_summary) {
            check_summary(removal, format, written);
        } else if (rf_source_is_trace(files.items)) {
            rf_remove_forbid(removal, "a profile does not hold the events of a trace");
        } else {
            forbid_format(removal, own);
        }
    }
    rf_words_print_item_if(rf_comm_any(comm, profile->unread & RF_UNREAD_SNAPSHOTS),
                           "earlier snapshots", &list);
    rf_words_print_item_if(rf_comm_any(comm, profile->unread & RF_UNREAD_METADATA),
                           "malformed or conflicting metadata and user events", &list);
    rf_words_print_item_if(rf_comm_any(comm, profile->unread & RF_UNREAD_TEXT),
                           "text beside the measurements", &list);
    rf_words_print_item_if(has_tau_paths && profile->tree_kind == RF_TREE_ESTIMATED,
                           "measured call paths, as its tree is only estimated from them", &list);
    forbid_for(removal, &list);
}
