"""Waits in probes, Alltoallv, non-blocking and one-sided calls, and what cannot be examined."""
import random
from collections import Counter, namedtuple

import otf2_scripts
from otf2.enums import CollectiveOp, GroupType, LockType, Paradigm, RmaSyncLevel

from support import FIXTURES
from wait_support import NO_ROOT, RECV, SEND, Archive, WaitCase, call, main, only, waits_of

SYNC = RmaSyncLevel.PROCESS
UNMATCHED = 2**64 - 1

# A rank at the enter of a call, with the longest chain of work that leads there.
Point = namedtuple("Point", "time rank chain")


class Simulation:
    """Runs a random program forwards, and notes each wait as it happens."""

    def __init__(self, folder, seed, ranks):
        self.rng, self.ranks = random.Random(seed), list(range(ranks))
        self.run = Archive(folder, ranks)
        self.order = self.ranks[::-1]
        self.reversed = self.run.communicator("reversed", self.order)
        self.windows = [self.run.trace.definitions.rma_win(name, self.reversed) for name in "ab"]
        self.now, self.chains = [0] * ranks, [Counter() for _ in self.ranks]
        self.waits = Counter()

    def work(self, rank):
        """No two ranks end their work at the same time, so one of them is always the last."""
        end = self.now[rank] + self.rng.randrange(10, 300)
        self.call(rank, "work", leave=end - end % len(self.ranks) + rank)
        return self.here(rank)

    def here(self, rank):
        return Point(self.now[rank], rank, self.chains[rank].copy())

    def call(self, rank, name, records=lambda enter, leave: [], kind=None, cause=None, leave=0):
        enter = self.now[rank]
        start = max(enter, cause.time) if cause else enter
        leave = max(leave, start + 2 if cause else start)
        if start > enter:
            self.waits[kind, rank, cause.rank] += start - enter
            self.chains[rank] = cause.chain.copy()
        self.chains[rank][rank, name] += leave - start
        self.run.call(rank, name, enter, leave, *records(enter, leave))
        self.now[rank] = leave

    def probe(self):
        sender, receiver = self.rng.sample(self.ranks, 2)
        world, sent = self.run.world, self.work(sender)
        self.call(sender, "MPI_Bsend", lambda at, _: [("mpi_send", at, receiver, world, 0, 8)])
        self.work(receiver)
        self.call(receiver, "MPI_Probe", kind="mpi_latesender", cause=sent)
        if self.rng.random() < 0.5:
            self.call(receiver, "MPI_Recv", lambda at, _: [("mpi_recv", at, sender, world, 0, 8)])
        else:
            self.call(receiver, "MPI_Irecv", lambda at, _: [("mpi_irecv_request", at, 9)])
            self.work(receiver)
            self.call(receiver, "MPI_Wait",
                      lambda at, _: [("mpi_irecv", at, sender, world, 0, 8, 9)])

    def alltoallv(self):
        """The first to come may have nothing to exchange, and leave at once."""
        arrivals = sorted(map(self.work, self.ranks))
        for point in arrivals:
            is_held = point is not arrivals[0] or self.rng.random() < 0.5
            self.call(point.rank, "MPI_Alltoallv", lambda enter, leave: [
                ("mpi_collective_begin", enter),
                ("mpi_collective_end", leave, CollectiveOp.ALLTOALLV, self.reversed, NO_ROOT, 0, 0)
            ], "mpi_wait_alltoallv", arrivals[-1] if is_held else None)

    def start_collective(self, request):
        """Returns whom each rank needs, and the record of its completion."""
        operation = self.rng.choice(["BARRIER", "ALLREDUCE", "BCAST", "REDUCE"])
        root, starts = self.rng.choice(self.ranks), list(map(self.work, self.ranks))
        for rank in self.ranks:
            self.call(rank, "MPI_Start",
                      lambda at, _: [("non_blocking_collective_request", at, request)])
        needed = [{"BCAST": starts[root], "REDUCE": max(starts) if rank == root else starts[rank]}
                  .get(operation, max(starts)) for rank in self.ranks]
        place = self.order.index(root) if operation in ("BCAST", "REDUCE") else NO_ROOT
        return needed, (getattr(CollectiveOp, operation), self.reversed, place, 8, 8, request)

    def nonblocking(self):
        started = [self.start_collective(request) for request in (1, 2)]
        for rank in self.ranks:
            self.work(rank)
            self.rng.shuffle(started)
            for some in [started] if self.rng.random() < 0.5 else [started[:1], started[1:]]:
                self.call(rank, "MPI_Waitall", lambda _, at: [
                    ("non_blocking_collective_complete", at, *fields) for _, fields in some
                ], "mpi_wait_nonblocking", max(needed[rank] for needed, _ in some))

    def fence(self):
        name, kind, operation = self.rng.choice([
            ("MPI_Win_create", "create", CollectiveOp.CREATE_HANDLE),
            ("MPI_Win_fence", "fence", CollectiveOp.BARRIER),
            ("MPI_Win_free", "free", CollectiveOp.DESTROY_HANDLE)])
        window, last = self.rng.choice(self.windows), max(map(self.work, self.ranks))
        blocks = self.rng.random() < 0.8
        for rank in self.ranks:
            self.call(rank, name, lambda enter, leave: [
                ("rma_collective_begin", enter),
                ("rma_collective_end", leave, operation, SYNC, window, NO_ROOT, 0, 0)
            ], f"mpi_rma_wait_at_{kind}", last if blocks else None)

    def group_sync(self, window, ranks):
        define = self.run.trace.definitions
        group = define.group(str(ranks), group_type=GroupType.COMM_GROUP, paradigm=Paradigm.MPI,
                             members=ranks)
        return lambda at, _: [("rma_group_sync", at, SYNC, window, group)]

    def epoch(self, rank, names, records, kind, cause, end=0):
        """Any one of its three calls blocks. Returns the transfer's end and the last call."""
        blocking = self.rng.randrange(3)
        for step in range(3):
            transferred = self.now[rank]
            last = self.work(rank)
            self.call(rank, names[step], records[step],
                      f"mpi_rma_{'comm' if step == 1 else 'sync'}_{kind}",
                      *((cause, end) if step == blocking else ()))
        return transferred, last

    def put(self, window, target):
        is_early = self.rng.random() < 0.5
        return lambda enter, leave: [
            ("rma_put", enter if is_early else leave, window, self.order.index(target), 8, 1)]

    def post_and_start(self):
        window, (target, *origins) = self.rng.choice(self.windows), self.rng.sample(self.ranks, 3)
        self.call(target, "work", leave=self.now[target] + self.rng.randrange(600))
        post, to_target = self.work(target), self.group_sync(window, [target])
        self.call(target, "MPI_Win_post", self.group_sync(window, origins))
        ends = [self.epoch(origin, ["MPI_Win_start", "MPI_Put", "MPI_Win_complete"],
                           [to_target, self.put(window, target), to_target], "late_post", post)
                for origin in origins]
        last = max(complete for _, complete in ends)
        since = max(self.work(target).time, *(transferred for transferred, _ in ends))
        self.waits["mpi_rma_late_complete", target, last.rank] += max(last.time - since, 0)
        self.call(target, "MPI_Win_wait", self.group_sync(window, origins), "mpi_rma_early_wait",
                  last)

    def locks(self):
        """The locks are granted in the order of the loop, whenever they were asked for."""
        window, target = self.rng.choice(self.windows), self.rng.choice(self.ranks)
        place, earlier = self.order.index(target), []
        start = max(self.now) + 1
        for rank in self.rng.sample(self.ranks, 3):
            self.call(rank, "work", leave=start)
            mode = self.rng.choice([LockType.EXCLUSIVE, LockType.SHARED])
            rivals = [(unlock, end) for other, unlock, end in earlier
                      if LockType.EXCLUSIVE in (mode, other)]
            _, unlock = self.epoch(
                rank, ["MPI_Win_lock", "MPI_Put", "MPI_Win_unlock"],
                [lambda at, _: [("rma_request_lock", at, window, place, 0, mode)],
                 self.put(window, target),
                 lambda _, at: [("rma_release_lock", at, window, place, 0)]],
                "lock_competition", max((unlock for unlock, _ in rivals), default=None),
                max((end + 1 for _, end in rivals), default=0))
            earlier.append((mode, unlock, self.now[rank]))

    def play(self, steps):
        """Returns the waits by kind, rank and cause, and the critical path by rank and region."""
        for _ in range(steps):
            self.rng.choice([self.probe, self.alltoallv, self.nonblocking, self.fence,
                             self.post_and_start, self.locks])()
        last = max(map(self.work, self.ranks))
        self.run.trace.close()
        return +self.waits, +last.chain


