"""Reading trace-event JSON: PyTorch's files, those of other producers, and rankfold's own."""
import json
import random
from collections import defaultdict

from kineto_traces import BASE, PID, SAMPLE, call, kernel, launch, text_of, write
from support import DEMO, Case


def microseconds(summary, group="tree"):
    """(rank, thread, label) -> calls and inclusive microseconds."""
    return {key: (calls, round(seconds * 1e6, 4))
            for key, (calls, seconds) in summary.entries(group, ("calls", "inclusive")).items()}


def places(summary):
    return [(row["rank"], row["thread"], row["kind"], row["name"])
            for row in summary.rows("locations")]


class ChromeCase(Case):
    def read(self, text, **options):
        (self.tmp / "a.json").write_text(text)
        return self.summarize("a.json", **options)

    def details(self, path, kind):
        """What `dump` says of each event of a kind."""
        rows = [line.split("\t") for line in self.rankfold("dump", path).stdout.splitlines()]
        return [row[5] for row in rows if row[4] == kind]


class Kineto(ChromeCase):
    def test_threads_streams_and_steps(self):
        for header_last in (False, True):
            summary = self.read(text_of(SAMPLE, 2, 4, header_last=header_last, host_name="n7"))
            self.assertEqual(places(summary), [
                (2, 0, "main", "main thread"), (2, 1, "thread", ""),
                (2, 2, "gpu", "GPU 0 stream 7"), (2, 3, "gpu", "GPU 0 stream 20")])
            self.assertEqual(set(summary["locations/host"]), {"n7"})
            self.assertEqual(microseconds(summary), {
                (2, 0, "ProfilerStep*"): (1, 100),
                (2, 0, "ProfilerStep* => aten::mm"): (1, 30),
                (2, 0, "ProfilerStep* => aten::mm => cudaLaunchKernel"): (1, 5),
                (2, 0, "ProfilerStep* => cudaLaunchKernel"): (1, 5),
                (2, 1, "gloo:broadcast"): (1, 9),
                (2, 2, "gemm"): (1, 10),
                (2, 2, "Memcpy HtoD"): (1, 4),
                (2, 3, "ncclDevKernel_Generic"): (1, 30)})
            self.assertEqual(summary.damage(), {})
            self.assertIn("1 of the run's 4 ranks", summary.stderr)
            self.assertIn("left out 1 Python frame", summary.stderr)

    def test_events_for_the_gpu_analysis(self):
        path = write(self.tmp / "a.json", SAMPLE, size=4, groups={"0": [0, 1, 2, 3], "1": [0, 2]})
        self.assertEqual(self.details(path, "step"), ["number=12"])
        self.assertEqual(self.details(path, "gpu-launch"), ["correlation=41", "correlation=42"])
        self.assertEqual(self.details(path, "gpu-start"), [
            "correlation=41 kind=0 delay=0 duration=10000",
            "correlation=40 kind=1 delay=2000 duration=6000",
            "correlation=42 kind=0 delay=0 duration=30000"])
        self.assertEqual(self.details(path, "group-collective"), [
            "operation=1 root=-1 sent=48 received=0 communicator=-1",
            "operation=11 root=-1 sent=20 received=20 communicator=2"])
        self.assertEqual(self.details(path, "user-event"), ["power watts = 250.5"])

    def test_the_only_group_has_the_collectives_that_name_none(self):
        path = write(self.tmp / "a.json", [kernel("ncclKernel_AllGather_RING", 0, 1, 1)],
                     size=2, groups={"0": [0, 1]}, header_last=True)
        self.assertEqual(self.details(path, "group-collective"),
                         ["operation=6 root=-1 sent=0 received=0 communicator=1"])

    def test_every_nanosecond_of_an_epoch_time_is_kept(self):
        summary = self.read(text_of([call("a", "1694128201436271.001", "3e-3"),
                                     call("b", "1.694128201436271002e15", "0.0014"),
                                     call("c", "1694128201436271.004", "0.0015")]))
        self.assertEqual(microseconds(summary), {
            (0, 0, "a"): (1, 0.003), (0, 0, "a => b"): (1, 0.001), (0, 0, "c"): (1, 0.002)})

    def test_cycles_join_and_keep_their_correlations_apart(self):
        for name, rank, start in (("a.json", 1, 50), ("b.json.gz", 0, 0), ("c.json", 1, 0)):
            write(self.tmp / "run" / name, [launch(start, 5, 9), kernel("k", start + 6, 2, 9)],
                  rank=rank, size=2)
        summary = self.summarize("run")
        self.assertEqual(microseconds(summary), {
            (0, 0, "cudaLaunchKernel"): (1, 5), (0, 1, "k"): (1, 2),
            (1, 0, "cudaLaunchKernel"): (2, 10), (1, 1, "k"): (2, 4)})
        self.assert_identical(summary, self.summarize("run", processes=3, output="3.h5"))
        launches = self.details("run", "gpu-launch")
        self.assertEqual(len(set(launches)), 2)
        self.assertEqual([text.split()[0] for text in self.details("run", "gpu-start")], launches)

    def test_two_runs_are_not_taken_for_cycles(self):
        write(self.tmp / "run/a.json", [call("a", 0, 10)])
        for other in (call("a", 5, 10), call("a", 50, 10, pid=7, tid=7)):
            write(self.tmp / "run/b.json", [other])
            self.assertRegex(self.rankfold("show", "run", status=1).stderr, "a.json.*b.json")

    def test_random_slices_nest_as_in_a_naive_model(self):
        chance = random.Random(1)
        wanted = defaultdict(lambda: (0, 0))
        for rank in range(3):
            events = [call(chance.choice("abc"), chance.randrange(300), chance.randrange(40),
                           tid=PID + chance.randrange(2)) for _ in range(200)]
            write(self.tmp / f"run/{2 - rank}.json", events, rank=rank, size=3)
            for thread in range(2):
                kept = []
                own = [event for event in events if event["tid"] == PID + thread]
                for event in sorted(own, key=lambda each: (each["ts"], -each["dur"])):
                    end, path = event["ts"] + event["dur"], event["name"]
                    around = [each for each in kept if each[0] > event["ts"]]
                    if around:
                        end, path = min(end, around[-1][0]), f"{around[-1][1]} => {path}"
                    kept.append((end, path))
                    calls, time = wanted[rank, thread, path]
                    wanted[rank, thread, path] = (calls + 1, time + end - event["ts"])
        self.assertEqual(microseconds(self.summarize("run", processes=2)), wanted)

    def test_the_first_screen_claims_nothing_about_mpi(self):
        for rank in range(4):
            write(self.tmp / f"run/{rank}.json", SAMPLE, rank=rank, size=4)
        self.assertNotRegex(self.summarize("run").stdout, "(?i)MPI|critical path|efficiency")

    def test_a_rank_that_waits_for_its_gpu_is_not_called_slow(self):
        for rank in range(4):
            waiting = 90000 if rank == 1 else 1000
            write(self.tmp / f"run/{rank}.json",
                  [call("work", 0, 5000), kernel("ncclKernel_AllReduce", 5000, waiting, 1),
                   call("cudaStreamSynchronize", 5000, waiting, "cuda_runtime")], rank=rank, size=4)
        self.assertNotIn("Findings", self.summarize("run").stdout)


