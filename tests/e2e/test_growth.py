"""Output grows as the run does, or is refused where the format cannot do that."""
import re

import otf2

from otf2_scripts import call, in_team, write_run
from support import Case
from tau_files import message, timer, write_rank

DEPTH = 6000
DEEP_FRAMES = f"{sum(range(DEPTH - 999)):,} frames below depth 1,000"


def write_recursion(folder, depth):
    """Each level takes time, and the second the most."""
    entries = [(1, 1, 10 + level + 100 * (level > 1)) for level in range(depth)]
    write_rank(folder, 0, {1: timer("recurse")},
               entries + [(1, -1, 200 + depth + level) for level in range(depth)])


def write_late_senders(folder):
    """At each level of a recursion, rank 1 waits for rank 0."""
    names = {1: timer("recurse"), 2: timer("MPI_Send()"), 3: timer("MPI_Recv()")}
    sends, receives = [], []
    for time in range(10, 10 + 10 * DEPTH, 10):
        sends += [(1, 1, time), (2, 1, time + 5), (60007, message(1, 0, 8), time + 5),
                  (2, -1, time + 6)]
        receives += [(1, 1, time), (3, 1, time + 1), (60008, message(0, 0, 8), time + 7),
                     (3, -1, time + 7)]
    for rank, records in enumerate([sends, receives]):
        write_rank(folder, rank, names, records + [(1, -1, 20 + 10 * DEPTH)] * DEPTH)


class DeepPaths(Case):
    def test_rows_that_are_cut_cost_no_memory(self):
        write_recursion(self.tmp / "run", DEPTH)
        usual = self.peak_megabytes("show", "run", "--view", "flat")
        for view in ("critical-path", "tree"):
            peak = self.peak_megabytes("show", "run", "--view", view, "--top=3", "--format=csv")
            self.assertLess(peak, usual + 80, view)  # All paths have 200 MB.

    def test_people_see_the_ends_of_a_long_path(self):
        write_recursion(self.tmp / "run", 102)
        text = self.rankfold("show", "run", "--view", "critical-path").stdout
        end = " => ".join(["recurse"] * 10)
        self.assertEqual(sorted(re.findall(rf"  {end} => \((\d+) more\) => {end}\n", text)),
                         ["81", "82"])
        rows = self.show("run", "--view", "critical-path", "--sort", "name")
        self.assertEqual([row["name"] for row in rows],
                         [" => ".join(["recurse"] * length) for length in range(1, 103)])

    def test_each_view_of_paths_is_short_or_refused(self):
        write_late_senders(self.tmp / "run")
        self.summarize("run")
        for view in ("critical-path", "waits", "causes", "delays", "tree"):
            with self.subTest(view):
                words = ["show", "run.h5", "--view", view]
                self.assertLess(len(self.rankfold(*words).stdout), 1500 * DEPTH)
                refused = self.rankfold(*words, "--format", "csv", status=1)
                self.assertRegex(refused.stderr, "below depth 1,000.*--fold.*--top")
                self.assertEqual(refused.stdout, "")
                self.assertIn("recurse", self.rankfold(*words, "--format=csv", "--top=1").stdout)

    def test_streamed_rows_are_sorted_by_their_paths(self):
        receives = [step for start, name in [(0, "b"), (10, "a")] for step in call(
            name, start, start + 9,
            call("MPI_Recv", start, start + 8, [(start + 8, "MpiRecv", 0, 0, 0, 8)]))]
        sends = [step for start in (7, 12) for step in call(
            "MPI_Send", start, start + 1, [(start, "MpiSend", 1, 0, 0, 8)])]
        write_run(self.tmp / "run", {(0, 0): sends, (1, 0): receives})
        for column, callers in [("name", "ab"), ("seconds", "ba")]:
            rows = self.show("run", "--view", "causes", "--sort", column, processes=2)
            self.assertEqual([row["name"] for row in rows],
                             [f"{name} => MPI_Recv" for name in callers])

    def test_formats_of_whole_stacks_refuse_a_deep_recursion(self):
        write_recursion(self.tmp / "run", DEPTH)
        for name, processes in [("speedscope", 2), ("folded", 1), ("pprof", 1), ("ppk", 2),
                                ("tau-xml", 1), ("tau-profile", 2)]:
            with self.subTest(name):
                words = ["convert", "run", "--to", name, "-o", name]
                refused = self.rankfold(*words, status=1, processes=processes)
                self.assertRegex(refused.stderr, f"{name} .*{DEEP_FRAMES}.*--fold")
                self.assertFalse((self.tmp / name).exists())
                self.rankfold(*words, "--fold", "recurse")
                self.assertLess((self.tmp / name).stat().st_size, 5000)

    def test_paths_count_on_each_rank_where_each_has_its_file(self):
        for rank in range(4):
            (self.tmp / f"stacks.{rank}.folded").write_text("f;" * 3999 + "f 1\n")
        refused = self.rankfold("convert", ".", "--to", "tau-profile", "-o", "out", status=1,
                                processes=2)
        self.assertIn("18,006,000 frames", refused.stderr)

    def test_paths_that_were_read_whole_may_be_packed(self):
        rows = "".join(f'"{"f => " * depth}f" 1 0 1 1 0 GROUP="TAU_CALLPATH"\n'
                       for depth in range(5500))
        (self.tmp / "run").mkdir()
        (self.tmp / "run/profile.0.0.0").write_text(
            "5500 templated_functions_MULTI_TIME\n# <metadata><attribute><name>TAU_CALLPATH_DEPTH"
            f"</name><value>9999</value></attribute></metadata>\n{rows}0 aggregates\n")
        self.rankfold("export", "run", "-o", "out")
        self.assertEqual([path.suffix for path in (self.tmp / "out").glob("*.ppk")], [".ppk"])

    def test_a_comparison_of_paths_is_short_or_refused(self):
        write_recursion(self.tmp / "run", DEPTH)
        words = ["diff", "run", "run", "--view", "tree"]
        self.assertLess(len(self.rankfold(*words).stdout), 400 * DEPTH)
        refused = self.rankfold(*words, "--format", "csv", status=1)
        self.assertRegex(refused.stderr, f"{DEEP_FRAMES}.*--fold.*--top")
        self.assertEqual(refused.stdout, "")
        self.assertIn("recurse", self.rankfold(*words, "--format=csv", "--top=1").stdout)

    def test_a_dump_of_a_deep_profile_is_refused(self):
        write_recursion(self.tmp / "run", DEPTH)
        self.summarize("run")
        self.assertRegex(self.rankfold("dump", "run.h5", status=1).stderr, f"{DEEP_FRAMES}.*--fold")
        self.summarize("run", "--fold", "recurse")
        self.assertEqual(len(self.rankfold("dump", "run.h5").stdout.splitlines()), 3)

    def test_one_deep_stack_is_written_whole(self):
        stack = "f;" * 2 * DEPTH + "f 1\n"
        (self.tmp / "a.folded").write_text(stack)
        self.rankfold("convert", "a.folded", "--to", "folded", "-o", "b.folded")
        self.assertEqual((self.tmp / "b.folded").read_text(), stack)


