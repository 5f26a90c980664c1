"""GNU time, perf stat, likwid, PAPI, LLVM, iprof and Perun, alone and side by side."""
import gzip
import json
import re
import shutil
from itertools import groupby

from counter_support import CounterCase, metadata, of_program, values
from support import DEMO, FIXTURES, read_answers

TIME = FIXTURES / "gnu-time"
STAT = FIXTURES / "perf-stat"
LIKWID = FIXTURES / "likwid-formatter"
PAPI = FIXTURES / "papi-hl-mpi4"
LLVM = FIXTURES / "llvm-stats"
IPROF = FIXTURES / "openmdao3-iprof"
TAU = FIXTURES / "profile-callpath-depth2-8r"


def times(user, system, elapsed):
    return {"user_time": user, "system_time": system, "time": elapsed}


class GnuTime(CounterCase):
    def test_tagged_lines_match_benchbuild(self):
        rows = [row for row in read_answers(TIME / "expected-benchbuild.tsv") if row["real_s"]]
        self.assertEqual(len(rows), 6)
        for row in rows:
            self.assertEqual(of_program(self.summarize(TIME / row["file"]), int(row["match"])),
                             times(*(float(row[key]) for key in ("user_s", "system_s", "real_s"))))

    def test_lines_that_benchbuild_loses(self):
        self.assertEqual(of_program(self.summarize(TIME / "tag-glued.txt")), times(.04, 0, .12))
        self.assertEqual(of_program(self.summarize(TIME / "tag-mpi2-prefixed.txt"), 1),
                         times(.07, .01, .72))

    def test_each_form(self):
        hours = (TIME / "default.txt").read_text().replace("0:00.27", "1:02:03")
        for path, wanted in {
            TIME / "posix.txt": times(.1, 0, .31),
            TIME / "default.txt": times(.09, 0, .27) | {"peak_memory": 5844 * 1024,
                                                        "minor_faults": 496},
            TIME / "verbose.txt": times(.09, 0, .3) | {"involuntary_switches": 51},
            TIME / "verbose-61s.txt": {"time": 61.01},
            self.write("hours", hours): {"time": 3723},
            self.write("bash", "\nreal\t1m2,500s\nuser\t0m1,000s\nsys\t0m0,250s\n"):
                times(1, .25, 62.5),
        }.items():
            got = of_program(self.summarize(path))
            self.assert_close({name: got[name] for name in wanted}, wanted)

    def test_a_failed_command_is_marked(self):
        for name, key, value in [("default-exit2", "exit_status", "2"),
                                 ("tag-signal", "signal", "15"),
                                 ("verbose-signal", "signal", "15"),
                                 ("verbose-exit7", "exit_status", "7")]:
            summary = self.summarize(TIME / f"{name}.txt")
            self.assertEqual(summary.damage(), {f"{name}.txt": "failed"})
            self.assertEqual(metadata(summary, key), {-1: value})
            self.assertGreater(of_program(summary)["time"], 0.1)

    def test_a_cut_report_is_salvaged(self):
        summary = self.summarize(self.write("cut", (TIME / "verbose.txt").read_text()[:330]))
        self.assertEqual(summary.damage(), {"cut": "cut"})
        self.assertEqual(of_program(summary)["time"], 0.3)

    def test_a_report_is_found_after_much_output(self):
        log = self.write("log", "step: 2024-01-02\n" * 9000 + (TIME / "tag.txt").read_text())
        self.assertEqual(values(self.summarize(log)), values(self.summarize(TIME / "tag.txt")))

    def test_from_finds_a_report_amid_much_output(self):
        output = "step\n" * 20000
        log = self.write("log.3.txt", output + (TIME / "tag.txt").read_text() + output)
        self.assertEqual(of_program(self.summarize(log, "--from", "time"), 3), times(.14, 0, .39))

    def test_reports_of_one_rank_add_up(self):
        summary = self.summarize(self.write("time.0.txt", 2 * (TIME / "default.txt").read_text()))
        got = of_program(summary)
        self.assertEqual((got["time"], got["peak_memory"]), (0.54, 5844 * 1024))


