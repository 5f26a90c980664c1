"""The store's tags in job files."""
import json

import test_store
from made_runs import write_flat_run
from support import Summary


class JobTags(test_store.InWorkTree):
    """The job file lies below the working directory, in jobs/."""

    def setUp(self):
        super().setUp()
        self.store("add", self.result("a", 1), self.result("b", 2))
        self.out = self.tmp / "jobs/out"
        write_flat_run(self.tmp / "jobs/new", [{"solve": 3, "io": 0.5}])

    def job(self, inputs, steps, *words, command="run", **options):
        (self.tmp / "jobs/job.yml").write_text(f"inputs: {inputs}\noutput: out\nsteps:\n{steps}")
        return self.rankfold(command, "jobs/job.yml", *words, env=self.env, **options)

    def runs(self):
        status = json.loads((self.out / "job-status.json").read_text())
        return [(run["run"], run["input"], run["state"]) for run in status["runs"]]

    def solve(self, name, column):
        rows = json.loads((self.out / name).read_text())
        return next(row[column] for row in rows if row["name"] == "solve")

    def test_a_step_is_redone_when_its_tag_means_another_result(self):
        step = "  - diff: {base: 0@i-1@i, format: json}\n"
        self.assertIn("--base 0@i --base 1@i ", self.job("[new]", step, "--dry-run").stdout)
        self.assertIn("#SBATCH", self.job("[new]", step, "--print", command="submit").stdout)
        self.job("[new]", step, processes=2)
        self.assertEqual(self.solve("new.diff.json", "before"), 1.5)
        self.job("[new]", step)
        self.assertEqual(self.runs(), [("new", "jobs/new", "skipped")])
        self.store("add", self.result("c", 4))
        self.job("[new]", step)
        self.assertEqual(self.solve("new.diff.json", "before"), 3)
        self.assertEqual(self.files("tmp"), [])

    def test_a_job_is_sized_like_a_result(self):
        def script(step, *words):
            return self.job("[later/*]", step, "--print", *words, command="submit").stdout

        wanted = script("  - show\n", "--like", self.result("b", 2))
        self.assertEqual(script("  - show\n", "--like", "0@i"), wanted)
        self.assertEqual(script("  - show\nslurm: {like: 0@i}\n"), wanted)
        self.assertEqual(self.files("tmp"), [])

    def test_a_range_of_two_is_both_sides_of_a_diff(self):
        self.job("[new]", "  - diff: {input: 0@i-1@i, format: json, stdout: d}\n")
        self.assertEqual((self.solve("d", "before"), self.solve("d", "after")), (2, 1))
        self.assertEqual(self.rankfold("diff", "0@i-1@i", env=self.env).stdout,
                         self.rankfold("diff", "0@i", "1@i", env=self.env).stdout)

    def test_each_result_is_a_run(self):
        self.commit("second")
        self.pend("c")
        inputs = '["0@i-1@i:HEAD~1", 0@p]'
        step = "  - show: {format: json}\n"
        names = ["0@i:HEAD~1", "1@i:HEAD~1", "0@p"]
        for state in ["done", "skipped"]:
            self.job(inputs, step, processes=2)
            self.assertEqual(self.runs(), [(name, name, state) for name in names])
        self.assertEqual([self.solve(f"{name}.show.json", "mean") for name in names], [2, 1, 1])
        self.job(inputs + '\nexclude: ["1@i:HEAD~1"]', step)
        self.assertEqual([run[0] for run in self.runs()], ["0@i:HEAD~1", "0@p"])

    def test_a_step_that_adds_shifts_no_tag(self):
        self.job("[new]", '  - store: {arguments: add, input: "{input}"}\n'
                          "  - show: {input: 0@i, format: json}\n")
        self.assertEqual(self.solve("new.show.json", "exclusive"), 2)

    def test_vs_divides_the_inputs_of_diff(self):
        self.job("[new]", '  - diff: {input: [0@i-1@i, vs, "{input}"], format: json}\n')
        self.assertEqual([self.solve("new.diff.json", side) for side in ("before", "after")],
                         [1.5, 3])

    def test_a_baseline_may_be_a_tag_or_lie_beside_the_job_file(self):
        (self.tmp / "a.h5").rename(self.tmp / "jobs/plain.h5")
        self.rankfold("summarize", "jobs/new", "--baseline-time", "1.5s", "-o", "wanted.h5")
        wanted = Summary(self.tmp / "wanted.h5").attrs["overhead_removed"]
        self.assertGreater(wanted, 0)
        for baseline in ["1@i", "plain.h5"]:
            self.job("[new]", f"  - summarize: {{output: new.h5, baseline-time: {baseline}}}\n")
            self.assertEqual(Summary(self.out / "new.h5").attrs["overhead_removed"], wanted)

    def test_a_file_of_the_same_name_wins(self):
        (self.tmp / "jobs/new").rename(self.tmp / "jobs/0@i")
        self.job("[0@i]", "  - show: {input: 0@i, format: json}\n")
        self.assertEqual(self.solve("0@i.show.json", "exclusive"), 3)

    def test_a_wrong_tag_is_named_before_any_work(self):
        done = self.job("[new]", "  - show\n  - diff: {base: 2@i}\n", status=1, processes=2)
        self.assertEqual(done.stderr.count("job.yml: line 5: 2@i: only 0@i to 1@i"), 1)
        step = '  - convert: {to: ppk, output: "{run}.ppk", remove-inputs: true}\n'
        self.assertIn("store rm", self.job("[0@i]", step, status=2).stderr)
        self.assertFalse(self.out.exists())
