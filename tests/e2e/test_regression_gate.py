"""Seeded runs with a planted regression, or with a change that only looks like one."""
import json
import random

from made_runs import write_flat_run, write_profile
from support import FIXTURES, Case
from test_store import InWorkTree

SEEDS = range(3)
PERIOD = 1_000_000  # nanoseconds


def program(rng):
    return {f"f{i}": rng.uniform(2, 4) for i in range(6)}


def scaled(seconds, factor, only=None):
    return {name: s * factor if only in (None, name) else s for name, s in seconds.items()}


class Gate(Case):
    def setUp(self):
        super().setUp()
        self.run_count = 0

    def folder(self):
        self.run_count += 1
        return self.tmp / f"run{self.run_count}"

    def flat(self, *ranks):
        return write_flat_run(self.folder(), ranks)

    def threaded(self, *threads, ranks=2):
        """The threads of each rank. A worker's timer is open for as long as the first thread's."""
        folder = self.folder()
        life = sum(threads[0].values())
        for rank in range(ranks):
            for thread, seconds in enumerate(threads):
                rows = {name: (1, 0, 1e6 * s, 1e6 * s) for name, s in seconds.items()}
                idle = max(life - sum(seconds.values()), 0)
                rows[".TAU application"] = (1, 1, 1e6 * idle, 1e6 * (idle + sum(seconds.values())))
                write_profile(folder, rank, rows, thread)
        return folder

    def sampled(self, *threads, rank=0, folder=None, gap=1):
        """Each thread maps (function, module) to its samples, which are `gap` periods apart."""
        folder = folder or self.folder()
        folder.mkdir(exist_ok=True)
        with open(folder / f"perf.{rank}.txt", "w") as out:
            for tid, counts in enumerate(threads, 7):
                frames = [frame for frame, count in counts.items() for _ in range(count)]
                for at, (name, module) in enumerate(frames):
                    time = 1 + at * gap * PERIOD / 1e9
                    out.write(f"app 7/{tid} {time:.6f}: {PERIOD} cpu-clock:\n"
                              f"\t400 {name} ({module})\n\n")
        return folder

    def check(self, old, new, status, *words, **options):
        done = self.rankfold("diff", old, new, "--check", "--format", "json", *words, status=status,
                             **options)
        self.message = done.stderr
        return json.loads(done.stdout)

    def assert_slower(self, old, new, name, **options):
        rows = self.check(old, new, 3, **options)
        self.assertEqual([row["name"] for row in rows if row["regression"]], [name])
        self.assertIn(f"regression: {name}", self.message)
        return rows

    def assert_all_same(self, old, new):
        self.assertEqual({row["verdict"] for row in self.check(old, new, 0)}, {"same"})


