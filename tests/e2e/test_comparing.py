"""diff and scaling."""
import json
import math
import random

from made_runs import write_flat_run, write_trace
from support import DEMO, FIXTURES, Case


class Comparing(Case):
    def rows(self, *words, **options):
        done = self.rankfold(*words, "--format", "json", **options)
        return {row.get("name", row.get("size")): row for row in json.loads(done.stdout)}

    def run_of(self, name, ranks=2, **seconds):
        return write_flat_run(self.tmp / name, [seconds] * ranks)


class Diff(Comparing):
    def test_check_exits_3_only_past_the_threshold(self):
        old = self.run_of("old", solve=10, io=2, tiny=0.01)
        new = self.run_of("new", ranks=4, solve=10, io=2.4, tiny=0.03)
        rows = self.rows("diff", old, new)
        self.assertEqual(
            {name: row["verdict"] for name, row in rows.items()},
            {"solve": "same", "io": "slower", "tiny": "same"},
        )
        self.assertAlmostEqual(rows["io"]["change"], 20)
        failed = self.rankfold("diff", old, new, "--check", status=3, processes=2)
        self.assertIn("io went from 2.00 s to 2.40 s", failed.stderr)
        self.rankfold("diff", old, new, "--check", "--threshold", "25%")
        self.rankfold("diff", new, old, "--check")

    def test_a_renamed_region_is_no_regression_but_added_work_is(self):
        old = self.run_of("old", solve=10, io=2)
        self.rankfold("diff", old, self.run_of("renamed", solve=10, output=2), "--check")
        self.rankfold("diff", old, self.run_of("added", solve=10, io=2, log=1), "--check", status=3)

    def test_new_and_vanished_paths(self):
        for name, caller in [("old", "setup"), ("new", "finish")]:
            write_trace(
                self.tmp / name,
                0,
                [
                    (0, "enter", "main"),
                    (1, "enter", caller),
                    (2, "enter", "io"),
                    (9, "leave", "main"),
                ],
            )
        verdicts = {
            name: row["verdict"]
            for name, row in self.rows("diff", "old", "new", "--view", "tree").items()
        }
        self.assertEqual(
            verdicts,
            {
                "main": "same",
                "main => setup": "vanished",
                "main => setup => io": "vanished",
                "main => finish": "new",
                "main => finish => io": "new",
            },
        )

    def test_one_run_in_two_formats_is_the_same(self):
        profile = self.summarize(DEMO, "--from", "tau-profile").path
        rows = self.rows("diff", profile, FIXTURES / "trace-8r-merged", "--check")
        self.assertEqual(len(rows), 30)
        self.assertLess(max(abs(row["difference"]) for row in rows.values()), 1e-9)

    def test_repeated_runs_tell_noise_from_change(self):
        old = [
            self.run_of(f"old{i}", steady=5 + i / 100, wild=wild)
            for i, wild in enumerate([2, 4, 3])
        ]
        new = [
            self.run_of(f"new{i}", steady=6 + i / 100, wild=wild)
            for i, wild in enumerate([5, 2, 4])
        ]
        rows = self.rows("diff", *old, "vs", *new)
        self.assertEqual((rows["steady"]["verdict"], rows["wild"]["verdict"]), ("slower", "same"))
        self.assertEqual(rows, self.rows("diff", *(f"--base={run}" for run in old), *new))
        self.assertIn("two sides", self.rankfold("diff", *old, status=2).stderr)

    def test_salvaged_runs_need_leave(self):
        killed = FIXTURES / "trace-killed-4r"
        done = self.rankfold("diff", DEMO, killed)
        self.assertIn("Incomplete", done.stdout)
        self.assertNotIn("cluster", done.stderr)
        for words in (["diff", killed, killed, "--check"], ["scaling", DEMO, killed]):
            self.assertIn("--allow-partial", self.rankfold(*words, status=1).stderr)
            self.rankfold(*words, "--allow-partial")


class Scaling(Comparing):
    def test_planted_terms_and_what_will_dominate(self):
        rng = random.Random(1)
        runs = []
        for p in (2, 4, 8, 16, 32):
            planted = {
                "work": 64 / p,
                "setup": 1,
                "reduce": 0.1 * math.log2(p),
                "gather": 0.01 * p,
                "pairs": 0.0005 * p * p,
            }
            runs.append(
                self.run_of(
                    f"p{p}", p, **{name: s * rng.gauss(1, 0.02) for name, s in planted.items()}
                )
            )
        models = self.rows("scaling", *reversed(runs), "--predict", 1024, processes=2)
        self.assertEqual(
            {name: row["term"] for name, row in models.items()},
            {"work": "1/p", "setup": "constant", "reduce": "log p", "gather": "p", "pairs": "p^2"},
        )
        self.assertEqual(next(iter(models)), "pairs")
        self.assertAlmostEqual(models["pairs"]["predicted"], 524, delta=25)

    def test_few_sizes_give_speed_up_but_no_models(self):
        runs = [
            self.run_of("a", 2, work=8),
            self.run_of("b", 8, work=3),
            self.run_of("c", 8, work=5),
        ]
        row = self.rows("scaling", *runs, "--view", "sizes")[8]
        self.assertEqual((row["runs"], row["speedup"], row["efficiency"]), (2, 2, 50))
        self.assertIn("Too few sizes", self.rankfold("scaling", *runs).stdout)
        self.assertIn(
            "too few sizes", self.rankfold("scaling", *runs, "--view", "models", status=1).stderr
        )
        self.assertIn("too few sizes", self.rankfold("scaling", *runs[1:], status=1).stderr)
        self.assertIn("--set", self.rankfold("scaling", *runs, "--parameter", "n", status=1).stderr)
