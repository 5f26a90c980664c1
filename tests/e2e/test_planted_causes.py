"""A cause planted in a hybrid or sampled run is the first finding. Balanced runs have none."""
import random

from made_runs import write_flat_run, write_profile
from support import Case
from test_efficiency import (APP, DIALECTS, IN_MPI, MAIN, SPINNING, START_UP, TEAM, write_samples,
                             write_threads)

KERNELS = ("advect", "diffuse", "project")


def hybrid_run(rng, dialect, cause=None):
    """Flat profiles of ranks that fork for each kernel, and meet in MPI at the end.

    Returns the threads' times, and the kind, region and rank of the finding that must lead.
    """
    timer, _, barrier, lock, _ = DIALECTS[dialect]
    ranks, team = rng.randrange(2, 6), rng.randrange(3, 7)
    rank, thread, kernel = rng.randrange(ranks), rng.randrange(team), rng.choice(KERNELS)
    threads = {(r, t): {name: rng.gauss(2, 0.02) for name in KERNELS} | {barrier: 0.01}
               for r in range(ranks) for t in range(team)}
    for (r, t), seconds in threads.items():
        if cause == "thread_imbalance" and (r, t) == (rank, thread):
            seconds[kernel] *= rng.uniform(2, 4)
        elif cause == "imbalance" and r == rank:
            seconds[kernel] *= 2.5
        elif cause == "lock":
            seconds[lock] = t
        elif cause == "barrier":
            seconds[barrier] = 3
    for r in range(ranks):
        members = [threads[r, t] for t in range(team)]
        longest = max(sum(seconds.values()) for seconds in members)
        serial = 4 if cause == "serial" else 0.05
        for seconds in members:
            seconds[barrier] += longest - sum(seconds.values())
            seconds["read_input" if seconds is members[0] else timer] = serial
    end = max(sum(threads[r, 0].values()) for r in range(ranks))
    for r in range(ranks):
        threads[r, 0]["MPI_Allreduce()"] = end - sum(threads[r, 0].values()) + 0.01
        threads[r, 0]["MPI_Init_thread()"] = rng.uniform(0, 9)
    named = {"serial": "read_input", "lock": lock[:25], "barrier": barrier[:25]}.get(cause, kernel)
    return threads, named, rank


def sampled_run(rng, ticks, cause=None):
    """Each thread's samples fall by chance. One rank or thread may have three times the work."""
    ranks, team = rng.randrange(2, 5), rng.randrange(2, 4) if cause != "imbalance" else 1
    rank, thread, kernel = rng.randrange(ranks), rng.randrange(team), rng.choice(KERNELS)
    threads = {}
    for r in range(ranks):
        for t in range(team):
            names = rng.choices(KERNELS, k=ticks)
            stacks = [(TEAM if t else MAIN) + [(name, APP)] for name in names]
            if cause and (r, t) == (rank, thread):
                stacks += [(TEAM if t else MAIN) + [(kernel, APP)]] * ticks
            elif cause:
                stacks += rng.choices(SPINNING if r == rank else IN_MPI,
                                      k=ticks * (r == rank or t == 0))
            starting = rng.choices(START_UP, k=rng.randrange(ticks) * (t == 0))
            threads[r, t] = starting + stacks + [IN_MPI[0]] * (t == 0)
    return threads, kernel, rank


class PlantedCase(Case):
    def findings(self, run, **options):
        return self.show(run, "--view", "findings", **options)

    def screen(self, run):
        return " ".join(self.rankfold("show", run).stdout.split())


class HybridProfiles(PlantedCase):
    def test_each_cause_leads_in_every_tool_s_names(self):
        for cause in ("thread_imbalance", "imbalance", "serial", "lock", "barrier"):
            for dialect in DIALECTS:
                threads, named, rank = hybrid_run(random.Random(cause + dialect), dialect, cause)
                found = self.findings(write_threads(self.tmp / (cause + dialect), threads))
                with self.subTest(cause=cause, dialect=dialect):
                    self.assertEqual([row["kind"] for row in found], [cause])
                    self.assertIn(named, found[0]["text"])
                    self.assertFalse(found[0]["predicted"])
                    if "imbalance" in cause:
                        self.assertEqual(found[0]["rank"], rank)

    def test_balanced_runs_have_no_finding_and_one_cluster(self):
        for seed, dialect in enumerate([*DIALECTS] * 2):
            threads = hybrid_run(random.Random(seed), dialect)[0]
            threads[0, 9] = {"[PTHREAD] progress_engine": 7}
            screen = self.screen(write_threads(self.tmp / f"run{seed}", threads))
            with self.subTest(seed=seed):
                self.assertNotIn("Findings", screen)
                self.assertIn("Even:", screen)
                self.assertIn("One cluster", screen)

    def test_the_same_on_several_processes(self):
        threads = hybrid_run(random.Random(1), "OPARI", "thread_imbalance")[0]
        run = write_threads(self.tmp / "run", threads)
        self.assertEqual(self.findings(run, processes=3), self.findings(run))

    def test_threads_with_different_tasks_of_equal_length(self):
        run = write_threads(self.tmp / "run", {(0, 0): {"produce": 5}, (0, 1): {"consume": 5},
                                               (0, 2): {"consume": 5}})
        self.assertEqual(self.findings(run), [])


