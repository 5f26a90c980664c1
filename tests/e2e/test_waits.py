"""Wait states, the critical path, the timeline and message sizes."""
import numpy as np

from summary_edits import edit_cell
from support import DEMO, FIXTURES, read_answers
from tau_files import message, timer, write_rank
from traces import make_trace
from wait_support import ISEND, RECV, SEND, Archive, WaitCase, call, main, only, simulate, waits_of

SCOREP = FIXTURES / "both-scorep-waits"
SYNC = "MPI Collective Sync"


class Scalasca(WaitCase):
    def test_waits_and_critical_path_equal_its_results(self):
        summary = self.summarize(SCOREP)
        wanted = {(row["metric"], int(row["rank"]), row["callpath"].partition(" => ")[2]):
                  float(row["seconds"]) * 1e6
                  for row in read_answers(SCOREP / "expected-waits.tsv") if "=>" in row["callpath"]}
        got = waits_of(summary, "kind", "rank", "path")
        unexamined = {key for key in got if key[0].startswith("mpi_unexamined")}
        self.assertEqual({key[2] for key in unexamined}, {"main => MPI_Comm_split"})
        for key in wanted.keys() | got.keys() - unexamined:
            slack = 500 if key[0] == "critical_path" else 0.002
            self.assertAlmostEqual(got.get(key, 0), wanted.get(key, 0), delta=slack, msg=key)
        self.assertEqual(
            only("mpi_latesender", waits_of(summary, "kind", "rank", "cause", "cause_path")).keys(),
            {(1, 0, "main => late_sender => MPI_Send"), (0, 3, "main => reversed => MPI_Isend")})
        self.assert_identical(summary, self.summarize(SCOREP, processes=3))

    def test_imbalance_is_the_path_less_the_mean_without_waiting(self):
        rows = {row["name"]: row for row in self.show(SCOREP, "--view", "critical-path")}
        self.assertAlmostEqual(rows["main => imbalance => work"]["imbalance"],
                               0.36 - 0.18,
                               delta=0.001)
        self.assertLess(rows["main => imbalance => MPI_Barrier"]["mean"], 0.001)


