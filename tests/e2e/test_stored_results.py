"""Commands take the results that a summary has stored, and these are what a new analysis gives."""
import re
import shutil
import subprocess

import h5py

from gpu_runs import Training
from made_runs import write_flat_run
from support import DEMO, ENVIRONMENT, FIXTURES, Case, command_line

RUNS = [
    [DEMO],
    [FIXTURES / "both-scorep-waits/traces.otf2"],
    [FIXTURES / "trace-counters-4r", "--overhead", "1us"],
    [FIXTURES / "trace-killed-4r"],
    [FIXTURES / "openmdao1-sellar"],
    [FIXTURES / "oprofile-demo/events.opannotate.txt"],
]


class StoredResults(Case):
    def store_twice(self, *words):
        """Makes stored/run.h5, and outdated/run.h5, whose values are analysed again."""
        for folder in ("stored", "outdated"):
            (self.tmp / folder).mkdir(exist_ok=True)
        self.summarize(*words, output="stored/run.h5")
        path = shutil.copy(self.tmp / "stored/run.h5", self.tmp / "outdated")
        with h5py.File(path, "r+") as file:
            del file.attrs["analysis_revision"]

    def assert_same(self, line, processes=1):
        def outcome(folder, count):
            done = subprocess.run(command_line([*line.split(), "-q"], count), cwd=self.tmp / folder,
                                  env=ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True,
                                  text=True)
            # The edit has changed the size of the outdated file.
            text = re.sub(r"1 file, \S+ \w+", "1 file", done.stdout)
            return done.returncode, text, re.findall("rankfold: (?:err|warn).*", done.stderr)

        wanted = outcome("outdated", 1)
        self.assertEqual(outcome("stored", processes), wanted, line)
        return wanted[0] == 0 and wanted[1].count("\n") > 1

    def assert_same_page(self, processes=1):
        self.assert_same("report run.h5 -f -o run.html", processes)
        self.assertTrue((self.tmp / "stored/run.html").read_bytes()
                        == (self.tmp / "outdated/run.html").read_bytes(), "the pages differ")

    def test_every_view_is_that_of_a_new_analysis(self):
        listing = self.rankfold("show", "--help").stdout.split("Views:")[1].split("\n\n")[0]
        views, filled = set(re.findall(r"^  (\S+)", listing, re.MULTILINE)), set()
        training = Training(1, load=lambda rank, step: 100 + 3000 * (rank == 2))
        for words in RUNS + [[training.write(self.tmp / "training")]]:
            self.store_twice(*words)
            with self.subTest(words[0].name):
                for line in ("show run.h5", "info run.h5", "diff run.h5 run.h5 --allow-partial"):
                    self.assertTrue(self.assert_same(line), line)
                self.assert_same("show run.h5 --strict")
                self.assert_same_page()
                # A view is tried until a run fills it, and the demo fills most.
                for view in sorted(views - filled | {"clusters"}):
                    region = "--region *" * view.startswith("calle")
                    if self.assert_same(f"show run.h5 --view {view} {region} --format csv"):
                        filled.add(view)
        self.assertEqual(filled, views)

    def test_several_processes_share_the_rows(self):
        self.store_twice(DEMO)
        for view in ("locations", "causes", "messages", "tree", "metadata", "inputs", "counters"):
            self.assertTrue(self.assert_same(f"show run.h5 --view {view} --format csv", 3))

    def test_values_that_come_in_batches_give_the_same_page_and_view(self):
        """These are more than fit into one batch."""
        ranks = [{f"f{i}": 1 + (i * rank) % 7 for i in range(3000)} for rank in range(64)]
        for run, processes in ((write_flat_run(self.tmp / "run", ranks), 1), (DEMO, 3)):
            self.store_twice(run)
            self.assertTrue(self.assert_same("show run.h5 --view locations --format csv"))
            self.assert_same_page(processes)

    def test_damage_in_a_batch_is_an_error(self):
        good = self.summarize(DEMO).path
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for words in (["init", "--quiet"], ["commit", "--quiet", "--allow-empty", "-m", "Start"]):
            subprocess.run([*git, *words], cwd=self.tmp, check=True)
        self.rankfold("store", "init")
        for column, line in (("regions/values/calls", "show bad.h5 --view locations"),
                             ("tree/values/calls", "report bad.h5 -o bad.html"),
                             ("messages/bytes", "report bad.h5 -o bad.html"),
                             ("messages/bytes", "show bad.h5 --view messages"),
                             ("waits/node", "show bad.h5 --view causes"),
                             ("counters/count", "show bad.h5 --view counters"),
                             ("inputs/bytes", "show bad.h5 --view inputs"),
                             ("waits/node", "store add bad.h5"),
                             ("counters/count", "store add bad.h5"),
                             ("inputs/bytes", "store add bad.h5"),
                             ("tree/values/calls", "store add bad.h5")):
            with h5py.File(shutil.copy(good, self.tmp / "bad.h5"), "r+") as file:
                file[column][-1] += 1
            done = self.rankfold(*line.split(), status=1)
            self.assertRegex(done.stderr, f"/{column} .* checksum")
            self.assertEqual(done.stdout, "")
            self.assertFalse((self.tmp / "bad.html").exists())

    def test_options_that_change_results_get_a_new_analysis(self):
        self.store_twice(DEMO)
        for options in ("--ranks 0-2 --view flat", "--clusters 5", "--overhead 2us"):
            self.assertTrue(self.assert_same(f"show run.h5 {options}"), options)
        self.assertTrue(self.assert_same("show run.h5 --set size=3 --view metadata"))

    def test_the_tables_that_grow_with_the_run_are_not_read(self):
        path = self.summarize(DEMO).path
        lines = ["show run.h5", "show run.h5 --view tree", "show run.h5 --view waits",
                 "diff run.h5 run.h5"]
        before = [self.rankfold(*line.split()).stdout for line in lines]
        with h5py.File(path, "r+") as file:
            for name in ("regions/values/exclusive", "tree/values", "messages/count", "waits/node",
                         "inputs/path"):
                del file[name]
        self.assertEqual([self.rankfold(*line.split()).stdout for line in lines], before)
        self.assertIn("ranks:      8", self.rankfold("info", path).stdout)
        self.assertIn("missing", self.rankfold("show", path, "--ranks", "0-3", status=1).stderr)

    def test_results_of_another_revision_are_not_believed(self):
        path = self.summarize(write_flat_run(self.tmp / "run", [{"f": 2}, {"f": 4}])).path
        true = self.show(path)
        with h5py.File(path, "r+") as file:
            file["regions/calls"][0] = 77
            del file["regions/calls"].attrs["checksums"]
        self.assertEqual(self.show(path)[0]["calls"], 77)
        with h5py.File(path, "r+") as file:
            file.attrs["analysis_revision"] += 1
        self.assertEqual(self.show(path), true)

    def test_a_result_that_points_nowhere_is_refused(self):
        good = self.summarize(DEMO).path
        for column in ("regions/exclusive_max_location", "clusters/representative",
                       "clusters/features/region", "findings/region", "waits/sites/node",
                       "critical_path/node", "locations/cluster"):
            with h5py.File(shutil.copy(good, self.tmp / "bad.h5"), "r+") as file:
                file[column][0] = 7 if column == "locations/cluster" else 10_000
                del file[column].attrs["checksums"]
            self.assertIn("missing or damaged", self.rankfold("show", "bad.h5", status=1).stderr)
