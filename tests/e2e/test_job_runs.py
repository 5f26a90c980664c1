"""Running batches: states, the index, resuming, signals, and jobs that meet."""
import fcntl
import json
import os
import shutil
import signal

import numpy as np
import xarray

from job_support import HEAD, KILLED, MIXED, OTF2, PROFILE, SUMMARIZE, JobCase
from support import DEMO, FIXTURES, Summary

CHAIN = SUMMARIZE + '  - show: {input: "{run}.h5", format: csv}\n'


class Batches(JobCase):
    def test_a_bad_run_does_not_stop_the_rest(self):
        self.write_job(CHAIN + 'finally: [diff: {base: runs/trace, input: "{run}.h5"}]\n',
                       killed=KILLED, **MIXED)
        (self.tmp / "runs/bad").mkdir()
        (self.tmp / "runs/notes.txt").write_text("no run\n")
        self.assertEqual(self.run_job(processes=3, status=1), {
            "bad": "failed", "killed": "partial", "notes.txt": "skipped",
            "otf2": "done", "profile": "done", "trace": "done"})
        self.assertRegex(self.done.stdout, r"\nbad +failed .*summarize: runs/bad: holds no")
        self.assertRegex(self.done.stdout, r"\nkilled +partial .*4 damaged files")
        self.assertIn("6 runs: 3 done, 1 partial, 1 skipped, 1 failed", self.done.stdout)
        status = self.status()
        self.assertEqual(status["exit_status"], 1)
        self.assertEqual(status["runs"][0]["steps"][1]["reason"], "needs bad.h5")
        self.assertEqual(status["finally"][0]["reason"], "leaves out 1 run")
        self.assert_as_if_alone("killed", *MIXED)
        self.assertEqual((self.out / "trace.show.csv").read_text(),
                         self.rankfold("show", DEMO, "--format", "csv").stdout)
        self.assertIn("compute_stencil", (self.out / "job.diff.txt").read_text())

    def test_a_lone_run_gets_all_processes_and_many_go_side_by_side(self):
        self.write_job(a=DEMO)
        self.run_job(processes=3)
        self.assertEqual(self.status()["runs"][0]["processes"], 3)
        self.assert_as_if_alone("a")
        self.write_job(**{name: DEMO for name in "bcd"})
        plan = self.rankfold("run", "job.yml", "--dry-run", processes=3).stdout
        self.assertIn("a: nothing to do", plan)
        for process in range(3):
            self.assertEqual(plan.count(f"on process {process}\n"), 1)

    def test_runs_of_mixed_sizes_take_turns_on_overlapping_processes(self):
        gigabytes = {"a": 20, "b": 9, "c": 9, "d": 5, "e": 5, "f": 1, "g": 1}
        self.write_job(**dict.fromkeys(gigabytes, OTF2))
        for run, size in gigabytes.items():
            # It counts in the estimate, takes no space, and is never read.
            with open(self.tmp / f"runs/{run}/traces/ballast", "w") as file:
                file.truncate(size * 10**9)
        self.run_job(processes=5)
        self.assertEqual({run["processes"] for run in self.status()["runs"]}, {1, 2, 3, 5})
        self.assert_as_if_alone("a", "b", "c", "f")

    def test_the_index_holds_each_summarys_values(self):
        runs = MIXED | {"metrics": FIXTURES / "profile-multimetric-4r"}
        self.write_job(HEAD + '  - summarize: {output: "{run}.h5", set: [nodes=4, "case={run}"]}\n',
                       **runs)
        self.run_job(processes=3)
        index = Summary(self.out / "job-index.h5")
        self.assertEqual(index.attrs["format"], "rankfold-index")
        self.assertEqual(list(index["runs/name"]), sorted(runs))
        for run, row in enumerate(index.rows("runs")):
            summary = Summary(self.out / row["summary"])
            self.assertEqual((row["ranks"], row["locations"], row["elapsed"], row["bytes"]),
                             (summary.attrs["ranks"], len(summary["locations/row"]),
                              summary.attrs["elapsed"], summary["inputs/bytes"].sum()))
            regions = [index.labels("regions").index(name) for name in summary.labels("regions")]
            metrics = [list(index["metrics/name"]).index(name) for name in summary["metrics/name"]]
            for column in ("inclusive_sum", "exclusive_mean", "exclusive_max"):
                wanted = np.full_like(index[f"regions/{column}"][:, run], np.nan)
                wanted[np.ix_(metrics, regions)] = summary[f"regions/{column}"]
                np.testing.assert_array_equal(index[f"regions/{column}"][:, run], wanted)
            np.testing.assert_array_equal(index["regions/calls"][run, regions],
                                          summary["regions/calls"])
            parameters = {item["key"]: item for item in index.rows("parameters")
                          if item["run"] == run}
            self.assertEqual((parameters["nodes"]["number"], parameters["case"]["value"]),
                             (4, row["name"]))
        with xarray.open_dataset(index.path, group="regions") as regions:
            self.assertEqual(regions.exclusive_sum.sel(metric="time", run="trace").dims, ("row",))
        self.run_job("--redo")
        self.assert_identical(Summary(index.path), index)

    def test_a_regression_is_status_3_until_it_is_gone(self):
        self.write_job(HEAD + "  - diff: {base: base, check: true}\n",
                       slow=FIXTURES / "overhead-callpath")
        self.copy_of(FIXTURES / "overhead-callpath-compensated", "base")
        for _ in range(2):
            self.assertEqual(self.run_job(status=3), {"slow": "regression"})
        self.assertTrue((self.out / "slow.diff.txt").read_text())
        shutil.rmtree(self.tmp / "base")
        self.copy_of(FIXTURES / "overhead-callpath", "base")
        self.assertEqual(self.run_job(), {"slow": "done"})

    def test_parts_share_the_runs_and_leave_the_end_to_a_whole_job(self):
        self.write_job(**MIXED)
        self.rankfold("run", "job.yml", "--part", "1/2")
        self.assertEqual([path.name for path in self.out.glob("*.h5")], ["profile.h5"])
        self.rankfold("run", "job.yml", "--part", "0/2")
        self.rankfold("run", "job.yml", "--part", "7/8")
        self.rankfold("run", "job.yml", "--part", "2/2", status=2)
        self.assertEqual(set(self.run_job().values()), {"skipped"})
        self.assertEqual(self.status()["finally"][0]["state"], "done")


