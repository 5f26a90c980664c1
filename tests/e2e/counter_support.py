"""What the tests of counter formats share with the checks of the reference corpus."""
import json
import math
import re

from support import Case

PROGRAM = "[program]"


def values(summary, column="inclusive", group="regions"):
    """(rank, thread, label, metric) -> value, for those that were measured."""
    return {
        (*key, name): cells[0]
        for metric, name in enumerate(summary["metrics/name"])
        for key, cells in summary.entries(group, (column,), metric).items()
        if not math.isnan(cells[0])
    }


def of_program(summary, rank=0, thread=0):
    return {key[3]: value for key, value in values(summary).items()
            if key[:3] == (rank, thread, PROGRAM)}


def metadata(summary, key):
    """Location, or -1 for all -> value."""
    return {row["location"]: row["value"] for row in summary.rows("metadata") if row["key"] == key}


class CounterCase(Case):
    def write(self, name, text):
        path = self.tmp / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def check_likwid(self, path, answers):
        """Every cell is there under its own name, and there is nothing else but `time`."""
        summary = self.summarize(path)
        got = values(summary)
        calls = summary.entries("regions", ("calls",))
        rows = [row for row in answers if row["file"] == path.name and "STAT" not in row["table"]
                and row["value"] != "-"]
        self.assertTrue(rows)
        cpus = sorted({int(row["column"].split()[1]) for row in rows if " " in row["column"]})
        for row in rows:
            where = ((0, cpus.index(int(row["column"].split()[1]))) if cpus
                     else (int(row["column"].split(":")[1]), 0))
            where += (PROGRAM if row["region"] == "-" else row["region"],)
            if row["name"] in ("call count", "Region calls"):
                self.assertEqual(calls[where], (float(row["value"]),), row)
                continue
            name = "time" if row["name"] == "RDTSC Runtime [s]" else row["name"]
            group = re.sub("^Custom$", "Group 3", row["group"])
            names = [name, f"{name}:{row['counter']}", f"{name} ({group})"]
            found = [got.pop((*where, name)) for name in names if (*where, name) in got]
            self.assertEqual(found, [float(row["value"])], row)
        self.assertLessEqual({key[3] for key in got}, {"time"})
        self.assertEqual(summary.attrs["complete"], 1)

    def bins(self, path, row, **options):
        """The table of `cluster` for the settings in a row of Perun's answers."""
        words = ["--strategy", row["strategy"].replace("_", "-")]
        if row["strategy"] == "sliding_window":
            for column in ("width", "width_measure", "height", "height_measure"):
                words += ["--" + column.replace("_", "-"), row[column]]
        done = self.rankfold("cluster", path, *words, "--format", "json", **options)
        return json.loads(done.stdout)
