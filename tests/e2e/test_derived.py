"""Derived metrics, and the views of callers, callees and hosts, against a naive model."""
import json
import math
import random
import re
from collections import defaultdict

from made_runs import write_flat_run
from support import DEMO, Case
from test_report import Page

INS, CYC, ODD = "PAPI_TOT_INS", "PAPI_TOT_CYC", 'odd, "name"+1'
CALLS = "calls"


def write_run(folder, run, metrics, hosts=None):
    """`run` maps (rank, thread) to a dict from a path to its calls and exclusive values."""
    for number, metric in enumerate(metrics):
        directory = folder / f"MULTI__{number}"
        directory.mkdir(parents=True)
        for (rank, thread), paths in run.items():
            rows = defaultdict(lambda: [0, 0, 0])
            for path, own in paths.items():
                below = sum(cell[metric] for other, cell in paths.items()
                            if other[:len(path)] == path)
                for name in {" => ".join(path), path[-1]}:
                    is_nested = name == path[-1] and name in path[:-1]
                    for i, value in enumerate((own[CALLS], own[metric], 0 if is_nested else below)):
                        rows[name][i] += value
            metadata = hosts and ("<metadata><attribute><name>Hostname</name>"
                                  f"<value>{hosts[rank]}</value></attribute></metadata>")
            lines = [f"{len(rows)} templated_functions_MULTI_{metric}",
                     f"# Name Calls Subrs Excl Incl ProfileCalls # {metadata or ''}"]
            lines += [f'"{name}" {calls} 0 {exclusive} {inclusive} 0 '
                      f'GROUP="{"TAU_CALLPATH|" * ("=>" in name)}TAU_USER" '
                      for name, (calls, exclusive, inclusive) in rows.items()]
            text = "\n".join([*lines, "0 aggregates\n"])
            (directory / f"profile.{rank}.0.{thread}").write_text(text)
    return folder


def random_run(seed, metrics, ranks=5):
    generator = random.Random(seed)
    paths = [("main",)]
    while len(paths) < 25:
        path = (*generator.choice(paths), generator.choice("abcde"))
        paths += [path] * (path not in paths)
    run = {}
    for location in ((rank, thread) for rank in range(ranks) for thread in range(1 + rank % 3)):
        own = run[location] = {}
        for path in paths:
            if len(path) == 1 or (path[:-1] in own and generator.random() < 0.85):
                own[path] = {name: generator.randrange(1, 10 ** generator.randrange(2, 6))
                             for name in (CALLS, *metrics)}
    return run


def total(run, metric, fits=lambda location, path: True):
    return sum(cell[metric] for location, paths in run.items() for path, cell in paths.items()
               if fits(location, path))


def ipc(run, fits=lambda location, path: True):
    cycles = total(run, CYC, fits)
    return total(run, INS, fits) / cycles if cycles else None


def column(rows, name, key="name"):
    return {row[key]: row[name] for row in rows}


