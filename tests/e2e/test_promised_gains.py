"""A trace's findings name the root of the waiting, and promise what the changed program gains."""
import json
import random

from simulated_programs import THREADS, Program
from support import Case


class Planted(Program):
    """A program whose times, in milliseconds, are given. It can be run with other times."""

    def __init__(self, ranks, rounds, run_round):
        super().__init__(0, ranks, length=0)
        for rank in self.ranks:
            self.events[rank, 0].pop()
        for number in range(rounds):
            run_round(self, number)
        for rank in self.ranks:
            self.record((rank, 0), "leave", "main")
        self.seconds = (max(self.times()) - 1000) / 1e6

    def compute(self, name, times, caller=None):
        for rank, time in enumerate(times):
            if caller and time:
                self.record((rank, 0), "enter", caller)
            if time:
                self.call((rank, 0), name, round(1000 * time))
            if caller and time:
                self.record((rank, 0), "leave", caller)

    def pass_on(self, sender, receiver):
        sent = self.now[sender, 0]
        self.call((sender, 0), "MPI_Bsend", 0, first=[("mpi_send", receiver, "world", 0, 8)])
        self.call((receiver, 0), "MPI_Recv", 0, [sent], last=[("mpi_recv", sender, "world", 0, 8)])

    def meet(self):
        for rank in self.ranks[1:]:
            self.pass_on(rank, 0)
        for rank in self.ranks[1:]:
            self.pass_on(0, rank)

    def fork(self, kernel_times, holds_lock=0):
        """`kernel_times` gives a thread's time."""
        def work(places, name):
            for place in places:
                time = kernel_times(*place) if name == "kernel" else holds_lock
                self.call(place, name, round(1000 * time))

        self.work, self.rng.random = work, lambda: 0 if holds_lock else 1
        self.parallel()


def steps(**phases):
    def run_round(program, _):
        for name, times in phases.items():
            program.compute(name, times)
        program.meet()
    return Planted(4, 4, run_round)


def pipeline(transform):
    def run_round(program, _):
        program.compute("decode", [60])
        for rank in program.ranks:
            program.call((rank, 0), "transform", round(1000 * transform[rank]))
            if rank < 3:
                program.pass_on(rank, rank + 1)
    return Planted(4, 8, run_round)


class GainCase(Case):
    def findings(self, program, *words, name="run", **options):
        run = self.tmp / name
        return self.show(run if run.exists() else program.write(run), *words, "--view", "findings",
                         **options)

    def assert_promise(self, finding, kind, before, after):
        self.assertEqual((finding["kind"], finding["predicted"]), (kind, 1), finding["text"])
        self.assertAlmostEqual(finding["seconds"], before.seconds - after.seconds, 4)


class Ranks(GainCase):
    def test_the_gain_is_that_of_the_balanced_program(self):
        program = steps(solve=[40, 40, 120, 40])
        found = self.findings(program)[0]
        self.assert_promise(found, "imbalance", program, steps(solve=[60] * 4))
        self.assertRegex(found["text"], "^Rank 2 .* Called from main on rank 2, it is the root of")

    def test_a_bound_says_when_slow_ranks_may_take_turns(self):
        def in_turn(first, second):
            def run_round(program, _):
                for times in (first, second):
                    program.compute("solve", times)
                    program.meet()
            return Planted(4, 4, run_round)

        turns = in_turn([100, 20, 20, 20], [20, 20, 100, 20])
        found = self.findings(turns, "--no-waits", name="turns")[0]
        self.assertLess(found["seconds"], turns.seconds - in_turn([40] * 4, [40] * 4).seconds)
        self.assertRegex(found["text"], "^Ranks 0,2 .* More can be gained if ranks take turns")
        self.assertNotIn("take turns", self.findings(turns, name="turns")[0]["text"])

        together = steps(solve=[120, 40, 120, 40])
        found = self.findings(together, "--no-waits", name="together")[0]
        even = steps(solve=[80] * 4)
        self.assertAlmostEqual(found["seconds"], together.seconds - even.seconds, 4)
        self.assertNotIn("take turns", found["text"])

    def test_a_hidden_bottleneck_takes_over(self):
        solve, edge = [40, 40, 100, 40], [50, 10, 10, 10]
        program = steps(solve=solve, edge=edge)
        both, first, second = self.findings(program)[:3]
        self.assert_promise(both, "combined", program, steps(solve=[55] * 4, edge=[20] * 4))
        self.assertRegex(both["text"], r"solve \(slow on rank 2\) and edge \(slow on rank 0\)")
        self.assert_promise(first, "imbalance", program, steps(solve=[55] * 4, edge=edge))
        self.assertIn("Balancing it alone would lose 40.0 ms", second["text"])

    def test_where_balancing_loses_it_says_what_gains(self):
        times = [10, 90, 30, 30]
        program = pipeline(times)
        found, = (row for row in self.findings(program) if "in transform" in row["text"])
        self.assert_promise(found, "bottleneck", program, pipeline([time / 2 for time in times]))
        self.assertIn("would lose 70.0 ms; the gain is for halving its time", found["text"])

    def test_ranks_that_take_turns(self):
        def run_round(program, number):
            program.compute("solve", [90 if rank == number else 10 for rank in program.ranks])
            program.meet()

        program = Planted(4, 4, run_round)
        self.assert_promise(self.findings(program)[0], "root_cause", program, steps(solve=[30] * 4))

    def test_the_start_of_a_chain_is_named_by_its_caller(self):
        def run_round(program, _):
            program.compute("work", [20] * 5, "smooth")
            program.compute("work", [80], "refine")
            for rank in range(4):
                program.pass_on(rank, rank + 1)
            program.meet()

        found = self.findings(Planted(5, 3, run_round))[0]
        self.assertEqual(found["rank"], 0)
        self.assertIn("work under refine on rank 0 is the root of 960 ms of waiting, 75% of it "
                      "passed on through others", found["text"])

    def test_a_balanced_region_in_another_is_not_balanced_twice(self):
        def program(inner, own):
            def run_round(planted, _):
                planted.compute("inner", inner, caller="outer")
                planted.compute("outer", own)
                planted.meet()
            return Planted(3, 2, run_round)

        run = program([90, 30, 30], [10, 40, 10]).write(self.tmp / "run")
        for words, even in ((["--balance", "inner"], program([50] * 3, [20] * 3)),
                            (["--balance", "inner", "--scale", "outer:0.5"],
                             program([25] * 3, [10] * 3))):
            done = self.rankfold("predict", run, "--balance", "outer", *words, "--format", "json")
            self.assertAlmostEqual(json.loads(done.stdout)[0]["predicted"], even.seconds, 4)
        run = program([90, 60, 0], [10] * 3).write(self.tmp / "few")
        done = self.rankfold("predict", run, "--balance", "outer", "--balance", "inner", "--format",
                             "json", processes=2)
        self.assertAlmostEqual(json.loads(done.stdout)[0]["predicted"], 2 * 0.06, 4)

    def test_a_path_that_a_correction_has_emptied_is_no_finding(self):
        self.rankfold("summarize", steps(tiny=[4, 0.001, 0.001, 0.001]).write(self.tmp / "run"),
                      "-o", "run.h5")
        found = self.show("run.h5", "--overhead", "4ms,4ms", "--view", "findings")
        self.assertEqual([row for row in found if row["seconds"] == 0], [])

    def test_gains_outlive_the_trace_unless_the_run_is_changed(self):
        program = steps(solve=[40, 40, 100, 40], edge=[50, 10, 10, 10])
        wanted = self.findings(program)
        self.assertEqual(self.findings(program, processes=3), wanted)
        first = self.summarize(self.tmp / "run", output="first.h5")
        second = self.summarize(first.path, output="second.h5", processes=2)
        self.assertEqual(self.findings(program, name="second.h5"), wanted)
        self.assertNotIn("up to", second.stdout)
        for name, *words in (("run", "--no-waits"), ("first.h5", "--ranks", "0-2"),
                             ("first.h5", "--overhead", "1us")):
            found = self.findings(program, *words, name=name)
            self.assertEqual({row["predicted"] for row in found}, {0}, words)
            self.assertIn("up to", self.rankfold("show", self.tmp / name, *words).stdout)


