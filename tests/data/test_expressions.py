import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from explorer import InputError
from explorer.data.expressions import evaluate, matches, names_in, numbers
from tests.tables import table

NAN = np.nan
G, R = np.array([1.0, 2.0, NAN, 4.0]), np.array([0.5, 0.0, 1.0, -1.0])
LONG = 5853498713190525697
DATA = table(
    {
        "g": G,
        "r": R,
        "B": G,
        "V": R,
        "B-V": [7.0, 8, 9, 10],
        "tsne.x": R,
        "[Fe/H]": R,
        "log(g)": R,
        "2MASS": R,
        "1": R,
        "in": R,
        "flux": np.full(4, 1e-17, np.float32),
        "small": np.array([1, 2, 3, 200], np.uint8),
        "source": LONG + np.arange(4),
        "name": [str(LONG), "", "a−b", "x"],
        "class": ["QSO", "STAR", "", "GALAXY"],
        "flag": [True, False, True, False],
    }
)


@pytest.mark.parametrize("name", DATA.columns)
def test_a_bare_name_is_the_column_itself(name):
    assert evaluate(DATA, name) is DATA.column(name)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("g-r", G - R),
        ("g − r", G - R),
        ("g - r - 1", G - R - 1),
        ("1 + 2*g^2", 1 + 2 * G**2),
        ("-g**2", -(G**2)),
        ("-2**2", [-4] * 4),
        ("2**-g", 2**-G),
        ("2**3**2", [512] * 4),
        ("g**0", [1, 1, NAN, 1]),
        ("-2.5*LOG10(g) + 1e-1", -2.5 * np.log10(G) + 0.1),
        ("g / r", [2, NAN, NAN, -4]),
        ("sqrt(r)", [0.5**0.5, 0, 1, NAN]),
        ("max(g, 3)", [3, 3, NAN, 4]),
        ("missing(g)", [0, 0, 1, 0]),
        ("g > 1", [0, 1, NAN, 1]),
        ("B-V + 1", [8, 9, 10, 11]),
        ("B - V", G - R),
        ("tsne.x + [Fe/H] + log(g) + 2MASS + `in` + `1`", 6 * R),
        ("small - 2*small", [-1, -2, -3, -200]),
        ("flux**3", [1e-51] * 4),
        ("9**9**9**9", [NAN] * 4),
    ],
)
def test_arithmetic_agrees_with_numpy(text, expected):
    assert_allclose(numbers(DATA, text), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("g != 2", [0, 3]),
        ("not g > 1", [0]),
        ("not (g > 1 and r > 0)", [0, 1, 3]),
        ("g > 3 or r == 1", [2, 3]),
        ("missing(g) or g > 3", [2, 3]),
        ("g > 1 & r < 0", [3]),
        ("1 < g <= 4", [1, 3]),
        ("g not in (1, 2)", [3]),
        ("r in [-1, 0.5]", [0, 3]),
        ('class == "QSO"', [0]),
        ("class = “QSO” OR class = ‘STAR’", [0, 1]),
        ("class != 'QSO'", [1, 3]),
        ("class in ('QSO', 'GALAXY')", [0, 3]),
        ("class == ''", [2]),
        ("missing(class)", [2]),
        ("name == 'a−b'", [2]),
        (f"source == {LONG + 1}", [1]),
        (f"source == '{LONG + 1}'", [1]),
        (f"name == {LONG}", [0]),
        ("flag", [0, 2]),
        ("flag == false", [1, 3]),
    ],
)
def test_filters_pass_only_what_is_known_to_hold(text, rows):
    assert_array_equal(np.flatnonzero(matches(DATA, text)), rows)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "missing at the end"),
        ("g >", "missing at the end"),
        ("(g > 1", "'\\)' is missing"),
        ("g r", "operator is missing"),
        ("flx > 1", "Did you mean 'flux'"),
        ("class == QSO", "in quotes"),
        ("class == 'QSO", "never closed"),
        ("class + 1 > 2", "not text"),
        ("class > 'A'", "== and !="),
        ("g == 'A'", "text with a number"),
        ("g - r", "condition is needed"),
        ("sqrt(g, r) > 1", "takes one value"),
        ("open('x')", "no function 'open'"),
        ("g.__class__ > 1", "no column"),
        ("(" * 500 + "g" + ")" * 500, "deep"),
        ("+".join(["g"] * 1000), "deep"),
        ("0<(" * 30 + "g" + ")<1" * 30, "intricate"),
        ("g" * 5000, "characters"),
    ],
)
def test_a_bad_expression_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        matches(DATA, text)


def test_text_is_not_numbers():
    with pytest.raises(InputError, match="is text"):
        numbers(DATA, "class")


def test_names_are_found_even_before_their_columns_exist():
    assert names_in(DATA, "log10(g) - B-V + umap.y > 1 and class == 'r'") == {
        "g",
        "B-V",
        "umap.y",
        "class",
    }


PIECES = ["g", "class", "flag", "source", "'a'", "1", "9" * 20, "1e999", "abs(", "missing(", "in"]
PIECES += [*"()-*/,<=", "**", "not", "and", "or"]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join))
def test_any_text_gives_a_column_or_a_message(text):
    try:
        assert evaluate(DATA, text).shape == (4,)
    except InputError as error:
        assert str(error).endswith((".", "?"))
