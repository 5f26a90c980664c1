"""What the first release stored must open in every later one."""
import json
import subprocess

from support import FIXTURES, Case, Summary, expected_timings

VERSION_1 = FIXTURES / "version-1"
ANSWERS = FIXTURES / "trace-8r-answers"


class VersionOne(Case):
    def test_a_summary_opens_whole(self):
        old = Summary(VERSION_1 / "summary.h5")
        new = self.summarize(old.path)
        self.assert_close(
            new.entries("tree"), expected_timings(ANSWERS / "expected-callpaths.tsv", "path")
        )
        # Nothing of the layout is gone, and no table has lost a row.
        for name, data in old.datasets.items():
            self.assertEqual((new[name].shape, new[name].dtype), (data.shape, data.dtype), name)
        self.assertLessEqual(set(old.attrs), set(new.attrs))
        unknown = {"longest_seconds": 0, "longest_start": 0}
        self.assertEqual(new.rows("waits"), [{**row, **unknown} for row in old.rows("waits")])

    def test_a_store_opens_whole(self):
        subprocess.run(["git", "init", "--quiet"], cwd=self.tmp, check=True)
        [index] = (self.copy_of(VERSION_1 / "store", ".rankfold") / "index").iterdir()
        self.assertIn("1 object for 1 commit", self.rankfold("store", "verify").stdout)
        status = self.rankfold("store", "status", "--commit", index.name, "--format", "json")
        self.assertEqual([row["label"] for row in json.loads(status.stdout)], ["demo"])
        self.assertEqual(self.show(f"0@i:{index.name}"), self.show(VERSION_1 / "summary.h5"))
        self.assertEqual(self.rankfold("store", "config", "get", "threshold").stdout, "7%\n")
