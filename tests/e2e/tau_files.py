"""Reads and writes TAU's trace files with no help from the program under test."""
import itertools
import re
import struct
from collections import namedtuple

RECORD = struct.Struct("=iHHqQ")
Record = namedtuple("Record", "event node thread parameter time")

STANDARD = {
    60000: 'TRACER 0 "EV_INIT" none',
    60003: 'TRACER 0 "FLUSH_CLOSE" none',
    60005: 'TRACER 0 "WALL_CLOCK" none',
    60007: 'TAU_MESSAGE -7 "MESSAGE_SEND" par',
    60008: 'TAU_MESSAGE -8 "MESSAGE_RECV" par',
}


def read_names(path):
    """Id -> name, as it stands between the quotes."""
    lines = path.read_bytes().decode("latin-1").split("\n")
    matches = [re.match(r'(\d+) [^"]*"(.*)" \w+$', line) for line in lines]
    return {int(match[1]): match[2] for match in matches if match}


def read_records(trace, edf):
    """The records of a file in the native layout, with names for ids."""
    names = read_names(edf)
    return [Record(names[event], *rest) for event, *rest in RECORD.iter_unpack(trace.read_bytes())]


def read_merged(directory):
    return read_records(directory / "tau.trc", directory / "tau.edf")


def read_ranks(directory):
    """(rank, thread) -> records, in that order."""
    found = {}
    for path in directory.glob("tautrace.*.trc"):
        rank, _, thread = map(int, path.name.split(".")[1:4])
        found[rank, thread] = read_records(path, directory / f"events.{rank}.edf")
    return dict(sorted(found.items()))


def merge_slowly(directory):
    """A stable sort by the latest time that each record's file has reached."""
    keyed = []
    for records in read_ranks(directory).values():
        keyed += zip(itertools.accumulate((record.time for record in records), max), records)
    return [record for _, record in sorted(keyed, key=lambda pair: pair[0])]


def contents(directory):
    """Path below the directory -> bytes."""
    return {str(path.relative_to(directory)): path.read_bytes()
            for path in directory.rglob("*") if path.is_file()}


def write_rank(directory, rank, events, records, threads=1):
    """A whole run of one rank, from id -> the rest of its line, and (id, parameter, time)."""
    directory.mkdir(exist_ok=True)
    lines = [f"{number} {line}\n" for number, line in (events | STANDARD).items()]
    (directory / f"events.{rank}.edf").write_text(
        f"{len(lines)} dynamic_trace_events\n{''.join(lines)}")
    first, last = records[0][2], max(time for _, _, time in records)
    framed = [(60000, 3, first), (60005, 0, first), *records, (60003, 0, last), (60005, 0, last)]
    for thread in range(threads):
        (directory / f"tautrace.{rank}.0.{thread}.trc").write_bytes(b"".join(
            RECORD.pack(event, rank, thread, parameter, time) for event, parameter, time in framed))


def timer(name):
    return f'TAU_USER 0 "{name}" EntryExit'


def message(peer, tag, size):
    """The parameter of a send or receive, for small values."""
    return peer << 24 | tag << 16 | size