class PerfStat(CounterCase):
    def test_each_form(self):
        for name, wanted in {
            "default.csv": {"task-clock": .10825, "context-switches": 28, "cpu-migrations": 1,
                            "page-faults": 477},
            "default.json": {"task-clock": .107336036, "context-switches": 35,
                             "cpu-migrations": 0, "page-faults": 477},
            "default.txt": {"task-clock": .10996, "context-switches": 389, "cpu-migrations": 0,
                            "page-faults": 477} | times(.110449, 0, .19343694),
            "interval.csv": {"task-clock": .11336, "page-faults": 477, "time": .227180994},
            "repeat3.csv": {"task-clock": .10906, "page-faults": 476},
            "semicolon.csv": {"software/config=2,period=1000/": 476, "task-clock:u": .10943,
                              "time": .153071198},
        }.items():
            with self.subTest(name):
                self.assert_close(of_program(self.summarize(STAT / name)), wanted)

    def test_grouped_digits_go_by_the_decimal_mark(self):
        text = ("Performance counter stats for './a' (3 runs):\n"
                " 1,234  faults  # 1.5 K/sec ( +- 0.1% )  (50.00%)\n"
                " 2,001.50 msec task-clock\n"
                " 1.500 +- 0.002 seconds time elapsed  ( +- 0.2% )\n 7 files written\n")
        for marks in (",.", ".,", " ,", "\u202f,"):
            local = re.sub(r"(?<=\d)[,.]", lambda mark: marks[",.".index(mark[0])], text)
            self.assertEqual(of_program(self.summarize(self.write("stat", local))),
                             {"faults": 1234, "task-clock": 2.0015, "time": 1.5})

    def test_a_broken_count_is_named(self):
        text = (STAT / "default.csv").read_text()
        summary = self.summarize(self.write("stat", text.replace("cpu-migrations,", "")))
        self.assertIn("line 5: a count is cut", summary.stderr)
        self.assertEqual(len(of_program(summary)), 3)
        done = self.rankfold("show", self.write("stat", text[text.index("<"):]), status=1)
        self.assertIn("at least one counted event", done.stderr)

    def test_another_table_is_not_taken_for_counts(self):
        done = self.rankfold("show", self.write("flat.csv", "0,,main,4,12.50,1\n"), status=1)
        self.assertIn("not a known kind", done.stderr)

    def test_cpus_become_threads(self):
        summary = self.summarize(self.write(
            "stat", "CPU0,5,,faults,990000,100.00,,\nCPU1,7,,faults,990000,100.00,,\n"))
        self.assertEqual(of_program(summary, thread=1), {"faults": 7})
        self.assertEqual(metadata(summary, "counted_on"), {-1: "CPU0", 1: "CPU1"})

    def test_reports_in_one_stream_are_ranks(self):
        summary = self.summarize(self.write("stat", 3 * (STAT / "default.txt").read_text()))
        self.assertEqual(of_program(summary, 2), of_program(self.summarize(STAT / "default.txt")))


class Likwid(CounterCase):
    def test_every_cell(self):
        answers = read_answers(LIKWID / "expected-values.tsv")
        for name in ("groups", "marker", "mpi", "mpimarker"):
            with self.subTest(name):
                self.check_likwid(LIKWID / f"{name}.csv", answers)

    def test_hosts_and_the_time_of_groups(self):
        hosts = self.summarize(LIKWID / "mpi.csv")["locations/host"]
        self.assertEqual(list(hosts), ["node01", "node01", "node02", "node02"])
        self.assertAlmostEqual(of_program(self.summarize(LIKWID / "groups.csv"))["time"], 5.15)

    def test_older_layouts(self):
        events = "Event,Counter,{}\nREADS,M0,5\nREADS,M1,6\n"
        for text in ("STRUCT,Info,5\n1,MEM,loop\nRegion Info,Core 2,\ncall count,3,\n"
                     "TABLE,Group 1 Raw,MEM,2\n" + events.format("Core 2"),
                     "Region,loop\nGroup,1\n" + events.format("node:0:2")):
            self.assertEqual(values(self.summarize(self.write("old.csv", text))),
                             {(0, 0, "loop", "READS:M0"): 5, (0, 0, "loop", "READS:M1"): 6})

    def test_damage_is_named(self):
        text = (LIKWID / "marker.csv").read_text()
        for damaged, cause in [(text[:430], "lacks some of its rows"),
                               (2 * text, "second measurement"),
                               (text.replace("0.7858", "0,7858"), "decimal commas")]:
            summary = self.summarize(self.write("likwid.csv", damaged))
            self.assertIn(cause, summary.stderr)
            self.assertEqual(values(summary)[0, 0, "solve", "INSTR_RETIRED_ANY"], 7387521000)


