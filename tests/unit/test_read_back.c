/* The checks that stand between a bad write and the removal of the inputs. */
#include "suites.h"

#include "base/hash.h"
#include "formats/tau/merge/write.h"
#include "formats/tau/trace/tau_trace.h"
#include "input/load.h"
#include "io/path.h"
#include "pipeline/read_back.h"

#include <stdlib.h>

enum { RECORD_COUNT = 5 };

static const rf_tau_record records[RECORD_COUNT] = {
    {RF_TAU_ID_INIT, 0, 0, 3, 10},
    {1, 0, 0, 1, 11},
    {1, 0, 0, -1, 12},
    {RF_TAU_ID_CLOSE, 0, 0, 0, 13},
    {RF_TAU_ID_WALL_CLOCK, 0, 0, 0, 13},
};

/* Returns a new directory with one rank's trace, cut to `count` records. */
static char *write_run(const rf_tau_record *content, size_t count)
{
    static const char names[] = "1 dynamic_trace_events\n1 TAU_USER 0 \"main\" EntryExit\n";
    char *directory = rf_text_copy("/tmp/rankfold-test-XXXXXX");
    rf_error error;

    ck_assert_ptr_nonnull(mkdtemp(directory));
    char *trace = rf_path_join(directory, "tautrace.0.0.0.trc");
    char *edf = rf_path_join(directory, "events.0.edf");

    ck_assert(rf_file_save(trace, content, count * sizeof *records, &error));
    ck_assert(rf_file_save(edf, names, strlen(names), &error));
    free(trace);
    free(edf);
    return directory;
}

static void remove_run(char *directory)
{
    rf_error error;

    ck_assert(rf_path_remove(directory, &error));
    free(directory);
}

static bool merge_reads_back(size_t stored, size_t planned, uint64_t checksum)
{
    char *directory = write_run(records, stored);
    char *path = rf_path_join(directory, "tautrace.0.0.0.trc");
    rf_merge_plan plan = {.own_records = RECORD_COUNT, .record_count = planned};
    rf_error error;
    bool ok = rf_tau_merge_check_records(&plan, path, checksum, &error);

    free(path);
    remove_run(directory);
    return ok;
}

START_TEST(a_merge_must_have_its_bytes_and_its_length)
{
    uint64_t checksum = rf_hash(records, sizeof records, 0);

    ck_assert(merge_reads_back(RECORD_COUNT, RECORD_COUNT, checksum));
    ck_assert(!merge_reads_back(RECORD_COUNT, RECORD_COUNT, checksum + 1));
    ck_assert(!merge_reads_back(RECORD_COUNT - 1, RECORD_COUNT, checksum));
    ck_assert(!merge_reads_back(RECORD_COUNT, RECORD_COUNT + 1, checksum));
}
END_TEST

typedef enum { FAILS, KEEPS, REMOVES } verdict;

/* The input is the whole trace, and the output is `stored` of the `written` records. */
static verdict judge_conversion(const rf_tau_record *written, size_t stored, uint64_t calls)
{
    char *input = write_run(records, RECORD_COUNT);
    char *output = write_run(written, stored);
    rf_comm *comm = rf_comm_create_single();
    rf_context context = {comm};
    rf_event_counts event_counts = {0};
    rf_discovery discovery;
    rf_removal removal;
    rf_trace trace;
    rf_error error;

    event_counts.kinds[RF_EVENT_ENTER] = (rf_event_tally){.read = calls, .written = calls};
    event_counts.kinds[RF_EVENT_LEAVE] = event_counts.kinds[RF_EVENT_ENTER];
    ck_assert(
        rf_discover(&context, (rf_input_request){(const char *[]){input}, 1}, &discovery, &error));
    rf_remove_begin(comm, &discovery, output, &removal);
    ck_assert(rf_load_trace(&context, &discovery, &trace, &error));
    bool ok = rf_read_back_trace(&context, &removal, &trace, &rf_format_tau_trace, output,
                                 &event_counts, &error);
    bool is_allowed = rf_remove_is_allowed(comm, &removal, true);

    rf_trace_release(&trace);
    rf_remove_release(&removal);
    rf_discovery_release(&discovery);
    rf_comm_destroy(comm);
    remove_run(input);
    remove_run(output);
    return !ok ? FAILS : is_allowed ? REMOVES : KEEPS;
}

START_TEST(a_conversion_must_be_whole_and_have_its_events)
{
    rf_tau_record shifted[RECORD_COUNT];

    memcpy(shifted, records, sizeof records);
    shifted[2].time++;
    ck_assert_int_eq(judge_conversion(records, RECORD_COUNT, 1), REMOVES);
    ck_assert_int_eq(judge_conversion(shifted, RECORD_COUNT, 1), KEEPS);
    ck_assert_int_eq(judge_conversion(records, RECORD_COUNT, 2), FAILS);
    ck_assert_int_eq(judge_conversion(records, RECORD_COUNT - 1, 1), FAILS);
}
END_TEST

Suite *read_back_suite(void)
{
    return suite_of("read_back",
                    (const TTest *[]){a_merge_must_have_its_bytes_and_its_length,
                                      a_conversion_must_be_whole_and_have_its_events, NULL});
}
