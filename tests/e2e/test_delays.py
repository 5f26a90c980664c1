"""Waits of OpenMP threads, the critical path across them, and who is to blame for any wait."""
from collections import Counter

from hybrid_runs import BARRIER, IMPLICIT, PARALLEL, HybridRun
from otf2_scripts import OPENMP, WORLD, call, forked, in_team, write_run
from support import FIXTURES, Case
from wait_support import Archive

TEAM = [[(0, 0), (0, 1)]]
INSIDE = f"main => {PARALLEL}"
NO_WAITING = ("critical_path", "omp_fork", "omp_management", "omp_idle", "mpi_unexamined",
              "mpi_wait_guessed", "mpi_latesender_wo", "mpi_rma_late_complete",
              "mpi_barrier_completion", "mpi_nxn_completion")


def ticks_of(summary, group, *prefixes):
    """(kind, rank, thread, path) -> milliseconds, of the kinds that start with a prefix."""
    paths, found = summary.labels("tree"), Counter()
    ranks, threads = summary["locations/rank"], summary["locations/thread"]
    for row in summary.rows(group):
        if row["kind"].startswith(prefixes or ""):
            where = row["location"]
            found[row["kind"], ranks[where], threads[where], paths[row["node"]]] += (
                row["seconds"] * 1e3)
    return found


def send(time, to):
    return call("MPI_Send", time, time + 1, [(time, "MpiSend", to, WORLD, 0, 8)])


def receive(enter, leave, source):
    return call("MPI_Recv", enter, leave, [(leave, "MpiRecv", source, WORLD, 0, 8)])


def pair(start, end, master, worker):
    """The steps of a team's two threads in one parallel region."""
    def member(inside):
        return in_team(1, start, end, call(PARALLEL, start, end, *inside))
    return forked(start, end, member(master)), member(worker)


class DelayCase(Case):
    def assert_ticks(self, got, wanted):
        for key in sorted(set(got) | set(wanted)):
            self.assertAlmostEqual(got.get(key, 0), wanted.get(key, 0), delta=1e-3, msg=key)

    def assert_adds_up(self, summary):
        waited = sum(ticks for key, ticks in ticks_of(summary, "waits").items()
                     if not key[0].startswith(NO_WAITING))
        charged = sum(ticks for key, ticks in ticks_of(summary, "delays").items()
                      if "ompidle" not in key[0])
        self.assertGreater(waited, 0)
        self.assertAlmostEqual(charged, waited, delta=0.01)

    def team_run(self, *regions, end=1000):
        master = call("main", 0, end, *(steps for steps, _ in regions))
        worker = [step for _, steps in regions for step in steps]
        return write_run(self.tmp / "run", {(0, 0): master, (0, 1): worker}, TEAM)


class RandomRuns(DelayCase):
    def test_results_equal_the_plain_model(self):
        for seed, ranks, threads, steps, processes in (
                (1, 3, 3, 60, 4), (2, 2, 4, 40, 3), (3, 7, 1, 900, 2), (4, 4, 2, 250, 1)):
            with self.subTest(seed=seed):
                run = HybridRun(seed, ranks, threads, steps)
                folder = write_run(self.tmp / f"run{seed}", run.scripts, run.teams)
                summary = self.summarize(folder, output=f"{seed}.h5")
                self.assert_ticks(
                    ticks_of(summary, "waits", "omp_", "mpi_wait_nxn", "mpi_latesender")
                    - ticks_of(summary, "waits", "mpi_latesender_wo"), run.waits)
                self.assert_ticks(ticks_of(summary, "delays"), run.delays)
                self.assert_adds_up(summary)
                path = ticks_of(summary, "waits", "critical_path")
                self.assert_ticks({key[1:]: ticks for key, ticks in path.items()
                                   if key[3][-2] == " "}, run.critical_work())
                if processes > 1:
                    self.assert_identical(summary, self.summarize(
                        folder, output=f"{seed}-parallel.h5", processes=processes))


