#include "report/caveats.h"

#include "base/units.h"

#include <math.h>

static void print_correction(const rf_overhead *overhead, FILE *out)
{
    if (overhead->method == RF_OVERHEAD_COMPENSATED) {
        fputs("Overhead: TAU compensated this profile, so it is not corrected again.\n", out);
    }
    if (overhead->method <= RF_OVERHEAD_COMPENSATED) {
        return;
    }
    fprintf(out, "Overhead (%s", rf_overhead_method_name(overhead->method));
    if (!isnan(overhead->full)) {
        fprintf(out, ", %s a call, %s of it inside", rf_label_seconds(overhead->full).text,
                rf_label_seconds(overhead->inside).text);
    }
    fprintf(out, "): removed %s; clamped %s.\n", rf_label_seconds(overhead->removed).text,
            rf_label_seconds(overhead->clamped).text);
}

void rf_print_caveats(const rf_summary *summary, FILE *out)
{
    size_t damaged = rf_inputs_count_damaged(&summary->profile.inputs);

    if (!summary->complete) {
        fprintf(out,
                "Incomplete: salvaged despite %zu damaged or missing file%s (--view inputs).\n",
                damaged, rf_plural(damaged));
    }
    if (summary->profile.tree_kind == RF_TREE_ESTIMATED) {
        fputs("The call tree is estimated from paths of limited depth; each region's totals are as "
              "measured.\n",
              out);
    }
    print_correction(&summary->profile.overhead, out);
}

char *rf_caveats_text(const rf_summary *summary)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);

    if (stream) {
        rf_print_caveats(summary, stream);
        fclose(stream);
    }
    return text ? text : rf_text_copy("Out of memory: the caveats of this run are missing.");
}
