"""Writes made-up files of Caliper's."""
import re

INT, STRING, DOUBLE = 1, 3, 5
NESTED = 256
START = 1_700_000_000


def escape(value):
    return re.sub(r"[\\,=]", r"\\\g<0>", str(value)).replace("\n", "\\n")


class Writer:
    """As Caliper does, it writes each node just before its first use."""

    def __init__(self):
        self.lines = []
        self.ids = {}

    def node(self, attribute, value, parent=None):
        key = (attribute, value, parent)
        if key not in self.ids:
            self.ids[key] = 1000 - len(self.ids)
            self.lines.append(f"__rec=node,id={self.ids[key]},attr={attribute},data={escape(value)}"
                              + (f",parent={parent}" if parent is not None else ""))
        return self.ids[key]

    def attribute(self, name, kind):
        properties = NESTED if name in ("region", "mpi.function") else 0
        return self.node(8, name, self.node(10, properties, kind))

    def record(self, references=(), values=None, kind="ctx"):
        node = None
        for name, value in references:
            node = self.node(self.attribute(name, STRING), value, node)
        line = f"__rec={kind}" + (f",ref={node}" if node else "")
        if values:
            line += ",attr=" + "=".join(str(self.attribute(name, DOUBLE)) for name in values)
            line += ",data=" + "=".join(map(escape, values.values()))
        self.lines.append(line)

    def finish(self, settings):
        self.record(settings.items(), kind="globals")
        return "".join(line + "\n" for line in self.lines).encode()


def attribute_of(name):
    return "mpi.function" if name.startswith("MPI_") else "region"


def references_of(path):
    return [(attribute_of(name), name) for name in path]


def trace(rank, steps, size=2, start_ms=0):
    """A step is (thread, ms, "+name" or "-name"), or has a dict of a message's values instead."""
    writer = Writer()
    stacks, times = {}, {}
    for thread, ms, step in steps:
        stack = stacks.setdefault(thread, [])
        references = references_of(stack)
        values = {"mpi.rank": rank, "time.offset.ns": ms * 10**6,
                  "time.duration.ns": (ms - times.get(thread, 0)) * 10**6}
        times[thread] = ms
        if isinstance(step, dict):
            values |= step
        elif step[0] == "+":
            references.append((f"event.begin#{attribute_of(step[1:])}", step[1:]))
            stack.append(step[1:])
        else:
            references.append((f"event.end#{attribute_of(step[1:])}", stack.pop()))
        writer.record(references, values)
    return writer.finish({"mpi.world.size": size, "starttime.sec": START,
                          "starttime.nsec": start_ms * 10**6})


def message(peer_key, peer, world="true"):
    return {f"mpi.msg.{peer_key}": peer, "mpi.msg.tag": 7, "mpi.msg.size": 64,
            "mpi.comm.is_world": world}


def late_sender(folder):
    """Rank 0 starts 10 ms after rank 1, which waits 40 ms. The send is noted after the receive."""
    folder.mkdir(exist_ok=True)
    (folder / "b.cali").write_bytes(trace(0, [
        (0, 1, "+main"), (0, 1, "+work"), (0, 40, "-work"), (0, 40, "+MPI_Send"),
        (0, 45, message("dst", 1)), (0, 45, "-MPI_Send"), (0, 46, "-main")], start_ms=10))
    (folder / "a.cali").write_bytes(trace(1, [
        (0, 1, "+main"), (0, 10, "+MPI_Recv"), (0, 52, message("src", 0)), (0, 52, "-MPI_Recv"),
        (0, 56, "-main")]))
    return folder


def profile(rows, settings=None):
    """A row is (rank, path, exclusive seconds, calls)."""
    writer = Writer()
    for rank, path, seconds, calls in rows:
        writer.record(references_of(path), {"mpi.rank": rank, "sum#sum#time.duration": seconds,
                                            "sum#rc.count": calls, "count": 99})
    return writer.finish(settings or {"cali.channel": "profile"})


def aggregate(size, rows, settings=None):
    """A row is (path, the inclusive seconds of each rank that has it)."""
    writer = Writer()
    for channel in ("regionprofile", "timeseries"):
        for path, times in rows:
            values = {"min": min(times), "max": max(times), "avg": sum(times) / len(times),
                      "avg.count": len(times), "sum": sum(times)}
            writer.record([("spot.channel", channel), *references_of(path)],
                          {f"{name}#inclusive#sum#time.duration": value
                           for name, value in values.items()})
    return writer.finish({"jobsize": size} | (settings or {}))


PROFILE_ROWS = [(rank, path, seconds, 2) for rank in range(3) for path, seconds in [
    ((), 0.5), (("main",), 1), (("main", "solve"), 2 + rank), (("main", "MPI_Barrier"), 3 - rank)]]
AGGREGATE_ROWS = [(("main",), [10] * 4), (("main", "solve"), [2, 2, 2, 6]),
                  (("main", "MPI_Barrier"), [4, 4, 4, 0]), (("main", "write"), [4])]
