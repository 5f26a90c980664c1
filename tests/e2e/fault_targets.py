"""One row for each kind of file that rankfold parses, for the tests that cut and corrupt them."""
import functools
import gzip
import hashlib
import json
import resource
import shutil
import struct
import subprocess
import tarfile
import zlib
from dataclasses import dataclass
from typing import Callable

import h5py

import kineto_traces
import caliper_files
import hpctoolkit_databases
import nsys_exports
import otf2_archives
from support import DEMO, ENVIRONMENT, FIXTURES, RANKFOLD, ROOT, command_line
from test_cubex import OLD_SYSTEM, archive_of, members_of

MOST_CPU_SECONDS = 30
MOST_MEGABYTES = 2000
COMMIT = "c" * 40
FINDINGS = ROOT / "tests/fuzz/findings"


@dataclass
class Target:
    name: str
    file: str  # the one to damage, in the folder
    lay_out: Callable  # fills an empty folder
    command: str = "show ."  # run in the folder
    seeds: tuple = ()  # what else could stand in for the file: bytes, or patterns of fixtures

    def prepare(self, folder):
        """Makes the folder, and returns the path of the file."""
        folder.mkdir(parents=True)
        self.lay_out(folder)
        return folder / self.file

    def further_seeds(self):
        for seed in self.seeds:
            if isinstance(seed, bytes):
                yield seed
            else:
                yield from (path.read_bytes() for path in sorted(FIXTURES.glob(seed)))

    def findings(self):
        """Name -> content, from FINDINGS/TARGET/NAME[.gz]."""
        return {path.name: (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes())
                for path in sorted((FINDINGS / self.name).glob("*"))}


@functools.cache
def is_sanitized():
    return b"__asan_init" in RANKFOLD.read_bytes()


def run_capped(words, folder):
    """Runs the program under a cap on processor time and memory."""
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))
        if not is_sanitized():  # AddressSanitizer needs terabytes of addresses
            resource.setrlimit(resource.RLIMIT_AS, (MOST_MEGABYTES * 10**6,) * 2)

    options = f"{ENVIRONMENT.get('ASAN_OPTIONS', '')}:hard_rss_limit_mb={MOST_MEGABYTES}"
    return subprocess.run(command_line(words), cwd=folder, preexec_fn=cap, timeout=600,
                          env=ENVIRONMENT | {"ASAN_OPTIONS": options}, stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, errors="replace")


def complaint_about(done):
    """What is wrong with how a command ended, or None if it worked or gave one error."""
    lines = done.stderr.split("\n")[:-1]
    errors = [line for line in lines if line.startswith("rankfold: error:")]
    is_clean = (
        done.returncode in (0, 1, 2) and len(errors) == (done.returncode != 0)
        and all(line.startswith("rankfold: ") for line in lines)
        and "no memory for" not in done.stderr
    )
    return None if is_clean else f"status {done.returncode}: {done.stderr[:2000]}"


def fixture(source, *patterns):
    def lay_out(folder):
        for pattern in patterns:
            for path in (FIXTURES / source).glob(pattern):
                copy = folder / path.relative_to(FIXTURES / source)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
    return lay_out


def lone(name, source, file, *seeds):
    return Target(name, file, fixture(source, file), seeds=[f"{source}/{seed}" for seed in seeds])


def written(name, file, content, command="show .", seeds=()):
    return Target(name, file, lambda folder: (folder / file).write_bytes(content), command, seeds)


def must_run(folder, *words):
    subprocess.run(command_line(words), cwd=folder, env=ENVIRONMENT, check=True,
                   capture_output=True)


def converted(name, file, source, to, **options):
    return Target(name, file,
                  lambda folder: must_run(folder, "convert", source, "--to", to, "-o", file),
                  **options)


def summary_values(name, source, command, is_outdated=True):
    """HDF5 can keep numbers in another file. Changes there get past libhdf5, to our reader."""
    def is_wanted(path, data):
        is_statistic = path.rpartition("/")[0] in ("regions", "tree") and data.dtype.kind == "f"
        return (data.dtype != object and 0 < data.nbytes <= 4096 and not is_statistic
                and not path.endswith("/row"))

    def lay_out(folder):
        must_run(folder, "summarize", source, "-o", "run.h5")
        with h5py.File(folder / "run.h5", "r+") as file, open(folder / "values", "wb") as values:
            if is_outdated:
                del file.attrs["analysis_revision"]
            paths = []
            file.visit(paths.append)
            for path in paths:
                if isinstance(file[path], h5py.Dataset) and is_wanted(path, data := file[path][()]):
                    del file[path]
                    file.create_dataset(path, data.shape, data.dtype,
                                        external=[("values", values.tell(), data.nbytes)])
                    values.write(data.tobytes())
    return Target(name, "values", lay_out, command)