class Names(Gate):
    def test_a_function_is_found_at_another_line_and_in_another_directory(self):
        notations = ["void {}() C [{{{}}} {{{},1}}-{{999,1}}]", "!$omp {} @{}:{}", "{} ({}:{})",
                     "{} (loop body) [OpenMP location: file:{} <{}, 999>]"]
        for seed, notation in enumerate(notations):
            rng = random.Random(seed)
            # Namesakes: in two files, in two directories, and at lines ten apart.
            places = [("f", "a.c", 10), ("f", "b.c", 10), ("f", "io/a.c", 10), ("g", "a.c", 20),
                      ("g", "a.c", 30), ("g", "a.c", 40)]
            seconds = dict(zip(places, [1, 2, 3, 4, 5, 6]))
            culprit = rng.choice(places[:3])

            def build(values, root, shift):
                return self.flat({notation.format(name, f"{root}/{file}", line + shift): s
                                  for (name, file, line), s in values.items()})

            old = build(seconds, "/ci/1", 0)
            for root, shift in [("/ci/1", 10), ("/home/other/2", 0), ("/ci/2", rng.randint(1, 30))]:
                with self.subTest(notation=notation, root=root, shift=shift):
                    self.assert_all_same(old, build(seconds, root, shift))
                    self.assert_slower(old, build(scaled(seconds, 1.4, culprit), root, shift),
                                       notation.format("f", f"/ci/1/{culprit[1]}", 10))

    def test_namesakes_with_a_path_alone_move_too(self):
        self.assert_slower(self.flat({"f [/1/a.c]": 1, "f [/1/b.c]": 20}),
                           self.flat({"f [/2/a.c]": 1.5, "f [/2/b.c]": 20}), "f [/1/a.c]")

    def test_tools_spell_mpi_calls_differently(self):
        old = self.flat({"MPI_Wait": 1, "f(int)": 5, "f()": 9})
        for name in ("MPI_Wait()", "MPI_Wait() C"):
            self.assert_slower(old, self.flat({name: 1.5, "f(int)": 5, "f()": 9}), "MPI_Wait")

    def test_binaries_may_move_but_libraries_keep_their_namesakes_apart(self):
        def build(root, program, library, count):
            return self.sampled({("main", f"{root}/{program}"): 3000,
                                 ("init", f"{root}/liba.so.1"): count,
                                 ("init", f"{root}/{library}"): 200})

        old = build("/1", "app", "libb.so.1", 100)
        self.assert_all_same(old, build("/2", "app-new", "libb.so.2", 100))
        self.assert_slower(old, build("/2", "app", "libb.so.1", 200), "init")
        rows = self.check(old, build("/2", "app", "libc.so.1", 100), 0)
        self.assertEqual({row["module"]: row["verdict"] for row in rows if row["name"] == "init"},
                         {"/1/liba.so.1": "same", "/1/libb.so.1": "vanished",
                          "/2/libc.so.1": "new"})

    def test_much_unmatched_time_is_pointed_out(self):
        old, new = self.flat({"a": 3, "b": 7}), self.flat({"x": 3, "b": 7})
        self.check(old, new, 0)
        self.assertIn("30% of the total before and 30% after", self.message)
        self.assertIn("Unmatched: 30%", self.rankfold("diff", old, new).stdout)
        self.assertNotIn("Unmatched", self.rankfold("diff", old, old).stdout)

    def test_the_unmatched_share_includes_regions_with_few_samples(self):
        old = self.sampled({("a", "/app"): 600})
        new = self.sampled({("x", "/app"): 300} | {(f"y{i}", "/app"): 1 for i in range(300)})
        self.assertIn("100% of the total before and 100% after",
                      self.rankfold("diff", old, new).stdout)

    def test_scaling_follows_a_function_through_builds(self):
        runs = [self.flat(*[{f"f [{{/b{p}/a.c}} {{{p},1}}]": p}] * p) for p in (1, 2, 4, 8)]
        rows = json.loads(self.rankfold("scaling", *runs, "--format", "json").stdout)
        self.assertEqual([row["term"] for row in rows], ["p"])


class Ranks(Gate):
    def test_one_slow_rank_is_found_though_the_mean_barely_moves(self):
        for seed in SEEDS:
            rng = random.Random(seed)
            seconds = program(rng)
            culprit = rng.choice(list(seconds))
            ranks = [seconds] * 24
            old = self.flat(*ranks)
            ranks[rng.randrange(24)] = scaled(seconds, 3, culprit)
            new = self.summarize(self.flat(*ranks), output=f"{seed}.h5").path
            row = self.assert_slower(old, new, culprit, processes=1 + seed % 2)[0]
            self.assertEqual(row["reason"], "on the slowest rank")
            self.assertAlmostEqual(row["slowest_after"], 3 * seconds[culprit])

    def test_another_rank_may_be_the_slow_one(self):
        usual, slow = {"f": 1, "g": 1}, {"f": 5, "g": 1}
        self.assert_all_same(self.flat(slow, usual, usual), self.flat(usual, usual, slow))

    def test_time_off_the_processor_counts_unless_it_always_prevailed(self):
        runs = {gap: self.sampled({("f", "/app"): 200}, gap=gap) for gap in (1, 10, 20)}
        self.check(runs[1], runs[10], 3)
        self.assertIn("the elapsed time went from", self.message)
        self.check(runs[10], runs[20], 0)


