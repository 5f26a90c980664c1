"""Selections, held to a naive model on random runs."""
import random
import re
from collections import Counter, defaultdict
from fnmatch import fnmatchcase

import kineto_traces as kineto
from job_support import HEAD, JobCase
from made_runs import write_flat_run, write_profile, write_trace
from simulated_programs import Program
from support import DEMO, FIXTURES, Case, Summary
from test_store import InWorkTree
from wait_support import Archive, waits_of

NAMES = ["solve", "pack", "io", "step 1", "step 2", "step 17", "MPI_Comm_rank()"]
PATTERNS = ["solve", "pack", "io", "step*", "MPI_*", "main", "[ps]*"]
RULES = ["^step [0-9]+=step", "^(solve|pack)$=work", "MPI_|io=step", r"^(s)[a-z]+=\1"]
EXCLUDED = "[excluded]"


def random_calls(rng, path, start):
    """(path, enter, leave) of one call and all below it, in the order of their enters."""
    inner, now = [], start + rng.randrange(1, 9)
    for _ in range(rng.randrange(4) + 2 * (len(path) == 1) if len(path) < 5 else 0):
        calls = random_calls(rng, (*path, rng.choice(NAMES)), now)
        inner += calls
        now = calls[0][2] + rng.randrange(1, 9)
    return [(path, start, now), *inner]


class Selection:
    def __init__(self, rng, kinds):
        self.options = {
            "rename": rng.sample(RULES, rng.randrange(1, 3)),
            "under": [rng.choice(["s*", "main", "[iw]*"])],
            "fold": rng.sample(PATTERNS[:5], rng.randrange(1, 3)),
            "include": [*rng.sample(PATTERNS, 2), "s*"],
            "exclude": rng.sample(["pack", "io", "MPI_*", "main", "step 1"], 2),
            "threads": [rng.choice(["main", "1", "0-1"])],
            "time": [f"{rng.randrange(40)}us:{rng.randrange(150, 400)}us"],
        }
        self.options = {kind: self.options[kind] for kind in kinds}

    def words(self):
        return [f"--{kind}={value}" for kind, values in self.options.items() for value in values]

    def fits(self, kind, name):
        return any(fnmatchcase(name, pattern) for pattern in self.options.get(kind, ()))

    def rename(self, name):
        for rule in self.options.get("rename", ()):
            expression, _, new = rule.rpartition("=")
            if match := re.search(expression, name):
                return match.expand(new)
        return name

    def move(self, path):
        """The new path of a call's own time, or None, and whether the call is still one."""
        path = [self.rename(name) for name in path]
        while "under" in self.options and path and not self.fits("under", path[0]):
            del path[0]
        if not path:
            return None, False
        end = next((i + 1 for i, name in enumerate(path) if self.fits("fold", name)), len(path))
        kept = [i for i, name in enumerate(path[:end]) if not self.fits("exclude", name)
                and ("include" not in self.options or self.fits("include", name))]
        return tuple(path[i] for i in kept) or (EXCLUDED,), len(path) - 1 in kept

    def keeps_thread(self, thread):
        wanted = self.options.get("threads", ["0-1"])[0]
        return thread in {"main": [0], "1": [1], "0-1": [0, 1]}[wanted]

    def apply(self, run):
        """The tree's and the regions' entries, found microsecond by microsecond."""
        window = re.findall(r"\d+", self.options.get("time", ["0:99999"])[0])
        start, end = map(int, window)
        tree, flat = defaultdict(lambda: [0, 0, 0]), defaultdict(lambda: [0, 0, 0])
        for place, calls in run.items():
            innermost = {}
            for path, enter, leave in calls if self.keeps_thread(place[1]) else ():
                new, is_call = self.move(path)
                times = range(max(enter, start), min(leave, end))
                innermost |= dict.fromkeys(times, new)
                if times and is_call:
                    tree[(*place, " => ".join(new))][0] += 1
                    flat[(*place, new[-1])][0] += 1
            for path in filter(None, innermost.values()):
                for depth in range(len(path)):
                    tree[(*place, " => ".join(path[:depth + 1]))][1] += 1e-6
                for name in set(path):
                    flat[(*place, name)][1] += 1e-6
                tree[(*place, " => ".join(path))][2] += 1e-6
                flat[(*place, path[-1])][2] += 1e-6
        return tree, flat