class Messages(WaitCase):
    def test_a_call_waits_for_the_longest_of_its_requests(self):
        run = self.trace(main(100, call("MPI_Waitall()", 10, 90, "85 <1:0", "86 <2:0")),
                         main(100, call(ISEND, 70, 72, "71 >0:0")),
                         main(100, call(ISEND, 40, 42, "41 >0:0")))
        self.assertEqual(self.waits(run), {("mpi_latesender", 0, 1): 60})

    def test_tests_and_unmeasured_calls_do_not_wait(self):
        run = self.trace(main(100, call("MPI_Test()", 10, 50, "50 <1:0"), ["90 <1:0"]),
                         main(100, call(ISEND, 40, 42, "41 >0:0"), call(ISEND, 80, 82, "81 >0:0")))
        self.assertEqual(self.waits(run), {})

    def test_a_late_receiver_needs_a_known_post_during_the_send(self):
        run = self.trace(
            main(300, call(SEND, 10, 60, "11 >1:0"), call(SEND, 70, 72, "71 >1:0"),
                 call(SEND, 200, 260, "201 >1:0")),
            main(300, call(RECV, 50, 60, "60 <0:0"), call(RECV, 90, 92, "92 <0:0"),
                 call("MPI_Wait()", 250, 260, "260 <0:0")))
        self.assertEqual(self.waits(run), {("mpi_latereceiver", 0, 1): 40})

    def test_wrong_order(self):
        run = self.trace(main(100, call(RECV, 20, 52, "52 <1:2"), call(RECV, 60, 62, "62 <1:1")),
                         main(100, call(ISEND, 5, 6, "5 >0:1"), call(ISEND, 50, 51, "50 >0:2")))
        self.assertEqual(self.waits(run), {("mpi_latesender", 0, 1): 30,
                                           ("mpi_latesender_wo", 0, 1): 30})

    def test_receives_match_in_the_order_of_their_posts_and_cancelled_sends_not_at_all(self):
        run = Archive(self.tmp / "run", 2)
        run.call(0, "MPI_Isend", 1, 2, ("mpi_isend", 1, 1, run.world, 0, 8, 5))
        run.call(0, "MPI_Wait", 3, 4, ("mpi_request_cancelled", 3, 5))
        run.call(0, "MPI_Send", 30, 31, ("mpi_send", 30, 1, run.world, 0, 8))
        run.call(0, "MPI_Send", 80, 81, ("mpi_send", 80, 1, run.world, 0, 8))
        run.call(1, "MPI_Irecv", 1, 2, ("mpi_irecv_request", 1, 7))
        run.call(1, "MPI_Irecv", 3, 4, ("mpi_irecv_request", 3, 8))
        run.call(1, "MPI_Wait", 10, 82, ("mpi_irecv", 82, 0, run.world, 0, 8, 8))
        run.call(1, "MPI_Wait", 90, 91, ("mpi_irecv", 91, 0, run.world, 0, 8, 7))
        run.trace.close()
        self.assertEqual(self.waits("run"), {("mpi_latesender", 1, 0): 70,
                                             ("mpi_latesender_wo", 1, 0): 70})
        self.assertEqual(self.clocks("run.h5")["unmatched_sends"], 0)

    def test_a_nonblocking_send_waits_where_it_completes(self):
        run = Archive(self.tmp / "run", 2)
        run.call(0, "MPI_Isend", 1, 2, ("mpi_isend", 1, 1, run.world, 0, 8, 5))
        run.call(0, "MPI_Wait", 10, 60, ("mpi_isend_complete", 60, 5))
        run.call(1, "MPI_Irecv", 45, 46, ("mpi_irecv_request", 45, 7))
        run.call(1, "MPI_Wait", 55, 60, ("mpi_irecv", 60, 0, run.world, 0, 8, 7))
        run.trace.close()
        self.assertEqual(
            only("mpi_latereceiver", waits_of(self.summarize("run"), "kind", "path", "cause_path")),
            {("MPI_Wait", "MPI_Irecv"): 35})

    def test_threads_share_their_ranks_channels(self):
        run = make_trace(
            self.tmp / "run",
            {(0, 0): main(100, call(ISEND, 70, 71, "70 >1:0")),
             (0, 1): main(100, call(ISEND, 20, 21, "20 >1:0")),
             (1, 0): main(100, call(RECV, 10, 22, "22 <0:0"), call(RECV, 30, 72, "72 <0:0"))})
        summary = self.summarize(run, processes=3)
        self.assertEqual([(row["cause_location"], round(row["seconds"] * 1e6))
                          for row in summary.rows("waits") if row["kind"] == "mpi_latesender"],
                         [(0, 40), (1, 10)])

    def test_unmatched_messages_are_counted(self):
        run = self.trace(main(100, call(SEND, 10, 20, "10 >1:1", "11 >1:2", "12 >900:0")),
                         main(100, call(RECV, 5, 20, "20 <0:1", "20 <0:3")))
        summary = self.summarize(run)
        facts = summary.rows("clocks")[0]
        self.assertEqual(
            [facts[key] for key in ("matched_messages", "unmatched_sends", "unmatched_receives")],
            [1, 2, 1])
        self.assertIn("Unmatched: 2 sends, 1 receive", summary.stdout)

    def test_random_exchanges_at_any_process_count(self):
        scripts, wanted = simulate(seed=1, ranks=5, steps=2500)
        run = make_trace(self.tmp / "run", scripts)
        summary = self.summarize(run)
        waits = waits_of(summary, "kind", "rank", "cause")
        self.assertEqual(only("mpi_latesender", waits), dict(wanted))
        self.assertAlmostEqual(sum(only("critical_path", waits).values()),
                               summary.attrs["elapsed"] * 1e6,
                               places=2)
        self.assert_identical(summary, self.summarize(run, processes=3))

    def test_lesser_causes_share_one_row(self):
        scripts, wanted = simulate(seed=2, ranks=12, steps=200)
        waits = only("mpi_latesender", self.waits(make_trace(self.tmp / "run", scripts)))
        named = sorted((wanted[key] for key in wanted if key[0] == 0), reverse=True)
        self.assertEqual(
            sorted((waits[key] for key in waits if key[0] == 0 and key[1]), reverse=True),
            named[:8])
        self.assertEqual(waits[0, None], sum(named[8:]))