class Threads(DelayCase):
    def test_tasks_in_a_barrier_are_no_waiting(self):
        def task(start, end, generation):
            return [(start, "ThreadTaskSwitch", 1, 0, generation), *call("task", start, end),
                    (end, "ThreadTaskSwitch", 1, 0, 0)]

        summary = self.summarize(self.team_run(pair(
            10, 501, [call("create", 10, 200), call(IMPLICIT, 200, 501)],
            [call(IMPLICIT, 10, 501, task(50, 150, 1), task(180, 500, 2))])))
        self.assert_ticks(ticks_of(summary, "waits", "omp_ibarrier"), {
            ("omp_ibarrier_wait", 0, 0, f"{INSIDE} => {IMPLICIT}"): 300,
            ("omp_ibarrier_wait", 0, 1, f"{INSIDE} => {IMPLICIT}"): 40 + 30})
        self.assert_adds_up(summary)
        blamed = ticks_of(summary, "delays", "delay_ompbarrier")
        self.assertEqual(max(blamed, key=blamed.get)[1:], (0, 1, f"{INSIDE} => {IMPLICIT} => task"))

    def test_barriers_are_paired_again_after_one_is_lost(self):
        summary = self.summarize(self.team_run(pair(
            10, 400, [call(BARRIER, 20, 101), call(BARRIER, 200, 231), call(BARRIER, 350, 351)],
            [call(BARRIER, 230, 231), call(BARRIER, 300, 351)])))
        self.assert_ticks(ticks_of(summary, "waits", "omp_ebarrier"), {
            ("omp_ebarrier_wait", 0, 0, f"{INSIDE} => {BARRIER}"): 30,
            ("omp_ebarrier_wait", 0, 1, f"{INSIDE} => {BARRIER}"): 50})

    def test_a_worker_that_lacks_the_first_region_meets_the_second_fork(self):
        first, _ = pair(10, 100, [], [])
        summary = self.summarize(self.team_run(
            (first, []), pair(500, 600, [call(IMPLICIT, 510, 600)], [call(IMPLICIT, 590, 600)])))
        self.assert_ticks(ticks_of(summary, "waits", "omp_fork", "omp_ibarrier"),
                          {("omp_ibarrier_wait", 0, 0, f"{INSIDE} => {IMPLICIT}"): 80})

    def test_a_nestable_lock_is_free_after_its_last_unset(self):
        def set_lock(enter, leave, order):
            return call("omp_set_nest_lock", enter, leave,
                        [(leave, "ThreadAcquireLock", OPENMP, 3, order)])

        def unset(time, order):
            return call("omp_unset_nest_lock", time, time,
                        [(time, "ThreadReleaseLock", OPENMP, 3, order)])

        summary = self.summarize(self.team_run(pair(
            10, 400, [set_lock(10, 11, 1), set_lock(20, 21, 1), unset(50, 1), unset(200, 1)],
            [set_lock(30, 201, 2), unset(300, 2)])))
        self.assert_ticks(ticks_of(summary, "waits", "omp_lock"), {
            ("omp_lock_contention_api", 0, 1, f"{INSIDE} => omp_set_nest_lock"): 170})

    def test_a_team_that_lacks_a_member_has_no_waits_made_up(self):
        master, _ = pair(10, 400, [call(IMPLICIT, 20, 400)], [])
        summary = self.summarize(self.team_run((master, [])))
        self.assertFalse(ticks_of(summary, "waits", "omp_ibarrier"))


