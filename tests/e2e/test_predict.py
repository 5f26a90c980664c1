"""Predictions, against programs that are really changed; and what rests on them."""
import json
import random

from simulated_programs import Changes, Program
from support import DEMO, FIXTURES
from wait_support import RECV, SEND, Archive, WaitCase, call, main, simulate
from traces import make_trace

CHANGES = [Changes(), Changes(is_ideal=True), Changes(balance=("solve",)),
           Changes(scale={"solve": 0.5, "pack": 2}),
           Changes(("solve", "pack"), {"solve": 0.25}, True)]
THREAD_CHANGES = [Changes(), Changes(balance=("kernel",)), Changes(scale={"phase": 0.5}),
                  Changes(("solve",), {"update": 0.25}, True)]


class PredictCase(WaitCase):
    def predict(self, *words, **options):
        return json.loads(self.rankfold("predict", *words, "--format", "json", **options).stdout)[0]

    def assert_predicts(self, microseconds, *words, **options):
        row = self.predict(*words, **options)
        self.assertAlmostEqual(row["predicted"] * 1e6, microseconds, 3, words)
        return row


class ChangedPrograms(PredictCase):
    def check(self, seed, all_changes, **shape):
        measured = Program(seed, **shape)
        run = measured.write(self.tmp / f"run{seed}")
        for changes in all_changes:
            with self.subTest(seed=seed, changes=changes):
                changed = Program(seed, changes=changes, **shape)
                row = self.assert_predicts(changed.seconds * 1e6, run, *changes.words())
                self.assertEqual((row["runtime"], row["unmodelled"]), (measured.seconds, 0))
        return run

    def test_each_kind_of_dependency(self):
        for seed, kind in enumerate(Program.MPI_STEPS):
            with self.subTest(kind=kind):
                self.check(seed, CHANGES[-2:], ranks=4, kinds=[kind], length=25)

    def test_all_kinds_together(self):
        for seed in range(2):
            self.check(seed, CHANGES, ranks=3 + 4 * seed)

    def test_teams_and_locks(self):
        for seed in range(2):
            self.check(seed, THREAD_CHANGES, ranks=3, kinds=["parallel", "collective", "message"])

    def test_any_number_of_processes(self):
        run = Program(7, 5, kinds=[*Program.MPI_STEPS, "parallel"]).write(self.tmp / "run")
        words = [run, "--balance", "kernel", "--balance", "solve", "--scale", "phase:0.3",
                 "--overhead", "1.3us,0.4us"]
        alone = self.predict(*words)
        for processes in (2, 4):
            self.assertEqual(self.predict(*words, processes=processes), alone)

    def test_the_predicted_run_has_the_changed_program_s_critical_path(self):
        changes = Changes(scale={"solve": 0.25}, is_ideal=True)
        row = self.predict(Program(1, 4).write(self.tmp / "run"), *changes.words())
        path = self.show(Program(1, 4, changes).write(self.tmp / "changed"),
                         "--view", "critical-path")
        self.assertEqual(path[0]["name"], f"main => {row['limit']}")
        self.assertAlmostEqual(row["limit_seconds"] / path[0]["seconds"], 1, delta=0.05)

    def test_efficiencies_of_an_ideal_network(self):
        measured, ideal = Program(2, 4), Program(2, 4, Changes(is_ideal=True))
        summary = self.summarize(measured.write(self.tmp / "run"), processes=3)
        row = {name: summary[f"efficiency/{name}"][0] for name in (
            "ideal_runtime", "mpi_transfer", "mpi_serialisation", "mpi_communication")}
        self.assertAlmostEqual(row["ideal_runtime"], ideal.seconds, 9)
        self.assertAlmostEqual(row["mpi_transfer"], ideal.seconds / measured.seconds, 9)
        self.assertAlmostEqual(row["mpi_transfer"] * row["mpi_serialisation"],
                               row["mpi_communication"], 9)
        again = self.summarize(summary.path, "--clusters", 2, output="again.h5")
        self.assertEqual(again["efficiency/mpi_transfer"], row["mpi_transfer"])
        self.assertIn(f"transfer {100 * row['mpi_transfer']:.0f}%",
                      " ".join(summary.stdout.split()))


