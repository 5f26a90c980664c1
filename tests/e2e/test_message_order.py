"""Arrows, time cuts and wait states all give a send to the receive that was posted for it."""
import json
import random

from otf2_scripts import WORLD, call, write_run
from test_slog2 import Slog2
from traces import ConvertCase, details

TAG = 7
UNMATCHED = 2**64 - 1


def send(time, size, peer=1):
    return call("MPI_Send", time, time + 1, [(time, "MpiSend", peer, WORLD, TAG, size)])


def post(time, request):
    return call("MPI_Irecv", time, time + 1, [(time, "MpiIrecvRequest", request)])


def wait(start, end, request, size, peer=0):
    return call("MPI_Wait", start, end, [(end, "MpiIrecv", peer, WORLD, TAG, size, request)])


class MessageOrder(ConvertCase):
    def crossed_run(self):
        """The second post is waited for first."""
        return write_run(self.tmp / "run", {
            (0, 0): send(100, 100) + send(200, 200),
            (1, 0): post(10, 1) + post(20, 2) + wait(50, 210, 2, 200) + wait(300, 310, 1, 100),
        })

    def arrow_sizes(self, run, *words, **options):
        """Sorted, for each arrow: the sizes at its ends."""
        path = self.convert(run, "chrome", *words, output="out.json", **options)
        events = json.loads(path.read_text())["traceEvents"]
        ends = {}
        for instant, event in zip(events, events[1:]):
            if event["ph"] in "sf":
                ends.setdefault(event["id"], []).append(instant["args"]["bytes"])
        return sorted(ends.values())

    def late_senders(self, run):
        return sum(row["seconds"] for row in self.show(run, "--view", "waits")
                   if row["kind"] == "mpi_latesender")

    def test_every_pairing_follows_the_posts(self):
        run = self.crossed_run()
        self.assertEqual(self.arrow_sizes(run), [[100, 100], [200, 200]])
        self.assertAlmostEqual(self.late_senders(run), 0.15)
        drawn = Slog2(self, self.convert(run, "slog2", output="out.slog2")).drawables
        self.assertEqual(sorted([time for time, _ in item.vertices] for item in drawn
                                if item.name == "message"), [[0.1, 0.31], [0.2, 0.21]])

    def test_a_window_drops_the_message_whose_other_end_is_outside(self):
        run = self.crossed_run()
        for window in ("150ms:", ":250ms"):
            kept = self.events(self.convert(run, "otf2", "--time", window))
            self.assertEqual([(event.kind, details(event)["bytes"]) for event in kept
                              if event.kind in ("send", "receive")],
                             [("send", 200), ("receive", 200)])

    def test_a_window_keeps_the_order_of_earlier_posts(self):
        part = self.convert(self.crossed_run(), "otf2", "--time", "40ms:")
        self.assertEqual(self.arrow_sizes(part), [[100, 100], [200, 200]])

    def test_random_orders_of_completion_at_any_process_count(self):
        generator = random.Random(0)
        scripts = {(rank, 0): [] for rank in range(4)}
        sizes = []
        for rank in range(4):
            own = list(range(100 * rank + 1, 100 * rank + 31))
            sizes += own
            for place, size in enumerate(own):
                scripts[rank, 0] += send(100 + 2 * place, size, (rank + 1) % 4)
        for rank in range(4):
            sender = (rank - 1) % 4
            for place in range(30):
                scripts[rank, 0] += post(200 + 2 * place, place)
            for turn, place in enumerate(generator.sample(range(30), 30)):
                scripts[rank, 0] += wait(300 + 2 * turn, 301 + 2 * turn, place,
                                         100 * sender + place + 1, sender)
        run = write_run(self.tmp / "run", scripts)
        self.assertEqual(self.arrow_sizes(run), [[size, size] for size in sizes])
        alone = (self.tmp / "out.json").read_bytes()
        self.arrow_sizes(run, processes=3)
        self.assertEqual((self.tmp / "out.json").read_bytes(), alone)

    def test_a_matched_probe_takes_its_message_before_a_later_receive(self):
        def probe(time, message):
            return call("MPI_Mprobe", time, time + 1, [(time, "MpiProbe", 0, WORLD, TAG, message)])

        run = write_run(self.tmp / "run", {
            (0, 0): send(10, 100) + send(20, 200) + send(30, 300),
            (1, 0): [*probe(35, UNMATCHED), *probe(40, 5), *probe(50, 6),
                     (60, "MpiRecv", 0, WORLD, TAG, 300), (70, "MpiImrecvRequest", 6, 5),
                     (75, "MpiRequestTest", 5), (80, "MpiImrecv", 5, 200),
                     (90, "MpiMrecv", 5, 100)],
        })
        wanted = [[100, 100], [200, 200], [300, 300]]
        self.assertEqual(self.arrow_sizes(run), wanted)
        copy = self.convert(run, "otf2")
        self.assertEqual((self.account["probe"]["lost"], self.account["total"]["lost"]), (3, 3))
        self.assertEqual(self.arrow_sizes(copy), wanted)
