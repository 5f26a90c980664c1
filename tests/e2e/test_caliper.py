"""Caliper's traces, profiles by rank and aggregates."""
import gzip
import json

import numpy as np

from caliper_files import (AGGREGATE_ROWS, PROFILE_ROWS, aggregate, late_sender, message, profile,
                           trace)
from support import Case


class CaliperCase(Case):
    def write(self, name, content):
        path = self.tmp / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        return path


class Traces(CaliperCase):
    def test_ranks_share_a_clock_and_a_send_starts_with_its_call(self):
        summary = self.summarize(late_sender(self.tmp / "run"))
        self.assertIn("late sender 40.0 ms", summary.stdout)
        self.assertNotIn("Clocks:", summary.stdout)
        shared = self.summarize(self.tmp / "run", output="three.h5", processes=3)
        self.assert_identical(summary, shared)

    def test_threads_are_found_though_their_buffers_alternate(self):
        name = "a=1,b\\c"
        content = trace(0, [(1, 5, f"+{name}"), (0, 1, "+main"), (0, 7, "+f"), (1, 8, f"-{name}"),
                            (0, 9, "-f"), (0, 20, "-main")], size=1)
        for path in (self.write("plain", content), self.write("packed.gz", gzip.compress(content))):
            self.assert_close(self.summarize(path).entries("tree"), {
                (0, 0, "main"): (1, 0.019, 0.017), (0, 0, "main => f"): (1, 0.002, 0.002),
                (0, 1, name): (1, 0.003, 0.003)})

    def test_a_rank_of_another_communicator_is_not_taken_for_the_worlds(self):
        path = self.write("a.cali", trace(0, [
            (0, 1, "+MPI_Send"), (0, 2, message("dst", 1, world="false")), (0, 2, "-MPI_Send")]))
        self.assertEqual(list(self.summarize(path)["messages/receiver"]), [-1])

    def test_a_collective_has_its_waits(self):
        for rank, enter in enumerate((2, 32)):
            self.write(f"run/{rank}.cali", trace(rank, [
                (0, 1, "+main"), (0, enter, "+MPI_Bcast"),
                (0, 33, {"mpi.coll.type": 3, "mpi.coll.root": 1, "mpi.msg.size": 8 * rank,
                         "mpi.comm.is_world": "true"}),
                (0, 33, "-MPI_Bcast"), (0, 34, "-main")]))
        self.assertIn("late broadcast 30.0 ms", self.summarize("run").stdout)

    def test_cut_and_lost_files_are_listed(self):
        run = late_sender(self.tmp / "run")
        content = (run / "b.cali").read_bytes()
        (run / "b.cali").write_bytes(content[:content.rindex(b"__rec=ctx") + 20])
        summary = self.summarize(run)
        self.assertEqual(summary.damage(), {"b.cali": "cut"})
        self.assertEqual(list(summary["locations/complete"]), [0, 1])
        self.assertAlmostEqual(summary.entries("regions")[0, 0, "work"][1], 0.039)
        (run / "b.cali").unlink()
        self.assertEqual(self.summarize(run).damage(), {"(rank 0)": "missing"})

    def test_two_runs_in_one_directory_are_refused(self):
        run = late_sender(self.tmp / "run")
        self.write("run/c.cali", (run / "a.cali").read_bytes())
        self.assertIn("both traces of rank 1", self.rankfold("show", run, status=1).stderr)

    def test_traces_are_preferred_and_nothing_is_replaced_or_removed(self):
        run = late_sender(self.tmp / "run")
        self.write("run/profile.cali", profile(PROFILE_ROWS))
        self.write("run/spot.cali", aggregate(4, AGGREGATE_ROWS))
        self.assertIn("run: 2 ranks", self.summarize(run).stdout)
        self.rankfold("convert", run, "--to", "otf2", "-o", "out", "--remove-inputs")
        self.rankfold("convert", "run/profile.cali", "--to", "summary", "-o", "out.h5",
                      "--remove-inputs")
        for name in ("a.cali", "spot.cali"):
            done = self.rankfold("summarize", run, "-f", "-o", run / name, status=1)
            self.assertIn("would destroy the input", done.stderr)
        self.assertEqual(len(list(run.iterdir())), 4)


