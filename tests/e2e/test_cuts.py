"""The cuts of convert, against a plain restatement of each on whole calls and messages."""

import random

from support import DEMO, FIXTURES
from traces import ConvertCase, arrows_of, calls_of, details, make_trace

NAMES = ["solve", "solve_inner", "MPI_Send()", "io [{a.c} {1,1}]"]
THREADS = [(0, 0), (0, 1), (1, 0), (2, 0)]


def random_scripts(generator):
    """Longer than a batch, with threads that share channels and messages that take long."""
    scripts = {thread: [] for thread in THREADS}
    stacks = {thread: [] for thread in THREADS}
    in_flight = []
    for time in range(1, 5000):
        thread = generator.choice(THREADS)
        choice = generator.random()
        arrived = [message for message in in_flight if message[1] == thread[0]]
        if choice < 0.1:
            in_flight.append((thread[0], generator.randrange(3), generator.randrange(2)))
            scripts[thread].append(f"{time} >{in_flight[-1][1]}:{in_flight[-1][2]}")
        elif choice < 0.2 and arrived:
            in_flight.remove(arrived[0])
            scripts[thread].append(f"{time} <{arrived[0][0]}:{arrived[0][2]}")
        elif choice < 0.6 or not stacks[thread]:
            stacks[thread].append(generator.choice(NAMES))
            scripts[thread].append(f"{time} +{stacks[thread][-1]}")
        else:
            scripts[thread].append(f"{time} -{stacks[thread].pop()}")
    for thread in THREADS:
        scripts[thread] += [f"5000 -{name}" for name in reversed(stacks[thread])]
    return scripts


def spans(events):
    return [call[:5] for call in calls_of(events)]


def clipped(calls, start, end):
    return sorted(
        (rank, thread, name, max(first, start), min(first + length, end) - max(first, start))
        for rank, thread, name, first, length in calls
        if first < end and first + length > start
    )


