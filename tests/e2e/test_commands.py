"""show, info and dump, the help, and how the program is launched."""
import csv
import io
import os
import pty
import re
import subprocess

from made_runs import write_flat_run
from support import DEMO, ENVIRONMENT, FIXTURES, Case, command_line, expected_timings, read_answers

ANSWERS = FIXTURES / "trace-8r-answers"


class Show(Case):
    def test_flat_sums_of_chosen_ranks(self):
        wanted = {}
        for (rank, _, name), values in expected_timings(ANSWERS / "expected.tsv").items():
            if rank in (1, 2, 3, 6):
                wanted[name] = tuple(map(sum, zip(values, wanted.get(name, (0, 0, 0)))))
        rows = self.show(DEMO, "--ranks", "1-3,6", processes=2)
        self.assert_close(
            {r["name"]: (r["calls"], r["inclusive"], r["exclusive"]) for r in rows}, wanted
        )
        self.assertEqual(rows, sorted(rows, key=lambda row: -row["exclusive"]))
        self.rankfold("show", DEMO, "--ranks", "99", status=1)

    def test_the_remainder_keeps_totals_true(self):
        for view in ("flat", "tree", "methods", "locations"):
            total = sum(row["exclusive"] for row in self.show(DEMO, "--view", view))
            for top in ("3", "12.6%"):
                rows = self.show(DEMO, "--view", view, "--top", top)
                self.assertAlmostEqual(sum(row["exclusive"] for row in rows), total)
                self.assertRegex(str(rows[-1]), r"\(\d+ others\)")
                if top == "3":
                    self.assertEqual(len(rows), 4)
                else:
                    self.assertTrue(all(row["percent"] > 12.6 for row in rows[:-1]))

    def test_sorting_and_metrics(self):
        names = [row["name"] for row in self.show(DEMO, "--sort", "name")]
        self.assertEqual(names, sorted(names))
        self.assertEqual(self.show(DEMO, "--sort", "calls")[0]["name"], "smooth")
        run = FIXTURES / "profile-multimetric-4r"
        self.assert_close(
            {row["name"]: row["exclusive"] for row in self.show(run, "--metric", "CPU_TIME")},
            self.summarize(run).statistic("regions", "exclusive_sum", 1),
        )
        self.assertIn("CPU_TIME", self.rankfold("show", run, "--metric", "x", status=2).stderr)
        self.assertIn("imbalance", self.rankfold("show", run, "--sort", "x", status=2).stderr)

    def test_the_tree_is_in_preorder_with_heavy_siblings_first(self):
        paths = [row["path"].split(" => ") for row in self.show(DEMO, "--view", "tree")]
        self.assertEqual(paths[2], [".TAU application", "main", "timestep"])
        for before, path in zip(paths, paths[1:]):
            self.assertEqual(path[:-1], before[: len(path) - 1])

    def test_method_totals_count_nested_calls_once(self):
        run = FIXTURES / "openmdao1-recursion"
        answers = read_answers(run / "expected-tree.tsv")
        outermost = [
            float(row["corrected_s"])
            for row in answers
            if row["path"].endswith(".solve_nonlinear")
            and row["path"].count("solve_nonlinear") == 1
        ]
        methods = {row["name"]: row for row in self.show(run, "--view", "methods")}
        self.assertAlmostEqual(methods["solve_nonlinear"]["inclusive"], sum(outermost), delta=1e-6)

        total = float((run / "funcs_prof_raw.0").read_text().split()[-2])
        covered = sum(float(row["raw_s"]) for row in answers if ";" not in row["path"])
        [row] = self.show(run, "--view", "unattributed")
        self.assertAlmostEqual(row["unattributed"], total - covered, delta=1e-6)

    def test_counters_are_pooled_over_locations(self):
        rows = {row["name"]: row for row in self.show(DEMO, "--view", "counters")}
        self.assertEqual(rows["Message size received in wait"]["count"], 8 * 20 * 2)
        self.assertEqual(rows["Message size received in wait"]["mean"], 4096)

    def test_names_stay_text_in_every_style(self):
        names = ["=1+1", 'a,"b"', "\x9b2J", "tab\there", "@x"]
        run = write_flat_run(self.tmp / "run", [dict(zip(names, [5, 4, 3, 2, 1]))])
        self.assertEqual([row["name"] for row in self.show(run)], names)
        for style, delimiter, tab in [("csv", ",", "tab\there"), ("tsv", "\t", "tab\\there")]:
            text = self.rankfold("show", run, "--format", style).stdout
            rows = csv.DictReader(io.StringIO(text), delimiter=delimiter)
            self.assertEqual(
                [row["name"] for row in rows], ["'=1+1", names[1], names[2], tab, "'@x"]
            )
        self.assertNotIn("\x9b", self.rankfold("show", run).stdout)

    def test_every_view_is_the_same_from_a_summary(self):
        summary = self.summarize(DEMO)
        views = self.rankfold("show", "--help").stdout.partition("Views:")[2].partition("\n\n")[0]
        for view in re.findall(r"^  (\S+)", views, re.MULTILINE):
            if view in ("gpu", "launches", "stragglers", "steps"):
                self.rankfold("show", summary.path, "--view", view, status=1)
                continue
            words = ["--view", view] + ["--region", "MPI_*"] * view.startswith("calle")
            self.assertEqual(self.show(summary.path, *words), self.show(DEMO, *words), view)
        self.assertEqual(self.rankfold("show", summary.path).stdout, summary.stdout)
        self.assertLessEqual(len(summary.stdout.splitlines()), 40)


