#include "report/html/panel.h"

#include "base/memory.h"

void rf_page_add_panel(rf_page *page, const rf_panel *panel)
{
    char *key = rf_text_format("panel-%zu", rf_table_row_count(&page->panels));
    const char *texts[] = {key,      panel->heading,   panel->description, panel->x,
                           panel->y, panel->reference, panel->series};

    for (size_t i = 0; i < RF_COUNT_OF(texts); i++) {
        rf_table_put_text(&page->panels, texts[i] ? texts[i] : "");
    }
    rf_table_put_integer(&page->panels, panel->axes);
    rf_page_add_table(page, key, panel->table);
    free(key);
}

bool rf_write_table_page(const char *title, const rf_panel *panel, const char *path,
                         rf_error *error)
{
    rf_page page = rf_page_create(title);

    rf_page_add_panel(&page, panel);
    bool ok = rf_page_write(&page, path, error);

    rf_page_release(&page);
    return ok;
}