class Threads(GainCase):
    def hybrid(self, seed, slow=1, serial=0.1, holds_lock=0, shift=0):
        rng = random.Random(seed)
        ranks = rng.randrange(2, 4)
        self.culprit = rng.randrange(ranks), rng.randrange(THREADS)

        def run_round(program, _):
            program.compute("setup", [serial] * ranks)
            program.fork(lambda *place: shift + 30 * (slow if place == self.culprit else 1),
                         holds_lock)
            program.meet()
        return Planted(ranks, 3, run_round)

    def test_a_slow_worker_is_named_and_not_the_barrier(self):
        for seed in range(3):
            program = self.hybrid(seed, slow=4)
            found = self.findings(program, name=f"run{seed}")[0]
            even = self.hybrid(seed, shift=90 / len(program.ranks) / THREADS)
            self.assert_promise(found, "thread_imbalance", program, even)
            self.assertRegex(found["text"],
                             "^Thread {1} of rank {0} .* in kernel".format(*self.culprit))

    def test_a_gain_that_needs_both_levels_says_so(self):
        def program(time_of):
            def run_round(planted, _):
                planted.fork(time_of)
                planted.meet()
            return Planted(2, 3, run_round)

        both = program(lambda rank, thread: 30 + 15 * rank + 45 * (thread == 1))
        even = program(lambda *_: 30 + 7.5 + 45 / THREADS)
        for words in ([], ["--no-waits"]):
            found = self.findings(both, *words)[0]
            self.assertAlmostEqual(found["seconds"], both.seconds - even.seconds, 4)
            self.assertIn("balancing it over all threads of all ranks", found["text"])
        threads_alone = program(lambda _, thread: 30 + 45 * (thread == 1))
        self.assertNotIn("all ranks", self.findings(threads_alone, name="threads")[0]["text"])

    def test_a_bound_says_when_slow_threads_may_take_turns(self):
        def text(name, *phases):
            def run_round(planted, _):
                for slow in phases:
                    planted.fork(lambda *place, slow=slow: 120 if place in slow else 30)
                    planted.meet()
            return self.findings(Planted(2, 3, run_round), "--no-waits", name=name)[0]["text"]

        self.assertIn("threads take turns", text("threads", [(0, 1), (1, 1)], [(0, 2), (1, 2)]))
        self.assertIn("take turns", text("ranks", [(0, 1)], [(1, 1)]))
        self.assertNotIn("take turns", text("together", [(0, 1), (0, 2), (1, 1), (1, 2)]))

    def test_a_serial_phase(self):
        program = self.hybrid(1, serial=45)
        found, = self.findings(program)
        self.assert_promise(found, "serial", program, self.hybrid(1, serial=45 / THREADS))
        self.assertIn("setup under main", found["text"])

    def test_a_lock(self):
        found = self.findings(self.hybrid(1, holds_lock=20))[0]
        self.assertEqual((found["kind"], found["predicted"]), ("lock", 1))
        self.assertAlmostEqual(found["seconds"], 3 * 0.04)

    def test_a_balanced_run_has_no_finding(self):
        for seed in range(3):
            self.assertEqual(self.findings(self.hybrid(seed, slow=1.02), name=f"run{seed}"), [])