def all_otf2_records(folder):
    """Rank 1 has mappings and clock offsets."""
    otf2_archives.write_archive(folder, seed=0, count=1)
    (folder / "traces/1.evt").write_bytes(otf2_archives.sample_file("little"))


def inflated_ppk(folder):
    """The reader takes it so too, and a changed byte then reaches the parser."""
    packed = (FIXTURES / "ppk-multimetric-4r/heat.ppk").read_bytes()
    (folder / "heat.ppk").write_bytes(gzip.decompress(packed))


def archive(name, file, mode):
    def lay_out(folder):
        with tarfile.open(folder / file, mode) as tar:
            for member in ("prof_raw.0", "funcs_prof_raw.0"):
                tar.add(FIXTURES / "openmdao1-recursion" / member, f"run/{member}")
    return Target(name, file, lay_out, f"show {file}")


def recording(folder):
    fixture("overhead-flat", "profile.*")(folder)
    must_run(folder, "record", "--tool", "time", "-o", ".", "--", "true")


def job(folder):
    for run in ("runs/a", "runs/b", "baseline"):
        fixture("gnu-time", "posix.txt")(folder / run)
    shutil.copyfile(ROOT / "jobs/regression.yml", folder / "job.yml")


def finished_job(folder):
    job(folder)
    shutil.copyfile(ROOT / "jobs/summarize.yml", folder / "job.yml")
    must_run(folder, "run", "job.yml")


JOB_WITH_OPTIONS = b"""inputs: ["{.,.}"]
exclude: ["[x-z]?"]
output: out
index: false
slurm: {time: "1-02:03:04", nodes: 2}
steps:
  - summarize: {overhead: "2.9us,2.2us", clusters: 2, set: {case: "{run}"}, output: "{run}.h5"}
  - convert: {to: otf2, ranks: "0-3,64", time: "1.5s:2s", min-duration: 100us, output: cut}
  - show: {view: flat, top: 5, format: csv, baseline-time: 1.5s, component: "gvn,loop-*"}
"""


PERUN_HEADER = {"header": {"type": "mixed", "cmd": "a", "units": {"mixed(time delta)": "ms"}}}
PERUN_KIND = {"type": "mixed", "subtype": "time delta",
              "uid": {"line": 7, "function": "f", "source": "a.c"}}
OLD_PERUN = json.dumps(PERUN_HEADER | {
    "snapshots": [{"resources": [PERUN_KIND | {"amount": 500, "trace": [PERUN_KIND["uid"]]}]}],
    "global": {"resources": [PERUN_KIND | {"amount": "0.25s"}]}}).encode()
NEW_PERUN = json.dumps(PERUN_HEADER | {
    "resource_type_map": {"f#0": PERUN_KIND}, "resources": {"f#0": {"amount": [1, 2]}}}).encode()
PERUN_OBJECT = b"profile mixed %d\0%s" % (len(NEW_PERUN), NEW_PERUN)
PERUN_HASH = hashlib.sha1(PERUN_OBJECT).hexdigest()


def perun_path(name):
    return f".perun/objects/{name[:2]}/{name[2:]}"


def perun_store(folder):
    index = (b"pidx" + struct.pack("<iiI", 2, 1, 86400) + bytes.fromhex(PERUN_HASH) + b"a.perf\0"
             + (struct.pack("<I", 4) + b"text") * 5)
    for name, content in [(COMMIT, index), (PERUN_HASH, zlib.compress(PERUN_OBJECT))]:
        (folder / perun_path(name)).parent.mkdir(parents=True, exist_ok=True)
        (folder / perun_path(name)).write_bytes(content)
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True, capture_output=True)
    must_run(folder, "store", "init")


def own_store(folder):
    perun_store(folder)
    must_run(folder, "store", "import")


def released_store(folder):
    fixture("version-1/store", "format", "config.json", "index/*", "objects/*/*")(
        folder / ".rankfold")


def in_released_store(name, pattern, command):
    store = FIXTURES / "version-1/store"
    file = next(store.glob(pattern)).relative_to(store)
    return Target(name, f".rankfold/{file}", released_store, command)


