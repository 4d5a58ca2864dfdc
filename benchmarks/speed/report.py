"""The figures beside their targets, and latency against the size of the pool."""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.speed.work import Json


def table(figures: Json) -> str:
    pools = figures["pools"]
    main, largest_size = pools[str(figures["main_size"])], max(pools, key=int)
    largest = pools[largest_size]
    rows = []

    def ratio(work: str, ours: float, whose: str, theirs: float, unit: str, target: str) -> None:
        times = theirs / ours if "faster" in target else ours / theirs
        measured = f"{times:.0%}" if "%" in target else f"{times:.1f}x"
        rows.append(
            (work, f"{ours:,.0f}{unit}", f"{whose}: {theirs:,.{theirs < 10:d}f}{unit}", measured, target)
        )

    if peer := figures.get("peer"):
        ratio(
            "Whole funnel, median",
            main["http"]["median_ms"],
            "peer",
            peer["reranked_ms"],
            " ms",
            "10x faster",
        )
        ratio(
            "Without L2, median",
            figures["without_l2"]["median_ms"],
            "peer",
            peer["fused_ms"],
            " ms",
            "2x faster",
        )
        ratio("16 clients on HTTP", main["http_per_s"], "peer", peer["searches_per_s"], "/s", "10x")
        ratio("16 clients on Kafka", main["kafka_per_s"], "peer", peer["searches_per_s"], "/s", "10x")
        ratio("Kafka to searchable", main["indexed_per_s"], "peer", peer["indexed_per_s"], "/s", "20x")
    ratio("Kafka to searchable", main["indexed_per_s"], "bare bulk", main["bare_indexed_per_s"], "/s", "40%")
    ratio("Feedback", figures["feedback_per_s"], "idle agent", figures["idle_agent_per_s"], "/s", "35%")
    at = f"at {int(largest_size):,}"
    ours, bare = largest["indexed_per_s"], largest["bare_indexed_per_s"]
    ratio(f"Kafka to searchable {at}", ours, "bare bulk", bare, "/s", "40%")
    ratio(
        f"Whole funnel {at}, p95",
        largest["http"]["p95_ms"],
        "bare",
        largest["bare"]["p95_ms"],
        " ms",
        "at most 3x",
    )
    for kind, took in figures["freshness"].items():
        rows.append((f"An {kind} shows, p95", f"{took['p95_ms'] / 1000:.2f} s", "", "", "1.5 s"))
    for share, found in largest["recall"].items():
        rows.append((f"Recall {at}, filter passing {share}", f"{found:.3f}", "", "", "0.98"))
    for role in ("api", "search", "streams", "retrain"):
        then = f"at {figures['main_size']:,}"
        ratio(
            f"Memory of `{role}` {at}",
            largest["memory_mb"][role],
            then,
            main["memory_mb"][role],
            " MB",
            "1 GB, 120%",
        )
    lines = [("Work", "talentloop", "Against", "Ratio", "Target"), ("---",) * 5, *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def plot(figures: Json, path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.6), dpi=110, layout="constrained")
    axes = figure.subplots()
    sizes = [int(size) for size in figures["pools"]]
    for name, label, colour in (
        ("http", "whole funnel", "#2457c5"),
        ("bare", "two bare retrievals", "#777777"),
    ):
        for statistic, line in (("median", "o-"), ("p95", "o--")):
            took = [pool[name][f"{statistic}_ms"] for pool in figures["pools"].values()]
            axes.plot(sizes, took, line, color=colour, label=f"{label}, {statistic}", markersize=4)
    axes.set(xscale="log", xlabel="generated profiles", ylabel="milliseconds", ylim=0)
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path)