class Collectives(WaitCase):
    def test_a_scan_waits_for_lower_ranks_of_its_communicator(self):
        run = Archive(self.tmp / "run", 3)
        backwards = run.communicator("backwards", [2, 1, 0])
        for rank, begin in enumerate([10, 50, 20]):
            run.collective(rank, "SCAN", begin, 60, backwards)
        run.trace.close()
        self.assertEqual(self.waits("run"), {("mpi_earlyscan", 0, 1): 40})

    def test_some_never_wait_and_an_absent_member_is_counted(self):
        run = Archive(self.tmp / "run", 3)
        for rank in range(3):
            run.collective(rank, "ALLREDUCE", 100 + 10 * rank, 140, size=0)
        for rank in range(2):
            run.collective(rank, "BARRIER", 200 + 10 * rank, 240 + rank)
        run.trace.close()
        self.assertEqual(self.waits("run"), {("mpi_barrier_wait", 0, 1): 10,
                                             ("mpi_barrier_completion", 1, None): 1})
        self.assertEqual(self.clocks("run.h5")["incomplete_collectives"], 1)

    def test_tau_barriers_on_two_communicators_stay_apart(self):
        times = [(100, 300), (290, 300), (150, 900), (890, 900)]
        run = make_trace(
            self.tmp / "run",
            {(rank, 0): main(1000, call("MPI_Allreduce()", enter, leave, *call(SYNC, enter, leave)))
             for rank, (enter, leave) in enumerate(times)})
        self.assertEqual(
            only("mpi_barrier_wait", waits_of(self.summarize(run), "kind", "rank", "cause",
                                              "path")),
            {(0, 1, f"main => MPI_Allreduce() => {SYNC}"): 190,
             (2, 3, f"main => MPI_Allreduce() => {SYNC}"): 740})

    def test_tau_ranks_may_differ_in_their_number_of_collectives(self):
        run = self.trace(
            main(1000, call("alone", 10, 20, *call("MPI_Barrier()", 10, 20)),
                 call("MPI_Barrier()", 100, 510)), main(1000, call("MPI_Barrier()", 500, 510)))
        self.assertEqual(self.waits(run), {("mpi_barrier_wait", 0, 1): 400})


class LargeTrace(WaitCase):
    def test_what_outgrows_memory_goes_to_a_scratch_file(self):
        steps = 210_000
        events = {1: timer("MPI_Isend()"), 2: timer("MPI_Recv()"), 3: timer("work")}
        layout = np.dtype([("id", "i4"), ("node", "u2"), ("thread", "u2"), ("parameter", "i8"),
                           ("time", "u8")])
        for rank, work in enumerate([10, 30]):
            envelope = message(1 - rank, 0, 8)
            step = np.array(
                [(event, rank, 0, parameter, time)
                 for event, parameter, time in [(3, 1, 0), (3, -1, work), (
                     1, 1, work), (60007, envelope,
                                   work), (1, -1, work), (2, 1, work), (60008, envelope,
                                                                        40), (2, -1, 40)]], layout)
            records = np.tile(step, steps)
            records["time"] += (1000 + 40 * np.arange(steps, dtype="u8")).repeat(len(step))
            write_rank(self.tmp / "run", rank, events, [(60005, 0, 1000),
                                                        (60005, 0, 1000 + 40 * steps)])
            path = self.tmp / f"run/tautrace.{rank}.0.0.trc"
            frame = path.read_bytes()
            path.write_bytes(frame[:72] + records.tobytes() + frame[72:])
        waits = waits_of(self.summarize("run"), "kind", "rank", "path")
        self.assertEqual(only("mpi_latesender", waits), {(0, "MPI_Recv()"): 20 * steps})
        self.assertEqual(waits["critical_path", 1, "work"], 30 * steps)
        failed = self.rankfold("summarize",
                               "run",
                               "-o",
                               "none.h5",
                               env={"TMPDIR": "absent"},
                               status=1)
        self.assertIn("TMPDIR", failed.stderr)
        self.assertFalse((self.tmp / "none.h5").exists())