class RandomPrograms(WaitCase):
    def test_waits_and_path_are_those_of_the_simulation_at_any_process_count(self):
        kinds = set()
        for seed, ranks, processes in (1, 3, 2), (2, 5, 3), (3, 4, 4):
            with self.subTest(seed=seed):
                waits, path = Simulation(self.tmp / f"run{seed}", seed, ranks).play(80)
                summary = self.summarize(f"run{seed}")
                found = waits_of(summary, "kind", "rank", "cause")
                self.assertEqual({key: value for key, value in found.items()
                                  if key[0] != "critical_path"}, dict(waits))
                self.assertEqual(only("critical_path", waits_of(summary, "kind", "rank", "path")),
                                 dict(path))
                self.assert_identical(summary, self.summarize(f"run{seed}", processes=processes))
                kinds |= {key[0] for key in waits}
        self.assertEqual(len(kinds), 12)

    def test_a_recorded_run_has_the_delays_that_its_program_planted(self):
        totals = {row["kind"]: row["seconds"]
                  for row in self.summarize(FIXTURES / "both-scorep-rma").rows("waits/totals")}
        for kind, planted in {"wait_at_create": 0.15, "wait_at_fence": 0.36, "wait_at_free": 0.12,
                              "sync_late_post": 0.28, "early_wait": 0.2, "late_complete": 0.12,
                              "sync_lock_competition": 0.24}.items():
            self.assertAlmostEqual(totals[f"mpi_rma_{kind}"], planted, delta=0.004, msg=kind)


