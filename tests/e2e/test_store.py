"""The history of summaries by commit."""
import hashlib
import json
import os
import resource
import shutil
import struct
import subprocess
import unittest
import zlib
from pathlib import Path

from made_runs import write_flat_run
from support import ENVIRONMENT, RANKFOLD, ROOT, Case, Summary, command_line, read_answers

CORPUS = Path(os.environ.get("RANKFOLD_CORPUS", ROOT.parent / "shared")) / "corpus"


class InWorkTree(Case):
    def setUp(self):
        super().setUp()
        self.env = {"XDG_CONFIG_HOME": str(self.tmp / "user-config"), "TZ": "UTC"}
        self.folder = self.tmp / ".rankfold"
        self.git("init", "--quiet")
        self.first = self.commit("first")
        self.store("init")

    def git(self, *words):
        identity = [
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@localhost",
            "-c",
            "commit.gpgsign=false",
        ]
        return subprocess.run(
            ["git", *identity, *words], cwd=self.tmp, check=True, text=True, capture_output=True
        ).stdout.strip()

    def commit(self, subject):
        self.git("commit", "--quiet", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")

    def store(self, *words, **options):
        return self.rankfold("store", *words, env=self.env, **options)

    def table(self, *words):
        return json.loads(self.store(*words, "--format", "json").stdout)

    def names(self, *words):
        return [(row["tag"], row["name"]) for row in self.table("status", *words)]

    def result(self, name, solve=1.0):
        run = write_flat_run(self.tmp / "runs" / name, [{"solve": solve, "io": 0.5}])
        return self.summarize(run, output=f"{name}.h5").path

    def pend(self, name, **options):
        run = write_flat_run(self.tmp / "runs" / name, [{"solve": 1}] * 2)
        self.rankfold("summarize", run, "--pending", env=self.env, **options)

    def files(self, folder):
        return sorted(path for path in (self.folder / folder).rglob("*") if path.is_file())


class Registry(InWorkTree):
    def test_init_can_be_repeated_and_is_found_from_below(self):
        self.store("add", self.result("a"))
        self.store("init", cwd=self.tmp / "runs/a")
        self.assertIn("a.h5", self.store("status", cwd=self.tmp / "runs/a").stdout)
        self.assertNotIn(".rankfold", self.git("status", "--porcelain"))
        (self.folder / "format").write_text("rankfold-store 2\n")
        for action in ("status", "init", "gc"):
            self.assertIn("version 2", self.store(action, status=1).stderr)

    def test_an_object_is_the_packed_summary_under_its_hash(self):
        path = self.result("a")
        self.store("add", path)
        self.store("add", path)
        [stored] = self.files("objects")
        self.assertEqual(zlib.decompress(stored.read_bytes()), path.read_bytes())
        self.assertEqual(
            stored.parent.name + stored.name, hashlib.sha256(path.read_bytes()).hexdigest()
        )
        self.assertEqual(self.names(), [("0@i", "a.h5")])

    def test_a_result_of_another_commit_is_refused(self):
        path = self.result("a")
        self.assertEqual(Summary(path).attrs["origin"], self.first)
        self.commit("second")
        self.assertEqual(self.summarize(path, output="again.h5").attrs["origin"], self.first)
        self.assertIn(self.first[:12], self.store("add", path, status=1).stderr)
        self.store("add", path, "--commit", "HEAD~1")
        self.assertEqual((self.names(), self.names("--commit", "HEAD~1")), ([], [("0@i", "a.h5")]))
        self.store("add", path, "--force")
        self.assertEqual(len(self.names()), 1)

    def test_pending_results_go_once_they_are_stored(self):
        self.pend("a", processes=2)
        self.pend("b")
        self.store("add", "0@p", "--keep")
        self.assertEqual(len(self.files("pending")), 2)
        self.store("add", "0@p-1@p")
        self.assertEqual(sorted(row["label"] for row in self.table("status")), ["a", "b"])
        self.store("config", "set", "register-after-run", "true")
        self.pend("c")
        self.assertEqual((self.table("status")[0]["label"], self.files("pending")), ("c", []))

    def test_tags_serve_as_inputs(self):
        self.store("add", self.result("a", 1), self.result("b", 2))
        self.commit("second")
        self.result("c", 3)
        self.store("add", "runs/c")
        self.assertEqual(self.show("0@i", processes=2)[0]["exclusive"], 3)
        self.assertEqual(self.show("1@i:HEAD~1")[0]["exclusive"], 1)
        done = self.rankfold("diff", "0@i-1@i:HEAD~1", "vs", "0@i", "--format", "json")
        self.assertEqual(json.loads(done.stdout)[0]["before"], 1.5)
        self.assertIn("0@i to 0@i", self.rankfold("show", "4@i", status=1).stderr)
        self.assertEqual(self.files("tmp"), [])

    def test_a_tagged_result_keeps_its_name(self):
        self.store("add", self.result("a"), self.result("b"))
        newer, older = (row["object"] for row in self.table("status"))
        screen = self.rankfold("diff", "1@i", "0@i").stdout
        self.assertIn(f"Before: {older}/a.h5 ", screen)
        self.assertIn(f"After:  {newer}/b.h5 ", screen)
        self.rankfold("export", "0@i-1@i", "-o", "sent")
        self.assertEqual(sorted(os.listdir(self.tmp / "sent")), ["a.h5", "b.h5"])
        self.commit("second")
        self.store("add", "1@i:HEAD~1", "--force")
        self.assertEqual(self.names(), [("0@i", "a.h5")])

    def test_an_option_of_another_action_is_refused(self):
        self.store("add", self.result("a"))
        for words in [("rm", "0@i", "--label", "b"), ("check", "--format", "json"),
                      ("gc", "--commit", "HEAD")]:
            self.assertIn(f"{words[-2]} is no option", self.store(*words, status=2).stderr)
        self.store("add", "a.h5", "--label", "", status=2)
        self.assertEqual(self.names(), [("0@i", "a.h5")])

    def test_remove_inputs_takes_no_tag(self):
        self.pend("a")
        done = self.rankfold("convert", "0@p", "--to", "summary", "-o", "copy.h5",
                             "--remove-inputs", status=2)
        self.assertIn("store rm", done.stderr)
        self.assertEqual(len(self.files("pending")), 1)

    def test_rm_only_unregisters_and_gc_frees(self):
        self.store("add", self.result("alpha"), self.result("beta"), self.result("gamma"))
        self.assertIn(
            "did you mean 'alpha.h5'", self.store("rm", "beta", "alpah.h5", status=1).stderr
        )
        self.store("rm", "0@i", "alpha.h5")
        self.assertEqual((self.names(), len(self.files("objects"))), ([("0@i", "beta.h5")], 3))
        self.store("gc")
        self.assertEqual(len(self.files("objects")), 1)
        self.store("verify")

    def test_settings_of_the_store_override_the_users(self):
        self.store("config", "set", "threshold", "7%", "--user")
        self.assertEqual(self.store("config", "get", "threshold").stdout, "7%\n")
        self.store("config", "reset", "--template", "ci")
        self.assertEqual(
            self.table("config", "get")[0], {"key": "threshold", "value": "5%", "source": "store"}
        )
        self.store("config", "reset", "threshold")
        self.assertEqual(self.table("config", "get")[0]["source"], "user")
        self.assertIn("'threshold'", self.store("config", "get", "treshold", status=2).stderr)
        self.store("config", "set", "keep-pending", "maybe", status=2)

    def test_the_proposed_job_names_what_is_there_and_runs(self):
        (self.tmp / "inputs").mkdir()
        (self.tmp / "inputs/big case\nsteps: x").write_text("")
        shutil.copy(RANKFOLD, self.tmp / "solver")
        (self.folder / "job.yml").unlink()
        self.store("init")
        self.assertIn("-- ./solver './inputs/big case", (self.folder / "job.yml").read_text())
        self.result("a")
        self.rankfold("run", self.folder / "job.yml", env=self.env)
        self.assertEqual([row["state"] for row in self.table("status")], ["pending"])


class History(InWorkTree):
    def add(self, label, solve):
        self.store("add", self.result(f"{label}-{solve}", solve), "--label", label)

    def test_check_uses_the_nearest_ancestor_with_the_label(self):
        self.add("small", 1)
        self.add("large", 10)
        second = self.commit("second")
        self.add("small", 2)
        self.commit("nothing measured")
        self.commit("fourth")
        self.store("check", status=1)
        for label, solve in [("small", 2.1), ("large", 12), ("fresh", 5)]:
            self.add(label, solve)
        done = self.store("check", status=3)
        self.assertIn(f"small: against {second[:12]}", done.stdout)
        self.assertIn(f"large: against {self.first[:12]}", done.stdout)
        self.assertIn("regression in 1 of 3 labels", done.stderr)
        self.store("check", "--label", "small")
        self.store("config", "set", "threshold", "25%")
        self.store("check")
        self.store("check", "--threshold", "1%", "--label", "small", status=3)

    def test_log_follows_a_region(self):
        self.add("case", 1)
        self.commit("<b>slower</b>")
        self.add("case", 2)
        self.add("case", 4)
        self.assertEqual(
            [
                (row["subject"], row["runs"], row["inclusive"])
                for row in self.table("log", "--region", "solve")
            ],
            [("<b>slower</b>", 2, 3), ("first", 1, 1)],
        )
        self.assertIn("'solve'", self.store("log", "--region", "slove", status=1).stderr)
        self.store("log", "--region", "solve", "-o", "page.html")
        page = (self.tmp / "page.html").read_text()
        self.assertIn(self.first[:12], page)
        self.assertNotIn("<b>slower</b>", page)


def perun_profile(amount, **more):
    return json.dumps(
        {
            "header": {"type": "time", "cmd": "app", "workload": "w", "units": {"time": "s"}},
            "collector_info": {"name": "time", "params": {}},
            "postprocessors": [],
            "resource_type_map": {"real#0": {"uid": "real", "type": "time"}},
            "resources": {"real#0": {"amount": [amount]}},
            **more,
        }
    ).encode()


def write_perun_store(folder, commit, version, string_count):
    """Three profiles, whose amounts and times rise, and a pending one."""

    def save(name, content):
        (folder / "objects" / name[:2]).mkdir(parents=True, exist_ok=True)
        (folder / "objects" / name[:2] / name[2:]).write_bytes(content)

    index = b"pidx" + struct.pack("<ii", version, 3)
    for amount, name in [(2, b"a.perf"), (3, b"b.perf"), (1, b"c.perf")]:
        content = b"profile time %d\0%s" % (len(perun_profile(amount)), perun_profile(amount))
        digest = hashlib.sha1(content)
        save(digest.hexdigest(), zlib.compress(content))
        index += struct.pack("<I", 86400 * amount) + digest.digest() + name + b"\0"
        index += (struct.pack("<I", 4) + b"text") * string_count
    save(commit, index)
    (folder / "jobs").mkdir()
    (folder / "jobs/new.perf").write_bytes(perun_profile(9, origin=commit))


class Import(InWorkTree):
    def test_each_index_layout(self):
        for version, string_count in [(1, 0), (2, 6), (2, 5)]:
            shutil.rmtree(self.tmp / ".perun", ignore_errors=True)
            commit = self.commit(f"layout {string_count}")
            write_perun_store(self.tmp / ".perun", commit, version, string_count)
            self.store("import")
            self.assertIn("Imported 0 registered and 0 pending", self.store("import").stdout)
            self.assertEqual(
                [(row["name"], row["time"], row["label"]) for row in self.table("status")[:3]],
                [
                    (name, f"1970-01-0{day} 00:00:00", "time app w")
                    for name, day in [("b.perf", 4), ("a.perf", 3), ("c.perf", 2)]
                ],
            )
            self.assertEqual(
                [self.show(tag)[0]["exclusive"] for tag in ("0@i", "2@i", "0@p")], [3, 1, 9]
            )
            self.store("add", "0@p")

    def test_a_damaged_object_costs_only_itself(self):
        write_perun_store(self.tmp / "old", self.first, 2, 5)
        victim = next(
            path for path in (self.tmp / "old/objects").glob("*/*") if path.name != self.first[2:]
        )
        victim.write_bytes(victim.read_bytes()[:-3])
        self.assertIn(victim.name, self.store("import", "old", status=1).stderr)
        self.assertEqual(len(self.names()), 3)

    @unittest.skipUnless((CORPUS / "perun-store").exists(), "there is no reference corpus")
    def test_stores_that_perun_wrote(self):
        for source in sorted((CORPUS / "perun-store").glob("v*")):
            shutil.rmtree(self.folder)
            self.store("init")
            self.store("import", source)
            wanted = read_answers(source / "expected-index.tsv")
            for commit in {row["commit"] for row in wanted}:
                rows = self.table("status", "--commit", commit)
                self.assertEqual(
                    [(row["time"], row["name"]) for row in rows if row["tag"].endswith("i")],
                    sorted(
                        (
                            (row["time_utc"], row["name"])
                            for row in wanted
                            if row["commit"] == commit
                        ),
                        reverse=True,
                    ),
                )


class Safety(InWorkTree):
    def test_twenty_tasks_add_at_once(self):
        path = self.result("a")
        tasks = [
            subprocess.Popen(
                command_line(["store", "add", path, "--label", f"task{i}", "-q"]),
                cwd=self.tmp,
                env=ENVIRONMENT | self.env,
            )
            for i in range(20)
        ]
        self.assertEqual([task.wait() for task in tasks], [0] * 20)
        self.assertEqual(
            {row["label"] for row in self.table("status")}, {f"task{i}" for i in range(20)}
        )
        self.store("verify")

    def test_a_kill_at_each_step_loses_nothing(self):
        self.store("add", self.result("old"))
        self.pend("new")
        shutil.copytree(self.folder, self.tmp / "before")
        kills = 0
        for calls in ("pwrite64", "fsync", "rename,renameat,renameat2", "unlink,unlinkat"):
            for nth in range(1, 9):
                shutil.rmtree(self.folder)
                shutil.copytree(self.tmp / "before", self.folder)
                calls_if_known = ",".join(f"?{call}" for call in calls.split(","))
                killed = subprocess.run(
                    [
                        "strace",
                        "-o",
                        "/dev/null",
                        "-e",
                        f"inject={calls_if_known}:signal=KILL:when={nth}",
                        *command_line(["store", "add", "0@p"]),
                    ],
                    cwd=self.tmp,
                    env=ENVIRONMENT | self.env | {"ASAN_OPTIONS": "detect_leaks=0"},
                    capture_output=True,
                )
                if b"ptrace" in killed.stderr.lower():
                    self.skipTest("this machine does not allow strace")
                if killed.returncode == 0:
                    break
                kills += 1
                self.store("verify")
                self.assertEqual({row["name"][:3] for row in self.table("status")}, {"old", "new"})
                self.store("add", "0@p")
                self.store("gc")
                self.assertEqual(
                    [len(self.files(folder)) for folder in ("objects", "index", "pending")],
                    [2, 1, 0],
                )
        self.assertGreaterEqual(kills, 8)

    def test_a_full_disk_loses_nothing(self):
        self.store("add", self.result("old"))
        self.pend("new")
        before = [self.files(folder) for folder in ("objects", "index", "pending")]
        failed = self.store(
            "add",
            "0@p",
            status=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        )
        self.assertIn("cannot write", failed.stderr)
        self.assertEqual([self.files(folder) for folder in ("objects", "index", "pending")], before)
        self.store("verify")

    def test_verify_finds_a_flipped_byte(self):
        path = self.result("a")
        self.store("add", path)
        for stored in self.files("objects") + self.files("index"):
            whole = stored.read_bytes()
            for place in (0, 70, len(whole) - 2):
                stored.write_bytes(
                    whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place:][1:]
                )
                self.assertIn(stored.name, self.store("verify", status=1).stderr)
                self.rankfold("show", "0@i", status=1)
            stored.write_bytes(whole)
        self.files("objects")[0].write_bytes(b"lost")
        self.store("add", path)
        self.store("verify")
        self.files("index")[0].write_text("damaged")
        self.store("gc", status=1)
        self.assertEqual(len(self.files("objects")), 1)