class Rules(PredictCase):
    def test_no_change_gives_the_run_time_of_real_traces(self):
        for run in (DEMO, FIXTURES / "both-scorep-nested", FIXTURES / "both-scorep-rma"):
            row = self.predict(run)
            self.assertEqual(row["predicted"], row["runtime"])
            self.assertAlmostEqual(row["runtime"],
                                   self.show(run, "--view", "efficiency")[0]["runtime"], 6)

    def test_unequal_numbers_of_visits_are_balanced_by_their_totals(self):
        run = self.trace(main(900, call("work", 0, 300), call("work", 300, 900)),
                         main(100, call("work", 0, 100)), main(50))
        self.assert_predicts(500, run, "--balance", "work")

    def test_recursion_is_scaled_once_and_mpi_calls_not_with_their_caller(self):
        run = self.trace(main(1000, call("work", 0, 1000, *call("work", 100, 500),
                                         *call("MPI_Wtime()", 600, 800))))
        self.assert_predicts(600, run, "--scale", "work:0.5")
        self.assert_predicts(900, run, "--scale", "MPI_Wtime():0.5")

    def test_nothing_changes_until_mpi_has_started(self):
        run = self.trace(main(1000, call("work", 0, 100), call("MPI_Init()", 100, 500),
                              call("work", 500, 900), call("MPI_Finalize()", 900, 1000)))
        row = self.assert_predicts(300, run, "--scale", "work:0.5", "--ideal-network")
        self.assertAlmostEqual(row["runtime"], 500e-6)

    def test_only_a_large_message_holds_its_sender(self):
        for size, predicted in ((8, 1120), (1 << 20, 1510)):
            run = Archive(self.tmp / f"run{size}", 2)
            run.call(0, "MPI_Send", 0, 120, ("mpi_send", 0, 1, run.world, 0, size))
            run.call(0, "rest", 120, 1120)
            run.call(1, "work", 0, 10)
            run.call(1, "MPI_Recv", 10, 130, ("mpi_recv", 130, 0, run.world, 0, size))
            run.trace.close()
            self.assert_predicts(predicted, self.tmp / f"run{size}", "--scale", "work:40")

    def test_a_long_pipeline_across_processes(self):
        """Each stage takes 10 us an item and the first 30, which holds up all others."""
        stages, items, scripts = 12, 3000, {}
        for rank in range(stages):
            steps, now = [], 0
            for item in range(items):
                done = 30 * (item + 1) + 10 * rank
                if rank > 0:
                    steps += call(RECV, now, done - 10, f"{done - 10} <{rank - 1}:0")
                steps += call("stage" if rank else "read", done - (10 if rank else 30), done)
                if rank < stages - 1:
                    steps += call(SEND, done, done, f"{done} >{rank + 1}:0")
                now = done
            scripts[rank, 0] = main(now, steps)
        run = make_trace(self.tmp / "run", scripts)
        row = self.assert_predicts(3 + 10 * (items + stages - 2), run, "--scale", "read:0.1",
                                   processes=3)
        self.assertEqual(row["limit"], "stage")


