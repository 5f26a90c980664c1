"""Teams, tasks and one-sided access: their call paths, and their way through conversions."""
import random
import re
import subprocess
from collections import Counter, defaultdict

from otf2_archives import NONE
from otf2_scripts import OPENMP, WORLD, call, forked, in_team, write_run
from support import FIXTURES, expected_timings
from traces import ConvertCase, calls_of

NESTED = FIXTURES / "both-scorep-nested"


def switch(time, generation):
    return [(time, "ThreadTaskSwitch", 1, 0, generation)]


def two_tasks():
    """A runs from 10 to 20 and 120 to 420; B from 20 to 120 and, in `taskwait`, 500 to 900."""
    return [
        *call("barrier", 5, 430, switch(10, 1), [(10, "Enter", "A")], switch(20, 2),
              [(20, "Enter", "B")], switch(120, 1), [(420, "Leave", "A")], switch(420, 0)),
        *call("taskwait", 490, 910, switch(500, 2), [(900, "Leave", "B")], switch(900, 0)),
    ]


class RandomTeams:
    """One rank, whose threads 0 and 2 lead teams that nest. `wanted` has the true call paths."""

    def __init__(self, generator, rank, scripts, wanted):
        self.generator, self.rank, self.scripts, self.wanted = generator, rank, scripts, wanted
        self.time = 0
        self.teams = {0: (2 * rank + 1, [0, 2, 3]), 2: (2 * rank + 2, [2, 1])}
        scripts[rank, 0] = self.call(0, [], "main", [0])

    def tick(self):
        self.time += self.generator.randrange(1, 5)
        return self.time

    def call(self, thread, path, name, may_fork):
        path = [*path, name]
        start, inside = self.tick(), []
        for _ in range(self.generator.randrange(2, 4) if len(path) < 5 else 0):
            if thread in may_fork and self.generator.random() < 0.5:
                inside.append(self.fork(thread, path))
            else:
                inside.append(self.call(thread, path, self.generator.choice("ab"), may_fork))
        self.wanted[self.rank, thread, " => ".join(path)] += 1
        return call(name, start, self.tick(), *inside)

    def fork(self, leader, path):
        team, members = self.teams[leader]
        start, own = self.tick(), []
        for thread in self.generator.sample(members, len(members)):
            begin = self.tick()
            body = self.call(thread, path, "parallel", [2] if leader == 0 else [])
            steps = in_team(team, begin, self.tick(), body)
            (own if thread == leader else self.scripts[self.rank, thread]).extend(steps)
        return forked(start, self.tick(), own)


class CallPaths(ConvertCase):
    def called(self, summary):
        return {key: value for key, value in summary.entries("tree").items() if value[0]}

    def test_workers_have_the_paths_of_score_p_s_profile(self):
        summary = self.summarize(NESTED / "traces.otf2")
        wanted = expected_timings(NESTED / "expected-callpaths.tsv", "path")
        self.assert_close(self.called(summary), wanted, slack=2e-6)
        calls, inclusive, exclusive = summary.entries("tree")[0, 4, "main"]
        self.assertEqual((calls, exclusive), (0, 0))
        self.assertAlmostEqual(inclusive, 0.080403546)

    def test_random_nested_teams_at_any_process_count(self):
        generator = random.Random(1)
        scripts, wanted = defaultdict(list), Counter()
        for rank in range(2):
            scripts.update({(rank, thread): [] for thread in range(4)})
            RandomTeams(generator, rank, scripts, wanted)
        teams = [[(rank, thread) for thread in members]
                 for rank in range(2) for members in ([0, 2, 3], [2, 1])]
        self.assertGreater(len([key for key in wanted if key[1] == 1]), 3)
        run = write_run(self.tmp / "run", scripts, teams)
        alone = self.summarize(run)
        self.assertEqual({key: value[0] for key, value in self.called(alone).items()}, wanted)
        self.assert_identical(alone, self.summarize(run, processes=5))

    def test_a_window_keeps_each_worker_with_its_fork(self):
        def region(start, end):
            return in_team(1, start, end, call("parallel", start, end))

        run = write_run(self.tmp / "run", {
            (0, 0): call("first", 0, 50, forked(5, 45, region(10, 30)))
            + call("second", 55, 100, forked(60, 95, region(65, 90))),
            (0, 1): region(10, 20) + region(62, 90),
            (0, 2): region(10, 40) + region(62, 90),
        }, [[(0, 0), (0, 1), (0, 2)]])
        for start, in_first in [(15, {0, 1, 2}), (25, {0, 2}), (35, {2}), (42, set())]:
            with self.subTest(start=start):
                part = self.convert(run, "otf2", "--time", f"{start}ms:80ms")
                self.assertEqual(
                    {key[1:] for key in self.called(self.summarize(part)) if "parallel" in key[2]},
                    {(thread, "first => parallel") for thread in in_first}
                    | {(thread, "second => parallel") for thread in range(3)})
                kinds = Counter(event.kind for event in self.events(part))
                self.assertEqual(kinds["team-begin"], kinds["team-end"])
                self.assertEqual(kinds["thread-fork"], kinds["thread-join"])

    def test_a_worker_outlives_the_events_of_a_killed_master(self):
        run = write_run(self.tmp / "run", {
            (0, 0): call("main", 0, 50, forked(5, 45, in_team(1, 10, 40))),
            (0, 1): in_team(1, 10, 40, call("work", 10, 40))
            + [(60, "ThreadTeamBegin", 1), *call("work", 60, 70)],
        }, [[(0, 0), (0, 1)]])
        self.assert_close(self.called(self.summarize(run)), {
            (0, 0, "main"): (1, 0.05, 0.05),
            (0, 1, "main => work"): (1, 0.03, 0.03),
            (0, 1, "work"): (1, 0.01, 0.01),
        })


