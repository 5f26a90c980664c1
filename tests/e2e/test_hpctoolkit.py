"""HPCToolkit's databases."""
import struct

from hpctoolkit_databases import LOOP, MAIN, hybrid_run, write_database
from support import Case


class Reading(Case):
    def test_loops_fold_into_frames_and_call_sites_merge(self):
        run = write_database(self.tmp / "run", [({"THREAD": 0}, {
            (*MAIN, LOOP): 1,
            (*MAIN, LOOP, ("f", "/bin/app", 1)): 2,
            (*MAIN, ("f", "/bin/app", 2), "f"): 4,
            (*MAIN, (0x1A0, "/lib/libx.so")): 8,
        })])
        summary = self.summarize(run)
        self.assert_close(summary.entries("tree"), {
            (0, 0, "main thread"): (0, 15, 0),
            (0, 0, "main thread => main"): (0, 15, 1),
            (0, 0, "main thread => main => f"): (0, 6, 2),
            (0, 0, "main thread => main => f => f"): (0, 4, 4),
            (0, 0, "main thread => main => libx.so+0x1a0"): (0, 8, 8),
        })
        self.assertEqual(summary.entries("regions")[0, 0, "f"], (0, 6, 6))

    def test_locations_are_the_same_at_any_process_count(self):
        summary = self.summarize(hybrid_run(self.tmp / "run"))
        self.assertEqual(
            [(row["rank"], row["thread"], row["kind"], row["name"], row["host"])
             for row in summary.rows("locations")],
            [(0, 0, "main", "", "hostid-000000a0"), (0, 1, "thread", "thread 2", "hostid-000000a0"),
             (0, 2, "thread", "thread 5", "hostid-000000a0"),
             (0, 3, "gpu", "context 1 stream 7", "hostid-000000a0"),
             (1, 0, "main", "", "hostid-000000a1"),
             (1, 1, "thread", "thread 1", "hostid-000000a1")])
        shared = self.summarize(self.tmp / "run", output="three.h5", processes=3)
        self.assert_identical(summary, shared)

    def test_mpi_and_openmp_are_told_from_work(self):
        screen = self.summarize(hybrid_run(self.tmp / "run")).stdout
        self.assertIn("over 4 of the 5 threads and 10.0 s", screen)
        self.assertNotIn("calls", screen)
        self.assertNotIn("calls", self.rankfold("show", "run.h5", "--view=locations").stdout)
        for share in ("50% useful", "20% in MPI", "20% in OpenMP barriers", "10% idle"):
            self.assertIn(share, screen)
        self.assertNotIn("[libmpi.so.12] [", screen)

    def test_a_lead_of_a_few_samples_is_no_finding(self):
        def screen(samples):
            return self.summarize(write_database(self.tmp / "run", [
                ({"RANK": rank, "THREAD": 0},
                 {MAIN: 0.005, (*MAIN, "solve"): 0.005 * samples * (2 if rank == 2 else 1),
                  (*MAIN, "MPI_Barrier"): 0.005 * samples * (rank != 2)})
                for rank in range(4)])).stdout

        self.assertNotIn("Rank 2", screen(4))
        self.assertIn("Rank 2", screen(400))

    def test_growth_by_a_few_samples_is_no_regression(self):
        for samples, status in ((4, 0), (400, 3)):
            for name, factor in (("before", 1), ("after", 1.5)):
                write_database(self.tmp / name, [({"THREAD": 0}, {
                    MAIN: 0.005, (*MAIN, "solve"): 0.005 * samples * factor})])
            self.rankfold("diff", "before", "after", "--check", status=status)

    def test_empty_metrics_are_left_out_and_gpu_time_leads(self):
        metrics = [f"EMPTY{number}" for number in range(500)] + ["GINS", "GPUOP (sec)", "COPY (B)"]
        summary = self.summarize(write_database(self.tmp / "run", [({"THREAD": 0}, {
            (*MAIN, "<gpu kernel>"): {"GINS": 5, "GPUOP (sec)": 2},
            MAIN: {"COPY (B)": 8}})], metrics))
        self.assertEqual(list(zip(summary["metrics/name"], summary["metrics/unit"])),
                         [("GPUOP (sec)", "s"), ("COPY (B)", "bytes"), ("GINS", "")])
        self.assertIn("No CPU time was sampled", summary.stdout)

    def test_cpu_time_is_named(self):
        summary = self.summarize(
            write_database(self.tmp / "run", [({"THREAD": 0}, {MAIN: 1})], ["CPUTIME (sec)"]))
        self.assertEqual(list(summary["metrics/name"]), ["time"])
        self.assertIn("Times are CPU times", summary.stdout)


class Damage(Case):
    def setUp(self):
        super().setUp()
        self.folder = hybrid_run(self.tmp / "run")
        self.values = self.folder / "profile.db"

    def test_a_cut_costs_only_the_threads_after_it(self):
        whole = self.summarize("run").entries("tree")
        self.values.write_bytes(self.values.read_bytes()[:-30])
        summary = self.summarize("run", processes=2)
        self.assertEqual(summary.damage(), {"profile.db": "cut"})
        self.assertEqual(list(summary["locations/complete"]), [1, 1, 1, 1, 0, 1])
        self.assertEqual(summary.entries("tree"),
                         {key: values for key, values in whole.items() if key[:2] != (1, 0)})

    def test_a_huge_count_costs_only_its_thread(self):
        data = bytearray(self.values.read_bytes())
        struct.pack_into("<Q", data, 64 + 48, 2**60)
        self.values.write_bytes(data)
        self.assertEqual(list(self.summarize("run")["locations/complete"]), [1, 1, 1, 1, 1, 0])

    def test_a_lost_file_is_named(self):
        self.values.unlink()
        self.assertIn("profile.db: is missing", self.rankfold("show", "run", status=1).stderr)

    def test_other_kinds_point_to_hpcprof(self):
        for name in ("experiment.xml", "app-000000-000-a8c0-123-0.hpcrun"):
            folder = self.tmp / name.rpartition(".")[2]
            folder.mkdir()
            (folder / name).write_text('<?xml version="1.0"?>\n')
            for path in (folder, folder / name):
                self.assertIn("hpcprof", self.rankfold("show", path, status=1).stderr)

    def test_two_databases_are_not_added(self):
        hybrid_run(self.tmp / "other")
        self.assertIn("two databases", self.rankfold("show", "run", "other", status=1).stderr)

    def test_no_part_is_replaced_or_removed(self):
        (self.folder / "src/deep").mkdir(parents=True)
        for name in ("cct.db", "src/deep/a.c"):
            (self.folder / name).write_text("kept")
        for name in ("profile.db", "cct.db", "src/deep/a.c"):
            for named in ("run", "run/meta.db"):
                done = self.rankfold("summarize", named, "-f", "-o", f"run/{name}", status=1)
                self.assertIn("would destroy the input", done.stderr)
        done = self.rankfold("convert", "run", "--to", "summary", "-o", "run.h5", "--remove-inputs")
        self.assertIn("kept the inputs", done.stderr)
        self.assertTrue(self.values.exists())
