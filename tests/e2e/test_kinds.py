"""Threads, GPU streams and sources of metrics are told apart, as are sums and other metrics."""
import json
import random
import re

import h5py
import otf2
from otf2.enums import LocationType

from made_runs import write_profile
from support import FIXTURES, Case
from tau_files import timer, write_rank
from test_cubex import BASIC, CubeCase, members_of

TYPES = {"main": LocationType.CPU_THREAD, "thread": LocationType.CPU_THREAD,
         "gpu": LocationType.ACCELERATOR_STREAM, "metrics": LocationType.METRIC}
LIKWID = FIXTURES / "likwid-formatter/marker.csv"
SCOREP = FIXTURES / "both-scorep-waits/profile.cubex"

# A rank is a list of locations: its kind, and the whole seconds that it spends in each region.
GPU_RANK = [("main", {"solve": 6, "copy": 2}), ("thread", {"solve": 2}),
            ("gpu", {"kernel": 15, "copy": 5}), ("metrics", {"poll": 100})]


def write_run(folder, ranks):
    with otf2.writer.open(str(folder), timer_resolution=1) as trace:
        define = trace.definitions
        host = define.system_tree_node("host")
        for rank, locations in enumerate(ranks):
            process = define.location_group(f"rank {rank}", system_tree_parent=host)
            for number, (kind, seconds) in enumerate(locations):
                events = trace.event_writer_from_location(
                    define.location(f"<{kind}> {number}", type=TYPES[kind], group=process))
                time = 0
                for region, length in seconds.items():
                    events.enter(time, define.region(region))
                    time += length
                    events.leave(time, define.region(region))
    return folder


def random_rank(generator):
    def spend(*regions):
        chosen = generator.sample(regions, generator.randint(1, len(regions)))
        return {region: generator.randint(1, 50) for region in chosen}

    return [("main", spend("solve", "copy", "io")),
            *[("thread", spend("solve", "help")) for _ in range(generator.randint(0, 4))],
            *[("gpu", spend("kernel", "copy")) for _ in range(generator.randint(0, 2))],
            *[("metrics", spend("solve")) for _ in range(generator.randint(0, 1))]]


def by_name(rows):
    return {row["name"]: row for row in rows}


def page_table(path, key):
    data = re.search(r'<script[^>]*id="data"[^>]*>(.*?)</script>', path.read_text(), re.S)
    columns = json.loads(data[1])[key]
    return [dict(zip([column["name"] for column in columns], values))
            for values in zip(*[column["values"] for column in columns])]