class Tasks(ConvertCase):
    def setUp(self):
        super().setUp()
        self.run_folder = write_run(self.tmp / "run", {
            (0, 0): call("main", 0, 1000, forked(1, 999, in_team(1, 2, 998))),
            (0, 1): in_team(1, 2, 998, two_tasks()),
        }, [[(0, 0), (0, 1)]])

    def test_a_suspended_task_takes_no_time_and_is_called_once(self):
        summary = self.summarize(self.run_folder)
        self.assertNotIn("warning", summary.stderr)
        self.assert_close(summary.entries("tree"), {
            (0, 0, "main"): (1, 1, 1),
            (0, 1, "main"): (0, 0.845, 0),
            (0, 1, "main => barrier"): (1, 0.425, 0.015),
            (0, 1, "main => barrier => A"): (1, 0.31, 0.31),
            (0, 1, "main => barrier => B"): (1, 0.1, 0.1),
            (0, 1, "main => taskwait"): (1, 0.42, 0.02),
            (0, 1, "main => taskwait => B"): (0, 0.4, 0.4),
        })

    def test_otf2_keeps_the_stacks_and_other_formats_get_calls_that_nest(self):
        self.assertEqual(self.events(self.convert(self.run_folder, "otf2")),
                         self.events(self.run_folder))
        calls = calls_of(self.events(self.convert(self.run_folder, "tau-trace", output="tau")))
        self.assertIn("calls split where their task was suspended: 2", self.stderr)
        self.assertEqual([(name, length // 10**6) for _, _, name, _, length, _ in calls
                          if name in "AB"], [("A", 10), ("A", 300), ("B", 100), ("B", 400)])


def printed(anchor, *options):
    """What otf2-print lists, without the ids that a conversion may change."""
    text = subprocess.run(["otf2-print", "--warnings-as-errors", *options, anchor], check=True,
                          capture_output=True, text=True).stdout
    return [" ".join(line.split()) for line in re.sub(r" ?<\d+>", "", text).splitlines()]


class Conversion(ConvertCase):
    def test_otf2_keeps_the_records_of_threads_and_windows_with_their_definitions(self):
        def records(anchor):
            lines = [re.sub(r'\("[^"]*"\)', "", line).upper() for line in printed(anchor)]
            return sorted(line for line in lines if line.startswith(("THREAD_", "RMA_")))

        def roles(anchor):
            pairs = re.findall(r'Name: "(!\$omp[^"]*)".*Role: (\w+)',
                               "\n".join(printed(anchor, "-G")))
            return dict(pairs)

        for name in ("both-scorep-rma", "both-scorep-nested"):
            with self.subTest(name):
                anchor = FIXTURES / name / "traces.otf2"
                copy = self.convert(anchor, "otf2", processes=2) / "traces.otf2"
                self.assertEqual(self.account["total"]["lost"], 0)
                self.assertGreater(len(records(anchor)), 100)
                self.assertEqual(records(copy), records(anchor))
                self.assertEqual(roles(copy), roles(anchor))
                self.assertEqual(self.summarize(copy).entries("tree"),
                                 self.summarize(anchor).entries("tree"))

    def test_locks_and_non_blocking_collectives_survive_and_are_not_cut_in_half(self):
        def steps(rank):
            return [
                (10, "NonBlockingCollectiveRequest", 2**40),
                (20, "NonBlockingCollectiveRequest", 2),
                (30, "ThreadAcquireLock", OPENMP, 7, rank),
                (40, "ThreadReleaseLock", OPENMP, 7, rank),
                (50, "NonBlockingCollectiveComplete", 1, WORLD, 1, 8, 2**40, 2),
                (60, "NonBlockingCollectiveComplete", 11, WORLD, NONE, 2**64 - 1, 16, 2**40),
            ]

        run = write_run(self.tmp / "run", {(rank, 0): steps(rank) for rank in range(2)})
        self.assertEqual(self.events(self.convert(run, "otf2")), self.events(run))
        part = self.events(self.convert(run, "otf2", "--time", "15ms:"))
        self.assertEqual([event.nanoseconds // 10**6 for event in part], [20, 30, 40, 50] * 2)

    def test_groups_keep_their_members(self):
        def members(anchor):
            definitions = subprocess.run(["otf2-print", "-G", anchor], check=True,
                                         capture_output=True, text=True).stdout
            groups = {number: re.findall(r"(\d+) \(", rest) for number, rest in
                      re.findall(r"^GROUP +(\d+) .*Members?: (.*)", definitions, re.M)}
            events = subprocess.run(["otf2-print", anchor], check=True, capture_output=True,
                                    text=True).stdout
            return sorted((time, groups[number]) for time, number in
                          re.findall(r"^RMA_GROUP_SYNC +\d+ +(\d+) .*<(\d+)>", events, re.M))

        anchor = FIXTURES / "both-scorep-rma/traces.otf2"
        self.assertIn(["1", "2"], [group for _, group in members(anchor)])
        self.assertEqual(members(self.convert(anchor, "otf2") / "traces.otf2"), members(anchor))

    def test_other_formats_count_them_as_lost(self):
        for to in ("tau-trace", "perfetto", "chrome", "slog2"):
            self.convert(NESTED / "traces.otf2", to, output=to)
            forks = self.account["thread-fork"]
            self.assertEqual((forks["written"], forks["lost"]), (0, forks["read"]))
            self.assertRegex(self.stderr, "warning: events left out .*team-begin")
