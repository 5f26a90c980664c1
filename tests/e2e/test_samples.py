"""Reading perf's text, OProfile's reports and folded stacks."""
import gzip
from collections import Counter

from sample_answers import SampleCase, by_name, read_folded, settings, values
from support import FIXTURES, read_answers

MPI4 = FIXTURES / "perf-script-mpi4"
VARIANTS = FIXTURES / "perf-script-variants"
ANNOTATE = FIXTURES / "perf-annotate"
OPROFILE = FIXTURES / "oprofile-demo"
# perf script prints no frame for this one sample, so it stays with its command.
FRAMELESS = {(1, "[kernel.kallsyms]", "lruvec_stat_mod_folio"): (1, "", "heat")}
NO_ADDRESS = 2**64 - 1


def counted(summary, *columns):
    sums = Counter()
    for row in summary.rows("samples"):
        sums[tuple(row[column] for column in columns)] += row["samples"]
    return +sums


def stacks(summary, metric="samples"):
    paths, sums = summary.labels("tree"), Counter()
    for (_, node), value in values(summary, metric, "tree").items():
        sums[paths[node]] += value
    return sums


class Reading(SampleCase):
    def write(self, name, content):
        path = self.tmp / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


class PerfScript(Reading):
    def test_true_names_and_own_samples_match_perf_report(self):
        summary = self.summarize(MPI4, "--strict")
        self.assertEqual(list(summary["metrics/name"]), ["time", "samples"])
        for metric, column, scale in [("samples", "samples", 1), ("time", "period", 1e-9)]:
            got, wanted = Counter(), Counter()
            for row in read_answers(MPI4 / "expected-self.tsv"):
                symbol = row["symbol"][len("[.] "):]
                name = f"[{row['dso']}]" if symbol.startswith("0x") else symbol
                key = (int(row["rank"]), row["dso"], name)
                wanted[FRAMELESS.get(key, key)] += int(row[column]) * scale
            for (location, region), value in values(summary, metric).items():
                module = summary["regions/module"][region].rpartition("/")[2]
                got[summary["locations/rank"][location], module,
                    summary["regions/name"][region]] += value
            self.assert_close(got, wanted)
        self.assertEqual({symbol: count for (symbol,), count in counted(summary, "symbol").items()},
                         by_name(summary))
        self.assert_identical(summary, self.summarize(summary.path, output="again.h5"))

    def test_stacks_match_the_reference_apart_from_its_faults(self):
        self.assert_folds_like_the_reference(MPI4 / "expected.all.folded", MPI4)
        self.assert_folds_like_the_reference(VARIANTS / "two-events.cpu-clock.expected.folded",
                                             VARIANTS / "two-events.txt")
        for name in ["dwarf-inlined", "header-pidtid-noperiod"]:
            self.assert_folds_like_the_reference(VARIANTS / f"{name}.expected.folded",
                                                 VARIANTS / f"{name}.txt")

    def test_events_are_never_added_together(self):
        summary = self.summarize(VARIANTS / "two-events.txt")
        totals = dict(zip(summary["metrics/name"], summary["regions/exclusive_sum"].sum(axis=1)))
        self.assert_close(totals, {"time": 33 * 3344481e-9, "samples": 33,
                                   "period:page-faults": 21 * 20, "samples:page-faults": 21})
        self.assertEqual(counted(summary, "event"), {("cpu-clock",): 33, ("page-faults",): 21})

    def test_samples_without_stacks_give_a_flat_profile(self):
        summary = self.summarize(VARIANTS / "no-callchain.txt")
        lines = (VARIANTS / "no-callchain.txt").read_text().splitlines()
        self.assertEqual(summary.attrs["tree_kind"], "flat")
        self.assertEqual(sum(by_name(summary).values()), len(lines))
        self.assertEqual(by_name(summary)["tally"], sum(" tally+" in line for line in lines))
        self.assertEqual(settings(summary, "tid"), ["29807", "29822"])

    def test_fields_may_be_left_out(self):
        for line in ["  app  7/8  12.5:   55aa47bf41cc main (/app)",
                     "12.5: cycles:  41cc main (/app)",
                     "  app 2  30135        607 page-faults:      55aa47bf41cc main"]:
            summary = self.summarize(self.write("a.txt", f"{line}\n{line}\n"), "--strict")
            self.assertEqual(by_name(summary), {"main": 2})

    def test_the_header_gives_the_host(self):
        summary = self.summarize(VARIANTS / "header-pidtid-noperiod.txt")
        self.assertEqual(set(summary["locations/host"]), {"node01"})
        self.assertEqual(list(summary["metrics/name"]), ["samples"])

    def test_odd_headings_frames_and_source_lines(self):
        summary = self.summarize(self.write("odd.txt", (
            "io worker 7 28566 [001]  766.428942:       1000 cpu/event=0x3c/u: \n"
            "\t  28a6 std::less<int>::operator()+0x16\n  less.h:12 (inlined)\n"
            "\t  28a6 f(int) const+0x16 (/opt/a (1)/heat (deleted))\n  ./heat.cpp:30\n\n"
            "heat 28565 [000]  766.500000: PERF_RECORD_SWITCH OUT\n"
            "a: 1 28565 [000]  766.600000:       1000 cpu/event=0x3c/u: \n"
            "\t  d44a3 [unknown] (/usr/lib/libm.so.6)\n  ??:0\n\n"
            "heat 28565 [000]  766.700000: sched:sched_switch: prev_comm=heat ==> next_pid=0\n"
            "\tffffffff8133f576 __schedule+0x106 ([kernel.kallsyms])\n\n")), "--strict")
        self.assertEqual(stacks(summary), {
            "io worker 7 => f(int) const => std::less<int>::operator()": 1,
            "a: 1 => [libm.so.6]": 1})
        self.assertEqual(counted(summary, "module", "file", "line", "address", "event"), {
            ("/opt/a (1)/heat (deleted)", "less.h", 12, 0x28a6, "cpu/event=0x3c/u"): 1,
            ("/usr/lib/libm.so.6", "", -1, 0xd44a3, "cpu/event=0x3c/u"): 1,
            ("[kernel.kallsyms]", "", -1, 0xffffffff8133f576, "sched:sched_switch"): 1})

    def test_processes_that_share_a_file_get_the_same_result(self):
        damaged = (VARIANTS / "dwarf-inlined.txt").read_bytes().replace(b"cpu-clock:", b"", 2)
        damaged = damaged.replace(b"773.4", b"773.4x")[:-40]
        for inputs in [[VARIANTS / "two-events.txt"], [self.write("damaged.txt", damaged)],
                       [MPI4 / "perf.0.txt", MPI4 / "perf.2.txt", ANNOTATE / "all.samples.txt"]]:
            self.assert_identical(self.summarize(*inputs),
                                  self.summarize(*inputs, output="3.h5", processes=3))

    def test_a_cut_costs_only_the_last_sample(self):
        text = (MPI4 / "perf.0.txt").read_bytes()
        heading = text.index(b"\n\nheat", 5000) + 2
        whole = self.summarize(self.write("whole.txt", text[:heading]), "--strict")
        for end in [heading + 3, heading + 25, text.index(b"\t", heading) + 22]:
            summary = self.summarize(self.write("cut.txt", text[:end]))
            self.assertEqual(stacks(summary), stacks(whole))
            self.assertEqual(summary.damage(), {"cut.txt": "cut"})

    def test_a_broken_gzip_and_a_missing_rank_are_listed(self):
        run = self.copy_of(MPI4)
        (run / "perf.1.txt").write_text("")
        (run / "perf.3.txt").write_bytes(gzip.compress((MPI4 / "perf.3.txt").read_bytes())[:-900])
        self.assertEqual(self.summarize(run).damage(), {"(rank 1)": "missing", "perf.3.txt": "cut"})

    def test_a_binary_recording_gets_advice_unless_its_text_is_there(self):
        data = self.write("perf.data", b"PERFILE2" + bytes(100))
        self.assertIn("perf script", self.rankfold("show", data, status=1).stderr)
        self.summarize(data, MPI4 / "perf.0.txt", "--strict")

    def test_two_recordings_of_one_rank_are_refused(self):
        done = self.rankfold("show", VARIANTS / "two-events.txt", VARIANTS / "no-callchain.txt",
                             status=1)
        self.assertIn("two-events.txt", done.stderr)


