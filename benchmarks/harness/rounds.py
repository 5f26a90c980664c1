"""What several rounds say together: a median and a range."""

from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Ratio:
    median: float
    low: float
    high: float

    def describe(self, style: str) -> str:
        return f"{self.median:{style}}x ({self.low:{style}} to {self.high:{style}})"


def ratio_by_round(above: list[float], below: list[float]) -> Ratio:
    """Times are compared within a round, since the machine's speed drifts between rounds."""
    ratios = [a / b for a, b in zip(above, below)]
    return Ratio(median(ratios), min(ratios), max(ratios))
