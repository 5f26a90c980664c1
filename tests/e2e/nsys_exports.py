"""Writes made-up SQLite exports of Nsight Systems. Times are in microseconds."""
import sqlite3

SESSION_START = 1_700_000_000 * 10**9


def global_id(pid, tid=0):
    return 1 << 48 | pid << 24 | tid


class Export:
    """A table gets the columns of its first row. Calls are of the process `pid`."""

    def __init__(self, pid=100, session_start=SESSION_START):
        self.pid, self.tables, self.strings = pid, {}, {}
        self.add("TARGET_INFO_SESSION_START_TIME", utcEpochNs=session_start)

    def string(self, text):
        return self.strings.setdefault(text, len(self.strings) + 1)

    def add(self, table, **row):
        self.tables.setdefault(table, []).append(row)
        return self

    def timed(self, table, start, end, **row):
        return self.add(table, **row, end=end and end * 1000, start=start * 1000)

    def on_thread(self, table, start, end, tid=None, **row):
        return self.timed(table, start, end, globalTid=global_id(self.pid, tid or self.pid), **row)

    def nvtx(self, text, start, end, kind=59, domain=0, is_registered=False, tid=None):
        return self.on_thread("NVTX_EVENTS", start, end, tid, eventType=kind, domainId=domain,
                              text=None if is_registered else text,
                              textId=self.string(text) if is_registered else None)

    def cuda(self, name, start, end, correlation):
        return self.on_thread("CUPTI_ACTIVITY_KIND_RUNTIME", start, end, nameId=self.string(name),
                              correlationId=correlation)

    def mpi(self, kind, name, start, end):
        return self.on_thread(f"MPI_{kind}_EVENTS", start, end, textId=self.string(name))

    def on_stream(self, kind, start, end, correlation=None, stream=7, **row):
        return self.timed(f"CUPTI_ACTIVITY_KIND_{kind}", start, end, globalPid=global_id(self.pid),
                          deviceId=0, streamId=stream, correlationId=correlation, **row)

    def kernel(self, name, start, end, correlation=None, stream=7):
        return self.on_stream("KERNEL", start, end, correlation, stream,
                              demangledName=self.string(name))

    def environment(self, **variables):
        for name, value in variables.items():
            self.add("META_DATA_CAPTURE", name="ENVIRONMENT_VARIABLE", value=f'{name}="{value}"')
        return self

    def write(self, path, journal="off"):
        path.parent.mkdir(exist_ok=True)
        database = sqlite3.connect(path)
        database.executescript(f"""PRAGMA page_size = 512; PRAGMA synchronous = off;
            PRAGMA journal_mode = {journal};
            CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT NOT NULL);""")
        database.executemany("INSERT INTO StringIds (value, id) VALUES (?, ?)",
                             self.strings.items())
        for table, rows in self.tables.items():
            database.execute(f"CREATE TABLE {table} ({', '.join(rows[0])})")
        for table, rows in self.tables.items():
            marks = ", ".join(f":{column}" for column in rows[0])
            database.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
        database.commit()
        database.close()
        return path


def sample():
    """Has a row of each kind."""
    return (Export().environment(PMI_RANK=0).nvtx("MPI Rank 0", 0, None, kind=39)
            .nvtx("ProfilerStep#3", 10, 100).nvtx("aten::mm, seq = 4, op_id = 17", 20, 30)
            .nvtx("left open", 110, None, is_registered=True).nvtx("a mark", 15, None, kind=34)
            .cuda("cudaLaunchKernel_v7000", 21, 29, 1).cuda("cudaLaunchKernel", 20, 30, 1)
            .cuda("cuCtxSynchronize", 115, 120, 2).mpi("COLLECTIVES", "MPI_Barrier", 50, 90)
            .kernel("gemm(float *)", 25, 45, 1)
            .kernel("ncclDevKernel_AllReduce_Sum", 40, 60, stream=9)
            .on_stream("MEMCPY", 45, 50, copyKind=2).on_stream("MEMSET", 50, 52)
            .on_stream("GRAPH_TRACE", 70, 80))
