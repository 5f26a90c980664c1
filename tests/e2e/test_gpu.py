"""The analysis of GPU runs, against what was planted in them."""
import json
import random
from collections import Counter

from gpu_runs import Training
from kineto_traces import PID, call, kernel, launch, write
from protobuf_wire import decode
from support import FIXTURES, Case
from test_kinds import page_table

KINDS = {"gemm": "kernel", "ncclKernel_AllGather": "kernel", "my_all_reduce": "kernel",
         "Memcpy DtoD": "gpu_memcpy"}


def waits_of(rows):
    waits = Counter()
    for row in rows:
        waits[row["rank"], row["cause_rank"]] += round(row["seconds"] * 1e6)
    return waits


def slow_on(slow_rank, slow, usual):
    return lambda rank, step: slow if rank == slow_rank else usual


class GpuCase(Case):
    def findings(self, run):
        return {row["kind"]: row for row in self.show(run, "--view", "findings")}

    def screen(self, *words):
        return " ".join(self.rankfold("show", *words).stdout.split())


class DeviceTime(GpuCase):
    def write_random_rank(self, chance, rank):
        """Returns the microseconds in which each name runs, and the launched time by path."""
        events, busy, launched = [], {name: set() for name in KINDS}, Counter()
        for number in range(400):
            name, operator = chance.choice(list(KINDS)), chance.choice(["aten::a", "aten::b", ""])
            start, length = 10 * number + chance.randrange(5, 60), chance.randrange(1, 25)
            events.append(kernel(name, start, length, 7 * number, chance.randrange(4), KINDS[name]))
            if operator:
                thread = PID + number % 2
                events += [call(operator, 10 * number, 8, tid=thread),
                           launch(10 * number + 1, 3, 7 * number, tid=thread)]
            busy[name].update(range(start, start + length))
            launched[rank, operator and f"{operator} => cudaLaunchKernel"] += length / 1e6
        write(self.tmp / f"run/{rank}.json", events, rank=rank, size=2)
        return busy, launched

    def test_random_streams_are_divided_as_sets_of_microseconds_are(self):
        chance = random.Random(1)
        ranks = [self.write_random_rank(chance, rank) for rank in range(2)]
        for words, names in ((["--collective", "my_*"], {"ncclKernel_AllGather", "my_all_reduce"}),
                             ([], {"ncclKernel_AllGather"})):
            summary, wanted = self.summarize("run", *words), {}
            for rank, (busy, _) in enumerate(ranks):
                every = set().union(*busy.values())
                talk = set().union(*(busy[name] for name in names))
                compute = set().union(*(busy[name] for name in {"gemm", "my_all_reduce"} - names))
                span = max(every) + 1 - min(every)
                wanted[rank] = [ticks / 1e6 for ticks in (
                    span, span - len(every), len(compute), len(every - compute), len(talk),
                    len(talk & compute))]
            columns = "span idle compute non_compute communication overlap".split()
            self.assert_close({row["rank"]: [row[name] for name in columns]
                               for row in summary.rows("gpu")}, wanted)
        paths = summary.labels("tree") + [""]
        self.assert_close({(row["rank"], paths[row["node"]]): row["seconds"]
                           for row in summary.rows("launches")}, ranks[0][1] | ranks[1][1])
        self.assert_identical(summary, self.summarize("run", output="many.h5", processes=5))

    def test_the_tree_shows_launched_time_beside_the_hosts(self):
        write(self.tmp / "run/0.json", [call("aten::mm", 0, 10), launch(2, 3, 1),
                                        kernel("gemm", 5, 400, 1), kernel("gemm", 405, 100, 1)])
        self.summarize("run")
        tree = {row["path"]: row for row in self.show("run.h5", "--view", "tree")}
        self.assert_close({0: (tree["aten::mm"]["inclusive"], tree["aten::mm"]["launched"])},
                          {0: (10e-6, 500e-6)})
        self.assertIsNone(tree["gemm"]["launched"])

    def test_a_gpu_that_idles_for_its_loader(self):
        run = Training(2, load=lambda rank, step: 4000).write(self.tmp / "run")
        found = self.findings(run)
        self.assertEqual(list(found), ["starved_gpu"])
        self.assertIn("load_batch", found["starved_gpu"]["text"])
        self.assertAlmostEqual(found["starved_gpu"]["seconds"], 11 * 4010e-6)

    def test_neither_queued_work_nor_a_pause_of_the_profiler_is_starvation(self):
        write(self.tmp / "run/0.json", [
            call("ProfilerStep#2", 0, 9000, "user_annotation"), launch(1, 2, 1), launch(4, 2, 2),
            kernel("gemm", 10, 10, 1), kernel("gemm", 8000, 10, 2),
            call("ProfilerStep#6", 50000, 100, "user_annotation"), launch(50001, 2, 3),
            kernel("gemm", 50010, 10, 3)])
        [row] = self.show("run", "--view", "gpu")
        self.assertEqual((row["starved"], row["paused"]), (0, 0.041))

    def test_communication_that_nothing_hides(self):
        found = self.findings(Training(3, transfer=3000).write(self.tmp / "run"))
        self.assertEqual(list(found), ["exposed_communication"])
        self.assertAlmostEqual(found["exposed_communication"]["seconds"], 0.036, delta=0.0005)

    def test_copies_that_no_kernel_hides(self):
        write(self.tmp / "run/0.json", [
            call("aten::to", 0, 9000), kernel("gemm", 0, 3000, 1),
            kernel("Memcpy HtoD", 1000, 8000, 2, stream=9, cat="gpu_memcpy")])
        self.assertAlmostEqual(self.findings("run")["exposed_copies"]["seconds"], 0.006)


