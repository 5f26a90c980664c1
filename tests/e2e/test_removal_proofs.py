"""--remove-inputs keeps what holds more than the output, and finishes what a kill interrupted."""
import os
import shutil
import signal
import subprocess

import h5py
import numpy as np

from job_support import HEAD, PROFILE, SUMMARIZE, JobCase
from support import DEMO, FIXTURES, WITHOUT_LEAK_CHECK, Summary, command_line
from tau_files import contents, merge_slowly, read_merged

SMALL = FIXTURES / "profile-odd-names-2r"
UNLINKS = "?unlink,?unlinkat"


class RemovalCase(JobCase):
    def traced(self, options, *words):
        return subprocess.Popen(["strace", "-o", os.devnull, *options, *command_line(words)],
                                cwd=self.tmp, env=WITHOUT_LEAK_CHECK, stdout=subprocess.DEVNULL,
                                stderr=subprocess.PIPE, text=True, start_new_session=True)

    def kill_at(self, calls, number, *words, path=None):
        """Whether the command got as far as that call."""
        only = ["-P", path] if path else []
        process = self.traced([*only, "-e", f"inject={calls}:signal=KILL:when={number}"], *words)
        said = process.communicate()[1]
        if "ptrace" in said.lower():
            self.skipTest("this machine does not allow strace")
        self.assertIn(process.returncode, (0, -signal.SIGKILL), said)
        return process.returncode != 0


class Richer(RemovalCase):
    def assert_kept(self, path, to, reason, *words, **options):
        def state():
            return contents(path) if path.is_dir() else path.read_bytes()
        before = state()
        done = self.rankfold("convert", path, "--to", to, "-o", f"as-{to}", "-f",
                             "--remove-inputs", *words, **options)
        self.assertRegex(done.stderr, f"kept the inputs.*{reason}")
        self.assertTrue(state() == before)

    def test_an_archive_of_another_tool(self):
        run = self.copy_of(FIXTURES / "both-scorep-waits")
        self.assert_kept(run, "otf2", "attributes, topologies, definitions", processes=2)

    def test_an_archive_that_was_added_to(self):
        self.rankfold("convert", DEMO, "--to", "otf2", "-o", "own")
        for name, reason in ("traces.marker", "markers"), ("traces/0.snap", "other files"):
            (self.tmp / "own" / name).write_text("more")
            self.assert_kept(self.tmp / "own", "otf2", reason)

    def test_a_trace_whose_clocks_are_corrected(self):
        run = self.copy_of(DEMO)
        path = run / "tautrace.1.0.0.trc"
        records = np.fromfile(path, np.uint64).reshape(-1, 3)
        records[:, 2] -= 100_000
        records.tofile(path)
        self.assert_kept(run, "otf2", "events and their times", "--clocks", "auto")
        done = self.rankfold("merge", run, "-o", "out", "--clocks", "auto", "--remove-inputs")
        self.assertIn("corrected times", done.stderr)
        self.assertTrue(path.exists())

    def test_a_summary(self):
        path = self.summarize(DEMO).path
        self.assert_kept(path, "ppk", "messages, waits")
        with h5py.File(path, "r+") as file:
            file["tree"].attrs["remark"] = "mine"
        self.assert_kept(path, "summary", "/tree@remark")

    def test_profiles_of_which_a_part_is_not_read_or_written(self):
        for number, (name, to, reason, *words) in enumerate([
            ("profile-snapshots-2r", "summary", "earlier snapshots"),
            ("profile-callpath-depth2-8r", "ppk", "measured call paths"),
            ("profile-threads-4r", "cubex", "metadata"),
            ("overhead-flat", "ppk", "before the overhead correction", "--overhead", "1us,0.5us"),
            ("openmdao1-sellar", "summary", "openmdao files hold more"),
            ("both-scorep-waits", "summary", "cubex files hold more", "--from", "cubex"),
        ]):
            with self.subTest(name):
                self.assert_kept(self.copy_of(FIXTURES / name, f"run{number}"), to, reason, *words,
                                 processes=1 + (number == 0))

    def test_text_that_the_reader_passes_over(self):
        for number, (name, edit, reason) in enumerate([
            (SMALL, lambda text: b"my notes\n" + text, "text beside"),
            (SMALL, lambda text: text + b"my notes\n", "text beside"),
            (SMALL, lambda text: text.replace(b"<value>", b"<value>&", 2), "malformed"),
            (FIXTURES / "profile-multimetric-4r",
             lambda text: text.replace(b"<name>CWD", b"<name>PWD"), "conflicting metadata"),
            (FIXTURES / "profile-merged-xml-8r", lambda text: text + b"my notes\n", "text beside"),
        ]):
            with self.subTest(number):
                run = self.copy_of(name, f"run{number}")
                path = max(run.rglob("*profile.*"))
                path.write_bytes(edit(path.read_bytes()))
                self.assert_kept(run, "ppk", reason)

    def test_profiles_that_are_whole_in_each_container_go(self):
        self.copy_of(FIXTURES / "profile-sampling-2r", "0")
        for number, to in enumerate(["ppk", "tau-xml", "tau-profile", "summary"]):
            done = self.rankfold("convert", number, "--to", to, "-o", number + 1, "--remove-inputs")
            self.assertIn("removed", done.stderr)
        self.assert_close(self.summarize("4").entries("tree"),
                          self.summarize(FIXTURES / "profile-sampling-2r").entries("tree"))


