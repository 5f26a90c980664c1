"""Views of the tables that grow with the run are whole, though they pass through in batches."""
from support import Case
from tau_files import timer, write_rank

RANKS = 260  # Their pairs fill three batches, and two runs of the sort.
MAIN, SEND, RECV, SENT, RECEIVED = 1, 2, 3, 60007, 60008
TIMERS = {MAIN: timer("main"), SEND: timer("MPI_Send()"), RECV: timer("MPI_Recv()")}


def size_of(sender, receiver):
    return 1 + (7 * sender + receiver) % 1000


def packed(peer, size):
    return (peer >> 8) << 56 | (peer & 0xFF) << 24 | size


def write_all_to_all(folder, ranks):
    """In each step rank r sends at 2r us, and starts to receive 1 us later."""
    period = 2 * ranks + 10
    for rank in range(ranks):
        records = [(MAIN, 1, 1)]
        for step in range(1, ranks):
            receiver, sender = (rank + step) % ranks, (rank - step) % ranks
            start, end = step * period + 2 * rank, (step + 1) * period - 1
            records += [
                (SEND, 1, start), (SENT, packed(receiver, size_of(rank, receiver)), start),
                (SEND, -1, start + 1), (RECV, 1, start + 1),
                (RECEIVED, packed(sender, size_of(sender, rank)), end), (RECV, -1, end),
            ]
        write_rank(folder, rank, TIMERS, [*records, (MAIN, -1, ranks * period)])
    return folder


class LongViews(Case):
    def test_every_pair_of_ranks_is_shown_in_order(self):
        path = self.summarize(write_all_to_all(self.tmp / "run", RANKS)).path
        pairs = [(a, b) for a in range(RANKS) for b in range(RANKS) if a != b]
        sizes = [(a, b, size_of(a, b)) for a, b in pairs]

        def messages(*words, **options):
            rows = self.show(path, "--view", "messages", *words, **options)
            return [(row["sender"], row["receiver"], row["bytes"]) for row in rows]

        self.assertTrue(messages() == sizes)
        sizes.sort(key=lambda row: -row[2])
        self.assertTrue(messages("--sort", "bytes", processes=3) == sizes)
        self.assertEqual(messages("--sort", "bytes", "--top", "100"),
                         [*sizes[:100], (-1, -1, sum(row[2] for row in sizes[100:]))])

        # A rank's eight largest causes are named, and those are the last ranks.
        waits = [(a, b, 2 * (b - a) - 1) for a, b in pairs if b > a and b >= RANKS - 8]
        self.assertTrue([(row["rank"], row["cause_rank"], round(row["seconds"] * 1e6))
                         for row in self.show(path, "--view", "causes") if row["cause_rank"] >= 0]
                        == sorted(waits, key=lambda wait: -wait[2]))
