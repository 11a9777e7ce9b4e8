import math
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from precursa.chemistry.elements import SYMBOLS
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import expand_series, parse_formula, parse_target
from precursa.chemistry.parser.plain import read_plain
from precursa.chemistry.parser.reading import read_in_full
from precursa.errors import InputError

AMOUNTS = st.one_of(st.integers(1, 19), st.integers(1, 10**6).map(lambda n: n / 10**5), st.sampled_from([1 / 3, 5 / 7]))
# After an alkali metal or in brackets, Ac is acetate.
COMPOSITIONS = st.dictionaries(
    st.sampled_from([each for each in SYMBOLS if each != "Ac"]), AMOUNTS, min_size=2, max_size=6
)
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# Weighted towards the letters that spell acronyms, numerals, ligands and hydrates.
AWKWARD = "H B C N O F P S K V Y I O O H I V Li Si Al Ac Pr Cl Fe Cu Na Dy La Ti"
PIECES = [*AWKWARD.split(), *"0123456789..,,()()[]--++//::·%xxyδ~^_=± ", "H2O", "(x=0.1)", "(x=", "²⁺", "□", "mol%"]


def suggested(message):
    return re.findall(r"did you mean (.*)\?", message)


@given(COMPOSITIONS, st.sets(st.sampled_from(SYMBOLS), max_size=2))
def test_a_reading_parses_back(amounts, unknown):
    formula = Formula.of(amounts, frozenset(unknown))
    again = parse_target(formula.reading)
    assert (again.amounts, again.unknown) == (pytest.approx(formula.amounts, abs=1e-6), formula.unknown)


@given(COMPOSITIONS, st.integers(2, 50))
def test_the_key_ignores_order_and_scale(amounts, scale):
    scaled = {element: amount * scale for element, amount in reversed(amounts.items())}
    assert Formula.of(scaled).key == Formula.of(amounts).key


@settings(max_examples=40)
@given(COMPOSITIONS)
def test_typography_does_not_change_a_formula(amounts):
    written = {element: f"{amount:.5f}" for element, amount in amounts.items()}
    for pattern in ("{}<sub>{}</sub>", "{}$_{{{}}}$", "{} {} ", "({})({})"):
        text = "".join(pattern.format(*item) for item in written.items()).replace("(V)", "V").replace("(I)", "I")
        for variant in (text, text.translate(SUBSCRIPTS), text.replace(".", ",")):
            assert parse_formula(variant).amounts == pytest.approx(amounts, abs=1e-5)


@given(COMPOSITIONS, COMPOSITIONS, st.integers(1, 99), st.sampled_from("-–+·"))
def test_a_mixture_is_the_weighted_sum_of_its_parts(first, second, percent, sign):
    one, other = (Formula.of({**amounts, "O": 3}) for amounts in (first, second))
    x = percent / 100
    expected = {e: (1 - x) * one.amounts.get(e, 0) + x * other.amounts.get(e, 0) for e in one.amounts | other.amounts}
    texts = f"{1 - x:.2f}({one.text}){sign}{x}({other.text})", f"(1-x)({one.text}){sign}x({other.text}) (x={x})"
    for text in texts:
        assert parse_formula(text).amounts == pytest.approx(expected, abs=1e-6)


def test_the_short_cut_equals_the_grammar():
    generator = random.Random(0)

    def atoms(most):
        counts = ["", "", "", "2", "2", "3", "12", "20", "0.5", "3.2", "0.004", "1.05", "1", "0.50", "203", "1450"]
        symbols = generator.choices(AWKWARD.split(), k=generator.randint(1, most))
        return "".join(symbol + generator.choice(counts) for symbol in symbols)

    taken = 0
    for _ in range(2000):
        text = atoms(4) + generator.choice(["", f"({atoms(3)})", f"({atoms(3)})2"]) + generator.choice(["", atoms(2)])
        if read_plain(text):
            quick = parse_formula(text)
            taken += 1
            full = read_in_full(text, strict=True)
            assert quick.amounts == pytest.approx(full.amounts, rel=1e-9), text
            assert (list(quick.amounts), quick.notes, quick.water) == (list(full.amounts), full.notes, full.water), text
            assert quick.reading == full.reading, text
            if "203" not in text:  # reordered, it may come last and pass for 2O3
                assert parse_formula(full.reading).amounts == pytest.approx(full.amounts), text
    assert taken > 700


def test_any_text_is_read_or_refused_in_one_line():
    generator = random.Random(0)
    for _ in range(2500):
        text = "".join(generator.choices(PIECES, k=generator.randint(1, 9)))
        assert expand_series(text)
        try:
            outcome = parse_target(text)
        except InputError as error:
            outcome = str(error)
        if isinstance(outcome, str):
            assert len(outcome.splitlines()) == 1
            for meant in suggested(outcome):
                assert parse_target(meant).amounts, text
        else:
            assert all(0 < amount < math.inf for amount in outcome.amounts.values()), text
            assert outcome.unknown <= outcome.amounts.keys(), text
            assert parse_target(outcome.reading).amounts.keys() == outcome.amounts.keys(), text


@settings(max_examples=200)
@given(
    st.sampled_from(["Y3Al5O12", "Ca10(PO4)6(OH)2", "La0.7Sr0.3MnO3", "Fe(NO3)3·9H2O", "0.7BiFeO3-0.3BaTiO3", "SiO2"]),
    st.sampled_from([("O", "0"), ("0.", "00."), ("0.", "O."), ("i", "I"), ("a", "а"), ("l", "I"), ("e", "E")]),
    st.sampled_from(["", "α-", "cubic "]),
    st.sampled_from(["", ":Ce", ":0.02Eu³⁺,0.01Dy³⁺", ":xEu2+ (x=0.01)", " (99.9%)", " powder"]),
)
def test_a_suggestion_can_be_read_and_keeps_all_that_was_typed(formula, slip, before, after):
    try:
        said = " ".join(parse_target(before + formula.replace(*slip) + after).notes)
    except InputError as error:
        said = str(error)
    for meant in suggested(said):
        assert parse_target(meant).amounts
        assert meant.startswith(before)
        assert meant.endswith(after)
        assert len(meant) >= len(before + formula + after)
