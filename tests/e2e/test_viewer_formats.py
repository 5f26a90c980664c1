"""The folded, pprof, speedscope, callgrind and hatchet writers, through other people's readers."""
import codecs
import gzip
import json
import re
import subprocess
from collections import Counter
from pathlib import Path

from sample_answers import SampleCase, read_folded
from hatchet_files import read_json
from support import DEMO, FIXTURES, expected_timings

PPROF_SCHEMA = Path("/usr/share/gocode/src/github.com/google/pprof/proto/profile.proto")
ESTIMATED = FIXTURES / "profile-callpath-depth2-8r"
RUNS = [DEMO, FIXTURES / "perf-script-variants/two-events.txt", FIXTURES / "profile-odd-names-2r",
        FIXTURES / "profile-sampling-2r"]
NAMELESS = "[unknown]"
FORMATS = ["folded", "pprof", "speedscope", "callgrind", "hatchet"]


def own_seconds(summary):
    """Path -> exclusive time over all locations, without what repeats other time."""
    paths, sums = [], Counter()
    for node, row in enumerate(summary.rows("tree")):
        above = paths[row["parent"]] if row["parent"] >= 0 else ()
        paths.append((*above, row["name"] or NAMELESS))
        sums[paths[node]] += summary["tree/exclusive_sum"][0][node] * row["additive"]
    return +sums


def decode_pprof(path):
    """The message as nested dicts of lists, from what protoc prints."""
    text = subprocess.run(["protoc", "--decode=perftools.profiles.Profile",
                           f"-I{PPROF_SCHEMA.parent}",
                           PPROF_SCHEMA], input=gzip.decompress(path.read_bytes()),
                          capture_output=True, check=True).stdout.decode()
    stack = [{}]
    for line in map(str.strip, text.splitlines()):
        key, _, value = line.partition(": ")
        if value.startswith('"'):
            stack[-1].setdefault(key, []).append(codecs.escape_decode(value[1:-1])[0].decode())
        elif value:
            stack[-1].setdefault(key, []).append(json.loads(value))
        elif line == "}":
            stack.pop()
        else:
            stack[-1].setdefault(line.split()[0], []).append({})
            stack.append(stack[-1][line.split()[0]][-1])
    return stack[0]


def pprof_seconds(profile):
    strings = profile["string_table"]
    functions = {f["id"][0]: strings[f["name"][0]] for f in profile["function"]}
    names = {at["id"][0]: functions[at["line"][0]["function_id"][0]] for at in profile["location"]}
    sums = Counter()
    for sample in profile["sample"]:
        sums[tuple(names[at]
                   for at in reversed(sample["location_id"]))] += sample["value"][0] * 1e-9
    return +sums


def speedscope_seconds(document, profile):
    sums = Counter()
    for stack, weight in zip(profile["samples"], profile["weights"], strict=True):
        sums[tuple(document["shared"]["frames"][frame]["name"] for frame in stack)] += weight
    return sums


def callgrind_seconds(path, inclusive):
    done = subprocess.run(["callgrind_annotate", "--auto=no", "--threshold=100", "--show-percs=no",
                           "--show=time", f"--inclusive={inclusive}", path],
                          capture_output=True, text=True, check=True)
    sums = Counter()
    for cost, name in re.findall(r"^ *([\d,]+) +[^:\n]+:(.*) \[.*\]$", done.stdout, re.MULTILINE):
        sums[name] += int(cost.replace(",", "")) * 1e-9
    return +sums, done.stderr