class Listings(Reading):
    def test_perf_annotate_matches_perf_report(self):
        got = by_name(self.summarize(ANNOTATE / "all.samples.txt", "--strict")).most_common()
        wanted = read_answers(ANNOTATE / "expected-symbols.tsv")
        self.assertEqual([count for _, count in got], [int(row["samples"]) for row in wanted])
        for (name, _), row in zip(got, wanted):
            self.assertIn(row["symbol"][len("[.] "):], name)

    def test_percentages_give_the_counts(self):
        columns = ["symbol", "file", "line", "address", "instruction"]
        percent = self.summarize(ANNOTATE / "fib.percent.txt", "--strict")
        counts = counted(self.summarize(ANNOTATE / "all.samples.txt"), *columns)
        self.assertEqual(counted(percent, *columns),
                         {key: count for key, count in counts.items() if "::fib" in key[0]})
        self.assertEqual(counts["(anonymous namespace)::fib(int)", "heat.cpp", 20, 0x22bc,
                                "pop    %r12"], 18)
        self.assertEqual({source[:27] for source in percent["samples/source"]},
                         {"namespace { NI long fib(int"})

    def test_colours_are_ignored(self):
        path = ANNOTATE / "fib.percent.txt"
        text = path.read_text().replace("   23.38", "\x1b[31m   23.38\x1b[m")
        self.assert_identical(self.summarize(path, output="plain.h5"),
                              self.summarize(self.write("a.txt", text)), ignore=["inputs"])

    def test_a_group_of_events_has_a_column_for_each(self):
        summary = self.summarize(self.write("group.txt", (
            " Samples         |\tSource code & Disassembly of p for anon group "
            "{ cpu-clock, page-faults } (3 samples, percent: local period)\n"
            "                 : 5    0000000000001139 <work>:\n"
            "       3       2 :   1139:   test   %edi,%edi // p.c:5\n")), "--strict")
        self.assertEqual(counted(summary, "event", "line", "instruction"), {
            ("cpu-clock", 5, "test   %edi,%edi"): 3, ("page-faults", 5, "test   %edi,%edi"): 2})

    def test_a_listing_adds_detail_to_a_recording_but_no_samples(self):
        for recording, listing in [(VARIANTS / "no-callchain.txt", ANNOTATE / "all.samples.txt"),
                                   (OPROFILE / "details.xml", OPROFILE / "libkern.opannotate.txt"),
                                   (OPROFILE / "modules.xml", OPROFILE / "solver.opannotate.txt")]:
            alone = self.summarize(recording)
            both = self.summarize(recording, listing)
            self.assertEqual(by_name(both), by_name(alone))
            self.assertEqual(counted(both, "module", "symbol"), counted(alone, "module", "symbol"))
            self.assertTrue(any(both["samples/instruction"]))

    def test_a_row_has_the_reports_line_and_the_listings_text(self):
        summary = self.summarize(OPROFILE / "details.xml", OPROFILE / "libkern.opannotate.txt")
        rows = counted(summary, "address", "file", "line", "source", "instruction")
        self.assertEqual(rows[0x11a2, "/opt/demo/kern.c", 20,
                              "a[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;",
                              "movsd  %xmm0,0x8(%rax)"], 699)

    def test_opannotate_matches(self):
        summary = self.summarize(OPROFILE / "solver.opannotate.txt",
                                 OPROFILE / "libkern.opannotate.txt", "--strict")
        self.assertEqual(counted(summary, "symbol", "address"),
                         {(row["symbol"], int(row["address"], 16)): int(row["samples"])
                          for row in read_answers(OPROFILE / "expected-annotate.tsv")})
        events = self.summarize(OPROFILE / "events.opannotate.txt", "--strict")
        self.assertEqual(by_name(events), {"smooth": 237, "checksum": 267})
        self.assertEqual(by_name(events, "samples:INST_RETIRED_ANY_P"),
                         {"smooth": 68, "checksum": 98})

    def test_show_lists_the_hottest_instruction_first(self):
        rows = self.show(OPROFILE / "libkern.opannotate.txt", "--view", "samples")
        self.assertEqual([(row["address"], row["samples"]) for row in rows],
                         [("11a2", 699), ("1194", 239), ("1199", 187), ("119e", 122)])
        self.assertAlmostEqual(rows[0]["percent"], 56.0545, places=4)

    def test_repeated_blocks_count_once_and_other_runs_are_refused(self):
        summary = self.summarize(OPROFILE / "libkern-repeated.opannotate.txt.gz",
                                 OPROFILE / "libkern.opannotate.txt", "--strict")
        self.assertEqual(by_name(summary), {"smooth": 1247, "dot": 280, "init": 122})
        done = self.rankfold("show", OPROFILE / "events.opannotate.txt",
                             OPROFILE / "libkern.opannotate.txt", status=1)
        self.assertIn("different runs", done.stderr)

    def test_a_label_in_the_source_is_no_instruction(self):
        text = (OPROFILE / "libkern.opannotate.txt").read_text().replace("\tinit(a, n);",
                                                                         "add:\ti++;")
        self.assertNotIn(0xadd, self.summarize(self.write("label.txt", text))["samples/address"])

    def test_source_without_assembly(self):
        summary = self.summarize(self.write("source.txt", (
            '/* \n * Command line: opannotate --source a \n'
            ' * Profiling through timer interrupt\n */\n'
            '/* \n * Total samples for file : "/src/a.c"\n * \n *      7 100.000\n */\n\n'
            "               :#include <math.h>\n"
            "     2 28.5714 :int main(void) { /* main total:      7 100.000 */\n"
            "     5 71.4286 :\treturn f();\n")), "--strict")
        self.assertEqual(counted(summary, "symbol", "file", "line", "address", "source"), {
            ("main", "/src/a.c", 2, NO_ADDRESS, "int main(void) {"): 2,
            ("main", "/src/a.c", 3, NO_ADDRESS, "return f();"): 5})

    def test_a_cut_listing_is_noticed(self):
        for path, last in [(ANNOTATE / "fib.percent.txt", "22bb:"),
                           (ANNOTATE / "all.samples.txt", "22bb:"),
                           (OPROFILE / "libkern.opannotate.txt", "1199:")]:
            text = path.read_text().partition(last)[0]
            self.assertEqual(self.summarize(self.write("cut.txt", text)).damage(),
                             {"cut.txt": "cut"})