class Probes(WaitCase):
    def late_senders(self, run):
        return only("mpi_latesender", waits_of(self.summarize(run), "kind", "path", "cause"))

    def test_a_recorded_probe_waits_for_the_message_that_it_names(self):
        def region(name, start, end, *records):
            return otf2_scripts.call(name, start, end, records)

        def send(time, tag):
            return region("MPI_Bsend", time, time + 1, (time, "MpiSend", 1, 0, tag, 8))

        otf2_scripts.write_run(self.tmp / "run", {
            (0, 0): [*send(10, 1), *send(30, 2), *send(90, 3), *send(120, 4)],
            (1, 0): [*region("MPI_Probe", 0, 32, (32, "MpiProbe", 0, 0, 2, UNMATCHED)),
                     *region("MPI_Recv", 33, 34, (34, "MpiRecv", 0, 0, 1, 8)),
                     *region("MPI_Recv", 35, 36, (36, "MpiRecv", 0, 0, 2, 8)),
                     *region("MPI_Mprobe", 40, 92, (92, "MpiProbe", 0, 0, 3, 7)),
                     *region("MPI_Mrecv", 93, 94, (94, "MpiMrecv", 7, 8)),
                     *region("MPI_Iprobe", 100, 122, (122, "MpiProbe", 0, 0, 4, UNMATCHED)),
                     *region("MPI_Recv", 123, 124, (124, "MpiRecv", 0, 0, 4, 8))]})
        self.assertEqual(self.late_senders("run"),
                         {("MPI_Probe", 0): 30_000, ("MPI_Mprobe", 0): 50_000})

    def test_without_posts_a_probe_waits_for_the_last_message_sent_during_it(self):
        self.trace(main(200, call("MPI_Probe()", 10, 82), call("MPI_Probe()", 83, 84),
                        call("MPI_Waitall()", 90, 95, "91 <1:0", "92 <2:0")),
                   main(200, call("MPI_Isend()", 5, 7, "6 >0:0")),
                   main(200, call("MPI_Isend()", 80, 82, "81 >0:0")))
        self.assertEqual(self.late_senders("run"), {("main => MPI_Probe()", 2): 70})

    def test_a_message_sent_after_the_probe_is_not_its_cause(self):
        self.trace(main(900, call("MPI_Probe()", 10, 50), call(RECV, 60, 805, "804 <1:0")),
                   main(900, call(SEND, 800, 802, "801 >0:0")))
        waits = waits_of(self.summarize("run"), "kind", "path")
        self.assertEqual(only("mpi_latesender", waits), {(f"main => {RECV}",): 740})
        self.assertEqual(only("mpi_unexamined_no_records", waits), {("main => MPI_Probe()",): 40})


