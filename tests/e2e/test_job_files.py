"""Reading and checking job files, and naming their runs."""
from job_support import HEAD, PROFILE, SUMMARIZE, JobCase
from support import Summary

STEP = '  - summarize: {output: "{run}.h5"}\n'

# The text of a job file, and what its error must say.
MISTAKES = [
    ("", "is empty"),
    ("- a\n", "line 1: a job file must be made of 'key: value' pairs"),
    (SUMMARIZE + "finaly: []\n",
     "line 5: unknown key 'finaly' in a job file; did you mean 'finally'"),
    (SUMMARIZE + "output: other\n", "line 5: a job file has 'output' twice"),
    (SUMMARIZE + "---\noutput: other\n", "line 5: a second document"),
    (SUMMARIZE + "\x01", "line 5: not valid YAML"),
    (SUMMARIZE.replace("output: out\n", ""), "has no output"),
    (SUMMARIZE.replace("inputs: [runs/*]\n", ""), "has no inputs"),
    (SUMMARIZE.replace("output: out", 'output: "o/{run}"'), "line 2: a job has one output"),
    (SUMMARIZE.replace("output: out", "output:\u00a0out"), "line 2: .*no-break space"),
    (f"```yaml\n{SUMMARIZE}```\n", "line 1: .*remove the lines of backticks"),
    (HEAD, "has no steps"),
    (HEAD + "\t- show\n", "line 4: not valid YAML: .*not tabs"),
    (HEAD + "  - sumarize: {}\n", "line 4: unknown command 'sumarize'; did you mean 'summarize'"),
    (HEAD + "  - run: {}\n", "line 4: 'run' cannot be a step"),
    (HEAD + "  - store: {arguments: chek}\n", "line 4: .*did you mean 'check'"),
    (HEAD + "  - summarize\n", "line 4: no output was given"),
    (HEAD + "  - summarize:\n      strict: true\n      ouput: x\n",
     "line 6: unknown key 'ouput' in summarize; did you mean 'output'"),
    (HEAD + "  - summarize:\n    output: x\n", "line 4: .*indented further"),
    (HEAD + "  - summarize:\n      output: {run}.h5\n", "line 5: not valid YAML: .*in quotes"),
    (HEAD + "  - summarize:\n      output: {run}\n", "line 5: 'output' must be text"),
    (HEAD + "  - summarize:\n      output: \u201c{run}.h5\u201d\n", "line 5: .*typographic quote"),
    (HEAD + "  - summarize: {output: [a, b]}\n", "line 4: 'output' takes one value"),
    (HEAD + '  - summarize: {output: "{name}.h5"}\n', "line 4: unknown placeholder"),
    (HEAD + '  - summarize: {output: "../{run}.h5"}\n', "line 4: .*not inside the output"),
    (HEAD + '  - summarize: {output: "{input}/x.h5"}\n', "line 4: {input} can only start an input"),
    (HEAD + "  - show: {strict: maybe}\n", "line 4: 'strict' must be true or false"),
    (HEAD + "  - show: {ranks: 0-3,64}\n", "line 4: unknown key '64' .*holds a comma in quotes"),
    (SUMMARIZE + "  - show:\n      sort: inclusve\n", "line 6: --sort cannot be .* inclusive,"),
    (SUMMARIZE + "  - show: {view: waits, sort: calls}\n", "line 5: .*choose from kind, seconds"),
    (SUMMARIZE + "  - show: {view: messages, top: 5%}\n", "line 5: .*has no shares"),
    (HEAD + '  - show: {output: "{run}.txt.gz"}\n', "line 4: .*would not be a .gz file"),
    (HEAD + '  - summarize: {output: "{run}.h5.xz"}\n', "line 4: .*would not be a .xz file"),
    (HEAD + '  - merge: {output: "{run}/tautrace.0.0.0.trc"}\n', "line 4: .*one rank's file"),
    (HEAD + "  - dump: {ranks: 3-1}\n", "line 4: '3-1' is not a list of ranks"),
    (HEAD + '  - convert:\n      output: "{run}"\n      to: otf3\n', "line 6: .*otf3"),
    (SUMMARIZE + '  - show: {input: "{run}.hdf5"}\n', "line 5: no earlier step writes {run}.hdf5"),
    (HEAD + '  - show: {input: "{run}.h5"}\n' + STEP, "line 4: no earlier step writes"),
    (SUMMARIZE + '  - diff: {input: [a.h5, "{run}.h5"]}\n', "line 5: .*another run's output"),
    (SUMMARIZE + 'finally: [show: {output: "{run}.txt"}]\n', "line 5: .*runs once"),
    (SUMMARIZE + "finally: [diff]\n", "line 5: with 3 runs: diff needs two sides"),
    (SUMMARIZE + "slurm: {partiton: a}\n", "line 5: .*did you mean 'partition'"),
    (SUMMARIZE + "slurm:\n  time: soon\n", "line 6: time cannot be 'soon'"),
    (HEAD + "  - summarize: {output: all.h5}\n",
     "out/all.h5 would be .* runs/a and also .* runs/b"),
    (SUMMARIZE + STEP, r"out/a.h5 would be .*\(line 4\).* and also .*\(line 5\)"),
    (HEAD + '  - merge: {output: "{run}.trc"}\n  - show: {output: "{run}.edf"}\n', "out/a.edf"),
    (HEAD + '  - convert: {to: otf2, output: "{run}"}\n  - show: {output: "{run}/x"}\n',
     "out/a/x would be .* and lie inside"),
    (SUMMARIZE + "finally: [show: {output: job-status.json}]\n", "the job's own record"),
    ('inputs: [runs/*]\noutput: runs\nsteps: [convert: {to: otf2, output: "{run}"}]\n',
     "runs/a would be the input"),
]


