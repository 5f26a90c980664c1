#include "suites.h"

#include "formats/chrome/chrome.h"
#include "formats/otf2/otf2_format.h"
#include "output/losses.h"

#include <stdio.h>

typedef struct {
    rf_log log;
    char warning[512];
} recorder;

static void record(rf_log *log, rf_log_kind kind, const char *text)
{
    recorder *self = (recorder *)log;

    if (kind == RF_LOG_WARNING) {
        snprintf(self->warning, sizeof self->warning, "%s", text);
    }
}

START_TEST(too_many_events_for_a_viewer_get_a_warning_with_a_cut)
{
    recorder said = {{record}};
    uint64_t most = rf_format_chrome.max_events_for_viewer;

    ck_assert(!rf_losses_warn_if_too_large(&said.log, &rf_format_chrome, most));
    ck_assert(!rf_losses_warn_if_too_large(&said.log, &rf_format_otf2, UINT64_MAX));
    ck_assert_str_eq(said.warning, "");
    ck_assert(rf_losses_warn_if_too_large(&said.log, &rf_format_chrome, 2 * most + 1));
    ck_assert_ptr_nonnull(strstr(said.warning, "at most 1 in 3 with --ranks representatives"));
}
END_TEST

START_TEST(what_a_writer_does_not_count_is_lost)
{
    recorder said = {{record}};
    rf_event_counts event_counts = {.unknown_records = 2};

    event_counts.kinds[RF_EVENT_SEND] = (rf_event_tally){.read = 10, .removed = 3, .written = 4};
    rf_losses_report(&said.log, &rf_format_chrome, &event_counts);
    ck_assert_str_eq(said.warning, "events left out of the chrome output: 3 send, 2 of kinds that "
                                   "rankfold does not read");
}
END_TEST

START_TEST(decimal_times_become_exact_ticks)
{
    rf_trace trace = {.ticks_per_second = 1000000};

    for (uint64_t ticks = 0; ticks < 3000; ticks++) {
        ck_assert_uint_eq(rf_trace_ticks(&trace, (double)ticks * 1e-6), ticks);
    }
    ck_assert_uint_eq(rf_trace_ticks(&trace, 1e-9), 1);
    ck_assert_uint_eq(rf_trace_ticks(&trace, 1e300), UINT64_MAX);
}
END_TEST

Suite *event_counts_suite(void)
{
    return suite_of("event_counts",
                    (const TTest *const[]){too_many_events_for_a_viewer_get_a_warning_with_a_cut,
                                           what_a_writer_does_not_count_is_lost,
                                           decimal_times_become_exact_ticks, NULL});
}