class Damage(PredictCase):
    def test_a_cycle_keeps_its_measured_times(self):
        """Each receives what the other sends only afterwards."""
        run = self.trace(*(main(400, call("work", 0, 100), call(RECV, 100, 200, f"200 <{peer}:0"),
                                call(SEND, 300, 400, f"300 >{peer}:0")) for peer in (1, 0)))
        for processes in (1, 2):
            row = self.assert_predicts(350, run, "--scale", "work:0.5", "--clocks", "keep",
                                       processes=processes)
            self.assertEqual(row["unmodelled"], 25)

    def test_an_unmatched_receive_is_said_to_be_not_modelled(self):
        run = self.trace(main(1000, call("work", 0, 600), call(RECV, 600, 1000, "1000 <1:0")),
                         main(1000, call("work", 0, 1000)))
        self.assertEqual(self.assert_predicts(700, run, "--scale", "work:0.5")["unmodelled"], 20)
        self.assertIn("Not modelled: 20.0%", self.rankfold("predict", run).stdout)
        self.assertIsNone(self.show(run, "--view", "efficiency")[0]["mpi_transfer"])

    def test_lost_messages_and_wrong_clocks(self):
        rng = random.Random(3)
        scripts, _ = simulate(3, 5, 150, lambda rank, time: time + 400 * rank)
        for place, steps in scripts.items():
            scripts[place] = [step.partition(":")[0] + ":0" if ":" in step else step
                              for step in steps if ">" not in step or rng.random() > 0.03]
        words = [make_trace(self.tmp / "run", scripts), "--clocks", "keep"]
        row = self.predict(*words)
        self.assertEqual(row["predicted"], row["runtime"])
        self.assertGreater(row["unmodelled"], 0)
        words += ["--balance", "work"]
        self.assertEqual(self.predict(*words, processes=3), self.predict(*words))

    def test_a_cut_file(self):
        run = self.copy_of(DEMO)
        events = sorted(run.glob("*.trc*"))[2]
        events.write_bytes(events.read_bytes()[:events.stat().st_size // 2])
        row = self.predict(run, processes=2)
        self.assertEqual(row["predicted"], row["runtime"])
        self.assertGreater(row["unmodelled"], 4)


class Overhead(PredictCase):
    """Rank 0 works for 600 us in 20 calls and rank 1 for 800 in one. An event costs 20 us."""

    COST = ["--overhead", "40us,20us"]

    def setUp(self):
        super().setUp()
        many = [call("tiny", 20 + 70 * i, 70 + 70 * i) for i in range(20)]
        self.run = self.trace(
            main(1460, *many, call("MPI_Barrier()", 1420, 1440)),
            main(1460, call("heavy", 20, 840), call("MPI_Barrier()", 860, 1440)))

    def test_the_wait_moves_to_the_other_rank(self):
        self.assertEqual(self.waits(self.run), {("mpi_barrier_wait", 1, 0): 560})
        self.assertEqual(self.waits(self.run, *self.COST), {("mpi_barrier_wait", 0, 1): 200})
        self.assertEqual(self.assert_predicts(800, self.run, *self.COST)["runtime"], 1460e-6)
        self.assert_predicts(600, self.run, *self.COST, "--scale", "heavy:0.5")

    def test_efficiencies_and_values_follow(self):
        row = self.show(self.run, *self.COST, "--view", "efficiency")[0]
        self.assertAlmostEqual(row["communication"], 1)
        self.assertAlmostEqual(row["load_balance"], 700 / 800)
        summary = self.summarize(self.run, *self.COST, processes=2)
        self.assertAlmostEqual(summary.entries("regions")[0, 0, "MPI_Barrier()"][2], 200e-6)
        self.assert_identical(summary, self.summarize(self.run, *self.COST, output="alone.h5"))

    def test_the_critical_path_is_compared_with_corrected_means(self):
        row = self.show(self.run, *self.COST, "--view", "critical-path")[0]
        self.assertEqual(row["name"], "main => heavy")
        self.assertAlmostEqual(row["seconds"], 800e-6)
        self.assertAlmostEqual(row["mean"], 400e-6)

    def test_a_summary_still_has_the_measured_times(self):
        corrected = self.summarize(self.run, *self.COST)
        undone = self.summarize(corrected.path, "--overhead", "none", output="undone.h5")
        self.assertIn("the waits stay as they were corrected", undone.stderr)
        self.assert_close(undone.entries("tree"), self.summarize(self.run).entries("tree"))


class Command(PredictCase):
    def test_the_text(self):
        text = self.rankfold("predict", DEMO, "--balance", "compute_stencil").stdout
        self.assertRegex(text, r"Measured .*\nPredicted .* with compute_stencil balanced: .* less")
        self.assertRegex(text, r"The critical path would then spend:\n.* compute_stencil\n")

    def test_what_has_no_events_is_refused(self):
        summary = self.summarize(DEMO)
        self.rankfold("convert", DEMO, "--to", "tau-profile", "-o", "profile")
        for run in (summary.path, "profile"):
            self.assertIn("needs the events of one trace",
                          self.rankfold("predict", run, status=1).stderr)

    def test_a_missing_region_gets_a_suggestion(self):
        done = self.rankfold("predict", DEMO, "--scale", "MPI_Waitall:2", status=1, processes=2)
        self.assertIn("has no region 'MPI_Waitall'; did you mean 'MPI_Waitall()'?", done.stderr)

    def test_bad_changes_are_usage_errors(self):
        for words in (["--scale", "work"], ["--scale", "work:-1"], ["--scale", ":2"],
                      ["--scale", "work:nan"], ["--balance", " "], ["--balance=work"] * 13):
            self.rankfold("predict", DEMO, *words, status=2)

    def test_a_name_may_hold_colons(self):
        self.assert_predicts(50, self.trace(main(100, call("a::b", 0, 100))), "--scale", "a::b:0.5")

    def test_it_is_a_step_of_a_job(self):
        self.copy_of(DEMO)
        (self.tmp / "job.yml").write_text(
            "inputs: [run]\noutput: out\nsteps:\n"
            "  - predict: {balance: [compute_stencil], ideal-network: true, format: json}\n")
        self.rankfold("run", "job.yml")
        self.assertEqual(json.loads((self.tmp / "out/run.predict.json").read_text())[0],
                         self.predict(DEMO, "--balance", "compute_stencil", "--ideal-network"))
