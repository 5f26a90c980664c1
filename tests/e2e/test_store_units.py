"""The store never puts values of different units side by side."""
import test_store


class Units(test_store.InWorkTree):
    def add(self, count):
        (self.tmp / "stat.txt").write_text(
            f" Performance counter stats for './app':\n\n {count} energy\n\n"
            " 2.5 seconds time elapsed\n")
        self.store("add", self.summarize("stat.txt").path, "--label", "app")

    def test_a_metric_whose_unit_changed(self):
        self.add("5000")
        self.commit("second")
        self.add("5.00 Joules")
        self.assertIn("the units of 'energy' differ",
                      self.store("check", "--metric", "energy", status=1).stderr)
        rows = self.table("log", "--region", "[program]", "--metric", "energy")
        self.assertEqual([row["inclusive"] for row in rows], [5])
