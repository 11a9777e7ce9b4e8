import numpy as np
from scipy.optimize import linprog

from precursa.chemistry.reactions.linear import Amounts


def test_positive_solutions_are_found_exactly_when_a_linear_program_finds_them():
    rng = np.random.default_rng(0)
    verdicts = []
    for _ in range(300):
        count = int(rng.integers(2, 9))
        equations = rng.integers(0, 4, (rng.integers(1, count), count + 1)).astype(float)
        floors = rng.integers(-2, 4, (rng.integers(1, 3), count + 1)) - np.eye(count + 1)[-1] * 1e-2
        amounts = Amounts(count, least=1e-5)
        consistent = all(abs(amounts.equate(row) or 0) < 1e-9 for row in equations.tolist())
        amounts.floors = floors.tolist()
        program = linprog(
            np.zeros(count), -floors[:, :-1], -floors[:, -1], equations[:, :-1], equations[:, -1], bounds=(1e-5, None)
        )
        assert (consistent and amounts.can_be_positive()) == program.success
        verdicts.append(program.success)
    assert 50 < sum(verdicts) < 250