class Rewritten(RemovalCase):
    def test_a_file_that_changes_after_it_was_read_keeps_them_all(self):
        self.rankfold("convert", DEMO, "--to", "otf2", "-o", "otf2")
        for number, (original, name, words) in enumerate([
            (PROFILE, "profile.1.0.0", ["convert", "run", "--to", "ppk"]),
            (DEMO, "events.1.edf", ["merge", "run/tautrace.0.0.0.trc", "run/tautrace.1.0.0.trc"]),
            (self.tmp / "otf2", "traces/1.evt", ["convert", "run", "--to", "tau-trace"]),
        ]):
            shutil.rmtree(self.tmp / "run", ignore_errors=True)
            run = self.copy_of(original)
            # It stops as it syncs its output, when all has been read.
            process = self.traced(["-o", "calls", "-e", "trace=fsync", "-e",
                                   "inject=fsync:signal=STOP:when=1"],
                                  *words, "-o", f"out{number}", "--remove-inputs")
            calls = self.tmp / "calls"
            self.wait_until(lambda: process.poll() is not None
                            or calls.exists() and "stopped by" in calls.read_text())
            if process.poll() is not None:
                self.assertIn("ptrace", process.communicate()[1].lower())
                self.skipTest("this machine does not allow strace")
            # Only the time of the last change gives it away.
            status = (run / name).stat()
            (run / name).write_bytes((run / name).read_bytes())
            os.utime(run / name, ns=(status.st_atime_ns, status.st_mtime_ns))
            os.killpg(process.pid, signal.SIGCONT)
            self.assertIn(f"{name} has changed", process.communicate()[1])
            self.assertTrue(contents(run) == contents(original))
            calls.unlink()

    def test_hard_links_to_one_file_all_go(self):
        run = self.copy_of(SMALL)
        os.link(run / "profile.1.0.0", run / "profile.2.0.0")
        self.rankfold("convert", run, "--to", "ppk", "-o", "a.ppk", "--remove-inputs")
        self.assertEqual(list(run.glob("profile.*")), [])


class Interrupted(RemovalCase):
    PACK = '  - convert: {to: ppk, output: "{run}.ppk", remove-inputs: true}\n'

    def test_a_job_that_is_killed_at_any_moment(self):
        for calls in UNLINKS, "?rename,?renameat,?renameat2", "fsync":
            for number in range(1, 100):
                for folder in self.out, self.tmp / "runs":
                    shutil.rmtree(folder, ignore_errors=True)
                self.write_job("index: false\n" + SUMMARIZE + self.PACK, a=SMALL)
                if not self.kill_at(calls, number, "run", "job.yml"):
                    break
                with self.subTest(calls=calls, number=number):
                    self.run_job(*["--force"] * (number % 2))
                    self.assertEqual(list(self.tmp.glob("runs/a/profile.*")), [])
                    self.assertEqual(list(self.out.glob(".rankfold-removal*")), [])
                    self.assertEqual(Summary(self.out / "a.h5").attrs["ranks"], 2)
                    self.assertEqual(len(self.show("out/a.ppk", "--view", "locations")), 2)
            self.assertGreater(number, 1)
        self.assertEqual(self.run_job(), {"a": "skipped"})

    def test_a_job_whose_state_is_lost_as_well(self):
        self.write_job(HEAD + self.PACK, a=PROFILE)
        self.kill_at(UNLINKS, 1, "run", "job.yml", path=self.tmp / "runs/a/profile.2.0.0")
        before = (self.out / "a.ppk").read_bytes()
        shutil.rmtree(self.out / ".rankfold-jobs")
        self.assertEqual(self.run_job("--force", processes=2), {"a": "done"})
        self.assertEqual(list(self.tmp.glob("runs/a/profile.*")), [])
        self.assertTrue((self.out / "a.ppk").read_bytes() == before)

    def test_a_command_that_is_given_again(self):
        run = self.copy_of(DEMO)
        words = ["merge", "run", "-o", "out", "--force", "--remove-inputs"]
        self.assertTrue(self.kill_at(UNLINKS, 1, *words, path=run / "tautrace.5.0.0.trc"))
        self.assertIn("finishing the interrupted", self.rankfold(*words, processes=2).stderr)
        self.assertEqual([*run.glob("*.trc"), *run.glob("*.edf"), *self.tmp.glob(".*")], [])
        self.assertTrue(read_merged(self.out) == merge_slowly(DEMO))

    def test_nothing_more_goes_once_the_output_has_changed(self):
        run = self.copy_of(PROFILE)
        words = ["convert", "run", "--to", "ppk", "-o", "a.ppk", "--remove-inputs"]
        self.assertTrue(self.kill_at(UNLINKS, 1, *words, path=run / "profile.2.0.0"))
        left = contents(run)
        os.truncate(self.tmp / "a.ppk", 100)
        self.assertIn("exists", self.rankfold(*words, status=1).stderr)
        self.assertTrue(contents(run) == left)
