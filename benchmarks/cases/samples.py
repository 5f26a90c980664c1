"""From the text of `perf script` to folded stacks and to a summary."""

from harness.case import Case, Input, Peer, Rankfold, Shell

SCRIPT = Input("perf-script", {"ranks": 1, "records": 3_720_000, "paths": 1500}, scaled="records")
FOLD = "convert {input} --to folded -o out.folded --force --quiet"
COLLAPSE = Shell("stackcollapse-perf.pl perf.0.txt > out.folded", needs=("stackcollapse-perf.pl",))

CASES = [
    Case(
        name="fold-perf-script",
        title="perf script: one file of 200 MB to folded stacks",
        input=SCRIPT,
        command=Rankfold(FOLD),
        peers=(Peer("stackcollapse-perf.pl", COLLAPSE, speedup=20),),
        memory_mb=100,
    ),
    Case(
        name="summarize-perf-script",
        title="perf script: one file of 200 MB to a summary",
        input=SCRIPT,
        command=Rankfold("summarize {input} -o summary.h5 --force --quiet"),
        memory_mb=100,
    ),
]
