"""Cut, empty, missing and stray files, and outputs that cannot be written."""
import os
import random
import resource
import signal
import subprocess

from made_runs import write_trace
from support import DEMO, ENVIRONMENT, FIXTURES, Case, command_line

# A run, the options that choose its format, and one of rank 2's files.
VICTIMS = [
    (DEMO, [], "tautrace.2.0.0.trc"),
    (DEMO, [], "events.2.edf"),
    (DEMO, ["--from", "tau-profile"], "profile.2.0.0"),
    (FIXTURES / "profile-multimetric-4r", [], "MULTI__TIME/profile.2.0.0"),
    (FIXTURES / "both-scorep-waits", [], "traces/2.evt"),
]


def cut(path, length):
    path.write_bytes(path.read_bytes()[:length])


def without_rank(entries, rank):
    return {key: values for key, values in entries.items() if key[0] != rank}


class Salvage(Case):
    def test_a_damaged_file_costs_only_its_own_data(self):
        for number, (source, words, name) in enumerate(VICTIMS):
            whole = self.summarize(source, *words).entries("regions")
            run = self.copy_of(source, f"run{number}")
            for state, harm in [
                ("cut", lambda path: cut(path, path.stat().st_size * 4 // 5 + 1)),
                ("empty", lambda path: cut(path, 0)),
                ("missing", os.remove),
            ]:
                with self.subTest(f"{name} {state}"):
                    harm(run / name)
                    summary = self.summarize(run, *words)
                    self.assertEqual(summary.damage(), {name.rpartition("/")[2]: state})
                    self.assertEqual(summary.stderr.count(f"{run / name}: {state}"), 1)
                    self.assertEqual(summary.attrs["complete"], 0)
                    self.assertEqual(
                        without_rank(summary.entries("regions"), 2), without_rank(whole, 2)
                    )
                    for row in summary.rows("locations"):
                        self.assertEqual(row["cluster"] == -1, row["rank"] == 2)
                    self.assertIn(
                        name, self.rankfold("show", run, *words, "--strict", status=1).stderr
                    )

    def test_a_fault_that_only_the_last_process_sees(self):
        run = self.copy_of(DEMO)
        cut(run / "tautrace.7.0.0.trc", 1001)
        summary = self.summarize(run, processes=3)
        self.assertEqual(summary.stderr.count("tautrace.7.0.0.trc"), 1)
        self.assert_identical(summary, self.summarize(run))
        failed = self.rankfold(
            "summarize", run, "--strict", "-o", "strict.h5", processes=3, status=1
        )
        self.assertEqual(failed.stderr.count("rankfold: error:"), 1)
        self.assertEqual(sorted(path.name for path in self.tmp.iterdir()), ["run", "run.h5"])

    def test_a_killed_run_stays_incomplete_in_its_summary(self):
        summary = self.summarize(FIXTURES / "trace-killed-4r")
        self.assertEqual(set(summary.damage().values()), {"cut"})
        self.assertIn("calls closed at the last event: 24", summary.stderr)
        self.assertEqual(self.summarize(summary.path, output="again.h5").attrs["complete"], 0)

    def test_a_lost_last_rank_shows_in_the_messages_to_it(self):
        run = self.copy_of(DEMO)
        (run / "tautrace.7.0.0.trc").unlink()
        (run / "events.7.edf").unlink()
        self.assertEqual(self.summarize(run).damage(), {"(rank 7)": "missing"})

    def test_files_cut_anywhere_never_gain_calls(self):
        rng = random.Random(1)
        for number, (source, words, name) in enumerate(VICTIMS):
            whole = self.summarize(source, *words).entries("regions", ["calls"])
            run = self.copy_of(source, f"run{number}")
            size = (run / name).stat().st_size
            for length in sorted(rng.sample(range(size - 2), 5) + [1, size - 9], reverse=True):
                cut(run / name, length)
                summary = self.summarize(run, *words)
                self.assertEqual(summary.attrs["complete"], 0, f"{name} at {length}")
                for key, calls in summary.entries("regions", ["calls"]).items():
                    self.assertLessEqual(calls, whole[key], f"{name} at {length}")

    def test_openmdao_runs_that_ended_badly(self):
        odd = FIXTURES / "openmdao1-odd"
        for name, complete in [
            ("space", 1),
            ("empty", 1),
            ("caught", 0),
            ("uncaught", 0),
            ("no-total", 0),
            ("truncated", 0),
        ]:
            summary = self.summarize(odd / name)
            self.assertEqual(summary.attrs["complete"], complete, name)
            self.assertEqual(
                summary["regions/calls"].sum(), (odd / name / "prof_raw.0").stat().st_size // 16
            )
        self.assertIn("funcs_prof_raw.0", self.rankfold("show", odd / "killed", status=1).stderr)


class Refusals(Case):
    def fails(self, *words, **options):
        lines = self.rankfold(*words, status=1, **options).stderr.splitlines()
        errors = [line for line in lines if line.startswith("rankfold: error:")]
        self.assertEqual(len(errors), 1, lines)
        return errors[0]

    def test_nothing_to_read(self):
        (self.tmp / "empty").mkdir()
        self.assertIn("tau-trace", self.fails("show", "empty", processes=2))
        self.assertIn("No such file", self.fails("show", "absent"))
        (self.tmp / "empty/notes.txt").write_text("hello\n")
        self.assertIn("notes.txt", self.fails("show", "empty/notes.txt"))
        (self.tmp / "empty/profile.0.0.0").write_text("garbage\n")
        self.assertIn("nothing readable", self.fails("show", "empty"))

    def test_stray_files_are_named_and_harmless(self):
        run = self.copy_of(FIXTURES / "overhead-flat")
        (run / "profile.0.0.0.bak").write_bytes((run / "profile.0.0.0").read_bytes())
        (run / "core").write_bytes(bytes(range(256)))
        os.mkfifo(run / "a-pipe")
        summary = self.summarize(run, "--strict")
        self.assertEqual(len(summary["locations/row"]), 1)
        self.assertIn("profile.0.0.0.bak", summary.stderr)
        self.assertIn("a-pipe", summary.stderr)

    def test_two_runs_are_not_one(self):
        for first, second in [
            (FIXTURES / "overhead-flat", FIXTURES / "overhead-callpath"),
            (DEMO, FIXTURES / "trace-8r-merged"),
            (DEMO, FIXTURES / "both-scorep-waits"),
        ]:
            self.assertIn("rankfold diff", self.fails("show", first, second, processes=2))

    def test_otf2_without_its_definitions(self):
        run = self.copy_of(FIXTURES / "both-scorep-waits")
        cut(run / "traces.def", 3000)
        self.assertIn("traces.def", self.fails("show", run, "--from", "otf2", processes=2))
        self.assertEqual(self.summarize(run).damage(), {"traces.otf2": "unreadable"})
        cut(run / "traces.otf2", 20)
        self.assertIn("traces.otf2", self.fails("show", run, "--from", "otf2"))
        (run / "traces.def").write_bytes((FIXTURES / "both-scorep-waits/traces.def").read_bytes())
        self.assertEqual(self.summarize(run).damage(), {"traces.otf2": "unreadable"})

    def test_outputs_that_must_not_be_written(self):
        run = self.copy_of(DEMO)
        self.assertIn("no/such.h5", self.fails("summarize", run, "-o", "no/such.h5", processes=2))
        self.assertIn("not a regular file", self.fails("summarize", run, "-o", ".", "--force"))
        self.assertIn("input", self.fails("summarize", run, "-o", run / "events.0.edf", "--force"))
        (self.tmp / "old.h5").write_text("precious")
        self.assertIn("--force", self.fails("summarize", run, "-o", "old.h5"))
        self.assertEqual((self.tmp / "old.h5").read_text(), "precious")

    def test_a_write_that_fails_leaves_the_old_output(self):
        (self.tmp / "old.h5").write_text("precious")
        for limit in (100, 20_000, 200_000):
            message = self.fails(
                "summarize",
                DEMO,
                "-o",
                "old.h5",
                "--force",
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
            )
            self.assertIn("error: old.h5: cannot write", message)
            self.assertEqual([path.read_text() for path in self.tmp.iterdir()], ["precious"])

    def test_a_signal_stops_with_75(self):
        events = [(time, ["enter", "leave"][time % 2], "f") for time in range(50_000)]
        write_trace(self.tmp / "run", 0, events)
        # The full pipe holds the program in mid-work until the signal has been sent.
        with subprocess.Popen(
            command_line(["dump", self.tmp / "run"]),
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as process:
            process.stdout.readline()
            process.send_signal(signal.SIGUSR1)
            _, errors = process.communicate()
        self.assertEqual(process.returncode, 75, errors)


class Conversions(Case):
    def assert_stays_incomplete(self, run, *words, output):
        self.rankfold(*words, run, "-o", output)
        self.assertIn("converted from", self.rankfold("show", output, "--strict", status=1).stderr)
        self.assertIn("salvaged", self.rankfold("diff", output, output, "--check", status=1).stderr)

    def test_a_profile_that_lacks_a_rank(self):
        run = self.copy_of(FIXTURES / "profile-callpath-depth2-8r")
        (run / "profile.3.0.0").unlink()
        self.assert_stays_incomplete(run, "export", output="packed")
        for name, output in (("ppk", "a.ppk"), ("tau-xml", "a.xml"), ("cubex", "a.cubex")):
            with self.subTest(name):
                self.assert_stays_incomplete(run, "convert", "--to", name, output=output)

    def test_a_trace_that_lacks_a_rank(self):
        run = self.copy_of(DEMO)
        (run / "tautrace.3.0.0.trc").unlink()
        self.assert_stays_incomplete(run, "convert", "--to", "otf2", output="otf2")

    def test_a_killed_trace(self):
        self.assert_stays_incomplete(FIXTURES / "trace-killed-4r", "convert", "--to", "otf2",
                                     output="otf2")
