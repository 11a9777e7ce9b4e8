import pytest

from precursa import InputError, Options
from precursa.planning.options import Keywords, WeighKeywords, WeighOptions


def test_the_typed_keywords_are_the_options():
    assert {"top", *Keywords.__annotations__} == set(Options.model_fields)
    assert {"grams", *WeighKeywords.__annotations__} == set(WeighOptions.model_fields)


@pytest.mark.parametrize("typed", ["BaCO3 + TiO2", "BaCO3+TiO2", "BaCO3; TiO2", ["BaCO3,TiO2"], ["BaCO3", "TiO2"]])
def test_every_list_of_reagents_is_split_alike(typed):
    options = Options.read({"stock": typed, "exclude": typed, "require": typed, "failed": [typed]})
    assert options.stock == options.exclude == options.require == options.failed[0] == ("BaCO3", "TiO2")


def test_a_space_parts_only_whole_names():
    assert Options(exclude="Cl F, elemental S, Fe metal").exclude == ("Cl", "F", "elemental S", "Fe metal")


def test_the_reagents_of_a_failed_set_are_not_taken_for_sets():
    with pytest.raises(InputError, match=r"together, as in 'BaCO3 \+ TiO2'"):
        Options.read({"failed": ["BaCO3", "TiO2"]})
    assert Options.read({"failed": ["Ti", "TiCl4"]}).failed == (("Ti",), ("TiCl4",))


def test_the_stock_is_read_once_and_again_when_it_changes():
    options = Options(stock=["BaCO3", "TiO2, 99%"])
    assert options.bottles() is options.model_copy(update={"top": 1}).bottles()
    assert [bottle.form for bottle in options.model_copy(update={"stock": ("SrCO3",)}).bottles().bottles] == ["SrCO3"]