class Papi(CounterCase):
    def test_totals_match_the_output_writer(self):
        summary = self.summarize(PAPI, processes=3)
        self.assert_identical(summary, self.summarize(PAPI))
        got = values(summary)
        for region, answers in json.loads((PAPI / "expected-papi_sum.json").read_text()).items():
            self.assertEqual(summary.statistic("regions", "calls")[region], answers["region_count"])
            for event, answer in answers.items():
                if isinstance(answer, dict):
                    name, scale = ("time", 1e9) if event == "real_time_nsec" else (event, 1)
                    total = sum(value for key, value in got.items() if key[2:] == (region, name))
                    self.assertEqual(round(total * scale), answer["total"])
        own = values(summary, "exclusive", "tree")
        self.assertEqual(own[0, 0, "solve", "perf::PAGE-FAULTS"], 485 - 257 - 227)
        self.assertEqual(own[0, 0, "solve => step", "perf::PAGE-FAULTS"], 257 + 227)

    def test_damage_costs_only_its_rank(self):
        folder = self.copy_of(PAPI) / "papi_hl_output"
        (folder / "rank_000001.json").write_text("")
        (folder / "rank_000002.json").write_text('{\n"papi_version":"7')
        summary = self.summarize(folder)
        self.assertEqual(summary.damage(),
                         {"rank_000001.json": "empty", "rank_000002.json": "unreadable"})
        self.assertEqual({key[0] for key in values(summary)}, {0, 3})


class Llvm(CounterCase):
    def counts(self, *words):
        summary = self.summarize(*words)
        return {(row["module"], row["name"]): total for row, total
                in zip(summary.rows("regions"), summary["regions/inclusive_sum"][0])}

    def test_text_matches_benchbuild(self):
        self.assertEqual(self.counts(LLVM / "print-stats.txt"),
                         {(row["component"], row["description"]): int(row["value"])
                          for row in read_answers(LLVM / "expected-benchbuild.tsv")})

    def test_files_add_up_and_can_be_selected(self):
        self.write("build/a.stats", '{\n"gvn.NumLoads": 2,\n"loop-unroll.NumUnrolled": 3\n}')
        self.write("build/b.stats", '{\n"gvn.NumLoads": 5,\n"gvn.NumMoved": 1\n}')
        self.assertEqual(self.counts("build", "--component", "loop-*,sroa"),
                         {("loop-unroll", "NumUnrolled"): 3})
        self.assertEqual(self.counts("build", "--component", "gvn", "--statistic", "*Loads"),
                         {("gvn", "NumLoads"): 7})
        done = self.rankfold("show", "build", "--component", "licm", status=1)
        self.assertIn("no LLVM statistic matches", done.stderr)

    def test_a_compiler_without_statistics_is_explained(self):
        done = self.rankfold("show", LLVM / "release-build-disabled.txt", status=1)
        self.assertIn("LLVM_FORCE_ENABLE_STATS", done.stderr)


class Iprof(CounterCase):
    def test_totals_match_openmdao(self):
        summary = self.summarize(IPROF)
        totals = {}
        for (rank, _, path), cells in summary.entries("tree", ("calls", "inclusive")).items():
            name = path.split(" => ")[-1]
            if rank == 0:
                totals[name] = tuple(map(sum, zip(cells, totals.get(name, (0, 0)))))
        rows = [line.split(None, 3) for line
                in (IPROF / "expected-totals.0.txt").read_text().splitlines()[3:]]
        self.assert_close(totals, {row[3]: (int(row[0]), float(row[1])) for row in rows}, 1e-6)
        self.assertEqual(list(summary["locations/rank"]), [0, 1])

    def test_a_cut_file_keeps_its_children(self):
        summary = self.summarize(self.write("iprof.0", "$total 1 3.0\n$total|a|b c 2 1.0\n"))
        self.assertEqual(summary.damage(), {"iprof.0": "cut"})
        self.assertEqual({key[2]: value for key, value in values(summary, "exclusive").items()},
                         {"$total": 2, "a": 0, "b c": 1})


