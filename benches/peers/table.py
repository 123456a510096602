"""The rows of the Markdown table."""

from dataclasses import dataclass

HEADER = (
    "| work | normwerk | beside | ratio | peak memory, MB | must reach | met |\n"
    "|---|---|---|---|---|---|---|"
)


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    beside: str
    ratio: float
    peaks: tuple[float, float]
    goal: str
    met: bool

    def __str__(self) -> str:
        memory = " / ".join(f"{peak:,.0f}" for peak in self.peaks)
        cells = [self.work, self.ours, self.beside, f"{self.ratio:.2f}", memory, self.goal]
        return f"| {' | '.join(cells)} | {'yes' if self.met else 'no'} |"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def race(work: str, count: int, unit: str, ours: Cost, name: str, peer: Cost, goal: float) -> Row:
    """Both sides did `count` units, and ours should be `goal` times as fast."""
    ratio = peer.seconds / ours.seconds
    return Row(
        work,
        f"{count / ours.seconds:,.0f} {unit}/s",
        f"{name}: {count / peer.seconds:,.0f}",
        ratio,
        (ours.megabytes, peer.megabytes),
        f"{goal:.1f} times",
        ratio >= goal,
    )