class Opreport(Reading):
    def test_counts_match_for_every_layout(self):
        self.assert_counts_match_opreport(OPROFILE)

    def test_arcs_give_an_estimated_tree(self):
        summary = self.summarize(OPROFILE / "callgraph.xml")
        self.assertEqual(summary.attrs["tree_kind"], "estimated")
        self.assertEqual(stacks(summary)["start_thread => worker => smooth"], 1010)
        self.assertEqual(stacks(summary)["__libc_start_call_main => main => smooth"], 237)

    def test_a_stripped_module_keeps_its_samples(self):
        text = (OPROFILE / "modules.xml").read_text().replace(
            "</binary>", '<module name="/no-vmlinux"><count>9</count></module></binary>', 1)
        self.assertEqual(by_name(self.summarize(self.write("a.xml", text)))["[no-vmlinux]"], 9)

    def test_without_its_table_of_symbols_the_modules_are_left(self):
        text = (OPROFILE / "modules.xml").read_text().partition("<symboltable")[0]
        summary = self.summarize(self.write("cut.xml", text))
        self.assertEqual(summary.damage(), {"cut.xml": "cut"})
        self.assertEqual(by_name(summary)["[libkern.so]"], 255 + 1394)


class Folded(Reading):
    def test_weights_follow_the_last_blank(self):
        summary = self.summarize(self.write("stacks.txt", (
            "main;f(int, int) 3\nmain;f(int, int);main 1,5\nmain;f(int, int) 2\nmain 4\n")),
                                 "--strict")
        self.assertEqual(stacks(summary), {"main": 4, "main => f(int, int)": 5,
                                           "main => f(int, int) => main": 1.5})
        self.assertEqual(summary.statistic("regions", "inclusive_sum")["main"], 10.5)

    def test_what_cannot_be_read_is_named(self):
        for line, cause in [("a;b 1,234", "comma"), ("a;b", "no weight")]:
            summary = self.summarize(self.write("a.folded", f"a;c 1\n{line}\n"))
            self.assertEqual(stacks(summary), {"a => c": 1})
            self.assertRegex(summary.stderr, f"a.folded: cut: line 2: .*{cause}")

    def test_a_table_of_paths_is_not_taken_for_stacks(self):
        table = FIXTURES / "openmdao1-sellar/expected-tree.tsv"
        self.assertIn("not a known kind", self.rankfold("show", table, status=1).stderr)

    def test_a_round_trip_changes_nothing(self):
        original = MPI4 / "expected.all.folded"
        self.assertEqual(read_folded(self.convert(original, to="folded")), read_folded(original))


