"""A job never replaces an output by one made from fewer of the same inputs."""
import os
import shutil

from job_support import HEAD, OTF2, PROFILE, SUMMARIZE, JobCase
from support import DEMO, Summary

PACK = HEAD + '  - convert: {to: ppk, output: "{run}.ppk"}\n'
TABLE = '  - show: {input: "{run}.h5", format: csv}\n'
DIFF = 'finally: [diff: {base: base, input: "{run}.h5"}]\n'


class Purges(JobCase):
    def purge(self, pattern):
        paths = list(self.tmp.glob(f"runs/{pattern}"))
        self.assertTrue(paths)
        for path in paths:
            path.unlink()

    def assert_spares(self, output, *words, **options):
        """Runs the job, and returns the state of each run."""
        before = (self.out / output).read_bytes()
        states = self.run_job(*words, **options)
        self.assertTrue((self.out / output).read_bytes() == before)
        return states

    def indexed(self):
        return sorted(Summary(self.out / "job-index.h5")["runs/name"])

    def test_outputs_of_purged_runs_are_kept_and_still_serve_later_steps(self):
        self.write_job(SUMMARIZE + TABLE, a=PROFILE, b=DEMO, c=OTF2, d=PROFILE)
        self.run_job()
        before = {path: path.read_bytes() for path in self.out.glob("?.h5")}
        # The last ranks leave no gap, and b has profiles to fall back on.
        for pattern in "a/profile.[23].*", "b/*.trc", "c/traces/*.evt", "d/*":
            self.purge(pattern)
        self.assertEqual(self.rankfold("run", "job.yml", "-n").stdout.count("nothing to do"), 4)
        self.write_job(SUMMARIZE + TABLE.replace("csv", "csv, top: 1"))
        self.assertEqual(set(self.run_job(processes=2).values()), {"done"})
        self.assertIn("a.h5: kept, as a new one would lack", self.done.stderr)
        self.assertIn("such as c/traces/", self.done.stderr)
        self.assertTrue({path: path.read_bytes() for path in before} == before)
        self.assertEqual(self.indexed(), ["a", "b", "c", "d"])
        self.run_job("--force", "--inputs", "runs/a")
        self.assertEqual(Summary(self.out / "a.h5").attrs["ranks"], 2)

    def test_a_purge_with_any_other_change_fails_the_step(self):
        changes = {
            "touched": lambda: os.utime(self.tmp / "runs/a/profile.0.0.0", (1, 1)),
            "options": lambda: self.write_job(PACK.replace("to:", "set: n=1, force: true, to:")),
            "damaged output": lambda: os.truncate(self.out / "a.ppk", 100),
            "no state": lambda: shutil.rmtree(self.out / ".rankfold-jobs"),
            "no state, and a step's force": lambda: (
                shutil.rmtree(self.out / ".rankfold-jobs"),
                self.write_job(PACK.replace("to:", "force: true, to:"))),
            "cut state": lambda: [os.truncate(path, 0) for path in self.out.glob(".rank*/*")],
        }
        for name, change in changes.items():
            with self.subTest(name):
                for folder in self.out, self.tmp / "runs":
                    shutil.rmtree(folder, ignore_errors=True)
                self.write_job(PACK, a=PROFILE)
                self.run_job()
                self.purge("a/profile.3.*")
                change()
                for words in [], ["--redo"]:
                    self.assertEqual(self.assert_spares("a.ppk", *words, status=1), {"a": "failed"})
                self.assertIn("--force", self.status()["runs"][0]["reason"])

    def test_a_file_that_was_emptied_or_cut_spares_the_output(self):
        self.write_job(PACK, a=PROFILE)
        self.run_job()
        for size in 6000, 0:
            os.truncate(self.tmp / "runs/a/profile.1.0.0", size)
            self.assert_spares("a.ppk", status=1, processes=2)
            self.assertIn("a/profile.1.0.0", self.status()["runs"][0]["reason"])

    def test_other_changes_are_no_loss(self):
        self.write_job(a=DEMO)
        self.run_job()
        self.purge("a/profile.*")
        self.assertEqual(self.run_job(), {"a": "done"})
        (self.tmp / "runs").rename(self.tmp / "moved")
        os.utime(self.tmp / "moved/a/events.0.edf")
        self.assertEqual(self.run_job("--inputs", "moved/*"), {"a": "done"})

    def test_a_step_that_is_given_fewer_inputs_needs_force(self):
        step = HEAD + '  - convert: {to: ppk, output: "{run}.ppk", input: [%s]}\n'
        self.write_job(step % '"{input}/profile.0.0.0", "{input}/profile.1.0.0"', a=PROFILE)
        self.run_job()
        self.write_job(step % '"{input}/profile.0.0.0"')
        self.assert_spares("a.ppk", status=1)
        self.run_job("--force")

    def test_what_was_made_from_an_output_outlasts_it(self):
        self.write_job(SUMMARIZE + TABLE, a=PROFILE)
        self.run_job()
        self.purge("a/profile.3.*")
        (self.out / "a.h5").unlink()
        self.assert_spares("a.show.csv")

    def test_final_steps_and_the_index_keep_runs_that_are_gone(self):
        self.write_job(SUMMARIZE + DIFF, a=PROFILE, b=PROFILE)
        self.copy_of(PROFILE, "base")
        self.run_job()
        shutil.rmtree(self.tmp / "runs/a")
        self.assert_spares("job.diff.txt")
        self.assertIn("such as the run a", self.done.stderr)
        self.write_job(SUMMARIZE + DIFF, c=PROFILE)
        self.assert_spares("job.diff.txt", status=1, processes=2)
        self.assertEqual(self.indexed(), ["a", "b", "c"])
        (self.out / "a.h5").unlink()
        self.write_job(d=PROFILE)
        self.assert_spares("job-index.h5", status=1)
        self.run_job("--force")
        self.assertEqual(self.indexed(), ["b", "c", "d"])

    def test_state_of_version_0_1_0_has_no_manifests(self):
        def forget():
            for path in self.out.glob(".rankfold-jobs/*.inputs"):
                path.unlink()
        job = SUMMARIZE + PACK.removeprefix(HEAD) + DIFF
        self.write_job(job, a=PROFILE)
        self.copy_of(PROFILE, "base")
        self.run_job()
        forget()
        self.write_job(job, b=PROFILE)
        self.assertEqual(self.run_job(), {"a": "skipped", "b": "done"})
        os.utime(self.tmp / "runs/a/profile.0.0.0")
        self.assertEqual(self.run_job()["a"], "done")
        forget()
        self.purge("a/profile.3.*")
        before = (self.out / "a.ppk").read_bytes()
        self.assertEqual(self.assert_spares("a.h5", status=1)["a"], "failed")
        self.assertTrue((self.out / "a.ppk").read_bytes() == before)
