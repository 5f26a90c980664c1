"""Pages and pictures hold no command line, directory or user name unless they are asked to."""
import json
import re
import shutil

from support import FIXTURES, Case

SETTINGS = {"Command Line": "./app --token=SECRET", "CWD": "/scratch/SECRET", "username": "SECRET",
            "Executable": "/opt/SECRET/app", "TAU_PLUGINS_PATH": "/SECRET", "SECRET_KEY": "1",
            "CPU Type": "Abacus 9", "TAU_CALLPATH_DEPTH": "77"}
NAMES = {
    "solve [{/home/SECRET/My SECRET (2)/solver.c} {3,1}]": "solve [{solver.c} {3,1}]",
    "step [{SECRET/step} {9,1}]": "step [{step} {9,1}]",
    "UNRESOLVED /opt/SECRET/lib/libm.so.6 ADDR 0x4": "UNRESOLVED libm.so.6 ADDR 0x4",
    "!$omp for @/u/SECRET@site/n=SECRET/loop.f90:12": "!$omp for @loop.f90:12",
    "main (SECRET/tools/run.py:7)": "main (run.py:7)",
    "lambda at /data/SECRET/an old SECRET/a.cpp:3": "lambda at a.cpp:3",
    "chdir /home/SECRET": "chdir ~",
    "copy ~SECRET/a.txt to ../SECRET/b": "copy a.txt to b",
    **{name: name for name in ("operator/(A, B)", "MPI/IO in MB/s", "java/lang/String.hashCode")},
}
LONG_NAME = "deep [{/" + "SECRET/" * 200 + "deep.c} {1,1}]"


def column(page, table, name):
    data = json.loads(re.search(r'application/json"[^>]*>(.*?)</script>', page, re.DOTALL)[1])
    return next(each["values"] for each in data[table] if each["name"] == name)


class Privacy(Case):
    def make_run(self, folder, ranks=2, slowdown=1):
        run = self.tmp / folder
        run.mkdir(parents=True)
        names = [*NAMES, LONG_NAME]
        attributes = "".join(f"<attribute><name>{key}</name><value>{value}</value></attribute>"
                             for key, value in SETTINGS.items())
        for rank in range(ranks):
            time = 1000000 * (1 + 3 * rank) * slowdown
            rows = "".join(f'"{name}" 1 0 {time} {time} 0 GROUP="TAU_USER"\n' for name in names)
            (run / f"profile.{rank}.0.0").write_text(
                f"{len(names)} templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl "
                f"ProfileCalls # <metadata>{attributes}</metadata>\n{rows}0 aggregates\n")
        return run

    def page(self, *words, output="page.html"):
        self.rankfold(*words, "-f", "-o", output)
        return (self.tmp / output).read_text()

    def test_every_page_and_picture(self):
        runs = [self.make_run(f"SECRET/{size} SECRET/run", size, size) for size in (2, 3, 4, 5)]
        damaged = self.make_run("SECRET/damaged", 3)
        (damaged / "profile.1.0.0").write_text("")
        self.summarize(damaged)
        for words, outputs in ((["report", damaged], "html svg"), (["report", "run.h5"], "html"),
                               (["diff", *runs[:2]], "html svg"), (["scaling", *runs], "html")):
            for output in (f"page.{ending}" for ending in outputs.split()):
                with self.subTest(words[0], output=output):
                    page = self.page(*words, output=output)
                    self.assertEqual(re.findall(".{0,40}(?:SECR|CRET).{0,40}", page), [])
                    self.assertIn("solver.c", page)
                    self.assertIn("/home/SECRET/", self.page(*words, "--include-private",
                                                             output=output))

    def test_names_lose_only_their_directories_and_known_settings_stay(self):
        run = self.make_run("run")
        page = self.page("report", run)
        self.assertLessEqual(set(NAMES.values()), set(column(page, "names", "name")))
        self.assertEqual(column(page, "metadata", "value"), ["Abacus 9", "77"])
        self.assertIn("Left out: 6 recorded settings", page)
        whole = self.page("report", run, "--include-private")
        self.assertEqual(set(column(whole, "metadata", "key")), set(SETTINGS))

    def test_windows_paths(self):
        names = {r"C:\Users\A SECRET\y.py(3): g": "y.py(3): g", r"\\host\SECRET\z.py": "z.py",
                 r"h [{..\SECRET\h.c} {1,1}]": "h [{h.c} {1,1}]", r"print:\n": r"print:\n",
                 r"App\Models\User::save /srv/SECRET/User.php": r"App\Models\User::save User.php"}
        (self.tmp / "a.json").write_text(json.dumps([
            {"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": 10 * i, "dur": 5}
            for i, name in enumerate(names)]))
        self.assertEqual(set(names.values()),
                         set(column(self.page("report", "a.json"), "names", "name")))

    def test_a_run_in_a_home_directory_is_not_named_after_its_user(self):
        self.assertNotIn("SECRET", self.page("report", self.make_run("SECRET")))

    def test_binaries_and_source_files_of_samples(self):
        for fixture in ("perf-script-mpi4", "oprofile-demo/events.opannotate.txt"):
            with self.subTest(fixture):
                whole = self.page("report", FIXTURES / fixture, "--include-private")
                folders = set(re.findall(r'"(/[\w/.-]+/)[\w.-]+"', whole))
                self.assertTrue(folders)
                page = self.page("report", FIXTURES / fixture)
                self.assertEqual([folder for folder in folders if folder in page], [])

    def test_a_recorded_command_and_the_option_in_a_job_file(self):
        self.rankfold("record", "--tool", "time", "-o", "run", "--", shutil.which("true"), "SECRET")
        (self.tmp / "job.yml").write_text(
            "inputs: run\noutput: out\nsteps:\n  - report: {output: mail.html}\n"
            "  - report: {output: own.html, include-private: true}\n")
        self.rankfold("run", "job.yml")
        self.assertNotIn("SECRET", (self.tmp / "out/mail.html").read_text())
        self.assertIn("SECRET", (self.tmp / "out/own.html").read_text())
