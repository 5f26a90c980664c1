"""Writes TAU files from data that a test makes up."""
import struct

INIT, CLOSE, CLOCK, SEND, RECEIVE = 60000, 60003, 60005, 60007, 60008
SPECIAL_EVENTS = [
    f'{INIT} TRACER 0 "EV_INIT" none',
    f'{CLOSE} TRACER 0 "FLUSH_CLOSE" none',
    f'{CLOCK} TRACER 0 "WALL_CLOCK" none',
    f'{SEND} TAU_MESSAGE -7 "MESSAGE_SEND" par',
    f'{RECEIVE} TAU_MESSAGE -8 "MESSAGE_RECV" par',
]
EPOCH = 1_700_000_000_000_000


def write_profile(folder, rank, rows, thread=0):
    """`rows` maps a name, or a tuple for a path, to (calls, child calls, exclusive, inclusive)."""
    lines = [f"{len(rows)} templated_functions_MULTI_TIME", "# Name Calls Subrs Excl Incl"]
    for name, numbers in rows.items():
        is_path = isinstance(name, tuple)
        text = " => ".join(name) if is_path else name
        group = "TAU_CALLPATH|TAU_USER" if is_path else "TAU_USER"
        lines.append(f'"{text}" {" ".join(f"{n:.16G}" for n in numbers)} 0 GROUP="{group}" ')
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"profile.{rank}.0.{thread}").write_text("\n".join([*lines, "0 aggregates\n"]))


def write_flat_run(folder, ranks):
    """`ranks` has a dict for each rank, from a region to its seconds."""
    for rank, seconds in enumerate(ranks):
        write_profile(folder, rank, {name: (1, 0, 1e6 * s, 1e6 * s) for name, s in seconds.items()})
    return folder


def write_trace(folder, rank, events):
    """Events are (microseconds, "enter" or "leave", name) or (microseconds, "send", peer, bytes,
    sender), the sender being the node in the record."""
    ids = {}
    records = [(INIT, rank, 3, events[0][0])]
    for time, kind, *details in events:
        if kind == "send":
            peer, size, sender = details
            records.append((SEND, sender, peer << 24 | size, time))
        else:
            event = ids.setdefault(details[0], len(ids) + 1)
            records.append((event, rank, 1 if kind == "enter" else -1, time))
    records += [(CLOSE, rank, 0, events[-1][0]), (CLOCK, rank, 0, events[-1][0])]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"tautrace.{rank}.0.0.trc").write_bytes(
        b"".join(
            struct.pack("<iHHqQ", event, node, 0, parameter, EPOCH + time)
            for event, node, parameter, time in records
        )
    )
    lines = [f'{event} TAU_USER 0 "{name} " EntryExit' for name, event in ids.items()]
    lines += SPECIAL_EVENTS
    (folder / f"events.{rank}.edf").write_text(
        "\n".join([f"{len(lines)} dynamic_trace_events", *lines, ""])
    )
