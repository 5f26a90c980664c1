"""Where the benchmarks run: their programs, their directory and their environment."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

# Open MPI on a single machine. The last three skip the search for a fast network, which takes
# longer than the smaller cases themselves. A variable that is already set wins.
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_ess_singleton_isolated": "1",
    "HWLOC_COMPONENTS": "-gl,-opencl,-pci,-linuxio",
}

SHOWN_OUTPUT_BYTES = 2000


class BenchmarkError(Exception):
    """Ends the run, with a message for the user."""


def note(message: str) -> None:
    """Progress goes to stderr, so that stdout holds only the table."""
    print(message, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Sample:
    """One run of a command."""

    seconds: float
    cpu_seconds: float  # user and system time of all its processes
    peak_bytes: int = 0  # of the largest process; measured for rankfold only


@dataclass(frozen=True)
class Bench:
    rankfold: Path
    work: Path
    processes: int

    @property
    def tools(self) -> Path:
        return self.rankfold.parent / "benchmarks"

    @property
    def search_path(self) -> str:
        # Absolute, since commands run in other directories.
        entries = [os.path.abspath(entry) for entry in os.get_exec_path()]
        return os.pathsep.join([str(self.tools), *entries])

    def has(self, program: str) -> bool:
        return shutil.which(program, path=self.search_path) is not None

    def run(self, command: list[str], directory: Path) -> Sample:
        """Runs and times a command, which must succeed."""
        if not self.has(command[0]):
            raise BenchmarkError(f"{command[0]} is neither in {self.tools} nor on PATH")
        environment = {**MPI_ENVIRONMENT, **os.environ, "PATH": self.search_path}
        # A file, since emptying a pipe would take a core from the command.
        with tempfile.TemporaryFile(dir=self.work) as output:
            start = time.perf_counter()
            child = subprocess.Popen(
                command,
                cwd=directory,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            _, outcome, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            child.returncode = status = os.waitstatus_to_exitcode(outcome)
            if status != 0:
                output.seek(max(0, output.seek(0, os.SEEK_END) - SHOWN_OUTPUT_BYTES))
                ending = output.read().decode(errors="replace").rstrip()
                raise BenchmarkError(f"status {status} from {shlex.join(command)}\n{ending}")
        return Sample(seconds, usage.ru_utime + usage.ru_stime)