class Course(WaitCase):
    def test_the_timeline_has_each_regions_time_in_its_bins(self):
        hour = 3_600_000_000
        run = self.trace(main(10, call("short", 2, 7)), main(3 * hour, call("long", hour,
                                                                            3 * hour)))
        summary = self.summarize(run)
        seconds = dict(zip(summary["timeline/name"], summary["timeline/seconds"]))
        self.assert_close({name: row.sum()
                           for name, row in seconds.items()},
                          summary.statistic("regions", "exclusive_sum"))
        overlap = np.minimum(summary["timeline/end"], 3 * 3600) - np.maximum(
            summary["timeline/start"], 3600)
        np.testing.assert_allclose(seconds["long"], overlap.clip(0))
        self.assertEqual(waits_of(summary, "rank", "path"), {(1, "main"): hour,
                                                             (1, "main => long"): 2 * hour})

    def test_the_timeline_is_exact_for_few_calls_and_for_many(self):
        for count in (20, 150, 20_000):
            with self.subTest(calls=count):
                starts = 1000 * np.arange(count)
                calls = [call("work", start + 100, start + 800) for start in starts.tolist()]
                ranks = {(rank, 0): main(1000 * count, *calls) for rank in range(3)}
                run = make_trace(self.tmp / f"run{count}", ranks)
                summary = self.summarize(run, output=f"{count}.h5", processes=1)
                overlaps = (np.minimum.outer(summary["timeline/end"] * 1e6, starts + 800) -
                            np.maximum.outer(summary["timeline/start"] * 1e6, starts + 100))
                seconds = dict(zip(summary["timeline/name"], summary["timeline/seconds"]))
                np.testing.assert_allclose(seconds["work"] * 1e6,
                                           3 * overlaps.clip(0).sum(axis=1),
                                           atol=1e-3)
                self.assert_identical(summary,
                                      self.summarize(run, output=f"{count}-3.h5", processes=3))

    def test_light_regions_share_the_timelines_last_row(self):
        calls = [call(f"f{i}", 100 * i, 100 * i + i + 1) for i in range(70)]
        summary = self.summarize(make_trace(self.tmp / "run", {(0, 0): main(7000, *calls)}))
        self.assertEqual((summary["timeline/region"][64:].tolist(), summary["timeline/name"][0]),
                         ([-1], "main"))
        self.assertAlmostEqual(summary["timeline/seconds"][64].sum(), sum(range(1, 8)) / 1e6)

    def test_the_last_row_is_the_same_whenever_steps_are_binned(self):
        calls = [call(f"f{i % 70}", 100 * i, 100 * i + i % 70 + 1) for i in range(700)]
        run = make_trace(self.tmp / "run", {(rank, 0): main(70_000, *calls) for rank in range(4)})
        summary = self.summarize(run, processes=1)
        self.assertAlmostEqual(summary["timeline/seconds"][64].sum(), 40 * sum(range(1, 8)) / 1e6)
        self.assert_identical(summary, self.summarize(run, output="4.h5", processes=4))

    def test_message_sizes(self):
        rows = self.show(DEMO, "--view", "message-sizes")
        self.assertEqual([tuple(row.values()) for row in rows[-2:]],
                         [(4096, 8191, 320, 320 * 4096), (65536, 131071, 14, 14 * 96000)])
        self.assertEqual(self.show(DEMO, "--view", "message-sizes", "--ranks", "1")[-1]["count"], 2)

    def test_a_summary_gives_everything_back(self):
        first = self.summarize(DEMO, output="first.h5")
        again = self.summarize("first.h5", processes=3)
        self.assert_identical(first, again)
        self.assertEqual(first.stdout, again.stdout)

    def test_chosen_ranks_keep_their_waits_and_the_name_of_the_cause(self):
        self.summarize(DEMO)
        rows = self.show("run.h5", "--view", "causes", "--ranks", "2")
        self.assertEqual({row["rank"] for row in rows}, {2})
        self.assertEqual((rows[0]["kind"], rows[0]["cause_rank"]), ("mpi_latesender", 3))
        failed = self.rankfold("show", "run.h5", "--view", "timeline", "--ranks", "2", status=1)
        self.assertIn("only for all ranks", failed.stderr)
        binned = sum(
            row["seconds"] for row in self.show(DEMO, "--view", "timeline", "--ranks", "2"))
        self.assertAlmostEqual(binned, self.show(DEMO, "--view", "locations")[2]["exclusive"])

    def test_no_waits_changes_nothing_else(self):
        full, plain = self.summarize(DEMO), self.summarize(DEMO, "--no-waits", output="plain.h5")
        self.assertEqual(
            {name.partition("/")[0]
             for name in full.datasets.keys() - plain.datasets.keys()},
            {"waits", "delays", "gains", "critical_path", "clocks", "timeline", "rank_timeline",
             "rank_timeline_axis"})
        self.assertEqual(full.entries("tree"), plain.entries("tree"))
        self.assertIn("--no-waits",
                      self.rankfold("show", "plain.h5", "--view", "waits", status=1).stderr)

    def test_a_damaged_summary_is_refused(self):
        self.summarize(SCOREP)
        whole = (self.tmp / "run.h5").read_bytes()
        for column in ("waits/node", "waits/cause_location", "waits/cause_node", "timeline/region"):
            (self.tmp / "run.h5").write_bytes(whole)
            edit_cell(self.tmp / "run.h5", column, 0, 10_000)
            self.assertIn(f"/{column.partition('/')[0]} is",
                          self.rankfold("show", "run.h5", status=1).stderr)