class Damage(ChromeCase):
    EVENTS = [call(name, 10 * i, 5, shapes=[{"name": 1}, {"name": 2}])
              for i, name in enumerate("abc")]

    def test_an_invalid_event_costs_only_itself(self):
        for victim, indent, bad in [("a", 2, 'say "hi"'), ("b", None, "C:\\dir"), ("c", 2, "x\ty"),
                                    ("c", None, "ends\\"), ("b", 2, 'one " quote')]:
            with self.subTest(bad):
                text = text_of(self.EVENTS, 3, 4, header_last=True, indent=indent)
                summary = self.read(text.replace(f'"{victim}"', f'"{bad}"'))
                self.assertEqual(microseconds(summary),
                                 {(3, 0, name): (1, 5) for name in "abc" if name != victim})
                self.assertIn("skipped 1 event of invalid JSON", summary.stderr)
                self.assertEqual(list(summary["locations/complete"]), [1])

    def test_an_invalid_begin_or_end_does_not_cost_its_caller(self):
        events = [("B", "main", 0), ("B", "b", 10), ("E", "b", 20), ("E", "main", 1000)]
        for victim, calls in ((1, {}), (2, {(0, 0, "main => b"): (1, 990)})):
            lines = [json.dumps({"ph": phase, "name": name, "ts": time, "pid": 1, "tid": 1})
                     for phase, name, time in events]
            lines[victim] = lines[victim].replace('"b"', '"b"q"')
            summary = self.read(f"[{', '.join(lines)}]")
            self.assertEqual(microseconds(summary), {(0, 0, "main"): (1, 1000), **calls})
            self.assertNotIn("ends early", summary.stderr)

    def test_an_invalid_event_leaves_later_calls_alone_whatever_their_ends_are_named(self):
        events = [{"ph": phase, "name": name, "ts": 10 * i + (phase == "E"), "pid": 1, "tid": 1}
                  for i in range(3) for phase, name in (("B", "step"), ("E", "step done"))]
        summary = self.read('[{"ph":"i","name":"a"b"},' + json.dumps(events)[1:])
        self.assertEqual(microseconds(summary), {(0, 0, "step"): (3, 3)})

    def test_an_invalid_header_costs_no_event(self):
        text = text_of(self.EVENTS, 3, 4, traceName="NAME").replace("NAME", "C:\\dir")
        self.assertEqual(microseconds(self.read(text)), {(3, 0, name): (1, 5) for name in "abc"})

    def test_a_cut_file_keeps_its_events_and_borrows_the_base_time(self):
        write(self.tmp / "run/a.json", self.EVENTS, size=3)
        text = text_of(self.EVENTS, 1, 3).replace(f'"baseTimeNanoseconds": {BASE},', "")
        (self.tmp / "run/b.json").write_text(text[:text.index('"c"')])
        (self.tmp / "run/c.pt.trace.json").write_text("")
        summary = self.summarize("run", processes=2)
        self.assertEqual(summary.damage(), {"b.json": "cut", "c.pt.trace.json": "empty"})
        self.assertEqual([key[2] for key in microseconds(summary) if key[0] == 1], ["a", "b"])
        self.assertEqual(list(summary["locations/complete"]), [1, 0])
        self.rankfold("convert", "run", "--to", "chrome", "-o", "out.json")
        written = json.loads((self.tmp / "out.json").read_text())["traceEvents"]
        self.assertEqual(max(event.get("ts", 0) for event in written), 25)
        self.rankfold("summarize", "run", "--strict", "-o", "strict.h5", status=1)


