"""The timeline by rank, against a model that looks at every tick."""
import json
import random
import re
import shlex
from collections import Counter

import h5py
import numpy as np

from hybrid_runs import HybridRun
from otf2_scripts import WORLD, call, write_run
from support import FIXTURES, Case, Summary

TICK = 1e-3


def cells_of(summary):
    """(rank, thread) -> the region's name, or None, and the percentage of waiting, by step."""
    names, rows = summary.labels("regions"), {}
    for row in summary.rows("rank_timeline"):
        cells = rows.setdefault((row["rank"], row["thread"]), [])
        assert len(cells) == row["first_step"]
        name = names[row["region"]] if row["region"] >= 0 else None
        cells += [(name, row["waiting"])] * row["steps"]
    return rows


def regions_by_tick(script, length):
    found, stack, now = [], [None], 0
    for time, kind, *fields in script:
        found += stack[-1:] * (time - now)
        now = time
        if kind == "Enter":
            stack.append(fields[0])
        elif kind == "Leave":
            stack.pop()
    return found + [None] * (length - now)


def model_regions(scripts):
    """The ticks of a step, and each location's most frequent region among eight samples of it."""
    end = max(script[-1][0] for script in scripts.values() if script)
    step = next(2**n for n in range(64) if end <= 1024 * 2**n)
    rows = {}
    for place, script in scripts.items():
        ticks = regions_by_tick(script, end + step)
        rows[place] = [Counter(ticks[at:at + step:max(1, step // 8)]).most_common(1)[0][0]
                       for at in range(0, end, step)]
    return step, rows


def late_messages(seed, ranks, rounds, longest):
    """Scripts in which random ranks send to others, and each rank's waits as (from, to)."""
    rng = random.Random(seed)
    now, waits = [0] * ranks, [[] for _ in range(ranks)]
    steps = [[] for _ in range(ranks)]

    def spend(rank, name, until, *inside):
        steps[rank].append(call(name, now[rank], until, *inside))
        now[rank] = until

    for _ in range(rounds):
        sender, receiver = rng.sample(range(ranks), 2)
        for rank in (sender, receiver):
            spend(rank, rng.choice("abc"), now[rank] + rng.randrange(longest))
        sent = now[sender]
        spend(sender, "MPI_Send", sent + 1, [(sent, "MpiSend", receiver, WORLD, 0, 8)])
        waits[receiver].append((now[receiver], sent))
        end = max(sent, now[receiver]) + 2
        spend(receiver, "MPI_Recv", end, [(end, "MpiRecv", sender, WORLD, 0, 8)])
    return {(rank, 0): call("main", 0, now[rank] + 1, *steps[rank]) for rank in range(ranks)}, waits


def page_data(path):
    text = re.search(r'id="data">(.*?)</script>', path.read_text(), re.DOTALL)[1]
    return json.loads(text)


def page_table(path, name):
    return {column["name"]: column["values"] for column in page_data(path).get(name, [])}


class TimelineCase(Case):
    def assert_regions(self, summary, scripts):
        step, wanted = model_regions(scripts)
        self.assertAlmostEqual(summary["rank_timeline_axis/step"][0], step * TICK)
        cells = cells_of(summary)
        self.assertEqual(list(cells), sorted(wanted))
        for place, row in cells.items():
            self.assertEqual([name for name, _ in row], wanted[place], place)
        return step

    def report(self, *words, **options):
        self.rankfold("report", *words, "-o", self.tmp / "page.html", "--force", **options)
        return self.tmp / "page.html"


class Model(TimelineCase):
    def test_regions_and_waits_at_any_process_count(self):
        # The second run has many batches of events a rank, so its samples are thinned on the way.
        for seed, ranks, rounds, longest, processes in (
                (1, 5, 30, 9, 2), (2, 3, 6000, 30, 3), (3, 7, 60, 4000, 4)):
            with self.subTest(seed=seed):
                scripts, waits = late_messages(seed, ranks, rounds, longest)
                folder = write_run(self.tmp / f"run{seed}", scripts)
                summary = self.summarize(folder)
                step = self.assert_regions(summary, scripts)
                for (rank, _), row in cells_of(summary).items():
                    waited = np.zeros(len(row) * step)
                    for start, end in waits[rank]:
                        waited[start:end] = 1
                    shares = np.floor(100 * waited.reshape(-1, step).mean(axis=1) + 0.5)
                    self.assertEqual([waiting for _, waiting in row], shares.tolist())
                self.assert_identical(summary, self.summarize(folder, processes=processes))

    def test_each_thread_has_a_row_with_its_own_waits(self):
        run = HybridRun(1, 3, 3, 60)
        folder = write_run(self.tmp / "run", run.scripts, run.teams)
        summary = self.summarize(folder, processes=4)
        step = self.assert_regions(summary, run.scripts)
        for place, row in cells_of(summary).items():
            wanted = sum(ticks for (kind, *where, _), ticks in run.waits.items()
                         if tuple(where) == place
                         and not kind.startswith(("omp_fork", "omp_management", "omp_idle")))
            got = sum(waiting for _, waiting in row) * step / 100
            self.assertGreater(wanted, 0)
            self.assertAlmostEqual(got, wanted, delta=0.02 * wanted)

    def test_a_gpu_stream_has_a_row_and_stays_out_of_the_sums_of_threads(self):
        events = [{"ph": "X", "cat": "cuda_runtime", "name": "cudaDeviceSynchronize", "pid": 9,
                   "tid": 9, "ts": 0, "dur": 1000},
                  {"ph": "X", "cat": "kernel", "name": "gemm", "pid": 0, "tid": 7, "ts": 500,
                   "dur": 500, "args": {"device": 0, "stream": 7}}]
        (self.tmp / "gpu.json").write_text(json.dumps({"schemaVersion": 1, "traceEvents": events}))
        summary = self.summarize("gpu.json")
        self.assertEqual(list(summary["timeline/name"]), ["cudaDeviceSynchronize"])
        _, stream = cells_of(summary).values()
        self.assertEqual([stream[0], stream[-2]], [(None, 0), ("gemm", 0)])
        self.assertEqual(page_table(self.report("run.h5"), "rank_timeline")["is_gpu"], [0, 1])

    def test_times_are_those_of_the_aligned_clocks(self):
        scripts, _ = late_messages(4, 2, 80, 9)
        scripts[1, 0] = [(time + 5000, *rest) for time, *rest in scripts[1, 0]]
        folder = write_run(self.tmp / "run", scripts)
        summary = self.summarize(folder)
        self.assertEqual(summary["clocks/method"][0], "shifted")
        for row in cells_of(summary).values():
            self.assertGreater(sum(name is not None for name, _ in row), 0.9 * len(row))
        [command] = page_table(self.report("run.h5"), "rank_timeline_facts")["command"]
        self.assertEqual(command, "rankfold convert run --to perfetto --clocks auto")

    def test_correcting_the_overhead_keeps_the_times_of_the_trace(self):
        scripts, _ = late_messages(5, 3, 40, 50)
        folder = write_run(self.tmp / "run", scripts)
        self.assert_regions(self.summarize(folder, "--overhead", "1ms"), scripts)


class Budget(TimelineCase):
    def rows_of(self, ranks, threads):
        scripts = {(rank, thread): call("work", 0, 3000 + rank)
                   for rank in range(ranks) for thread in range(threads)}
        folder = write_run(self.tmp / "run", scripts)
        summary = self.summarize(folder)
        self.assert_identical(summary, self.summarize(folder, processes=3))
        rows = cells_of(summary)
        self.assertLessEqual(sum(map(len, rows.values())), 2**18)
        return list(rows)

    def test_threads_give_way_before_ranks(self):
        self.assertEqual(self.rows_of(100, 7),
                         [(rank, thread) for rank in range(100) for thread in range(5)])

    def test_too_many_ranks_are_thinned_evenly_but_not_by_a_stride(self):
        ranks = [rank for rank, _ in self.rows_of(1024, 1)]
        self.assertEqual([rank // 2 for rank in ranks], list(range(512)))
        self.assertEqual({rank % 2 for rank in ranks}, {0, 1})


class Stored(TimelineCase):
    def setUp(self):
        super().setUp()
        self.scripts, _ = late_messages(6, 4, 40, 9)
        self.run_folder = write_run(self.tmp / "it's a run", self.scripts)
        self.summary = self.summarize(self.run_folder)

    def test_a_new_analysis_and_its_page_keep_it(self):
        again = self.summarize("run.h5", "--clusters", "2", output="again.h5", processes=2)
        self.assertEqual(cells_of(again), cells_of(self.summary))
        wanted = page_table(self.report(self.run_folder), "rank_timeline")
        self.assertEqual(wanted["rank"], [0, 1, 2, 3])
        self.assertEqual(page_table(self.report("run.h5", processes=3), "rank_timeline"), wanted)

    def test_the_command_has_a_directory_only_on_request(self):
        for words, wanted in (([], "it's a run"), (["--include-private"], str(self.run_folder))):
            page = self.report("run.h5", *words, processes=2)
            [command] = page_table(page, "rank_timeline_facts")["command"]
            self.assertEqual(shlex.split(command)[2], wanted)

    def test_a_selection_shows_its_part_or_nothing(self):
        whole = cells_of(self.summary)
        self.rankfold("convert", self.run_folder, "--to", "summary", "--ranks", "1,3",
                      "-o", "two.h5")
        part = Summary(self.tmp / "two.h5")
        self.assert_regions(part, {place: self.scripts[place] for place in [(1, 0), (3, 0)]})
        window = self.summarize(self.run_folder, "--time", "20ms:70ms", output="part.h5")
        for place, row in cells_of(window).items():
            self.assertEqual(row, [(None, 0)] * 20 + whole[place][20:70])
        for words in (["run.h5", "--ranks", "1"], ["run.h5", "--exclude", "a"],
                      [self.run_folder, "--under", "b"], [self.run_folder, "--no-waits"]):
            self.assertEqual(page_table(self.report(*words), "rank_timeline"), {}, words)

    def test_an_old_summary_has_none(self):
        page = self.report(FIXTURES / "version-1/summary.h5")
        self.assertIn("timeline", page_data(page))
        self.assertNotIn("rank_timeline", page_data(page))

    def test_impossible_values_are_refused(self):
        for dataset, value in (("rank_timeline/steps", 5000), ("rank_timeline/region", 99),
                               ("rank_timeline/first_step", -1), ("rank_timeline_axis/steps", 0)):
            (self.tmp / "bad.h5").write_bytes((self.tmp / "run.h5").read_bytes())
            with h5py.File(self.tmp / "bad.h5", "r+") as file:
                del file[dataset].attrs["checksums"]
                file[dataset][0] = value
            done = self.rankfold("report", "bad.h5", "-o", "bad.html", status=1)
            self.assertIn("rank_timeline", done.stderr)
