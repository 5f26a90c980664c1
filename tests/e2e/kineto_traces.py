"""Writes trace-event JSON as PyTorch's profiler does. Times are microseconds, number or text."""
import gzip
import json
import re

PID = 500
BASE = 1_700_000_000 * 10**9


def call(name, start, duration, cat="cpu_op", pid=PID, tid=PID, **args):
    return {"ph": "X", "cat": cat, "name": name, "pid": pid, "tid": tid, "ts": start,
            "dur": duration, "args": args}


def launch(start, duration, correlation, **where):
    return call("cudaLaunchKernel", start, duration, "cuda_runtime", correlation=correlation,
                **where)


def kernel(name, start, duration, correlation, stream=7, cat="kernel", **args):
    return call(name, start, duration, cat, 0, stream, correlation=correlation, **args)


def text_of(events, rank=0, size=1, groups=(), header_last=False, indent=2, **top):
    """`groups` has the ranks of each process group, by name."""
    header = {"schemaVersion": 1, "baseTimeNanoseconds": BASE, **top}
    if rank is not None:
        header["distributedInfo"] = {
            "backend": "nccl", "rank": rank, "world_size": size,
            "pg_config": [{"pg_name": name, "pg_size": len(ranks), "ranks": ranks}
                          for name, ranks in dict(groups).items()]}
    body = {"traceEvents": events}
    text = json.dumps(body | header if header_last else header | body, indent=indent)
    return re.sub(r'("(?:ts|dur)": )"([^"]*)"', r"\1\2", text)


def write(path, events, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = text_of(events, **options).encode()
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


ALL_REDUCE = {"Collective name": "allreduce", "In msg nelems": 10, "Out msg nelems": 10,
              "dtype": "BFloat16", "Process Group Name": "1", "Process Group Ranks": "[0, 2]"}

# One of all that the reader knows.
SAMPLE = [
    call("ProfilerStep#12", 0, 100, "user_annotation"),
    call("aten::mm", 10, 30),
    launch(12, 5, 41),
    launch(50, 5, 42),
    call("gloo:broadcast", 60, 9, "user_annotation", tid=PID + 1,
         **{"Input type": ["float"], "Input Dims": [[3, 4]]}),
    kernel("gemm", 20, 10, 41),
    kernel("Memcpy HtoD", 28, 6, 40, cat="gpu_memcpy"),
    kernel("ncclDevKernel_Generic", 60, 30, 42, stream=20, **ALL_REDUCE),
    call("train.py(3): main", 5, 200, "python_function"),
    call("ProfilerStep#12", 20, 70, "gpu_user_annotation", 0, 7),
    {"ph": "s", "id": 41, "pid": PID, "tid": PID, "ts": 12, "cat": "ac2g", "name": "ac2g"},
    {"ph": "C", "name": "power", "pid": 0, "tid": 0, "ts": 30, "args": {"watts": 250.5}},
    {"ph": "M", "name": "thread_name", "pid": PID, "tid": PID, "args": {"name": "main thread"}},
]