class Unexamined(WaitCase):
    def unexamined(self, summary):
        return {(key[0].removeprefix("mpi_unexamined_"), *key[1:]): value
                for key, value in waits_of(summary, "kind", "rank", "path").items()
                if key[0].startswith("mpi_unexamined_")}

    def test_each_reason_is_stored_by_call_path_and_stated(self):
        run = Archive(self.tmp / "run", 3)
        window = run.trace.definitions.rma_win("window", run.world)
        run.call(0, "MPI_Iallreduce", 0, 5)
        run.call(0, "MPI_Test", 5, 100)
        run.call(0, "MPI_Wait", 100, 700)
        run.call(0, "MPI_Comm_rank", 700, 750)
        run.call(1, "MPI_Recv", 0, 200, ("mpi_recv", 200, 0, run.world, 0, 8))
        run.call(2, "MPI_Send", 0, 70, ("mpi_send", 0, 1, run.world, 0, 8))
        run.call(2, "MPI_Win_lock_all", 100, 130,
                 ("rma_request_lock", 100, window, NO_ROOT, 0, LockType.SHARED))
        run.collective(0, "BARRIER", 800, 850)
        run.collective(1, "BARRIER", 810, 850)
        run.trace.close()
        summary = self.summarize("run")
        self.assertEqual(self.unexamined(summary), {
            ("no_records", 0, "MPI_Iallreduce"): 5, ("no_records", 0, "MPI_Wait"): 600,
            ("unmatched", 1, "MPI_Recv"): 200, ("unmatched", 2, "MPI_Send"): 70,
            ("unknown_records", 2, "MPI_Win_lock_all"): 30,
            ("incomplete", 0, "MPI_Barrier"): 40, ("incomplete", 1, "MPI_Barrier"): 40})
        self.assert_identical(summary, self.summarize("run", processes=3))
        self.rankfold("report", "run.h5", "-o", "run.html")
        for text in " ".join(summary.stdout.split()), (self.tmp / "run.html").read_text():
            self.assertIn("Not examined for waiting: 985 us of MPI", text)
            self.assertIn("61% of it in MPI_Wait: for 605 us the trace lacks records", text)
            self.assertIn("for 270 us the partner is missing", text)
        self.assertEqual(sum(row["seconds"] for row in self.show("run.h5", "--view", "waits")
                             if row["additive"]), 10e-6)

    def test_a_rank_that_may_have_been_held_up_is_not_blamed(self):
        """Rank 2 is slow. Rank 1 waits for it in a call without records, and so comes last."""
        run = Archive(self.tmp / "run", 3)
        for rank, work, arrival in (0, 100_000, 300_000), (1, 100_000, 500_000), (2, 450_000, 0):
            run.call(rank, "work", 0, work)
            if arrival:
                run.call(rank, "MPI_Wait", work, arrival)
            run.collective(rank, "ALLREDUCE", arrival or work, 501_000)
            run.call(rank, "output", 501_000, 510_000 if rank == 0 else 502_000)
        run.trace.close()
        text = " ".join(self.summarize("run").stdout.split())
        self.assertIn("Rank 2 spends 4.5 times as long in work", text)
        self.assertIn("Ranks wait 250 ms in all in MPI_Allreduce", text)
        self.assertNotIn("for rank 1", text)
        self.assertNotIn("Critical path", text)
        self.rankfold("report", "run.h5", "-o", "run.html")
        self.assertIn("may have been held up itself", (self.tmp / "run.html").read_text())

    def test_no_root_is_named_where_chains_of_waits_cannot_be_followed(self):
        """Rank 1 comes last only because it waits, without records, for rank 2."""
        run = Archive(self.tmp / "run", 3)
        for rank, work, arrival in (0, 100_000, 350_000), (1, 250_000, 500_000), (2, 450_000, 0):
            run.call(rank, "work", 0, work)
            if arrival:
                run.call(rank, "MPI_Wait", work, arrival)
            run.collective(rank, "ALLREDUCE", arrival or work, 501_000)
        run.trace.close()
        text = " ".join(self.summarize("run").stdout.split())
        self.assertRegex(text, "Rank 2 spends .* as long in work")
        self.assertNotIn("root of", text)

    def test_records_of_a_later_format_are_named_as_the_reason(self):
        otf2_scripts.write_run(self.tmp / "run", {
            (0, 0): otf2_scripts.call("MPI_Wait", 0, 7, [(3, "Unheard", 1)]),
            (1, 0): otf2_scripts.call("MPI_Wait", 0, 9, [(3, "OmpFork", 1)])})
        self.assertEqual(self.unexamined(self.summarize("run")), {
            ("unknown_records", 0, "MPI_Wait"): 7000, ("no_records", 1, "MPI_Wait"): 9000})

    def test_a_send_is_not_examined_if_the_post_of_its_receive_is_unknown(self):
        self.trace(main(200, call(SEND, 10, 100, "11 >1:0"), call(SEND, 110, 120, "111 >1:0")),
                   main(200, call("MPI_Wait()", 95, 101, "100 <0:0"),
                        call(RECV, 105, 121, "120 <0:0")))
        self.assertEqual(self.unexamined(self.summarize("run")),
                         {("no_records", 0, f"main => {SEND}"): 90})

    def test_guessed_members_are_named_beside_the_cause(self):
        self.trace(*(main(200, call("MPI_Allreduce()", enter, 95,
                                    *call("MPI Collective Sync", enter, 90)),
                          call("MPI_Alltoallv()", 100 + enter, 190), message)
                     for enter, message in ((10, call(RECV, 191, 199, "198 <1:0")),
                                            (80, call(SEND, 195, 197, "196 >0:0")))))
        summary = self.summarize("run")
        self.assertEqual(self.unexamined(summary), {})
        self.assertNotIn("Not examined", summary.stdout)
        self.assertIn("the causes of 140 us of waiting are guessed",
                      " ".join(summary.stdout.split()))
        for view in "waits", "causes":
            self.assertEqual(
                {row["kind"]: row["guessed"] for row in self.show("run.h5", "--view", view)},
                {"mpi_barrier_wait": 1, "mpi_wait_alltoallv": 1, "mpi_latesender": 0})
            self.assertIn("wait at barrier, cause guessed",
                          self.rankfold("show", "run.h5", "--view", view).stdout)