def labelled(text, rank):
    return b"".join(b"[1,%d]<stdout>:%s" % (rank, line) for line in text.splitlines(keepends=True))


class FilesAsPeopleHaveThem(Reading):
    CHANGES = {
        "CRLF and a mark": lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
        "blank lines, and no last newline": lambda text: text.replace(b"\n", b"\n\n").rstrip(),
        "other output": lambda text: b"== Job 7: start\nOn node 3\n" + text + b"At step 12\n",
        "labels": lambda text: b"mpirun says hello\n" + labelled(text, 0),
        "CR": lambda text: text.replace(b"\n", b"\r"),
        "gzip": gzip.compress,
    }
    FILES = [VARIANTS / "two-events.txt", VARIANTS / "no-callchain.txt",
             ANNOTATE / "fib.percent.txt",
             OPROFILE / "details.xml", OPROFILE / "solver.opannotate.txt",
             VARIANTS / "two-events.cpu-clock.expected.folded"]

    def test_each_change_gives_the_same_result(self):
        for path in self.FILES:
            clean = self.summarize(path, output="clean.h5")
            for change, apply in self.CHANGES.items():
                with self.subTest(path.name, change=change):
                    changed = self.summarize(self.write("input", apply(path.read_bytes())),
                                             "--strict")
                    self.assert_identical(clean, changed, ignore=["inputs"])

    def test_decimal_commas(self):
        for path, number in [(VARIANTS / "two-events.txt", b" 770."),
                             (ANNOTATE / "fib.percent.txt", b" 14."),
                             (OPROFILE / "solver.opannotate.txt", b" 60.")]:
            text = path.read_bytes().replace(number, number.replace(b".", b","))
            self.assert_identical(self.summarize(path, output="clean.h5"),
                                  self.summarize(self.write("input", text)), ignore=["inputs"])

    def test_names_that_are_not_utf8(self):
        for path, name in [(VARIANTS / "two-events.txt", b"tally"),
                           (OPROFILE / "flat.xml", b"smooth")]:
            summary = self.summarize(self.write("input",
                                                path.read_bytes().replace(name, b"gl\xe4tten")))
            self.assertEqual(by_name(summary)["glätten"],
                             by_name(self.summarize(path))[name.decode()])

    def test_the_lines_of_several_ranks_in_one_file(self):
        ranks = [labelled((MPI4 / f"perf.{rank}.txt").read_bytes(), rank).splitlines(keepends=True)
                 for rank in range(4)]
        mixed = b"".join(lines[i] for i in range(max(map(len, ranks)))
                         for lines in ranks if i < len(lines))
        self.assert_identical(self.summarize(MPI4, output="clean.h5"),
                              self.summarize(self.write("job.out", mixed)), ignore=["inputs"])
