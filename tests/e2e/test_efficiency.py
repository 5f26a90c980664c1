"""POP's efficiencies of flat, hybrid and sampled runs, against planted times."""
import random
import shutil

import h5py
import numpy as np

from made_runs import write_flat_run, write_profile
from otf2_scripts import call, forked, in_team, write_run
from support import FIXTURES, Case

FACTORS = ("parallel", "load_balance", "communication")
PLACE = " [OpenMP location: file:/src/lock.c <3, 9>]"

# What each tool calls a worker's open timer, a loop, a barrier, a wait for a lock and its holding.
DIALECTS = {
    "Score-P": (None, "!$omp for @barrier.c:3", "!$omp implicit barrier @a.c:9",
                "!$omp critical @a.c:5", "!$omp critical sblock @a.c:6"),
    "OPARI": (".TAU application", "parallelfor (loop body)" + PLACE,
              "parallelfor (barrier enter/exit)" + PLACE, "critical (critical enter/exit)" + PLACE,
              "critical (critical begin/end)" + PLACE),
    "OMPT": ("OpenMP_Thread_Type_ompt_thread_worker", "OpenMP_Work_Loop barrier_step [{a.c} {3}]",
             "OpenMP_Sync_Region_Barrier_Implicit f [{a.c} {9}]", "OpenMP_Mutex_Waiting_Lock f",
             "OpenMP_Mutex_Acquired_Lock f"),
    "EZTrace": ("Working", "OpenMP Parallel", "OpenMP implicit barrier", "omp_set_lock", "update"),
}

LIBC, KERNEL, APP = "/lib/libc.so.6", "[kernel.kallsyms]", "/opt/app"
MAIN = [("main", APP)]
TEAM = [("start_thread", LIBC), ("gomp_thread_start", "/lib/libgomp.so.1")]
WORK = [[("solve._omp_fn.0", APP)], [("solve._omp_fn.0", APP), ("memcpy", LIBC)],
        [("solve._omp_fn.0", APP), ("asm_exc_page_fault", KERNEL)]]
IN_MPI = [MAIN + [("PMPI_Wait", "/lib/libmpi.so.40"), ("memcpy", LIBC)],
          [("[unknown]", "/lib/openmpi/mca_btl_vader.so")],
          [("[unknown]", "[unknown]"), ("__sched_yield", LIBC), ("schedule", KERNEL)],
          MAIN + [("MPIDI_progress", APP), ("poll_queue", APP)]]
SPINNING = [[("gomp_team_barrier_wait_end", "/lib/libgomp.so.1")],
            [("__kmp_join_barrier", "/lib/libomp.so"), ("__sched_yield", LIBC)]]
START_UP = [MAIN + [("PMPI_Init", "/lib/libmpi.so.40"), ("opal_init", "/lib/libopen-pal.so.40")],
            [("do_lookup_x", "/lib/ld-linux-x86-64.so.2"), ("strcmp", LIBC)]]
PROGRESS = [("start_thread", LIBC), ("[unknown]", "/lib/libevent_core.so"), ("read", LIBC)]


def factors_of(useful, runtime, prefix=""):
    values = np.mean(useful) / runtime, np.mean(useful) / max(useful), max(useful) / runtime
    return {prefix + name: value for name, value in zip(FACTORS, values)}


def hybrid_factors(useful, outside_mpi, runtime):
    whole, mpi = factors_of(useful, runtime), factors_of(outside_mpi, runtime, "mpi_")
    omp = {f"omp_{name}": whole[name] / mpi[f"mpi_{name}"] for name in FACTORS}
    return whole | mpi | omp | {"runtime": runtime, "threads": len(useful)}


def write_threads(folder, threads):
    """`threads` maps (rank, thread) to a dict from a region to its seconds."""
    for (rank, thread), seconds in threads.items():
        rows = {name: (1, 0, 1e6 * s, 1e6 * s) for name, s in seconds.items() if name}
        write_profile(folder, rank, rows, thread)
    return folder


def write_samples(folder, threads):
    """`threads` maps (rank, thread) to a stack for each millisecond, or None while off the CPU."""
    folder.mkdir()
    for (rank, thread), stacks in threads.items():
        with open(folder / f"perf.{rank}.txt", "a") as file:
            for tick, stack in enumerate(stacks):
                if stack:
                    pid, time = 100 * (rank + 1), 5 + tick / 1e3
                    file.write(f"app {pid}/{pid + thread} {time:.6f}: 1000000 cpu-clock:\n")
                    file.writelines(f"\t4005d0 {name} ({binary})\n" for name, binary in stack[::-1])
                    file.write("\n")
    return folder


class EfficiencyCase(Case):
    def assert_efficiency(self, run, wanted, slack=1e-8):
        row, = self.show(run, "--view", "efficiency")
        self.assert_close({name: row[name] for name in wanted}, wanted, slack)
        return row

    def screen(self, run):
        return " ".join(self.rankfold("show", run).stdout.split())


