"""Both ways into Hatchet keep the ranks."""
import json

from hatchet_files import read_json, read_tau
from support import FIXTURES, Case


def profile(metric, main, child):
    """The root is neither the first row nor the first name."""
    return f"""3 templated_functions_MULTI_{metric}
# Name Calls Subrs Excl Incl ProfileCalls #
"child" 2 0 {child} {child} 0 GROUP="TAU_USER"
"main" 1 2 {main} {main + child} 0 GROUP="TAU_USER"
"main => child" 2 0 {child} {child} 0 GROUP="TAU_CALLPATH|TAU_USER"
0 aggregates
"""


class Hatchet(Case):
    def paths(self, summary, scale=1):
        return {(rank, thread, tuple(path.split(" => "))): scale * inclusive
                for (rank, thread, path), (_, inclusive, _) in summary.entries("tree").items()}

    def write_fractions(self):
        for metric, scale in [("TIME", 1), ("PAPI_TOT_CYC", 3)]:
            folder = self.tmp / f"run/MULTI__{metric}"
            folder.mkdir(parents=True)
            for rank in range(2):
                (folder / f"profile.{rank}.0.0").write_text(
                    profile(metric, scale * (10.25 + rank), scale * 0.125))

    def test_json_has_every_path_on_every_thread(self):
        run = FIXTURES / "profile-threads-4r"
        wanted = self.paths(self.summarize(run))
        self.rankfold("convert", run, "--to", "hatchet", "-o", "out.json", processes=3)
        rows = read_json(self.tmp / "out.json")
        self.assertEqual(set(rows),
                         {(*location[:2], other[2]) for location in wanted for other in wanted})
        self.assert_close({key: row["time (inc)"] for key, row in rows.items()},
                          {key: wanted.get(key, 0) for key in rows})

    def test_a_profile_starts_with_its_root_in_whole_numbers_and_loses_nothing(self):
        self.write_fractions()
        before = self.summarize("run")
        self.rankfold("convert", "run", "--to", "tau-profile", "-o", "out", "--remove-inputs")
        self.assertEqual(list((self.tmp / "run").rglob("profile.*")), [])
        self.assertEqual(read_tau(self.tmp / "out/MULTI__TIME"), {
            (0, 0, ("main",)): 10, (0, 0, ("main", "child")): 0.125,
            (1, 0, ("main",)): 11, (1, 0, ("main", "child")): 0.125})
        after = self.summarize("out", output="after.h5")
        for metric in range(2):
            self.assertEqual(after.entries("tree", metric=metric),
                             before.entries("tree", metric=metric))
        self.assertNotIn("first row", str([data.tolist() for data in after.datasets.values()]))
        self.rankfold("convert", "out", "--to", "ppk", "-o", "out.ppk", "--remove-inputs")
        self.assertEqual(list((self.tmp / "out").rglob("profile.*")), [])

    def test_an_edited_first_row_is_read_as_it_stands(self):
        self.write_fractions()
        self.rankfold("convert", "run", "--to", "tau-profile", "-o", "out")
        file = self.tmp / "out/MULTI__TIME/profile.0.0.0"
        file.write_text(file.read_text().replace('"main" 1 2 10 10', '"main" 1 2 50 50'))
        self.assertAlmostEqual(self.summarize("out").entries("regions")[0, 0, "main"][2], 50e-6, 12)

    def test_several_roots_get_one_above_them_which_is_dropped_again(self):
        calls = [(0, "setup", 1, 2.5), (0, "solve", 5, 9), (0, "setup", 6, 0.25),
                 (1, "solve", 1, 3)]
        (self.tmp / "run.json").write_text(json.dumps([
            {"ph": "X", "pid": pid, "tid": 0, "name": name, "ts": start, "dur": length}
            for pid, name, start, length in calls]))
        before = self.summarize("run.json")
        self.rankfold("convert", "run.json", "--to", "tau-profile", "-o", "out", processes=2)
        got = read_tau(self.tmp / "out")
        self.assertEqual({path[0] for _, _, path in got}, {".rankfold root"})
        self.assert_close({(*key[:2], key[2][1:]): value for key, value in got.items()
                           if key[2][1:]}, self.paths(before, 1e6))
        after = self.summarize("out", output="after.h5")
        for group in ("tree", "regions"):
            self.assert_close(after.entries(group), before.entries(group), 1e-12)
