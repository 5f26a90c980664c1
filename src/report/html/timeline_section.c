/* The timeline by rank. A cell takes two characters: one for its region, one for its waiting. */
#include "report/html/sections.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/words.h"
#include "io/path.h"
#include "model/batches.h"
#include "model/rank_timeline.h"
#include "report/privacy.h"

#include <float.h>

/* page/rank_timeline_data.js decodes these. */
enum { FIRST_CHARACTER = '?', PERCENT_PER_CHARACTER = 2 };
enum { NO_REGION, OTHER_REGIONS, FIRST_NAMED, MAX_NAMED = 62 };

enum { NAME_WIDTH = 60 };

/* Names the regions that fill the most cells. Returns each region's code; the caller frees them. */
static uint8_t *add_regions(rf_report *report, const rf_rank_timeline *timeline)
{
    size_t count = report->summary->profile.regions.count;
    double *cells = rf_allocate_zeroed(count, sizeof *cells);
    uint8_t *codes = memset(rf_allocate(count + 1, sizeof *codes), OTHER_REGIONS, count);
    rf_table table =
        rf_table_create("rank_timeline_regions", &(rf_column){"region", RF_COLUMN_INTEGER}, 1);

    for (size_t i = 0; i < timeline->segment_count; i++) {
        if (timeline->segments[i].region != RF_NONE) {
            cells[timeline->segments[i].region] += timeline->segments[i].step_count;
        }
    }
    uint32_t *order = rf_sort_order_highest(cells, count, MAX_NAMED);

    for (size_t i = 0; i < RF_MIN(count, MAX_NAMED) && cells[order[i]] > 0; i++) {
        codes[order[i]] = (uint8_t)(FIRST_NAMED + i);
        rf_table_put_id(&table, rf_names_get(&report->names, order[i]));
    }
    rf_page_take_table(&report->page, &table);
    free(order);
    free(cells);
    return codes;
}

static void add_rows(rf_report *report, const rf_rank_timeline *timeline, const uint8_t *codes)
{
    static const rf_column columns[] = {
        {"rank", RF_COLUMN_INTEGER}, {"thread", RF_COLUMN_INTEGER}, {"is_gpu", RF_COLUMN_INTEGER},
        {"band", RF_COLUMN_INTEGER}, {"name", RF_COLUMN_TEXT},      {"regions", RF_COLUMN_TEXT},
        {"waiting", RF_COLUMN_TEXT},
    };
    const rf_location_table *locations = &report->summary->location_table;
    rf_table table = rf_table_create("rank_timeline", columns, RF_COUNT_OF(columns));
    char regions[RF_RANK_TIMELINE_MAX_STEPS + 1] = "";
    char waiting[RF_RANK_TIMELINE_MAX_STEPS + 1] = "";

    for (size_t i = 0; i < timeline->segment_count; i++) {
        rf_timeline_segment segment = timeline->segments[i];
        int code = segment.region == RF_NONE ? NO_REGION : codes[segment.region];

        memset(regions + segment.first_step, FIRST_CHARACTER + code, (size_t)segment.step_count);
        memset(waiting + segment.first_step,
               FIRST_CHARACTER + segment.waiting / PERCENT_PER_CHARACTER,
               (size_t)segment.step_count);
        int64_t location = segment.first_step + segment.step_count == timeline->axis.step_count
                               ? rf_location_table_find(locations, segment.rank, segment.thread)
                               : -1;

        if (location >= 0) {
            const rf_location_facts *facts = &locations->locations[location];

            rf_table_put_integer(&table, facts->rank);
            rf_table_put_integer(&table, facts->thread);
            rf_table_put_integer(&table, facts->kind == RF_LOCATION_GPU);
            rf_table_put_integer(&table, RF_MIN(facts->cluster, RF_REPORT_CLUSTERS));
            rf_page_put_text(&table, facts->name, NAME_WIDTH);
            rf_table_put_text(&table, regions);
            rf_table_put_text(&table, waiting);
        }
    }
    rf_page_take_table(&report->page, &table);
}

