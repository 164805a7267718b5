"""Opening catalogues: time beside pyarrow's readers, memory, and growth with size."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

import explorer
from benchmarks.measuring import Figure, seconds

ROWS = 1_000_000

# In a process of its own, after a small file has brought in every import.
_MEMORY = """
import sys, threading, psutil, explorer
explorer.open(sys.argv[1])
process, done = psutil.Process(), threading.Event()
before = peak = process.memory_info().rss
def watch():
    global peak
    while not done.wait(0.002):
        peak = max(peak, process.memory_info().rss)
(watcher := threading.Thread(target=watch)).start()
data = explorer.open(sys.argv[2])
kept = sum(column.values.nbytes for column in data.columns.values())
done.set(); watcher.join()
print(max(peak, process.memory_info().rss) - before, kept)
"""


def catalogue(rows: int) -> pa.Table:
    """Shuffled 19-digit ids, a position, and magnitudes with errors and a few codes."""
    rng = np.random.default_rng(0)
    columns = {
        "source_id": rng.permutation(rows) + 5 * 10**18,
        "ra": rng.uniform(0, 360, rows),
        "dec": rng.uniform(-90, 90, rows),
        "redshift": rng.exponential(0.2, rows).round(6),
    }
    for band in "gri":
        columns[band] = np.where(rng.random(rows) < 1e-3, -9999, rng.normal(19, 1, rows).round(5))
        columns[f"{band}_err"] = rng.uniform(0.01, 0.2, rows).round(5)
    return pa.table(columns)


def open_fully(path: Path) -> None:
    for column in explorer.open(path).columns.values():
        column.values  # noqa: B018


def text_figures(folder: Path) -> list[Figure]:
    tiny, small, large = (folder / f"{name}.csv" for name in ("tiny", "small", "large"))
    for path, rows in ((tiny, 100), (small, ROWS // 10), (large, ROWS)):
        csv.write_csv(catalogue(rows), path)
    ours = seconds(lambda: open_fully(large), repeats=5)
    peer = seconds(lambda: csv.read_csv(large), repeats=5)
    tenth = seconds(lambda: open_fully(small), repeats=5)
    output = subprocess.check_output([sys.executable, "-c", _MEMORY, tiny, large])
    peak, kept = (int(number) / 2**20 for number in output.split())
    return [
        Figure("Open a CSV of 1,000,000 rows", ours, peer, "pyarrow's reader", at_most=2),
        Figure("Peak memory in opening it", peak, kept, "the arrays kept", at_most=3, unit="MB"),
        Figure("Open ten times the rows", ours, tenth, "100,000 rows", at_most=12),
    ]


def parquet_figures(folder: Path) -> list[Figure]:
    path = folder / "survey.parquet"
    pq.write_table(catalogue(10 * ROWS), path, use_dictionary=False)
    ours = seconds(lambda: explorer.open(path))
    peer = seconds(lambda: pq.read_table(path))
    return [Figure("Open 10,000,000 rows of Parquet", ours, peer, "pyarrow reading it", at_most=1)]


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        return text_figures(Path(folder)) + parquet_figures(Path(folder))
