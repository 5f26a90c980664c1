"""Each job file of jobs/, copied beside some runs as a user would."""
import csv

from job_support import OTF2, PROFILE, SUMMARIZE, JobCase
from support import DEMO, FIXTURES, ROOT, Summary


class ReadyJobs(JobCase):
    def run_ready(self, name, status=0, **runs):
        self.write_job((ROOT / f"jobs/{name}.yml").read_text(), **runs)
        self.assertEqual(self.run_job(status=status), dict.fromkeys(runs, "done"))

    def assert_same_regions(self, output, run):
        self.assert_close(self.summarize(self.out / output).entries("regions"),
                          self.summarize(run).entries("regions"))

    def test_every_file_has_a_test(self):
        for path in (ROOT / "jobs").glob("*.yml"):
            self.assertIn(f"test_{path.stem.replace('-', '_')}", dir(self))

    def test_summarize(self):
        self.run_ready("summarize", a=DEMO, b=PROFILE)
        self.assert_as_if_alone("a", "b")
        self.assertEqual(list(Summary(self.out / "job-index.h5")["runs/ranks"]), [8, 4])

    def test_reports(self):
        self.run_ready("reports", stencil=DEMO)
        for picture in ("stencil.html", "stencil.svg"):
            self.assertIn("compute_stencil", (self.out / picture).read_text())
        with open(self.out / "stencil-ranks.csv") as file:
            self.assertEqual([row["rank"] for row in csv.DictReader(file)], list("01234567"))

    def test_trace_viewers(self):
        self.run_ready("trace-viewers", a=DEMO, b=OTF2)
        self.assert_same_regions("a-otf2", DEMO)
        for trace in ("a.slog2", "a.pftrace"):
            self.assertIn(b"compute_stencil", (self.out / trace).read_bytes())

    def test_profile_viewers(self):
        self.run_ready("profile-viewers", a=DEMO)
        self.assert_same_regions("a.ppk", DEMO)
        for profile in ("a.speedscope.json", "a.callgrind"):
            self.assertIn("compute_stencil", (self.out / profile).read_text())

    def test_merge(self):
        self.run_ready("merge", a=DEMO)
        self.assert_same_regions("a", DEMO)
        self.assertEqual(len(list(self.tmp.glob("runs/a/*.trc"))), 8)

    def test_export(self):
        self.run_ready("export", a=OTF2)
        (archive,) = (self.out / "a").glob("*.tgz")
        self.write_job(SUMMARIZE.replace("runs/*", f"out/a/{archive.name}"), name="again.yml")
        self.rankfold("run", "again.yml")
        self.assert_same_regions(f"{archive.name}.h5", OTF2)

    def test_scaling(self):
        runs = {"four": PROFILE, "eight": FIXTURES / "profile-callpath-depth2-8r"}
        self.run_ready("scaling", **runs)
        self.assertEqual((self.out / "scaling.txt").read_text(),
                         self.rankfold("scaling", "out/eight.h5", "out/four.h5").stdout)
        self.assertIn("<html", (self.out / "scaling.html").read_text())

    def test_regression(self):
        self.copy_of(FIXTURES / "overhead-callpath-compensated", "baseline")
        self.run_ready("regression", status=3, slower=FIXTURES / "overhead-callpath")
        self.assertEqual(self.status()["finally"][-1]["state"], "regression")
        self.assertIn("<html", (self.out / "diff.html").read_text())