class Locations(Case):
    def gpu_run(self, name="run", ranks=4):
        return write_run(self.tmp / name, [GPU_RANK] * ranks)

    def kinds(self, run):
        return [(row["kind"], row["name"]) for row in self.show(run, "--view", "locations")]

    def test_ranks_equal_a_naive_model_at_any_process_count(self):
        generator = random.Random(18)
        ranks = [random_rank(generator) for _ in range(7)]
        run = write_run(self.tmp / "run", ranks)
        rows = by_name(self.show(run, "--view", "flat"))
        self.assertEqual(sorted(rows), ["copy", "help", "io", "kernel", "solve"])
        for region, row in rows.items():
            kinds = ["gpu"] if region == "kernel" else ["main", "thread"]
            parts = [[seconds for kind, seconds in rank if kind in kinds] for rank in ranks]
            values = [[seconds.get(region, 0) for seconds in rank] for rank in parts]
            sums = [sum(rank) for rank in values]
            total = sum(sum(seconds.values()) for rank in parts for seconds in rank)
            with self.subTest(region):
                self.assertAlmostEqual(row["rank_mean"], sum(sums) / 7)
                self.assertEqual((row["rank_max"], row["top_rank"]),
                                 (max(sums), sums.index(max(sums))))
                self.assertAlmostEqual(row["imbalance"], max(sums) * 7 / sum(sums))
                self.assertAlmostEqual(row["percent"], 100 * sum(sums) / total)
                self.assertAlmostEqual(row["thread_imbalance"],
                                       sum(max(rank) for rank in values if rank) /
                                       sum(sum(rank) / len(rank) for rank in values if rank))
        alone = self.summarize(run, "--clusters", "3")
        for processes in (3, 5):
            self.assert_identical(alone, self.summarize(run, "--clusters", "3", output="many.h5",
                                                        processes=processes))

    def test_equal_ranks_are_even_and_one_cluster(self):
        summary = self.summarize(self.gpu_run())
        self.assertEqual(list(summary["locations/kind"]), ["main", "thread", "gpu", "metrics"] * 4)
        self.assertEqual((list(summary["clusters/size"]), summary.attrs["elapsed"]), ([4], 20))
        self.assertEqual(set(summary["locations/cluster"]), {0})
        self.assertIn("4 ranks, 8 threads, 4 GPU streams, 20.0 s", summary.stdout)
        self.assertIn("Even: in no region does a rank", summary.stdout)
        self.assertEqual({row["imbalance"] for row in self.show("run.h5", "--view", "flat")}, {1})
        self.assertEqual(summary["timeline/seconds"].sum(), 4 * 10)

    def test_the_critical_path_and_its_means_are_of_threads(self):
        rank = [("main", {"solve": 6}), ("gpu", {"solve": 9}), ("metrics", {"poll": 100})]
        rows = self.show(write_run(self.tmp / "run", [rank] * 2), "--view", "critical-path")
        self.assertEqual([(row["name"], row["seconds"], row["imbalance"]) for row in rows],
                         [("solve", 6, 0)])

    def test_no_screen_adds_gpu_time_to_cpu_time(self):
        run = self.gpu_run()
        for view in ("flat", "tree", "methods"):
            text = self.rankfold("show", run, "--view", view).stdout
            with self.subTest(view):
                self.assertRegex(text, r"cpu .* 8\.00 s .* copy")
                self.assertRegex(text, r"gpu .* 20\.0 s .* copy")
                self.assertNotIn("28.0 s", text)
        text = self.rankfold("show", run, "--view", "flat", "--top", "1").stdout
        self.assertEqual(re.findall(r"(.pu) +(\S+%) +(\S+) s.*1 other", text),
                         [("cpu", "20.0%", "8.00"), ("gpu", "25.0%", "20.0")])
        copy = by_name(self.show(run, "--view", "flat"))["copy"]
        self.assertEqual((copy["exclusive"], copy["gpu_exclusive"]), (28, 20))
        self.rankfold("report", run, "-o", "flame.svg")
        self.assertNotIn("kernel", (self.tmp / "flame.svg").read_text())

    def test_the_page_has_the_numbers_of_show(self):
        generator = random.Random(19)
        run = write_run(self.tmp / "run", [random_rank(generator) for _ in range(5)])
        wanted = by_name(self.show(run, "--view", "flat"))
        self.rankfold("report", run, "-o", "page.html", processes=2)
        names = page_table(self.tmp / "page.html", "names")
        rows = page_table(self.tmp / "page.html", "regions")
        self.assertEqual(len(rows), len(wanted))
        for row in rows:
            shown = wanted[names[row["region"]]["name"]]
            self.assertEqual(row["exclusive"] + row["gpu_part"], shown["exclusive"])
            for key in ("percent", "rank_mean", "rank_max", "imbalance", "thread_imbalance"):
                self.assertAlmostEqual(row[key], shown[key], places=4)

    def test_each_kind_gives_clusters_its_own_features(self):
        """All ranks spend as long in solve, but the last two do so in another thread."""
        usual = [("main", {"solve": 9}), ("thread", {"solve": 1})]
        swapped = [("main", {"solve": 1}), ("thread", {"solve": 9})]
        summary = self.summarize(write_run(self.tmp / "run", [usual] * 6 + [swapped] * 2))
        self.assertEqual(list(summary["clusters/ranks"]), ["0-5", "6-7"])
        self.assertEqual(list(summary["locations/cluster"]), [0] * 12 + [1] * 4)
        self.assertEqual({(row["kind"], row["value"], row["others"])
                          for row in summary.rows("clusters/features") if row["cluster"] == 1},
                         {("main", 1, 9), ("thread", 9, 1)})

    def test_one_rank_clusters_its_threads(self):
        threads = [("main", {"work": 10}), *[("thread", {"work": s}) for s in [10] * 6 + [50]]]
        summary = self.summarize(write_run(self.tmp / "run", [[*threads, ("gpu", {"kernel": 99})]]))
        self.assertEqual(list(summary["locations/cluster"]), [0] * 7 + [1, -1])
        self.assertIn("work, 50.0 s on thread 7 against a mean of 15.0 s", summary.stdout)

    def test_diff_finds_a_slower_kernel_outside_the_total(self):
        slower = [*GPU_RANK[:2], ("gpu", {"kernel": 30, "copy": 5})]
        runs = self.gpu_run("old"), write_run(self.tmp / "new", [slower] * 2)
        text = self.rankfold("diff", *runs).stdout
        self.assertIn("The mean rank's time went from 8.00 s to 8.00 s", text)
        self.assertIn("kernel went from 15.0 s to 30.0 s", text)

    def test_writers_keep_kinds_and_names(self):
        run = self.gpu_run(ranks=2)
        wanted = [(kind, f"<{kind}> {number}") for number, (kind, _) in enumerate(GPU_RANK)] * 2
        self.assertEqual(self.kinds(run), wanted)
        for to, name in [("otf2", "otf2"), ("cubex", "a.cubex"), ("ppk", "a.ppk"),
                         ("tau-xml", "a.xml"), ("tau-profile", "tau")]:
            with self.subTest(to):
                self.rankfold("convert", run, "--to", to, "-o", name)
                self.assertEqual(self.kinds(name), wanted)

    def test_tau_marks_gpu_threads_in_their_metadata(self):
        attributes = "".join(f"<attribute><name>CUDA {key}</name><value>{value}</value></attribute>"
                             for key, value in [("Device", 0), ("Stream", 7)])
        for thread in range(3):
            write_profile(self.tmp / "run", 0, {"work": (1, 0, 1, 1)}, thread)
        stream = self.tmp / "run/profile.0.0.2"
        stream.write_text(stream.read_text().replace(
            "Excl Incl", f"Excl Incl ProfileCalls # <metadata>{attributes}</metadata>"))
        self.assertEqual(self.kinds("run"),
                         [("main", ""), ("thread", ""), ("gpu", "CUDA device 0 stream 7")])

    def test_a_tau_trace_marks_them_likewise(self):
        events = {1: timer("work"), 2: 'TAUEVENT 1 "CUDA Device | 0" TriggerValue',
                  3: 'TAUEVENT 1 "CUDA Stream | 7" TriggerValue'}
        settings = [(event, value, 10) for event in (2, 3) for value in (0, 1, 0)]
        write_rank(self.tmp / "run", 0, events, [*settings, (1, 1, 10), (1, -1, 20)], threads=2)
        self.assertEqual(self.kinds("run"), [("main", ""), ("gpu", "CUDA device 0 stream 7")])

    def test_a_sampled_thread_is_named_after_its_main_command(self):
        samples = [("perf-exec", 7, "a"), ("solver", 7, "b"), ("solver", 7, "c"), ("io 1", 8, "d")]
        (self.tmp / "perf.txt").write_text("".join(
            f"{command} 7/{tid} {time}.000000: 1000 cycles:\n\t400 {symbol} (/bin/solver)\n\n"
            for time, (command, tid, symbol) in enumerate(samples, 1)))
        self.assertEqual(self.kinds("perf.txt"), [("main", "solver"), ("thread", "io 1")])


