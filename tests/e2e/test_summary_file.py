"""The summary as other programs, and rankfold itself, read it."""
import shutil

import h5py
import numpy as np
import scipy.sparse
import xarray

from made_runs import write_flat_run
from summary_edits import edit_cell
from support import DEMO, FIXTURES, Case
from traces import make_trace


class SummaryFile(Case):
    def test_both_xarray_engines_open_every_group(self):
        for run in (FIXTURES / "trace-counters-4r", FIXTURES / "openmdao1-odd/empty"):
            summary = self.summarize(run)
            for group in {name.rpartition("/")[0] for name in summary.datasets}:
                for engine in ("netcdf4", "h5netcdf"):
                    with self.subTest(f"{run.name} {group} {engine}"), xarray.open_dataset(
                        summary.path, group=group, engine=engine
                    ) as table:
                        self.assertFalse([name for name in table.dims if "phony" in name])
                        for name, column in table.variables.items():
                            np.testing.assert_array_equal(column.values, summary[f"{group}/{name}"])

    def test_metrics_are_chosen_by_name(self):
        summary = self.summarize(FIXTURES / "trace-counters-4r")
        with xarray.open_dataset(summary.path, group="regions") as regions:
            frame = regions.sel(metric="CPU_TIME").to_dataframe()
        self.assertEqual(
            dict(zip(frame["name"], frame["exclusive_sum"])),
            summary.statistic("regions", "exclusive_sum", 1),
        )

    def test_the_sparse_and_the_dense_form_agree(self):
        summary = self.summarize(DEMO)
        matrix = scipy.sparse.csr_matrix(
            tuple(
                summary[f"regions/values/{name}"].ravel()
                for name in ("exclusive", "index", "indptr")
            )
        )
        top = summary["regions/top/exclusive"][0]
        np.testing.assert_array_equal(
            np.nan_to_num(top), matrix.toarray().T[summary["regions/top/region"]]
        )
        self.assertEqual(np.isnan(top).sum(), top.size - matrix.nnz)
        with h5py.File(summary.path) as file:
            self.assertEqual(file["tree/values/exclusive"].compression, "gzip")

    def test_path_ids_join_runs_and_never_change(self):
        ids = [
            self.summarize(run).statistic("tree", "path_id")[".TAU application => main"]
            for run in (DEMO, FIXTURES / "overhead-callpath")
        ]
        self.assertEqual(ids, [5647319086804601887] * 2)

    def test_a_summary_of_a_summary_is_the_same(self):
        for words in (
            [FIXTURES / "trace-counters-4r"],
            [FIXTURES / "openmdao1-sellar"],
            [FIXTURES / "profile-callpath-depth2-8r", "--overhead", "3us"],
            [FIXTURES / "profile-sampling-2r"],
            [FIXTURES / "trace-killed-4r"],
        ):
            first = self.summarize(*words)
            again = self.summarize(first.path, output="again.h5", processes=3)
            self.assert_identical(first, again)
            del first.attrs["command"], again.attrs["command"]
            np.testing.assert_equal(again.attrs, first.attrs)

    def test_tables_of_several_chunks_are_written_by_several_processes(self):
        seconds = {f"f{i:05}": i + 1 for i in range(70_000)}
        run = write_flat_run(self.tmp / "run", [seconds, {"f40000": 5, "f69999": 2}])
        summary = self.summarize(run, processes=3)
        wanted = seconds | {"f40000": 40_006, "f69999": 70_002}
        for group in ("regions", "tree"):
            self.assert_close(summary.statistic(group, "exclusive_sum"), wanted)
            self.assertEqual(list(np.flatnonzero(summary[f"{group}/calls"] == 2)), [40_000, 69_999])
        self.assert_identical(summary, self.summarize(run, output="alone.h5"))

    def test_a_large_tree_with_waits_is_the_same_from_its_stretches(self):
        """In each step, one rank works for 10 to 16 us and the other waits for its message."""
        work = {f"step{i:04}": 10 + i % 7 for i in range(4000)}
        scripts, now = {(0, 0): ["0 +main"], (1, 0): ["0 +main"]}, 0
        for i, (name, ticks) in enumerate(work.items()):
            sender, receiver, sent = i % 2, 1 - i % 2, now + ticks
            scripts[sender, 0] += [f"{now} +{name}", f"{sent} +MPI_Send()", f"{sent} >{receiver}:1",
                                   f"{sent} -MPI_Send()", f"{sent} -{name}"]
            scripts[receiver, 0] += [f"{now} +{name}", f"{now} +MPI_Recv()", f"{sent} <{sender}:1",
                                     f"{sent} -MPI_Recv()", f"{sent} -{name}"]
            now = sent
        run = make_trace(self.tmp / "run", {
            location: [*steps, f"{now} -main"] for location, steps in scripts.items()})
        summary = self.summarize(run, processes=5)
        path = [row for row in summary.rows("critical_path") if row["seconds"] > 0]
        self.assertEqual([summary["tree/name"][row["node"]] for row in path],
                         sorted(work, key=lambda name: -work[name]))
        self.assert_close(
            {summary["tree/name"][row["node"]]: (row["seconds"], row["mean"]) for row in path},
            {name: (ticks / 1e6, ticks / 2e6) for name, ticks in work.items()})
        self.assert_identical(summary, self.summarize(run, output="alone.h5"))
        for processes in (1, 3):
            self.rankfold("convert", run, "--to", "folded", "-o", f"{processes}.folded",
                          processes=processes)
        stacks = (self.tmp / "3.folded").read_text()
        self.assertEqual(stacks.count("MPI_Recv"), len(work))
        self.assertEqual(stacks, (self.tmp / "1.folded").read_text())

    def test_long_columns_of_texts_are_read_and_changed_like_any(self):
        """They travel to the first process in pieces, and each long name ends one."""
        names = [f"{i:05}" + "é" * (i % 3) + "x" * (i % 8) for i in range(10_000)]
        for row in (77, -4):
            names[row] += "long" * 70_000
        run = write_flat_run(self.tmp / "run", [dict.fromkeys(names, 1), {names[0]: 1}])
        summary = self.summarize(run, processes=3)
        for engine in ("netcdf4", "h5netcdf"):
            with xarray.open_dataset(summary.path, group="regions", engine=engine) as regions:
                self.assertEqual(list(regions["name"].values), names)
                self.assertEqual(set(regions["module"].values), {""})
        again = self.summarize(summary.path, output="again.h5")
        self.assertEqual(list(again["tree/name"]), names)

        with h5py.File(summary.path, "r+") as file:
            for row in (0, 5000, -3, -2, -1):
                names[row] = file["regions/name"][row] = f"renamed {row}"
            file["notes"] = ["added"] * 5000
        with h5py.File(summary.path) as file:
            self.assertEqual(list(file["regions/name"].asstr()[:]), names)
            self.assertEqual(set(file["notes"].asstr()[:]), {"added"})

    def test_a_newer_or_damaged_summary_is_refused(self):
        good = self.summarize(DEMO).path

        def refusal(change):
            with h5py.File(shutil.copy(good, self.tmp / "bad.h5"), "r+") as file:
                change(file)
            return self.rankfold("summarize", "bad.h5", "-o", "again.h5", status=1).stderr

        self.assertIn("version 2", refusal(lambda file: file.attrs.modify("format_version", 2)))
        self.assertIn("tree/values/calls", refusal(lambda file: file.pop("tree/values/calls")))
        for column in ("tree/parent", "tree/values/index", "regions/values/indptr"):
            edit_cell(shutil.copy(good, self.tmp / "bad.h5"), column, 3, 10**8)
            self.assertIn("missing or damaged", self.rankfold("show", "bad.h5", status=1).stderr)
        (self.tmp / "bad.h5").write_bytes(good.read_bytes()[:50_000])
        self.assertIn("not a whole HDF5 file", self.rankfold("show", "bad.h5", status=1).stderr)
