import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from explorer import InputError
from explorer.workbench.sources import open_shared

TEXT = "id,name,u,v\n1,a,0.5,1.5\n2,b,0.1,2.5\n"


def test_tabs_share_a_dataset_until_its_file_or_options_change(tmp_path):
    path = tmp_path / "stars[1].csv"
    path.write_text(TEXT)
    with ThreadPoolExecutor(4) as pool:
        (data,) = set(pool.map(open_shared, [str(path)] * 4))
    assert list(open_shared(str(path), id="name").ids) == ["a", "b"]
    assert open_shared(str(path)) is data
    path.write_text(TEXT + "3,c,0.7,0.5\n")
    assert len(open_shared(str(path))) == 3


def test_a_dataset_that_nobody_uses_is_let_go(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(TEXT)
    first = weakref.ref(open_shared(tmp_path / "a.csv"))
    gc.collect()
    assert first() is not None
    open_shared(tmp_path / "b.csv")
    gc.collect()
    assert first() is None


def test_a_failure_is_not_remembered(tmp_path):
    with pytest.raises(InputError, match=r"late\.csv"):
        open_shared(tmp_path / "late.csv")
    (tmp_path / "late.csv").write_text(TEXT)
    assert len(open_shared(tmp_path / "late.csv")) == 2
