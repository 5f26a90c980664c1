"""The SQLite exports of Nsight Systems."""
import json
import sqlite3
import unittest

from nsys_exports import SESSION_START, Export, global_id, sample
from support import FIXTURES, RANKFOLD, Case
from tau_files import contents

HAS_SQLITE = b"built without SQLite" not in RANKFOLD.read_bytes()


@unittest.skipUnless(HAS_SQLITE, "built without SQLite")
class NsysCase(Case):
    def calls(self, summary):
        """(rank, thread, path) -> calls and inclusive microseconds."""
        return {key: (calls, round(seconds * 1e6, 3))
                for key, (calls, seconds, _) in summary.entries("tree").items()}

    def read(self, export):
        return self.summarize(export.write(self.tmp / "report.sqlite"))


class Calls(NsysCase):
    def test_each_kind_of_row(self):
        summary = self.read(sample())
        self.assertEqual(self.calls(summary), {
            (0, 0, "ProfilerStep*"): (1, 90), (0, 0, "ProfilerStep* => aten::mm"): (1, 10),
            (0, 0, "ProfilerStep* => aten::mm => cudaLaunchKernel"): (1, 10),
            (0, 0, "ProfilerStep* => MPI_Barrier"): (1, 40),
            (0, 0, "left open"): (1, 10), (0, 0, "left open => cuCtxSynchronize"): (1, 5),
            (0, 1, "gemm(float *)"): (1, 20), (0, 1, "Memcpy DtoH"): (1, 5),
            (0, 1, "Memset"): (1, 2), (0, 1, "CUDA graph"): (1, 10),
            (0, 2, "ncclDevKernel_AllReduce_Sum"): (1, 20)})
        self.assertEqual(list(summary["locations/kind"]), ["main", "gpu", "gpu"])
        self.assertEqual(list(summary["locations/name"]),
                         ["MPI Rank 0", "GPU 0 stream 7", "GPU 0 stream 9"])
        self.assertEqual(summary.damage(), {})
        self.assertIn("closed 1 call without an end", summary.stderr)

    def test_an_mpi_call_counts_once_however_many_requests_it_has(self):
        export = Export().nvtx("MPI_Init", 1, 5, domain=1, is_registered=True)
        for _ in range(3):
            export.mpi("START_WAIT", "MPI_Waitall", 10, 20).mpi("START_WAIT", "MPI_Waitall", 20, 25)
            export.mpi("START_WAIT", "MPI_Testall", 30, 30)
        export.mpi("P2P", "MPI_Sendrecv", 40, 44).mpi("P2P", "MPI_Sendrecv", 40, 45)
        summary = self.read(export.mpi("OTHER", "MPI_Finalize", 50, 60))
        self.assertEqual(self.calls(summary), {
            (0, 0, "MPI_Init"): (1, 4), (0, 0, "MPI_Waitall"): (2, 15),
            (0, 0, "MPI_Testall"): (1, 0), (0, 0, "MPI_Sendrecv"): (1, 5),
            (0, 0, "MPI_Finalize"): (1, 10)})
        self.assertEqual(set(summary["regions/group"]), {"MPI"})

    def test_a_kernel_finds_its_launch_and_nccl_is_communication(self):
        summary = self.read(sample())
        paths = summary.labels("tree")
        self.assert_close({paths[row["node"]]: row["seconds"]
                           for row in summary.rows("launches") if row["node"] >= 0},
                          {"ProfilerStep* => aten::mm => cudaLaunchKernel": 20e-6}, 0)
        gpu, = summary.rows("gpu")
        self.assert_close({key: gpu[key] for key in ("idle", "communication", "overlap")},
                          {"idle": 10e-6, "communication": 20e-6, "overlap": 5e-6}, 0)
        self.assertEqual(list(summary["steps/step"]), [3])

    def test_a_conversion_keeps_the_calls(self):
        wanted = self.calls(self.read(sample()))
        self.rankfold("convert", "report.sqlite", "--to", "chrome", "-o", "out.json")
        self.assertEqual(self.calls(self.summarize("out.json")), wanted)


