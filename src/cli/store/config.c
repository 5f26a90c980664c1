#include "cli/store/actions.h"

#include "base/memory.h"
#include "store/config.h"

static bool print_all(const rf_store_call *self, const rf_config *config, rf_error *error)
{
    static const rf_column columns[] = {
        {"key", RF_COLUMN_TEXT}, {"value", RF_COLUMN_TEXT}, {"source", RF_COLUMN_TEXT}};
    rf_table table = rf_table_create("config", columns, RF_COUNT_OF(columns));

    for (size_t key = 0; key < RF_CONFIG_KEY_COUNT; key++) {
        rf_table_put_text(&table, rf_config_key_name((rf_config_key)key));
        rf_table_put_text(&table, config->values[key]);
        rf_table_put_text(&table, config->sources[key]);
    }
    return rf_store_print(self, &table, error);
}

/* `key` is NULL for all. */
static bool get(const rf_store_call *self, const rf_store *store, const rf_config_key *key,
                rf_error *error)
{
    rf_config config;
    bool ok = rf_config_load(store, &config, error) && (key || print_all(self, &config, error));

    if (ok && key) {
        fprintf(self->call->out, "%s\n", config.values[*key]);
    }
    rf_config_release(&config);
    return ok;
}

bool rf_store_action_config(rf_store_call *self, rf_error *error)
{
    rf_store *store = rf_store_option(self, "user") ? NULL : &self->store;
    const char *template_name = rf_store_option(self, "template");
    const char *verb = self->words[0];
    bool has_key = self->word_count > 1;
    bool has_value = self->word_count > 2;
    rf_config_key key = RF_KEY_THRESHOLD;

    if ((has_key && !rf_config_find_key(self->words[1], &key, error)) ||
        (store && !rf_store_open(store, error))) {
        return false;
    }
    if (strcmp(verb, "get") == 0 && !has_value) {
        return get(self, store, has_key ? &key : NULL, error);
    }
    if (strcmp(verb, "set") == 0 && has_value) {
        return rf_config_set(store, key, self->words[2], error);
    }
    if (strcmp(verb, "reset") == 0 && !has_value) {
        return has_key ? rf_config_set(store, key, NULL, error)
                       : rf_config_reset(store, template_name ? template_name : "default", error);
    }
    return rf_fail_usage(error,
                         "usage: rankfold store config get [KEY] | set KEY VALUE | reset [KEY]");
}
