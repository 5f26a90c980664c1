"""Small traces made to order, and what a viewer should show of any trace."""

import json
from collections import defaultdict, namedtuple

from support import Case
from tau_files import RECORD, timer, write_rank

Event = namedtuple("Event", "rank thread ticks nanoseconds kind detail")
SEND, RECEIVE = 60007, 60008
START = 1_000_000


def make_trace(directory, scripts):
    """A TAU trace from (rank, thread) -> steps such as "10 +main", "12 >1:7" and "15 <0:7".

    Those are, at a time in microseconds: an enter, a send to rank 1 with tag 7, and a receive from
    rank 0. "20 -main" is a leave. Every location starts at time 0.
    """
    names = sorted(
        {
            step.partition(" ")[2][1:]
            for steps in scripts.values()
            for step in steps
            if step.partition(" ")[2][0] in "+-"
        }
    )
    events = {number: timer(name) for number, name in enumerate(names, 1)}

    def record(step):
        time, _, what = step.partition(" ")
        if what[0] in "+-":
            return names.index(what[1:]) + 1, 1 if what[0] == "+" else -1, START + int(time)
        peer, tag = map(int, what[1:].split(":"))
        bits = (peer >> 8) << 56 | (peer & 0xFF) << 24 | tag << 16 | 8
        return SEND if what[0] == ">" else RECEIVE, bits - (bits >> 63 << 64), START + int(time)

    for rank in {rank for rank, _ in scripts}:
        write_rank(directory, rank, events, [(60005, 0, START)], threads=0)
    for (rank, thread), steps in scripts.items():
        records = [(60000, 3, START), *map(record, steps)]
        records += [(60003, 0, records[-1][2]), (60005, 0, records[-1][2])]
        (directory / f"tautrace.{rank}.0.{thread}.trc").write_bytes(
            b"".join(
                RECORD.pack(event, rank, thread, parameter, time)
                for event, parameter, time in records
            )
        )
    return directory


def details(event):
    return {key: int(value) for key, value in (pair.split("=") for pair in event.detail.split())}


def calls_of(events):
    """Sorted (rank, thread, name, start, duration, depth) in nanoseconds, of balanced events."""
    stacks, calls = defaultdict(list), []
    for event in events:
        stack = stacks[event.rank, event.thread]
        if event.kind == "enter":
            stack.append(event)
        elif event.kind == "leave":
            enter = stack.pop()
            assert enter.detail == event.detail, (enter, event)
            calls.append(
                (
                    event.rank,
                    event.thread,
                    event.detail,
                    enter.nanoseconds,
                    event.nanoseconds - enter.nanoseconds,
                    len(stack),
                )
            )
    assert not any(stacks.values())
    return sorted(calls)


def arrows_of(events):
    """Sorted pairs of (rank, thread, nanoseconds): each send, and the receive that MPI gives it."""
    ends = {"send": defaultdict(list), "receive": defaultdict(list)}
    for event in sorted(events, key=lambda event: event.ticks):
        if event.kind in ends:
            message = details(event)
            ranks = (event.rank, message["peer"])[:: 1 if event.kind == "send" else -1]
            ends[event.kind][ranks, message["communicator"], message["tag"]].append(
                (event.rank, event.thread, event.nanoseconds)
            )
    return sorted(
        pair
        for channel, sends in ends["send"].items()
        for pair in zip(sends, ends["receive"][channel])
    )


class ConvertCase(Case):
    def events(self, run):
        """All but the markers."""
        rows = [line.split("\t") for line in self.rankfold("dump", run).stdout.split("\n")[1:-1]]
        return [
            Event(int(rank), int(thread), int(ticks), int(seconds.replace(".", "")), kind, detail)
            for rank, thread, ticks, seconds, kind, detail in rows
            if kind != "marker"
        ]

    def convert(self, run, to, *words, output="out", **options):
        """The output's path. Leaves self.account, kind -> counts, and self.stderr."""
        done = self.rankfold(
            "convert",
            run,
            "--to",
            to,
            "-o",
            output,
            "--force",
            "--account",
            "json",
            *words,
            **options,
        )
        self.account = {row.pop("kind"): row for row in json.loads(done.stdout)}
        self.stderr = done.stderr
        for row in self.account.values():
            self.assertGreaterEqual(min(row.values()), 0)
        return self.tmp / output
