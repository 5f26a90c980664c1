"""The plotting examples in jobs/plots, and the snippets in docs/plotting.md."""
import re
import subprocess
import sys

import numpy as np

from made_runs import write_flat_run
from support import DEMO, FIXTURES, ROOT, Case

PLOTS = ROOT / "jobs/plots"
sys.path.insert(0, str(PLOTS))

import loading  # noqa: E402
import plot_batch  # noqa: E402
import plot_run  # noqa: E402


class Plots(Case):
    def run_tool(self, *words):
        done = subprocess.run(list(map(str, words)), cwd=self.tmp, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def assert_figures(self, names):
        figures = {path.stem: path.read_bytes()[1:4] for path in (self.tmp / "figures").iterdir()}
        self.assertEqual(figures, dict.fromkeys(names, b"PNG"))

    def write_index(self):
        for ranks in (1, 2, 4):
            write_flat_run(self.tmp / f"runs/p{ranks}", [{"solve": 8 / ranks, "$_$": 1}] * ranks)
        (self.tmp / "sweep.yaml").write_text(
            'inputs: [runs/*]\noutput: out\nsteps:\n  - summarize: {output: "{run}.h5"}\n')
        self.rankfold("run", "sweep.yaml")
        return self.tmp / "out/sweep-index.h5"

    def test_every_table_loads(self):
        summary = self.summarize(DEMO)
        names = loading.table_names(summary.path)
        self.assertLessEqual({"regions", "tree/values", "messages"}, set(names))
        for name in names:
            self.assertEqual(len(loading.load_table(summary.path, name)),
                             len(summary[f"{name}/row"]), name)

    def test_sparse_values_add_up_to_the_statistics_of_each_metric(self):
        summary = self.summarize(FIXTURES / "profile-multimetric-4r")
        for position, metric in enumerate(summary["metrics/name"]):
            for table in ("regions", "tree"):
                wanted = summary[f"{table}/exclusive_sum"][position]
                matrix = loading.load_values(summary.path, table, metric=metric)
                np.testing.assert_allclose(matrix.sum(axis=0).A1, wanted)
                np.testing.assert_array_equal(
                    loading.load_table(summary.path, table, metric).exclusive_sum, wanted)

    def test_figures_of_a_run(self):
        summary = self.summarize(DEMO)
        self.run_tool(sys.executable, "-B", PLOTS / "plot_run.py", summary.path, "figures")
        self.assert_figures(["spread", "heat-map", "messages", "activity", "waits"])
        idle = [row for row in self.show(summary.path, "--view", "waits")
                if row["additive"] and "completion" not in row["kind"]]
        self.assertAlmostEqual(plot_run.waiting_by_rank(summary.path).values.sum(),
                               sum(row["seconds"] for row in idle))
        self.assertAlmostEqual(loading.load_timeline(summary.path).sum(axis=1).max(), 8)
        cells = plot_run.draw_messages(summary.path).axes[0].collections[0].get_array()
        for row in summary.rows("messages"):
            self.assertEqual(cells.reshape(8, 8)[row["sender"], row["receiver"]], row["bytes"])

    def test_figures_of_a_batch(self):
        index = self.write_index()
        self.run_tool(sys.executable, "-B", PLOTS / "plot_batch.py", index, "figures")
        self.assert_figures(["breakdown", "growth"])
        np.testing.assert_allclose(plot_batch.breakdown(index, None), [[8, 1], [4, 1], [2, 1]])

    def test_gnuplot_reads_show(self):
        summary = self.summarize(DEMO)
        for name, words, label in [("regions", ("flat", "--top", "12"), "compute_stencil"),
                                   ("messages", ("messages",), "receiver")]:
            table = self.rankfold("show", summary.path, "--format", "tsv", "--view", *words)
            (self.tmp / "table.tsv").write_text(table.stdout)
            done = self.run_tool("gnuplot", "-c", PLOTS / f"{name}.gp", "table.tsv", "plot.svg")
            self.assertEqual(done.stderr, "")
            self.assertIn(label, (self.tmp / "plot.svg").read_text())

    def test_snippets_of_the_manual_run(self):
        self.summarize(DEMO)
        self.write_index()
        snippets = re.findall(r"```python\n(.*?)```", (ROOT / "docs/plotting.md").read_text(), re.S)
        self.assertGreater(len(snippets), 3)
        program = f"import sys; sys.path.insert(0, {str(PLOTS)!r})\n" + "\n".join(snippets)
        self.assertIn("compute_stencil", self.run_tool(sys.executable, "-B", "-c", program).stdout)
