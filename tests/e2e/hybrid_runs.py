"""Random runs of MPI and OpenMP, with their waits and delay costs worked out the plain way."""
import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from otf2_archives import NONE
from otf2_scripts import OPENMP, WORLD, call

PARALLEL, CRITICAL = "!$omp parallel", "!$omp critical"
BARRIER, IMPLICIT = "!$omp barrier", "!$omp implicit barrier"
ALLREDUCE = 11
FAMILIES = {"mpi_latesender": "latesender", "mpi_wait_nxn": "n2n",
            "omp_ebarrier_wait": "ompbarrier", "omp_ibarrier_wait": "ompbarrier"}


@dataclass(eq=False)
class Point:
    """A call in which a thread synchronises. `tails` has its partners; "team" is one of them."""
    place: tuple
    path: str
    enter: int
    leave: int
    tails: dict = field(default_factory=dict)
    kind: str = ""
    cause: "Point" = None
    loads: Counter = field(default_factory=Counter)

    @property
    def wait(self):
        return self.cause.enter - self.enter if self.cause else 0


class HybridRun:
    """`waits` and `delays` are in ticks, by kind, rank, thread and path."""

    def __init__(self, seed, ranks, threads, steps):
        self.rng, self.ranks, self.threads = random.Random(seed), ranks, threads
        places = [(rank, thread) for rank in range(ranks) for thread in range(threads)]
        self.teams = [places[rank * threads:][:threads] for rank in range(ranks)]
        self.masters = [team[0] for team in self.teams]
        self.scripts = {place: [(0, "Enter", "main")] if place in self.masters else []
                        for place in places}
        self.now, self.path = dict.fromkeys(places, 0), "main"
        self.spans, self.points = defaultdict(list), defaultdict(list)
        self.waits, self.delays, self.orders = Counter(), Counter(), Counter()
        for _ in range(steps):
            self.work(self.masters)
            self.rng.choice([self.message] * 5 + [self.allreduce]
                            + [self.parallel] * (threads > 1))()
        for place in self.masters:
            self.scripts[place].append((self.now[place], "Leave", "main"))
        self.charge()

    def spend(self, place, name, until, *inside):
        start, self.now[place] = self.now[place], until
        self.scripts[place] += call(name, start, until, *inside)
        self.spans[place].append((start, until, f"{self.path} => {name}"))

    def meet(self, place, name, until, *inside):
        self.points[place].append(Point(place, f"{self.path} => {name}", self.now[place], until))
        self.spend(place, name, until, *inside)
        return self.points[place][-1]

    def blame(self, point, kind, cause):
        if cause.enter > point.enter:
            point.kind, point.cause = kind, cause
            self.waits[kind, *point.place, point.path] += point.wait

    def work(self, places):
        for place in places:
            self.spend(place, self.rng.choice("abc"), self.now[place] + self.rng.randrange(1, 90))

    def message(self):
        source, target = self.rng.sample(self.masters, 2)
        sent = self.now[source]
        done = max(sent, self.now[target]) + self.rng.randrange(1, 5)
        send = self.meet(source, "MPI_Send", sent + 1, [(sent, "MpiSend", target[0], WORLD, 0, 8)])
        receive = self.meet(target, "MPI_Recv", done, [(done, "MpiRecv", source[0], WORLD, 0, 8)])
        self.blame(receive, "mpi_latesender", send)
        if receive.cause:
            send.tails[target], receive.tails[source] = 0, done - send.leave

    def allreduce(self):
        last = max(self.now[place] for place in self.masters)
        points = []
        for place in self.masters:
            end = last + self.rng.randrange(1, 4)
            points.append(self.meet(place, "MPI_Allreduce", end, [
                (self.now[place], "MpiCollectiveBegin"),
                (end, "MpiCollectiveEnd", ALLREDUCE, WORLD, NONE, 8, 8)]))
        for point in points:
            point.tails = dict.fromkeys(self.masters, point.leave - min(p.leave for p in points))
            self.blame(point, "mpi_wait_nxn", max(points, key=lambda p: p.enter))

    def barrier(self, team, name):
        last = max(self.now[place] for place in team)
        points = [self.meet(place, name, last + self.rng.randrange(1, 3)) for place in team]
        for point in points:
            point.tails["team"] = 0
            self.blame(point, "omp_ebarrier_wait" if name == BARRIER else "omp_ibarrier_wait",
                       max(points, key=lambda p: p.enter))

    def critical(self, team):
        rank, holder, free = team[0][0], None, 0
        path = f"{self.path} => {CRITICAL}"
        for place in sorted(team, key=self.now.get):
            if free > self.now[place]:
                self.waits["omp_lock_contention_critical", *place, path] += free - self.now[place]
                self.delays["delay_omplock", *holder, f"{path} => d"] += free - self.now[place]
            start = max(free, self.now[place]) + 1
            holder, free = place, start + self.rng.randrange(1, 30)
            self.orders[rank] += 1
            self.spend(place, CRITICAL, free,
                       [(start, "ThreadAcquireLock", OPENMP, 7, self.orders[rank])],
                       call("d", start, free),
                       [(free, "ThreadReleaseLock", OPENMP, 7, self.orders[rank])])
            self.spans[place][-1:] = [(self.spans[place][-1][0], start, path),
                                      (start, free, f"{path} => d")]

    def fork(self, team):
        master, fork = team[0], self.now[team[0]]
        begins = {place: fork + self.rng.randrange(1, 4) for place in team}
        self.scripts[master].append((fork, "ThreadFork", OPENMP, len(team)))
        self.spans[master].append((fork, begins[master], self.path))
        for place in team[1:]:
            self.waits["omp_idle_threads", *place, "main"] += begins[master] - fork
        for place, begin in begins.items():
            self.now[place] = begin
            self.scripts[place] += [(begin, "ThreadTeamBegin", master[0] + 1),
                                    (begin, "Enter", PARALLEL)]
            self.points[place].append(
                Point(place, self.path, begin, begin, {"team": begin - min(begins.values())}))
            for kind in ("omp_fork", "omp_management"):
                self.waits[kind, *place, self.path] += begin - fork

    def join(self, team):
        master, join = team[0], max(self.now[place] for place in team) + 1
        for place in team:
            self.scripts[place] += [(self.now[place], "Leave", PARALLEL),
                                    (self.now[place], "ThreadTeamEnd", master[0] + 1)]
            self.waits["omp_management", *place, self.path] += join - self.now[place]
        self.scripts[master].append((join, "ThreadJoin", OPENMP))
        self.spans[master].append((self.now[master], join, self.path))
        for place in team[1:]:
            self.waits["omp_idle_threads", *place, "main"] += join - self.now[master]
        self.now[master] = join

    def parallel(self):
        self.path = f"main => {PARALLEL}"
        for team in self.teams:
            self.fork(team)
        for _ in range(self.rng.randrange(4)):
            self.work(self.scripts)
            self.message()
            for team in self.teams:
                if self.rng.random() < 0.4:
                    self.critical(team)
                self.barrier(team, BARRIER)
        self.work(self.scripts)
        for team in self.teams:
            self.barrier(team, IMPLICIT)
            self.join(team)
        self.path = "main"

    def interval(self, point, partner):
        """The profile since the previous point with the partner, and the waits in between."""
        earlier = self.points[point.place][:self.points[point.place].index(point)]
        opening = next((p for p in reversed(earlier) if partner in p.tails), None)
        start = opening.leave if opening else 0
        profile = Counter({opening.path: opening.tails[partner]} if opening else {})
        for begin, end, path in self.spans[point.place]:
            profile[path] += (end - begin) * (start <= begin and end <= point.enter)
        inside = [p for p in earlier if p.enter >= start and p.cause]
        for wait in inside:
            profile[wait.path] -= wait.wait
        return profile, inside

    def charge_serial_code(self, master):
        for begin, end, path in self.spans[master]:
            if PARALLEL not in path:
                self.delays["delay_ompidle", *master, path] += (self.threads - 1) * (end - begin)
                for worker in self.teams[master[0]][1:]:
                    self.waits["omp_idle_threads", *worker, path] += end - begin
        for point in self.points[master]:
            if PARALLEL not in point.path:
                point.loads["ompidle"] = (self.threads - 1) * point.wait
                self.delays["delay_ompidle", *master, point.path] -= point.loads["ompidle"]

    def charge(self):
        for master in self.masters if self.threads > 1 else ():
            self.charge_serial_code(master)
        waits = [point for points in self.points.values() for point in points if point.cause]
        for point in sorted(waits, key=lambda p: -p.cause.enter):
            cause, family = point.cause, FAMILIES[point.kind]
            is_team = family == "ompbarrier"
            theirs, inside = self.interval(cause, "team" if is_team else point.place)
            excess = theirs - self.interval(point, "team" if is_team else cause.place)[0]
            total = sum(excess.values()) + sum(p.wait for p in inside)
            costs = point.loads + Counter({family: point.wait})
            if total == 0:
                self.delays["delay_unattributed", *cause.place, cause.path] += (
                    sum(costs.values()) - costs["ompidle"])
            for path, ticks in excess.items():
                self.delays[f"delay_{family}", *cause.place, path] += point.wait * ticks / total
                for name, load in point.loads.items():
                    self.delays[f"delay_{name}_longterm", *cause.place, path] += (
                        load * ticks / total)
            for earlier in inside:
                for name, cost in costs.items():
                    earlier.loads[name] += cost * earlier.wait / total

    def critical_work(self):
        """The ticks of the regions a to d on the critical path, by rank, thread and path."""
        place = max(self.masters, key=self.now.get)
        until, found = self.now[place], Counter()
        while until > 0:
            moves = [p for p in self.points[place]
                     if p.leave <= until and (p.cause or p.path.endswith(PARALLEL))]
            start = moves[-1].leave if moves else 0
            for begin, end, path in self.spans[place]:
                if start <= begin and end <= until and path[-2] == " ":
                    found[*place, path] += end - begin
            if moves and moves[-1].cause:
                place, until = moves[-1].cause.place, moves[-1].cause.enter
            else:
                place = self.masters[place[0]]
                until = max((time for time, name, *_ in self.scripts[place]
                             if name == "ThreadFork" and time < start), default=0)
        return found
