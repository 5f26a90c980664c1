"""Batches of runs for the tests of job files."""
import json
import os
import subprocess
import time

from support import DEMO, ENVIRONMENT, FIXTURES, Case, Summary, command_line

KILLED = FIXTURES / "trace-killed-4r"
PROFILE = FIXTURES / "profile-threads-4r"
OTF2 = FIXTURES / "otf2-native-8r"
MIXED = {"trace": DEMO, "profile": PROFILE, "otf2": OTF2}

HEAD = "inputs: [runs/*]\noutput: out\nsteps:\n"
SUMMARIZE = HEAD + '  - summarize: {output: "{run}.h5"}\n'


class JobCase(Case):
    """self.tmp has job.yml, the runs in runs/ and the results in out/."""

    def setUp(self):
        super().setUp()
        self.out = self.tmp / "out"

    def write_job(self, text=SUMMARIZE, name="job.yml", **runs):
        (self.tmp / name).write_text(text)
        for run, folder in runs.items():
            self.copy_of(folder, f"runs/{run}")

    def status(self, job="job"):
        return json.loads((self.out / f"{job}-status.json").read_text())

    def states(self, job="job"):
        return {run["run"]: run["state"] for run in self.status(job)["runs"]}

    def run_job(self, *words, **options):
        """The state of each run."""
        self.done = self.rankfold("run", "job.yml", *words, **options)
        return self.states()

    def start(self, *words, processes=1, stderr=subprocess.PIPE):
        process = subprocess.Popen(command_line(words, processes), cwd=self.tmp, env=ENVIRONMENT,
                                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                   stderr=stderr, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill if processes == 1 else process.terminate)
        return process

    def wait_until(self, condition):
        deadline = time.monotonic() + 300
        while not condition():
            self.assertLess(time.monotonic(), deadline, "waited in vain")
            time.sleep(0.05)

    def hold(self, run):
        """Starts the job on one run and keeps it there, with the lock on its summary, by making
        its log a pipe that nobody reads. Returns what kills it."""
        log = self.out / f"job-logs/{run}.h5.log"
        log.parent.mkdir(parents=True)
        os.mkfifo(log)
        holder = self.start("run", "job.yml", "--inputs", f"runs/{run}")
        self.wait_until(lambda: len(list(self.out.glob(".rankfold-jobs/*"))) == 2)

        def kill():
            log.rename(self.tmp / "pipe")
            holder.kill()
            holder.wait()
        return kill

    def assert_as_if_alone(self, *runs):
        """The batch's summaries are those that one process makes."""
        for run in runs:
            alone = self.summarize(f"runs/{run}", output="alone.h5")
            self.assert_identical(Summary(self.out / f"{run}.h5"), alone)
