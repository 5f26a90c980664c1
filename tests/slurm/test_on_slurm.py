"""Every script of slurm/, and submit, on the cluster of slurm/local-cluster.sh."""
import os
import re
import subprocess

from job_support import KILLED, MIXED, SUMMARIZE, JobCase
from support import DEMO, RANKFOLD, ROOT, Summary

SCRIPTS = ROOT / "slurm"
ENDED = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL"}

# Stands for an application that is measured: its first task leaves the files of a run.
APPLICATION = '[ "$SLURM_PROCID" != 0 ] || { mkdir -p "$TRACEDIR" && cp "$0"/* "$TRACEDIR"; }'


class OnSlurm(JobCase):
    @classmethod
    def setUpClass(cls):
        if "/rankfold-slurm." not in os.environ.get("SLURM_CONF", ""):
            raise RuntimeError("these tests are for the private cluster; use tests/slurm/run.sh")

    def slurm(self, *words, status=0):
        path = f"{RANKFOLD.parent}:{os.environ['PATH']}"
        done = subprocess.run(list(map(str, words)), cwd=self.tmp, env=os.environ | {"PATH": path},
                              capture_output=True, text=True, timeout=600)
        self.assertEqual(done.returncode, status, done.stderr)
        return (done.stderr if status else done.stdout).strip()

    def sbatch(self, *words):
        return self.slurm("sbatch", "--parsable", *words)

    def submit(self, *words):
        return self.slurm("rankfold", "submit", "job.yml", *words)

    def logs(self):
        return "".join(log.read_text() for log in sorted(self.tmp.glob("*.out")))

    def facts(self, job, key):
        """One value for each task of an array."""
        return re.findall(rf"\b{key}=(\S+)", self.slurm("scontrol", "show", "job", "-o", job))

    # sbatch --wait would notice the end only half a minute later.
    def finish(self, job, state="COMPLETED"):
        self.wait_until(lambda: set(self.facts(job, "JobState")) <= ENDED)
        self.assertEqual(set(self.facts(job, "JobState")), {state}, self.logs())

    def test_an_interactive_shell_is_one_process_and_can_launch_more(self):
        lines = (f'rankfold summarize "{DEMO}" -qo a.h5 && rankfold summarize "{DEMO}" -qo b.h5 && '
                 f'srun --overlap --mpi=pmix -n 2 rankfold summarize "{DEMO}" -qo c.h5; exit')
        (self.tmp / "shell").write_text(f'[ "$SLURM_PROCID" != 0 ] || {{ {lines}; }}')
        self.slurm("script", "-qec", "srun -N 1 -n 2 --mpi=pmix --pty sh shell", "/dev/null")
        for name in "bc":
            self.assert_identical(Summary(self.tmp / "a.h5"), Summary(self.tmp / f"{name}.h5"))

    def assert_batch_is_whole(self):
        self.assert_as_if_alone(*MIXED)
        self.assertEqual(list(Summary(self.out / "job-index.h5")["runs/name"]), sorted(MIXED))

    def test_a_large_run_over_both_nodes(self):
        job = self.sbatch(SCRIPTS / "large-run.sbatch", DEMO, "large run.h5")
        self.finish(job)
        self.assertEqual(self.facts(job, "NodeList"), ["n[1-2]"])
        self.assert_identical(Summary(self.tmp / "large run.h5"), self.summarize(DEMO))

    def test_an_array_and_its_closing_job(self):
        self.write_job(**MIXED)
        array = self.sbatch(SCRIPTS / "array.sbatch", "job.yml")
        last = self.sbatch(f"--dependency=afterany:{array}", SCRIPTS / "requeue.sbatch", "job.yml")
        self.finish(array)
        self.finish(last)
        self.assertEqual(set(self.states().values()), {"skipped"})
        self.assert_batch_is_whole()

    def test_analysis_after_an_application_that_was_killed(self):
        self.write_job()
        (self.tmp / "app.sbatch").write_text(
            f"#!/bin/sh\nmkdir runs && cp -r '{KILLED}' runs/killed && kill -KILL $$\n")
        self.finish(self.slurm(SCRIPTS / "after-application.sh", "app.sbatch", "job.yml"))
        self.assertEqual(self.states(), {"killed": "partial"})
        self.assert_as_if_alone("killed")

    def test_analysis_in_the_allocation_of_the_application(self):
        self.finish(self.sbatch(SCRIPTS / "in-allocation.sbatch", "traces",
                                "sh", "-c", APPLICATION, DEMO))
        self.assert_identical(Summary(self.tmp / "traces.h5"), self.summarize("traces"))

    def interrupt_and_resume(self, submit, *whom):
        self.write_job(**MIXED)
        release = self.hold("trace")
        job = submit()
        self.wait_until(lambda: "waiting for another job" in self.logs()
                        and "profile: done" in self.logs() and "otf2: done" in self.logs())
        self.slurm("scancel", "--signal=USR1", *whom, job)
        self.wait_until(lambda: self.facts(job, "Restarts") == ["1"]
                        or set(self.facts(job, "JobState")) <= ENDED)
        release()
        self.finish(job)
        self.assertIn("stopped by a signal after 2 steps", self.logs())
        self.assertEqual(self.states(), {"trace": "done", "profile": "skipped", "otf2": "skipped"})
        self.assertEqual(self.facts(job, "NodeList"), ["n[1-2]"])
        self.assert_batch_is_whole()

    def test_requeue_by_the_script(self):
        self.interrupt_and_resume(lambda: self.sbatch(SCRIPTS / "requeue.sbatch", "job.yml"))

    def test_requeue_by_submit(self):
        self.interrupt_and_resume(lambda: self.submit("--nodes", 2, "--tasks", 6), "--batch")

    def test_an_attempt_that_finishes_nothing_is_not_requeued(self):
        self.write_job(trace=DEMO)
        self.hold("trace")
        job = self.submit("--launcher", "mpirun", "--tasks", 2)
        self.wait_until(lambda: "waiting for another job" in self.logs())
        self.slurm("scancel", "--signal=USR1", "--batch", job)
        self.finish(job, "FAILED")
        self.assertEqual(self.facts(job, "Restarts"), ["0"])
        self.assertIn("no step finished", self.logs())

    def test_submit_as_an_array_from_an_awkward_directory(self):
        self.tmp /= "it's $(a) \"dir\""
        self.out = self.tmp / "out"
        self.tmp.mkdir()
        self.write_job(SUMMARIZE + "slurm: {partition: local, array: runs}\n", **MIXED)
        self.finish(self.submit())
        self.assertEqual(len(list(self.tmp.glob("rankfold-job-*_?.out"))), len(MIXED) + 1)
        self.assertEqual(set(self.states().values()), {"skipped"})
        self.assert_batch_is_whole()

    def test_jobs_from_inside_a_job_that_asked_for_memory_otherwise(self):
        self.write_job(**MIXED)
        script = f'''rankfold submit job.yml --tasks 3 >ids
            rankfold submit job.yml -o other --print | sbatch --parsable >>ids
            sbatch --parsable "{SCRIPTS}/large-run.sbatch" runs/trace trace.h5 >>ids'''
        self.finish(self.sbatch("--mem=500M", "--wrap", script))
        jobs = (self.tmp / "ids").read_text().split()
        self.assertEqual(len(jobs), 3, self.logs())
        for job in jobs:
            self.finish(job)
        self.assert_batch_is_whole()

    def test_submit_with_memory_for_each_node(self):
        self.write_job(**MIXED)
        for words in ["--mem", "2G"], ["--sbatch=--mem=2G"]:
            job = self.submit(*words)
            self.finish(job)
            self.assertEqual(self.facts(job, "MinMemoryNode"), ["2G"])
        self.assert_batch_is_whole()

    def test_after_ok_never_starts_behind_a_failure(self):
        self.write_job(trace=DEMO)
        failure = self.sbatch("--hold", "--wrap", "false")
        job = self.submit("--after-ok", failure, "--array", 2)
        self.slurm("scontrol", "release", failure)
        self.finish(job, "CANCELLED")
        self.assertFalse(self.out.exists())

    def test_plain_srun_is_refused(self):
        message = self.slurm("srun", "-n", 2, "rankfold", "summarize", DEMO, "-o", "x.h5", status=1)
        self.assertIn("srun --mpi=pmix", message)
        self.assertFalse((self.tmp / "x.h5").exists())
