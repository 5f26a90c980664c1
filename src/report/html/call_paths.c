#include "report/html/call_paths.h"

#include "report/appearance.h"
#include "report/render.h"

enum { CALLERS_SHOWN = 3, CALLER_WIDTH = 60 };

void rf_call_paths_put_region(rf_report *report, uint32_t node, rf_table *table)
{
    const rf_tree *tree = &report->summary->profile.tree;

    rf_table_put_id(
        table, node == RF_NONE ? RF_NONE : rf_names_get(&report->names, tree->nodes[node].region));
}

void rf_call_paths_put_callers(const rf_profile *profile, uint32_t node, rf_table *table)
{
    const rf_node *nodes = profile->tree.nodes;
    uint32_t caller = node == RF_NONE ? RF_NONE : nodes[node].parent;
    rf_buffer text = {0};
    rf_buffer label = {0};

    for (size_t i = 0; i < CALLERS_SHOWN && caller != RF_NONE; i++) {
        label.length = 0;
        rf_appearance_print_label(profile->regions.items[nodes[caller].region].name, &label);
        rf_buffer_append_text(&text, i > 0 ? " \xE2\x86\x90 " : "");
        rf_render_name(rf_buffer_text(&label), CALLER_WIDTH, &text);
        caller = nodes[caller].parent;
    }
    rf_table_put_text(table, rf_buffer_text(&text));
    rf_buffer_release(&text);
    rf_buffer_release(&label);
}
