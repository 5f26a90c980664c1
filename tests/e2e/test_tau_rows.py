"""What TAU's profiles mean beyond their plain rows: sample contexts, messages and large trees."""
import random
from collections import Counter

from made_runs import write_profile
from support import Case

CONTEXT = "[CONTEXT] tiny [THROTTLED]"
SAMPLED = f"""6 templated_functions_MULTI_TIME
# Name Calls Subrs Excl Incl ProfileCalls #
"main" 1 100001 600000 1000000 0 GROUP="TAU_DEFAULT"
"tiny [THROTTLED]" 100001 0 400000 400000 0 GROUP="TAU_DISABLE"
"{CONTEXT}" 21 0 0 210000 0 GROUP="TAU_SAMPLE_CONTEXT"
"[SAMPLE] f" 21 0 210000 210000 0 GROUP="TAU_SAMPLE"
"tiny [THROTTLED] => {CONTEXT}" 21 0 0 210000 0 GROUP="TAU_SAMPLE_CONTEXT|TAU_CALLPATH"
"tiny [THROTTLED] => {CONTEXT} => [SAMPLE] f" 21 0 210000 210000 0 GROUP="TAU_SAMPLE|TAU_CALLPATH"
0 aggregates
"""
CONTAINERS = {"tau-profile": "copy", "tau-xml": "tauprofile.xml", "ppk": "run.ppk"}


class Rows(Case):
    def in_all_containers(self, run):
        yield run
        for container, name in CONTAINERS.items():
            self.rankfold("convert", run, "--to", container, "-o", name)
            yield self.tmp / name

    def test_the_context_of_a_throttled_timer_counts_once(self):
        (self.tmp / "run").mkdir()
        (self.tmp / "run/profile.0.0.0").write_text(SAMPLED)
        for run in self.in_all_containers(self.tmp / "run"):
            with self.subTest(run.name):
                summary = self.summarize(run)
                self.assertEqual(summary.entries("regions")[0, 0, CONTEXT], (21, 0.21, 0))
                self.assertEqual(
                    {path: row[0] for (_, _, path), row in summary.entries("tree").items()
                     if path.endswith(CONTEXT)},
                    {f"tiny [THROTTLED] => {CONTEXT}": 21})

    def test_a_communication_matrix_gives_messages(self):
        events = {
            (0, 0): ['"Message size sent to all nodes" 4 9 1 4 100',
                     '"Message size sent to node 1" 3 2 1 1.333333333333333 6',
                     '"Message size sent to node 1 : main => MPI_Send()  " 3 2 1 1.33333 6',
                     '"Message size sent to node 2" 0 0 0 0 0'],
            (0, 1): ['"Message size sent to node 1" 2 5 5 5 50'],
            (1, 0): ['"Message size received from node 0" 5 5 1 2.8 56'],
            (2, 0): ['"Message size sent to node 0" 1 -1294967296 -1294967296 -1294967296 0'],
        }
        for (rank, thread), lines in events.items():
            write_profile(self.tmp / "run", rank, {"main": (1, 0, 5, 5)}, thread)
            with open(self.tmp / f"run/profile.{rank}.0.{thread}", "a") as file:
                print(f"{len(lines)} userevents", "# eventname numevents max min mean sumsqr",
                      *lines, sep="\n", file=file)
        for run in self.in_all_containers(self.tmp / "run"):
            with self.subTest(run.name):
                summary = self.summarize(run, processes=2 if run.suffix else 1)
                self.assertEqual(
                    [(row["sender"], row["receiver"], row["count"], row["bytes"])
                     for row in summary.rows("messages")],
                    [(0, 1, 5, 14), (2, 0, 1, 3_000_000_000)])

    def test_a_tree_past_its_bound_keeps_each_regions_own_time(self):
        """Every function of a layer calls all of the next, which unfolds to 2 million paths."""
        generator = random.Random(3)
        layers = [["main"], *([f"f{depth}_{i}" for i in range(6)] for depth in range(8))]
        rows, below = {}, Counter()
        for callers, callees in reversed(list(zip(layers, layers[1:]))):
            for callee in callees:
                own = [generator.randrange(100, 10_000) for _ in callers]
                for caller, time in zip(callers, own):
                    rows[caller, callee] = (2, 0, time, time + below[callee] / len(callers))
                    below[caller] += rows[caller, callee][3]
                rows[callee] = (2 * len(callers), 0, sum(own), sum(own) + below[callee])
        rows["main"] = (1, 12, 100, 100 + below["main"])
        write_profile(self.tmp / "run", 0, rows)
        summary = self.summarize("run")
        tree = {path: row for (_, _, path), row in summary.entries("tree").items()}
        self.assertLess(len(tree), 200_000)
        calls, exclusive, in_children = Counter(), Counter(), Counter()
        for path, (count, inclusive, own) in tree.items():
            parent, _, name = path.rpartition(" => ")
            calls[name] += count
            exclusive[name] += own
            in_children[parent] += inclusive
        self.assert_close({name: (calls[name], exclusive[name]) for name in calls},
                          {name: (row[0], row[2] / 1e6) for name, row in rows.items()
                           if isinstance(name, str)})
        self.assert_close({path: row[1] for path, row in tree.items()},
                          {path: row[2] + in_children[path] for path, row in tree.items()})
        for name in layers[1]:
            self.assertAlmostEqual(tree[f"main => {name}"][1] * 1e6 / rows[name][3], 1, delta=0.02)
