"""Sizes, peers and tags that do not fit a TAU trace's message records."""
import otf2
from otf2.enums import GroupType, Paradigm

from tau_files import RECORD, timer, write_rank
from traces import RECEIVE, SEND, ConvertCase, details

SENT, RECEIVED, TO_NODE = 2, 3, 4
BIG = 100_000_000


def packed(peer, size):
    peer, size = peer % 2**16, size % 2**26
    bits = peer >> 8 << 56 | size >> 16 << 32 | (peer & 0xFF) << 24 | size & 0xFFFF
    return bits - (bits >> 63 << 64)


def triple(event, value):
    return [(event, 0, 15), (event, value, 15), (event, 0, 15)]


class Wrapping(ConvertCase):
    def write(self, rank, records, node=0):
        """`node` is the receiver that TAU_COMM_MATRIX names."""
        names = {SENT: "sent to all nodes", RECEIVED: "received from all nodes",
                 TO_NODE: f"sent to node {node}"}
        events = {id: f'TAUEVENT 0 "Message size {name}" TriggerValue'
                  for id, name in names.items()}
        run = self.tmp / "run"
        write_rank(run, rank, events | {1: timer("main")}, [(1, 1, 10)], threads=0)
        framed = [(60000, 3, 10), (1, 1, 10), *records, (1, -1, 20), (60003, 0, 20), (60005, 0, 20)]
        (run / f"tautrace.{rank}.0.0.trc").write_bytes(b"".join(
            RECORD.pack(event, rank % 2**16, 0, value, time) for event, value, time in framed))

    def messages(self, run, *fields):
        return [(event.rank, *map(details(event).get, fields))
                for event in self.events(run) if event.kind in ("send", "receive")]

    def test_a_size_comes_from_the_user_event_before_it(self):
        self.write(0, [
            *triple(SENT, BIG), (SEND, packed(1, BIG), 15),
            (SEND, packed(1, BIG), 15),  # its clue is used up
            *triple(SENT, 2**26), (SEND, packed(1, 2**26), 15),
            *triple(SENT, 3 * 10**9 - 2**32), (SEND, packed(1, 3 * 10**9), 15),
            *triple(SENT, BIG), (SEND, packed(1, 8), 15),  # the clue is of another message
            *triple(RECEIVED, BIG), (SEND, packed(1, BIG), 15),
        ])
        self.write(1, [*triple(RECEIVED, BIG), (RECEIVE, packed(0, BIG), 16)])
        sent = [BIG, BIG % 2**26, 2**26, 3 * 10**9, 8, BIG % 2**26]
        self.rankfold("merge", "run", "-o", "merged")
        for run in ["run", "merged", self.convert("run", "tau-trace")]:
            with self.subTest(run):
                self.assertEqual(self.messages(run, "bytes"),
                                 [*((0, size) for size in sent), (1, BIG)])
        self.assertEqual(list(self.summarize("merged")["messages/bytes"]), [sum(sent)])

    def test_a_peer_is_known_only_if_one_rank_can_be_meant(self):
        self.write(0, [(SEND, packed(70_000, 8), 15), (SEND, packed(1, 8), 15)])
        self.write(1, [])
        self.write(65_537, [*triple(SENT, 8), *triple(TO_NODE, 8), (SEND, packed(65_537, 8), 15),
                            (SEND, packed(5, 8), 15)], node=65_537)
        self.write(70_000, [(RECEIVE, packed(0, 8), 16)])
        known = [(0, 70_000), (65_537, 65_537), (70_000, 0)]
        self.assertEqual(sorted(self.messages("run", "peer")),
                         sorted([*known, (0, -1), (65_537, -1)]))
        self.assertIn("has peer -1", self.summarize("run", processes=2).stderr)
        self.assertEqual(self.messages(self.convert("run", "tau-trace"), "peer"), known)
        self.assertEqual(self.account["send"]["lost"], 2)

    def test_what_rankfold_writes_comes_back_whole(self):
        with otf2.writer.open(str(self.tmp / "run"), timer_resolution=10**6) as trace:
            define = trace.definitions
            group = define.location_group("rank", system_tree_parent=define.system_tree_node("n"))
            events = trace.event_writer("thread", group=group)
            define.group("all", group_type=GroupType.COMM_LOCATIONS, paradigm=Paradigm.MPI,
                         members=list(define.locations))
            world = define.comm("MPI_COMM_WORLD", define.group(
                "world", group_type=GroupType.COMM_GROUP, paradigm=Paradigm.MPI, members=[0]))
            events.mpi_send(1, 0, world, 70_000, 5 * 10**9)
            events.mpi_recv(2, 0, world, 7, 8)
        copy = self.convert("run", "tau-trace")
        self.assertIn("other tools will read as 64 MiB: 1", self.stderr)
        self.assertEqual([event.kind for event in self.events(copy)], ["send", "receive"])
        self.assertEqual(self.messages(copy, "tag", "bytes"), [(0, 70_000, 5 * 10**9), (0, 7, 8)])
