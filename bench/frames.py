"""`hemalens.screen` in Python, beside polars with a scikit-learn model, with every import done beforehand."""

import logging
import pickle
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import polars as pl

import hemalens
from common import duration, print_table
from peer_model import save_peer_model, simulated_counts
from screen_peer import brief, explained


def compare(model_file: Path, rows: int) -> list[list[str]]:
    model, path = pickle.loads(model_file.read_bytes()), model_file.with_name("counts.csv")
    counts = simulated_counts(rows, seed=rows).drop("label")
    counts.write_csv(path)
    in_pandas = counts.to_pandas()
    ways: dict[str, tuple[Callable, Callable]] = {
        "CSV to polars": (
            lambda: hemalens.screen(path, frame="polars"),
            lambda peer: peer(model, pl.read_csv(path)),
        ),
        "polars": (lambda: hemalens.screen(counts), lambda peer: peer(model, counts)),
        "pandas": (
            lambda: hemalens.screen(in_pandas),
            lambda peer: peer(model, pl.from_pandas(in_pandas)).to_pandas(),
        ),
    }
    table = []
    for name, (ours, theirs) in ways.items():
        calls = [ours, lambda run=theirs: run(explained), lambda run=theirs: run(brief)]
        own, *peers = (
            min(timeit.repeat(call, number=1, repeat=7 if rows > 100_000 else 50)) for call in calls
        )
        table.append(
            [f"{rows:,}", name, duration(own), *(f"{duration(peer)}, {peer / own:.1f}×" for peer in peers)]
        )
    return table


def main() -> None:
    logging.disable()
    with tempfile.TemporaryDirectory() as folder:
        model_file = Path(folder, "model.pkl")
        save_peer_model(model_file)
        table = [row for rows in (1, 10_000, 100_000, 1_000_000) for row in compare(model_file, rows)]
    print_table(["Rows", "Frames", "hemalens", "Peer with reasons", "Peer without"], table)


if __name__ == "__main__":
    main()
