"""Random programs that can really be changed and run again, which tells what a prediction must be.

Times are microseconds. The steps of a program are run one after the other, each on all its ranks.
"""
import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from otf2.enums import CollectiveOp, GroupType, LockType, Paradigm, RegionRole, RmaSyncLevel

from wait_support import NO_ROOT, Archive

SYNC = RmaSyncLevel.PROCESS
ROLES = {"parallel": RegionRole.PARALLEL, "barrier": RegionRole.IMPLICIT_BARRIER,
         "critical": RegionRole.CRITICAL}
THREADS = 3


@dataclass
class Changes:
    balance: tuple = ()
    scale: dict = field(default_factory=dict)
    is_ideal: bool = False

    def words(self):
        return [*(f"--balance={name}" for name in self.balance),
                *(f"--scale={name}:{factor}" for name, factor in self.scale.items()),
                *(["--ideal-network"] if self.is_ideal else [])]


class Program:
    """The same seed gives the same steps, whatever is changed."""

    MPI_STEPS = ("message", "exchange", "collective", "nonblocking", "fence", "epoch",
                 "window_lock")

    def __init__(self, seed, ranks, changes=None, kinds=MPI_STEPS, length=40):
        self.rng, self.ranks = random.Random(seed), range(ranks)
        self.changes = changes or Changes()
        self.now, self.events = defaultdict(int), defaultdict(list)
        self.orders, self.outer, self.unlocked = Counter(), [], []
        for rank in self.ranks:
            self.now[rank, 0] = 1000
            self.record((rank, 0), "enter", "main")
        for _ in range(length):
            self.work([(rank, 0) for rank in self.ranks], self.rng.choice(["solve", "pack"]))
            getattr(self, self.rng.choice(kinds))()
        for rank in self.ranks:
            self.record((rank, 0), "leave", "main")
        self.seconds = (max(self.now[rank, 0] for rank in self.ranks) - 1000) / 1e6

    def record(self, place, method, *fields):
        self.events[place].append((method, self.now[place], *fields))

    def work(self, places, name):
        """Its times divide by their number, and stay whole when they are scaled."""
        times = [4 * len(places) * self.rng.randrange(1, 40) for _ in places]
        if name in self.changes.balance:
            times = [sum(times) // len(times)] * len(times)
        for scaled in (name, *self.outer):
            times = [int(time * self.changes.scale.get(scaled, 1)) for time in times]
        for place, time in zip(places, times):
            self.call(place, name, time)

    def call(self, place, name, time, needs=(), first=(), last=()):
        self.record(place, "enter", name)
        for fields in first:
            self.record(place, *fields)
        self.now[place] = max([self.now[place], *needs]) + time
        for fields in last:
            self.record(place, *fields)
        self.record(place, "leave", name)

    def mpi(self, rank, name, needs=(), first=(), last=()):
        time = self.rng.randrange(30)
        self.call((rank, 0), name, 0 if self.changes.is_ideal else time, needs, first, last)

    def times(self):
        return [self.now[rank, 0] for rank in self.ranks]

    def message(self):
        (sender, receiver), enters = self.rng.sample(self.ranks, 2), self.times()
        name = self.rng.choice(["MPI_Send", "MPI_Ssend"])
        self.mpi(sender, name, [enters[receiver]] if name == "MPI_Ssend" else [],
                 [("mpi_send", receiver, "world", 0, 8)])
        self.mpi(receiver, "MPI_Recv", [enters[sender]], last=[("mpi_recv", sender, "world", 0, 8)])

    def exchange(self):
        sides = [[(rank + way) % len(self.ranks) for way in (1, -1)] for rank in self.ranks]
        sent = {}
        for rank in self.ranks:
            for request, peer in enumerate(sides[rank]):
                self.mpi(rank, "MPI_Irecv", first=[("mpi_irecv_request", request)])
                sent[rank, peer] = self.now[rank, 0]
                self.mpi(rank, "MPI_Bsend", first=[("mpi_send", peer, "world", 1, 8)])
        for rank in self.ranks:
            self.mpi(rank, "MPI_Waitall", [sent[peer, rank] for peer in sides[rank]],
                     last=[("mpi_irecv", peer, "world", 1, 8, request)
                           for request, peer in enumerate(sides[rank])])

    def start_collective(self):
        """Returns its name, the fields of its end, and the times that each rank needs."""
        name = self.rng.choice(["Barrier", "Allreduce", "Bcast", "Reduce", "Scan"])
        root, enters = self.rng.choice(self.ranks), self.times()
        needs = [{"Bcast": [enters[root]], "Reduce": enters if rank == root else [],
                  "Scan": enters[:rank]}.get(name, enters) for rank in self.ranks]
        return name, (getattr(CollectiveOp, name.upper()), "world",
                      root if name in ("Bcast", "Reduce") else NO_ROOT, 8, 8), needs

    def collective(self):
        name, fields, needs = self.start_collective()
        for rank in self.ranks:
            self.mpi(rank, f"MPI_{name}", needs[rank], [("mpi_collective_begin",)],
                     [("mpi_collective_end", *fields)])

    def nonblocking(self):
        name, fields, needs = self.start_collective()
        for rank in self.ranks:
            self.mpi(rank, f"MPI_I{name.lower()}", first=[("non_blocking_collective_request", 5)])
        self.work([(rank, 0) for rank in self.ranks], "overlap")
        for rank in self.ranks:
            self.mpi(rank, "MPI_Wait", needs[rank],
                     last=[("non_blocking_collective_complete", *fields, 5)])

    def fence(self):
        enters = self.times()
        for rank in self.ranks:
            self.mpi(rank, "MPI_Win_fence", enters, [("rma_collective_begin",)],
                     [("rma_collective_end", CollectiveOp.BARRIER, SYNC, "window", NO_ROOT, 0, 0)])

    def epoch(self):
        origin, *targets = self.rng.sample(self.ranks, 3)
        posts = [self.now[target, 0] for target in targets]
        to_origin = [("rma_group_sync", SYNC, "window", (origin,))]
        to_targets = [("rma_group_sync", SYNC, "window", tuple(targets))]
        for target in targets:
            self.mpi(target, "MPI_Win_post", first=to_origin)
        self.mpi(origin, "MPI_Win_start", posts, last=to_targets)
        completed = self.now[origin, 0]
        self.mpi(origin, "MPI_Win_complete", first=to_targets)
        for target in targets:
            self.mpi(target, "MPI_Win_wait", [completed], last=to_origin)

    def window_lock(self):
        """The ranks get it one after the other."""
        for rank in self.ranks:
            self.mpi(rank, "MPI_Win_lock", self.unlocked,
                     [("rma_request_lock", "window", 0, 0, LockType.EXCLUSIVE)])
            self.work([(rank, 0)], "update")
            self.unlocked = [self.now[rank, 0]]
            self.mpi(rank, "MPI_Win_unlock", first=[("rma_release_lock", "window", 0, 0)])

    def critical(self, team):
        released = []
        for place in self.rng.sample(team, len(team)):
            lock = (Paradigm.OPENMP, 0, self.orders[place[0]])
            self.orders[place[0]] += 1
            self.record(place, "enter", "critical")
            self.now[place] = max([self.now[place], *released])
            self.record(place, "thread_acquire_lock", *lock)
            self.work([place], "update")
            self.record(place, "thread_release_lock", *lock)
            self.record(place, "leave", "critical")
            released = [self.now[place]]

    def parallel(self):
        teams = [[(rank, thread) for thread in range(THREADS)] for rank in self.ranks]
        self.outer = ["phase"]
        for team in teams:
            self.record(team[0], "enter", "phase")
            self.record(team[0], "thread_fork", Paradigm.OPENMP, THREADS)
            for place in team:
                self.now[place] = self.now[team[0]]
                self.record(place, "thread_team_begin", f"team {place[0]}")
                self.record(place, "enter", "parallel")
        self.work([place for team in teams for place in team], "kernel")
        for team in teams:
            if self.rng.random() < 0.5:
                self.critical(team)
            enters = [self.now[place] for place in team]
            for place in team:
                self.call(place, "barrier", 0, enters)
                self.record(place, "leave", "parallel")
                self.record(place, "thread_team_end", f"team {place[0]}")
            self.record(team[0], "thread_join", Paradigm.OPENMP)
            self.record(team[0], "leave", "phase")
        self.outer = []

    def write(self, folder, clock=lambda rank, time: time):
        run = Archive(folder, len(self.ranks))
        define = run.trace.definitions
        places = {place: run.locations[place[0]] if place[1] == 0 else
                  define.location(f"thread {place[1]}", group=run.locations[place[0]].group)
                  for place in sorted(self.events)}
        named = {"world": run.world, "window": define.rma_win("window", run.world)}
        define.group("threads", group_type=GroupType.COMM_LOCATIONS, paradigm=Paradigm.OPENMP,
                     members=list(places.values()))
        for rank in self.ranks if len(places) > len(self.ranks) else ():
            team = define.group(f"team {rank}", group_type=GroupType.COMM_GROUP,
                                paradigm=Paradigm.OPENMP,
                                members=[places[rank, thread] for thread in range(THREADS)])
            named[f"team {rank}"] = define.comm(f"team {rank}", team)

        def definition_of(value):
            if isinstance(value, tuple) and value not in named:
                named[value] = define.group(str(value), group_type=GroupType.COMM_GROUP,
                                            paradigm=Paradigm.MPI, members=list(value))
            elif isinstance(value, str) and value not in named:
                named[value] = define.region(
                    value, region_role=ROLES.get(value, RegionRole.FUNCTION))
            return named[value] if isinstance(value, (str, tuple)) else value

        for place, location in places.items():
            writer = run.trace.event_writer_from_location(location)
            for method, time, *fields in self.events[place]:
                getattr(writer, method)(clock(place[0], time), *map(definition_of, fields))
        run.trace.close()
        return folder