class Cube(CubeCase):
    def test_an_accelerator_belongs_to_the_process_that_created_it(self):
        system = ('<systemtreenode Id="0"><locationgroup Id="0"><name>CUDA Context 0</name>'
                  '<rank>9</rank><attr key="Creating location group" value="MPI Rank 3"/>'
                  '<location Id="0"><name>CUDA[0:7]</name><rank>0</rank>'
                  '<type>accelerator stream</type></location></locationgroup>'
                  '<locationgroup Id="1"><name>MPI Rank 3</name><rank>3</rank><location Id="1">'
                  '<rank>0</rank><type>thread</type></location></locationgroup></systemtreenode>')
        rows = self.show(self.cube(members_of(system=system)), "--view", "locations")
        self.assertEqual([(row["rank"], row["thread"], row["kind"], row["name"]) for row in rows],
                         [(3, 0, "main", ""), (3, 1, "gpu", "CUDA[0:7]")])

    def test_the_type_gives_the_aggregation_and_is_written_again(self):
        longest = ("longest", "EXCLUSIVE", "MAXDOUBLE", [1, 2, 3, 4, 5, 6, 7])
        self.rankfold("convert", self.cube(members_of([*BASIC, longest])), "--to", "cubex",
                      "-o", "again.cubex")
        self.assertEqual(list(self.summarize("again.cubex")["metrics/aggregation"]), ["sum", "max"])
        row = by_name(self.show("run.h5", "--view", "flat", "--metric", "longest"))["B"]
        self.assertEqual((row["exclusive"], row["percent"], row["rank_mean"]), (12, None, 9))