def write_as_trace(folder, run):
    for (rank, _), calls in run.items():
        write_trace(folder, rank, sorted(
            event for path, enter, leave in calls
            for event in ((enter, "enter", path[-1]), (leave, "leave", path[-1]))))
    return folder


def write_as_profile(folder, run):
    for (rank, thread), calls in run.items():
        rows = defaultdict(lambda: [0, 0, 0, 0])
        for path, enter, leave in calls:
            for key in {path[-1], path if len(path) > 1 else path[0]}:
                rows[key][0] += 1
                rows[key][2] += leave - enter
                rows[key][3] += (leave - enter) * (key == path or path[-1] not in path[:-1])
            for key in {path[-2], path[:-1] if len(path) > 2 else path[0]} if path[1:] else ():
                rows[key][1] += 1
                rows[key][2] -= leave - enter
        write_profile(folder, rank, rows, thread)
    return folder


def selection_of(summary):
    return [row["value"] for row in summary.rows("metadata") if row["key"] == "rankfold selection"]


class AgainstTheModel(Case):
    RESHAPING = ["rename", "under", "fold", "include", "exclude"]

    def check(self, seed, write, threads, further):
        rng = random.Random(seed)
        run = {(rank, thread): random_calls(rng, ("main",), 0)
               for rank in range(4) for thread in range(threads)}
        folder = write(self.tmp / "run", run)
        whole = self.summarize(folder, output="whole.h5")
        kinds = [*self.RESHAPING, further]
        cases = [[kind] for kind in kinds] + [rng.sample(kinds, 2 + i % 3) for i in range(12)]
        for number, case in enumerate([*cases, kinds[:3]]):
            selection = Selection(rng, case)
            tree, flat = selection.apply(run)
            if all(key[2] == EXCLUDED for key in flat):
                self.rankfold("show", folder, *selection.words(), status=1)
                continue
            with self.subTest(words=selection.words()):
                for source in [folder] if "time" in case else [whole.path, folder]:
                    summary = self.summarize(source, *selection.words())
                    self.assert_close(summary.entries("tree"), tree)
                    self.assert_close(summary.entries("regions"), flat)
                if number % 6 == 0:
                    self.assert_identical(summary, self.summarize(
                        folder, *selection.words(), output="parallel.h5",
                        processes=2 + number // 6 % 2))

    def test_a_trace(self):
        self.check(1, write_as_trace, 1, "time")

    def test_a_profile_with_threads(self):
        self.check(2, write_as_profile, 2, "threads")

    def test_converted_events_have_the_same_meaning(self):
        rng = random.Random(3)
        run = {(rank, 0): random_calls(rng, ("main",), 0) for rank in range(3)}
        folder = write_as_trace(self.tmp / "run", run)
        for kinds in (["rename"], ["under"], ["fold"], ["rename", "under", "fold", "exclude"],
                      ["include", "time"]):
            selection = Selection(rng, kinds)
            self.rankfold("convert", folder, "--to=otf2", "-fo", "cut", *selection.words())
            wanted = {key: values for key, values in selection.apply(run)[0].items()
                      if key[2] != EXCLUDED}
            self.assert_close(self.summarize("cut").entries("tree"), wanted)

    def test_waits_move_with_their_call_paths(self):
        whole = self.summarize(DEMO, output="whole.h5")
        for options in ({"under": ["timestep"]}, {"fold": ["timestep"]}, {"exclude": ["MPI_*"]},
                        {"include": ["MPI_W*"]}, {"rename": ["^MPI_=mpi"], "fold": ["halo*"]}):
            selection = Selection(random.Random(0), [])
            selection.options = options
            wanted = Counter()
            for (*who, path, cause), time in waits_of(
                    whole, "kind", "rank", "cause", "path", "cause_path").items():
                path, cause = (selection.move(old.split(" => "))[0] if old else None
                               for old in (path, cause))
                if path:
                    wanted[(*who, " => ".join(path), cause and " => ".join(cause))] += time
            summary = self.summarize(whole.path, *selection.words())
            found = waits_of(summary, "kind", "rank", "cause", "path", "cause_path")
            self.assertEqual(found.keys(), wanted.keys())
            for key, time in wanted.items():
                self.assertAlmostEqual(found[key], time, delta=0.1)
            for table in ("delays", "critical_path") if "under" not in options else ():
                self.assertAlmostEqual(summary[f"{table}/seconds"].sum(),
                                       whole[f"{table}/seconds"].sum())


class Windows(Case):
    def test_a_collective_at_an_edge_keeps_its_partners(self):
        """Rank 0 has left the first broadcast when the window opens, and rank 1 has not."""
        archive = Archive(self.tmp / "run", 2)
        for rank, visits in enumerate([[(0, 10), (300, 310), (600, 610)],
                                       [(0, 120), (200, 320), (400, 620)]]):
            for begin, end in visits:
                archive.collective(rank, "BCAST", begin, end, root=0)
        archive.trace.close()
        summary = self.summarize("run", "--time=100us:450us")
        self.assertEqual(waits_of(summary, "kind", "rank", "cause")["mpi_latebroadcast", 1, 0], 150)

    def test_the_waits_of_windows_add_up_to_the_whole(self):
        kinds = ("message", "collective", "nonblocking", "fence", "parallel")
        program = Program(5, 3, kinds=kinds)
        program.write(self.tmp / "run")
        third = round(program.seconds * 1e6 / 3)

        def waiting(*words, **options):
            waits = waits_of(self.summarize("run", *words, **options), "kind", "rank", "path")
            return Counter({key: time for key, time in waits.items()
                            if re.search("late(sender|broadcast)|wait|barrier$", key[0])})

        parts = (waiting(f"--time=:{third}us") + waiting(f"--time={2 * third}us:")
                 + waiting(f"--time={third}us:{2 * third}us", processes=3))
        self.assert_close(parts, waiting(), slack=0.01)

    def test_times_count_after_the_clocks_are_aligned(self):
        program = Program(6, 3, kinds=("collective", "message"))
        program.write(self.tmp / "true")
        program.write(self.tmp / "skewed", clock=lambda rank, time: time + 5_000_000 * rank)
        for view in (["show"], ["show", "--no-waits"]):
            true, skewed = (
                sum(row["exclusive"] for row in self.show(name, *view[1:], "--time=2ms:6ms"))
                for name in ("true", "skewed"))
            self.assertAlmostEqual(true, 3 * 0.004)
            self.assertAlmostEqual(skewed, true)


class Conclusions(Case):
    def efficiency(self, summary):
        return {name: data.tolist() for name, data in summary.datasets.items()
                if name in ("efficiency/parallel", "efficiency/communication") and len(data)}

    def test_mpi_stays_mpi_when_it_is_regrouped(self):
        whole = self.summarize(DEMO, output="whole.h5")
        self.assertTrue(self.efficiency(whole))
        for option in ("--fold=timestep", "--exclude=MPI_*", "--rename=^MPI_=talk"):
            for source in (DEMO, whole.path):
                summary = self.summarize(source, option)
                self.assertEqual(self.efficiency(summary), self.efficiency(whole))
                self.assertEqual(list(summary["findings/text"]), list(whole["findings/text"]))
            self.assertEqual(self.rankfold("show", "run.h5").stdout, summary.stdout)
            self.assertIn("are of the regions as measured", summary.stdout)
            self.assertNotIn("Even:", summary.stdout)
            again = self.summarize("run.h5", "--clusters=2", output="again.h5")
            self.assertEqual(self.efficiency(again), {})
            self.assertNotIn("Findings", again.stdout)

    def test_no_gain_is_predicted_for_a_part(self):
        self.assertTrue(any(self.summarize(DEMO, output="whole.h5")["findings/predicted"]))
        for words in ([DEMO, "--time=0.5s:"], [DEMO, "--under=timestep"],
                      ["whole.h5", "--under=timestep"], ["whole.h5", "--threads=main"]):
            summary = self.summarize(*words)
            self.assertEqual(set(summary["findings/predicted"]), {0})
            self.assertNotIn("serialisation", summary.stdout)

    def test_no_efficiency_without_the_workers(self):
        Program(7, 2, kinds=("parallel", "collective")).write(self.tmp / "run")
        self.assertTrue(self.efficiency(self.summarize("run", "--threads=cpu")))
        summary = self.summarize("run", "--threads=main")
        self.assertEqual(self.efficiency(summary), {})
        self.assertIn("would need all threads", summary.stdout)

    def test_a_missing_efficiency_is_not_blamed_on_the_samples(self):
        screen = self.rankfold("show", FIXTURES / "perf-script-mpi4", "--threads=main").stdout
        self.assertIn("would need all threads", screen)
        self.assertNotIn("Too few samples of useful work", screen)

    def test_totals_survive_samples_throttling_and_estimated_trees(self):
        for name in ("profile-sampling-2r", "overhead-throttled", "profile-callpath-depth2-8r"):
            def total(*words):
                summary = self.summarize(FIXTURES / name, *words)
                return summary["regions/exclusive_sum"][0][summary["regions/additive"] > 0].sum()

            whole = total()
            folding = [] if "sampling" in name else ["--fold=[a-z]*"]
            for option in ("--exclude=*e*", "--rename=^[a-zA-Z]=all", *folding):
                self.assertAlmostEqual(total(option) / whole, 1, msg=(name, option))


class OtherKinds(Case):
    def test_frames_are_selected_by_their_module(self):
        whole = self.show(FIXTURES / "perf-script-mpi4")
        rows = self.show(FIXTURES / "perf-script-mpi4", "--exclude=module:*kernel*,module:libm.*")
        self.assertEqual({row["module"] for row in whole} - {row["module"] for row in rows},
                         {row["module"] for row in whole
                          if re.search(r"kernel|/libm\.", row["module"])} or None)
        self.assertAlmostEqual(*(sum(row["exclusive"] for row in table) for table in (rows, whole)))

    def test_launches_follow_their_call_paths(self):
        kineto.write(self.tmp / "gpu.json", [
            kineto.call("forward", 0, 100), kineto.launch(10, 5, 1),
            kineto.call("backward", 100, 100), kineto.launch(110, 5, 2),
            kineto.kernel("gemm", 20, 30, 1), kineto.kernel("gemm", 120, 70, 2)])
        for option, wanted in (
                ("--fold=forward,backward", {"forward": 30e-6, "backward": 70e-6}),
                ("--under=backward", {"backward => cudaLaunchKernel": 70e-6}),
                ("--rename=ward=pass", {"pass => cudaLaunchKernel": 100e-6})):
            summary = self.summarize("gpu.json", option)
            paths = summary.labels("tree")
            self.assert_close({paths[row["node"]]: row["seconds"]
                               for row in summary.rows("launches")}, wanted)
        self.assert_close(self.summarize("gpu.json", "--threads=gpu").statistic(
            "regions", "exclusive_sum"), {"gemm": 100e-6})

    def test_metrics_that_are_no_sums_keep_their_kind(self):
        rows = {"main": (1, 3, 4, 4), "a": (1, 0, 2, 2), "b1": (1, 0, 9, 9), "b2": (1, 0, 5, 5)}
        rows |= {("main", name): rows[name] for name in ("a", "b1", "b2")}
        write_profile(self.tmp / "run", 0, rows)
        file = self.tmp / "run/profile.0.0.0"
        text = file.read_text()
        for metric, merged, folded in (("max_depth", 9, 9), ("min_depth", 5, 2),
                                       ("Clock [MHz]", 7, 4)):
            file.write_text(text.replace("MULTI_TIME", f"MULTI_{metric}"))
            for option, name, wanted in (("--rename=b.=b", "b", merged),
                                         ("--fold=main", "main", folded)):
                entries = self.summarize("run", option).entries("regions", ("exclusive",))
                self.assertEqual(entries[0, 0, name], (wanted,), (metric, option))


class Record(Case):
    def test_a_summary_remembers_each_selection(self):
        self.summarize(DEMO, "--exclude=MPI_*", "--under=timestep", output="first.h5")
        self.rankfold("convert", "first.h5", "--ranks=0-3", "--to=summary", "-o", "second.h5")
        line = "--under timestep --exclude 'MPI_*', then --ranks 0-3"
        self.assertEqual(selection_of(self.summarize("second.h5")), [line])
        for view in ([], ["--view=tree"]):
            self.assertIn(f"Selection: {line}. All numbers are of this part",
                          self.rankfold("show", "second.h5", *view).stdout)
        self.assertEqual(selection_of(self.summarize(DEMO)), [])

    def test_converted_events_remember_it(self):
        for to in ("otf2", "tau-trace"):
            self.rankfold("convert", DEMO, "--to", to, "-o", to, "--exclude=MPI_Wait*",
                          "--time=0.5s:1s", processes=2)
            self.rankfold("convert", to, "--to=otf2", "-fo", "again", "--time=0.1s:")
            summary = self.summarize("again")
            self.assertEqual(selection_of(summary),
                             ["--time 0.5s:1s --exclude 'MPI_Wait*', then --time 0.1s:"])
            self.assertNotIn("Parallel efficiency", summary.stdout)

    def test_comparisons_say_what_they_compare(self):
        self.summarize(DEMO, "--under=timestep", output="part.h5")
        done = self.rankfold("diff", DEMO, DEMO, "--under=timestep")
        self.assertIn("Selection: --under timestep", done.stdout)
        self.assertNotIn("selected differently", done.stderr)
        self.assertIn("selected differently", self.rankfold("diff", DEMO, "part.h5").stderr)


class Errors(Case):
    def test_bad_options_and_empty_results(self):
        profile = FIXTURES / "overhead-flat"
        self.summarize(DEMO, "--fold=timestep", output="folded.h5")
        for words, status, message in (
                ([DEMO, "--rename=a(=b"], 2, "regular expression"),
                ([DEMO, "--rename=step"], 2, "REGEX=NAME"),
                ([DEMO, r"--rename=step=\1"], 2, "groups"),
                ([DEMO, "--fold="], 2, "cannot be empty"),
                ([DEMO, "--threads=all"], 2, "main, cpu, gpu"),
                ([DEMO, "--time=1:2"], 2, "with units"),
                ([DEMO, "--under=timestp"], 1, "did you mean 'timestep'"),
                ([DEMO, "--include=nothing"], 1, "leave no region"),
                ([DEMO, "--threads=gpu"], 1, "leaves nothing"),
                ([DEMO, "--time=60s:"], 1, "no call lies in that --time"),
                ([profile, "--time=0s:1s"], 1, "needs the events of one trace"),
                ([profile, "--fold=*"], 1, "needs call paths"),
                (["folded.h5", "--overhead=1us"], 1, "their cost is unknown")):
            done = self.rankfold("summarize", *words, "-o", "out.h5", status=status)
            self.assertIn(message, done.stderr)
            self.assertFalse((self.tmp / "out.h5").exists())

    def test_each_pattern_that_fits_nothing_is_named(self):
        done = self.rankfold("show", DEMO, "--exclude=smooth, smoth", "--rename=^x=y",
                             "--format=csv", processes=2)
        self.assertEqual(done.stderr.count("no region fits"), 2)
        self.assertIn("'smoth'", done.stderr)
        self.assertNotIn("smooth", done.stdout)

    def test_inputs_are_not_removed_after_a_selection(self):
        run = self.copy_of(DEMO)
        for option in ("--rename=a=b", "--threads=main", "--fold=timestep"):
            self.rankfold("convert", run, "--to=otf2", "-o", "out", "--remove-inputs", option,
                          status=2)


class InJobs(JobCase):
    def test_a_step_takes_a_selection(self):
        self.write_job(HEAD + '  - summarize: {output: "{run}.h5", under: timestep, '
                       'exclude: [smooth, "MPI_*"], time: "0.5s:1s"}\n', one=DEMO)
        self.run_job()
        self.assertEqual(selection_of(Summary(self.out / "one.h5")),
                         ["--time 0.5s:1s --under timestep --exclude smooth --exclude 'MPI_*'"])


class InTheStore(InWorkTree):
    def test_check_and_add_take_a_selection(self):
        write_flat_run(self.tmp / "old", [{"step 1": 1, "step 2": 3}])
        write_flat_run(self.tmp / "new", [{"step 1": 3, "step 2": 1}])
        self.store("add", "old", "--label=a")
        self.store("add", "old", "--label=b", "--rename=step.*=step")
        self.commit("second")
        self.store("add", "new", "--label=a")
        self.store("add", "new", "--label=b", "--rename=step.*=step")
        self.store("check", "--label=a", status=3)
        self.store("check", "--label=a", "--rename=step.*=step")
        self.assertIn("Selection: --rename", self.store("check", "--label=b").stdout)
