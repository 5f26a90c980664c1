"""The sentences that say what to fix."""
import random

from made_runs import write_flat_run
from support import DEMO
from traces import make_trace
from wait_support import WaitCase, call, main, simulate


def with_hosts(folder, hosts):
    for rank, host in enumerate(hosts):
        path = folder / f"profile.{rank}.0.0"
        setting = f"<name>Hostname</name><value>{host}</value>"
        attribute = f"<metadata><attribute>{setting}</attribute></metadata>"
        path.write_text(path.read_text().replace("Excl Incl",
                                                 f"Excl Incl ProfileCalls # {attribute}"))
    return folder


def bulk_synchronous(works):
    """Each rank waits in a barrier for the one that works longest."""
    longest = max(sum(work.values()) for work in works)
    return [work | {"MPI_Barrier()": longest - sum(work.values()) + 0.01} for work in works]


class Findings(WaitCase):
    def findings(self, run, *words):
        return self.show(run, *words, "--view", "findings")

    def test_the_demo(self):
        summary = self.summarize(DEMO)
        sentence = (r"Rank 3 spends 2.9 times as long in compute_stencil as the others .*, "
                    r"and its neighbours \(ranks 2,4\) wait for it")
        self.assertRegex(summary["findings/text"][0], sentence)
        self.assertRegex(" ".join(summary.stdout.split()), sentence)
        self.assertEqual(list(summary["findings/seconds"]),
                         sorted(summary["findings/seconds"], reverse=True))
        self.assertRegex(
            self.findings(DEMO, "--from", "tau-profile")[0]["text"], "Rank 3 .* compute_stencil")

    def test_a_slow_host_is_named_once_as_a_host(self):
        works = [{
            name: seconds * (1.3 if 4 <= rank < 8 else 1)
            for name, seconds in (("a", 5), ("b", 3), ("c", 2))
        } for rank in range(12)]
        run = write_flat_run(self.tmp / "run", bulk_synchronous(works))
        found, = self.findings(with_hosts(run, [f"node{rank // 4}" for rank in range(12)]))
        self.assertEqual(found["kind"], "slow_host")
        self.assertIn("Host node1 (ranks 4-7) spends 1.3 times as long computing", found["text"])
        self.assertAlmostEqual(found["seconds"], 2)

    def test_a_slow_rank_does_not_blame_its_host(self):
        run = write_flat_run(self.tmp / "run",
                             bulk_synchronous([{"a": 2 if rank == 5 else 1} for rank in range(8)]))
        found, = self.findings(with_hosts(run, [f"node{rank // 4}" for rank in range(8)]))
        self.assertEqual((found["kind"], found["rank"]), ("imbalance", 5))
        self.assertNotIn("node", found["text"])

    def test_balanced_runs_have_none(self):
        for seed in range(10):
            rng = random.Random(seed)
            works = [{name: rng.gauss(1, 0.03) for name in "abcd"} for _ in range(32)]
            run = write_flat_run(self.tmp / f"run{seed}", bulk_synchronous(works))
            self.assertEqual(
                self.findings(with_hosts(run, [f"node{rank // 2}" for rank in range(32)])), [])

    def test_different_work_of_equal_length_is_balanced(self):
        run = write_flat_run(self.tmp / "run",
                             bulk_synchronous([{"ocean": 5}, {"air": 5}, {"air": 5}]))
        self.assertEqual(self.findings(run), [])

    def test_a_balanced_trace_has_none(self):
        steps = [
            step for time in range(0, 100_000, 10_000)
            for step in (call("work", time, time + 9900),
                         call("MPI_Barrier()", time + 9900, time + 10_000))
        ]
        summary = self.summarize(
            make_trace(self.tmp / "run", {(rank, 0): main(100_000, *steps)
                                          for rank in range(4)}))
        self.assertEqual(summary.rows("findings"), [])
        self.assertNotIn("Findings", summary.stdout)

    def test_ranks_that_take_turns_at_being_late(self):
        found = self.findings(make_trace(self.tmp / "run", simulate(6, 6, 400)[0]))
        self.assertEqual([(row["kind"], row["predicted"]) for row in found], [("root_cause", 1)])

    def test_a_run_that_mostly_communicates(self):
        found, = self.findings(
            write_flat_run(self.tmp / "run", [{"work": 3, "MPI_Alltoall()": 7}] * 4))
        self.assertRegex(found["text"], r"only 30% .* MPI_Alltoall\(\)")

    def test_names_cannot_drive_the_terminal(self):
        run = write_flat_run(self.tmp / "run",
                             bulk_synchronous([{"a\x9b2Jb": seconds} for seconds in (1, 1, 3)]))
        screen = self.rankfold("show", run).stdout
        self.assertIn("Rank 2 spends 3.0 times", screen)
        self.assertNotIn("\x9b", screen)
