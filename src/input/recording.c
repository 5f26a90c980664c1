#include "input/recording.h"

#include "base/number.h"
#include "comm/partition.h"
#include "formats/common/json_report.h"
#include "io/file_buffer.h"
#include "io/json.h"
#include "io/path.h"

#define PREFIX "record."
#define SUFFIX ".json"
#define FORMAT "record"

char *rf_recording_path(const char *directory, const char *tool, int32_t rank)
{
    return rf_text_format("%s/" PREFIX "%s.%d" SUFFIX, directory, tool, rank);
}

int32_t rf_configuration_rank(const char *path)
{
    rf_span name = rf_span_of(rf_path_base(path));
    rf_span tool;
    int32_t rank;

    if (!rf_span_skip(&name, PREFIX) || !rf_span_drop_suffix(&name, SUFFIX)) {
        return -1;
    }
    return rf_span_next_field(&name, ".", &tool) && name.start && rf_number_parse_index(name, &rank)
               ? rank
               : -1;
}

bool rf_configuration_describes(const char *path, const rf_format *format)
{
    const char *name = rf_path_base(path) + strlen(PREFIX);
    rf_span tool = {name, strcspn(name, ".")};

    return rf_span_is(tool, format->name) ||
           (rf_span_is(tool, "tau") && rf_span_starts_with(rf_span_of(format->name), "tau-"));
}

bool rf_recording_write(const char *path, const rf_metadata *settings, rf_error *error)
{
    json_t *object = json_object();

    for (size_t i = 0; i < settings->count; i++) {
        json_t *key = rf_json_repaired_text(settings->items[i].key);

        json_object_set_new(object, json_string_value(key),
                            rf_json_repaired_text(settings->items[i].value));
        json_decref(key);
    }
    bool ok = rf_json_save(path, object, JSON_INDENT(2), error);

    json_decref(object);
    return ok;
}

static rf_input_state judge_ending(const rf_metadata *settings, rf_error *damage)
{
    const char *status = rf_metadata_get(settings, "exit_status");
    const char *signal = rf_metadata_get(settings, "signal");

    if (*signal) {
        rf_error_set(damage, RF_FAILED, "the command was ended by signal %s", signal);
    } else if (!*status) {
        rf_error_set(damage, RF_FAILED, "the command was killed, or is still running");
    } else if (strcmp(status, "0") != 0) {
        rf_error_set(damage, RF_FAILED, "the command exited with status %s", status);
    } else {
        return RF_INPUT_OK;
    }
    return RF_INPUT_FAILED;
}

static void check_output(const rf_source *source, rf_span name, rf_location *location,
                         rf_inputs *inputs)
{
    char *path = rf_path_beside(source->path, name.start);
    char *packed = rf_text_format("%s.gz", path);

    if (name.length > 0 && !rf_path_exists(path) && !rf_path_exists(packed)) {
        rf_inputs_add(inputs, (rf_input){path, FORMAT, -1, RF_INPUT_MISSING,
                                         "this rank was recorded, but its output is not there"});
        location->facts.complete = false;
    }
    free(packed);
    free(path);
}

static rf_input_state add_settings(const rf_source *source, json_t *object, rf_profile *profile,
                                   rf_error *damage)
{
    rf_location *location =
        rf_profile_add_location(profile, source->claim.rank, 0, source->path, NULL, 0);
    const char *key;
    json_t *value;

    json_object_foreach(object, key, value)
    {
        if (strcmp(key, "output") != 0) {
            rf_metadata_add(&location->metadata, rf_strings_keep_text(&profile->strings, key),
                            rf_strings_keep(&profile->strings, rf_json_report_text(value)));
        }
    }
    location->facts.host = rf_metadata_get(&location->metadata, "host");
    check_output(source, rf_json_report_member_text(object, "output"), location, &profile->inputs);
    return judge_ending(&location->metadata, damage);
}

void rf_recording_read(const rf_comm *comm, rf_sources sources, rf_profile *profile)
{
    rf_partition share = rf_partition_evenly(comm, sources.count);
    rf_file_buffer content = {0};

    for (size_t i = share.first; i < share.end; i++) {
        const rf_source *source = &sources.items[i];
        rf_error damage = {0};
        json_t *object = rf_file_buffer_load_text(&content, source->path, &damage)
                             ? rf_json_report_find_object(content.bytes, &damage)
                             : NULL;
        rf_input_state state =
            object ? add_settings(source, object, profile, &damage) : RF_INPUT_UNREADABLE;

        rf_inputs_add(&profile->inputs, (rf_input){source->path, FORMAT, (int64_t)source->bytes,
                                                   state, damage.message});
        json_decref(object);
    }
    rf_file_buffer_release(&content);
}
