"""Signals, full disks and failed peers end a command soon, and leave nothing behind."""
import os
import re
import shutil
import signal
import subprocess
import tarfile
import time
from pathlib import Path

from support import DEMO, ENVIRONMENT, FIXTURES, RANKFOLD, WITHOUT_LEAK_CHECK, Case, command_line

RUN = FIXTURES / "trace-odd-names-2r"
CONVERT = ["convert", "run.tar", "--to", "chrome", "-f", "-o", "out/run.json"]


class Traced(Case):
    def setUp(self):
        super().setUp()
        if subprocess.run(["strace", "-o", self.tmp / "calls", "true"]).returncode != 0:
            self.skipTest("this machine does not allow strace")


class Signals(Traced):
    def setUp(self):
        super().setUp()
        with tarfile.open(self.tmp / "run.tar", "w") as archive:
            archive.add(DEMO, "run")
        self.out = self.tmp / "out"
        self.out.mkdir()
        self.env = WITHOUT_LEAK_CHECK | {"TMPDIR": str(self.out)}

    def start(self, words, prefix=(), **options):
        process = subprocess.Popen([*prefix, *command_line(words)], cwd=self.tmp, env=self.env,
                                   stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE, text=True, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def signal_while_writing(self, name, **options):
        """The signal comes with the first write to the temporary. Unlike the files that MPI opens,
        the writes before that are equally many in every run."""
        self.start(CONVERT, ["strace", "-y", "-o", "calls", "-e", "trace=pwrite64"]).wait(120)
        calls = (self.tmp / "calls").read_text().splitlines()
        writes = [call for call in calls if call.startswith("pwrite64")]
        number = next(i for i, call in enumerate(writes, 1) if re.search("run.json.*partial", call))
        (self.out / "run.json").unlink()
        fault = f"inject=pwrite64:signal={name}:when={number}"
        return self.start(CONVERT, ["strace", "-o", "calls", "-e", fault], **options).wait(120)

    def test_each_signal_removes_the_unpacked_archive_and_the_partial_output(self):
        for name, status in (("TERM", 75), ("INT", 75), ("HUP", 75), ("USR1", 75),
                             ("PIPE", -signal.SIGPIPE), ("XCPU", -signal.SIGXCPU)):
            with self.subTest(name):
                self.assertEqual(self.signal_while_writing(name), status)
                self.assertEqual(os.listdir(self.out), [])

    def test_nohup_is_respected(self):
        status = self.signal_while_writing(
            "HUP", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        self.assertEqual((status, os.listdir(self.out)), (0, ["run.json"]))

    def test_a_closed_pipe_ends_a_listing_in_silence(self):
        process = self.start(["dump", "run.tar", "-q"])
        process.stdout.readline()
        process.stdout.close()
        self.assertEqual(process.wait(120), -signal.SIGPIPE)
        self.assertEqual((process.stderr.read(), os.listdir(self.out)), ("", []))

    def test_sigterm_ends_a_command_that_is_stuck(self):
        process = self.start(["dump", "run.tar", "-q"])
        process.stdout.readline()
        while ") S " not in Path(f"/proc/{process.pid}/stat").read_text():
            time.sleep(0.01)
        process.terminate()
        self.assertEqual(process.wait(120), 75)
        self.assertIn("stopped by a signal", process.stderr.read())
        self.assertEqual(os.listdir(self.out), [])

    def test_the_next_write_clears_what_a_killed_process_left(self):
        self.assertEqual(self.signal_while_writing("KILL"), -signal.SIGKILL)
        self.assertEqual(len(os.listdir(self.out)), 2)
        self.rankfold(*CONVERT, env={"TMPDIR": str(self.out)})
        self.assertEqual(os.listdir(self.out), ["run.json"])

    def test_what_may_belong_to_a_live_process_stays(self):
        self.signal_while_writing("KILL")
        left, = self.out.glob(".run.json.*")
        start, machine, dead, _ = left.name.rsplit("-", 3)
        elsewhere = "0" * len(machine)
        ages = {f"{start}-{machine}-{os.getpid()}-0": 30, f"{start}-{elsewhere}-{dead}-0": 2,
                f"{start}-{elsewhere}-{dead}-1": 30}
        for name, days in ages.items():
            (self.out / name).touch()
            os.utime(self.out / name, (time.time() - days * 86400,) * 2)
        self.rankfold(*CONVERT)
        self.assertEqual({path.name for path in self.out.glob(".run.json.*")}, set(list(ages)[:2]))


class FailedPeer(Traced):
    def test_the_others_give_up_when_one_process_cannot_write(self):
        # The first process is slowed down, so that its share would take it many seconds.
        script = ('case $OMPI_COMM_WORLD_RANK in 0) how=delay_exit=300000;; *) how=error=ENOSPC;; '
                  'esac; exec strace -o calls.$OMPI_COMM_WORLD_RANK -e trace=pwrite64 '
                  '-e inject=pwrite64:$how "$@"')
        run = self.tmp / "run"
        run.mkdir()
        for rank in range(120):
            shutil.copy(RUN / "profile.0.0.0", run / f"profile.{rank}.0.0")
        command = command_line(["convert", "run", "--to", "tau-profile", "-o", "out"], 2)
        start = command.index(str(RANKFOLD))
        done = subprocess.run([*command[:start], "sh", "-c", script, "sh", *command[start:]],
                              cwd=self.tmp, env=WITHOUT_LEAK_CHECK, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertRegex(done.stderr, "error: out/profile.*No space left")
        self.assertLess((self.tmp / "calls.0").read_text().count("pwrite64"), 60)
        self.assertEqual(list(self.tmp.glob("*out*")), [])


class FullDisk(Case):
    def on_disk(self, kilobytes, words, processes=1, redirection=""):
        """Runs with a disk of its own at out/, of which a page is taken. Prints what is there."""
        (self.tmp / "out").mkdir(exist_ok=True)
        script = (f"mount -t tmpfs -o size={kilobytes}k none out || exit 99; echo > out/taken; "
                  f'"$@" {redirection}; status=$?; ls -A out; exit $status')
        done = subprocess.run(["unshare", "-Urm", "sh", "-c", script, "sh",
                               *command_line(words, processes)], cwd=self.tmp, env=ENVIRONMENT,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
        if done.returncode == 99 or done.stderr.startswith("unshare:"):
            self.skipTest("this machine does not allow a private file system")
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertEqual(done.stderr.count("rankfold: error:"), 1, done.stderr)
        self.assertRegex(done.stderr, "error: .*space")
        self.assertNotIn("rankfold-", done.stderr.replace(str(self.tmp), ""))
        return done

    def test_every_writer(self):
        listing = self.rankfold("convert", "--help").stdout.split("Formats to write:")[1]
        formats = re.findall(r"^  (\S+)", listing.split("\n\n")[0], re.MULTILINE)
        lines = [f"convert --to {name} -o out/result" for name in formats if name != "summary"]
        for line in [*lines, "merge -o out/result", "export -o out/result",
                     "report -o out/result.html", "report -o out/result.svg"]:
            for processes in (1, 2):
                with self.subTest(line, processes=processes):
                    done = self.on_disk(4, [*line.split(), RUN], processes)
                    self.assertEqual(done.stdout, "taken\n")

    def test_standard_output(self):
        for words in (["show", RUN], ["dump", RUN], ["info", RUN], ["diff", RUN, RUN], ["--help"],
                      ["--version"], ["--manual"], ["show", "--help"]):
            with self.subTest(words):
                done = self.on_disk(4, words, redirection="> out/printed")
                self.assertIn("standard output", done.stderr)
