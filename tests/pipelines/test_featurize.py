import numpy as np
import pytest

from precursa.features.magpie import fractions, magpie
from precursa.pipelines.featurize import feature_blocks, featurize

pytestmark = pytest.mark.ray


@pytest.mark.parametrize("rows", [1, 150])
def test_features_come_back_in_the_order_of_the_rows(cluster, starter, rows):
    amounts = fractions([recipe.target for recipe in starter[:rows]])
    np.testing.assert_allclose(featurize(amounts), magpie(amounts), rtol=1e-12, atol=1e-12)


def test_featurizing_runs_on_both_nodes(cluster, starter):
    amounts = np.tile(fractions([recipe.target for recipe in starter]), (100, 1))
    assert "2 nodes used" in feature_blocks(amounts).stats()
