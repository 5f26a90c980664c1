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

from support import DEMO, ENVIRONMENT, FIXTURES, RANKFOLD, ROOT, command_line

MOST_CPU_SECONDS = 30
MOST_MEGABYTES = 2000
COMMIT = "c" * 40


@dataclass
class Target:
    name: str
    file: str  # the one to damage, in the folder
    lay_out: Callable  # fills an empty folder
    command: str = "show ."  # run in the folder
    seeds: tuple = ()  # patterns of further fixtures that could stand in for the file

    def prepare(self, folder):
        """Makes the folder, and returns the path of the file."""
        folder.mkdir(parents=True)
        self.lay_out(folder)
        return folder / self.file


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


def written(name, file, content, command="show ."):
    return Target(name, file, lambda folder: (folder / file).write_bytes(content), command)


def must_run(folder, *words):
    subprocess.run(command_line(words), cwd=folder, env=ENVIRONMENT, check=True,
                   capture_output=True)


def converted(name, file, source, to):
    return Target(name, file,
                  lambda folder: must_run(folder, "convert", source, "--to", to, "-o", file))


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
    Target("otf2-anchor", "traces.otf2", OTF2),
    Target("otf2-definitions", "traces.def", OTF2),
    Target("otf2-mappings", "traces/1.def", OTF2),
    Target("otf2-events", "traces/1.evt", OTF2),
    Target("openmdao", "prof_raw.0", OPENMDAO, seeds=["openmdao1-odd/*/prof_raw.0"]),
    Target("openmdao-names", "funcs_prof_raw.0", OPENMDAO, seeds=["openmdao1-odd/*/funcs_*"]),
    lone("iprof", "openmdao3-iprof", "iprof.0"),
    converted("summary", "run.h5", DEMO, "summary"),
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
    archive("tar", "run.tar", "w"),
    archive("tgz", "run.tgz", "w:gz"),
    Target("record", "record.time.0.json", recording),
    Target("job", "job.yml", job, "run job.yml --dry-run", ["../../jobs/*.yml"]),
    Target("perun-index", perun_path(COMMIT), perun_store, "store import"),
    Target("perun-object", perun_path(PERUN_HASH), perun_store, "store import"),
    Target("store-index", f".rankfold/index/{COMMIT}", own_store, "store verify"),
]