class OtherProducers(ChromeCase):
    def test_a_bare_array_may_stay_open(self):
        events = [{"ph": phase, "name": name, "ts": str(time), "pid": str(pid), "tid": "0"}
                  for pid in (10, 9)
                  for phase, name, time in (("B", "a", -pid), ("B", "b", 2), ("E", "", 3))]
        text = json.dumps(events)[:-1]
        for ending in ("]", "", ",\n", ",]"):
            summary = self.read(text + ending)
            self.assertEqual(summary.damage(), {})
            self.assertEqual(microseconds(summary), {
                (0, 0, "a"): (1, 12), (0, 0, "a => b"): (1, 1),
                (1, 0, "a"): (1, 13), (1, 0, "a => b"): (1, 1)})
        self.assertEqual(self.read(text + ',{"ph"').damage(), {"a.json": "cut"})

    def test_the_sums_that_clang_appends_are_no_threads(self):
        events = [{"ph": "X", "name": name, "ts": 0, "dur": 9, "pid": 1, "tid": tid, "args": args}
                  for tid, (name, args) in enumerate([("Total recall", {}),
                                                      ("Total Frontend", {"avg ms": 0})])]
        self.assertEqual(microseconds(self.read(json.dumps({"traceEvents": events}))),
                         {(0, 0, "Total recall"): (1, 9)})

    def test_categories_mean_nothing_outside_pytorch(self):
        summary = self.read(json.dumps({"traceEvents": [call("a", 0, 9, "kernel"),
                                                        call("b", 1, 2, "overhead")]}))
        self.assertEqual(microseconds(summary), {(0, 0, "a"): (1, 9), (0, 0, "a => b"): (1, 2)})

    def test_begins_and_ends_keep_their_nesting_at_equal_times(self):
        steps = [("B", "a", 0), ("E", "", 0), ("B", "b", 0), ("B", "c", 4), ("E", "", 4),
                 ("E", "", 4)]
        summary = self.read(json.dumps([{"ph": phase, "name": name, "ts": time, "pid": 1}
                                        for phase, name, time in steps]))
        self.assertEqual(sorted(summary.labels("tree")), ["a", "b", "b => c"])

    def test_own_output_reads_back(self):
        gpu_run = write(self.tmp / "gpu.json", SAMPLE, rank=2, size=4, host_name="n7")
        for run in (DEMO, gpu_run):
            self.rankfold("convert", run, "--to", "chrome", "-f", "-o", "out.json")
            first, again = self.summarize(run), self.summarize("out.json", processes=3)
            self.assertEqual(microseconds(again), microseconds(first))
            for column in ("locations/kind", "locations/host"):
                self.assertEqual(list(again[column]), list(first[column]))

    def test_a_converted_file_does_not_replace_its_run(self):
        run = self.copy_of(DEMO)
        self.rankfold("convert", run, "--to", "chrome", "-o", run / "out.json")
        self.assertNotIn("chrome", self.summarize(run)["inputs/format"])