class Threads(Gate):
    def test_idle_and_helper_threads_neither_alarm_nor_hide(self):
        for seed in SEEDS:
            rng = random.Random(seed)
            seconds = program(rng)
            culprit = rng.choice(list(seconds))
            others = [{}] * rng.randint(1, 6) + [{"MPI_Iprobe()": 30}, {culprit: 0.001}]
            alone, crowded = self.threaded(seconds), self.threaded(seconds, *others)
            self.check(alone, crowded, 0)
            self.check(crowded, alone, 0)
            for old in (alone, crowded):
                new = self.threaded(scaled(seconds, 1.2, culprit), *others)
                self.assert_slower(old, new, culprit)

    def test_more_threads_that_finish_sooner_are_no_regression(self):
        for seed in SEEDS:
            rng = random.Random(seed)
            seconds = program(rng)

            def team(size, serial=1):
                work = scaled(seconds, (1 + 0.05 * size) / size)
                work["OpenMP_Implicit_Barrier"] = 0.05 * (size - 1)
                return self.threaded({"read": serial, "MPI_Wait()": 0.1 * size, **work},
                                     *[work] * (size - 1))

            few, many = rng.choice([1, 2]), rng.choice([4, 8])
            self.check(team(few), team(many), 0)
            self.check(team(many), team(few), 3)
            self.assert_slower(team(few), team(many, serial=2), "read")

    def test_one_slow_worker_is_found(self):
        work = {"f": 4}
        old = self.threaded({**work, "OpenMP_Implicit_Barrier": 0.1}, *[work] * 15)
        new = self.threaded({**work, "OpenMP_Implicit_Barrier": 4.1}, *[work] * 14, {"f": 8})
        self.assertIn("f", [row["name"] for row in self.check(old, new, 3) if row["regression"]])


class Samples(Gate):
    def test_a_handful_is_no_evidence_but_many_are(self):
        def run(count):
            return self.sampled({("f", "/app"): count, ("g", "/app"): 500})

        for old, new, reason in [(2, 12, "too few samples"), (40, 50, "within sampling noise")]:
            row = self.check(run(old), run(new), 0)[0]
            self.assertEqual((row["name"], row["verdict"], row["reason"]), ("f", "same", reason))
        self.assert_slower(run(30), run(60), "f")

    def test_no_growth_model_rests_on_a_handful(self):
        runs = []
        for p, few in [(1, 1), (2, 3), (3, 8), (4, 16)]:
            runs.append(self.folder())
            counts = {"few": few, "many": 100 * p}
            for rank in range(p):
                self.sampled({(name, "/app"): n * (name != "few" or rank == 0)
                              for name, n in counts.items()}, rank=rank, folder=runs[-1])
        rows = json.loads(self.rankfold("scaling", *runs, "--format", "json").stdout)
        rows = {row["name"]: row for row in rows}
        self.assertEqual(rows["many"]["term"], "p")
        self.assertEqual((rows["few"]["fit"], rows["few"]["predicted"]), ("too few samples", None))


