"""Planted clock offsets are found again, and none is made up."""
import random

from wait_support import ISEND, RECV, Archive, WaitCase, call, main, simulate, waits_of
from traces import make_trace

LATENCY = 5


class Planted(WaitCase):
    def collectives(self, name, seed, offsets, operations, jitter=0, steps=40):
        """Ranks take turns to come last. Some are descheduled, and leave up to `jitter` late."""
        rng, ranks = random.Random(seed), range(len(offsets))
        run, now = Archive(self.tmp / name, len(offsets)), 1000
        for step in range(steps):
            operation, root = operations[step % len(operations)], step // 2 % len(offsets)
            enters = [now + rng.randrange(2000) for _ in ranks]
            enters[root if operation == "BCAST" else rng.choice(ranks)] = now + 3000
            for rank in ranks:
                delay = rng.randrange(jitter + 1) if rng.random() < 0.7 else 0
                leave = now + 3000 + LATENCY + delay * rank // len(offsets)
                run.collective(rank, operation, enters[rank] + offsets[rank],
                               leave + offsets[rank], root=root)
            now += 4000 + jitter
        run.trace.close()
        return self.tmp / name

    def assert_found(self, write, offsets, error):
        """`write` makes the same run with any offsets. No wait may be off by more than `error`."""
        true = self.summarize(write("true", [0] * len(offsets)))
        self.assertEqual((true["clocks/method"][0], true["clocks/largest_shift"][0]), ("kept", 0))
        wanted = waits_of(true, "kind", "rank")
        run = write("skewed", offsets)
        found = self.summarize(run)
        facts = found.rows("clocks")[0]
        self.assertEqual((facts["method"], facts["violations_left"]), ("shifted", 0))
        self.assertAlmostEqual(1e6 * facts["largest_shift"], max(offsets) - min(offsets),
                               delta=error)
        got = waits_of(found, "kind", "rank")
        for key in wanted:
            if key[0] != "critical_path":
                self.assertAlmostEqual(got.get(key, 0), wanted[key], delta=40 * error, msg=key)
        return run, found

    def test_collectives_alone_give_the_offsets(self):
        for seed, operations in enumerate([["BARRIER"], ["ALLREDUCE", "BARRIER"], ["BCAST"]]):
            rng = random.Random(seed)
            offsets = [rng.choice([0, 125_700, rng.randrange(10**9)]) for _ in range(4)] + [900]
            with self.subTest(operations):
                self.assert_found(
                    lambda name, skew: self.collectives(f"{name}{seed}", seed, skew, operations),
                    offsets, 2 * LATENCY)

    def test_bounds_hold_where_ranks_leave_collectives_at_different_times(self):
        for seed in range(3):
            with self.subTest(seed):
                run, found = self.assert_found(
                    lambda name, shifts: self.collectives(f"{name}{seed}", seed, shifts,
                                                          ["ALLREDUCE"], jitter=60_000, steps=32),
                    [125_700, 0, 2000, 9000], 3000)
        self.assert_identical(found, self.summarize(run, processes=3))

    def test_messages_give_small_and_large_offsets(self):
        for seed, scale in enumerate([70, 400, 10**7]):
            offsets = [0, scale, *random.Random(seed).choices(range(scale), k=3)]
            with self.subTest(offsets):
                self.assert_found(
                    lambda name, shifts: make_trace(
                        self.tmp / f"{name}{seed}",
                        simulate(seed, 5, 40, lambda rank, time: time + shifts[rank])[0]),
                    offsets, 15)

    def messages(self, offsets, messages):
        """A trace of (sender, receiver, ticks in flight), one every 100 ms."""
        calls = [[] for _ in offsets]
        for number, (sender, receiver, delay) in enumerate(messages, 1):
            sent = 100_000 * number + offsets[sender]
            done = 100_000 * number + offsets[receiver] + delay
            calls[sender].append(call(ISEND, sent, sent, f"{sent} >{receiver}:0"))
            calls[receiver].append(call(RECV, done, done, f"{done} <{sender}:0"))
        return self.trace(*(main(10**8, *own) for own in calls))

    def assert_shift(self, run, method, microseconds, delta=0):
        facts = self.clocks(run)
        self.assertEqual(facts["method"], method)
        self.assertAlmostEqual(1e6 * facts["largest_shift"], microseconds, delta=delta + 1e-3)

    def test_a_ring_in_one_direction_bounds_every_rank(self):
        run = self.messages([0, 3000, 6000, 9000], [(i, (i + 1) % 4, 5) for i in range(4)] * 3)
        self.assert_shift(run, "shifted", 9000, 20)

    def test_one_violation_with_a_close_bound_from_the_other_side_is_enough(self):
        run = self.messages([800, 0], [(0, 1, 5000)] * 20 + [(0, 1, 5), (1, 0, 5)])
        self.assert_shift(run, "shifted", 800)

    def test_a_receiver_that_is_always_late_is_not_shifted_along(self):
        run = self.messages([800, 0, 0], [(0, 1, 5), (1, 0, 5), (1, 2, 40_000), (2, 1, 5)])
        self.assert_shift(run, "shifted", 800)

    def test_a_violation_that_other_messages_contradict_shifts_nothing(self):
        self.assert_shift(self.messages([0, 0], [(0, 1, -900), (1, 0, 5)] * 5), "kept", 0)

    def test_one_violation_within_wide_bounds_shifts_nothing(self):
        run = self.messages([0, 0], [(0, 1, 5), (1, 0, 40_000)] * 9 + [(0, 1, -900)])
        self.assert_shift(run, "kept", 0)

    def test_an_offset_is_found_beside_a_little_drift(self):
        run = self.messages([30_000, 0], [(0, 1, 5), (1, 0, 5), (0, 1, -95), (1, 0, 105)])
        self.assert_shift(run, "shifted", 30_050, 50)
