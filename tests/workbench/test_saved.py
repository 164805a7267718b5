"""Saved work: resumed, replayed and exported, it gives the numbers that the workbench had."""

import json
import runpy
import shutil
import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest

import explorer
from explorer.workbench.saved import format, replay, state
from tests.support import ROOT

DERIVED = ["pca.c1", "pca.c2", "isolation_forest.score"]
AWKWARD = 'it\'s "g"\n# not code'


@pytest.fixture
def source(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 3)), columns=list("ugr"))
    frame.insert(0, "name", [f"star {number}" for number in range(119)] + [AWKWARD])
    frame.loc[3, "u"] = -1
    (tmp_path / "data").mkdir()
    frame.to_parquet(path := tmp_path / "data" / "stars.parquet")
    return path


@pytest.fixture
def worked(bench_for, source):
    """A forest on a PCA of a selection. The forest was made first, but must run second."""
    bench = bench_for(explorer.open(source, missing=[-1], id="name"))
    forest = bench.run("isolation_forest", features=["pca.c1", "pca.c2"], seed=4)
    bench.selection.select(np.arange(2, 120), "most")
    bench.selection.keep("most")
    bench.scope = bench.selection.now
    bench.selection.select(np.arange(10, 20), "a few")
    bench.param.update(current=15, colour="pca.c1")
    bench.run("pca", features=["u - g", "g", "r"], scaling="robust").live = forest.live = True
    bench.settle()
    return bench


def work_of(bench):
    return state.completed(state.capture(bench), bench.base, {}, "2026-12-31T12:00:00+00:00")


def resumed(bench_for, work):
    bench = bench_for(explorer.open(work["source"]["path"], **work["source"]["options"]))
    notes = state.restore(bench, work)
    state.rerun(bench, work, notes.extend)
    bench.settle()
    return bench, notes


def replay_command(*words):
    command = [sys.executable, "-m", "explorer", "replay", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("most_ids", [20_000, 5])
def test_work_resumes_whole_after_its_folder_has_moved(
    bench_for, worked, tmp_path, monkeypatch, most_ids
):
    monkeypatch.setattr(state, "MOST_IDS", most_ids)
    format.write_work(work_of(worked), tmp_path / "data" / "work" / "a.json")
    assert str(tmp_path) not in (tmp_path / "data" / "work" / "a.json").read_text()
    expected = worked.data.table[DERIVED]
    (tmp_path / "data").rename(tmp_path / "elsewhere")

    bench, notes = resumed(bench_for, format.read_work(tmp_path / "elsewhere" / "work" / "a.json"))

    assert notes == []
    pd.testing.assert_frame_equal(bench.data.table[DERIVED], expected)
    assert bench.selection.now.rows.tolist() == list(range(10, 20))
    assert (bench.selection.named["most"].count, bench.current, bench.colour) == (118, 15, "pca.c1")


def test_a_changed_source_is_pointed_out_and_selections_find_their_objects(
    bench_for, worked, source
):
    work = work_of(worked)
    pd.read_parquet(source).drop(index=12)[::-1].to_parquet(source, index=False)
    bench, notes = resumed(bench_for, work)
    assert "it had 120 objects and has 119" in notes[0]
    assert any("lost 1 of its 10" in note for note in notes)
    ids = set(bench.base.ids_at(bench.selection.now.rows))
    assert ids == {f"star {number}" for number in range(10, 20) if number != 12}


def test_replay_asks_for_a_moved_source_and_then_gives_the_same_columns(worked, source, tmp_path):
    format.write_work(work_of(worked), saved := tmp_path / "work.json")
    expected = worked.data.table[DERIVED][2:]
    moved, out = source.rename(tmp_path / "moved.parquet"), tmp_path / "out.parquet"

    refused = replay_command(saved, "--out", out)
    assert (refused.returncode, "--source" in refused.stderr, out.exists()) == (2, True, False)
    assert replay_command(saved, "--out", out, "--source", moved).returncode == 0
    np.testing.assert_array_equal(pd.read_parquet(out)[DERIVED], expected)


@pytest.mark.parametrize("most_ids", [20_000, 5])
def test_the_exported_script_and_notebook_give_the_same_columns(
    worked, source, monkeypatch, most_ids
):
    monkeypatch.setattr(state, "MOST_IDS", most_ids)
    monkeypatch.chdir(source.parent)
    work, expected = work_of(worked), worked.data.table[DERIVED][2:]

    (script := source.parent / "work.py").write_text(replay.script(work), encoding="utf-8")
    table = runpy.run_path(str(script))["table"]
    np.testing.assert_array_equal(table[DERIVED], expected)
    assert table["id"].tolist() == worked.base.ids[2:].tolist()

    notebook, names = nbformat.reads(replay.notebook(work), 4), {}
    nbformat.validate(notebook)
    for cell in notebook.cells:
        exec(cell.source, names)
    np.testing.assert_array_equal(names["table"][DERIVED], expected)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda text: text[: len(text) // 2], "not valid JSON"),
        (lambda text: "[1, 2]", "not work saved by Explorer"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer Explorer"),
        (lambda text: json.dumps({**json.loads(text), "runs": [{"name": 1}]}), "runs.name"),
    ],
)
def test_a_damaged_or_newer_file_is_named_and_left_untouched(worked, tmp_path, spoil, words):
    (path := tmp_path / "work.json").write_text(
        text := spoil(format.encoded(work_of(worked)).decode())
    )
    with pytest.raises(explorer.InputError, match=rf"work\.json.*{words}"):
        format.read_work(path)
    assert path.read_text() == text


def test_a_failed_write_leaves_the_last_file_whole(worked, tmp_path, monkeypatch):
    format.write_work(work_of(worked), path := tmp_path / "work" / "a.json")
    before = path.read_bytes()
    worked.selection.clear()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(format.os, "fsync", full)
    with pytest.raises(explorer.InputError, match="No space left"):
        format.write_work(work_of(worked), path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_work_of_format_1_opens_whole(bench_for, tmp_path):
    path = shutil.copy(ROOT / "tests" / "fixtures" / "work-format-1.json", tmp_path / "old.json")
    bench, notes = resumed(bench_for, format.read_work(path))
    assert notes == []
    assert np.array_equal(bench.selection.now.mask, bench.base.column("redshift") > 1.2)
    assert bench.runs["pca"].analysis.features == ["x1", "c"]
    assert np.isfinite(bench.data.column("pca.c2")).all()