class NamesOfTheirOwn(Case):
    def write_profiles(self, rank_count):
        (self.tmp / "run").mkdir(exist_ok=True)
        for rank in range(rank_count):
            rows = "".join(f'"work_{rank}_{i}" 1 0 10 10 0 GROUP="TAU_USER"\n' for i in range(10))
            (self.tmp / f"run/profile.{rank}.0.0").write_text(
                "10 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #\n"
                f"{rows}0 aggregates\n")

    def test_a_summary_takes_a_fixed_size_for_each_name(self):
        sizes = []
        for rank_count in (100, 1000):
            self.write_profiles(rank_count)
            self.summarize("run")
            sizes.append((self.tmp / "run.h5").stat().st_size)
        self.assertLess(sizes[1] - sizes[0], 350 * 10 * 900)

    def test_formats_of_whole_matrices_refuse_an_almost_empty_one(self):
        self.write_profiles(1001)
        for name, processes in [("cubex", 2), ("hatchet", 1)]:
            with self.subTest(name):
                words = ["convert", "run", "--to", name, "-o", name]
                refused = self.rankfold(*words, status=1, processes=processes)
                self.assertRegex(refused.stderr, "10,020,010 values.* 10,010 were.*--rename")
                self.assertFalse((self.tmp / name).exists())
                self.rankfold(*words, "--rename", r"^work_[0-9]+_(.*)=work_\1")
                self.assertLess((self.tmp / name).stat().st_size, 2 * 10**6)


class Communicators(Case):
    def test_duplicates_share_their_members(self):
        peaks = []
        for count in (1, 40000):
            scripts = {(rank, 0): call("f", 0, 9) for rank in range(2, 1000)}
            scripts[0, 0] = call("MPI_Send", 5, 6, [(5, "MpiSend", 1, count, 0, 8)])
            scripts[1, 0] = call("MPI_Recv", 0, 6, [(6, "MpiRecv", 0, count, 0, 8)])
            run = write_run(self.tmp / f"run{count}", scripts, duplicates=count)
            peaks.append(self.peak_megabytes("summarize", run, "-o", "run.h5", "--force"))
            wait, = self.show("run.h5", "--view", "causes")
            self.assertEqual(wait["seconds"], 0.005)
        self.assertLess(peaks[1], peaks[0] + 80)  # A list for each has 160 MB.

    def test_equal_lists_of_members_share_a_group(self):
        places = [(0, 0), (0, 1), (0, 2)]
        teams = [places, places[::-1]] * 20
        steps = [step for i in range(len(teams))
                 for step in in_team(1 + i, 10 * i, 10 * i + 5, call("f", 10 * i, 10 * i + 5))]
        write_run(self.tmp / "run", dict.fromkeys(places, steps), teams)
        self.rankfold("convert", "run", "--to", "otf2", "-o", "out")
        with otf2.reader.open(str(self.tmp / "out/traces.otf2")) as trace:
            groups = [comm.group for comm in trace.definitions.comms if not comm.name]
            self.assertEqual(len(set(map(id, groups))), 2)
            self.assertEqual([[member._ref >> 32 for member in group.members] for group in groups],
                             [[0, 1, 2], [2, 1, 0]] * 20)
