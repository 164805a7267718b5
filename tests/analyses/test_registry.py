import subprocess
import sys

import numpy as np
import pytest

from explorer import InputError
from explorer.analyses import registry
from tests.support import ROOT


def test_analyses_are_found_by_their_modules_names():
    names = set(registry.names())
    assert {"pca", "tsne", "umap", "isolation_forest"} <= names
    assert not {"base", "features", "maps", "neighbours", "registry"} & names


def test_every_parameter_has_a_label_and_help():
    for name in registry.names():
        analysis = registry.create(name)
        for setting in analysis.settings():
            assert analysis.param[setting].doc and analysis.param[setting].label, (name, setting)


def test_listing_the_analyses_imports_nothing_heavy():
    script = "import sys, explorer.analyses.registry as r; r.names(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert not {"sklearn", "numba", "umap", "openTSNE", "astropy", "panel"} & set(loaded)


def test_settings_may_be_tuples_and_numpy_values():
    analysis = registry.create("pca", features=("a", np.str_("b")), n_components=np.float32(3))
    assert analysis.features == ["a", "b"] and type(analysis.n_components) is int
    assert registry.create("pca", features="g - r").features == ["g - r"]


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("t-sne", {}, "Did you mean 'tsne'"),
        ("base", {}, "no analysis 'base'"),
        ("tsne", {"perplexty": 5}, "Did you mean 'perplexity'"),
        ("tsne", {"name": "x"}, "no setting 'name'"),
        ("tsne", {"perplexity": -1}, "from 1 up to 500, not -1"),
        ("tsne", {"perplexity": float("nan")}, "must be a number"),
        ("tsne", {"metric": "taxi"}, "one of euclidean"),
        ("pca", {"n_components": 2.5}, "whole number"),
        ("pca", {"n_components": True}, "whole number"),
        ("pca", {"features": [1]}, "features of pca"),
    ],
)
def test_bad_settings_are_refused_by_name(name, settings, cause):
    with pytest.raises(InputError, match=cause):
        registry.create(name, **settings)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("features=u', g - r,max(g, r),`a,b`", ["u'", "g - r", "max(g, r)", "`a,b`"]),
        ("features=c in ('a,', 'b'),z==1", ["c in ('a,', 'b')", "z==1"]),
        ('features=["u", "g"]', ["u", "g"]),
        ("features=[Fe/H],1", ["[Fe/H]", "1"]),
        ("scaling=None", "none"),
        ("scaling=default", None),
        ("n_components = 3", 3),
        ("robust=False", False),
    ],
)
def test_command_line_settings_are_read_by_their_parameters_kind(text, value):
    assert list(registry.parse_settings("pca", [text]).values()) == [value]


def test_a_setting_needs_a_value():
    with pytest.raises(InputError, match="NAME=VALUE"):
        registry.parse_settings("pca", ["robust"])
