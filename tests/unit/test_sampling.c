#include "suites.h"

#include "base/memory.h"
#include "base/protobuf.h"
#include "formats/samples/common/call_graph.h"
#include "formats/samples/common/fields.h"
#include "formats/samples/perf/script.h"
#include "io/file.h"

#include <stdio.h>
#include <unistd.h>

START_TEST(bare_symbols_are_those_of_perf_script)
{
    static const char *const names[][2] = {
        {"main", "main"},
        {"(anonymous namespace)::fib(int)", "(anonymous namespace)::fib"},
        {"(anonymous namespace)::fib", "(anonymous namespace)::fib"},
        {"Grid<double, 4>::operator()(int) const", "Grid<double, 4>::operator()"},
        {"Grid<double, 4>::operator()", "Grid<double, 4>::operator()"},
        {"Cell::operator->()", "Cell::operator->"},
        {"operator new(unsigned long)", "operator new"},
        {"double apply<main::{lambda(int)#2}>(main::{lambda(int)#2}, int)",
         "apply<main::{lambda(int)#2}>"},
        {"apply<main::{lambda(int)#2}>", "apply<main::{lambda(int)#2}>"},
    };

    for (size_t i = 0; i < RF_COUNT_OF(names); i++) {
        ck_assert_msg(rf_span_is(rf_fields_bare_symbol(rf_span_of(names[i][0])), names[i][1]), "%s",
                      names[i][0]);
    }
}
END_TEST

START_TEST(a_long_message_gets_a_longer_length)
{
    rf_buffer out = {0};
    size_t begun = rf_protobuf_begin(&out, 2);

    for (int i = 0; i < 100; i++) {
        rf_protobuf_integer(&out, 1, 150);
    }
    rf_protobuf_end(&out, begun);
    ck_assert_uint_eq(out.length, 303);
    ck_assert_mem_eq(out.data, "\x12\xAC\x02\x08\x96\x01", 6);
    ck_assert_mem_eq(out.data + 300, "\x08\x96\x01", 3);
    rf_buffer_release(&out);
}
END_TEST

enum { REGIONS = 30 };

static rf_call_graph make_graph(uint64_t *seed, size_t arc_count, double *own)
{
    rf_call_graph graph = {0};

    for (uint32_t region = 0; region < REGIONS; region++) {
        own[region] = (double)random_below(seed, 50);
        rf_call_graph_add_samples(&graph, region, own[region]);
    }
    for (size_t i = 0; i < arc_count; i++) {
        uint32_t caller = (uint32_t)random_below(seed, REGIONS);
        uint32_t callee = (uint32_t)random_below(seed, REGIONS);

        rf_call_graph_add_arc(&graph, caller, callee, (double)random_below(seed, 90));
    }
    return graph;
}

START_TEST(any_call_graph_keeps_each_regions_samples)
{
    uint64_t seed = 1;

    for (size_t arc_count = 0; arc_count < 300; arc_count += 20) {
        double own[REGIONS];
        rf_call_graph graph = make_graph(&seed, arc_count, own);
        rf_sample_tally tally = {0};

        rf_call_graph_count(&graph, 0, 0, &tally);
        for (size_t i = 0; i < tally.count_keys.count; i++) {
            own[tally.tree.nodes[tally.counts[i].node].region] -= tally.counts[i].samples;
        }
        for (size_t region = 0; region < REGIONS; region++) {
            ck_assert_double_eq(own[region], 0);
        }
        rf_call_graph_release(&graph);
        rf_sample_tally_release(&tally);
    }
}
END_TEST

static void write_jumbled_script(uint64_t *seed, const char *path)
{
    static const char *const lines[] = {
        "app 7 1.5: 10 cpu-clock: \n",
        "io 2 8 2.5: 3 faults: 1f g+0x1 (/app)\n",
        "\t1a f+0x2 (/app)\n",
        "\t2b main (/app)\n",
        "\t2b h (inlined)\n",
        "\tnonsense\n",
        "\n",
        "some output\n",
        "  a.c:3\n",
    };
    FILE *file = fopen(path, "w");

    ck_assert_ptr_nonnull(file);
    for (int i = 0; i < 200; i++) {
        fputs(lines[random_below(seed, RF_COUNT_OF(lines))], file);
    }
    fclose(file);
}

/* Everything but the ids, which depend on the pieces. The caller frees it. */
static char *describe(rf_sample_tally *tally)
{
    rf_buffer text = {0};
    double depths = 0;

    for (size_t i = 0; i < tally->count_keys.count; i++) {
        for (uint32_t node = tally->counts[i].node; node != RF_NONE;
             node = tally->tree.nodes[node].parent) {
            depths += tally->counts[i].periods;
        }
    }
    rf_buffer_print(&text, "%zu stacks, %g, %zu faults, first %s;", tally->count_keys.count, depths,
                    tally->fault_count, tally->fault_count > 0 ? tally->first_fault : "none");
    rf_samples_sort(&tally->samples);
    for (size_t row = 0; row < rf_table_row_count(&tally->samples); row++) {
        rf_sample sample = rf_samples_row(&tally->samples, row);

        rf_buffer_print(&text, " %s %s %d", sample.symbol, sample.event, (int)sample.count);
    }
    return text.data;
}

static char *read_in_pieces(const char *path, size_t count)
{
    rf_sample_tally whole = {0};
    rf_error error;
    rf_file file;

    ck_assert(rf_file_open(&file, path, &error));
    for (size_t piece = 0; piece < count; piece++) {
        rf_sample_tally tally = {0};
        rf_buffer packed = {0};
        rf_lines lines;

        ck_assert(rf_lines_open(&lines, path, &error));
        rf_lines_choose_piece(&lines, file.bytes * piece / count,
                              piece + 1 < count ? file.bytes * (piece + 1) / count : UINT64_MAX);
        rf_perf_script_parse(&lines, &tally);
        rf_sample_tally_pack(&tally, &packed);
        rf_sample_tally_merge(&whole, rf_buffer_span(&packed));
        rf_lines_release(&lines);
        rf_buffer_release(&packed);
        rf_sample_tally_release(&tally);
    }
    char *description = describe(&whole);

    rf_file_close(&file);
    rf_sample_tally_release(&whole);
    return description;
}

START_TEST(any_perf_script_reads_the_same_in_any_pieces)
{
    char path[] = "/tmp/rankfold-test-XXXXXX";
    uint64_t seed = 2;

    close(mkstemp(path));
    for (size_t count = 2; count < 40; count++) {
        write_jumbled_script(&seed, path);
        char *alone = read_in_pieces(path, 1);
        char *shared = read_in_pieces(path, count);

        ck_assert_str_eq(shared, alone);
        free(alone);
        free(shared);
    }
    unlink(path);
}
END_TEST

Suite *sampling_suite(void)
{
    return suite_of("sampling",
                    (const TTest *[]){bare_symbols_are_those_of_perf_script,
                                      a_long_message_gets_a_longer_length,
                                      any_call_graph_keeps_each_regions_samples,
                                      any_perf_script_reads_the_same_in_any_pieces, NULL});
}
