"""Compares summaries of sampled runs with the answers of perf, OProfile and FlameGraph."""
import re
from collections import Counter
from pathlib import Path

from support import Case, read_answers


def values(summary, metric="samples", group="regions", column="exclusive"):
    """(location, row) -> value, where it is above 0."""
    data = summary[f"{group}/values/{column}"][list(summary["metrics/name"]).index(metric)]
    places = zip(summary[f"{group}/values/location"], summary[f"{group}/values/index"])
    return {place: value for place, value in zip(places, data) if value > 0}


def by_name(summary, metric="samples"):
    sums = Counter()
    for (_, region), value in values(summary, metric).items():
        sums[summary["regions/name"][region]] += value
    return sums


def settings(summary, key):
    """The value of that key for each location, or "-"."""
    found = {row["location"]: row["value"] for row in summary.rows("metadata") if row["key"] == key}
    return [found.get(location, found.get(-1, "-")) for location in summary["locations/row"]]


def read_folded(path):
    stacks = Counter()
    for line in Path(path).read_text().splitlines():
        stack, _, weight = line.rpartition(" ")
        stacks[stack] += float(weight)
    return stacks


def as_the_reference_has_it(stacks):
    """Repeats the faults of stackcollapse-perf.pl, which cuts names and drops frames."""
    result = Counter()
    for stack, weight in stacks.items():
        command, *names = stack.split(";")
        frames = [re.sub(r"_\d+$", "", command)]
        for name in names:
            if name.startswith("("):
                continue
            name = name.replace('"', "").replace("'", "").removesuffix("->").partition("(")[0]
            if command.startswith("java") and "/" in name:
                name = name.removeprefix("L")
            frames.append(name)
        result[";".join(frames)] += weight
    return result


class SampleCase(Case):
    def convert(self, *words, to, **options):
        self.rankfold("convert", *words, "--to", to, "-o", f"out.{to}", "--force", **options)
        return self.tmp / f"out.{to}"

    def assert_folds_like_the_reference(self, answers, *words):
        folded = read_folded(self.convert(*words, to="folded"))
        self.assertTrue(folded)
        self.assertEqual(as_the_reference_has_it(folded), read_folded(answers))

    def assert_counts_match_opreport(self, folder):
        answers = read_answers(folder / "expected-counts.tsv")
        self.assertTrue(answers)
        for name in sorted({row["file"] for row in answers}):
            summary = self.summarize(folder / name, "--strict")
            metrics = list(summary["metrics/name"])
            got, wanted = Counter(), Counter()
            for row in answers:
                if row["file"] == name:
                    metric = metrics[int(row["class"][1:]) if len(metrics) > 1 else 0]
                    key = (row[column] for column in ("pid", "tid", "binary", "module", "symbol"))
                    wanted[(metric, *key)] += int(row["samples"])
            owners = list(zip(*(settings(summary, key) for key in ("pid", "tid", "application"))))
            for metric in metrics:
                for (location, region), value in values(summary, metric).items():
                    got[(metric, *owners[location], summary["regions/module"][region],
                         summary["regions/name"][region])] = value
            self.assertEqual(got, wanted, name)
            self.assertEqual(summary["samples/samples"].sum(), sum(wanted.values()), name)
