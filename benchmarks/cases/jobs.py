"""Batches of runs from a job file."""

import shlex
from pathlib import Path

from harness.case import Case, Input, Peer, Rankfold

JOB = shlex.quote(str(Path(__file__).resolve().parents[2] / "jobs/summarize.yml"))
RUN = f"run {JOB} --inputs {{input}}/* --output out --quiet"

CASES = [
    Case(
        name="run-small",
        title="Job file: 200 TAU traces of 8 ranks and 50,000 records, with their index",
        input=Input("tau-trace", {"ranks": 8, "records": 50_000, "paths": 100}, "records", 200),
        command=Rankfold(RUN, processes=2),
        peers=(Peer("rankfold on 1 process", Rankfold(RUN, processes=1), speedup=1.43),),
        memory_mb=100,
    ),
]
