"""`rankfold record`: time, perf, PAPI and clang for real; the other tools through stand-ins."""
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from counter_support import CounterCase, metadata, of_program, values
from support import ENVIRONMENT, FIXTURES, ROOT, command_line

TAU = FIXTURES / "overhead-callpath"


def python(code):
    return [sys.executable, "-S", "-c", code]


class RecordCase(CounterCase):
    def record(self, tool, *words, **options):
        return self.rankfold("record", "--tool", tool, "-o", "run", *words, **options)

    def require_perf(self):
        probe = subprocess.run(["perf", "stat", "-e", "cpu-clock", "true"], capture_output=True)
        if probe.returncode != 0:
            self.skipTest("this kernel lets perf count nothing")


class RealTools(RecordCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.spin = Path(folder.name) / "spin"
        subprocess.run(["mpicc", "-g", ROOT / "tests/programs/spin.c", "-o", cls.spin, "-lpapi",
                        "-lsde"], check=True)

    def test_time_with_its_configuration(self):
        git = ["git", "-C", self.tmp, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        subprocess.run([*git, "init", "-q"], check=True)
        subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "start"], check=True)
        commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
        self.record("time", "--set", "mesh=fine", "--", self.spin, processes=2,
                    env={"OMP_NUM_THREADS": "3"})
        summary = self.summarize("run", processes=2)
        self.assert_identical(summary, self.summarize("run"))
        self.assertNotIn("skipped", summary.stderr)
        got = of_program(summary, 1)
        self.assertGreaterEqual(got["user_time"] + got["system_time"], 0.09)
        self.assertGreaterEqual(got["time"], 0.09)
        for key, value in {"commit": commit, "threads": "3", "exit_status": "0", "mesh": "fine",
                           "command": str(self.spin), "tool": "time"}.items():
            self.assertEqual(metadata(summary, key), {-1: value})
        self.assertEqual(metadata(summary, "rank"), {0: "0", 1: "1"})
        self.assertEqual(set(summary["locations/host"]), {os.uname().nodename})
        (self.tmp / "run/time.1.txt").unlink()
        self.assertEqual(self.summarize("run").damage(), {"time.1.txt": "missing"})

    def test_perf_and_perf_stat(self):
        self.require_perf()
        self.record("perf", "--frequency", "997", "--", self.spin, processes=2)
        self.record("perf-stat", "--events", "task-clock", "--", self.spin, processes=2)
        summary = self.summarize("run", "--strict")
        self.assertGreater(values(summary)[1, 0, "spin", "samples"], 10)
        self.assertGreater(sum(value for key, value in of_program(summary, 1).items()
                               if key.startswith("task-clock")), 0.09)
        self.assertEqual(metadata(summary, "perf.frequency"), {-1: "997"})
        self.assertEqual(len(list((self.tmp / "run").iterdir())), 8)

    def test_papi(self):
        event = "sde:::spin::rounds"
        self.record("papi", "--events", event, "--", self.spin, "marked", processes=2)
        got = values(self.summarize("run", "--strict"))
        self.assertEqual([got[rank, 0, "solve", event] for rank in (0, 1)], [1, 2])
        done = self.record("papi", "--force", "--", "true", status=1)
        self.assertIn("must call PAPI_hl_region_begin", done.stderr)

    def test_a_series_of_mpi_runs(self):
        self.record("time", "--threads", "1,2", "--launcher", "mpirun -n 2", "--", self.spin,
                    env={"ASAN_OPTIONS": "detect_leaks=0"})
        summary = self.summarize("run/threads-2", "--strict")
        self.assertEqual((summary.attrs["ranks"], metadata(summary, "threads")), (2, {-1: "2"}))

    def test_clang(self):
        for name in "ab":
            self.write(f"{name}.c", "#include <stddef.h>\n#warning once\n")
            done = self.record("llvm-stats", "--", "clang", "-c", f"{name}.c")
            self.assertEqual(done.stderr.count("warning: once"), 1)
        self.record("llvm-stats", "--", "clang", "-Werror", "-shared", "a.o", "b.o")
        summary = self.summarize("run", "--strict", "--component", "file-search")
        self.assertEqual(metadata(summary, "command"), {0: "clang -c a.c", 1: "clang -c b.c"})
        self.assertGreater(values(summary)[1, 0, "NumFileLookups", "count"], 0)

    def test_a_call_is_numbered_after_all_earlier_ones(self):
        for number in range(1000):
            self.write(f"run/llvm-stats.{number}.stats", "{}")
        self.write("a.c", "#include <stddef.h>\n")
        self.record("llvm-stats", "--", "clang", "-c", "a.c")
        self.assertEqual([path.name for path in self.tmp.glob("run/record.*")],
                         ["record.llvm-stats.1000.json"])

    def test_a_compiler_that_refuses_the_flags_runs_plainly(self):
        self.write("a.c", "int a;\n")
        self.assertEqual(self.record("llvm-stats", "--", "gcc", "-c", "a.c").stderr, "")
        self.assertTrue((self.tmp / "a.o").exists())
        self.write("a.c", "#error once\n")
        done = self.record("llvm-stats", "--", "clang", "-c", "a.c", status=1)
        self.assertEqual(done.stderr.count("error: once"), 1)


