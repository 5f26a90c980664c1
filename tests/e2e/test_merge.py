"""merge: the order, the bytes and damage."""
import itertools
import os
import random
import resource
import shutil

from support import DEMO, FIXTURES, Case
from tau_files import RECORD, contents, merge_slowly, read_merged, read_ranks, timer, write_rank

KILLED = FIXTURES / "trace-killed-4r"


def limit(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


class MergeCase(Case):
    def merge(self, *words, output="out", **options):
        self.stderr = self.rankfold("merge", *words, "-o", f"{output}/tau.trc", **options).stderr
        return self.tmp / output

    def assert_same_timings(self, one, other):
        one, other = self.summarize(one, output="a.h5"), self.summarize(other, output="b.h5")
        self.assert_close(one.entries("tree"), other.entries("tree"))
        self.assertEqual(one.rows("counters"), other.rows("counters"))
        self.assertEqual(one.attrs["complete"], other.attrs["complete"])


class Order(MergeCase):
    def test_gives_the_records_of_taus_own_merge(self):
        self.assertEqual(read_merged(self.merge(DEMO)), read_merged(FIXTURES / "trace-8r-merged"))
        self.assertIn("merged 15,892 records of 8 locations", self.stderr)

    def test_random_runs_on_any_number_of_processes(self):
        for seed, (ranks, processes) in enumerate([(1, 3), (13, 2), (21, 5)]):
            chance = random.Random(seed)
            run = self.tmp / f"run{seed}"
            for rank in range(ranks):
                names = chance.sample("abcdefgh", 5)
                steps = chance.choices([0, 1, 3, 500, -2, -300], [400, 400, 200, 2, 9, 2],
                                       k=chance.choice([1, 40, 5000]))
                times = itertools.accumulate(steps, initial=10**15)
                write_rank(run, rank, {i + 1: timer(name) for i, name in enumerate(names)},
                           [(chance.randint(1, 5), i, time) for i, time in enumerate(times)],
                           threads=1 + rank % 2)
            alone = self.merge(run, output=f"alone{seed}")
            self.assertTrue(read_merged(alone) == merge_slowly(run))
            together = self.merge(run, output=f"together{seed}", processes=processes)
            self.assertTrue(contents(alone) == contents(together))

    def test_a_step_back_keeps_its_place_and_its_time(self):
        write_rank(self.tmp / "run", 0, {1: timer("a")}, [(1, 1, 20), (1, -1, 10), (1, 1, 30)])
        write_rank(self.tmp / "run", 1, {1: timer("b")}, [(1, 1, 15), (1, -1, 25)])
        timers = [(record.event, record.time) for record in read_merged(self.merge("run"))
                  if record.event in "ab"]
        self.assertEqual(timers, [("b", 15), ("a", 20), ("a", 10), ("b", 25), ("a", 30)])
        self.assertRegex(self.stderr, "step back.*: 1\n")

    def test_ten_thousand_inputs_with_few_open_files(self):
        for rank in range(100):
            write_rank(self.tmp / "run", rank, {1: timer("a")},
                       [(1, 1, 100 + rank % 7), (1, -1, 200 - rank)], threads=100)
        merged = self.merge("run", preexec_fn=limit(resource.RLIMIT_NOFILE, 64))
        self.assertTrue(read_merged(merged) == merge_slowly(self.tmp / "run"))

    def test_merging_in_stages_gives_the_same_bytes(self):
        for name, pattern in [("even", "*[0246].0.0.trc"), ("odd", "*[135].0.0.trc")]:
            self.merge(*DEMO.glob(pattern), output=name)
        staged = self.merge("odd", DEMO / "tautrace.7.0.0.trc", "even/tau.trc", processes=2)
        self.assertTrue(contents(staged) == contents(self.merge(DEMO, output="direct")))

    def test_layouts_names_and_counters_survive(self):
        for run in ["trace-layouts-4r", "trace-odd-names-2r", "trace-counters-4r"]:
            with self.subTest(run):
                self.assert_same_timings(self.merge(FIXTURES / run, output=run), FIXTURES / run)

    def test_events_that_share_a_name_stay_apart(self):
        events = {1: timer("a | b"), 2: 'TAUEVENT 0 "a | b" TriggerValue'}
        write_rank(self.tmp / "run", 0, events,
                   [(1, 1, 10), (2, 0, 11), (2, 7, 11), (2, 0, 11), (1, -1, 20)])
        self.assert_same_timings(self.merge("run"), "run")


class Damage(MergeCase):
    def test_a_killed_run_is_merged_and_stays_killed(self):
        self.assertTrue(read_merged(self.merge(KILLED, processes=2)) == merge_slowly(KILLED))
        self.assertEqual(self.stderr.count("as after a kill"), 4)
        self.assert_same_timings("out", KILLED)
        self.merge("out", output="again")
        self.assertIn("some ranks end without", self.stderr)
        self.assertFalse(self.merge(KILLED, "--strict", output="strict", status=1).exists())

    def test_damage_costs_only_its_own_records(self):
        run = self.copy_of(DEMO)
        counts = {rank: len(records) for (rank, _), records in read_ranks(run).items()}
        os.truncate(run / "tautrace.1.0.0.trc", 100 * RECORD.size + 5)
        os.truncate(run / "tautrace.2.0.0.trc", 0)
        os.truncate(run / "tautrace.3.0.0.trc", (counts[3] + 5000) * RECORD.size)
        (run / "events.4.edf").unlink()
        merged = read_merged(self.merge(run, processes=3))
        self.assertEqual({rank: sum(record.node == rank for record in merged) for rank in counts},
                         counts | {1: 100, 2: 0})
        self.assertEqual({record.node for record in merged if record.event == "UNDEFINED_EVENT"},
                         {4})
        for name in ["tautrace.1.0.0.trc", "tautrace.2.0.0.trc", "tautrace.3.0.0.trc",
                     "events.4.edf"]:
            self.assertIn(name, self.stderr)

    def test_refusals(self):
        merged = self.copy_of(FIXTURES / "trace-8r-merged", "merged")
        shutil.copy(merged / "tau.trc", merged / "other.trc")
        before = contents(merged)
        for words, status, message in [
            ([DEMO, merged / "tau.trc", "-o", "out"], 1, "tautrace.0.0.0.trc"),
            ([FIXTURES / "otf2-native-8r", "-o", "out"], 1, "only TAU traces"),
            ([DEMO / "events.0.edf", "-o", "out"], 1, "no .trc file"),
            ([DEMO, "-o", "tautrace.0.0.0.trc"], 2, "one rank's file"),
            ([DEMO, "-o", merged], 1, "--force"),
            ([merged / "tau.trc", "-o", merged, "--force"], 1, "destroy the input"),
            ([merged / "other.trc", "-o", merged, "--force"], 1, "destroy the input"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.rankfold("merge", *words, status=status).stderr)
                self.assertEqual(os.listdir(self.tmp), ["merged"])
                self.assertTrue(contents(merged) == before)
