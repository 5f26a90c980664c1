"""Inputs go only when asked, and only once the output is known to hold them."""
import os
import random
import shlex
import signal
import subprocess

from support import DEMO, ENVIRONMENT, FIXTURES, RANKFOLD, Case, Summary, command_line
from tau_files import contents, merge_slowly, read_merged, write_rank

PROFILES = [f"profile.{rank}.0.0" for rank in range(8)]


class Removed(Case):
    def remove(self, *words, **options):
        self.assertIn("removed", self.rankfold(*words, "--remove-inputs", **options).stderr)

    def assert_same_timings(self, one, other):
        self.assert_close(self.summarize(one).entries("tree"),
                          self.summarize(other).entries("tree"))

    def test_merge_removes_the_trace_and_nothing_else(self):
        run = self.copy_of(DEMO)
        self.remove("merge", run, "-o", run / "tau.trc", processes=2)
        self.assertEqual(sorted(os.listdir(run)), [*PROFILES, "tau.edf", "tau.trc"])
        self.assertTrue(read_merged(run) == merge_slowly(DEMO))

    def test_names_stay_for_the_threads_that_were_left_out(self):
        run = self.copy_of(FIXTURES / "trace-layouts-4r")
        before = set(os.listdir(run))
        gone = ["events.0.edf", "tautrace.0.0.0.trc", "tautrace.1.0.1.trc"]
        self.remove("merge", run / gone[1], run / gone[2], "-o", "out")
        self.assertEqual(sorted(before - set(os.listdir(run))), gone)

    def test_a_trace_can_go_through_otf2_and_back(self):
        run = self.copy_of(DEMO)
        self.remove("convert", run, "--to", "otf2", "-o", "otf2", processes=2)
        self.assertEqual(sorted(os.listdir(run)), PROFILES)
        self.remove("convert", "otf2", "--to", "tau-trace", "-o", "back")
        self.assertEqual(os.listdir(self.tmp / "otf2"), [])
        self.assert_same_timings("back", DEMO)

    def test_a_path_is_removed_as_it_is_spelled(self):
        for name, lookalike in (" run", "run"), (os.fsdecode(b"caf\xe9"), "caf\xe9"):
            run, other = self.copy_of(DEMO, name), self.copy_of(DEMO, lookalike)
            self.remove("merge", name, "-o", "out", "--force")
            self.assertEqual(sorted(os.listdir(run)), PROFILES)
            self.assertEqual(sorted(os.listdir(other)), sorted(os.listdir(DEMO)))

    def test_profiles_go_with_their_folders(self):
        original = FIXTURES / "profile-multimetric-4r"
        run = self.copy_of(original)
        self.remove("convert", run, "--to", "ppk", "-o", "run.ppk", processes=2)
        self.assertEqual([name for name in os.listdir(run) if "expected" not in name], [])
        self.assert_same_timings("run.ppk", original)

    def test_a_summary_keeps_the_recorded_commit(self):
        run = self.copy_of(FIXTURES / "overhead-flat")
        self.remove("convert", run, "--to", "summary", "--set", "commit=abc", "-o", "run.h5")
        self.assertEqual(Summary(self.tmp / "run.h5").attrs["origin"], "abc")

    def test_a_summary_goes_without_the_files_it_lists(self):
        run = self.copy_of(DEMO)
        self.summarize(run, output="first.h5")
        self.remove("convert", "first.h5", "--to", "summary", "-o", "second.h5")
        self.assertEqual(sorted(os.listdir(self.tmp)), ["run", "second.h5"])
        self.assertTrue(contents(run) == contents(DEMO))


class Kept(Case):
    def test_whenever_something_would_be_lost(self):
        killed = FIXTURES / "trace-killed-4r"
        for number, (original, words, status, message) in enumerate([
            (killed, ["merge"], 0, "some of them are damaged"),
            (killed, ["convert", "--to", "otf2"], 0, "some of them are damaged"),
            (FIXTURES / "otf2-eztrace-waits", ["convert", "--to", "tau-trace"], 0, "or changed"),
            (DEMO, ["convert", "--to", "summary"], 0, "does not hold the events"),
            (DEMO, ["convert", "--from", "tau-profile", "--to", "folded"], 0, "other counts"),
            (DEMO, ["convert", "--to", "otf2", "--ranks", "0"], 2, "a cut"),
            (DEMO, ["convert", "--to", "otf2", "--time", "0:1s"], 2, "a cut"),
            (DEMO, ["convert", "--to", "slog2"], 2, "read back"),
            (DEMO, ["convert", "--to", "chrome"], 2, "read back whole"),
        ]):
            with self.subTest(words=words):
                run = self.copy_of(original, f"run{number}")
                done = self.rankfold(*words, run, "-o", f"out{number}", "--remove-inputs",
                                     status=status)
                self.assertIn(message, done.stderr)
                self.assertTrue(contents(run) == contents(original))
                self.assertEqual((self.tmp / f"out{number}").exists(), status == 0)

    def test_an_archive(self):
        self.rankfold("export", DEMO, "-o", ".")
        done = self.rankfold("merge", "tau-trace.tgz", "-o", "out", "--remove-inputs")
        self.assertIn("an archive may hold more", done.stderr)
        self.assertTrue((self.tmp / "tau-trace.tgz").exists())