class Profiles(EfficiencyCase):
    def test_flat_mpi_without_start_and_end(self):
        run = write_flat_run(
            self.tmp / "run",
            [{"MPI_Init()": 9, "work": 5, "mpi_setup_grid": 3, "MPI_Recv()": 2},
             {"MPI_Init()": 1, "work": 4, "MPI Collective Sync": 6, "MPI_Finalize()": 5}])
        row = self.assert_efficiency(run, hybrid_factors([8, 4], [8, 4], 10) | {"mpi_mean": 4})
        self.assertIsNone(row["omp_barrier_mean"])
        self.assertNotIn("OpenMP", self.screen(run))
        self.assertRegex(self.rankfold("show", run, "--view", "efficiency").stdout,
                         r"75\.0% +load_balance\n(.*\n)*.*10\.0 s +runtime")

    def test_not_without_mpi_or_openmp(self):
        summary = self.summarize(FIXTURES / "openmdao1-sellar")
        self.assertNotIn("efficiency/row", summary.datasets)
        self.assertNotIn("efficiency", summary.stdout)

    def test_planted_times_in_every_tool_s_names(self):
        for seed, (tool, (timer, loop, barrier, lock, holding)) in enumerate(DIALECTS.items()):
            rng = random.Random(seed)
            threads, useful, outside_mpi = {}, [], []
            for rank in range(3):
                serial = rng.randrange(1, 9)
                for thread in range(rng.randrange(2, 5)):
                    work, waited = rng.randrange(5, 16), rng.randrange(1, 3)
                    threads[rank, thread] = {loop: work, holding: 1, lock: waited,
                                             barrier: 19 - work - waited}
                    threads[rank, thread] |= {timer: 17} if thread else {
                        "MPI_Init()": 7, "main": serial, "MPI_Allreduce()": 10 - serial}
                    useful.append(work + 1 + (0 if thread else serial))
                threads[rank, 7] = {".TAU application": 1, "[PTHREAD] progress_engine": 36}
                outside_mpi.append(20 + serial)
            shares = {
                f"omp_{kind}_mean": sum(t.get(name, 0) for t in threads.values()) / len(useful)
                for kind, name in (("barrier", barrier), ("lock", lock))}
            with self.subTest(tool):
                self.assert_efficiency(
                    write_threads(self.tmp / tool, threads),
                    hybrid_factors(useful, outside_mpi, 30) | shares
                    | {"idle_mean": 10 * (len(useful) - 3) / len(useful)})

    def test_openmp_alone(self):
        timer, loop, barrier, *_ = DIALECTS["OPARI"]
        run = write_threads(self.tmp / "run", {(0, 0): {timer: 2, loop: 4, barrier: 4},
                                               (0, 1): {timer: 2, loop: 8}})
        row = self.assert_efficiency(run, factors_of([6, 8], 10) | factors_of([6, 8], 10, "omp_"))
        self.assertIsNone(row["mpi_parallel"])
        self.assertIn("70% useful, 20% in OpenMP barriers, 10% idle.", self.screen(run))
        self.assertNotIn("MPI", self.screen(run))

    def test_threads_that_come_and_go_count_as_those_alive_at_once(self):
        threads = {(0, 0): {"main": 1, "pthread_join": 8, "MPI_Barrier()": 1}}
        threads |= {(0, thread): {"tile": 1} for thread in range(1, 17)}
        self.assert_efficiency(write_threads(self.tmp / "run", threads),
                               hybrid_factors([1, 8, 8], [9], 10))

    def test_the_program_s_code_below_an_mpi_region_is_useful(self):
        for rank in range(2):
            write_profile(self.tmp / "run", rank, {
                "MPI_Allreduce()": (1, 1, 4e6, 10e6), "my_sum": (1, 0, 6e6, 6e6),
                ("MPI_Allreduce()", "my_sum"): (1, 0, 6e6, 6e6)})
        self.assert_efficiency(self.tmp / "run", {"parallel": 0.6})

    def test_tau_s_samples_tell_what_an_open_timer_holds(self):
        def write(thread, samples):
            root, context = ".TAU application", "[CONTEXT] .TAU application"
            rows = [(root, 1e7, 1e7, "TAU_USER"), (context, 0, 1e7, "TAU_SAMPLE_CONTEXT"),
                    (f"{root} => {context}", 0, 1e7, "TAU_SAMPLE_CONTEXT|TAU_CALLPATH")]
            for name, s in samples.items():
                rows += [(f"[SAMPLE] {name}", 1e6 * s, 1e6 * s, "TAU_SAMPLE"),
                         (f"{root} => {context} => [SAMPLE] {name}", 1e6 * s, 1e6 * s,
                          "TAU_SAMPLE|TAU_CALLPATH")]
            lines = [f'"{name}" 1 0 {own} {whole} 0 GROUP="{group}" '
                     for name, own, whole, group in rows]
            (self.tmp / f"profile.0.0.{thread}").write_text("\n".join([
                f"{len(rows)} templated_functions_MULTI_TIME", "# Name Calls Subrs Excl Incl",
                *lines, "0 aggregates\n"]))

        spin = "UNRESOLVED /lib/libgomp.so.1"
        write(0, {"solve [{a.c} {3}]": 6, spin: 1, "UNRESOLVED /lib/libmpi.so.40": 3})
        write(1, {"solve [{a.c} {3}]": 4, spin: 6})
        self.assert_efficiency(self.tmp, hybrid_factors([6, 4], [7], 10))