class Perun(CounterCase):
    HEADER = {"header": {"type": "mixed", "cmd": "./a", "units": {"mixed(time delta)": "ms"}}}
    KIND = {"type": "mixed", "subtype": "time delta"}

    def profile(self, amounts, **more):
        """The new layout, with these amounts for each uid."""
        return self.write("new.perf", json.dumps(self.HEADER | more | {
            "resource_type_map": {f"{uid}#0": self.KIND | {"uid": uid} for uid in amounts},
            "resources": {f"{uid}#0": {"amount": each} for uid, each in amounts.items()}}))

    def test_both_layouts(self):
        place = self.KIND | {"uid": {"line": 7, "function": "f", "source": "a.c"}}
        old = self.write("old.perf", json.dumps(self.HEADER | {
            "snapshots": [{"resources": [place | {"amount": 500}]}],
            "global": {"resources": [place | {"amount": "0.25s"}]}}))
        new = self.profile({"a.c:f:7": [500, 250]}, origin="abc", models=[{"r": float("nan")}])
        for path in (old, new):
            summary = self.summarize(path)
            self.assertEqual(summary.entries("regions"), {(0, 0, "a.c:f:7"): (2, .75, .75)})
        self.assertEqual(metadata(summary, "commit"), {-1: "abc"})

    def test_all_rows_of_the_clusterizer(self):
        folder = FIXTURES / "perun-clusterizer"
        path = self.profile({row["dataset"]: list(map(float, row["amounts"].split()))
                             for row in read_answers(folder / "amounts.tsv")})
        answers = read_answers(folder / "expected.tsv")
        self.assertEqual(len(answers), 570)

        def settings(row):
            return list(row.values())[1:6]

        for _, rows in groupby(sorted(answers, key=settings), settings):
            rows = list(rows)
            table = sorted(self.bins(path, rows[0]), key=lambda row: row["resource"])
            for row in rows:
                got = [str(item["cluster"]) for item in table if item["name"] == row["dataset"]]
                self.assertEqual(got, row["clusters"].split(), row)

    def test_regions_are_binned_across_locations(self):
        for rank, seconds in enumerate([5, 1, 1.05, 5.4, 9]):
            self.write(f"run/iprof.{rank}", f"$total 1 10\n$total|f 1 {seconds}\n")
        window = {"strategy": "sliding_window", "width": "1", "width_measure": "relative",
                  "height": "0.1", "height_measure": "relative"}
        table = self.bins("run", window, processes=2)
        self.assertEqual([row["cluster"] for row in table if row["name"] == "f"], [2, 1, 1, 2, 3])

    def test_cluster_shows_locations_and_refuses_idle_options(self):
        self.assertEqual(json.loads(self.rankfold("cluster", DEMO, "--format", "json").stdout),
                         self.show(DEMO, "--view", "clusters"))
        for words in (["--width", "3"], ["--strategy", "means"],
                      ["--strategy", "sliding-window", "--height", "-1"]):
            self.rankfold("cluster", DEMO, *words, status=2)


