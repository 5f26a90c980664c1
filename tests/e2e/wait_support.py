"""Traces whose waits are known, and ways to look at what was found."""
import random
from collections import Counter

import otf2
from otf2.enums import CollectiveOp, GroupType, Paradigm

from support import Case
from traces import make_trace

SEND, ISEND, RECV = "MPI_Send()", "MPI_Isend()", "MPI_Recv()"
NO_ROOT = 0xFFFFFFFF


def waits_of(summary, *columns):
    """The values of the columns -> microseconds. They are kind, rank, path and cause."""
    paths, ranks = summary.labels("tree"), summary["locations/rank"]
    found = Counter()
    for row in summary.rows("waits"):
        cause = row["cause_location"]
        values = {"kind": row["kind"], "rank": ranks[row["location"]], "path": paths[row["node"]],
                  "cause": ranks[cause] if cause >= 0 else None,
                  "cause_path": paths[row["cause_node"]] if row["cause_node"] >= 0 else None}
        found[tuple(values[column] for column in columns)] += row["seconds"] * 1e6
    return {key: round(value, 3) for key, value in found.items()}


def only(kind, waits):
    return {key[1:]: value for key, value in waits.items() if key[0] == kind}


def call(name, enter, leave, *inside):
    """Steps for make_trace()."""
    return [f"{enter} +{name}", *inside, f"{leave} -{name}"]


def main(end, *calls):
    return call("main", 0, end, *(step for steps in calls for step in steps))


class Archive:
    """An OTF2 trace of some ranks, in microseconds."""

    def __init__(self, folder, ranks):
        self.trace = otf2.writer.Writer(str(folder), timer_resolution=1_000_000,
                                        chunk_size_events=1 << 18)
        define = self.trace.definitions
        host = define.system_tree_node("host")
        self.locations = [
            define.location("thread", group=define.location_group(f"rank {rank}",
                                                                  system_tree_parent=host))
            for rank in range(ranks)]
        define.group("all", group_type=GroupType.COMM_LOCATIONS, paradigm=Paradigm.MPI,
                     members=self.locations)
        self.world = self.communicator("world", range(ranks))
        self.events = [self.trace.event_writer_from_location(one) for one in self.locations]

    def communicator(self, name, ranks):
        define = self.trace.definitions
        return define.comm(name, define.group(name, group_type=GroupType.COMM_GROUP,
                                              paradigm=Paradigm.MPI, members=list(ranks)))

    def call(self, rank, name, enter, leave, *records):
        """Each record is the name of a method of the writer, then its arguments."""
        region = self.trace.definitions.region(name)
        self.events[rank].enter(enter, region)
        for method, *arguments in records:
            getattr(self.events[rank], method)(*arguments)
        self.events[rank].leave(leave, region)

    def collective(self, rank, operation, begin, end, communicator=None, root=NO_ROOT, size=8):
        self.call(rank, f"MPI_{operation.capitalize()}", begin, end,
                  ("mpi_collective_begin", begin),
                  ("mpi_collective_end", end, getattr(CollectiveOp, operation),
                   communicator or self.world, root, size, size))


def simulate(seed, ranks, steps, clock=lambda rank, time: time):
    """Random exchanges for make_trace(), and their late senders by (rank, sender)."""
    rng = random.Random(seed)
    scripts = [[f"{clock(rank, 0)} +main"] for rank in range(ranks)]
    now, waits = [0] * ranks, Counter()
    for _ in range(steps):
        shift, tag = rng.randrange(1, ranks), rng.randrange(200)
        sent = [time + rng.randrange(1, 300) for time in now]
        for rank, send in enumerate(sent):
            sender, enter = (rank - shift) % ranks, send + 2
            done = max(enter, sent[sender]) + 6
            waits[rank, sender] += max(sent[sender] - enter, 0)
            scripts[rank] += [f"{clock(rank, time)} {what}" for time, what in (
                (now[rank], "+work"), (send, "-work"), (send, "+MPI_Isend()"),
                (send + 1, f">{(rank + shift) % ranks}:{tag}"), (enter, "-MPI_Isend()"),
                (enter, "+MPI_Recv()"), (done, f"<{sender}:{tag}"), (done, "-MPI_Recv()"))]
            now[rank] = done
    return ({(rank, 0): [*script, f"{clock(rank, now[rank])} -main"]
             for rank, script in enumerate(scripts)}, +waits)


class WaitCase(Case):
    def trace(self, *ranks):
        """A TAU trace from the steps of each rank."""
        return make_trace(self.tmp / "run", {(rank, 0): steps for rank, steps in enumerate(ranks)})

    def waits(self, *words, **options):
        """(kind, rank, cause) -> microseconds, of waiting and completion."""
        waits = waits_of(self.summarize(*words, **options), "kind", "rank", "cause")
        return {key: value for key, value in waits.items()
                if not key[0].startswith(("critical_path", "mpi_unexamined", "mpi_wait_guessed"))}

    def clocks(self, *words):
        return self.show(*words, "--view", "clocks")[0]
