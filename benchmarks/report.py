"""One database's results as Markdown tables."""

from collections.abc import Iterator
from typing import Any

from benchmarks.commands import IMPORT
from benchmarks.harness import header, row
from benchmarks.serving import BASELINE, UPLOAD
from benchmarks.shapes import SHAPES, TEN_TIMES

LIST, CALL_LIST, AGAINST_BASELINE = "Make the next day's list", "call_list", "400k"
MORE_ROWS = [*TEN_TIMES, ("40k", "crowded")]
MOST_MEGABYTES = 8_192

Results = dict[str, Any]  # by site
Check = tuple[str, str, float, float]  # what, where, the figure and its limit


def show(database: str, results: Results) -> None:
    seeds = ", ".join(sorted({str(result["seed"]) for result in results.values()}))
    missing = ", ".join(name for name in SHAPES if name not in results)
    print(f"\n## {database}\n\nSeed {seeds}. Not run: {missing or 'none'}.")
    _table("Command, s (MB)", results, "commands", lambda one: f"{one['seconds']:.1f} ({one['megabytes']:,})")
    _table("Wait, s", results, "waits", lambda seconds: f"{seconds:.2f}")
    _table("Request, ms", results, "pages", lambda seconds: f"{1000 * seconds:,.0f}")
    _table("Request, queries", results, "queries", str)
    header("Check", "Sites", "Measured", "Limit", "Met")
    for what, where, figure, limit in _checks(results):
        row(what, where, f"{figure:,.2f}", f"{limit:,g}", "yes" if figure <= limit else "**no**")


def _table(title: str, results: Results, part: str, written: Any) -> None:
    header(title, *results)
    for name in dict.fromkeys(name for result in results.values() for name in result[part]):
        row(name, *(written(result[part][name]) if name in result[part] else "" for result in results.values()))


def _checks(results: Results) -> Iterator[Check]:
    if BASELINE in (waits := results.get(AGAINST_BASELINE, {}).get("waits", {})):
        yield f"{UPLOAD}, over {BASELINE}", AGAINST_BASELINE, waits[UPLOAD] / waits[BASELINE], 0.5
    for small, large in MORE_ROWS:
        if small not in results or large not in results:
            continue
        before, after, where = results[small], results[large], f"{large} over {small}"
        if (small, large) in TEN_TIMES:
            for name in (LIST, UPLOAD):
                yield name, where, after["waits"][name] / before["waits"][name], 1.5
            yield (
                CALL_LIST,
                where,
                after["commands"][CALL_LIST]["seconds"] / before["commands"][CALL_LIST]["seconds"],
                1.5,
            )
            yield from _worst("Time", where, before["pages"], after["pages"], 2)
            for name in filter(_must_be_linear, after["commands"]):
                yield name, where, after["commands"][name]["seconds"] / before["commands"][name]["seconds"], 10
        yield from _worst("Queries", where, before["queries"], after["queries"], 1)
    peaks = [
        (measured["megabytes"], name, site)
        for site, result in results.items()
        for name, measured in result["commands"].items()
    ]
    megabytes, name, site = max(peaks)
    yield f"Most memory, MB: {name}", site, megabytes, MOST_MEGABYTES


def _must_be_linear(command: str) -> bool:
    return command == IMPORT or command.startswith("train")


def _worst(what: str, where: str, before: dict[str, float], after: dict[str, float], limit: float) -> Iterator[Check]:
    """Every request that is over the limit or, if none is, the nearest."""
    ratios = sorted(((after[name] / before[name], name) for name in after), reverse=True)
    for ratio, name in [one for one in ratios if one[0] > limit] or ratios[:1]:
        yield f"{what}, worst of {len(ratios)} requests: {name}", where, ratio, limit
