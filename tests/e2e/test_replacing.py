"""What --force keeps, what it refuses, and what a kill leaves of an output that is replaced."""
import gzip
import itertools
import os
import random
import re
import shutil
import signal
import stat
import subprocess

from support import DEMO, FIXTURES, RANKFOLD, WITHOUT_LEAK_CHECK, Case, command_line
from tau_files import contents

RUN = FIXTURES / "trace-odd-names-2r"
OTHER_RUN = FIXTURES / "trace-counters-4r"
PROFILES = FIXTURES / "profile-odd-names-2r"
FILE_WRITERS = [
    ["summarize", RUN, "-o", "out.h5"],
    ["convert", RUN, "--to", "chrome", "-o", "out.json"],
    ["report", RUN, "-o", "out.html"],
    ["diff", RUN, RUN, "-o", "out.svg"],
    ["merge", RUN, "-o", "out.trc"],
]
TO_OTF2 = ["convert", RUN, "--to", "otf2", "-o", "out"]


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


class Traced(Case):
    def traced(self, options, words, processes=1):
        done = subprocess.run(["strace", "-o", self.tmp / "calls", *options,
                               *command_line(words, processes)], cwd=self.tmp, timeout=120,
                              env=WITHOUT_LEAK_CHECK, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True)
        if "ptrace" in done.stderr.lower():
            self.skipTest("this machine does not allow strace")
        return done


class Modes(Traced):
    def test_a_file_keeps_its_mode(self):
        for words in FILE_WRITERS:
            output = self.tmp / words[-1]
            self.rankfold(*words, umask=0o022)
            self.assertEqual(mode_of(output), 0o644)
            for mode in (0o600, 0o664):
                output.chmod(mode)
                self.rankfold(*words, "--force", umask=0o022)
                self.assertEqual(mode_of(output), mode, words)

    def test_a_directory_keeps_its_modes_and_new_files_are_no_more_open(self):
        self.rankfold(*TO_OTF2)
        out = self.tmp / "out"
        for path in [out, *out.rglob("*")]:
            path.chmod(0o750 if path.is_dir() else 0o640)
        (out / "traces.def").chmod(0o600)
        self.rankfold("convert", OTHER_RUN, *TO_OTF2[2:], "--force", umask=0o022)
        self.assertEqual(len(list(out.glob("traces/*.evt"))), 4)
        for path in [out, *out.rglob("*")]:
            wanted = 0o750 if path.is_dir() else 0o600 if path.name == "traces.def" else 0o640
            self.assertEqual(mode_of(path), wanted, path)

    def test_the_temporary_is_private_while_it_is_written(self):
        for words in (FILE_WRITERS[1], TO_OTF2):
            self.rankfold(*words)
            self.traced(["-e", "inject=?chown,?fchownat:signal=KILL"], [*words, "--force"])
            left, = self.tmp.glob(f".{words[-1]}.rankfold-partial-*")
            self.assertEqual(mode_of(left) & 0o077, 0)


class Links(Case):
    def test_a_symbolic_link_is_written_through_even_if_it_dangles(self):
        (self.tmp / "far").mkdir()
        for words in [*FILE_WRITERS, TO_OTF2]:
            name = words[-1]
            (self.tmp / name).symlink_to(f"far/step-{name}")
            (self.tmp / f"far/step-{name}").symlink_to(f"real-{name}")
            real = self.tmp / f"far/real-{name}"
            self.rankfold(*words)
            first = real.stat().st_ino
            self.assertIn("exists already", self.rankfold(*words, status=1).stderr)
            self.rankfold(*words, "--force")
            self.assertTrue((self.tmp / name).is_symlink())
            self.assertNotEqual(real.stat().st_ino, first)
        self.assertEqual(list(self.tmp.rglob("*rankfold-*")), [])

    def test_the_name_of_the_link_chooses_the_compression(self):
        (self.tmp / "out.xml.gz").symlink_to("blob")
        self.rankfold("convert", RUN, "--to", "tau-xml", "-o", "out.xml.gz")
        self.assertEqual((self.tmp / "blob").read_bytes()[:2], b"\x1f\x8b")

    def test_another_hard_link_keeps_the_old_content(self):
        (self.tmp / "backup").write_text("old")
        os.link(self.tmp / "backup", self.tmp / "out.h5")
        self.rankfold(*FILE_WRITERS[0], "--force")
        self.assertEqual((self.tmp / "backup").read_text(), "old")

    def test_pipes_loops_and_open_streams_are_refused(self):
        os.mkfifo(self.tmp / "pipe")
        (self.tmp / "to-pipe").symlink_to("pipe")
        (self.tmp / "loop").symlink_to("loop")
        (self.tmp / "log").write_text("earlier lines")
        with open(self.tmp / "log", "a") as log:
            (self.tmp / "stream").symlink_to(f"/proc/self/fd/{log.fileno()}")
            for name, cause in (("pipe", "not a regular file"), ("to-pipe", "not a regular file"),
                                ("loop", "symbolic links"), ("stream", "open stream")):
                done = self.rankfold("convert", RUN, "--to", "folded", "-f", "-o", name, status=1,
                                     pass_fds=[log.fileno()])
                self.assertRegex(done.stderr, f"error: {name}: .*{cause}")
        self.assertTrue((self.tmp / "pipe").is_fifo())
        self.assertEqual((self.tmp / "log").read_text(), "earlier lines")


