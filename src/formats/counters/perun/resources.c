#include "formats/counters/perun/resources.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/units.h"

#include <math.h>

void rf_perun_release(rf_perun_resources *resources)
{
    json_decref(resources->root);
    free(resources->items);
    rf_strings_release(&resources->strings);
    *resources = (rf_perun_resources){0};
}

static void print_part(const json_t *part, rf_buffer *out)
{
    rf_buffer_append_text(out, out->length > 0 ? ":" : "");
    if (json_is_number(part)) {
        rf_number_print_real(out, json_number_value(part));
    } else {
        rf_buffer_append_text(out, rf_json_report_text(part).start);
    }
}

static bool is_leading_part(const char *key)
{
    return strcmp(key, "source") == 0 || strcmp(key, "function") == 0;
}

/* SOURCE:FUNCTION:LINE, in whatever order the file has them. */
static const char *flatten_uid(json_t *uid, rf_strings *strings)
{
    rf_buffer text = {0};
    const char *key;
    json_t *part;

    if (!json_is_object(uid)) {
        print_part(uid, &text);
    }
    if ((part = json_object_get(uid, "source"))) {
        print_part(part, &text);
    }
    if ((part = json_object_get(uid, "function"))) {
        print_part(part, &text);
    }
    json_object_foreach(uid, key, part)
    {
        if (!is_leading_part(key)) {
            print_part(part, &text);
        }
    }
    const char *kept = rf_strings_keep_text(strings, rf_buffer_text(&text));

    rf_buffer_release(&text);
    return kept;
}

static rf_perun_resource describe(rf_perun_resources *self, const json_t *fields)
{
    return (rf_perun_resource){
        .type = rf_strings_keep(&self->strings, rf_json_report_member_text(fields, "type")),
        .subtype = rf_strings_keep(&self->strings, rf_json_report_member_text(fields, "subtype")),
        .uid = flatten_uid(json_object_get(fields, "uid"), &self->strings),
        .trace = json_object_get(fields, "trace"),
    };
}

static void add(rf_perun_resources *self, rf_perun_resource resource, const json_t *amount,
                const json_t *exclusive)
{
    resource.is_in_seconds = !rf_json_report_real(amount, &resource.amount);
    if (!*resource.uid ||
        (resource.is_in_seconds &&
         !rf_units_parse_seconds(rf_json_report_text(amount), &resource.amount))) {
        self->unusable++;
        return;
    }
    if (!rf_json_report_real(exclusive, &resource.exclusive)) {
        resource.exclusive = NAN;
    }
    RF_RESERVE(self->items, self->capacity, self->count + 1);
    self->items[self->count++] = resource;
}

static void add_list(rf_perun_resources *self, const json_t *owner)
{
    const json_t *list = json_object_get(owner, "resources");

    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *fields = json_array_get(list, i);

        add(self, describe(self, fields), json_object_get(fields, "amount"),
            json_object_get(fields, "exclusive"));
    }
}

static void add_columns(rf_perun_resources *self)
{
    const json_t *types = json_object_get(self->root, "resource_type_map");
    const char *key;
    json_t *columns;

    json_object_foreach(json_object_get(self->root, "resources"), key, columns)
    {
        rf_perun_resource resource = describe(self, json_object_get(types, key));
        const json_t *amounts = json_object_get(columns, "amount");

        self->unusable += !json_is_array(amounts);
        for (size_t i = 0; i < json_array_size(amounts); i++) {
            add(self, resource, json_array_get(amounts, i),
                json_array_get(json_object_get(columns, "exclusive"), i));
        }
    }
}

bool rf_perun_parse(rf_span text, rf_perun_resources *resources, rf_error *damage)
{
    *resources = (rf_perun_resources){.root = rf_json_report_find_object(text, damage)};
    const json_t *snapshots = json_object_get(resources->root, "snapshots");

    add_columns(resources);
    for (size_t i = 0; i < json_array_size(snapshots); i++) {
        add_list(resources, json_array_get(snapshots, i));
    }
    add_list(resources, json_object_get(resources->root, "global"));
    return resources->root != NULL;
}
