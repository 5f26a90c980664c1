#include "batch/sizing.h"

#include "base/memory.h"
#include "formats/summary/records.h"
#include "input/fingerprint.h"
#include "io/path.h"
#include "model/summary_schema.h"

#include <math.h>

#define MEGABYTE 1e6
#define SECONDS_FOR_ANY_STEP 0.02
#define MEMORY_A_PROCESS_SHOULD_HOLD 1e9
#define USUAL_COMPRESSION 5

/* The costs of a file, whatever its size. */
#define SECONDS_FOR_A_FILE 60e-6
#define SERIAL_SECONDS_FOR_A_FILE 10e-6
#define MEMORY_FOR_A_FILE 15e3

typedef struct {
    double bytes_a_second;
    double serial_seconds_a_byte; /* the first process alone writes the summary */
    double memory_a_byte;
} rates;

/* Traces are streamed, and their summary does not grow with their length. */
static rates rates_of(const char *format)
{
    if (strcmp(format, "tau-trace") == 0) {
        return (rates){1e9 / 5, 0, 0};
    }
    if (strcmp(format, "otf2") == 0 || strcmp(format, "chrome") == 0) {
        return (rates){1e9 / 8, 0, 0};
    }
    return (rates){0.5e9, 1 / 10e9, 0.3};
}

static rf_demand estimate_demand(const char *format, double bytes, size_t file_count)
{
    rates rate = rates_of(format);
    double files = (double)file_count;
    double memory = bytes * rate.memory_a_byte + files * MEMORY_FOR_A_FILE;

    return (rf_demand){
        .bytes = bytes,
        .seconds = SECONDS_FOR_ANY_STEP + bytes / rate.bytes_a_second + files * SECONDS_FOR_A_FILE,
        .serial_seconds = bytes * rate.serial_seconds_a_byte + files * SERIAL_SECONDS_FOR_A_FILE,
        .memory = memory,
        .min_processes = 1 + (size_t)(memory / MEMORY_A_PROCESS_SHOULD_HOLD),
        .max_processes = RF_MAX(file_count, 1 + (size_t)(bytes / MEGABYTE)),
    };
}

rf_size rf_sizing_size_job(const rf_demand *runs, size_t run_count, size_t steps, size_t parts,
                           size_t tasks)
{
    enum { SECONDS_AIMED_AT = 60, MAX_TASKS = 256, SLOWDOWN = 10, SPARE_MINUTES = 10 };
    enum { SPARE_MEGABYTES = 1000 };
    double total = 0;
    double longest = 0;
    double serial = 0;
    double memory = 0;
    size_t least = 1;

    for (size_t i = 0; i < run_count; i++) {
        total += runs[i].seconds;
        longest = RF_MAX(longest, runs[i].seconds);
        serial = RF_MAX(serial, runs[i].serial_seconds);
        memory = RF_MAX(memory, runs[i].memory);
        least = RF_MAX(least, runs[i].min_processes);
    }
    double seconds = (double)steps * RF_MAX(longest, total / (double)parts);

    if (tasks == 0) {
        tasks = RF_MAX(least, RF_MIN(MAX_TASKS, (size_t)ceil(seconds / SECONDS_AIMED_AT)));
    }
    double share = RF_MAX(memory / (double)tasks, RF_MIN(memory, MEMORY_A_PROCESS_SHOULD_HOLD));
    double elapsed = seconds / (double)tasks + (double)steps * serial;

    return (rf_size){
        .tasks = tasks,
        .megabytes = SPARE_MEGABYTES + (size_t)ceil(2 * share / MEGABYTE),
        .minutes = SPARE_MINUTES + (size_t)ceil(SLOWDOWN * elapsed / 60),
    };
}

/* An OTF2 anchor is tiny: its events are in files that discovery does not list. */
static uint64_t bytes_behind(const rf_source *source)
{
    bool is_anchor = strcmp(source->format->name, "otf2") == 0 && !source->claim.is_companion;

    return is_anchor ? rf_fingerprint_of(source->path, NULL).bytes : source->bytes;
}

bool rf_sizing_measure_demand(rf_input_request input, rf_demand *demand, rf_error *error)
{
    /* Discovery would unpack it. */
    if (rf_archive_has_name(input.paths[0])) {
        double packed = (double)rf_fingerprint_of(input.paths[0], NULL).bytes;

        *demand = estimate_demand("", USUAL_COMPRESSION * packed, 1);
        return true;
    }
    rf_comm *alone = rf_comm_create_single();
    rf_discovery discovery;
    bool ok = rf_discover(&(rf_context){alone, NULL}, input, &discovery, error);
    const rf_source_list *chosen = &discovery.chosen;
    uint64_t bytes = 0;

    for (size_t i = 0; ok && i < chosen->count; i++) {
        bytes += bytes_behind(&chosen->items[i]);
    }
    *demand = ok ? estimate_demand(chosen->items->format->name, (double)bytes, chosen->count)
                 : estimate_demand("", 0, 0);
    rf_discovery_release(&discovery);
    rf_comm_destroy(alone);
    return ok;
}

/* False unless the file is a summary that lists its inputs. */
static bool measure_origin(const char *path, rf_demand *demand)
{
    rf_h5_reader *file = rf_h5_open(path);
    rf_records rows = rf_records_open_all(file, &rf_inputs_schema);
    rf_input_record record;
    char *format = NULL; /* of the largest file */
    int64_t largest = 0;
    size_t count = 0;
    double bytes = 0;

    for (; rf_records_next(&rows, &record); count++) {
        bytes += (double)RF_MAX(record.input.bytes, 0);
        if (!format || record.input.bytes > largest) {
            free(format);
            format = rf_text_copy(record.input.format);
            largest = record.input.bytes;
        }
    }
    bool is_known = format && !rf_h5_has_fault(file);

    if (is_known) {
        *demand = estimate_demand(format, bytes, count);
    }
    free(format);
    rf_h5_close(file);
    return is_known;
}

bool rf_sizing_measure_example(const char *path, rf_demand *demand, rf_error *error)
{
    return (rf_path_bytes(path) > 0 && !rf_path_is_directory(path) &&
            measure_origin(path, demand)) ||
           rf_sizing_measure_demand((rf_input_request){&path, 1}, demand, error);
}
