import math

import pandas as pd
import pytest

from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.cases import cases_of
from precursa.corpus.recipe import Recipe, ordered
from precursa.evaluation.measures import Reference, measure_rows, summarise
from precursa.evaluation.score import strict_match
from precursa.evaluation.statistics import calibration_error, estimate
from precursa.planning.results import Route


def recipe(target, precursors, doi=None):
    return Recipe(parse_target(target), ordered(map(reagent, precursors.split())), doi)


def ranking(*sets):
    return [Route(tuple(map(reagent, each.split())), 0.5) for each in sets]


# At K = 3 the vocabulary is TiO2, BaCO3, SrCO3, in that order.
TRAIN = [
    recipe("BaTiO3", "BaCO3 TiO2", "10.1/a"),
    recipe("Ba2TiO4", "BaCO3 TiO2"),
    recipe("Ba0.5Sr0.5TiO3", "BaCO3 SrCO3 TiO2"),
    recipe("SrTiO3", "SrCO3 TiO2"),
    recipe("CaTiO3", "CaCO3 TiO2"),
]
REFERENCE = Reference.of(TRAIN, 3)


def measured(reported, *sets, doi=None):
    [row] = measure_rows(cases_of([recipe(*reported, doi)]), [ranking(*sets)], REFERENCE)
    return row


def test_strict_match_ignores_order_and_counts_from_the_rank():
    row = measured(("BaTiO3", "BaCO3 TiO2"), "BaO TiO2", "TiO2 BaCO3")
    assert [row[f"top{k}"] for k in (1, 3, 5, 10)] == [0, 1, 1, 1]
    assert row["rank"] == 2


def test_stripping_rewards_a_set_that_lacks_an_element_and_the_other_measures_do_not():
    row = measured(("BaZr0.5Ti0.5O3", "BaCO3 TiO2 ZrO2"), "BaCO3 TiO2")
    assert (row["stripped_top1"], row["extractive_oracle"], row["sacrificial_compliance"]) == (1, 1, 1)
    assert (row["top1"], row["conservative_bound"], row["element_coverage"], row["feasible"]) == (0, 0, 0, 0)
    assert (row["oov_rows"], row["oov_count"], row["reported_count"]) == (1, 1, 3)


def test_sets_that_strip_to_the_same_take_one_place():
    row = measured(("BaTiO3", "BaCO3 TiO2"), "BaO TiO2", "BaO2 TiO2", "Ba(OH)2 TiO2", "BaCO3 TiO2")
    assert (row["top3"], row["stripped_top3"]) == (0, 1)


def test_token_measures_and_the_oracle_length():
    row = measured(("SrTiO3", "SrCO3 TiO2"), "SrCO3 BaCO3 TiO2")
    assert (row["token_precision"], row["token_recall"], row["jaccard"]) == pytest.approx((2 / 3, 1, 2 / 3))
    assert (row["truncated_precision"], row["truncated_recall"]) == (0.5, 0.5)  # the rarest, SrCO3, is cut
    assert (row["element_coverage"], row["sacrificial_compliance"]) == (1, 0)


def test_seen_rows_are_found_by_recipe_at_any_scale_or_by_paper():
    def seen(reported, doi=None):
        row = measured(reported, doi=doi)
        return row["seen"], row["target_seen"], row["set_seen"]

    assert seen(("Ti2Ba2O6", "TiO2 BaCO3")) == ("yes", "yes", "yes")
    assert seen(("BaTiO3", "BaO TiO2")) == ("no", "yes", "no")
    assert seen(("BaTi2O5", "BaCO3 TiO2")) == ("no", "no", "yes")
    assert seen(("NiAl", "Ni Al"), "10.1/a") == ("yes", "no", "no")


def test_denominators():
    test = [recipe("BaTiO3", "BaCO3 TiO2"), recipe("NiAl", "NiO Al2O3"), recipe("SrTiO3", "SrCO3 TiO2")]
    cases, rankings = cases_of(test), [ranking("BaCO3 TiO2"), ranking("Ni Al"), []]
    summary = summarise(measure_rows(cases, rankings, REFERENCE, unreadable=1))
    assert summary["top1"] == strict_match(cases, rankings, unreadable=1)["top1"] == 1 / 4
    assert summary["stripped_top1"] == 1 / 2  # NiAl has no reagent in the vocabulary
    assert (summary["answered"], summary["feasible"], summary["oov_tokens"]) == (2 / 4, 1, 2 / 6)
    assert (summary["reported_infeasible"], summary["reported_fails_elements"]) == (1 / 3, 0)


def test_any_reported_set_of_a_target_is_one_hit():
    test = [recipe("BaTiO3", "BaCO3 TiO2"), recipe("SrTiO3", "SrCO3 TiO2"), recipe("BaTiO3", "BaO TiO2")]
    assert strict_match(cases_of(test, any_set=True), [ranking("BaO TiO2"), []])["top1"] == 1 / 2


def test_a_long_series_from_one_paper_does_not_narrow_the_interval():
    hits = pd.Series([1.0] * 200 + [0.0] * 200)
    by_row, by_paper = estimate(hits, pd.Series(range(400))), estimate(hits, pd.Series(range(400)) // 20)
    assert by_row.mean == by_paper.mean == 0.5
    assert by_row.high - by_row.low == pytest.approx(2 * 1.96 * math.sqrt(0.25 / 400), abs=0.015)
    assert by_paper.high - by_paper.low == pytest.approx(2 * 1.96 * math.sqrt(0.25 / 20), abs=0.07)


def test_calibration_error_weighs_bins_by_their_rows():
    rows = pd.DataFrame({"probability": [1.0, 0.9, 0.95, 0.25, math.nan], "top1": [1, 1, 0, 1, 1]})
    assert calibration_error(rows) == pytest.approx(0.75 * (0.95 - 2 / 3) + 0.25 * 0.75)
    assert math.isnan(calibration_error(rows.tail(1)))
