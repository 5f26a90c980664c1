#include "store/config.h"

#include "base/memory.h"
#include "base/units.h"
#include "io/file_buffer.h"
#include "io/path.h"

#include <jansson.h>

typedef enum { PERCENTAGE, SWITCH, ANY_TEXT } value_kind;

static const struct {
    const char *name;
    const char *fallback;
    value_kind kind;
} keys[RF_CONFIG_KEY_COUNT] = {
    [RF_KEY_THRESHOLD] = {"threshold", "10%", PERCENTAGE},
    [RF_KEY_MIN_SHARE] = {"min-share", "0.5%", PERCENTAGE},
    [RF_KEY_METRIC] = {"metric", "", ANY_TEXT},
    [RF_KEY_ALLOW_PARTIAL] = {"allow-partial", "false", SWITCH},
    [RF_KEY_REGISTER_AFTER_RUN] = {"register-after-run", "false", SWITCH},
    [RF_KEY_KEEP_PENDING] = {"keep-pending", "false", SWITCH},
};

static const struct {
    const char *name;
    const char *values[RF_CONFIG_KEY_COUNT];
} templates[] = {
    {"default", {NULL}},
    {"ci", {[RF_KEY_THRESHOLD] = "5%", [RF_KEY_REGISTER_AFTER_RUN] = "true"}},
    {"developer",
     {[RF_KEY_THRESHOLD] = "20%", [RF_KEY_MIN_SHARE] = "2%", [RF_KEY_KEEP_PENDING] = "true"}},
};

const char *rf_config_key_name(rf_config_key key)
{
    return keys[key].name;
}

bool rf_config_find_key(const char *name, rf_config_key *key, rf_error *error)
{
    const char *names[RF_CONFIG_KEY_COUNT];

    for (size_t i = 0; i < RF_CONFIG_KEY_COUNT; i++) {
        names[i] = keys[i].name;
        if (strcmp(name, names[i]) == 0) {
            *key = (rf_config_key)i;
            return true;
        }
    }
    const char *nearest = rf_text_nearest(name, names, RF_CONFIG_KEY_COUNT);

    return nearest
               ? rf_fail_usage(error, "there is no setting '%s'; did you mean '%s'?", name, nearest)
               : rf_fail_usage(error,
                               "there is no setting '%s'; 'rankfold store config get' lists them",
                               name);
}

static bool check_value(rf_config_key key, const char *value, rf_error *error)
{
    double percent;

    if (keys[key].kind == PERCENTAGE && !rf_units_parse_percentage(rf_span_of(value), &percent)) {
        return rf_fail_usage(error, "%s cannot be '%s'; give a percentage such as 5%%",
                             keys[key].name, value);
    }
    if (keys[key].kind == SWITCH && strcmp(value, "true") != 0 && strcmp(value, "false") != 0) {
        return rf_fail_usage(error, "%s cannot be '%s'; give true or false", keys[key].name, value);
    }
    return true;
}

/* NULL if the user has no home. */
static char *config_path(const rf_store *store)
{
    const char *base = getenv("XDG_CONFIG_HOME");
    const char *home = getenv("HOME");

    if (store) {
        return rf_store_path(store, "config.json");
    }
    if (base && *base) {
        return rf_path_join(base, "rankfold/config.json");
    }
    return home && *home ? rf_path_join(home, ".config/rankfold/config.json") : NULL;
}

/* An object, which is empty if there is no file. NULL on failure. */
static json_t *read_settings(const char *path, rf_error *error)
{
    rf_file_buffer content = {0};
    json_t *settings = NULL;
    json_error_t fault;

    if (!path || !rf_path_exists(path)) {
        return json_object();
    }
    if (rf_file_buffer_load_text(&content, path, error)) {
        settings = json_loadb(content.bytes.start, content.bytes.length, 0, &fault);
        if (!json_is_object(settings)) {
            rf_error_set(
                error, RF_FAILED,
                "%s:%d: not a JSON object of settings; mend it, or use 'store config reset'", path,
                RF_MAX(fault.line, 1));
            json_decref(settings);
            settings = NULL;
        }
    }
    rf_file_buffer_release(&content);
    return settings;
}

