"""Seeded random runs against a naive model, at several process counts."""
import random
from collections import defaultdict

import numpy as np

from made_runs import write_profile, write_trace
from support import Case

NAMES = ["main", "a", "b", "Zeta", 'say "hi"', "é", "f(int, char)", "a b"]
PROCESS_COUNTS = [2, 3, 7]


def random_events(rng, length, ranks, rank, stray_leaves):
    events, stack, time = [(0, "enter", "root")], [], 0
    for _ in range(length):
        time += rng.choice([0, 1, rng.randrange(1000)])
        chance = rng.random()
        if chance < stray_leaves:
            events.append((time, "leave", rng.choice(NAMES)))
        elif chance < 0.1:
            sender = rank if rng.random() < 0.9 else rng.randrange(ranks)
            events.append((time, "send", rng.randrange(ranks), rng.randrange(9999), sender))
        elif stack and (chance < 0.55 or len(stack) > 4):
            events.append((time, "leave", stack.pop()))
        else:
            stack.append(rng.choice(NAMES))
            events.append((time, "enter", stack[-1]))
    return events


def replay(events):
    """Path -> [calls, child calls, exclusive, inclusive] in microseconds."""
    paths = defaultdict(lambda: [0, 0, 0, 0])
    stack, now = (), events[0][0]
    for time, kind, name, *_ in events:
        for depth in range(1, len(stack) + 1):
            paths[stack[:depth]][3] += time - now
        if stack:
            paths[stack][2] += time - now
        now = time
        if kind == "enter":
            if stack:
                paths[stack][1] += 1
            stack += (name,)
            paths[stack][0] += 1
        elif kind == "leave" and name in stack:
            stack = stack[: len(stack) - 1 - stack[::-1].index(name)]
    return paths


def flatten(paths):
    flat = defaultdict(lambda: [0, 0, 0, 0])
    for path, numbers in paths.items():
        for column in range(3 if path[-1] in path[:-1] else 4):
            flat[path[-1]][column] += numbers[column]
    return flat


def corrected(paths, full, inside):
    result = {
        path: [calls, children, max(0, exclusive - calls * inside - children * (full - inside)), 0]
        for path, (calls, children, exclusive, _) in paths.items()
    }
    for path, numbers in result.items():
        for depth in range(1, len(path) + 1):
            result[path[:depth]][3] += numbers[2]
    return result


def in_seconds(ranks):
    return {
        (rank, 0, " => ".join(key) if isinstance(key, tuple) else key): (
            calls,
            children,
            exclusive / 1e6,
            inclusive / 1e6,
        )
        for rank, rows in enumerate(ranks)
        for key, (calls, children, exclusive, inclusive) in rows.items()
    }


class RandomRuns(Case):
    def check_values(self, summary, trees):
        columns = ["calls", "child_calls", "exclusive", "inclusive"]
        self.assert_close(summary.entries("tree", columns), in_seconds(trees), 1e-12)
        self.assert_close(
            summary.entries("regions", columns),
            in_seconds([flatten(tree) for tree in trees]),
            1e-12,
        )

    def check_order(self, summary):
        names = [name.encode() for name in summary["regions/name"]]
        self.assertEqual(names, sorted(set(names)))
        paths = [[part.encode() for part in path.split(" => ")] for path in summary.labels("tree")]
        self.assertEqual(paths, sorted(paths))
        self.assertEqual(list(summary["tree/depth"]), [len(path) - 1 for path in paths])
        self.assertEqual(len(set(summary["tree/path_id"])), len(paths))

    def check_statistics(self, summary, group, kind):
        index, location = summary[f"{group}/values/index"], summary[f"{group}/values/location"]
        fields = "sum mean std min q1 median q3 max max_location mean_all".split()
        got, wanted = {}, {}
        for row in summary[f"{group}/row"]:
            values = summary[f"{group}/values/{kind}"][0][index == row]
            wanted[row] = (
                values.sum(),
                values.mean(),
                values.std(),
                *np.percentile(values, [0, 25, 50, 75, 100]),
                location[index == row][values.argmax()],
                values.sum() / len(summary["locations/row"]),
                len(values),
            )
            got[row] = (
                *(summary[f"{group}/{kind}_{field}"][0, row] for field in fields),
                summary[f"{group}/present"][row],
            )
        self.assert_close(got, wanted, 1e-12)

    def check_run(self, trees, *words):
        summary = self.summarize(*words)
        self.check_values(summary, trees)
        self.check_order(summary)
        for group in ("regions", "tree"):
            for kind in ("inclusive", "exclusive"):
                self.check_statistics(summary, group, kind)
        for processes in PROCESS_COUNTS:
            self.assert_identical(summary, self.summarize(*words, processes=processes))
        return summary

    def test_traces_with_stray_leaves_and_open_regions(self):
        for seed, ranks in [(1, 2), (2, 11)]:
            rng = random.Random(seed)
            run, trees, traffic = self.tmp / f"trace{seed}", [], defaultdict(lambda: (0, 0))
            for rank in range(ranks):
                events = random_events(rng, rng.choice([3, 50, 1500]), ranks, rank, 0.02)
                write_trace(run, rank, events)
                trees.append(replay(events))
                for _, _, peer, size, sender in (event for event in events if event[1] == "send"):
                    count, total = traffic[sender, peer]
                    traffic[sender, peer] = (count + 1, total + size)
            summary = self.check_run(trees, run)
            self.assertEqual(
                [
                    tuple(row[key] for key in ("sender", "receiver", "count", "bytes"))
                    for row in summary.rows("messages")
                ],
                [(*pair, *sums) for pair, sums in sorted(traffic.items())],
            )

    def write_profiles(self, seed, ranks):
        rng = random.Random(seed)
        trees = [
            replay(random_events(rng, rng.choice([5, 300]), ranks, 0, 0)) for _ in range(ranks)
        ]
        for rank, tree in enumerate(trees):
            rows = [*flatten(tree).items(), *(row for row in tree.items() if len(row[0]) > 1)]
            rng.shuffle(rows)
            write_profile(self.tmp / "profiles", rank, dict(rows))
        return trees

    def test_profiles_in_any_order_of_files(self):
        summary = self.check_run(self.write_profiles(3, 13), self.tmp / "profiles")
        files = sorted((self.tmp / "profiles").iterdir(), reverse=True)
        self.assert_identical(summary, self.summarize(*files, processes=3))

    def test_correction_by_a_given_cost(self):
        trees = self.write_profiles(4, 5)
        summary = self.check_run(
            [corrected(tree, 90, 60) for tree in trees],
            self.tmp / "profiles",
            "--overhead",
            "90us,60us",
        )
        self.check_values(
            self.summarize(summary.path, "--overhead", "none", output="back.h5"), trees
        )

    def test_values_that_span_many_chunks_and_rounds(self):
        rng = random.Random(5)
        for rank in range(9):
            rows = {f"f{i}": (1, 0, *[rng.random()] * 2) for i in rng.sample(range(30000), 12000)}
            write_profile(self.tmp / "wide", rank, rows)
        summary = self.summarize(self.tmp / "wide")
        np.testing.assert_allclose(
            summary["regions/exclusive_sum"][0],
            np.bincount(summary["regions/values/index"], summary["regions/values/exclusive"][0]),
        )
        self.assert_identical(summary, self.summarize(self.tmp / "wide", processes=7))
