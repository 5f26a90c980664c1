#include "formats/counters/common/unit_check.h"

#include "base/memory.h"

#include <math.h>

/* An event that was not counted may be printed without its unit. */
static bool has_value(const rf_values *values, size_t metric)
{
    for (size_t entry = 0; entry < values->count; entry++) {
        if (!isnan(rf_values_cells(values, entry)[RF_INCLUSIVE(metric)])) {
            return true;
        }
    }
    return false;
}

void rf_unit_check_note(rf_strings *pairs, const rf_location *location, const rf_metrics *names,
                        const rf_metrics *stated)
{
    rf_buffer pair = {0};

    for (size_t i = 0; i < stated->count; i++) {
        if (has_value(&location->tree, i)) {
            pair.length = 0;
            rf_pack_text(&pair, names->items[location->metrics[i]].name);
            rf_pack_text(&pair, stated->items[i].unit);
            rf_strings_add(pairs, rf_buffer_span(&pair));
        }
    }
    rf_buffer_release(&pair);
}

static const char *shown(const char *unit)
{
    return *unit ? unit : "bare counts";
}

bool rf_unit_check_run(const rf_comm *comm, const rf_strings *pairs, const char *path,
                       rf_error *error)
{
    rf_buffer all = {0};
    rf_strings names = {0};
    const char **units = NULL; /* numbered like the names */
    size_t capacity = 0;
    size_t known = 0;
    bool ok = true;

    for (size_t i = 0; i < pairs->count; i++) {
        rf_buffer_append(&all, pairs->items[i].start, pairs->items[i].length);
    }
    rf_comm_allgather(comm, &all);
    for (rf_span rest = rf_buffer_span(&all); ok && rest.length > 0;) {
        const char *name = rf_unpack_text(&rest);
        const char *unit = rf_unpack_text(&rest);
        uint32_t id = rf_strings_add(&names, rf_span_of(name));

        RF_RESERVE(units, capacity, known + 1);
        if (id >= known) {
            units[known++] = unit;
        } else if (strcmp(units[id], unit) != 0) {
            ok = rf_fail(error,
                         "%s: the run has '%s' both in %s and in %s, which cannot be added; name "
                         "only the files of one unit",
                         path, name, shown(units[id]), shown(unit));
        }
    }
    free(units);
    rf_strings_release(&names);
    rf_buffer_release(&all);
    return ok;
}
