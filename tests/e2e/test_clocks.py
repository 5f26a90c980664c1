"""Counting receives that precede their sends, and the two ways to mend that."""
import random

from support import DEMO, FIXTURES, read_answers
from tau_files import contents, read_merged, read_ranks
from traces import make_trace
from wait_support import ISEND, RECV, Archive, WaitCase, call, main, only, simulate, waits_of

EZTRACE = FIXTURES / "otf2-eztrace-waits"


def drifting(rank, time):
    return 1000 + time + (rank - 1) * (time - 20_000) // 400


class Shift(WaitCase):
    def test_eztrace_is_aligned_and_told_so(self):
        summary = self.summarize(EZTRACE)
        got = waits_of(summary, "kind", "rank", "path")
        for row in read_answers(EZTRACE / "aligned-waits.tsv"):
            self.assertAlmostEqual(
                got[row["metric"], int(row["rank"]), row["callpath"]] / 1e6,
                float(row["seconds"]),
                delta=0.005)
        self.assertIn("no common clock", summary.stdout)
        self.assert_identical(summary, self.summarize(EZTRACE, processes=3))

        kept = self.summarize(EZTRACE, "--clocks", "keep")
        self.assertEqual(kept.entries("tree"), summary.entries("tree"))
        facts = kept.rows("clocks")[0]
        self.assertEqual((facts["method"], facts["violations_left"]),
                         ("kept", summary["clocks/violations"][0]))

    def test_messages_alone_give_the_offsets(self):
        offsets = [0, 50_000, 3_600_000_000, 700]
        scripts, wanted = simulate(3, 4, 100, lambda rank, time: time + offsets[rank])
        run = make_trace(self.tmp / "run", scripts)
        self.assertEqual(only("mpi_latesender", self.waits(run)), dict(wanted))
        facts = self.clocks("run.h5")
        self.assertEqual((facts["method"], facts["violations_left"], facts["largest_shift"]),
                         ("shifted", 0, 3600))

    def test_one_stray_violation_shifts_nothing(self):
        sends = [call(ISEND, time, time, f"{time} >1:0") for time in [*range(10, 100, 10), 9000]]
        receives = [call(RECV, time, time, f"{time} <0:0") for time in range(15, 110, 10)]
        run = self.trace(main(9000, *sends), main(9000, *receives))
        facts = self.clocks(run)
        self.assertEqual((facts["method"], facts["violations"], facts["worst_violation"]),
                         ("kept", 1, 0.008895))

    def test_the_mode_is_checked(self):
        done = self.rankfold("show", DEMO, "--from", "tau-profile", "--clocks", "repair")
        self.assertIn("has no effect", done.stderr)
        self.assertIn("auto, keep, repair",
                      self.rankfold("show", DEMO, "--clocks", "fix", status=2).stderr)


class Repair(WaitCase):
    def drifting_run(self):
        return make_trace(self.tmp / "run", simulate(4, 4, 200, drifting)[0])

    def test_drift_is_left_by_auto_and_mended_by_repair(self):
        run = self.drifting_run()
        kept = self.summarize(run)
        self.assertEqual(kept["clocks/method"][0], "kept")
        self.assertGreater(kept["clocks/violations"][0], 20)
        repaired = self.summarize(run, "--clocks", "repair")
        self.assertEqual(
            repaired.rows("clocks")[0],
            kept.rows("clocks")[0] | {"method": "repaired", "violations_left": 0})
        work = [
            summary.statistic("regions", "exclusive_sum")["work"] for summary in (kept, repaired)
        ]
        self.assertAlmostEqual(work[1] / work[0], 1, delta=0.01)
        self.assert_identical(repaired, self.summarize(run, "--clocks", "repair", processes=3))

    def test_a_jump_becomes_a_ramp_and_then_decays(self):
        ticks = [f"{time} {step}" for time in (1000, 15_000) for step in ("+tick", "-tick")]
        run = self.trace(main(30_000, call(ISEND, 20_099, 20_100, "20099 >1:0")),
                         main(3_020_000, ticks, call(RECV, 20_000, 20_000, "20000 <0:0")))
        self.rankfold("merge", run, "--clocks", "repair", "-o", "out/tau.trc")
        before = read_ranks(run)[1, 0]
        after = [record for record in read_merged(self.tmp / "out") if record.node == 1]
        self.assertEqual([new.time - old.time for old, new in zip(before, after)],
                         [0, 0, 0, 0, 50, 50, 100, 100, 100, 70, 70, 70])

    def test_collectives_are_repaired_too(self):
        run, rng = Archive(self.tmp / "run", 4), random.Random(5)
        for step in range(60):
            for rank in range(4):
                now = 1000 + 200 * step + rng.randrange(40)
                operation = ("BARRIER", "BCAST", "REDUCE", "ALLREDUCE", "SCAN")[step % 5]
                run.collective(rank, operation, now, now + 5, root=step % 4)
        run.trace.close()
        self.rankfold("convert",
                      "run",
                      "--to",
                      "otf2",
                      "--clocks",
                      "repair",
                      "-o",
                      "out",
                      processes=2)
        self.assertGreater(self.clocks("run")["violations"], 50)
        self.assertEqual(self.clocks("out")["violations"], 0)

    def test_messages_that_wait_for_each_other_do_not_hang(self):
        run = make_trace(
            self.tmp / "run", {(rank, 0): main(100, call(RECV, 10, 20, f"20 <{1 - rank}:0"),
                                               call(ISEND, 30, 40, f"30 >{1 - rank}:0"))
                               for rank in range(2)})
        self.assertGreater(self.clocks(run, "--clocks", "repair")["violations_left"], 0)


class Writers(WaitCase):
    def test_convert_keeps_times_unless_asked(self):
        self.rankfold("convert", EZTRACE, "--to", "otf2", "-o", "kept")
        self.rankfold("convert", EZTRACE, "--to", "otf2", "--clocks", "repair", "-o", "mended")
        self.assertEqual(
            self.clocks("kept", "--clocks", "keep")["violations"],
            self.clocks(EZTRACE)["violations"])
        self.assertEqual(self.clocks("mended", "--clocks", "keep")["violations"], 0)

    def test_merge_changes_times_and_nothing_else(self):
        run = make_trace(self.tmp / "run", simulate(4, 4, 200, drifting)[0])
        self.rankfold("merge", run, "--clocks", "repair", "-o", "one/tau.trc")
        self.rankfold("merge", run, "--clocks", "repair", "-o", "many/tau.trc", processes=3)
        self.assertEqual(sorted(contents(self.tmp / "one")), ["tau.edf", "tau.trc"])
        self.assertEqual(contents(self.tmp / "one"), contents(self.tmp / "many"))
        self.assertEqual(self.clocks("one")["violations"], 0)
        merged = read_merged(self.tmp / "one")
        self.assertEqual(merged, sorted(merged, key=lambda record: record.time))
        for (rank, _), records in read_ranks(run).items():
            self.assertEqual([record[:4] for record in merged if record.node == rank],
                             [record[:4] for record in records])

    def test_merge_keeps_times_by_default_and_cannot_reorder_a_merged_trace(self):
        run = make_trace(self.tmp / "run", simulate(4, 4, 200, drifting)[0])
        self.rankfold("merge", run, "-o", "kept/tau.trc")
        self.assertEqual(self.clocks("kept"), self.clocks(run))
        failed = self.rankfold("merge", "kept", "--clocks", "repair", "-o", "out/tau.trc", status=1)
        self.assertIn("is merged already", failed.stderr)
        self.assertFalse((self.tmp / "out").exists())
