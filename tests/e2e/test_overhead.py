"""Overhead correction on TAU's own measurements of 200,000 tiny calls."""
from support import FIXTURES, Case

CALLPATH = FIXTURES / "overhead-callpath"
COMPENSATED = FIXTURES / "overhead-callpath-compensated"
TRUE_SMALL_CALLS = 0.0173


class Overhead(Case):
    def test_auto_guesses_nothing(self):
        for run, method in [(CALLPATH, "none"), (COMPENSATED, "compensated")]:
            summary = self.summarize(run)
            self.assertEqual(summary.attrs["overhead_method"], method)
            self.assertFalse(summary["tree/values/inclusive_overhead"].any())

    def test_every_method_restores_the_true_order(self):
        measured = self.summarize(CALLPATH).entries("tree", ["inclusive"])
        for method, words in [
            ("given", ["--overhead", "2.9us,2.2us"]),
            ("given", ["--overhead", "2.9us"]),
            ("calibration", ["--calibration", COMPENSATED]),
            ("baseline", ["--baseline-time", "178ms"]),
        ]:
            with self.subTest(words):
                summary = self.summarize(CALLPATH, *words)
                times = summary.statistic("regions", "inclusive_sum")
                self.assertEqual(summary.attrs["overhead_method"], method)
                self.assertLess(times["many_small_calls"], times["one_big_call"])
                restored = summary.entries("tree", ["inclusive", "inclusive_overhead"])
                self.assert_close({key: (sum(pair),) for key, pair in restored.items()}, measured)
                self.assertAlmostEqual(
                    summary.attrs["overhead_removed"],
                    summary["regions/values/exclusive_overhead"].sum(),
                )
                self.assertIn("Leave uninstrumented next time: tiny\n", summary.stdout)
                flagged = summary.statistic("regions", "mostly_overhead")
                self.assertEqual((flagged["tiny"], flagged["one_big_call"]), (1, 0))

    def test_calibration_gives_the_costs_that_tau_found(self):
        attributes = self.summarize(CALLPATH, "--calibration", COMPENSATED).attrs
        self.assertAlmostEqual(attributes["overhead_full"], 2.994e-6, delta=1e-9)
        self.assertAlmostEqual(attributes["overhead_inside"], 2.259e-6, delta=1e-9)
        self.assertAlmostEqual(
            attributes["overhead_removed"] + attributes["overhead_clamped"],
            200006 * attributes["overhead_full"],
            delta=1e-5,
        )
        failed = self.rankfold("show", CALLPATH, "--calibration", CALLPATH, status=1)
        self.assertIn("TAU_COMPENSATE=1", failed.stderr)

    def test_a_baseline_is_met_and_recovers_the_true_time(self):
        summary = self.summarize(CALLPATH, "--baseline-time", "0.178s", processes=2)
        times = summary.statistic("regions", "inclusive_sum")
        self.assertAlmostEqual(times[".TAU application"], 0.178, delta=1e-5)
        self.assertAlmostEqual(times["many_small_calls"], TRUE_SMALL_CALLS, delta=0.001)
        self.assertIn("nothing to remove", self.summarize(CALLPATH, "--baseline-time", "9s").stderr)

    def test_a_flat_row_loses_only_its_own_overhead(self):
        summary = self.summarize(FIXTURES / "overhead-flat", "--overhead", "0.6us,0.3us")
        self.assertIn("flat profile", summary.stderr)
        removed = summary.entries("regions", ["inclusive_overhead", "exclusive_overhead"])
        for name in ("many_small_calls", "tiny"):
            self.assert_close({name: removed[0, 0, name]}, {name: (0.06, 0.06)}, 1e-6)

    def test_a_throttled_row_loses_what_its_path_loses(self):
        summary = self.summarize(FIXTURES / "overhead-throttled", "--overhead", "1us,0.5us")
        removed = summary.entries("regions", ["exclusive_overhead"])
        self.assertAlmostEqual(removed[0, 0, "tiny [THROTTLED]"][0], 100001 * 0.5e-6)

    def test_recorded_overhead_can_be_left_in(self):
        run = FIXTURES / "openmdao1-sellar"
        both = self.summarize(run).entries("tree", ["inclusive", "inclusive_overhead"])
        self.assert_close(
            self.summarize(run, "--overhead", "none").entries("tree", ["inclusive"]),
            {key: (sum(pair),) for key, pair in both.items()},
        )

    def test_wrong_costs_are_wrong_usage(self):
        for words in (
            ["--overhead", "3"],
            ["--overhead", "1us,2us"],
            ["--baseline-time", "soon"],
            ["--overhead", "1us", "--baseline-time", "1s"],
        ):
            self.assertIn(words[0], self.rankfold("show", CALLPATH, *words, status=2).stderr)
