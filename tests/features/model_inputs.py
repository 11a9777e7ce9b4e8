"""Prints a digest of each input and raw output of the bundled model, with the knowledge of the folder that is given.

Standard input has the targets, as a JSON list of amounts. They are not parsed here, as the parser reads knowledge too.
"""

import hashlib
import json
import sys
from pathlib import Path

from precursa.knowledge import files


def digests(amounts):
    from precursa.chemistry.formula import Formula
    from precursa.chemistry.reactions.feasibility import is_feasible
    from precursa.corpus.recipe import Recipe
    from precursa.features.familiarity import Familiarity
    from precursa.features.route import route_features
    from precursa.model.arrays import sizes_of, tensors
    from precursa.model.bundle import BUNDLED, INPUTS, NETWORKS, Bundle
    from precursa.model.search import search

    bundle, targets = Bundle.load(BUNDLED), [Formula.of(each) for each in amounts]
    inputs = INPUTS[bundle.config.design](bundle.config, bundle.vocabulary, bundle.scales, bundle.library)
    arrays = inputs.tables() | inputs.rows(targets)

    tables, rows = tensors(inputs.tables(), "cpu"), tensors(inputs.rows(targets), "cpu")
    network = NETWORKS[bundle.config.design](bundle.config, sizes_of(rows, tables))
    network.load_state_dict(tensors(bundle.weights, "cpu"))
    network.requires_grad_(False).eval()
    found = search(network, *network.encode(rows, tables, network.embed_reagents(tables)), beams=6, keep=6)
    arrays |= {"scores": found.scores.numpy(), "paths": found.paths.numpy()}

    reagents = list(bundle.vocabulary)
    routes = [[reagents[token - 1] for token in path if token] for path in found.paths[:, 0].tolist()]
    routes += [[one] for one in reagents]
    products = targets + [Formula.of(one.amounts) for one in reagents]
    estimates = bundle.conditions.predict(products, routes)
    arrays |= {"route": route_features(products, routes), "atmospheres": estimates.atmospheres, **estimates.spans}
    arrays["papers"] = Familiarity.of([Recipe(target, ()) for target in targets]).papers

    frozen = {name: hashlib.sha256(array.tobytes()).hexdigest() for name, array in arrays.items()}
    frozen["support"] = [bundle.familiarity.support(target) for target in targets]
    return {
        "frozen": frozen,
        "feasible": [is_feasible(target, route) for target, route in zip(targets, routes, strict=False)],
        "packages": sorted({name.split(".")[1] for name in sys.modules if name.startswith("precursa.")}),
    }


if __name__ == "__main__":
    files.FOLDER = Path(sys.argv[1])
    json.dump(digests(json.load(sys.stdin)), sys.stdout)
