"""From PyTorch's JSON traces to a summary, on one core."""

from harness.case import Case, Input, Peer, Rankfold, Shell

SUMMARIZE = Rankfold("summarize {input} -o summary.h5 --force --quiet", processes=1)
LOAD = Shell(
    "python3 -c 'import json, sys\nfor name in sys.argv[1:]: json.load(open(name))' *.json",
    needs=("python3",),
)

CASES = [
    Case(
        name="summarize-kineto",
        title="PyTorch traces: 8 files of 30 MB to a summary",
        input=Input("kineto", {"ranks": 8, "records": 860_000, "paths": 300}, scaled="records"),
        command=SUMMARIZE,
        peers=(Peer("Python's json.load", LOAD, speedup=3),),
        memory_mb=100,
    ),
    Case(
        name="summarize-kineto-large",
        title="PyTorch traces: one file of 2 GB to a summary",
        input=Input("kineto", {"ranks": 1, "records": 7_100_000, "paths": 300}, scaled="records"),
        command=SUMMARIZE,
        memory_mb=300,
        default=False,
    ),
]