class RootCauses(DelayCase):
    def relay(self):
        """Rank 0 is 100 ms late, and each of the three others waits for the one before it."""
        scripts = {(0, 0): call("main", 0, 200, call("refine", 0, 100), send(100, 1))}
        for rank in (1, 2, 3):
            scripts[rank, 0] = call("main", 0, 200, receive(0, 100, rank - 1),
                                    send(100, rank + 1) if rank < 3 else [])
        return write_run(self.tmp / "run", scripts)

    def test_a_delay_is_followed_through_a_chain_that_takes_no_time(self):
        summary = self.summarize(self.relay(), processes=2)
        self.assert_ticks(ticks_of(summary, "delays"), {
            ("delay_latesender", 0, 0, "main => refine"): 100,
            ("delay_latesender_longterm", 0, 0, "main => refine"): 200})
        cause, = summary.rows("delays/causes")
        self.assertEqual([cause[name] for name in ("direct", "indirect", "rank", "ranks")],
                         [0.1, 0.2, 0, 1])

    def test_the_view_is_the_same_from_the_summary(self):
        rows = self.show(self.relay(), "--view", "delays")
        self.assertEqual([(row["kind"], row["rank"], row["name"]) for row in rows],
                         [("delay_latesender_longterm", 0, "main => refine"),
                          ("delay_latesender", 0, "main => refine")])
        self.assertAlmostEqual(sum(row["percent"] for row in rows), 100)
        self.summarize(self.tmp / "run")
        self.assertEqual(self.show(self.tmp / "run.h5", "--view", "delays"), rows)

    def test_a_barrier_starts_the_intervals_of_its_members_alone(self):
        run = Archive(self.tmp / "run", 3)
        both = run.communicator("both", [0, 1])
        run.call(0, "early", 0, 30_000)
        for rank in (0, 1):
            run.collective(rank, "BARRIER", 30_000, 30_000, both)
        run.call(0, "late", 30_000, 40_000)
        for rank, enter in ((1, 30_000), (2, 0)):
            run.call(0, "MPI_Send", 40_000, 40_000, ("mpi_send", 40_000, rank, run.world, 0, 8))
            run.call(rank, "MPI_Recv", enter, 40_000, ("mpi_recv", 40_000, 0, run.world, 0, 8))
        run.trace.close()
        self.assert_ticks(ticks_of(self.summarize(self.tmp / "run"), "delays"), {
            ("delay_latesender", 0, 0, "early"): 30, ("delay_latesender", 0, 0, "late"): 10 + 10})

    def test_a_late_start_is_not_attributed(self):
        summary = self.summarize(write_run(self.tmp / "run", {
            (0, 0): call("main", 100, 200, send(100, 1)),
            (1, 0): call("main", 0, 200, receive(0, 101, 0))}))
        self.assert_ticks(ticks_of(summary, "delays"),
                          {("delay_unattributed", 0, 0, "main => MPI_Send"): 100})

    def test_a_send_outside_all_calls_loses_no_cost(self):
        summary = self.summarize(write_run(self.tmp / "run", {
            (0, 0): [(100, "MpiSend", 1, WORLD, 0, 8)],
            (1, 0): call("main", 0, 200, receive(0, 101, 0))}))
        self.assert_adds_up(summary)

    def test_waits_in_a_circle_end_and_add_up(self):
        folder = write_run(self.tmp / "run", {
            (rank, 0): call("main", 0, 900, *(
                steps for start in range(0, 800, 100) for steps in (
                    call("a", start, start + 5 + rank),
                    receive(start + 10, start + 50, (rank - 1) % 3),
                    send(start + 60, (rank + 1) % 3))))
            for rank in range(3)})
        summary = self.summarize(folder, "--clocks", "keep")
        self.assert_adds_up(summary)
        self.assertTrue(ticks_of(summary, "delays", "delay_unattributed"))
        self.assert_identical(summary, self.summarize(folder, "--clocks", "keep", output="3.h5",
                                                      processes=3))

    def test_costs_of_real_runs_add_up(self):
        for name in ("both-scorep-rma", "both-scorep-nested"):
            with self.subTest(name):
                self.assert_adds_up(self.summarize(FIXTURES / name, output=f"{name}.h5"))
