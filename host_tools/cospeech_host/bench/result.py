"""One measured figure and its target."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    what: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool:
        below = self.at_most is None or self.value <= self.at_most
        return below and (self.at_least is None or self.value >= self.at_least)

    def __str__(self) -> str:
        bounds = {"at least": self.at_least, "at most": self.at_most}
        target = ", ".join(f"{word} {bound:g}" for word, bound in bounds.items() if bound is not None)
        verdict = f"{'met' if self.met else 'MISSED'} ({target})" if target else ""
        return f"  {self.what:<78} {self.value:>9.4g} {self.unit:<8} {verdict}".rstrip()