# Nearly all numbers, so that extreme ones reach the writers.
SMALL_PROFILE = b"""4 templated_functions_MULTI_TIME
# Name Calls Subrs Excl Incl ProfileCalls #
"main" 1 2 60 100 0 GROUP="TAU_USER"
"f [{a.c} {3,1}-{9,1}]" 2 0 40 40 0 GROUP="TAU_USER"
"main => f [{a.c} {3,1}-{9,1}]" 2 0 40 40 0 GROUP="TAU_CALLPATH"
"MPI_Send()" 3 0 5 5 0 GROUP="MPI"
0 aggregates
1 userevents
# eventname numevents max min mean sumsqr
"Message size sent to node 0" 3 8 8 8 192
"""
TAU_TRACE = fixture("trace-odd-names-2r", "*.trc", "*.edf")
OTF2 = fixture("both-scorep-waits", "traces.*", "traces/*")
OPENMDAO = fixture("openmdao1-recursion", "*prof_raw.0")
TRC = "tautrace.1.0.0.trc"
LEDGER_ENTRY = "out/.rankfold-jobs/720018a321f5920d"  # the hash of "a.h5"
TIMES = ["real 1,50\n", "user 0.25\n", "sys 0.01\n"]
LABELLED = ["".join(label % rank + line for line in TIMES for rank in (0, 1))
            for label in ("[1,%d]<stderr>:", "[job@1,%d]<stdout>: ", "[%d] ", "%d: ")]

KINETO = kineto_traces.text_of(kineto_traces.SAMPLE, size=3, groups={"1": [0, 2]}).encode()
BEGINS_AND_ENDS = b"""[{"ph":"B","name":"a","ts":"-1.5","pid":1},
{"ph":"B","name":"b","ts":2e0,"pid":1},
{"ph":"C","name":"c","ts":3,"pid":2,"args":{"x":1}},{"ph":"E","ts":4,"pid":1},"""