class FailedWrites(Case):
    """Whatever goes wrong, the inputs stay and nothing is left that looks whole."""

    COMMANDS = [
        ["merge", "run", "-o", "out/tau.trc", "--remove-inputs"],
        ["convert", "run", "--to", "tau-trace", "-o", "out/ranks", "--remove-inputs"],
        ["convert", "run", "--to", "slog2", "-o", "out/run.slog2"],
        ["export", "run", "-o", "out"],
    ]

    def setUp(self):
        super().setUp()
        self.before = contents(self.copy_of(DEMO))
        (self.tmp / "out").mkdir()

    def tearDown(self):
        self.assertTrue(contents(self.tmp / "run") == self.before)

    def launch(self, command):
        return subprocess.run(command, cwd=self.tmp, env=ENVIRONMENT, capture_output=True,
                              text=True, stdin=subprocess.DEVNULL, timeout=600)

    def test_a_full_disk(self):
        mount = "mount -t tmpfs -o size=32k tmpfs out"
        if self.launch(["unshare", "-rm", "sh", "-c", mount]).returncode != 0:
            self.skipTest("cannot mount a file system")
        for words in self.COMMANDS:
            script = f"{mount}; {shlex.join(command_line(words))}; echo $?; ls -A out"
            done = self.launch(["unshare", "-rm", "sh", "-c", script])
            self.assertEqual(done.stdout, "1\n")
            self.assertIn("No space left", done.stderr)

    def test_a_failed_write_on_one_process(self):
        # Enough for the second process to get a share of every output.
        chance = random.Random(1)
        for rank in range(2):
            write_rank(self.tmp / "long", rank, {1: 'TAUEVENT 1 "counter" TriggerValue'},
                       [(1, chance.getrandbits(40), time) for time in range(1, 90000)])
        before = contents(self.tmp / "long")
        limited = '[ "$OMPI_COMM_WORLD_RANK" = 1 ] && ulimit -f 20; exec "$@"'
        for words in self.COMMANDS:
            command = command_line([words[0], "long", *words[2:]], processes=2)
            start = command.index(str(RANKFOLD))
            # The shared-memory transport needs a file of its own.
            done = self.launch([*command[:start], "--mca", "btl", "self,tcp", "--mca",
                                "btl_tcp_if_include", "lo", "-x", "PMIX_MCA_gds=hash",
                                "sh", "-c", limited, "sh", *command[start:]])
            self.assertEqual(done.returncode, 1, done.stderr)
            self.assertEqual(done.stderr.count("File too large"), 1, done.stderr)
            self.assertEqual(os.listdir(self.tmp / "out"), [])
        self.assertTrue(contents(self.tmp / "long") == before)

    def test_a_kill_once_the_output_is_begun(self):
        # With a full pipe for its messages, it stops at the warning about an empty file.
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        with self.assertRaises(BlockingIOError):
            while True:
                os.write(writer, b" ")
        os.set_blocking(writer, True)
        (self.tmp / "run/tautrace.8.0.0.trc").touch()
        inputs = list((self.tmp / "run").glob("*.trc"))
        with subprocess.Popen(command_line(["merge", *inputs, "-o", "out/tau.trc"]), cwd=self.tmp,
                              env=ENVIRONMENT, stderr=writer) as process:
            while len(os.listdir(self.tmp / "out")) < 2 and process.poll() is None:
                os.sched_yield()
            process.kill()
        os.close(reader)
        os.close(writer)
        (self.tmp / "run/tautrace.8.0.0.trc").unlink()
        self.assertEqual(process.returncode, -signal.SIGKILL)
        self.assertIn("holds no profile or trace", self.rankfold("info", "out", status=1).stderr)
        self.rankfold("merge", "run", "-o", "out/tau.trc")
        self.assertTrue(read_merged(self.tmp / "out") == merge_slowly(DEMO))