class PassingOn(RecordCase):
    def start(self, tool, code):
        words = ["record", "--tool", tool, "-o", "run", "--force", "--", *python(code)]
        process = subprocess.Popen(command_line(words), cwd=self.tmp, env=ENVIRONMENT, text=True,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.addCleanup(process.kill)
        return process

    def test_arguments_and_status(self):
        words = ["a b", "$HOME;*", "", "--help", "-o"]
        done = self.record("time", "--", *python("import sys; print(sys.argv[1:]); sys.exit(42)"),
                           *words, status=42)
        self.assertEqual((done.stdout, done.stderr), (f"{words}\n", ""))
        self.assertEqual(set(self.summarize("run").damage().values()), {"failed"})

    def check_signal(self, tool):
        with self.start(tool, "import os, signal as s; s.pthread_sigmask(s.SIG_BLOCK, [s.SIGUSR1])"
                        "; print(input(), flush=True); s.sigwait([s.SIGUSR1]); os._exit(5)") as run:
            print("ready", file=run.stdin, flush=True)
            self.assertEqual(run.stdout.readline(), "ready\n")
            run.send_signal(signal.SIGUSR1)
            self.assertEqual(run.wait(60), 5)

    def test_input_and_signals(self):
        self.check_signal("time")

    def test_signals_reach_the_program_behind_perf(self):
        self.require_perf()
        self.check_signal("perf")

    def test_death_by_a_signal(self):
        for number, key in ((signal.SIGTERM, "15"), (signal.SIGKILL, None)):
            with self.start("time", "print(flush=True); input()") as run:
                run.stdout.readline()
                run.send_signal(number)
                self.assertEqual(run.wait(60), -number)
            saved = json.loads((self.tmp / "run/record.time.0.json").read_text())
            self.assertEqual(saved.get("signal"), key)

    def test_series(self):
        done = self.record("time", "--threads", "1,4", "--repeat", "2", "--", "printenv",
                           "OMP_NUM_THREADS")
        self.assertEqual(done.stdout.split(), ["1", "4", "1", "4"])
        runs = sorted((self.tmp / "run").iterdir())
        self.assertEqual([run.name for run in runs],
                         [f"threads-{n}-repeat-{r}" for n in (1, 4) for r in (1, 2)])
        done = self.rankfold("scaling", *runs, "--parameter", "threads", "--view", "sizes",
                             "--format", "json")
        self.assertEqual([next(iter(row.values())) for row in json.loads(done.stdout)], [1, 4])

    def test_an_earlier_recording_is_replaced_only_by_force(self):
        self.record("time", "--", "true", processes=3)
        self.assertIn("--force", self.record("time", "--", "true", status=1).stderr)
        self.record("time", "--force", "--", "true", processes=2)
        self.assertEqual(self.summarize("run", "--strict").attrs["ranks"], 2)

    def test_each_launcher_gives_the_rank(self):
        for rank, env in enumerate(({"SLURM_PTY_PORT": "1", "SLURM_STEP_NUM_TASKS": "4"},
                                    {"PALS_RANKID": "1"},
                                    {"FLUX_TASK_RANK": "2", "FLUX_JOB_SIZE": "4"},
                                    {"SLURM_PROCID": "3", "SLURM_STEP_NUM_TASKS": "4"})):
            self.record("time", "--", "true", env=env)
            self.assertTrue((self.tmp / f"run/time.{rank}.txt").exists())

    def test_mistakes(self):
        self.assertIn("no such program", self.record("time", "--", "./none", status=127).stderr)
        self.record("time", "--", self.write("text", "true\n"), status=126)
        for words in (["vtune"], ["time", "--events", "cycles"], ["time", "--threads", "1,,2"],
                      ["tau", "--throttle", "5"]):
            self.record(*words, "--", "true", status=2)
        done = self.record("likwid", "--", "/bin/true", status=1, env={"PATH": str(self.tmp)})
        self.assertIn("install likwid", done.stderr)
        self.assertFalse((self.tmp / "run").exists())


class StandIns(RecordCase):
    """The words and variables are those of the tools' manuals."""

    def stand_in(self, name, action=""):
        path = self.write(f"bin/{name}", f'#!/bin/sh\necho "$@" > {name}.words\n'
                          f"env > {name}.env\n{action}\n")
        path.chmod(0o755)
        return {"PATH": f"{path.parent}:{os.environ['PATH']}"}

    def words(self, name):
        return (self.tmp / f"{name}.words").read_text().strip()

    def test_likwid(self):
        env = self.stand_in("likwid-perfctr", f'cp "{FIXTURES}/likwid-formatter/marker.csv" "$7"')
        self.record("likwid", "--events", "L2", "--cpus", "0-3", "--markers", "--", "true", "x",
                    env=env)
        self.assertRegex(self.words("likwid-perfctr"), r"^-C 0-3 -g L2 -O -o \S+\.csv -m true x$")
        self.assertIn("solve", self.summarize("run", "--strict")["regions/name"])
        done = self.record("likwid", "--force", "--", "true", "a b", env=env, status=1)
        self.assertIn("would split", done.stderr)

    def test_a_likwid_that_cannot_start_is_no_short_run(self):
        env = self.stand_in("likwid-perfctr", ': > "$7"; exit 1')
        done = self.record("likwid", "--", "true", env=env, status=1)
        self.assertIn("access daemon", done.stderr)
        self.assertNotIn("too short", done.stderr)

    def test_tau_may_merge_the_ranks(self):
        merged = next((FIXTURES / "profile-merged-xml-8r").glob("tauprofile.xml*"))
        env = self.stand_in("tau_exec", f'[ $OMPI_COMM_WORLD_RANK != 0 ] || cp "{merged}" '
                            '"$PROFILEDIR"') | {"TAU_PROFILE_FORMAT": "merged"}
        self.record("tau", "--", "true", env=env, processes=2)
        self.assertEqual(values(self.summarize("run", "--strict")), values(self.summarize(merged)))
        self.assertIn("--force", self.record("tau", "--", "true", env=env, status=1).stderr)

    def test_a_tool_that_is_not_permitted(self):
        done = self.record("perf", "--", "true", env=self.stand_in("perf", "exit 255"), status=255)
        self.assertIn("perf_event_paranoid", done.stderr)

    def test_oprofile(self):
        self.stand_in("opreport", "echo '<profile/>'")
        self.record("oprofile", "--events", "CPU_CLK_UNHALTED:100000", "--call-graph", "fp", "--",
                    "true", env=self.stand_in("operf"))
        session, *rest = self.words("operf").split()
        self.assertEqual(rest, ["--callgraph", "--events=CPU_CLK_UNHALTED:100000", "true"])
        self.assertEqual(self.words("opreport"),
                         f"{session} --xml --symbols --debug-info --callgraph")
        self.assertEqual((self.tmp / "run/oprofile.0.xml").read_text(), "<profile/>\n")

    def test_tau(self):
        env = self.stand_in("tau_exec", f'cp "{TAU}/profile.0.0.0" "$PROFILEDIR"')
        self.record("tau", "--callpath-depth", "9", "--sampling", "--io", "--memory",
                    "--metrics", "TIME,PAPI_TOT_CYC", "--throttle", "500,20", "--comm-matrix",
                    "--select-file", "select.tau", "--", "true", env=env)
        self.assertEqual(self.words("tau_exec"), "-T serial -ebs -io -memory true")
        self.assertLessEqual(
            {"TAU_CALLPATH=1", "TAU_CALLPATH_DEPTH=9", "TAU_METRICS=TIME,PAPI_TOT_CYC",
             "TAU_THROTTLE=1", "TAU_THROTTLE_NUMCALLS=500", "TAU_THROTTLE_PERCALL=20",
             "TAU_COMM_MATRIX=1", "TAU_SELECT_FILE=select.tau", "TAU_TRACE=0"},
            set((self.tmp / "tau_exec.env").read_text().splitlines()))
        summary = self.summarize("run", "--strict")
        self.assertEqual(values(summary), values(self.summarize(TAU)))
        self.assertEqual(metadata(summary, "tau.sampling"), {-1: "on"})

    def test_a_recorded_trace_is_still_a_trace(self):
        trace = FIXTURES / "trace-odd-names-2r"
        env = self.stand_in("tau_exec", f'[ $TAU_TRACE = 1 ] && cp "{trace}"/*.trc '
                            f'"{trace}"/*.edf "$TRACEDIR"')
        self.record("tau", "--trace", "--", "true", env=env)
        self.assertEqual(self.rankfold("dump", "run").stdout, self.rankfold("dump", trace).stdout)