class Stragglers(GpuCase):
    def test_an_even_run_has_no_finding_and_no_efficiency(self):
        run = Training(4).write(self.tmp / "run")
        self.assertEqual(self.findings(run), {})
        self.assertTrue(self.show(run, "--view", "timeline"))
        self.assertNotRegex(self.screen(run), "efficiency|Clocks|guessed|Not examined|uneven")
        self.rankfold("report", run, "-o", "run.html")
        rows = page_table(self.tmp / "run.html", "regions")
        self.assertEqual({row["thread_imbalance"] for row in rows}, {None})

    def test_the_straggler_is_named_with_what_it_does(self):
        for name, options, wanted in (
                ("host", {"load": slow_on(2, 3000, 100)}, "the host is in load_batch for 36.0 ms"),
                ("gpu", {"gemm": slow_on(2, 8000, 5000)}, "it runs gemm for 96."),
                ("gloo", {"load": slow_on(2, 3000, 100), "gloo": True, "is_named": False},
                 "It is in load_batch for 36.0 ms")):
            with self.subTest(name):
                training = Training(5, **options)
                summary = self.summarize(training.write(self.tmp / name))
                found = self.findings("run.h5")["straggler"]
                self.assertEqual(found["rank"], 2)
                self.assertIn("last to reach 12 of its 12 collectives", found["text"])
                self.assertIn(wanted, found["text"])
                self.assertEqual(waits_of(self.show("run.h5", "--view", "causes")), training.waits)
                self.assertEqual("guessed" in summary.stdout, name == "gloo")

    def test_random_groups_and_clocks_give_the_true_waits_at_any_process_count(self):
        for seed in range(3):
            chance = random.Random(seed)
            training = Training(seed, 6, groups={"1": [0, 2, 4], "2": [1, 3, 5]},
                                gemm=lambda rank, step, chance=chance: chance.randrange(1000, 9000))
            skews = [chance.randrange(1, 10**size) + 200 * size for size in (1, 4, 7)]
            run = training.write(self.tmp / str(seed), [f"n{rank // 2}" for rank in range(6)],
                                 [skews[rank // 2] for rank in range(6)])
            summary = self.summarize(run)
            self.assertEqual(waits_of(self.show("run.h5", "--view", "causes")), training.waits)
            self.assertIn("the hosts were shifted", summary.stdout)
        self.assert_identical(summary, self.summarize(run, output="many.h5", processes=4))
        self.assertEqual(self.screen(run).partition(":")[2],
                         self.screen("run.h5").partition(":")[2])

    def test_a_wrong_guess_at_the_group_blames_nobody(self):
        run = Training(6, groups={"1": [0, 1], "2": [2, 3]}, is_named=False,
                       gemm=lambda rank, step: 5000 + rank // 2 * 900).write(self.tmp / "run")
        self.assertEqual(self.show(run, "--view", "causes"), [])
        self.assertIn("Not examined for waiting: 48 calls", self.screen(run))
        self.assertNotIn("Clocks", self.screen(run))

    def test_a_trace_that_begins_one_collective_later(self):
        training = Training(7, gemm=slow_on(1, 8000, 5000))
        del training.events[3][:7]
        rows = self.show(training.write(self.tmp / "run"), "--view", "stragglers")
        self.assertEqual([(row["rank"], row["last"], row["unmatched"]) for row in rows],
                         [(1, 11, 1), (0, 0, 1), (2, 0, 1), (3, 0, 0)])

    def test_a_pattern_makes_collectives_of_a_users_kernels(self):
        training = Training(8, gemm=slow_on(1, 8000, 5000), collective="my_sum", is_named=False)
        run = training.write(self.tmp / "run")
        self.assertEqual(self.show(run, "--view", "causes"), [])
        self.assertEqual(waits_of(self.show(run, "--view", "causes", "--collective", "my_*")),
                         training.waits)

    def test_a_straggler_that_is_not_read_is_not_denied(self):
        run = Training(5, load=slow_on(3, 3000, 100)).write(self.tmp / "run")
        self.assertIn("mostly for ranks that the selection leaves out",
                      self.screen(run, "--ranks", "0-2"))
        self.assertNotIn("The files hold", self.screen(run))
        (run / "rank3.json").unlink()
        self.summarize(run)
        self.assertIn("The files hold 3 of the run's 4 ranks", self.screen("run.h5"))

    def test_the_totals_of_a_cut_rank_are_not_compared(self):
        run = Training(5, load=slow_on(3, 3000, 100)).write(self.tmp / "run")
        text = (run / "rank3.json").read_text()
        (run / "rank3.json").write_text(text[:len(text) // 2])
        self.assertNotIn("on the other ranks", self.findings(run)["straggler"]["text"])

    def test_every_view_is_the_same_on_several_processes(self):
        run = Training(5, load=slow_on(3, 3000, 100)).write(self.tmp / "run")
        for view in ("gpu", "launches", "stragglers", "steps"):
            self.assertEqual(self.show(run, "--view", view, processes=2),
                             self.show(run, "--view", view))

    def test_chosen_ranks_keep_only_their_rows(self):
        self.summarize(Training(9).write(self.tmp / "run"))
        for view in ("gpu", "stragglers", "steps"):
            rows = self.show("run.h5", "--view", view, "--ranks", "1,3")
            self.assertEqual({row["rank"] for row in rows}, {1, 3})

    def test_streams_without_events_for_their_work_are_known_by_the_names_of_their_calls(self):
        training = Training(14, gemm=slow_on(1, 8000, 5000))
        self.rankfold("convert", training.write(self.tmp / "run"), "--to", "otf2", "-o", "otf2")
        self.assertEqual(waits_of(self.show("otf2", "--view", "causes")), training.waits)
        self.assertEqual([row | {"starved": 0} for row in self.show("run", "--view", "gpu")],
                         self.show("otf2", "--view", "gpu"))

    def test_selections_keep_the_tables_true(self):
        run = Training(15, gemm=slow_on(1, 8000, 5000)).write(self.tmp / "run")
        whole, folded = (self.show(run, "--view", "launches", *words)
                         for words in ([], ["--fold", "aten::mm"]))
        self.assertEqual([row["seconds"] for row in folded], [row["seconds"] for row in whole])
        self.assertEqual(folded[0]["name"], "ProfilerStep* => aten::mm")
        summary = self.summarize(run, "--time", "10ms:40ms")
        self.assertEqual({row["step"] for row in summary.rows("steps")}, {5, 6})
        self.assert_close({0: list(summary["gpu/span"])}, {0: [0.03] * 4})
        self.assertIn("Rank 1 is the last", summary.stdout)
        self.rankfold("show", run, "--view", "gpu", "--under", "aten::mm", status=1)
        below = self.show(run, "--view", "launches", "--under", "aten::mm")
        self.assertEqual([row["seconds"] for row in below], [whole[0]["seconds"]])

    def test_what_needs_all_dependencies_is_refused(self):
        run = Training(10).write(self.tmp / "run")
        self.assertIn("GPUs", self.rankfold("predict", run, "--scale", "gemm:0.5", status=1).stderr)
        done = self.rankfold("show", run, "--view", "critical-path", status=1)
        self.assertIn("GPUs", done.stderr)


class Steps(GpuCase):
    def test_profiler_steps_keep_their_numbers(self):
        run = Training(11, steps=3).write(self.tmp / "run")
        rows = self.show(run, "--view", "steps")
        self.assertEqual([(row["rank"], row["step"]) for row in rows],
                         [(rank, step) for rank in range(4) for step in (3, 4, 5)])
        self.assertAlmostEqual(rows[1]["start"], rows[0]["seconds"])

    def test_slow_steps_and_drift_are_pointed_out_only_where_they_are(self):
        for name, gemm, slow, drifts in (
                ("even", lambda rank, step: 5000, [], False),
                ("spike", lambda rank, step: 9000 if (rank, step) == (1, 17) else 5000,
                 [20], False),
                ("drift", lambda rank, step: 2000 + 200 * step, [], True),
                ("both", lambda rank, step: 2000 + 200 * step + 4000 * (step == 5), [8], True)):
            with self.subTest(name):
                run = Training(12, 2, 30, gemm=gemm).write(self.tmp / name)
                lines = self.rankfold("show", run, "--view", "steps").stdout.splitlines()
                self.assertEqual([int(line.split()[0]) for line in lines if "slow" in line], slow)
                screen = self.screen(run)
                self.assertEqual(("slow: step" in screen, "drift from" in screen),
                                 (bool(slow), drifts))

    def test_slow_steps_are_found_among_few_and_when_they_are_frequent(self):
        for count, slow in ((3, [1]), (4, [1]), (12, [1, 4, 7, 10])):
            run = Training(12, 2, count, gemm=lambda _, step: 50_000 if step in slow else 5000)
            done = self.rankfold("show", run.write(self.tmp / f"run{count}"), "--view", "steps")
            self.assertEqual([int(line.split()[0]) - 3 for line in done.stdout.splitlines()
                              if "slow" in line], slow)

    def test_any_region_of_any_trace_can_be_the_step(self):
        trace = FIXTURES / "trace-8r-merged"
        [region] = [row for row in self.show(trace) if row["name"].startswith("MPI_Allreduce")]
        steps = self.summarize(trace, "--step", "MPI_Allreduce").rows("steps")
        self.assert_close({0: (len(steps), sum(row["seconds"] for row in steps))},
                          {0: (region["calls"], region["inclusive"])})
        for run, message in ((trace, "no region fits"), ("run.h5", "need a trace")):
            self.assertIn(message, self.rankfold("show", run, "--step", "x", status=1).stderr)


class Timeline(GpuCase):
    def convert(self, *words):
        done = self.rankfold("convert", "run", "--to", "chrome", "-o", "out.json", "-f", *words)
        self.assertNotIn("left out", done.stderr)
        return json.loads((self.tmp / "out.json").read_text())["traceEvents"]

    def setUp(self):
        super().setUp()
        Training(13, 2, 150).write(self.tmp / "run", ["a", "b"], [0, 70000])

    def test_the_hosts_are_aligned_unless_the_clocks_are_to_be_kept(self):
        for words, skew in (([], 0), (["--clocks", "keep"], 70000)):
            ends = {}
            for event in self.convert(*words):
                if event["ph"] == "E":
                    ends[event["pid"]] = max(ends.get(event["pid"], 0), event["ts"])
            self.assertEqual(max(ends.values()) - min(ends.values()), skew)

    def arrows(self, *words):
        """How often each pair of slices is joined by an arrow."""
        stacks, ends = {}, {}
        for event in self.convert(*words):
            stack = stacks.setdefault((event["pid"], event["tid"]), [])
            if event["ph"] == "B":
                stack.append(event["name"][:10])
            elif event["ph"] == "E":
                stack.pop()
            elif event["ph"] in "sf":
                ends.setdefault(event["id"], []).append(stack[-1])
        return Counter(tuple(names) for names in ends.values())

    def test_arrows_join_launches_and_kernels_and_go_with_their_calls(self):
        self.assertEqual(self.arrows(),
                         {("cudaLaunch", "gemm"): 300, ("cudaLaunch", "ncclDevKer"): 300})
        for cut in (["--exclude", "cudaLaunchKernel"], ["--min-duration", "10us"]):
            self.assertEqual(self.arrows(*cut), {("gemm",): 300, ("ncclDevKer",): 300})

    def test_perfetto_has_each_arrow_on_two_slices(self):
        self.rankfold("convert", "run", "--to", "perfetto", "-o", "out.pftrace")
        packets = map(decode, decode((self.tmp / "out.pftrace").read_bytes())[1])
        events = [decode(packet[11][0]) for packet in packets if 11 in packet]
        flows = Counter(event[47][0] for event in events if 47 in event and event[9] == [1])
        self.assertEqual(Counter(flows.values()), {2: 600})
        self.assertEqual(*(sum(event[9] == [kind] for event in events) for kind in (1, 2)))