class Aggregations(Case):
    def aggregations(self, *words):
        summary = self.summarize(*words, output="again.h5")
        return dict(zip(summary["metrics/name"], summary["metrics/aggregation"]))

    def test_readers_tell_sums_from_the_rest(self):
        for run, wanted in [
            (LIKWID, {"CPI": "ratio", "CPU_CLK_UNHALTED_CORE": "sum", "time": "sum"}),
            (SCOREP, {"min_time": "min", "max_time": "max", "time": "sum"}),
        ]:
            found = self.aggregations(run)
            self.assertEqual({name: found[name] for name in wanted}, wanted)

    def test_a_summary_without_kinds_gets_them_from_numbers_and_names(self):
        wanted = self.summarize(LIKWID)
        with h5py.File(wanted.path, "r+") as file:
            for name in ("metrics/aggregation", "locations/kind", "locations/name"):
                del file[name]
        again = self.summarize("run.h5", output="again.h5")
        self.assertEqual(list(again["metrics/aggregation"]), list(wanted["metrics/aggregation"]))
        self.assertEqual(list(again["locations/kind"][:2]), ["main", "thread"])

    def test_a_ratio_has_a_mean_but_no_total_or_share(self):
        for view in ("flat", "tree", "methods", "locations"):
            rows = self.show(LIKWID, "--metric", "CPI", "--view", view, "--top", "1")
            with self.subTest(view):
                self.assertEqual({row["percent"] for row in rows}, {None})
                self.assertIsNone(rows[-1]["exclusive"])
        for row in self.show(LIKWID, "--metric", "CPI", "--view", "flat"):
            self.assertEqual(row["exclusive"], row["mean"])
            self.assertAlmostEqual(row["rank_max"], row["mean"])
        done = self.rankfold("diff", LIKWID, LIKWID, "--metric", "CPI")
        self.assertIn("has no total", done.stdout)

    def test_nothing_stacks_what_does_not_add_up(self):
        for words in [("report", SCOREP, "-o", "a.svg"), ("diff", SCOREP, SCOREP, "-o", "a.svg"),
                      ("convert", SCOREP, "--to", "folded", "-o", "a.txt")]:
            done = self.rankfold(*words, "--metric", "max_time", status=2)
            self.assertIn("'max_time' is a maximum", done.stderr)
        self.assertEqual(list(self.tmp.iterdir()), [])
        self.rankfold("convert", SCOREP, "--to", "speedscope", "-o", "a.json")
        self.assertNotIn("max_time", (self.tmp / "a.json").read_text())

    def test_a_peak_is_not_added_over_call_paths_or_ranks(self):
        for rank in range(2):
            regions = {
                "0": {"name": "outer", "parent_region_id": "-1", "heat": "5"},
                "1": {"name": "inner", "parent_region_id": "0", "heat": "7"},
                "2": {"name": "inner", "parent_region_id": "-1", "heat": str(8 + rank)},
            }
            (self.tmp / "run").mkdir(exist_ok=True)
            (self.tmp / f"run/rank_00000{rank}.json").write_text(json.dumps({
                "papi_version": "7.0.0.0", "cpu_info": "any",
                "event_definitions": {"heat": {"type": "instant"}},
                "threads": {"0": {"regions": regions}}}))
        rows = self.show("run", "--view", "flat", "--metric", "heat")
        self.assertEqual({row["name"]: row["exclusive"] for row in rows}, {"outer": 5, "inner": 9})