class Cuts(ConvertCase):
    def cut(self, run, *words, **options):
        events = self.events(self.convert(run, "otf2", *words, **options))
        self.assertEqual(
            self.account["total"]["written"] - self.account.get("marker", {}).get("written", 0),
            len(events),
        )
        return events

    def random_run(self, seed):
        run = make_trace(self.tmp / f"run{seed}", random_scripts(random.Random(seed)))
        return run, self.events(run)

    def test_a_window_clips_calls_and_keeps_the_arrows_inside_it(self):
        for seed, (start, end) in enumerate([(1500, 2500), (0, 700), (4000, 9000), (2000, 2001)]):
            run, whole = self.random_run(seed)
            part = self.cut(run, "--time", f"{start}us:{end}us", processes=3 if seed == 0 else 1)
            start, end = 1000 * start, 1000 * end
            self.assertEqual(spans(part), clipped(spans(whole), start, end))
            self.assertEqual(
                arrows_of(part),
                [
                    arrow
                    for arrow in arrows_of(whole)
                    if all(start <= place[2] < end for place in arrow)
                ],
            )
            self.assertEqual(self.account["enter"]["read"], len(spans(whole)))

    def test_short_calls_go_and_messages_stay(self):
        run, whole = self.random_run(7)
        for least in (5, 40, 3000):
            part = self.cut(run, "--min-duration", f"{least}us")
            self.assertEqual(
                spans(part), [call for call in spans(whole) if call[4] >= 1000 * least]
            )
            self.assertEqual(arrows_of(part), arrows_of(whole))

    def test_names(self):
        run, whole = self.random_run(8)
        for words, kept in [
            (["--include", "solve"], NAMES[:1]),
            (["--include", "solve*", "--include", "MPI_Send", "--exclude", "*inner"], NAMES[::2]),
            (["--exclude", NAMES[3]], NAMES[:3]),
        ]:
            self.assertEqual(
                spans(self.cut(run, *words)), [call for call in spans(whole) if call[2] in kept]
            )
        self.cut(run, "--exclude", "slove")
        self.assertIn("warning: no region fits 'slove'", self.stderr)

    def test_all_cuts_together_judge_calls_by_their_whole_length(self):
        run, whole = self.random_run(9)
        part = self.cut(
            run,
            "--ranks",
            "0,2",
            "--time",
            "1ms:3ms",
            "--min-duration",
            "30us",
            "--exclude",
            "solve",
            "--no-messages",
        )
        self.assertEqual({event.kind for event in part}, {"enter", "leave"})
        self.assertEqual(
            spans(part),
            clipped(
                [
                    call
                    for call in spans(whole)
                    if call[0] != 1 and call[2] != "solve" and call[4] >= 30_000
                ],
                1e6,
                3e6,
            ),
        )

    def test_counters_go_with_their_calls(self):
        run = FIXTURES / "trace-counters-4r"
        whole = self.summarize(run).entries("regions", ["inclusive"], metric=1)
        part = self.cut(run, "--include", "MPI_*")
        kept = self.summarize("out").entries("regions", ["inclusive"], metric=1)
        self.assert_close(
            kept, {key: value for key, value in whole.items() if key[2].startswith("MPI_")}
        )
        self.assertEqual(sum(event.kind == "counter" for event in part), 2 * 2 * len(spans(part)))

    def test_a_window_leaves_no_half_of_a_collective_or_request(self):
        run = FIXTURES / "both-scorep-waits"
        whole = self.events(run)
        starts = [event.nanoseconds + 1 for event in whole if event.kind == "receive-post"][:2]
        starts += [event.nanoseconds + 1 for event in whole if event.kind == "collective-begin"][
            1:3
        ]
        self.assertEqual(len(starts), 4)
        for window in [f"{start}ns:" for start in starts] + [f":{start}ns" for start in starts]:
            started, collectives = set(), []
            for event in self.cut(run, "--time", window):
                request = (
                    (event.rank, details(event).get("request"))
                    if "request=" in event.detail
                    else None
                )
                if event.kind.startswith("collective"):
                    collectives.append(event.kind)
                elif event.kind in ("send", "receive-post"):
                    started.add(request)
                elif request:
                    self.assertIn(request, started)
            self.assertEqual(
                collectives, ["collective-begin", "collective-end"] * (len(collectives) // 2)
            )

    def test_ranks_keep_their_numbers(self):
        wanted = [event for event in self.events(DEMO) if event.rank in (1, 2, 6)]
        self.assertEqual(self.cut(DEMO, "--ranks", "6,1-2,99", processes=2), wanted)

    def test_representatives_of_a_trace_and_of_a_profile(self):
        whole = self.summarize(DEMO, "--clusters", "3")
        wanted = sorted(whole["locations/rank"][whole["clusters/representative"]])
        words = ["--ranks", "representatives", "--clusters", "3"]
        self.assertEqual(sorted({event.rank for event in self.cut(DEMO, *words)}), wanted)
        for cut, ranks in [(words, wanted), (["--ranks", "2-3"], [2, 3])]:
            self.rankfold("convert", DEMO, "--to", "summary", "-o", "part.h5", "--force", *cut)
            self.assertEqual(list(self.summarize("part.h5")["locations/rank"]), ranks)

    def test_mistakes_are_explained_and_leave_nothing(self):
        for to, words, status, cause in [
            ("otf2", ["--time", "1:2"], 2, "with units"),
            ("otf2", ["--time", "2s:1s"], 2, "after its start"),
            ("otf2", ["--min-duration", "-1s"], 2, "--min-duration"),
            ("otf2", ["--overhead", "2us"], 2, "as they were measured"),
            ("chrome", ["--compress"], 2, "no compressed form"),
            ("summary", ["--min-duration", "1s"], 2, "neither --min-duration"),
            ("otf2", ["--ranks", "50"], 1, "none of the ranks"),
            ("perfetto", ["--time", "1h:"], 1, "leave no event"),
        ]:
            done = self.rankfold("convert", DEMO, "--to", to, "-o", "out", *words, status=status)
            self.assertIn(cause, done.stderr)
            self.assertEqual(list(self.tmp.iterdir()), [])