class Ranks(NsysCase):
    def test_a_rank_is_what_the_file_states_at_any_process_count(self):
        exports = [
            Export().environment(SLURM_PROCID=0, OMPI_COMM_WORLD_RANK=3, LOCAL_RANK=1),
            Export().environment(SLURM_PROCID=2),
            Export().environment(PMI_RANK=0).nvtx("MPI Rank 1", 0, None, kind=39),
            Export().add("MPI_RANKS", globalTid=global_id(100, 100), rank=0)]
        for name, export in zip("abcd", exports):
            export.nvtx(name, 1, 2).write(self.tmp / "run" / name)
        summary = self.summarize("run")
        self.assertEqual(sorted(self.calls(summary)),
                         [(0, 0, "d"), (1, 0, "c"), (2, 0, "b"), (3, 0, "a")])
        self.assert_identical(summary, self.summarize("run", output="three.h5", processes=3))

    def test_the_processes_of_one_file_do_not_share_its_launchers_rank(self):
        for node in range(2):
            export = Export().environment(SLURM_PROCID=node)
            for export.pid in (12, 9):
                export.nvtx("helper", 1, 2, tid=5).nvtx(f"{node}:{export.pid}", 1, 2)
            export.write(self.tmp / f"run/node{node}.sqlite")
        self.assertEqual(sorted(key for key in self.calls(self.summarize("run")) if key[1] == 0),
                         [(0, 0, "0:9"), (1, 0, "0:12"), (2, 0, "1:9"), (3, 0, "1:12")])

    def test_files_share_a_clock(self):
        Export().nvtx("early", 1, 2).write(self.tmp / "run/0.sqlite")
        later = Export(session_start=SESSION_START + 5000)
        later.nvtx("late", 1, 2).write(self.tmp / "run/1.sqlite")
        epoch = SESSION_START // 1000
        Export().nvtx("normalized", epoch + 3, epoch + 4).write(self.tmp / "run/2.sqlite")
        self.rankfold("convert", "run", "--to", "chrome", "-o", "out.json")
        events = json.loads((self.tmp / "out.json").read_text())["traceEvents"]
        self.assertEqual({event["name"]: event["ts"] for event in events if event["ph"] in "BX"},
                         {"early": 0, "late": 5, "normalized": 2})

    def test_two_runs_in_one_folder_are_refused(self):
        for pid in (1, 2):
            Export(pid).environment(PMI_RANK=0).nvtx("a", 1, 2).write(self.tmp / f"run/{pid}")
        self.assertRegex(self.rankfold("show", "run", status=1).stderr, "run/1.*run/2")


class Files(NsysCase):
    def test_nothing_of_the_environment_is_kept(self):
        export = sample().environment(TOKEN="hunter2")
        export.add("TARGET_INFO_SYSTEM_ENV", name="Hostname", value="node7")
        export.add("TARGET_INFO_SYSTEM_ENV", name="UserName", value="hunter2")
        export.add("ProcessStreams", contentId=export.string("the password is hunter2"))
        summary = self.read(export)
        self.assertEqual(set(summary["locations/host"]), {"node7"})
        texts = [str(data.tolist()) for data in summary.datasets.values()]
        self.assertNotIn("hunter2", "".join(texts) + summary.stdout + summary.stderr)
        self.assertNotIn(b"hunter2", (self.tmp / "run.h5").read_bytes())

    def test_reading_leaves_the_folder_as_it_is(self):
        sample().write(self.tmp / "run/a?mode=rw#%41 b", journal="wal")
        before = contents(self.tmp / "run"), (self.tmp / "run").stat().st_mtime_ns
        self.assertEqual(len(self.calls(self.summarize("run"))), 11)
        self.assertEqual((contents(self.tmp / "run"), (self.tmp / "run").stat().st_mtime_ns),
                         before)

    def test_a_cut_keeps_only_whole_rows(self):
        export = Export()
        for i in range(300):
            export.kernel("k", 10 * i, 10 * i + 7)
        whole = export.write(self.tmp / "report.sqlite").read_bytes()
        counts = []
        for lost in (1, 9, 512, 700, 4000):
            (self.tmp / "report.sqlite").write_bytes(whole[:-lost])
            summary = self.summarize("report.sqlite")
            (calls, microseconds), = self.calls(summary).values()
            self.assertEqual(microseconds, 7 * calls)
            self.assertEqual(summary.damage(), {"report.sqlite": "cut"})
            self.assertEqual(list(summary["locations/complete"]), [0])
            counts.append(calls)
        self.assertTrue(300 > counts[0] > counts[-1] > 100, counts)

    def test_a_lost_rank_is_listed(self):
        whole = sample().write(self.tmp / "run/0.sqlite").read_bytes()
        (self.tmp / "run/1.sqlite").write_bytes(whole[:200])
        (self.tmp / "run/2.sqlite").touch()
        self.assertEqual(self.summarize("run", processes=2).damage(),
                         {"1.sqlite": "unreadable", "2.sqlite": "empty"})

    def test_rows_without_a_stream_are_counted(self):
        summary = self.read(Export().kernel("k", 1, 2).kernel("k", 3, 4, stream=None))
        self.assertIn("skipped 1 row", summary.stderr)

    def test_other_databases_and_reports_are_passed_over(self):
        run = self.copy_of(FIXTURES / "overhead-flat")
        database = sqlite3.connect(run / "results.sqlite")
        database.execute("CREATE TABLE results (value)")
        database.close()
        (run / "report.nsys-rep").write_bytes(b"NVIDIA\0\1\2")
        self.assertEqual({row["format"] for row in self.summarize(run).rows("inputs")},
                         {"tau-profile"})

    def test_a_report_gets_the_export_command(self):
        for name in ("a/report1.nsys-rep", "b/report1.qdrep"):
            (self.tmp / name).parent.mkdir()
            (self.tmp / name).write_bytes(b"NVIDIA\0\1\2")
            for path in (name, name[0]):
                self.assertIn("nsys export --type sqlite",
                              self.rankfold("show", path, status=1).stderr)
