#include "report/html/names.h"

#include "base/memory.h"
#include "report/appearance.h"
#include "report/html/page.h"

enum { LONGEST_NAME = 1000, LONGEST_LABEL = 160 };

rf_page_names rf_names_create(const rf_regions *regions)
{
    static const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},        {"label", RF_COLUMN_TEXT},   {"module", RF_COLUMN_TEXT},
        {"file", RF_COLUMN_TEXT},        {"line", RF_COLUMN_INTEGER}, {"family", RF_COLUMN_INTEGER},
        {"additive", RF_COLUMN_INTEGER},
    };

    return (rf_page_names){regions, rf_allocate_ids(regions->count),
                           rf_table_create("names", columns, RF_COUNT_OF(columns))};
}

void rf_names_release(rf_page_names *names)
{
    free(names->ids);
    rf_table_release(&names->table);
    *names = (rf_page_names){0};
}

static void put_text(rf_page_names *names, const char *text, size_t width)
{
    names->bytes += rf_page_put_text(&names->table, text, width);
}

static void add_region(rf_page_names *names, const rf_region *region)
{
    rf_buffer label = {0};

    rf_appearance_print_label(region->name, &label);
    put_text(names, region->name, LONGEST_NAME);
    put_text(names, rf_span_is(rf_buffer_span(&label), region->name) ? "" : rf_buffer_text(&label),
             LONGEST_LABEL);
    put_text(names, region->module, LONGEST_LABEL);
    put_text(names, region->file, LONGEST_LABEL);
    rf_table_put_integer(&names->table, region->line);
    rf_table_put_integer(&names->table, rf_appearance_family_of(region));
    rf_table_put_integer(&names->table, region->additive);
    names->bytes += strlen("1000,0,1,");
    rf_buffer_release(&label);
}

uint32_t rf_names_get(rf_page_names *names, uint32_t region)
{
    if (region == RF_NONE) {
        return RF_NONE;
    }
    if (names->ids[region] == RF_NONE) {
        names->ids[region] = (uint32_t)rf_table_row_count(&names->table);
        add_region(names, &names->regions->items[region]);
    }
    return names->ids[region];
}

bool rf_names_fits(rf_page_names *names, uint32_t region, size_t max_bytes)
{
    if (names->bytes < max_bytes) {
        rf_names_get(names, region);
    }
    return names->ids[region] != RF_NONE;
}