class Derived(Case):
    METRICS = (INS, CYC, "A_FIRST")
    DERIVE = ("--derive", f"q={INS}/{CYC}")

    def setUp(self):
        super().setUp()
        self.run_values = random_run(1, self.METRICS)
        self.folder = write_run(self.tmp / "run", self.run_values, self.METRICS,
                                ["n0", "n1", "n0", "n0", "n1"])

    def view(self, view, *words, source=None):
        return self.show(source or self.folder, *self.DERIVE, "--metric", "q", "--view", view,
                         *words)

    def test_regions_and_ranks_have_ratios_of_sums(self):
        run = self.run_values
        for view in ("flat", "methods"):
            self.assert_close(
                {row["name"]: (row["exclusive"], row["inclusive"]) for row in self.view(view)},
                {name: (ipc(run, lambda _, path: path[-1] == name),
                        ipc(run, lambda _, path: name in path)) for name in ("main", *"abcde")})
        for row in self.view("flat"):
            ranks = {rank: ipc(run, lambda at, path: at[0] == rank and path[-1] == row["name"])
                     for rank in range(5)}
            top = max(ranks, key=lambda rank: ranks[rank] or 0)
            self.assertEqual(row["top_rank"], top)
            self.assertAlmostEqual(row["rank_max"], ranks[top])
            self.assertAlmostEqual(row["rank_mean"], row["exclusive"])
            self.assertIsNone(row["percent"])

    def test_paths_locations_and_hosts_have_ratios_of_sums(self):
        run = self.run_values
        paths = {path for own in run.values() for path in own}
        self.assert_close(
            column(self.view("tree"), "inclusive", "path"),
            {" => ".join(top): ipc(run, lambda _, path: path[:len(top)] == top) for top in paths})
        self.assert_close(
            {(row["rank"], row["thread"]): row["exclusive"] for row in self.view("locations")},
            {location: ipc(run, lambda at, _: at == location) for location in run})
        self.assert_close(column(self.view("hosts"), "exclusive", "host"),
                          {"n0": ipc(run, lambda at, _: at[0] in (0, 2, 3)),
                           "n1": ipc(run, lambda at, _: at[0] in (1, 4))})

    def test_the_remainder_and_the_total_are_ratios_of_sums(self):
        *kept, others = self.view("flat", "--top", 2)
        names = [row["name"] for row in kept]
        self.assertAlmostEqual(others["exclusive"],
                               ipc(self.run_values, lambda _, path: path[-1] not in names))
        screen = self.rankfold("show", self.folder, *self.DERIVE).stdout
        stated = re.search(rf"Derived: q = {INS} / {CYC}, which is ([\d.]+)", screen)
        self.assertAlmostEqual(float(stated[1]), ipc(self.run_values), delta=0.01)

    def test_a_summary_keeps_the_formula_through_later_selections(self):
        first = self.summarize(self.folder, *self.DERIVE, "--derive", "A=q*2", output="one.h5")
        for processes in (2, 3):
            self.assert_identical(first, self.summarize(self.folder, *self.DERIVE, "--derive",
                                                        "A=q*2", processes=processes))
        self.assert_identical(first, self.summarize("one.h5"), ignore=["inputs"])
        self.assertEqual(self.show("one.h5", "--metric", "q", "--top", 3),
                         self.view("flat", "--top", 3))
        merged = self.show("one.h5", "--rename", "^[ab]$=ab", "--ranks", "1-2", "--metric", "A")
        self.assertAlmostEqual(
            column(merged, "exclusive")["ab"],
            2 * ipc(self.run_values, lambda at, path: at[0] in (1, 2) and path[-1] in ("a", "b")))

    def test_random_expressions_agree_with_python(self):
        generator = random.Random(2)

        def expression(depth):
            if depth == 0:
                return generator.choice([*self.METRICS, CALLS, "2", "0.5", "1e3", f"-{INS}"])
            text = f"{expression(depth - 1)}{generator.choice('+-*/')}{expression(depth // 2)}"
            return f"({text})" if generator.random() < 0.4 else text

        texts = {f"m{i}": f"{CYC}{generator.choice('+-*/')}{expression(3)}" for i in range(40)}
        rows = self.show(self.folder, *(f"--derive={name}={text}" for name, text in texts.items()),
                         "--metric", ",".join(texts))
        for row in rows:
            sums = {name: total(self.run_values, name, lambda _, path: path[-1] == row["name"])
                    for name in (*self.METRICS, CALLS)}
            for name, text in texts.items():
                try:
                    self.assertTrue(math.isclose(row[f"exclusive:{name}"], eval(text, {}, sums),
                                                 rel_tol=1e-9, abs_tol=1e-6), text)
                except ZeroDivisionError:
                    self.assertIsNone(row[f"exclusive:{name}"], text)

    def test_only_a_linear_expression_is_a_sum(self):
        texts = {"a": f"2*({INS}+{CYC})/3", "b": f"-{INS}", "c": f"{INS}+1", "d": f"{INS}*{CYC}",
                 "e": f"1/{INS}", "f": "a-b", "g": f"{INS}+calls"}
        summary = self.summarize(self.folder, *(f"--derive={n}={t}" for n, t in texts.items()))
        sums = summary["metrics/name"][summary["metrics/aggregation"] == "sum"]
        self.assertEqual(set(sums) & set(texts), set("abf"))
        shares = column(self.show("run.h5", "--metric", "a"), "percent")
        self.assertAlmostEqual(sum(shares.values()), 100)

    def test_division_by_zero_is_unknown(self):
        rows = self.show(self.folder, "--derive", f"z=1/(1/({INS}-{INS}))", "--metric", "z")
        self.assertEqual({row[name] for row in rows for name in ("exclusive", "rank_max")}, {None})

    def test_a_bad_definition_names_its_cause(self):
        for definition, cause in [
                ("q", "NAME=EXPRESSION"), ("=1", "NAME=EXPRESSION"), ("q=", "missing at the end"),
                (f"q=({INS}", "')' is missing"), (f"q={INS})", "'(' is missing"),
                (f"q={INS}^2", "at '^2'"), (f"q={INS}**2", "at '*2'"), ("q=3", "names no metric"),
                ('q="a', "closing quote"), ("q=nope", "no metric 'nope'"), ("q=q", "no metric 'q'"),
                (f"{CYC}={INS}", "choose another"), (f"time={INS}", "choose another"),
                ("q=" + "+".join([INS] * 200), "at most")]:
            with self.subTest(definition[:30]):
                done = self.rankfold("show", self.folder, "--derive", definition, status=2)
                self.assertIn(cause, done.stderr)

    def test_odd_names_can_be_used_and_listed(self):
        metrics = (ODD, "cache-misses:u", "cache-references:u")
        run = random_run(3, metrics, ranks=1)
        folder = write_run(self.tmp / "odd", run, metrics)
        rows = self.show(folder, "--derive", 'x,y=cache-misses:u-"odd, ""name""+1"', "--metric",
                         f"{ODD},x,y,cache_miss_rate", "--sort", "exclusive:x,y")
        wanted = {}
        for name in column(rows, "name"):
            odd, misses, references = (total(run, metric, lambda _, path: path[-1] == name)
                                       for metric in metrics)
            wanted[name] = (odd, misses - odd, misses / references)
        self.assert_close({row["name"]: (row["exclusive"], row["exclusive:x,y"],
                                         row["exclusive:cache_miss_rate"]) for row in rows}, wanted)
        self.assertEqual([row["name"] for row in rows], sorted(wanted, key=lambda n: -wanted[n][1]))

    def test_usual_metrics_are_offered_and_cycles_come_first(self):
        summary = self.summarize(self.folder)
        self.assertEqual(list(summary["metrics/name"]), [CYC, "A_FIRST", INS])
        stated = re.search(r"From the counters: IPC ([\d.]+)\. ", summary.stdout)
        self.assertAlmostEqual(float(stated[1]), ipc(self.run_values), delta=0.01)
        self.assertEqual(self.show("run.h5", "--metric", "ipc"), self.view("flat"))
        self.assertIn("IPC", self.rankfold("show", "run.h5", "--metric", "FLOP/s", status=2).stderr)

    def test_diff_compares_ratios_of_sums(self):
        other = random_run(4, self.METRICS)
        write_run(self.tmp / "other", other, self.METRICS)
        done = self.rankfold("diff", "run", "other", *self.DERIVE, "--metric", "q", "--format",
                             "json")
        row = next(row for row in json.loads(done.stdout) if row["name"] == "a")
        self.assertAlmostEqual(row["before"], ipc(self.run_values, lambda _, path: path[-1] == "a"))
        self.assertAlmostEqual(row["after"], ipc(other, lambda _, path: path[-1] == "a"))

    def test_the_heat_map_has_each_ranks_ratio_of_sums(self):
        self.rankfold("report", "run", *self.DERIVE, "-o", "page.html", processes=2)
        page = Page(self.tmp / "page.html")
        metrics, ranks = page["metrics"]["name"], page["heat_columns"]["rank"]
        regions = [page["names"]["name"][region] for region in page["regions"]["region"][:6]]
        self.assertEqual(sorted(ranks), list(range(5)))
        for place, rank in enumerate(ranks):
            first = (place * len(metrics) + metrics.index("q")) * len(regions)
            for region, value in zip(regions, page["heat"][first:]):
                wanted = ipc(self.run_values, lambda at, path: (at[0], path[-1]) == (rank, region))
                self.assertTrue(value == wanted or math.isclose(value, wanted, rel_tol=0.01))

    def test_a_job_takes_several_definitions(self):
        step = {"output": "{run}.h5", "derive": [self.DERIVE[1], "half=q/2"]}
        job = {"inputs": ["run"], "output": "out", "steps": [{"summarize": step}]}
        (self.tmp / "job.yml").write_text(json.dumps(job))
        self.rankfold("run", "job.yml")
        rows = self.show("out/run.h5", "--metric", "half")
        self.assertAlmostEqual(column(rows, "exclusive")["a"],
                               ipc(self.run_values, lambda _, path: path[-1] == "a") / 2)