class SideBySide(CounterCase):
    def test_tools_combine_as_metrics(self):
        for rank in range(4):
            self.write(f"run/perf.{rank}.txt", "a 7 1.0: 2000000 cpu-clock:\n\t10 f+0x1 (/a)\n\n")
            shutil.copy(TIME / "posix.txt", self.tmp / f"run/time_{rank}.txt")
        shutil.copy(LIKWID / "mpi.csv", self.tmp / "run")
        summary = self.summarize("run", processes=3)
        self.assert_identical(summary, self.summarize("run"))
        got = of_program(summary, 1)
        self.assertEqual((got["likwid:time"], got["gnu-time:time"], got["CPI"]),
                         (1.198, 0.31, 1.3586))
        self.assertEqual(values(summary)[1, 0, "f", "time"], 0.002)
        self.assertEqual((len(summary["locations/row"]), summary.attrs["complete"]), (4, 1))

    def test_logs_beside_a_profile_change_none_of_its_values(self):
        words = ("--overhead", "1us,0.5us")
        alone = self.summarize(TAU, *words)
        run = self.copy_of(TAU)
        for name in ("slurm-4711.out", "slurm-4712.out", "job.4713.err"):
            shutil.copy(TIME / "default-exit2.txt", run / name)
        shutil.copy(STAT / "default.txt", run / "stat.txt")
        beside = self.summarize(run, *words)
        self.assertIn("skipped 3 time files", beside.stderr)
        self.assertEqual(of_program(beside)["perf-stat:time"], 0.19343694)
        self.assertEqual({key: value for key, value in values(beside).items()
                          if key[3] == "time"}, values(alone))
        for name in ("locations/elapsed", "locations/cluster", "locations/unattributed"):
            self.assertEqual(list(beside[name]), list(alone[name]))

    def test_two_runs_of_one_tool_are_an_error(self):
        done = self.rankfold("show", TIME / "posix.txt", TIME / "default.txt", status=1)
        self.assertIn("diff", done.stderr)

    def test_set_replaces_recorded_keys(self):
        summary = self.summarize(LIKWID / "marker.csv", "--set", "cpu=all", "--set", "flags=-O1",
                                 "--set", "flags=-DN=2")
        self.assertEqual(metadata(summary, "cpu"), {-1: "all"})
        self.assertEqual(metadata(summary, "flags"), {-1: "-DN=2"})
        self.rankfold("show", TAU, "--set", "flags", status=2)

    def test_a_timed_run_is_a_baseline(self):
        run = FIXTURES / "overhead-callpath"
        baseline = self.write("baseline.txt", "T: 0.01-0.00-0.01\nT: 0.01-0.00-0.02\n")
        by_run = self.summarize(run, "--baseline-time", baseline)
        self.assertGreater(by_run.attrs["overhead_full"], 0)
        self.assert_identical(by_run, self.summarize(run, "--baseline-time", "20ms"))
        done = self.rankfold("show", run, "--baseline-time", TIME / "tag-exit3.txt", status=1)
        self.assertIn("no baseline", done.stderr)


def labelled(label):
    return lambda text: b"".join(label + line for line in text.splitlines(keepends=True))


def with_decimal_commas(text):
    return b"".join(line if b"<metadata>" in line or b"GHz" in line or b"version" in line
                    else re.sub(rb"(?<=\d)\.(?=\d)", b",", line)
                    for line in text.splitlines(keepends=True))


class MessyFiles(CounterCase):
    CHANGES = {
        "CRLF and a byte-order mark": lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
        "mixed line ends": lambda text: text.replace(b"\n", b"\r", 3).replace(b"\n", b"\r\n", 3),
        "gzip, no last newline": lambda text: gzip.compress(text.rstrip(b"\n")),
        "blank lines": lambda text: text.replace(b"\n", b"\n\n"),
        "banners": lambda text: b"Caf\xe9 2.0 on node 7\n1,2,3\n" + text + b"done in 3 steps\n",
        "mpirun": labelled(b"[1,0]<stdout>:"),
        "srun": labelled(b" 0: "),
        "decimal commas": with_decimal_commas,
    }

    def check(self, folder, name, is_named):
        run = self.tmp / "run"
        shutil.rmtree(run, ignore_errors=True)
        self.copy_of(folder)
        words = [run / name if is_named else run]
        clean = values(self.summarize(*words))
        for change, apply in self.CHANGES.items():
            with self.subTest(name, change=change):
                (run / name).write_bytes(apply((folder / name).read_bytes()))
                summary = self.summarize(*words)
                self.assertEqual(summary.damage(), {})
                self.assertEqual(values(summary), clean)

    def test_counters(self):
        for path in (TIME / "default.txt", TIME / "verbose.txt", TIME / "tag.txt",
                     STAT / "repeat3.csv", STAT / "default.txt", STAT / "default.json",
                     LIKWID / "mpimarker.csv", PAPI / "papi_hl_output/rank_000002.json",
                     LLVM / "print-stats.txt", LLVM / "save-stats.json", IPROF / "iprof.1"):
            self.check(path.parent, path.name, is_named=True)

    def test_profiles_and_tables_of_names(self):
        self.check(FIXTURES / "overhead-callpath", "profile.0.0.0", is_named=False)
        self.check(FIXTURES / "trace-odd-names-2r", "events.1.edf", is_named=False)
        self.check(FIXTURES / "openmdao1-sellar", "funcs_prof_raw.0", is_named=False)
