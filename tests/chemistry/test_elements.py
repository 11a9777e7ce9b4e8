from precursa.chemistry.elements import RARE_EARTHS, STATES, SYMBOLS


def test_every_element_has_one_entry():
    assert sorted(STATES) == sorted(SYMBOLS)
    assert len(RARE_EARTHS) == 17


def test_the_states_in_a_bottle_lie_on_the_ladder():
    assert [each for each, (bottled, _, ladder) in STATES.items() if max(bottled, default=-9) > ladder[-1]] == []