class Neighbours(Case):
    def test_callers_and_callees_count_recursion_once(self):
        for seed in range(3):
            run = random_run(seed, [CYC])
            self.summarize(write_run(self.tmp / f"run{seed}", run, [CYC]))
            edges = {path[-2:] for own in run.values() for path in own if len(path) > 1}
            for region in "abc":
                callers, callees = (self.show("run.h5", "--view", view, "--region", region)
                                    for view in ("callers", "callees"))
                self.assertEqual(
                    {row["name"]: (row["calls"], row["inclusive"]) for row in callers},
                    {caller: (total(run, CALLS, lambda _, path: path[-2:] == (caller, region)),
                              total(run, CYC, lambda _, path: region in path
                                    and path[path.index(region) - 1] == caller))
                     for caller, callee in edges if callee == region})
                self.assertEqual(
                    {row["name"]: (row["exclusive"], row["inclusive"]) for row in callees},
                    {callee: (total(run, CYC, lambda _, path: path[-2:] == (region, callee)),
                              total(run, CYC, lambda _, path: callee != region
                                    and (region, callee) in zip(path, path[1:])))
                     for caller, callee in edges if caller == region})

    def test_what_is_missing_is_named(self):
        flat = write_flat_run(self.tmp / "flat", [{"a": 1}])
        for words, status, cause in [
                ((flat, "--view", "callers", "--region", "a"), 1, "flat profile"),
                ((flat, "--view", "hosts"), 1, "names of hosts"),
                ((DEMO, "--view", "callees"), 2, "needs a --region"),
                ((DEMO, "--region", "smooth"), 2, "--view callers"),
                ((DEMO, "--view", "callers", "--region", "smoth"), 1, "did you mean 'smooth'")]:
            self.assertIn(cause, self.rankfold("show", *words, status=status).stderr)


