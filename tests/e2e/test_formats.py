"""Real files of each first-hand format, against the reference tools' answers."""
from support import DEMO, FIXTURES, Case, expected_timings, read_answers

TRACES = ["trace-8r-merged", "trace-counters-4r", "trace-odd-names-2r", "trace-wide-fields"]
PROFILES = [
    "profile-multimetric-4r",
    "profile-odd-names-2r",
    "profile-threads-4r",
    "overhead-callpath",
    "overhead-callpath-compensated",
]
FLAT_ONLY = [
    "trace-layouts-4r",
    "profile-callpath-depth2-8r",
    "profile-sampling-2r",
    "overhead-flat",
    "overhead-throttled",
    "both-scorep-waits",
    "otf2-eztrace-waits",
    "otf2-made-intercomm-mapping",
    "otf2-native-8r",
]


def traffic(summary):
    return {
        (row["sender"], row["receiver"]): (row["count"], row["bytes"])
        for row in summary.rows("messages")
    }


class Answers(Case):
    def test_flat_values_match_and_whole_runs_are_complete(self):
        for name in TRACES + PROFILES + FLAT_ONLY:
            with self.subTest(name):
                summary = self.summarize(FIXTURES / name, "--strict")
                self.assert_close(
                    summary.entries("regions"), expected_timings(FIXTURES / name / "expected.tsv")
                )
                self.assertEqual(summary.attrs["complete"], 1)
                self.assertTrue(summary["locations/complete"].all())

    def test_call_paths_match(self):
        for name in TRACES + PROFILES + ["trace-killed-4r"]:
            with self.subTest(name):
                summary = self.summarize(FIXTURES / name)
                wanted = expected_timings(FIXTURES / name / "expected-callpaths.tsv", "path")
                # A TAU profile has no path row for a root.
                got = {
                    key: values
                    for key, values in summary.entries("tree").items()
                    if key in wanted or " =>" in key[2]
                }
                self.assert_close(got, wanted)
                self.assertEqual(summary.attrs["tree_kind"], "exact")

    def test_tau_messages_match(self):
        for run, answers in [
            (DEMO, "trace-8r-answers"),
            (FIXTURES / "trace-wide-fields", "trace-wide-fields"),
        ]:
            wanted = {
                (int(r["sender"]), int(r["receiver"])): (int(r["messages"]), int(r["bytes"]))
                for r in read_answers(FIXTURES / answers / "expected-messages.tsv")
            }
            self.assertEqual(traffic(self.summarize(run)), wanted)

    def test_otf2_peers_become_world_ranks(self):
        summary = self.summarize(FIXTURES / "otf2-made-intercomm-mapping")
        wanted = {(rank, 7 - rank) for rank in range(4)} | {(rank, rank + 4) for rank in range(4)}
        self.assertEqual(set(traffic(summary)), wanted)

    def test_openmdao_matches_with_its_recorded_overhead(self):
        for name in ["openmdao1-sellar", "openmdao1-recursion"]:
            summary = self.summarize(FIXTURES / name)
            got = {
                key: (calls, inclusive + removed, inclusive)
                for key, (calls, inclusive, removed) in summary.entries(
                    "tree", ["calls", "inclusive", "inclusive_overhead"]
                ).items()
            }
            wanted = {
                (int(row["rank"]), 0, row["path"].replace(";", " => ")): (
                    float(row["calls"]),
                    float(row["raw_s"]),
                    float(row["corrected_s"]),
                )
                for row in read_answers(FIXTURES / name / "expected-tree.tsv")
            }
            self.assert_close(got, wanted, 1e-6)
            self.assertEqual(summary.attrs["overhead_method"], "recorded")

    def test_every_metric_of_a_multi_profile(self):
        summary = self.summarize(FIXTURES / "profile-multimetric-4r")
        self.assertEqual(list(summary["metrics/name"]), ["time", "CPU_TIME", "LOGICAL_CLOCK"])
        rows = read_answers(FIXTURES / "profile-multimetric-4r/expected-metrics.tsv")
        for metric, name in [(1, "CPU_TIME"), (2, "LOGICAL_CLOCK")]:
            wanted = {
                (int(row["rank"]), int(row["thread"]), row["region"]): (
                    float(row["inclusive"]),
                    float(row["exclusive"]),
                )
                for row in rows
                if row["metric"] == name
            }
            self.assert_close(
                summary.entries("regions", ["inclusive", "exclusive"], metric), wanted
            )

    def test_a_trace_agrees_with_the_profile_of_its_run(self):
        run = FIXTURES / "trace-counters-4r"
        trace = self.summarize(run)
        profile = self.summarize(run, "--from", "tau-profile")
        self.assertEqual(list(trace["metrics/name"]), list(profile["metrics/name"]))
        for metric in range(3):
            self.assert_close(
                trace.entries("regions", metric=metric), profile.entries("regions", metric=metric)
            )

        def sizes(summary):
            return {
                (row["location"], row["name"]): (row["count"], row["min"], row["max"], row["mean"])
                for row in summary.rows("counters")
                if row["name"].startswith("Message size for")
            }

        self.assert_close(sizes(trace), sizes(profile))

    def test_hosts_and_metadata(self):
        for run in [DEMO, FIXTURES / "trace-8r-merged", FIXTURES / "profile-threads-4r"]:
            summary = self.summarize(run)
            rows = summary.rows("metadata")
            self.assertEqual(set(summary["locations/host"]), {"node01"})
            self.assertEqual(
                [(row["value"], row["location"]) for row in rows if row["key"] == "TAU Version"],
                [("2.35.2-git", -1)],
            )
            self.assertNotIn(-1, [row["location"] for row in rows if row["key"] == "pid"])

    def test_samples_stay_out_of_totals(self):
        summary = self.summarize(FIXTURES / "profile-sampling-2r")
        for name, additive in summary.statistic("regions", "additive").items():
            self.assertEqual(additive, not name.startswith(("[SAMPLE]", "[CONTEXT]")), name)
        self.assertEqual(summary.attrs["tree_kind"], "flat")
        self.assertTrue(
            any(
                path.startswith("smooth => [CONTEXT] smooth => [SAMPLE]")
                for path in summary.labels("tree")
            )
        )
        roots = summary.entries("regions")
        self.assert_close(
            dict(enumerate(summary["locations/elapsed"])),
            {rank: roots[rank, 0, ".TAU application"][1] for rank in (0, 1)},
        )

    def test_an_estimated_tree_conserves_every_region(self):
        summary = self.summarize(FIXTURES / "profile-callpath-depth2-8r")
        self.assertEqual(summary.attrs["tree_kind"], "estimated")
        sums = {}
        for (rank, thread, path), (calls, _, exclusive) in summary.entries("tree").items():
            key = (rank, thread, path.rpartition(" => ")[2])
            sums[key] = (sums.get(key, (0, 0))[0] + calls, sums.get(key, (0, 0))[1] + exclusive)
        self.assert_close(sums, summary.entries("regions", ["calls", "exclusive"]))
        self.assertIn("estimated", self.rankfold("show", summary.path, "--view", "tree").stdout)
