"""Each sentence of the first screen holds, also beside the others and for a part of the run."""
import hpctoolkit_databases as hpctoolkit
import nsys_exports
from gpu_runs import Training
from support import DEMO, FIXTURES, Case
from tau_files import timer, write_rank
from test_promised_gains import Planted, pipeline, steps


class ScreenCase(Case):
    def screen(self, *words, command="show"):
        return " ".join(self.rankfold(command, *words).stdout.split())

    def profiles(self, **times):
        """For each region, its microseconds on each rank."""
        (self.tmp / "run").mkdir()
        for rank, own in enumerate(zip(*times.values())):
            rows = "".join(f'"{name}" 1 0 {time} {time} 0 GROUP="TAU_USER"\n'
                           for name, time in zip(times, own))
            (self.tmp / f"run/profile.{rank}.0.0").write_text(
                f"{len(times)} templated_functions_MULTI_TIME\n#\n{rows}0 aggregates\n")
        return "run"


class Findings(ScreenCase):
    def test_waiting_is_put_down_only_to_a_region_that_caused_it(self):
        def run_round(program, _):
            program.compute("pack", [100, 10, 10, 10])
            program.pass_on(0, 1)
            program.compute("smooth", [160, 40, 40, 40])

        found = self.show(Planted(4, 1, run_round).write(self.tmp / "run"), "--view", "findings")
        pack, smooth = (next(row["text"] for row in found if f"in {name} " in row["text"])
                        for name in ("pack", "smooth"))
        self.assertIn("(rank 1) waits for it, 90.0 ms", pack)
        self.assertNotIn("waits for it", smooth)

    def test_a_gain_says_what_was_changed(self):
        self.assertRegex(self.screen(DEMO), "211 ms Rank 3 [^:]*? balancing it without its callees")
        self.assertNotIn("callees", self.screen(steps(solve=[4, 4, 12, 4]).write(self.tmp / "a")))
        self.assertIn("Of its call paths, work under !$omp parallel @nested.c:16",
                      self.screen(FIXTURES / "both-scorep-nested"))

    def test_a_bound_is_worded_as_one_everywhere(self):
        run = self.profiles(solve=[90_000, 10_000])
        self.assertIn("up to 40.0 ms Rank 0", self.screen(run))
        self.assertIn("up to 40.0 ms Rank 0", self.screen(run, "--view", "findings"))
        self.assertIn("text 211 ms Rank 3", self.screen(DEMO, "--view", "findings"))

    def test_waiting_is_a_share_of_the_time_that_the_efficiency_divides(self):
        def run_round(program, _):
            program.compute("MPI_Init", [900, 900])
            program.compute("solve", [100, 50])
            program.pass_on(0, 1)

        screen = self.screen(Planted(2, 1, run_round).write(self.tmp / "run"))
        self.assertIn("Parallel efficiency 75%", screen)
        self.assertIn("Waiting: 50.0 ms, or 25.0% of the time after start-up", screen)

    def test_the_shares_of_some_ranks_delays_add_up(self):
        rows = self.show(DEMO, "--ranks", "3", "--view", "delays", "--top", "1000")
        self.assertAlmostEqual(sum(row["percent"] for row in rows), 100, 4)

    def test_the_removed_overhead_is_that_of_the_chosen_ranks(self):
        run = self.profiles(solve=[90_000, 10_000, 10_000])
        self.assertIn("removed 3.00 ms", self.screen(run, "--overhead", "1ms,1ms"))
        self.assertIn("removed 1.00 ms", self.screen(run, "--overhead", "1ms,1ms", "--ranks", "0"))

    def test_a_baseline_that_only_bounds_the_cost_says_so(self):
        def messages(solve):
            def run_round(program, _):
                program.compute("solve", solve)
                for _ in range(50):
                    program.compute("tiny", [0, 2])
                program.meet()

            run = Planted(2, 1, run_round).write(self.tmp / f"run{solve[1]}")
            return self.rankfold("show", run, "--baseline-time", "101ms").stderr

        self.assertIn("a call costs at least", messages([100, 50]))
        self.assertNotIn("at least", messages([50, 100]))

    def test_what_barriers_lose_is_not_called_communication_alone(self):
        self.assertRegex(self.screen(FIXTURES / "both-scorep-nested"),
                         "x communication and synchronisation 41%.* x communication 100%")

    def test_the_nodes_that_tau_makes_up_are_no_hosts(self):
        self.assertNotIn("host", self.screen(FIXTURES / "otf2-native-8r", "--from", "otf2"))

    def test_threads_that_have_ended_are_not_idle(self):
        names = {1: timer("main"), 2: timer("solve"), 3: timer("side_job")}
        write_rank(self.tmp / "short", 0, names, [(3, 1, 1000), (3, -1, 21_000)], threads=3)
        write_rank(self.tmp / "run", 0, names,
                   [(1, 1, 0), (2, 1, 0), (2, -1, 10**5), (1, -1, 10**5)])
        for thread in (1, 2):
            name = f"tautrace.0.0.{thread}.trc"
            (self.tmp / "short" / name).rename(self.tmp / "run" / name)
        self.assertNotIn("idle;", self.screen("run"))

    def test_roots_outside_a_selection_are_admitted(self):
        run = pipeline([10, 90, 30, 30]).write(self.tmp / "run")
        first = self.show(run, "--ranks", "2-3", "--view", "findings")[0]
        self.assertIn("Most waiting has its root outside the selection", first["text"])
        self.assertNotIn("outside the selection", self.screen(run))


