"""Every writer meets a write that fails, a kill, and an input that cannot be read."""
import os
import re
import resource
import shutil
import signal
import subprocess

from support import DEMO, ENVIRONMENT, FIXTURES, RANKFOLD, WITHOUT_LEAK_CHECK, Case, command_line
from tau_files import contents

RUN = FIXTURES / "trace-odd-names-2r"
OTHER_WRITERS = [
    "summarize -o out/result.h5",
    "merge -o out/tau.trc",
    "export -o out/result",
    "report -o out/result.html",
    "report -o out/result.svg",
]
# The other processes write nothing for these; for slog2, only on a run as large as the one in
# test_remove_inputs.py.
WRITTEN_BY_THE_FIRST = {"summary", "folded", "pprof", "speedscope", "callgrind", "slog2",
                        "tau-select", "scorep-filter", "summarize", "report"}
# Open MPI's shared memory is in files, which a limit on their size would hit first.
WITHOUT_SHARED_MEMORY = ENVIRONMENT | {
    "OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo", "PMIX_MCA_gds": "hash"}
RENAMES = "?rename,?renameat,?renameat2"


class WriterFaults(Case):
    def setUp(self):
        super().setUp()
        self.copy_of(RUN)
        self.out = self.tmp / "out"

    def writers(self):
        """Yields each command, with an empty folder for its output. The help lists the formats."""
        listing = self.rankfold("convert", "--help").stdout.split("Formats to write:")[1]
        formats = re.findall(r"^  (\S+)", listing.split("\n\n")[0], re.MULTILINE)
        self.assertIn("otf2", formats)
        for line in [f"convert --to {name} -o out/result" for name in formats] + OTHER_WRITERS:
            shutil.rmtree(self.out, ignore_errors=True)
            self.out.mkdir()
            yield [*line.split(), "run", "--force"]

    def traced(self, options, words):
        done = subprocess.run(["strace", "-o", os.devnull, *options, *command_line(words)],
                              cwd=self.tmp, env=WITHOUT_LEAK_CHECK, capture_output=True, text=True)
        if "ptrace" in done.stderr.lower():
            self.skipTest("this machine does not allow strace")
        return done

    def with_limit_on_one(self, words, processes, victim, blocks):
        command = command_line(words, processes)
        start = command.index(str(RANKFOLD))
        script = f'[ "$OMPI_COMM_WORLD_RANK" = {victim} ] && ulimit -f {blocks}; exec "$@"'
        return subprocess.run([*command[:start], "sh", "-c", script, "sh", *command[start:]],
                              cwd=self.tmp, env=WITHOUT_SHARED_MEMORY, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, timeout=120)

    def assert_one_error(self, done, pattern):
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertEqual(done.stderr.count("rankfold: error:"), 1, done.stderr)
        self.assertRegex(done.stderr, f"rankfold: error: .*{pattern}")

    def test_a_write_that_fails_leaves_the_old_output(self):
        for words in self.writers():
            with self.subTest(" ".join(words)):
                self.rankfold(*words)
                before = contents(self.out)
                largest = max(map(len, before.values()))
                # libotf2 cannot close an archive after a failed write, so that one stays open.
                env = WITHOUT_LEAK_CHECK if "otf2" in words else None
                for limit in (1, largest // 2, largest - 40):
                    done = self.rankfold(
                        *words, status=1, env=env,
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
                    )
                    self.assert_one_error(done, "(cannot write|too large)")
                    self.assertTrue(contents(self.out) == before, f"limit {limit}")

    def test_a_write_that_fails_on_another_process_leaves_nothing(self):
        shutil.rmtree(self.tmp / "run")
        self.copy_of(DEMO)
        for words in self.writers():
            if WRITTEN_BY_THE_FIRST.isdisjoint(words):
                # The last process at its first byte, and one in the middle a little later.
                for processes, blocks in ((2, 0), (3, 1)):
                    with self.subTest(" ".join(words), processes=processes):
                        done = self.with_limit_on_one(words, processes, 1, blocks)
                        self.assert_one_error(done, "cannot write")
                        self.assertEqual(os.listdir(self.out), [])

    def test_a_kill_leaves_nothing_under_the_name_of_the_output(self):
        for words in self.writers():
            with self.subTest(" ".join(words)):
                done = self.traced(["-e", f"inject={RENAMES}:signal=KILL"], words)
                self.assertEqual(done.returncode, -signal.SIGKILL, done.stderr)
                left = contents(self.out)
                self.assertTrue(left)
                self.assertEqual([name for name in left if ".rankfold-partial-" not in name], [])
                self.rankfold(*words)

    def test_an_unreadable_input_is_named(self):
        # File modes would not stop the superuser.
        victim = "tautrace.1.0.0.trc"
        paths = ["-P", f"run/{victim}", "-P", self.tmp / "run" / victim]
        for words in self.writers():
            for fault in ("openat:error=EACCES", "read,pread64:error=EIO"):
                with self.subTest(" ".join(words), fault=fault):
                    done = self.traced([*paths, "-e", f"inject={fault}"], [*words, "--strict"])
                    self.assert_one_error(done, victim)
                    self.assertEqual(contents(self.out), {})
