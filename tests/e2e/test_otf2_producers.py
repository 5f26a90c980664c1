"""Namesakes, accelerators and calls that do not nest, as the tools that write OTF2 have them."""
import json

import _otf2
import otf2
from otf2.enums import LocationGroupType, LocationType

from support import FIXTURES
from traces import ConvertCase, calls_of, make_trace


def play(events, define, script):
    """Steps are such as "10 +init@mesh.c" and "20 -init@mesh.c"."""
    for step in script:
        time, what = step.split()
        name, _, file = what[1:].partition("@")
        region = define.region(name, source_file=file or None)
        (events.enter if what[0] == "+" else events.leave)(int(time), region)


class ProducerCase(ConvertCase):
    def write(self, script, kind=LocationType.CPU_THREAD, name="run"):
        """One location, in microseconds."""
        with otf2.writer.open(str(self.tmp / name), timer_resolution=10**6) as trace:
            define = trace.definitions
            group = define.location_group("rank", system_tree_parent=define.system_tree_node("n"))
            location = define.location("only", type=kind, group=group)
            play(trace.event_writer_from_location(location), define, script)
        return self.tmp / name


class Namesakes(ProducerCase):
    SCRIPT = ["0 +main@main.c", "0 +init@mesh.c", "1000000 -init@mesh.c", "1000000 +init@solver.c",
              "4000000 -init@solver.c", "4000000 +main", "6000000 -main", "6000000 -main@main.c"]

    def regions(self, run):
        rows = self.summarize(run).rows("regions")
        seconds = self.summarize(run)["regions/exclusive_sum"][0]
        return {(row["name"], row["module"]): time for row, time in zip(rows, seconds)}

    def test_functions_of_two_files_stay_apart(self):
        run = self.write(self.SCRIPT)
        wanted = {("init", "mesh.c"): 1, ("init", "solver.c"): 3, ("main", ""): 2}
        self.rankfold("convert", run, "--to", "cubex", "-o", "run.cubex")
        for source in [run, self.convert(run, "otf2"), "run.cubex"]:
            with self.subTest(source):
                self.assertEqual(self.regions(source), wanted)

    def test_formats_without_files_get_them_in_the_name(self):
        run = self.write(self.SCRIPT)
        wanted = {("init [mesh.c]", ""): 1, ("init [solver.c]", ""): 3, ("main", ""): 2}
        self.assertEqual(self.regions(self.convert(run, "tau-trace")), wanted)
        shown = json.loads(self.convert(run, "chrome", output="a").read_text())["traceEvents"]
        self.assertEqual({event["name"] for event in shown if event["ph"] == "B"},
                         {name for name, _ in wanted})
        self.assertIn(b"init [solver.c]", self.convert(run, "perfetto", output="b").read_bytes())