class Samples(PlantedCase):
    def test_a_slow_rank_or_thread_leads(self):
        for seed, cause in enumerate(["imbalance", "thread_imbalance"] * 3):
            threads, kernel, rank = sampled_run(random.Random(seed), 300, cause)
            found = self.findings(write_samples(self.tmp / f"run{seed}", threads))[0]
            with self.subTest(seed=seed):
                self.assertEqual((found["kind"], found["rank"]), (cause, rank))
                self.assertIn(kernel, found["text"])

    def test_chance_gives_no_finding_and_no_cluster(self):
        for seed, ticks in enumerate([6, 12, 25, 50, 100, 200] * 2):
            threads = sampled_run(random.Random(seed), ticks)[0]
            screen = self.screen(write_samples(self.tmp / f"run{seed}", threads))
            with self.subTest(seed=seed):
                self.assertNotIn("Findings", screen)
                self.assertNotIn("Most uneven", screen)
                self.assertIn("One cluster", screen)

    def test_a_handful_is_no_imbalance(self):
        threads = sampled_run(random.Random(0), 8, "imbalance")[0]
        self.assertEqual(self.findings(write_samples(self.tmp / "run", threads)), [])


class Polling(PlantedCase):
    def run_with_loop(self, seconds_a_call):
        """Rank 0 works for longer, and meanwhile the others go round a loop."""
        for rank in range(4):
            work, polls = (9, 1) if rank == 0 else (3, round(6 / (seconds_a_call + 1e-6)))
            inner = {"MPI_Test()": polls, "is_ready": polls * seconds_a_call * 1e6}
            total = 1e6 * work + sum(inner.values())
            rows = {"main": (1, 2, 0, total), "solve": (1, 0, 1e6 * work, 1e6 * work),
                    "sweep": (1, 2 * polls, 0, sum(inner.values()))}
            rows |= {("main", name): rows[name] for name in ("solve", "sweep")}
            for name, micros in inner.items():
                rows[name] = rows["main", "sweep", name] = (polls, 0, micros, micros)
            write_profile(self.tmp / "run", rank, rows)
        return self.tmp / "run"

    def test_the_loop_is_pointed_out_after_its_cause(self):
        cause, loop = self.findings(self.run_with_loop(2e-6))
        self.assertRegex(cause["text"], "Rank 0 spends 3.0 times as long in solve")
        self.assertAlmostEqual(cause["seconds"], 4.5, 2)
        self.assertRegex(loop["text"], r"A loop in sweep polls with MPI_Test\(\).* 4.50 s, "
                                       r".* count 3.00 s as useful")

    def test_work_between_the_tests_is_no_polling(self):
        self.assertEqual(self.findings(self.run_with_loop(1e-3)), [])


class Wording(PlantedCase):
    def run_of(self, works):
        longest = max(sum(work.values()) for work in works)
        return write_flat_run(self.tmp / "run", [
            work | {"MPI_Barrier()": longest - sum(work.values()) + 0.01} for work in works])

    def test_a_ratio_is_to_the_ranks_that_run_the_region(self):
        screen = self.screen(self.run_of([{"io": 6}, {"io": 2}, {"io": 2}, {"a": 2}, {"a": 2}]))
        self.assertIn("up to 3.20 s Rank 0 spends 3.0 times as long in io as the others that run "
                      "it (6.00 s against 2.00 s; 2 more do not run it).", screen)

    def test_a_region_that_the_others_lack(self):
        found, = self.findings(self.run_of([{"io": 6, "a": 2}, {"a": 2}, {"a": 2}]))
        self.assertEqual(found["text"], "Rank 0 spends 6.00 s in io (the others do not run it).")

    def test_the_generic_finding_comes_last_and_counts_the_rest(self):
        ranks = [{"work": 1, "MPI_Alltoall()": 9}] * 3 + [{"work": 2, "MPI_Alltoall()": 8}]
        found = self.findings(write_flat_run(self.tmp / "run", ranks))
        self.assertEqual([(row["kind"], round(row["seconds"], 6)) for row in found],
                         [("imbalance", 0.75), ("communication", 8)])

    def test_a_narrow_table_keeps_each_number_with_its_name(self):
        first, second = "solve_" + "x" * 34, "smooth_" + "y" * 33
        ranks = [{first: 9, second: 1} if rank % 3 else {first: 2, second: 6} for rank in range(60)]
        screen = self.screen(write_flat_run(self.tmp / "run", ranks))
        self.assertIn(f"{first} 9.00 s vs 2.00 s; {second} 1.00 s vs 6.00 s", screen)