class Inputs(Case):
    def assert_spared(self, victim, *words, ending=""):
        """The victim is refused by its own name, by a symbolic link and by a hard link."""
        before = contents(self.tmp / "run")
        symbolic, hard = self.tmp / f"symbolic{ending}", self.tmp / f"hard{ending}"
        symbolic.symlink_to(victim)
        os.link(self.tmp / victim, hard)
        for output in [symbolic, hard] + ([] if ending else [victim]):
            with self.subTest(victim=victim, output=output):
                done = self.rankfold(*words, "--force", "-o", output, status=1)
                self.assertIn("would destroy the input", done.stderr)
        symbolic.unlink()
        hard.unlink()
        self.assertTrue(contents(self.tmp / "run") == before)

    def test_the_parts_of_an_otf2_archive(self):
        self.rankfold(*TO_OTF2[:-1], "run")
        for victim in ("traces.otf2", "traces.def", "traces/0.evt", "traces/1.def"):
            for given in ("run", "run/traces.otf2"):
                self.assert_spared(f"run/{victim}", "summarize", given)
        self.assert_spared("run/traces/0.evt", "report", "run", ending=".html")
        self.assert_spared("run/traces/0.evt", "diff", RUN, "run", ending=".html")
        self.assert_spared("run/traces/0.evt", "scaling", "run", OTHER_RUN, ending=".html")

    def test_the_names_that_a_tau_trace_finds_by_itself(self):
        self.copy_of(RUN)
        self.assert_spared("run/events.0.edf", "summarize", "run/tautrace.0.0.0.trc")
        self.rankfold("merge", "run", "-o", "run")
        self.assert_spared("run/tau.edf", "summarize", "run/tau.trc")

    def test_a_run_that_an_option_names(self):
        self.copy_of(PROFILES)
        self.assert_spared("run/profile.0.0.0", "summarize", RUN, "--baseline-time", "run")

    def test_a_rank_file_that_is_not_read(self):
        shutil.copy(PROFILES / "profile.0.0.0", self.copy_of(RUN))
        self.assert_spared("run/profile.0.0.0", "summarize", "run")

    def test_the_profile_that_a_tool_wrote_beside_its_trace(self):
        self.copy_of(FIXTURES / "both-scorep-waits")
        self.assert_spared("run/profile.cubex", "convert", "run", "--to", "cubex")

    def test_earlier_outputs_beside_the_inputs_are_replaced(self):
        self.copy_of(RUN)
        for words in (["summarize", "run", "-o", "run/run.h5"], ["merge", "run", "-o", "run"]):
            self.rankfold(*words)
            self.rankfold(*words, "--force")


class Kills(Traced):
    def visible(self):
        out = self.tmp / "out"
        return {str(path.relative_to(out)): path.read_bytes() for path in out.rglob("*")
                if path.is_file() and ".rankfold-" not in str(path) and path.suffix != ".otf2"}

    def each_fault(self, command, fault, calls=("?rename,?renameat", "?renameat2"), also=()):
        """Yields the process, with the old, the new and the found output, for each such call."""
        old_words, new_words = ([*command, run, "-f", "-o", "out"] for run in (RUN, OTHER_RUN))
        shutil.rmtree(self.tmp / "out", ignore_errors=True)
        self.rankfold(*old_words)
        self.rankfold(*new_words)
        new = self.visible()
        for call in calls:
            for number in itertools.count(1):
                shutil.rmtree(self.tmp / "out")
                self.rankfold(*old_words)
                old = self.visible()
                done = self.traced(["-e", f"inject={call}:{fault}:when={number}", *also], new_words)
                if not re.search("INJECTED.*rename|rename.*EIO|killed by",
                                 (self.tmp / "calls").read_text()):
                    break
                yield done, old, new, self.visible()
                self.rankfold(*new_words)
                self.assertTrue(self.visible() == new)
                self.assertEqual([path for path in self.tmp.rglob("*")
                                  if path.is_symlink() or "rankfold-" in path.name], [])

    def test_a_kill_at_any_rename_leaves_all_of_the_old_or_all_of_the_new(self):
        for command in (["merge"], ["export"], ["convert", "--to", "otf2"]):
            with self.subTest(command):
                kills = 0
                for done, old, new, found in self.each_fault(command, "signal=KILL"):
                    self.assertEqual(done.returncode, -signal.SIGKILL)
                    self.assertTrue(found in (old, new), sorted(found))
                    kills += 1
                self.assertGreater(kills, 0)

    def test_a_rename_that_fails_leaves_the_old_unless_the_new_is_whole(self):
        statuses = set()
        for done, old, new, found in self.each_fault(["merge"], "error=EIO"):
            self.assertTrue(found == (old if done.returncode else new), done.stderr)
            statuses.add(done.returncode)
        self.assertEqual(statuses, {0, 1})

    def test_without_links_the_old_trace_is_kept_aside_and_never_has_the_wrong_names(self):
        without_links = ["-e", "inject=?link,?linkat:error=EPERM"]
        states = []
        for _, old, new, found in self.each_fault(["merge"], "signal=KILL", also=without_links):
            states.append("tau.trc" in found)
            self.assertTrue(found in (old, new) or "tau.trc" not in found)
            kept = contents(self.tmp / "out").values()
            self.assertTrue(all(content in kept for content in old.values()))
        self.assertIn(False, states)

    def test_a_directory_is_replaced_where_names_cannot_be_exchanged(self):
        self.rankfold(*TO_OTF2)
        done = self.traced(["-e", "inject=renameat2:error=EINVAL:when=1"],
                           ["convert", OTHER_RUN, *TO_OTF2[2:], "--force"])
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(len(list(self.tmp.glob("out/traces/*.evt"))), 4)
        self.assertEqual(sorted(os.listdir(self.tmp)), ["calls", "out"])


