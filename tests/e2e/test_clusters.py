"""Clustering of locations."""
import random

from made_runs import write_flat_run
from support import DEMO, Case

SECONDS = {"compute": 10, "exchange": 4, "reduce": 2, "write": 1} | {f"f{i}": 0.2 for i in range(8)}


def noisy(rng, factors=None, noise=0.03):
    return {
        name: seconds * (factors or {}).get(name, 1) * rng.gauss(1, noise)
        for name, seconds in SECONDS.items()
    }


def groups_of(summary):
    labels = summary["locations/cluster"]
    return [list(summary["locations/rank"][labels == row]) for row in summary["clusters/row"]]


def leading_feature(summary, cluster):
    return next(row for row in summary.rows("clusters/features") if row["cluster"] == cluster)


class Clusters(Case):
    def test_a_uniform_run_with_noise_is_one_cluster(self):
        rng = random.Random(1)
        for ranks in (2, 4, 8, 30, 500):
            run = write_flat_run(
                self.tmp / str(ranks), [noisy(rng, noise=0.06) for _ in range(ranks)]
            )
            self.assertEqual(groups_of(self.summarize(run)), [list(range(ranks))])

    def test_planted_groups_are_recovered_on_any_process_count(self):
        rng = random.Random(2)
        kinds = [{}, {"compute": 1.5}, {"compute": 2}, {"write": 4}, {"reduce": 0}]
        planted = [kind for kind, size in enumerate([128, 64, 32, 8, 2]) for _ in range(size)]
        rng.shuffle(planted)
        run = write_flat_run(self.tmp / "run", [noisy(rng, kinds[kind]) for kind in planted])
        summary = self.summarize(run)
        self.assertEqual(list(summary["locations/cluster"]), planted)
        self.assertEqual(
            [planted[row] for row in summary["clusters/representative"]], [0, 1, 2, 3, 4]
        )
        self.assert_identical(summary, self.summarize(run, processes=3))

    def test_groups_that_touch_in_every_region_are_still_recovered(self):
        rng = random.Random(3)
        slower = {"compute": 1.3, "exchange": 1.3, "reduce": 0.75, "write": 1.3}
        ranks = [noisy(rng, slower if rank >= 600 else {}, 0.05) for rank in range(1000)]
        summary = self.summarize(write_flat_run(self.tmp / "run", ranks), processes=2)
        self.assertEqual(list(summary["clusters/ranks"]), ["0-599", "600-999"])

    def test_one_odd_rank_among_thousands(self):
        rng = random.Random(4)
        ranks = [noisy(rng, {"reduce": 1.6} if rank == 1234 else {}) for rank in range(2500)]
        summary = self.summarize(write_flat_run(self.tmp / "run", ranks))
        self.assertEqual(list(summary["clusters/ranks"]), ["0-1233,1235-2499", "1234"])
        feature = leading_feature(summary, 1)
        self.assertEqual(summary["regions/name"][feature["region"]], "reduce")
        self.assertAlmostEqual(feature["value"], ranks[1234]["reduce"])
        self.assertAlmostEqual(feature["others"], 2, delta=0.01)

    def test_the_demo_singles_out_rank_3(self):
        summary = self.summarize(DEMO)
        self.assertIn([3], groups_of(summary))
        self.assertLessEqual(len(groups_of(summary)), 4)
        self.assertEqual(
            leading_feature(summary, summary["locations/cluster"][3])["name"], "compute_stencil"
        )
        self.assertRegex(summary.stdout, r"\s3\s+3\s+compute_stencil 483 ms vs")

    def test_a_given_number_overrides_and_is_kept_in_the_summary(self):
        for count in (1, 2, 6):
            summary = self.summarize(DEMO, "--clusters", count)
            self.assertEqual(len(groups_of(summary)), count)
            self.assertEqual(len(self.show(summary.path, "--view", "clusters")), count)
        self.assertIn("made 8 clusters, not 20", self.summarize(DEMO, "--clusters", 20).stderr)
