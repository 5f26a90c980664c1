"""Runs the program under test and reads its summaries."""
import atexit
import csv
import gzip
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures"
DEMO = ROOT / "jobs/demo/trace-8r"
RANKFOLD = Path(os.environ.get("RANKFOLD", ROOT / "build/rankfold")).resolve()


def read_mpi_settings():
    lines = (ROOT / "scripts/local-mpi.env").read_text().splitlines()
    return dict(line.split("=", 1) for line in lines if line and not line.startswith("#"))


# An mpirun that ends removes the session directory that another is just about to use.
MPI_SESSIONS = tempfile.mkdtemp(prefix="rankfold-mpi-")
atexit.register(shutil.rmtree, MPI_SESSIONS, ignore_errors=True)

ENVIRONMENT = os.environ | read_mpi_settings() | {"OMPI_MCA_orte_tmpdir_base": MPI_SESSIONS}

# The leak check does not work in a process that strace follows.
NO_LEAK_CHECK = {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"}
WITHOUT_LEAK_CHECK = ENVIRONMENT | NO_LEAK_CHECK


def command_line(words, processes=1):
    # Open MPI leaks, and telling its leaks from ours takes seconds. Runs alone are still checked.
    no_leak_check = "ASAN_OPTIONS=" + NO_LEAK_CHECK["ASAN_OPTIONS"]
    launcher = []
    if processes > 1:
        session = tempfile.mkdtemp(dir=MPI_SESSIONS)
        launcher = ["env", no_leak_check, f"OMPI_MCA_orte_tmpdir_base={session}",
                    f"PRTE_MCA_prte_tmpdir_base={session}", "mpirun", "-n", str(processes)]
    return [*launcher, str(RANKFOLD), *map(str, words)]


def read_answers(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def expected_timings(path, label="region"):
    """(rank, thread, name or path) -> (calls, inclusive, exclusive), from an expected*.tsv."""
    return {
        (int(row["rank"]), int(row["thread"]), row[label].strip()):
            tuple(float(row[column]) for column in ("calls", "inclusive_s", "exclusive_s"))
        for row in read_answers(path) if float(row["calls"])
    }


class Summary:
    """A summary file in memory: summary["tree/name"] is an array, summary.attrs a dict."""

    def __init__(self, path):
        self.path = path
        self.datasets = {}
        with h5py.File(path) as file:
            self.attrs = dict(file.attrs)
            file.visititems(self._load)

    def _load(self, name, item):
        if isinstance(item, h5py.Dataset):
            self.datasets[name] = item.asstr()[:] if item.dtype == object else item[:]

    def __getitem__(self, name):
        return self.datasets[name]

    def rows(self, group):
        """The group's one-dimensional columns as a dict for each row."""
        count = len(self[f"{group}/row"])
        columns = {
            name.rpartition("/")[2]: data for name, data in self.datasets.items()
            if name.rpartition("/")[0] == group and data.shape == (count,)
            and name.rpartition("/")[2] not in ("metric", "ptr", "indptr")
        }
        return [{name: data[row] for name, data in columns.items()} for row in range(count)]

    def labels(self, group):
        """Region names, or for the tree whole paths."""
        names = list(self[f"{group}/name"])
        for node, parent in enumerate(self["tree/parent"] if group == "tree" else []):
            if parent >= 0:
                names[node] = f"{names[parent]} => {names[node]}"
        return [name.strip() for name in names]

    def entries(self, group, columns=("calls", "inclusive", "exclusive"), metric=0):
        """(rank, thread, label) -> the values of those columns."""
        labels = self.labels(group)
        data = [self[f"{group}/values/{column}"] for column in columns]
        data = [column[metric] if column.ndim == 2 else column for column in data]
        ranks, threads = self["locations/rank"], self["locations/thread"]
        places = zip(self[f"{group}/values/location"], self[f"{group}/values/index"])
        return {
            (ranks[location], threads[location], labels[index]):
                tuple(column[entry] for column in data)
            for entry, (location, index) in enumerate(places)
        }

    def statistic(self, group, column, metric=0):
        """Label -> value."""
        data = self[f"{group}/{column}"]
        return dict(zip(self.labels(group), data[metric] if data.ndim == 2 else data))

    def damage(self):
        """File name -> state, for the inputs that were not whole."""
        return {Path(row["path"]).name: row["state"]
                for row in self.rows("inputs") if row["state"] != "ok"}


class Case(unittest.TestCase):
    """A test with its own directory, self.tmp."""

    maxDiff = 4000

    def setUp(self):
        self.tmp = Path(tempfile.mkdtemp(prefix="rankfold-test-"))
        self.addCleanup(shutil.rmtree, self.tmp)

    def copy_of(self, folder, name="run"):
        return Path(shutil.copytree(folder, self.tmp / name))

    def rankfold(self, *words, processes=1, status=0, env=None, **options):
        """Runs the program in self.tmp and checks its exit status."""
        options.setdefault("cwd", self.tmp)
        done = subprocess.run(command_line(words, processes), env=ENVIRONMENT | (env or {}),
                              stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              errors="replace", timeout=600, **options)
        self.assertEqual(done.returncode, status, f"{words}\n{done.stdout[-2000:]}{done.stderr}")
        return done

    def peak_megabytes(self, *words):
        # AddressSanitizer would keep freed memory for a while.
        options = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"
        with subprocess.Popen(command_line([*words, "--quiet"]), cwd=self.tmp,
                              env=ENVIRONMENT | {"ASAN_OPTIONS": options},
                              stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        self.assertEqual(status, 0)
        return usage.ru_maxrss / 1000

    def summarize(self, *words, output="run.h5", **options):
        """The summary; its `stdout` and `stderr` are those of the command."""
        done = self.rankfold("summarize", *words, "-o", self.tmp / output, "--force", **options)
        summary = Summary(self.tmp / output)
        summary.stdout, summary.stderr = done.stdout, done.stderr
        return summary

    def show(self, *words, **options):
        return json.loads(self.rankfold("show", *words, "--format", "json", **options).stdout)

    def assert_no_crash(self, path):
        """The input is read, or refused with a message."""
        done = subprocess.run(command_line(["show", path]), env=ENVIRONMENT, capture_output=True,
                              text=True, errors="replace", timeout=600)
        is_refused = done.returncode == 1 and "rankfold: error:" in done.stderr
        self.assertTrue(done.returncode == 0 or is_refused, done.stderr)
        self.assertNotIn("Sanitizer", done.stderr)

    def assert_close(self, got, wanted, slack=1e-8):
        """Two dicts have the same keys, and numbers or tuples that agree."""
        self.assertTrue(wanted)
        self.assertEqual(sorted(got), sorted(wanted))
        keys = list(wanted)
        close = np.isclose([got[key] for key in keys], [wanted[key] for key in keys],
                           rtol=1e-9, atol=slack).reshape(len(keys), -1).all(axis=1)
        wrong = [(key, got[key], wanted[key]) for key, ok in zip(keys, close) if not ok]
        self.assertEqual(wrong[:5], [])

    def assert_identical(self, one, other, ignore=()):
        """Every dataset of two summaries has the same bits, but for groups to ignore."""
        self.assertEqual(sorted(one.datasets), sorted(other.datasets))
        for name, data in one.datasets.items():
            if name.partition("/")[0] not in ignore:
                same = (data.tolist() == other[name].tolist() if data.dtype == object
                        else data.tobytes() == other[name].tobytes())
                self.assertTrue(same, f"{name} differs")