class Resuming(JobCase):
    def steps_done(self, *words, **options):
        self.run_job(*words, **options)
        status = self.status()
        steps = [step for run in status["runs"] for step in run["steps"]] + status["finally"]
        return sorted(step["output"] for step in steps if step["processes"])

    def test_only_what_is_missing_or_changed_is_redone(self):
        self.write_job(CHAIN, a=PROFILE, b=OTF2)
        self.assertEqual(len(self.steps_done()), 5)
        self.assertEqual(self.steps_done(processes=2), [])
        (self.out / "a.show.csv").unlink()
        self.assertEqual(self.steps_done(), ["a.show.csv"])
        os.truncate(self.out / "a.h5", 100)
        self.assertEqual(self.steps_done(), ["a.h5", "a.show.csv", "job-index.h5"])
        os.utime(next(self.tmp.glob("runs/b/traces/*.evt")), (1, 1))
        self.assertEqual(self.steps_done(), ["b.h5", "b.show.csv", "job-index.h5"])
        self.write_job(CHAIN.replace("format: csv", "format: csv, top: 3"))
        self.assertEqual(self.steps_done(), ["a.show.csv", "b.show.csv"])
        self.write_job(CHAIN.replace("format: csv", "top: 3, format: csv"), c=PROFILE)
        self.assertEqual(self.steps_done(), ["c.h5", "c.show.csv", "job-index.h5"])
        shutil.rmtree(self.tmp / "runs/a")
        self.assertEqual(self.steps_done("--force"), ["job-index.h5"])
        self.assertEqual(list(Summary(self.out / "job-index.h5")["runs/name"]), ["b", "c"])

    def test_an_anchor_stands_for_its_whole_archive(self):
        self.write_job(SUMMARIZE.replace("runs/*", "runs/*/traces.otf2"), a=OTF2)
        self.run_job()
        os.utime(next(self.tmp.glob("runs/a/traces/*.evt")), (1, 1))
        self.assertEqual(self.run_job(), {"a/traces.otf2": "done"})

    def test_other_peoples_files_need_force(self):
        self.write_job(HEAD + '  - merge: {output: "{run}.trc"}\n', a=DEMO, b=DEMO)
        self.out.mkdir()
        for name in ("a.trc", "b.edf"):
            (self.out / name).write_text("mine")
        self.assertEqual(set(self.run_job(status=1).values()), {"failed"})
        self.assertEqual([(self.out / name).read_text() for name in ("a.trc", "b.edf")],
                         ["mine"] * 2)
        self.assertEqual(set(self.run_job("--force").values()), {"done"})

    def test_removed_inputs_leave_their_outputs_up_to_date(self):
        self.write_job(SUMMARIZE + '  - merge: {output: "{run}/tau.trc", remove-inputs: true}\n',
                       a=DEMO, b=DEMO)
        self.out.mkdir()
        (self.out / "b.h5").write_text("in the way")
        self.run_job(status=1)
        self.assertEqual([len(list((self.tmp / "runs" / run).glob("*.trc"))) for run in "ab"],
                         [0, 8])
        self.assertEqual(self.run_job(status=1)["a"], "skipped")

    def stall_in_the_middle_of_a_step(self, *words):
        """The killed run's warnings go to a pipe that is full. Returns the job and the pipe."""
        reader, writer = os.pipe()
        os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
        job = self.start("run", "job.yml", "--quiet", *words, stderr=writer)
        os.close(writer)
        self.wait_until(lambda: list(self.out.glob(".killed.h5.rankfold-partial-*")))
        return job, self.enterContext(open(reader, errors="replace"))

    def write_stalling_job(self):
        self.write_job(a=FIXTURES / "profile-odd-names-2r", killed=KILLED, z=DEMO)

    def test_a_signal_stops_the_job_cleanly(self):
        self.write_stalling_job()
        for number in (signal.SIGUSR1, signal.SIGTERM):
            shutil.rmtree(self.out, ignore_errors=True)
            job, pipe = self.stall_in_the_middle_of_a_step()
            job.send_signal(number)
            self.assertIn("stopped by a signal after 1 step;", pipe.read())
            self.assertEqual(job.wait(), 75)
            self.assertEqual(self.states(), {"a": "done", "killed": "pending", "z": "pending"})
            self.assertEqual(list(self.out.glob("*killed*")), [])
        self.assertEqual(self.run_job(), {"a": "skipped", "killed": "partial", "z": "done"})

    def test_an_attempt_that_finishes_nothing_fails_and_says_what_it_needs(self):
        self.write_job(killed=KILLED)
        job, pipe = self.stall_in_the_middle_of_a_step()
        job.send_signal(signal.SIGUSR1)
        self.assertRegex(pipe.read(), "no step finished.*killed.h5 needs more than .* minutes")
        self.assertEqual(job.wait(), 1)

    def test_the_go_after_a_kill_clears_up_and_tries_that_run_last(self):
        self.write_stalling_job()
        job, _ = self.stall_in_the_middle_of_a_step()
        job.kill()
        job.wait()
        self.assertEqual(self.run_job(), {"a": "skipped", "killed": "partial", "z": "done"})
        self.assertEqual(list(self.out.glob(".*partial*")), [])
        self.assertRegex(self.done.stderr, "(?s)z: done.*killed: partial")
        self.assert_as_if_alone("killed")

    def test_leftovers_go_even_if_their_run_has_gone(self):
        self.write_stalling_job()
        job, _ = self.stall_in_the_middle_of_a_step()
        job.kill()
        job.wait()
        shutil.rmtree(self.tmp / "runs/killed")
        (self.out / ".job-status.json.rankfold-partial-1-0").touch()
        (self.out / ".by-hand.h5.rankfold-partial-1-0").touch()
        self.run_job()
        self.assertEqual([path.name for path in self.out.glob(".*partial*")],
                         [".by-hand.h5.rankfold-partial-1-0"])

    def test_a_damaged_ledger_entry_clears_nothing_elsewhere(self):
        self.write_job(a=FIXTURES / "profile-odd-names-2r")
        self.run_job()
        entry = next(self.out.glob(".rankfold-jobs/" + "?" * 16))
        damage = {"output": "../other.h5", "state": "pending"}
        entry.with_name("0" * 16).write_text(json.dumps(json.loads(entry.read_text()) | damage))
        (self.tmp / ".other.h5.rankfold-partial-1-0").touch()
        self.run_job()
        self.assertTrue((self.tmp / ".other.h5.rankfold-partial-1-0").exists())

    def test_a_second_job_waits_for_the_first_and_spares_its_work(self):
        self.write_job(killed=KILLED)
        first, pipe = self.stall_in_the_middle_of_a_step()
        second = self.start("run", "job.yml")
        self.assertIn("waiting for another job", second.stderr.readline())
        pipe.read()
        self.assertNotIn("killed: partial after", second.stderr.read())
        self.assertEqual((first.wait(), second.wait()), (0, 0))
        self.assert_as_if_alone("killed")

    def test_a_signal_through_mpirun_stops_all_processes(self):
        self.write_job(**MIXED)
        release = self.hold("trace")
        job = self.start("run", "job.yml", processes=2)
        said = ""
        while not all(words in said for words in ("waiting", "otf2: done", "profile: done")):
            said += job.stderr.readline() or self.fail(said)
        job.send_signal(signal.SIGUSR1)
        self.assertEqual(job.wait(), 75)
        release()
        self.assertEqual(self.run_job(), {"trace": "done", "otf2": "skipped", "profile": "skipped"})

    def test_two_job_files_keep_to_their_own_outputs(self):
        self.write_job(a=PROFILE)
        self.run_job()
        before = (self.out / "a.h5").read_bytes()
        self.write_job(name="same.yml")
        self.rankfold("run", "same.yml")
        self.assertEqual(self.states("same"), {"a": "skipped"})
        self.write_job(SUMMARIZE.replace("{output", "{clusters: 2, output"), name="other.yml")
        self.assertIn("the job 'job' made it", self.rankfold("run", "other.yml", status=1).stdout)
        self.assertEqual((self.out / "a.h5").read_bytes(), before)
        self.assertEqual(self.states(), {"a": "done"})