class Lines(ScreenCase):
    def test_the_critical_path_is_of_the_whole_run_and_names_its_call_path(self):
        self.assertIn("in work under late_sender, by 225 ms",
                      self.screen(FIXTURES / "both-scorep-waits"))
        self.assertNotIn("Critical path", self.screen(DEMO, "--ranks", "2,4"))

    def test_the_barriers_that_tau_adds_are_not_called_the_programs(self):
        self.assertIn("wait in collectives 1.94 s", self.screen(DEMO))
        self.assertIn("wait at barrier 1.86 s", self.screen(FIXTURES / "both-scorep-waits"))

    def test_a_long_start_does_not_make_a_run_even(self):
        screen = self.screen(self.profiles(MPI_Init=[10**6] * 2, solve=[9000, 1000]))
        self.assertIn("Most uneven: solve, 9.00 ms on rank 0", screen)
        self.assertNotIn("no rank stands out", screen)

    def test_all_that_runs_in_mpi_init_is_start_up(self):
        export = (nsys_exports.Export().mpi("OTHER", "MPI_Init", 0, 6000)
                  .cuda("cudaHostRegister", 1000, 5000, 1).nvtx("solve", 6000, 9000)
                  .mpi("COLLECTIVES", "MPI_Barrier", 9000, 10000))
        self.assertIn("Useful work is 75% of the one rank's 4.00 ms",
                      self.screen(export.write(self.tmp / "run.sqlite")))

    def test_a_single_rank_has_no_imbalance(self):
        self.assertNotRegex(self.screen(self.profiles(solve=[1000])), "imbalance|rank_max")


class Parts(ScreenCase):
    def test_waiting_for_ranks_that_were_left_out_is_not_called_communication(self):
        run = self.profiles(solve=[10_000, 10_000, 90_000], MPI_Allreduce=[81_000, 81_000, 1000])
        self.assertNotIn("busiest", self.screen(run, "--ranks", "0-1"))

    def test_a_straggler_is_not_said_to_cause_all_waiting_of_a_part(self):
        run = Training(1, gemm=lambda rank, _: 9000 if rank == 3 else 5000).write(self.tmp / "run")
        self.assertIn("that all traced ranks wait", self.screen(run))
        self.assertIn("on any of the run's ranks", self.screen(run, "--ranks", "2-3"))

    def test_a_rank_is_not_alone_on_its_host_if_the_others_hosts_are_unknown(self):
        run = self.tmp / self.profiles(solve=[90_000, 10_000, 10_000])
        for rank, host in enumerate("ab"):
            path = run / f"profile.{rank}.0.0"
            path.write_text(path.read_text().replace("#\n", "# <metadata><attribute><name>Hostname"
                                                     f"</name><value>{host}</value></attribute>\n"))
        self.assertIn("Rank 0 spends", self.screen(run))
        self.assertIn("Rank 0, alone on host a,", self.screen(run, "--ranks", "0-1"))


class Gpus(ScreenCase):
    def test_waiting_in_turns_is_no_communication_to_hide(self):
        training = Training(1, gemm=lambda rank, step: 9000 if rank == step % 4 else 5000)
        self.assertNotIn("No computing hides", self.screen(training.write(self.tmp / "run")))


class Samples(ScreenCase):
    def test_a_lead_within_the_noise_is_not_called_even(self):
        screen = self.screen(FIXTURES / "perf-script-mpi4")
        self.assertIn("Too few samples to tell whether the ranks are even", screen)

    def test_a_serial_phase_explains_the_barriers_and_counts_on_all_its_paths(self):
        master = {(*hpctoolkit.MAIN, hpctoolkit.BODY): 4,
                  **{(*hpctoolkit.MAIN, phase, "grow", "copy"): 2 for phase in "abc"}}
        worker = {(*hpctoolkit.WORKER, hpctoolkit.BODY): 4,
                  (*hpctoolkit.WORKER, "<omp barrier wait>"): 6}
        run = hpctoolkit.write_database(self.tmp / "run", [
            ({"NODE": 0, "RANK": 0, "THREAD": thread}, worker if thread else master)
            for thread in range(3)])
        found, = self.show(run, "--view", "findings")
        self.assertIn("100% of the serial work is in copy under grow", found["text"])


class Views(ScreenCase):
    def test_messages_that_a_selection_drops_are_not_shown_as_none(self):
        self.summarize(DEMO)
        for words in (["messages", "--under", "timestep"], ["message-sizes", "--ranks", "1"]):
            refused = self.rankfold("show", "run.h5", "--view", *words, status=1)
            self.assertIn(f"the view '{words[0]}' needs", refused.stderr)

    def test_a_file_that_is_named_is_not_also_skipped(self):
        run = self.copy_of(DEMO)
        (run / "time.0.txt").write_text("real 1.50\nuser 0.25\nsys 0.01\n")
        self.assertIn("skips: time", self.screen(run, command="info"))
        self.assertNotIn("skips: time", self.screen(run, run / "time.0.txt", command="info"))


class Predictions(ScreenCase):
    def test_a_balance_that_cut_traces_prevent_is_not_called_useless(self):
        run = self.copy_of(DEMO)
        for rank in range(7):
            path = run / f"tautrace.{rank}.0.0.trc"
            path.write_bytes(path.read_bytes()[:-240])
            words = ["predict", run, "--balance", "compute_stencil"]
            if rank == 0:
                self.assertIn("only among the 7 threads whose traces are whole",
                              self.rankfold(*words, processes=2).stderr)
        self.assertIn("7 of the 8 are cut", self.rankfold(*words, status=1).stderr)