/* A file that was edited by hand may have true or 5 without quotes. */
static const char *text_of(const json_t *value, rf_strings *strings)
{
    char *printed = json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY);
    const char *text = rf_strings_keep_text(strings, printed ? printed : json_string_value(value));

    free(printed);
    return text;
}

static bool overlay(const rf_store *store, rf_config *config, rf_error *error)
{
    char *path = config_path(store);
    json_t *settings = read_settings(path, error);
    bool ok = settings != NULL;

    for (size_t key = 0; ok && key < RF_CONFIG_KEY_COUNT; key++) {
        const json_t *value = json_object_get(settings, keys[key].name);

        if (value) {
            config->values[key] = text_of(value, &config->strings);
            config->sources[key] = store ? "store" : "user";
            ok = check_value((rf_config_key)key, config->values[key], error) ||
                 rf_fail(error, "%s: %s", path, error->message);
        }
    }
    json_decref(settings);
    free(path);
    return ok;
}

bool rf_config_load(const rf_store *store, rf_config *config, rf_error *error)
{
    *config = (rf_config){0};
    for (size_t key = 0; key < RF_CONFIG_KEY_COUNT; key++) {
        config->values[key] = keys[key].fallback;
        config->sources[key] = "default";
    }
    return overlay(NULL, config, error) && (!store || overlay(store, config, error));
}

void rf_config_release(rf_config *config)
{
    rf_strings_release(&config->strings);
}

bool rf_config_is_on(const rf_config *config, rf_config_key key)
{
    return strcmp(config->values[key], "true") == 0;
}

static bool write_settings(const char *path, const json_t *settings, rf_error *error)
{
    if (!path) {
        return rf_fail(error, "the user's settings have no place; set HOME or XDG_CONFIG_HOME");
    }
    char *directory = rf_path_directory(path);
    char *above = rf_path_directory(directory);
    char *json = json_dumps(settings, JSON_INDENT(2));
    char *text = rf_text_format("%s\n", json);
    bool ok = rf_store_make_directory(above, error) && rf_store_make_directory(directory, error) &&
              rf_store_save_durably(path, rf_span_of(text), error);

    free(text);
    free(json);
    free(above);
    free(directory);
    return ok;
}

bool rf_config_set(rf_store *store, rf_config_key key, const char *value, rf_error *error)
{
    if ((value && !check_value(key, value, error)) || (store && !rf_store_lock(store, error))) {
        return false;
    }
    char *path = config_path(store);
    json_t *settings = read_settings(path, error);
    bool ok = settings != NULL;

    if (ok && !value) {
        json_object_del(settings, keys[key].name);
    } else if (ok && json_object_set_new(settings, keys[key].name, json_string(value)) != 0) {
        ok = rf_fail_usage(error, "the value of %s is not UTF-8", keys[key].name);
    }
    ok = ok && write_settings(path, settings, error);
    json_decref(settings);
    free(path);
    return ok;
}

bool rf_config_reset(rf_store *store, const char *template_name, rf_error *error)
{
    size_t chosen = 0;

    while (strcmp(templates[chosen].name, template_name) != 0) {
        if (++chosen == RF_COUNT_OF(templates)) {
            return rf_fail_usage(error,
                                 "--template cannot be '%s'; choose from default, ci, developer",
                                 template_name);
        }
    }
    char *path = config_path(store);
    json_t *settings = json_object();

    for (size_t key = 0; key < RF_CONFIG_KEY_COUNT; key++) {
        if (templates[chosen].values[key]) {
            json_object_set_new(settings, keys[key].name,
                                json_string(templates[chosen].values[key]));
        }
    }
    bool ok = (!store || rf_store_lock(store, error)) && write_settings(path, settings, error);

    json_decref(settings);
    free(path);
    return ok;
}
