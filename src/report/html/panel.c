#include "report/html/panel.h"

#include "base/memory.h"
#include "report/appearance.h"
#include "report/reshape.h"

enum { LONGEST_TEXT = 300 };

/* With texts of bounded length, and a last column of short labels if there is one of names. */
static rf_table copy_for_page(const rf_table *table)
{
    rf_table copy = rf_table_create("", table->columns, table->column_count);
    size_t names = rf_reshape_find_column(table, "name");
    bool has_names = names < table->column_count && table->columns[names].type == RF_COLUMN_TEXT;
    rf_buffer label = {0};

    if (has_names) {
        rf_table_add_column(&copy, (rf_column){"name#label", RF_COLUMN_TEXT});
    }
    for (size_t row = 0; row < rf_table_row_count(table); row++) {
        const rf_cell *cells = rf_table_row(table, row);

        for (size_t i = 0; i < table->column_count; i++) {
            if (table->columns[i].type == RF_COLUMN_TEXT) {
                rf_page_put_text(&copy, cells[i].text, LONGEST_TEXT);
            } else if (table->columns[i].type == RF_COLUMN_REAL) {
                rf_table_put_real(&copy, cells[i].real);
            } else {
                rf_table_put_integer(&copy, cells[i].integer);
            }
        }
        if (has_names) {
            label.length = 0;
            rf_appearance_print_label(cells[names].text, &label);
            rf_page_put_text(&copy, rf_buffer_text(&label), LONGEST_TEXT);
        }
    }
    rf_buffer_release(&label);
    return copy;
}

void rf_panel_add(rf_page *page, const rf_panel *panel)
{
    char *key = rf_text_format("panel-%zu", rf_table_row_count(&page->panels));
    rf_table table = copy_for_page(panel->table);
    const char *texts[] = {key,      panel->heading,   panel->description, panel->x,
                           panel->y, panel->reference, panel->series};

    for (size_t i = 0; i < RF_COUNT_OF(texts); i++) {
        rf_table_put_text(&page->panels, texts[i] ? texts[i] : "");
    }
    rf_table_put_integer(&page->panels, panel->axes);
    rf_page_add_table(page, key, &table);
    rf_table_release(&table);
    free(key);
}

bool rf_panel_write_page(const char *title, const rf_panel *panel, const char *path,
                         rf_error *error)
{
    rf_page page = rf_page_create(title);

    rf_panel_add(&page, panel);
    bool ok = rf_page_write(&page, path, error);

    rf_page_release(&page);
    return ok;
}