class Verdicts(Gate):
    def test_one_very_slow_run_does_not_hide_that_all_are_slower(self):
        def runs(*times):
            return [self.flat({"solve": s, "rest": 1 + 0.01 * i}) for i, s in enumerate(times)]

        old = runs(1, 1.04, 1.02, 1.01, 1.03)
        self.rankfold("diff", *old, "vs", *runs(2, 2.02, 2.01, 1.99, 12), "--check", status=3)
        self.rankfold("diff", *old[:3], "vs", *runs(3, 5, 20), "--check", status=3)
        self.rankfold("diff", *old, "vs", *runs(1.02, 1.04, 1.03, 1.05, 12), "--check")

    def test_ranks_that_end_their_work_sooner_may_wait_for_longer(self):
        def run(solve, wait):
            folder = self.folder()
            for rank, (work, idle) in enumerate([(10, wait - 10 + solve)] + [(solve, wait)] * 3):
                times = {("main", "solve"): (work, work), ("main", "sync"): (0, idle),
                         ("main", "sync", "MPI_Barrier()"): (idle, idle)}
                times.update({path[-1]: pair for path, pair in times.items()},
                             main=(0, work + idle))
                write_profile(folder, rank, {name: (1, 0, 1e6 * own, 1e6 * whole)
                                             for name, (own, whole) in times.items()})
            return folder

        old = run(8, 2.1)
        self.check(old, run(4, 6.1), 0)
        self.assert_slower(old, run(8, 3.1), "MPI_Barrier()")

    def test_mpi_that_makes_the_run_longer_is_not_excused_by_faster_work(self):
        self.assert_slower(self.flat({"solve": 10, "MPI_File_write_all()": 1}),
                           self.flat({"solve": 8.9, "MPI_File_write_all()": 3}),
                           "MPI_File_write_all()")

    def test_a_system_call_that_mpi_waits_in_is_waiting_too(self):
        for name, solve in (("old", 800), ("new", 400)):
            (self.tmp / f"{name}.folded").write_text(
                f"main;solve {solve}\nmain;MPI_Barrier;sched_yield {1000 - solve}\n")
        self.check("old.folded", "new.folded", 0)

    def test_scaling_names_a_region_that_grows_on_one_rank(self):
        def screen(io_of):
            runs = [self.flat(*[{"solve": 64 / p, "io": io_of(p, rank)} for rank in range(p)])
                    for p in (2, 4, 8, 16)]
            return self.rankfold("scaling", *runs, "--predict", 100).stdout

        self.assertIn("slowest rank that will have 10.0 s in io (0.1 * p",
                      screen(lambda p, rank: 0.1 * p * (rank == 0)))
        self.assertNotIn("slowest", screen(lambda p, rank: 0.1 * p))


class Ratios(Case):
    def test_only_a_ratio_that_is_a_cost_can_regress(self):
        old = FIXTURES / "likwid-formatter/marker.csv"
        lines = [line.split(",") for line in old.read_text().splitlines()]
        ratios = {"CPI": (3, "slower"), "Branch rate": (0, "higher")}
        for cells in lines:
            if cells[0].startswith(tuple(ratios)):
                cells[1:] = [cell and str(2 * float(cell)) for cell in cells[1:]]
        (self.tmp / "new.csv").write_text("".join(",".join(cells) + "\n" for cells in lines))
        for metric, (status, verdict) in ratios.items():
            done = self.rankfold("diff", old, "new.csv", "--metric", metric, "--check",
                                 "--format", "json", status=status)
            self.assertEqual(json.loads(done.stdout)[0]["verdict"], verdict)


class Growth(Gate):
    def test_runs_with_names_of_their_own_take_little_memory(self):
        runs = [self.flat(*[{f"f{run}_{i}": 1 for i in range(100)}] * (1 + run % 4))
                for run in range(200)]
        usual = self.peak_megabytes("diff", *runs[:2])
        # A value for each run and name would take 200 MB.
        for words in (["diff", *runs[:100], "vs", *runs[100:]], ["scaling", *runs]):
            self.assertLess(self.peak_megabytes(*words), usual + 100)


class Store(InWorkTree):
    def test_check_and_log_follow_a_function_to_another_line(self):
        for line, seconds in [(10, 1), (11, 1.4)]:
            self.commit(f"line {line}")
            name = f"f() [{{a.c}} {{{line},1}}]"
            self.store("add", write_flat_run(self.tmp / str(line), [{name: seconds, "g": 20}]),
                       "--label", "run")
        self.store("check", status=3)
        for region in (name, "f"):
            self.assertEqual([row["exclusive"] for row in self.table("log", "--region", region)],
                             [1.4, 1])