class Accelerators(ProducerCase):
    def test_one_without_a_creator_belongs_to_a_process_of_its_node(self):
        with otf2.writer.open(str(self.tmp / "run"), timer_resolution=1) as trace:
            define = trace.definitions
            nodes = [define.system_tree_node(name) for name in "ab"]
            card = define.system_tree_node("card", parent=nodes[0])
            places = [(nodes[0], False), (nodes[1], False), (nodes[1], False),
                      (nodes[1], True), (nodes[1], True), (card, True)]
            for number, (node, is_gpu) in enumerate(places):
                group = define.location_group(
                    f"group {number}", system_tree_parent=node, location_group_type=(
                        LocationGroupType.ACCELERATOR if is_gpu else LocationGroupType.PROCESS))
                kind = LocationType.ACCELERATOR_STREAM if is_gpu else LocationType.CPU_THREAD
                events = trace.event_writer_from_location(
                    define.location("it", type=kind, group=group))
                play(events, define, [f"0 +r{number}", f"1 -r{number}"])
        self.assertEqual(
            sorted(self.summarize("run").entries("regions")),
            [(0, 0, "r0"), (0, 1, "r5"), (1, 0, "r1"), (1, 1, "r3"), (2, 0, "r2"), (2, 1, "r4")])

    def test_a_small_overlap_cuts_no_kernel_short(self):
        """There are enough kernels for several batches, and one name may follow itself."""
        names = ["a", "b", "b", "c", "c", "c", "b"] * 200
        steps = [(max(1000 * i - 1, 0), f"+{name}") for i, name in enumerate(names)]
        steps += [(1000 * (i + 1), f"-{name}") for i, name in enumerate(names)]
        run = self.write([f"{time} {what}" for time, what in sorted(steps)],
                         LocationType.ACCELERATOR_STREAM)
        summary = self.summarize(run)
        self.assert_close(summary.entries("tree"),
                          {(0, 0, "a"): (200, 0.2, 0.2), (0, 0, "b"): (600, 0.6, 0.6),
                           (0, 0, "c"): (600, 0.6, 0.6)})
        self.assertNotIn("warning", summary.stderr)
        self.assertEqual([call[2:] for call in calls_of(self.events(self.convert(run, "otf2")))
                          if call[2] == "a"],
                         [("a", 7_000_000 * i, 1_000_000, 0) for i in range(200)])
        self.assertNotIn("warning", self.stderr)

    def test_a_large_overlap_is_named_and_a_range_keeps_its_kernel(self):
        run = self.write(["0 +a", "6000 +b", "10000 -a", "30000 -b",
                          "40000 +range", "40001 +c", "60000 -range", "60001 -c"],
                         LocationType.ACCELERATOR_STREAM)
        summary = self.summarize(run)
        self.assert_close(summary.entries("tree", ["inclusive"]),
                          {(0, 0, "a"): (0.01,), (0, 0, "b"): (0.02,), (0, 0, "range"): (0.02,),
                           (0, 0, "range => c"): (0.019999,)})
        self.assertRegex(summary.stderr, r"GPU stream: 1; the most at stake is 4\.00 ms of 'b'")
        self.assertEqual(summary.stderr.count("warning"), 1)


class Nesting(ProducerCase):
    def test_a_warning_names_the_region_and_the_time_at_stake(self):
        whole = ["0 +main", "9000 -main"]
        run = make_trace(self.tmp / "run", {
            (0, 0): ["0 +main", "10 +io", "500 +small", "600 -io", "800 -small", "9000 -main"],
            (1, 0): whole,
            (2, 0): ["0 +main", "10 +io", "1000 +solve", "2000 -io", "7000 -solve", "9000 -main"],
            (3, 0): ["0 +main", "3000 -never", "9000 -main"],
        })
        wanted = [
            "rankfold: warning: leaves ignored, as their region was not open: 3; "
            "the most at stake is 3.00 ms of 'never' on rank 3",
            "rankfold: warning: calls closed by the leave of an outer region: 2; "
            "the most at stake is 5.00 ms of 'solve' on rank 2",
        ]
        self.convert(run, "otf2")
        for text in [self.stderr, *(self.summarize(run, processes=n).stderr for n in (1, 3))]:
            self.assertEqual([line for line in text.splitlines() if "at stake" in line], wanted)

    def test_the_habits_of_eztrace_and_tau_raise_no_warning(self):
        late_root = make_trace(self.tmp / "tau",
                               {(0, 0): ["0 +main", "900 -main", "901 -.TAU application"]})
        for run in [FIXTURES / "otf2-eztrace-waits", late_root]:
            with self.subTest(run.name):
                self.convert(run, "otf2")
                summary = self.summarize(run)
                self.assertNotRegex(self.stderr + summary.stderr, "leaves ignored|calls closed")

    def test_only_taus_first_rank_may_use_a_few_undefined_regions(self):
        for creator, calls, is_whole in [("TAU", 2, True), ("TAU", 500, False), ("X", 2, False)]:
            with self.subTest((creator, calls)):
                run = self.tmp / f"{creator}-{calls}"
                with otf2.writer.open(str(run), timer_resolution=1) as trace:
                    _otf2.Archive_SetCreator(trace.handle, creator)
                    define = trace.definitions
                    group = define.location_group(
                        "rank", system_tree_parent=define.system_tree_node("n"))
                    events = trace.event_writer("thread", group=group)
                    play(events, define, ["0 +main"])
                    for _ in range(calls):
                        _otf2.EvtWriter_Enter(events.handle, None, 1, 1921151008)
                        _otf2.EvtWriter_Leave(events.handle, None, 1, 1921151008)
                    play(events, define, ["2 -main"])
                self.assertEqual(list(self.summarize(run)["locations/complete"]), [is_whole])
