"""The scripts that submit makes, with stand-ins for Slurm. tests/slurm has the real thing."""
import os
import signal
import subprocess

from job_support import MIXED, PROFILE, SUMMARIZE, JobCase
from summary_edits import edit_cell
from support import DEMO, ENVIRONMENT


class Submit(JobCase):
    def directives(self, *words):
        self.script = self.rankfold("submit", "job.yml", "--print", *words).stdout
        return dict(line.removeprefix("#SBATCH --").partition("=")[::2]
                    for line in self.script.splitlines() if line.startswith("#SBATCH"))

    def stand_in(self, name, body):
        """Returns an environment that has the program."""
        path = self.tmp / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return {"PATH": f"{path.parent}:{os.environ['PATH']}"}

    def sparse_run(self, name, gigabytes):
        run = self.tmp / name
        run.mkdir(parents=True)
        for rank in range(gigabytes):
            with open(run / f"profile.{rank}.0.0", "w") as file:
                file.truncate(10**9)

    def test_the_size_follows_the_inputs(self):
        self.write_job(small=PROFILE)
        size = self.directives()
        self.assertEqual((size["ntasks"], size["time"]), ("1", "00:11:00"))
        self.sparse_run("runs/large", 100)
        size = self.directives()
        # 30 GB of values and 15 kB a file, at most 1 GB for each task, and twice that asked for.
        # Ten times 200 s of shared work and 10 s of the first task's, and 10 minutes.
        self.assertEqual((size["ntasks"], size["mem-per-cpu"], size["time"]),
                         ("31", "3000M", "00:13:00"))
        size = self.directives("--tasks", 2)
        self.assertEqual((size["mem-per-cpu"], size["time"]), ("31002M", "00:29:00"))
        self.assertFalse(self.out.exists())

    def test_many_small_files_need_memory_too(self):
        self.write_job()
        run = self.tmp / "runs/many"
        run.mkdir(parents=True)
        for rank in range(1000):
            (run / f"tautrace.{rank}.0.0.trc").touch()
        self.assertEqual(self.directives()["mem-per-cpu"], "1030M")

    def test_runs_that_do_not_exist_yet_are_sized_by_example_or_by_flags(self):
        self.write_job()
        self.assertIn("--like RUN", self.rankfold("submit", "job.yml", "--print", status=2).stderr)
        size = self.directives("--tasks", 8, "--time", "1.5h", "--after", "12:13", "--after-ok", 14)
        self.assertEqual((size["ntasks"], size["time"], size["dependency"]),
                         ("8", "01:30:00", "afterany:12:13,afterok:14"))
        self.sparse_run("old", 1)
        self.assertEqual(self.directives("--like", "old", "--runs", 297)["ntasks"], "10")
        self.assertEqual(self.directives("--like", "old", "--runs", 297, "--array", 10)["ntasks"],
                         "1")

    def test_a_summary_as_example_stands_for_its_run(self):
        self.write_job()
        example = self.summarize(DEMO).path
        edit_cell(example, "inputs/bytes", 0, 10**9)
        # 297 times 5.02 s for a GB of traces, at 60 s for each task.
        self.assertEqual(self.directives("--like", example, "--runs", 297)["ntasks"], "25")

    def test_flags_go_before_the_job_file(self):
        self.write_job(SUMMARIZE + """\
slurm: {partition: a, account: b, memory: 2G, time: 2-12, array: runs%2,
        sbatch: --constraint=cpu, setup: [module purge, module load hdf5]}
""", **MIXED)
        size = self.directives("--partition", "c", "--nodes", 2)
        self.assertLessEqual({"partition": "c", "account": "b", "mem-per-cpu": "2G", "nodes": "2",
                              "ntasks": "2", "time": "60:00:00", "array": "0-2%2",
                              "constraint": "cpu"}.items(), size.items())
        self.assertIn("\nmodule purge\nmodule load hdf5\n", self.script)

    def test_only_one_kind_of_memory_is_asked_for(self):
        self.write_job(SUMMARIZE + "slurm: {memory: 2G}\n", a=PROFILE)
        for words, wanted in [(["--mem", "0"], {"mem": "0"}),
                              (["--sbatch=--mem=8G"], {"mem": "8G"}),
                              (["--sbatch=--mem-per-gpu=1G"], {"mem-per-gpu": "1G"}),
                              (["--sbatch=--mem-bind=no"],
                               {"mem-per-cpu": "2G", "mem-bind": "no"})]:
            self.assertEqual({key: value for key, value in self.directives(*words).items()
                              if key.startswith("mem")}, wanted)
        done = self.rankfold("submit", "job.yml", "--print", "--sbatch=--mem=0", "--memory", "1G",
                             status=2)
        self.assertIn("both set the memory", done.stderr)

    def test_a_job_that_submits_passes_on_nothing_of_its_own(self):
        self.write_job(a=PROFILE)
        kept = {"SLURM_CONF": "site.conf", "PMIX_MCA_gds": "hash"}
        own = {"SLURM_JOB_ID": "7", "SLURM_MEM_PER_NODE": "500", "SLURM_CPU_BIND": "mask_cpu:0x1",
               "SLURM_ARRAY_JOB_ID": "5", "PMIX_NAMESPACE": "slurm.pmix.7.0"}
        self.rankfold("submit", "job.yml",
                      env=self.stand_in("sbatch", "env >seen; echo 42") | kept | own)
        seen = {line.partition("=")[0] for line in (self.tmp / "seen").read_text().splitlines()}
        self.assertEqual(seen & {*kept, *own}, set(kept))

    def test_what_would_break_the_script_is_refused(self):
        self.write_job(a=PROFILE)
        for option, value in [("partition", "a\nrm x"), ("account", "a b"), ("after", "1;x"),
                              ("time", "1:2:3:4"), ("memory", "lots"), ("tasks", "0"),
                              ("array", "3%"), ("sbatch", "--a\nx")]:
            done = self.rankfold("submit", "job.yml", "--print", f"--{option}", value, status=2)
            self.assertIn(f"{option} cannot be", done.stderr)
        self.write_job(SUMMARIZE.replace("{run}", "one"), b=PROFILE)
        self.assertIn("out/one.h5", self.rankfold("submit", "job.yml", "--print", status=2).stderr)

    def test_paths_stay_text_and_patterns_wait_for_the_job(self):
        name = "it's \"a\" $(touch x)\n#SBATCH `touch x`"
        self.tmp /= name
        self.tmp.mkdir()
        self.write_job(name=f"{name}.yml", a=PROFILE)
        script = self.rankfold("submit", f"{name}.yml", "--print", "--launcher", "env",
                               "--inputs", "runs/*", "-o", f"out {name}").stdout
        self.copy_of(PROFILE, "runs/later")
        subprocess.run(["bash", "-c", script], cwd=self.tmp.parent, env=ENVIRONMENT, check=True,
                       capture_output=True)
        self.out = self.tmp / f"out {name}"
        self.assertEqual(self.states(name), {"a": "done", "later": "done"})
        self.assertEqual(list(self.tmp.parent.rglob("x")), [])

    def test_a_caller_that_ignores_its_children_still_gets_the_number(self):
        self.write_job(a=PROFILE)
        done = self.rankfold("submit", "job.yml", env=self.stand_in("sbatch", "echo 42"),
                             preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
        self.assertEqual(done.stdout, "42\n")

    def test_sbatch_gets_the_script_and_its_answer_is_passed_on(self):
        self.write_job(a=PROFILE)
        env = self.stand_in("sbatch", 'cat >script; echo "$@" >>calls; echo Welcome; '
                                      'echo "4$(wc -l <calls);cluster"')
        self.assertEqual(self.rankfold("submit", "job.yml", "--array", 3, env=env).stdout, "42\n")
        self.assertEqual((self.tmp / "calls").read_text().splitlines(),
                         ["--parsable", "--parsable --array=3 --dependency=afterany:41"])
        self.directives("--array", 3)
        self.assertEqual((self.tmp / "script").read_text(), self.script)
        env = self.stand_in("sbatch", "echo invalid partition >&2; exit 1")
        self.assertRegex(self.rankfold("submit", "job.yml", env=env, status=1).stderr,
                         "invalid partition\n.*sbatch refused")
        self.assertIn("cannot start sbatch", self.rankfold(
            "submit", "job.yml", env={"PATH": str(self.out)}, status=1).stderr)