class Writers(SampleCase):
    def test_every_format_has_the_summarys_times(self):
        for run in RUNS:
            summary = self.summarize(run)
            wanted = own_seconds(summary)
            for check in [self.check_folded, self.check_pprof, self.check_speedscope,
                          self.check_callgrind, self.check_hatchet]:
                with self.subTest(run.name, check=check.__name__):
                    check(summary.path, wanted)

    def check_folded(self, source, wanted):
        got = read_folded(self.convert(source, to="folded"))
        self.assert_close({stack.replace("io_worker", "io worker"): ns * 1e-9 for stack,
                           ns in got.items()},
                          {";".join(name.replace(";", ":") for name in path): seconds
                           for path, seconds in wanted.items()})
        self.assertEqual(list(got), sorted(got))

    def check_pprof(self, source, wanted):
        profile = decode_pprof(self.convert(source, to="pprof"))
        self.assert_close(pprof_seconds(profile), wanted)
        strings = profile["string_table"]
        self.assertEqual(strings[0], "")
        self.assertEqual(strings[profile["default_sample_type"][0]], "time")
        self.assertEqual(strings[profile["sample_type"][0]["unit"][0]], "nanoseconds")

    def check_speedscope(self, source, wanted):
        document = json.loads(self.convert(source, to="speedscope").read_text())
        self.assert_close(speedscope_seconds(document, document["profiles"][0]), wanted)
        parts = [speedscope_seconds(document, profile) for profile in document["profiles"]
                 if ", rank " in profile["name"]]
        self.assert_close(sum(parts, Counter()), wanted)

    def check_callgrind(self, source, wanted):
        got, complaints = callgrind_seconds(self.convert(source, to="callgrind"), "no")
        self.assertEqual(complaints, "")
        self.assert_close(got, sum((Counter({path[-1]: own}) for path, own in wanted.items()),
                                   Counter()),
                          1e-7)

    def check_hatchet(self, source, wanted):
        got = Counter()
        for (_, _, path), row in read_json(self.convert(source, to="hatchet")).items():
            got += Counter({path: row["time"]})
        self.assert_close(got, wanted)

    def test_calls_cost_what_lies_below_them_even_if_they_were_not_counted(self):
        (self.tmp / "perf.txt").write_text("".join(
            f"app 7 1.0: {period:10} cpu-clock: \n" + "".join(f"\t10 {name} (/app)\n"
                                                              for name in stack) + "\n"
            for period, stack in [(1000, "cba"), (200, "ca"), (30, "ba")]))
        got, _ = callgrind_seconds(self.convert("perf.txt", to="callgrind"), "yes")
        self.assert_close(got, {"app": 1230e-9, "a": 1230e-9, "b": 1030e-9, "c": 1200e-9}, 0)

    def test_an_estimated_tree_stays_marked(self):
        for run, is_marked in [(ESTIMATED, True), (FIXTURES / "profile-threads-4r", False)]:
            for name in FORMATS:
                content = self.convert(run, to=name).read_bytes()
                content = gzip.decompress(content) if name == "pprof" else content
                self.assertEqual(b"estimated" in content, is_marked, name)
        summary = self.summarize(self.convert(ESTIMATED, to="folded"))
        self.assertEqual(summary.attrs["tree_kind"], "estimated")
        self.assertEqual(summary["tree/name"][0], ".TAU application")

    def test_chosen_ranks_and_another_metric(self):
        profile = decode_pprof(self.convert(ESTIMATED, "--ranks", "0,5", to="pprof"))
        got, wanted = Counter(), Counter()
        for sample in profile["sample"]:
            rank = int(profile["string_table"][sample["label"][0]["str"][0]])
            got[rank] += sample["value"][0] * 1e-9
        for (rank, _, _), (_, _, exclusive) in expected_timings(ESTIMATED / "expected.tsv").items():
            wanted[rank] += exclusive * (rank in (0, 5))
        self.assert_close(got, +wanted, 1e-6)

        variants = FIXTURES / "perf-script-variants"
        self.assert_folds_like_the_reference(variants / "two-events.expected.folded",
                                             variants / "two-events.txt", "--metric",
                                             "period:page-faults")
        done = self.rankfold("convert", DEMO, "--to", "folded", "--metric", "x", "-o", "x",
                             status=2)
        self.assertIn("choose from time", done.stderr)

    def test_many_locations_are_only_summed(self):
        for rank in range(65):
            (self.tmp / f"run.{rank}.folded").write_text("a;b 2\n")
        profile = decode_pprof(self.convert(*self.tmp.glob("run.*"), to="pprof"))
        self.assertEqual(profile["sample"], [{"location_id": [2, 1], "value": [130]}])

    def test_any_number_of_processes_writes_the_same_bytes(self):
        for name in ["pprof", "speedscope", "hatchet"]:
            alone = self.convert(DEMO, to=name).read_bytes()
            self.assertEqual(self.convert(DEMO, to=name, processes=3).read_bytes(), alone)