/* The length of `path` up to its last part that is `name`, or 0 if it has no such part. */
static size_t length_through_part(const char *path, const char *name)
{
    size_t length = 0;

    for (size_t at = 0; path[at];) {
        rf_span part = {path + at, strcspn(path + at, "/")};

        at += part.length;
        length = rf_span_is(part, name) ? at : length;
        at += path[at] == '/';
    }
    return length;
}

/* Collective. Gives the root the path that the trace was read from. The caller frees it. */
static char *find_trace(const rf_report *report)
{
    const char *name = report->summary->profile.run_name;
    rf_batches batches = {report->summary, RF_PART_SOUND_INPUTS};
    rf_buffer named = {0};
    rf_buffer first = {0};

    for (const rf_profile *batch; (batch = rf_batches_next(&batches));) {
        for (size_t i = 0; named.length == 0 && i < batch->inputs.count; i++) {
            const char *path = batch->inputs.items[i].path;
            size_t length = length_through_part(path, name);

            if (first.length == 0) {
                rf_buffer_append(&first, path, strlen(path) + 1);
            }
            if (length > 0) {
                rf_buffer_append(&named, path, length);
                rf_buffer_append(&named, "", 1);
            }
        }
    }
    /* Each text ends in a zero, so that of the first process that has one is read. */
    rf_comm_gather(report->comm, &named);
    rf_comm_gather(report->comm, &first);
    char *path = named.length > 0 ? rf_text_copy(rf_buffer_text(&named))
                                  : rf_path_directory(rf_buffer_text(&first));

    if (strcmp(path, ".") == 0) {
        free(path);
        path = rf_text_copy(name);
    }
    rf_buffer_release(&named);
    rf_buffer_release(&first);
    return path;
}

/* The page adds the ranks, the times and the output. */
static void print_command(const rf_report *report, const char *trace, rf_buffer *out)
{
    static const char *const clock_options[] = {
        [RF_CLOCKS_KEPT] = "",
        [RF_CLOCKS_SHIFTED] = " --clocks auto",
        [RF_CLOCKS_REPAIRED] = " --clocks repair",
    };
    rf_profile named = report->summary->profile;

    named.run_name = trace;
    char *shown = rf_privacy_run_title(
        &named, (rf_picture_style){.includes_private = report->options->style.includes_private});

    rf_buffer_append_text(out, *shown == '-' ? "rankfold convert ./" : "rankfold convert ");
    rf_words_quote_for_shell(shown, out);
    rf_buffer_print(out, " --to perfetto%s", clock_options[named.trace_stats.clocks.method]);
    free(shown);
}

static void add_facts(rf_report *report, const rf_rank_timeline *timeline, const char *trace)
{
    static const rf_column columns[] = {{"command", RF_COLUMN_TEXT},
                                        {"has_directory", RF_COLUMN_INTEGER}};
    rf_table table = rf_table_create("rank_timeline_facts", columns, RF_COUNT_OF(columns));
    rf_buffer command = {0};

    print_command(report, trace, &command);
    rf_table_put_text(&table, rf_buffer_text(&command));
    rf_table_put_integer(&table, report->options->style.includes_private && *trace == '/');
    rf_page_take_table(&report->page, &table);
    rf_page_add_numbers(&report->page, "rank_timeline_step", &timeline->axis.step_seconds, 1,
                        DBL_DECIMAL_DIG);
    if (report->summary->profile.overhead.full > 0) {
        rf_page_note(&report->page, "timeline",
                     "These times are as measured, with the overhead, like those of the trace.");
    }
    rf_buffer_release(&command);
}

void rf_sections_timeline(rf_report *report)
{
    const rf_rank_timeline *timeline = report->summary->profile.trace_stats.timeline.by_rank;

    if (!rf_comm_any(report->comm, timeline != NULL)) {
        return;
    }
    char *trace = find_trace(report);

    if (timeline) {
        uint8_t *codes = add_regions(report, timeline);

        add_rows(report, timeline, codes);
        add_facts(report, timeline, trace);
        free(codes);
    }
    free(trace);
}