class SharedPages(Case):
    """Linux's NFS client keeps to the bytes that were written only under a lock or with O_DSYNC."""

    def calls_of_two_processes(self, words, *options):
        command = command_line([*words, DEMO, "-f", "-o", "out.trc"], 2)
        start = command.index(str(RANKFOLD))
        tracer = ["strace", "-y", "-s0", "-ff", "-o", "calls", *options]
        done = subprocess.run([*command[:start], *tracer, *command[start:]], cwd=self.tmp,
                              env=WITHOUT_LEAK_CHECK, stdin=subprocess.DEVNULL, timeout=120,
                              capture_output=True, text=True)
        if "ptrace" in done.stderr.lower():
            self.skipTest("this machine does not allow strace")
        self.assertEqual(done.returncode, 0, done.stderr)
        for path in sorted(self.tmp.glob("calls.*")):
            yield [line for line in path.read_text().splitlines() if "out.trc.rankfold" in line]
            path.unlink()

    def test_a_cube_matrix_of_many_writes_is_the_same_on_any_number_of_processes(self):
        (self.tmp / "run").mkdir()
        for rank in range(400):
            stacks = (f"main;f{(rank * 7 + i) % 1500} {rank + i + 1}\n" for i in range(9))
            (self.tmp / f"run/rank{rank}.folded").write_text("".join(stacks))
        for processes in (1, 3):
            self.rankfold("convert", "run", "--to", "cubex", "-o", f"{processes}.cubex",
                          processes=processes)
        self.assertTrue((self.tmp / "1.cubex").read_bytes() == (self.tmp / "3.cubex").read_bytes())
        self.assert_close(self.summarize("3.cubex").entries("tree", ["exclusive"]),
                          self.summarize("run").entries("tree", ["exclusive"]))

    def test_parts_too_large_for_memory_are_joined_in_order(self):
        (self.tmp / "run").mkdir()
        for rank in range(9):
            note = random.Random(rank).randbytes(1200000).hex()
            (self.tmp / f"run/profile.{rank}.0.0").write_text(
                "1 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls # "
                f"<metadata><attribute><name>note</name><value>{note}</value></attribute>"
                '</metadata>\n"main" 1 0 5 5 0 GROUP="TAU_USER"\n0 aggregates\n')
        for name, processes in (("1.xml", 1), ("3.xml", 3), ("3.xml.gz", 3)):
            self.rankfold("convert", "run", "--to", "tau-xml", "-o", name, processes=processes)
        alone = (self.tmp / "1.xml").read_bytes()
        self.assertIn(note.encode(), alone)
        self.assertTrue((self.tmp / "3.xml").read_bytes() == alone)
        self.assertTrue(gzip.decompress((self.tmp / "3.xml.gz").read_bytes()) == alone)

    def test_each_write_to_a_shared_file_is_locked(self):
        formats = ("cubex", "ppk", "tau-xml", "perfetto", "chrome", "slog2")
        for words in [["merge"], *(["convert", "--to", name] for name in formats)]:
            with self.subTest(words):
                writes = 0
                for calls in self.calls_of_two_processes(words, "-e", "trace=fcntl,pwrite64"):
                    for before, call in zip(["", *calls], calls):
                        if found := re.match(r"pwrite64.*, (\d+), (\d+)\)", call):
                            self.assertRegex(before, f"F_WRLCK.*l_start={found[2]}, "
                                                     f"l_len={found[1]}}}\\) += 0")
                            writes += 1
                self.assertGreater(writes, 1)
