"""Perfetto's own trace processor reads the files, since it reports few mistakes as errors.

TRACE_PROCESSOR names the folder with its engine_bundle.js; .ci/steps/40-perfetto.sh fetches one.
"""

import json
import os
import subprocess
from pathlib import Path

from protobuf_wire import decode, field
from support import DEMO, FIXTURES
from traces import ConvertCase, arrows_of, calls_of, make_trace

APPEND, FINISH, QUERY = 1, 2, 3
PIECE = 1 << 24

QUERIES = {
    "slices": "select json_array(slice.id, pid - 1, thread.name, slice.name, ts, dur, depth, "
    "extract_arg(slice.arg_set_id, 'ARGUMENTS.bytes')) from slice "
    "join thread_track on thread_track.id = track_id "
    "join thread using (utid) join process using (upid)",
    "flows": "select json_array(slice_out, slice_in) from flow",
    "counters": "select json_array(name, ts, value) from counter "
    "join counter_track on counter_track.id = track_id",
    "processes": "select json_array(pid - 1, name) from process where name is not null",
    "faults": "select json_array(name, value) from stats where value > 0 and severity != 'info'",
}


def load(path, arguments):
    """Name -> rows, for each of the queries. `arguments` is the prefix of an event's own."""
    with path.open("rb") as file:
        pieces = list(iter(lambda: file.read(PIECE), b""))
    requests = [field(2, APPEND) + field(101, piece) for piece in pieces]
    requests.append(field(2, FINISH))
    first_query = len(requests)
    requests += [
        field(2, QUERY) + field(103, field(1, sql.replace("ARGUMENTS", arguments).encode()))
        for sql in QUERIES.values()
    ]
    stream = b"".join(
        field(1, field(1, number) + request) for number, request in enumerate(requests)
    )
    done = subprocess.run(
        ["node", Path(__file__).with_name("trace_processor.js"), os.environ["TRACE_PROCESSOR"]],
        input=stream,
        capture_output=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr.decode()[-2000:]
    tables, rows = [], []
    for reply in map(decode, decode(done.stdout)[1][first_query:]):
        result = decode(reply[203][0])
        assert not any(result.get(2, [])), result[2]
        for batch in map(decode, result[3]):
            rows += map(json.loads, b"".join(batch.get(5, [])).split(b"\0")[:-1])
            if batch.get(6) == [1]:
                tables, rows = [*tables, rows], []
    return dict(zip(QUERIES, tables, strict=True))


class TraceProcessor(ConvertCase):
    def check(self, run, *cuts):
        """The viewer's tables hold what the same conversion to OTF2 holds."""
        events = self.events(self.convert(run, "otf2", *cuts, output="otf2") if cuts else run)
        tables = {}
        for to, *words in (["perfetto"], ["perfetto", "--compress"], ["chrome"]):
            with self.subTest(run=run.name, to=to, words=words):
                path = self.convert(run, to, *cuts, *words, processes=2 if words else 1)
                tables = load(path, "args" if to == "chrome" else "debug")
                self.compare(tables, events)
        return tables

    def compare(self, tables, events):
        calls, messages = [], {}
        for number, rank, thread, name, start, duration, depth, size in tables["slices"]:
            thread = 0 if thread == "Master thread" else int(thread.split()[-1])
            if size is None:
                calls.append((rank, thread, name, start, duration, depth))
            else:
                messages[number] = (rank, thread, start)
        readings = [event for event in events if event.kind in ("counter", "user-event")]
        self.assertEqual(tables["faults"], [])
        self.assertEqual(sorted(calls), calls_of(events))
        self.assertEqual(
            sorted((messages[out], messages[into]) for out, into in tables["flows"]),
            arrows_of(events),
        )
        self.assertEqual(
            sorted(
                (name.partition(" thread ")[0], time, value)
                for name, time, value in tables["counters"]
            ),
            sorted(
                (name, event.nanoseconds, float(value))
                for event in readings
                for name, _, value in [event.detail.rpartition(" = ")]
            ),
        )

    def test_a_real_run(self):
        tables = self.check(DEMO)
        self.assertEqual(len(tables["flows"]), 336)
        self.assertEqual(
            sorted(tables["processes"]), [[rank, f"Rank {rank} on node01"] for rank in range(8)]
        )

    def test_counters(self):
        self.assertGreater(len(self.check(FIXTURES / "trace-counters-4r")["counters"]), 1000)

    def test_communicators_and_requests(self):
        self.assertTrue(self.check(FIXTURES / "both-scorep-waits")["flows"])

    def test_a_killed_run_and_cuts(self):
        self.check(FIXTURES / "trace-killed-4r", "--min-duration", "1us")
        self.assertTrue(self.check(DEMO, "--time", "0.6s:0.9s", "--ranks", "1-6")["flows"])

    def test_threads_that_share_a_channel_and_odd_names(self):
        name = 'say "hé" \\ <b>'
        self.check(
            make_trace(
                self.tmp / "run",
                {
                    (0, 0): ["1 +main", "6 <3:1", "9 <3:1", "12 <3:1", "20 -main"],
                    (3, 0): [f"1 +{name}", "7 >0:1", f"20 -{name}"],
                    (3, 1): ["2 +work", "5 >0:1", "10 >0:1", "11 -work"],
                },
            )
        )