class Profiles(CaliperCase):
    def test_records_of_a_path_add_up(self):
        path = self.write("p.cali", profile([*PROFILE_ROWS, (1, ("main", "solve"), 4, 1),
                                             (1, ("main", "outer", "inner"), 8, 1)]))
        summary = self.summarize(path)
        self.assert_close({key[2]: values for key, values in summary.entries("tree").items()
                           if key[0] == 1},
                          {"main": (2, 18, 1), "main => solve": (3, 7, 7),
                           "main => MPI_Barrier": (2, 2, 2), "main => outer": (0, 8, 0),
                           "main => outer => inner": (1, 8, 8)})
        self.assertEqual(list(summary["locations/unattributed"]), [0.5] * 3)
        self.assert_identical(summary, self.summarize(path, output="two.h5", processes=2))

    def test_a_damaged_record_costs_only_itself(self):
        summary = self.summarize(self.write("p.cali", profile(
            [*PROFILE_ROWS, (0, ("main",), "1x", 1), (2**40, ("main",), 1, 1)])))
        self.assertIn("skipped 2 damaged records", summary.stderr)
        self.assertEqual(summary.entries("tree")[0, 0, "main"], (2, 6, 1))

    def test_timing_the_clock_does_not_make_mpi_measured(self):
        rows = [(rank, (name,), 1, 1) for rank in (0, 1) for name in ("exchange", "MPI_WTIME")]
        self.assertNotIn("efficiency", self.summarize(self.write("p.cali", profile(rows))).stdout)

    def test_the_page_lacks_the_command_line_and_the_user(self):
        settings = {"cmdline": "[app,--key=opensesame]", "user": "someuser",
                    "env.KEY": "opensesame"}
        self.write("p.cali", profile(PROFILE_ROWS, settings))
        self.assertIn("someuser", self.rankfold("show", "p.cali", "--view", "metadata").stdout)
        self.rankfold("report", "p.cali", "-o", "page.html")
        page = (self.tmp / "page.html").read_text()
        self.assertNotIn("opensesame", page)
        self.assertNotIn("someuser", page)


class Aggregates(CaliperCase):
    def setUp(self):
        super().setUp()
        self.content = aggregate(4, AGGREGATE_ROWS)
        self.write("spot.cali", self.content)

    def test_values_are_means_over_all_ranks(self):
        summary = self.summarize("spot.cali", processes=2)
        self.assert_close(summary.entries("tree"), {
            (0, 0, "main"): (0, 10, 3), (0, 0, "main => solve"): (0, 3, 3),
            (0, 0, "main => MPI_Barrier"): (0, 3, 3), (0, 0, "main => write"): (0, 1, 1)})
        self.assertEqual(list(summary["metrics/name"]), ["time", "max_rank_time", "min_rank_time"])
        self.assertEqual(summary.entries("tree", ["inclusive"], 1)[0, 0, "main => solve"], (6,))

    def test_nothing_is_said_of_single_ranks(self):
        summary = self.summarize("spot.cali")
        self.assertTrue(np.isnan(summary["regions/exclusive_rank_max"]).all())
        for source in ("spot.cali", "run.h5"):
            self.assertIn("the mean of 4", self.rankfold("info", source).stdout)
            screen = self.rankfold("show", source).stdout
            self.assertIn("mean of 4 ranks", screen)
            for claim in ("1.00x", "Useful work", "Parallel efficiency", "Findings"):
                self.assertNotIn(claim, screen)

    def test_a_cut_file_is_still_a_mean(self):
        self.write("spot.cali", self.content[:self.content.index(b"data=timeseries")])
        summary = self.summarize("spot.cali")
        self.assertEqual(summary.damage(), {"spot.cali": "cut"})
        self.assertIn("mean of 4 ranks", summary.stdout)
        self.assertEqual(summary.entries("tree")[0, 0, "main"], (0, 10, 3))

    def test_runs_are_compared_and_not_added(self):
        self.write("large.cali", aggregate(8, [(("main",), [5] * 8)]))
        done = self.rankfold("show", "spot.cali", "large.cali", status=1)
        self.assertIn("aggregate of a whole run", done.stderr)
        self.assertRegex(self.rankfold("scaling", "spot.cali", "large.cali").stdout,
                         r"(?s)\n +4 .*\n +8 ")

    def test_an_unknown_slowest_rank_is_not_taken_for_none(self):
        rows = [(rank, ("a",), 9, 0) for rank in range(4)] + [(0, ("b",), 4, 0)]
        self.write("ranks.cali", profile(rows))
        self.write("spot.cali", aggregate(4, [(("a",), [9] * 4), (("b",), [4, 0, 0, 0])]))
        done = self.rankfold("diff", "spot.cali", "ranks.cali", "--check", "--format", "json")
        self.assertEqual({row["slowest_before"] for row in json.loads(done.stdout)}, {None})

    def test_the_mean_is_not_held_against_a_slowest_rank(self):
        self.write("ranks.cali", profile([(rank, ("main", "solve"), seconds, 0)
                                          for rank, seconds in enumerate([2, 2, 2, 6])]))
        self.write("spot.cali", aggregate(4, [(("main", "solve"), [2, 2, 2, 6])]))
        screen = self.rankfold("diff", "spot.cali", "ranks.cali").stdout
        self.assertNotIn("slowest", screen)
        self.assertNotIn("Regression past", screen)
