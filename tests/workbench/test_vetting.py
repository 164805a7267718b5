import numpy as np
import pandas as pd
import pytest

import explorer


@pytest.fixture
def frame():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["u", "v"])
    frame.loc[10, "u"], frame.loc[20, "v"] = 30, -30
    return frame.assign(id=[f"s{row}" for row in range(300)])


def test_the_queue_starts_with_planted_outliers_and_skips_what_is_labelled(frame, tmp_path):
    vetting = explorer.Vetting(explorer.open(frame), home=tmp_path)
    for _ in range(2):
        vetting.label(last := vetting.next(), 5, tags=["odd"])
    assert set(vetting.labels["id"]) == {"s10", "s20"}
    assert list(vetting.labels) == ["id", "score", "tags", "note", "reviewer", "time"]
    assert vetting.undo() == [last] and vetting.next() == last


def test_the_queue_follows_the_chosen_features_and_ends(frame, tmp_path):
    vetting = explorer.Vetting(explorer.open(frame), home=tmp_path, features=["v"])
    assert vetting.next() == "s20"
    vetting.label_set.put(np.arange(300), 0)
    assert vetting.next() is None


def test_an_unknown_id_is_refused(frame, tmp_path):
    with pytest.raises(explorer.InputError, match="nobody"):
        explorer.Vetting(explorer.open(frame), home=tmp_path).label("nobody", 1)


def test_a_partial_match_is_put_to_the_caller(frame, tmp_path):
    explorer.Vetting(explorer.open(frame), home=tmp_path).label("s10", 5)
    wider = explorer.open(frame.assign(w=1.5))
    with pytest.warns(UserWarning, match="adopt=True"):
        assert explorer.Vetting(wider, home=tmp_path).labels.empty
    assert list(explorer.Vetting(wider, home=tmp_path, adopt=True).labels["id"]) == ["s10"]


def test_the_queue_starts_from_the_chosen_detector(frame, tmp_path):
    data = explorer.open(frame)
    assert explorer.Vetting(data, home=tmp_path, detector=np.arange(300)).next() == "s299"
    with pytest.raises(explorer.InputError, match="not a detector"):
        explorer.Vetting(data, home=tmp_path, detector="pca").next()


def test_examples_and_labels_both_bring_their_like(frame, tmp_path):
    frame.loc[100:119, ["u", "v"]] = frame.loc[100:119, ["u", "v"]] / 4 + 4
    kind, data = set(frame.loc[103:119, "id"]), explorer.open(frame)
    known = ["s100", "s101", "s102"]
    by_example = explorer.Vetting(data, "a", tmp_path, examples=known)
    assert set(by_example.queue(5)["id"]) <= kind and by_example.labels.empty
    by_label = explorer.Vetting(data, "b", tmp_path)
    for id in known:
        by_label.label(id, 5)
    assert by_label.next() in kind
    assert explorer.Vetting(data, "b", tmp_path).next() == by_label.next()
