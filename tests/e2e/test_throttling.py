"""Overhead correction where TAU stopped counting calls, where it clamps, and on CPU time."""
import gzip
import random

from made_runs import write_profile
from support import FIXTURES, Case

# CoMD takes 0.63 s without TAU. With only its large functions measured, ljForce takes 0.52 s.
COMD = FIXTURES / "overhead-comd-throttled"
CALLPATH = FIXTURES / "overhead-callpath"


def total(summary):
    return summary["regions/exclusive_sum"][0].sum()


class Throttled(Case):
    def test_comd_gets_its_true_time_and_its_true_hot_spot(self):
        summary = self.summarize(COMD, "--baseline-time", "0.63s")
        times = summary.statistic("regions", "exclusive_sum")
        by_name = {name.partition(" [{")[0]: seconds for name, seconds in times.items()}
        self.assertAlmostEqual(total(summary), 0.63, delta=1e-6)
        self.assertAlmostEqual(by_name["ljForce"], 0.52, delta=0.1)
        self.assertLess(by_name["sortAtomsInCell"], 0.03)
        self.assertGreater(summary.attrs["overhead_throttled"], 1)
        restored = self.summarize("run.h5", "--overhead", "none", output="restored.h5")
        self.assert_close(restored.entries("tree"), self.summarize(COMD).entries("tree"))

    def test_what_stays_uncertain_is_marked_everywhere(self):
        summary = self.summarize(COMD, "--baseline-time", "0.63s")
        marks = summary.statistic("regions", "uncertain")
        names = {name.partition(" [")[0] for name, mark in marks.items() if mark}
        self.assertLessEqual({"ljForce", "sortAtomsInCell", "lcg61"}, names)
        self.assertFalse({"MPI_Init()", "advanceVelocity"} & names)
        for row in self.show("run.h5", "--view", "overhead"):
            self.assertEqual(row["uncertain"], marks[row["name"]])
        self.rankfold("report", "run.h5", "-o", "run.html")
        for text in (summary.stdout, self.rankfold("show", "run.h5").stdout,
                     (self.tmp / "run.html").read_text()):
            self.assertRegex(text, r"Uncertain after correction: \d+% of the time, in ljForce")
            self.assertIn("of it for throttled calls", text)
        self.assertFalse(self.summarize(COMD)["regions/uncertain"].any())

    def test_a_given_cost_says_what_it_leaves(self):
        summary = self.summarize(COMD, "--overhead", "4.2us")
        self.assertIn("give --baseline-time", summary.stderr)
        self.assertEqual(summary.attrs["overhead_throttled"], 0)
        self.assertNotIn("throttled", self.summarize(CALLPATH, "--overhead", "3us").stderr)

    def test_a_flat_profile_meets_its_baseline(self):
        lines = gzip.decompress((COMD / "profile.0.0.0.gz").read_bytes()).decode().splitlines()
        rows = [line for line in lines[2:] if "GROUP=" in line and " => " not in line]
        (self.tmp / "profile.0.0.0").write_text("\n".join(
            [f"{len(rows)} templated_functions_MULTI_TIME", "# Name Calls Subrs Excl Incl", *rows,
             "0 aggregates\n"]))
        summary = self.summarize("profile.0.0.0", "--baseline-time", "0.63s")
        self.assertAlmostEqual(total(summary), 0.63, delta=1e-6)
        heaviest = summary["regions/exclusive_sum"][0].argmax()
        self.assertRegex(summary["regions/name"][heaviest], "^ljForce")
        self.assertTrue(summary["regions/uncertain"][heaviest])

    def test_planted_costs_on_several_ranks(self):
        rng = random.Random(1)
        for rank in range(5):
            uncounted = 2e6 if rank == 3 else rng.randrange(10**6)
            tiny = 100_001 * 2.0
            loop = 300_000 + 100_001 * 1.0 + 0.3 * uncounted
            rows = {("main", "loop"): (1, 100_001, loop, loop + tiny),
                    ("main", "loop", "tiny"): (100_001, 0, tiny, tiny),
                    ("main", "solve"): (1, 0, 700_000, 700_000)}
            rows |= {name: numbers for name, numbers in
                     zip(["loop", "tiny [THROTTLED]", "solve"], rows.values())}
            rows["main"] = (1, 2, 100, 700_100 + loop + tiny)
            write_profile(self.tmp / "run", rank, rows)
        summary = self.summarize("run", "--baseline-time", "1s")
        times = summary.entries("regions", ["exclusive"])
        self.assertAlmostEqual(times[3, 0, "loop"][0], 0.3, delta=0.001)
        self.assertAlmostEqual(times[3, 0, "solve"][0], 0.7, delta=1e-4)
        self.assertEqual(summary.statistic("regions", "uncertain")["solve"], 0)
        self.assert_identical(summary, self.summarize("run", "--baseline-time", "1s", processes=3))

    def test_an_impossible_baseline_is_not_forced(self):
        summary = self.summarize(CALLPATH, "--baseline-time", "50ms")
        self.assertIn("cannot explain a baseline of 50", summary.stderr)
        self.assertAlmostEqual(summary.statistic("regions", "exclusive_sum")["one_big_call"],
                               0.0249, delta=1e-4)


class CpuTime(Case):
    def on_cpu_time(self, run):
        (self.tmp / run.name).mkdir()
        text = (run / "profile.0.0.0").read_text()
        (self.tmp / run.name / "profile.0.0.0").write_text(
            text.replace("MULTI_TIME", "MULTI_CPU_TIME").replace(">TIME<", ">CPU_TIME<"))
        return self.tmp / run.name

    def test_it_is_corrected_like_wall_time(self):
        compensated = FIXTURES / "overhead-callpath-compensated"
        run, calibration = self.on_cpu_time(CALLPATH), self.on_cpu_time(compensated)
        self.assertEqual(list(self.summarize(run)["metrics/name"]), ["CPU_TIME"])
        for option, wall, cpu in [("--overhead", "2.9us", "2.9us"),
                                  ("--baseline-time", "178ms", "178ms"),
                                  ("--calibration", compensated, calibration)]:
            with self.subTest(option):
                summary = self.summarize(run, option, cpu)
                self.assertEqual(list(summary["metrics/name"]), ["time", "CPU_TIME"])
                self.assertIn("no wall time", summary.stderr)
                self.assert_close(summary.entries("tree"),
                                  self.summarize(CALLPATH, option, wall).entries("tree"), 1e-6)