TARGETS = [
    Target("tau-trace", TRC, TAU_TRACE, seeds=["trace-layouts-4r/*.1.trc"]),
    Target("tau-edf", "events.1.edf", TAU_TRACE, seeds=["trace-counters-4r/events.1.edf"]),
    Target("tau-merged", "tau.trc", fixture("trace-8r-merged", "tau.*")),
    Target("tau-merge", TRC, TAU_TRACE, "merge . -f -o ../tau.trc"),
    *(Target(f"tau-to-{to}", TRC, TAU_TRACE, f"convert . -f --to {to} -o ../out.{to}")
      for to in ("slog2", "otf2", "perfetto")),
    Target("tau-profile", "profile.1.0.0", fixture("profile-odd-names-2r", "profile.*"),
           seeds=["overhead-*/profile.0.0.0", "profile-[cst]*/profile.0.0.0"]),
    Target("tau-profile-report", "profile.0.0.0", fixture("overhead-callpath", "profile.*"),
           "report . -f -o ../out.html"),
    *(written(f"profile-to-{to}", "profile.0.0.0", SMALL_PROFILE,
              f"convert . -f --to {to} -o ../out.{to}")
      for to in ("summary", "cubex", "ppk", "pprof", "callgrind", "speedscope", "folded")),
    written("profile-to-svg", "profile.0.0.0", SMALL_PROFILE, "report . -f -o ../out.svg"),
    lone("tau-xml", "profile-merged-xml-8r", "tauprofile.xml"),
    lone("tau-snapshot", "profile-snapshots-2r", "snapshot.0.0.0"),
    lone("ppk", "ppk-multimetric-4r", "heat.ppk"),
    Target("ppk-inflated", "heat.ppk", inflated_ppk),
    lone("cubex", "both-scorep-waits", "profile.cubex"),
    converted("cubex-own", "own.cubex", FIXTURES / "overhead-callpath", "cubex"),
    written("cubex-encodings", "run.cubex", archive_of(members_of(order=">", compressed=True)),
            seeds=[archive_of(members_of(dense=True, system=OLD_SYSTEM))]),
    written("cubex-gzip", "run.cubex", gzip.compress(archive_of(members_of()), mtime=0)),
    Target("otf2-anchor", "traces.otf2", OTF2),
    Target("otf2-definitions", "traces.def", OTF2, seeds=["otf2-*/*.def"]),
    Target("otf2-mappings", "traces/1.def", OTF2),
    Target("otf2-events", "traces/1.evt", OTF2),
    Target("otf2-all-records", "traces/1.evt", all_otf2_records, "dump .",
           seeds=[otf2_archives.sample_file("big")]),
    *(Target(f"otf2-to-{to}", "traces/1.evt", OTF2, f"convert . -f --to {to} -o ../out.{to}")
      for to in ("tau-trace", "chrome")),
    written("chrome", "a.json", KINETO, seeds=[BEGINS_AND_ENDS, gzip.compress(KINETO, mtime=0)]),
    written("chrome-to-perfetto", "a.json", KINETO, "convert . -f --to perfetto -o ../out.pftrace",
            seeds=[BEGINS_AND_ENDS]),
    Target("nsys", "a.sqlite", lambda folder: nsys_exports.sample().write(folder / "a.sqlite")),
    Target("hpctoolkit-meta", "meta.db", hpctoolkit_databases.hybrid_run),
    Target("hpctoolkit-profile", "profile.db", hpctoolkit_databases.hybrid_run),
    Target("caliper-trace", "b.cali", caliper_files.late_sender),
    written("caliper-profile", "run.cali", caliper_files.profile(caliper_files.PROFILE_ROWS)),
    written("caliper-aggregate", "run.cali",
            caliper_files.aggregate(4, caliper_files.AGGREGATE_ROWS)),
    Target("openmdao", "prof_raw.0", OPENMDAO, seeds=["openmdao1-odd/*/prof_raw.0"]),
    Target("openmdao-names", "funcs_prof_raw.0", OPENMDAO, seeds=["openmdao1-odd/*/funcs_*"]),
    lone("iprof", "openmdao3-iprof", "iprof.0"),
    converted("summary", "run.h5", DEMO, "summary",
              seeds=["version-1/summary.h5"]),
    summary_values("summary-values", FIXTURES / "otf2-made-intercomm-mapping/traces.otf2",
                   "report run.h5 -f -o ../out.html"),
    summary_values("summary-results", FIXTURES / "both-scorep-waits/traces.otf2",
                   "report run.h5 -f -o ../out.html", is_outdated=False),
    summary_values("summary-samples", FIXTURES / "oprofile-demo/events.opannotate.txt",
                   "report run.h5 -f -o ../out.html"),
    lone("perf-script", "perf-script-variants", "two-events.txt", "*.txt"),
    lone("perf-annotate", "perf-annotate", "fib.percent.txt", "*.txt"),
    lone("opreport", "oprofile-demo", "callgraph.xml", "*.xml"),
    lone("opannotate", "oprofile-demo", "events.opannotate.txt", "*.txt"),
    lone("gzip", "oprofile-demo", "libkern-repeated.opannotate.txt.gz"),
    converted("folded", "run.folded", FIXTURES / "perf-script-variants/two-events.txt", "folded"),
    written("perun-old", "a.perf", OLD_PERUN),
    written("perun-new", "a.perf", NEW_PERUN),
    lone("likwid", "likwid-formatter", "marker.csv", "*.csv"),
    Target("papi", "papi_hl_output/rank_000001.json", fixture("papi-hl-mpi4", "*/*[01].json")),
    lone("perf-stat", "perf-stat", "default.txt", "*"),
    lone("time", "gnu-time", "verbose.txt", "*.txt"),
    lone("llvm-stats", "llvm-stats", "print-stats.txt", "*.json"),
    written("labels", "job.log", LABELLED[0].encode(), seeds=[text.encode() for text in LABELLED]),
    written("encodings", "job.log",
            b"Caf\xe9\r" + "".join(["\u00b5\U0001d70f\r\n", *TIMES]).encode(),
            seeds=["".join(["\ufeff", *TIMES]).encode()]),
    archive("tar", "run.tar", "w"),
    archive("tgz", "run.tgz", "w:gz"),
    Target("record", "record.time.0.json", recording),
    Target("job", "job.yml", job, "run job.yml --dry-run", ["../../jobs/*.yml"]),
    written("job-options", "job.yml", JOB_WITH_OPTIONS, "run job.yml --dry-run"),
    Target("job-ledger", LEDGER_ENTRY, finished_job, "run job.yml"),
    Target("perun-index", perun_path(COMMIT), perun_store, "store import"),
    Target("perun-object", perun_path(PERUN_HASH), perun_store, "store import"),
    Target("store-index", f".rankfold/index/{COMMIT}", own_store, "store verify"),
    in_released_store("store-object", "objects/*/*", "store verify"),
    in_released_store("store-config", "config.json", "store config get"),
    in_released_store("store-format", "format", "store config get"),
]
