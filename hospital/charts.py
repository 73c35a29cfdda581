"""Line charts, laid out for `templates/_chart.html`, which draws each beside a table of its values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor, log10

LEFT, RIGHT, TOP, BOTTOM = 52, 460, 12, 228
Point = tuple[float, float]


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[Point]


@dataclass(frozen=True)
class Chart:
    """Every series has the same x values."""

    title: str
    x_label: str
    series: list[Series]
    x_format: Callable[[float], str]
    y_format: Callable[[float], str]
    marker: Point | None = None

    @property
    def lines(self) -> list[tuple[str, str]]:
        return [(one.name, " ".join(",".join(self._place(point)) for point in one.points)) for one in self.series]

    @property
    def marker_at(self) -> tuple[str, str] | None:
        return self.marker and self._place(self.marker)

    @property
    def x_ticks(self) -> list[tuple[str, str]]:
        return [(self._place((x, 0))[0], self.x_format(x)) for x in self._xs]

    @property
    def y_ticks(self) -> list[tuple[str, str]]:
        return [(self._place((0, y))[1], self.y_format(y)) for y in self._ys]

    @property
    def table(self) -> list[list[str]]:
        rows = zip(*(one.points for one in self.series), strict=True)
        return [[self.x_format(row[0][0]), *(self.y_format(y) for _, y in row)] for row in rows]

    @cached_property
    def _xs(self) -> list[float]:
        return _round_steps([x for x, _ in self.series[0].points])

    @cached_property
    def _ys(self) -> list[float]:
        return _round_steps([0, *(y for one in self.series for _, y in one.points)])

    def _place(self, point: Point) -> tuple[str, str]:
        across = (point[0] - self._xs[0]) / (self._xs[-1] - self._xs[0])
        up = point[1] / self._ys[-1]
        return f"{LEFT + across * (RIGHT - LEFT):.1f}", f"{BOTTOM - up * (BOTTOM - TOP):.1f}"


def _round_steps(values: list[float]) -> list[float]:
    low, high = min(values), max(values)
    rough = (high - low or 1) / 6
    step = next(step for factor in (1, 2, 5, 10) if (step := factor * 10.0 ** floor(log10(rough))) >= rough)
    first = floor(low / step + 1e-9)
    return [count * step for count in range(first, max(ceil(high / step - 1e-9), first + 1) + 1)]