class Inspect(Case):
    def test_info_names_what_it_reads_and_skips(self):
        text = self.rankfold("info", DEMO, processes=2).stdout
        self.assertRegex(text, r"reads: +tau-trace: 16 files")
        self.assertRegex(text, r"skips: +tau-profile: 8 files")
        self.assertRegex(text, r"ranks: +8 \(0-7\)")

    def test_dump_lists_each_event_once(self):
        facts = {
            row[0]: row[1]
            for row in csv.reader(
                (ANSWERS / "expected-facts.tsv").read_text().splitlines(), delimiter="\t"
            )
        }
        text = self.rankfold("dump", DEMO, processes=2).stdout
        kinds = [line.split("\t")[4] for line in text.splitlines()]
        self.assertEqual(
            [kinds.count(kind) for kind in ("enter", "leave", "send")],
            [int(facts[name]) for name in ("enters", "leaves", "sends")],
        )
        rows = self.rankfold("dump", DEMO, "--from", "tau-profile", "--ranks", "3").stdout
        self.assertEqual({line.split("\t")[0] for line in rows.splitlines()}, {"rank", "3"})


class Launch(Case):
    def test_every_command_has_help_with_examples(self):
        listing = self.rankfold("--help").stdout.partition("Commands:")[2].partition("\n\n")[0]
        commands = re.findall(r"^  (\S+)", listing, re.MULTILINE)
        self.assertIn("summarize", commands)
        for command in commands:
            self.assertIn(
                f"rankfold {command}",
                self.rankfold(command, "--help").stdout.partition("Examples:")[2],
            )

    def test_help_puts_the_common_options_first(self):
        for command in ["summarize", "convert", "report"]:
            common, _, rare = self.rankfold(command, "--help").stdout.partition("Less common")
            self.assertRegex(common, r"Options:\n  -o, --output")
            self.assertIn("--quiet", common)
            self.assertNotIn("--component", common)
            self.assertIn("--component", rare)

    def test_wrong_usage_is_said_once_with_a_suggestion(self):
        for words, hint in [
            (["sumarize"], "summarize"),
            (["show", DEMO, "--veiw", "x"], "--view"),
            (["summarize", DEMO], "-o"),
            (["show"], "INPUT"),
            (["show", DEMO, "--from", "x"], "tau-profile"),
            (["show", DEMO, "--top"], "needs a value"),
        ]:
            self.assertIn(hint, self.rankfold(*words, status=2).stderr)
        errors = self.rankfold("show", "--nonsense", processes=3, status=2).stderr
        self.assertEqual(errors.count("rankfold: error:"), 1)

    def test_short_flags_may_be_joined(self):
        (self.tmp / "run.h5").write_text("to be replaced")
        done = self.rankfold("summarize", DEMO, "-qf", "-o", "run.h5")
        self.assertEqual(done.stdout + done.stderr, "")
        self.assertEqual((self.tmp / "run.h5").read_bytes()[:4], b"\x89HDF")
        self.assertEqual(self.rankfold("summarize", DEMO, "-qo", "other.h5").stdout, "")
        self.assertTrue((self.tmp / "other.h5").exists())
        self.assertIn("needs a value", self.rankfold("summarize", DEMO, "-qo", status=2).stderr)
        self.rankfold("summarize", DEMO, "-force", status=2)
        self.assertFalse((self.tmp / "rce").exists())

    def test_tasks_that_were_not_joined_stop_with_advice(self):
        for env in ({"SLURM_STEP_NUM_TASKS": "4"}, {"PMI_RANK": "0", "PMI_SIZE": "4"},
                    {"FLUX_TASK_RANK": "0", "FLUX_JOB_SIZE": "4"},
                    {"PALS_RANKID": "0", "PALS_LOCAL_SIZE": "4"}):
            env["ASAN_OPTIONS"] = "detect_leaks=0"
            done = self.rankfold("summarize", DEMO, "-o", "run.h5", env=env, status=1)
            self.assertIn("srun --mpi=pmix", done.stderr)
            self.assertFalse((self.tmp / "run.h5").exists())
        self.summarize(DEMO, env={"SLURM_STEP_NUM_TASKS": "4", "RANKFOLD_MPI": "0"})

    def test_without_a_launcher_mpi_is_not_started(self):
        # MPI_Init would fail on this setting.
        self.summarize(
            DEMO, env={"OMPI_MCA_pml": "nonexistent", "SLURM_NTASKS": "4", "SLURM_PROCID": "0"}
        )

    def test_a_later_task_of_pals_never_works_alone(self):
        self.rankfold("summarize", DEMO, "-o", "run.h5", status=1,
                      env={"PALS_RANKID": "3", "ASAN_OPTIONS": "detect_leaks=0"})
        self.assertFalse((self.tmp / "run.h5").exists())

    def test_an_interactive_slurm_shell_is_one_process(self):
        shell = {"SLURM_PTY_PORT": "40001", "SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
        self.summarize(DEMO, env=shell | {"PMIX_RANK": "0", "OMPI_MCA_pml": "nonexistent"})
        self.assertEqual(self.rankfold("dump", DEMO, env=shell, processes=2).stdout,
                         self.rankfold("dump", DEMO).stdout)

    def test_libraries_are_not_searched_in_the_current_directory(self):
        dynamic = subprocess.check_output(["readelf", "-d", command_line([])[0]], text=True)
        self.assertIn("NEEDED", dynamic)
        for line in dynamic.splitlines():
            if "PATH)" in line:
                folders = line.partition("[")[2].rstrip("]").split(":")
                self.assertTrue(all(folder.startswith("/") for folder in folders), line)

    def test_progress_suits_where_it_goes(self):
        eager = {"RANKFOLD_PROGRESS_AFTER": "0"}
        self.assertRegex(self.summarize(DEMO, env=eager).stderr, r"\] read took [\d.]+ s\n")
        quiet = self.summarize(DEMO, "--quiet", env=eager)
        self.assertEqual(quiet.stdout + quiet.stderr, "")

        terminal, its_other_end = pty.openpty()
        subprocess.run(
            command_line(["show", DEMO]),
            env=ENVIRONMENT | eager,
            check=True,
            stdout=subprocess.DEVNULL,
            stderr=its_other_end,
        )
        self.assertRegex(os.read(terminal, 4096).decode(), r"\rread +\[#* *\] +\d+%")
        os.close(terminal)
        os.close(its_other_end)
