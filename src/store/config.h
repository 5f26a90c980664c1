/* Settings: the store's override the user's, which override the defaults. */
#ifndef RF_STORE_CONFIG_H
#define RF_STORE_CONFIG_H

#include "base/strings.h"
#include "store/store.h"

typedef enum {
    RF_KEY_THRESHOLD,
    RF_KEY_MIN_SHARE,
    RF_KEY_METRIC,
    RF_KEY_ALLOW_PARTIAL,
    RF_KEY_REGISTER_AFTER_RUN,
    RF_KEY_KEEP_PENDING,
} rf_config_key;

enum { RF_CONFIG_KEY_COUNT = RF_KEY_KEEP_PENDING + 1 };

typedef struct {
    const char *values[RF_CONFIG_KEY_COUNT];
    const char *sources[RF_CONFIG_KEY_COUNT]; /* "default", "user" or "store" */
    rf_strings strings;
} rf_config;

/*
 * Loads the settings. In all these functions, a NULL `store` means the user's settings alone. The
 * caller releases `config` even on failure.
 */
bool rf_config_load(const rf_store *store, rf_config *config, rf_error *error);
void rf_config_release(rf_config *config);

bool rf_config_is_on(const rf_config *config, rf_config_key key);

const char *rf_config_key_name(rf_config_key key);
bool rf_config_find_key(const char *name, rf_config_key *key, rf_error *error);

/* Sets a key, or removes it if `value` is NULL. */
bool rf_config_set(rf_store *store, rf_config_key key, const char *value, rf_error *error);

/* Replaces all settings by those of a template: default, ci or developer. */
bool rf_config_reset(rf_store *store, const char *template_name, rf_error *error);

#endif