class JobFiles(JobCase):
    def test_each_mistake_is_named_before_any_work(self):
        self.write_job(a=PROFILE, b=PROFILE, c=PROFILE)
        for text, message in MISTAKES:
            with self.subTest(text):
                self.write_job(text)
                done = self.rankfold("run", "job.yml", status=2)
                self.assertRegex(done.stderr, f"^rankfold: error: job.yml: .*{message}.*\n$")
                self.assertFalse(self.out.exists())

    def test_a_mistake_is_named_once_on_several_processes(self):
        self.write_job(SUMMARIZE + "stesp: []\n")
        done = self.rankfold("run", "job.yml", status=2, processes=2)
        self.assertEqual(done.stderr.count("did you mean 'steps'"), 1)
        done = self.rankfold("run", "absent.yml", status=1, processes=2)
        self.assertEqual(done.stderr.count("absent.yml: cannot open"), 1)

    def test_files_as_editors_save_them_give_one_plan(self):
        self.write_job(a=PROFILE)
        wanted = self.rankfold("run", "job.yml", "--dry-run").stdout
        self.assertIn("rankfold summarize --output out/a.h5 runs/a\n", wanted)
        windows = SUMMARIZE.replace("\n", "\r\n")
        for content in [
            windows.encode(), windows.encode("utf-8-sig"),
            SUMMARIZE.replace("\n", "\r").encode(), SUMMARIZE.rstrip().encode(),
            SUMMARIZE.replace("\n", "  \n\n").encode(), f"---\n{SUMMARIZE}---\n".encode(),
            f"# Gr\u00f6\u00dfe\n{SUMMARIZE}".encode("latin-1"),
            b"inputs: ./runs/*/\noutput: out/\nsteps:\n- summarize:\n    output: '{run}.h5'\n",
        ]:
            with self.subTest(content):
                (self.tmp / "job.yml").write_bytes(content)
                self.assertEqual(self.rankfold("run", "job.yml", "--dry-run").stdout, wanted)
        self.assertFalse(self.out.exists())

    def test_values_become_options(self):
        self.write_job(HEAD + """\
  - summarize: {output: "{run}.h5", strict: yes, quiet: off, set: {case: "{run}", nodes: 4}}
  - convert: {to: chrome, output: "{run}.json", include: [a, "b *"], input: "{input}/."}
""", a=PROFILE)
        plan = self.rankfold("run", "job.yml", "--dry-run").stdout
        self.assertIn("--output out/a.h5 --strict --set case=a --set nodes=4 runs/a\n", plan)
        self.assertIn("--include a --include 'b *' runs/a/.\n", plan)

    def test_a_baseline_is_a_time_or_a_path(self):
        self.copy_of(PROFILE, "plain/a")
        for given, wanted in [("2.5s", "2.5s"), ("plain/{run}", f"{self.tmp}/plain/a")]:
            step = f'  - show: {{baseline-time: "{given}"}}\n'
            self.write_job(HEAD.replace("runs", "plain") + step)
            plan = self.rankfold("run", self.tmp / "job.yml", "--dry-run").stdout
            self.assertIn(f"--baseline-time {wanted} ", plan)

    def test_a_run_is_named_by_its_path_below_the_fixed_prefix(self):
        self.write_job(SUMMARIZE.replace("runs/*", "runs/n*/traces, runs/single")
                       + "exclude: runs/n3/traces\n",
                       **{f"n{n}/traces": PROFILE for n in (2, 3, 10)}, single=PROFILE)
        self.assertEqual(list(self.run_job()), ["n2/traces", "n10/traces", "single"])
        self.assertEqual(Summary(self.out / "n10/traces.h5").attrs["ranks"], 4)

    def test_runs_of_one_name_are_refused(self):
        self.write_job(SUMMARIZE.replace("runs/*", "runs/old/*, runs/new/*"),
                       **{"old/a": PROFILE, "new/a": PROFILE})
        self.assertIn("the runs have one name", self.rankfold("run", "job.yml", status=2).stderr)

    def test_paths_start_from_the_job_file_whatever_its_directory_is_called(self):
        home = self.tmp
        self.tmp = home / "a [b]*"
        self.tmp.mkdir()
        self.out = self.tmp / "out"
        self.write_job(**{"-it's odd": PROFILE, "{run}": PROFILE})
        self.rankfold("run", self.tmp.relative_to(home) / "job.yml", cwd=home)
        self.assertEqual(self.states(), {"-it's odd": "done", "{run}": "done"})
        self.assertEqual(set(self.run_job().values()), {"skipped"})

    def test_the_jobs_own_files_are_no_runs(self):
        for folder, output in [("apart", "out"), ("together", ".")]:
            self.copy_of(PROFILE, f"{folder}/a")
            self.out = self.tmp / folder / output
            self.write_job(SUMMARIZE.replace("runs/*", '"*"').replace(": out", f": {output}"),
                           name=f"{folder}/job.yml")
            self.assertEqual(self.run_job(cwd=self.tmp / folder), {"a": "done"})
            self.assertEqual(self.run_job(cwd=self.tmp / folder), {"a": "skipped"})

    def test_no_match_is_an_error(self):
        self.write_job()
        self.assertIn("no run matches runs/*", self.rankfold("run", "job.yml", status=1).stderr)