class Traces(EfficiencyCase):
    def test_planted_teams(self):
        rng = random.Random(5)
        scripts, useful, outside_mpi = {}, [], []
        for rank in range(2):
            fork = rng.randrange(110, 200)
            for thread in range(3):
                work = rng.randrange(50, 300)
                team = in_team(rank + 1, fork, fork + 300, call(
                    "!$omp parallel", fork, fork + 300,
                    call("!$omp implicit barrier", fork + work, fork + 300)))
                scripts[rank, thread] = team if thread else call(
                    "main", 0, 600, call("MPI_Init", 0, 100), forked(fork, fork + 300, team),
                    call("MPI_Barrier", fork + 300, 600))
                useful.append((work + (0 if thread else fork - 100)) / 1e3)
            outside_mpi.append((fork + 200) / 1e3)
        run = self.tmp / "run"
        write_run(run, scripts, [[(rank, thread) for thread in range(3)] for rank in range(2)])
        wanted = hybrid_factors(useful, outside_mpi, 0.5)
        self.assert_efficiency(run, wanted)
        self.assertRegex(self.screen(run), f"MPI {100 * wanted['mpi_parallel']:.0f}% = .*; "
                                           f"OpenMP {100 * wanted['omp_parallel']:.0f}% = ")
        self.rankfold("report", run, "-o", "run.html")
        self.assertIn("in OpenMP barriers", (self.tmp / "run.html").read_text())

    def test_roles_outlast_a_summary_and_cube_and_names_do_without_them(self):
        summary = self.summarize(FIXTURES / "both-scorep-nested")
        wanted = {name: summary[f"efficiency/{name}"][0] for name in (*FACTORS, "omp_barrier_mean")}
        self.assertGreater(wanted["omp_barrier_mean"], 0.05)

        for lost in ("role", "name"):
            with self.subTest(lost), h5py.File(shutil.copy(summary.path, self.tmp / f"{lost}.h5"),
                                               "r+") as file:
                del file.attrs["analysis_revision"]
                column = file[f"regions/{lost}"]
                del column.attrs["checksums"]
                column[:] = ["" if lost == "role" else text.replace("barrier", "b")
                             for text in column.asstr()[:]]
            self.assert_efficiency(f"{lost}.h5", wanted)
        self.rankfold("convert", "name.h5", "--to", "cubex", "-o", "run.cubex")
        self.assert_efficiency("run.cubex", wanted, slack=1e-3)


class Samples(EfficiencyCase):
    def planted(self, seed, scale):
        """Three ranks of two threads and a helper, over 100 * `scale` ms after the start-up."""
        rng = random.Random(seed)
        threads, useful, outside_mpi = {}, [], []
        for rank in range(3):
            team = rng.randrange(60, 90) * scale
            for thread, above in enumerate((MAIN + [("GOMP_parallel", "/lib/libgomp.so.1")], TEAM)):
                work = rng.randrange(20, 60) * scale
                stacks = [above + rng.choice(WORK) for _ in range(work)]
                stacks += [above + rng.choice(SPINNING) for _ in range(team - work)]
                if thread == 0:
                    stacks = (rng.choices(START_UP, k=30) + stacks
                              + rng.choices(IN_MPI, k=100 * scale - team))
                threads[rank, thread] = stacks
                useful.append(work / 1e3)
            threads[rank, 2] = [PROGRESS, *[None] * 90 * scale, PROGRESS]
            outside_mpi.append(team / 1e3)
        run = write_samples(self.tmp / f"run{seed}", threads)
        return run, hybrid_factors(useful, outside_mpi, scale / 10)

    def test_planted_stacks(self):
        for seed in range(3):
            run, wanted = self.planted(seed, 4)
            self.assert_efficiency(run, wanted)
        self.assert_identical(self.summarize(run), self.summarize(run, output="3.h5", processes=3))

    def test_time_without_samples_is_no_work(self):
        work = MAIN + [("solve", APP)]
        run = write_samples(self.tmp / "run", {
            (rank, 0): [work] * count + [None] * (1000 - count) + [IN_MPI[0]]
            for rank, count in enumerate((300, 100))})
        self.assert_efficiency(run, factors_of([0.3, 0.1], 1) | {"samples": 400})
        self.assertIn("20% useful, 80% without samples.", self.screen(run))
        self.assertNotIn("x communication", self.screen(run))

    def test_a_handful_of_samples_gives_none(self):
        run = write_samples(self.tmp / "run", {
            (rank, 0): [MAIN] * count + [IN_MPI[0]] * 5 for rank, count in enumerate((12, 5, 7))})
        summary = self.summarize(run)
        self.assertNotIn("efficiency/row", summary.datasets)
        self.assertIn("Too few samples", summary.stdout)
        self.assertIn("Too few samples", self.screen(summary.path))