class Hosts(Case):
    def test_a_slow_host_comes_first_although_all_take_equally_long(self):
        hosts = ["a", "a", "b", "slow", "b", "slow", "slow"]
        run = {}
        for rank, host in enumerate(hosts):
            work = 6_000_000 + (rank - 3) * 300_000 if host == "slow" else 4_000_000
            run[rank, 0] = {("main",): {CALLS: 1, "TIME": work},
                            ("main", "MPI_Barrier()"): {CALLS: 1, "TIME": 8_000_000 - work}}
        self.summarize(write_run(self.tmp / "run", run, ["TIME"], hosts))
        rows = self.show("run.h5", "--view", "hosts")
        self.assertEqual([(row["host"], row["ranks"], row["top_rank"]) for row in rows],
                         [("slow", "3,5-6", 6), ("a", "0-1", 0), ("b", "2,4", 2)])
        self.assert_close(
            {row["host"]: (row["work"], row["relative"], row["mpi"], row["exclusive"])
             for row in rows},
            {"slow": (6.5, 1.625, 1.5, 24), "a": (4, 1, 4, 16), "b": (4, 1, 4, 16)})
        for source, processes in (("run", 3), ("run.h5", 2)):
            self.assertEqual(self.show(source, "--view", "hosts", processes=processes), rows)
