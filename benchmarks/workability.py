"""Checks the routes that are offered, with energies and a solver that share no code with the filter.

    python benchmarks/workability.py offered [--targets 1000]     # uphill as fired, sealed with gas, unanswered
    python benchmarks/workability.py recipes                      # real recipes that the fourth rule rejects
    python benchmarks/workability.py atmospheres                  # against what papers report

It needs PRECURSA_DATA. `--show` lists the cases that are counted.
"""

import argparse
import csv
import gzip
import math
import os
import random
import re
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
from pymatgen.analysis.compatibility.computed_entries import G_ELEMS, G_GASES
from pymatgen.core import Composition, Element
from scipy.optimize import linprog

from precursa import Predictor
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.corpus.load import load_corpus
from precursa.corpus.sources.benchmarks import load_benchmark
from precursa.corpus.splits import split_corpus
from precursa.energetics.plausibility import why_implausible
from precursa.procedure.check import can_be_offered, first_danger
from precursa.procedure.profile.route import Profile

DATA = Path(os.environ["PRECURSA_DATA"])
OXYGEN_BAR = {"oxygen": 1, "air": 0.21, "inert": 1e-5, "sealed": 1e-5, "reducing": 1e-18}
GASES = {"CO2": "CO2", "CO": "CO", "H2O": "H2O", "NH3": "H3N", "NO2": "NO2", "SO2": "SO2", "HCl": "HCl", "HF": "HF"}
AIRLESS = {"inert", "reducing", "sealed"}


@cache
def phases():
    """By chemical system: (fractions, formation energy, volume, whether it is reported)."""
    found = defaultdict(list)
    with gzip.open(DATA / "energies" / "mp_ground_states.csv.gz", "rt") as lines:
        for row in csv.DictReader(lines):
            parts = fractions({each: float(n or 1) for each, n in re.findall(r"([A-Z][a-z]?)(\d*)", row["formula"])})
            if "(" in row["formula"]:
                parts = fractions(Composition(row["formula"]).get_el_amt_dict())
            energy, volume = float(row["formation_energy_per_atom"]), float(row["volume_per_atom"] or 15)
            found[frozenset(parts)].append((parts, energy, volume, row["formula_in_icsd"] == "True"))
    return found


def fractions(amounts):
    total = sum(amounts.values())
    return {element: amount / total for element, amount in amounts.items()}


def gibbs_ev(parts, formation_ev, volume, kelvin):
    """Per atom: equation 4 of Bartel et al. 2018, with 0.83 eV for each carbonate and 1.9 for each nitrate."""
    if len(parts) == 1:
        return 0.0
    masses = [(share, float(Element(element).atomic_mass)) for element, share in parts.items()]
    reduced = sum((a + b) * m * n / (m + n) for (a, m), (b, n) in combinations(masses, 2)) / (len(masses) - 1)
    delta = (-2.48e-4 * math.log(volume) - 8.94e-5 * reduced / volume) * kelvin + 0.181 * math.log(kelvin) - 0.882
    carbonate = 0.83 * parts["C"] if parts.get("O", 0) >= 2.9 * parts.get("C", 1) else 0
    nitrate = 1.9 * parts["N"] if parts.get("O", 0) >= 2.9 * parts.get("N", 1) and "H" not in parts else 0
    return (
        formation_ev
        + delta
        + carbonate
        + nitrate
        - sum(share * G_ELEMS[str(kelvin)][each] for each, share in parts.items())
    )


@cache
def solid_ev(amounts, kelvin):
    """The entry for this composition, or else the lowest mixture of entries. None if there are none."""
    amounts = dict(amounts)
    elements, wanted, atoms = sorted(amounts), fractions(amounts), sum(amounts.values())
    if not all(frozenset([each]) in phases() and each in G_ELEMS["300"] for each in elements):
        return None
    for parts, energy, volume, _ in phases().get(frozenset(elements), ()):
        if all(abs(parts[each] - wanted[each]) < 1e-4 for each in elements):
            return atoms * gibbs_ev(parts, energy, volume, kelvin)
    if {"C", "H", "N"} & amounts.keys() and "O" in amounts:
        return None  # an organic salt that is not listed
    systems = (frozenset(some) for size in range(1, 6) for some in combinations(elements, size))
    rows = [row for system in systems for row in phases().get(system, ())]
    matrix = [[parts.get(each, 0) for parts, *_ in rows] for each in elements]
    costs = [gibbs_ev(parts, energy, volume, kelvin) for parts, energy, volume, _ in rows]
    return linprog(costs, A_eq=matrix, b_eq=[amounts[each] for each in elements]).fun


def as_fired_ev(target, route):
    """Per atom, at the hottest firing that is given and in its atmosphere."""
    firing = route.temperature
    if route.reaction is None or not (span := firing.sintering_c or firing.calcination_c):
        return None
    kelvin = int(np.clip(round((span.median + 273) / 100) * 100, 300, 2000))
    total = solid_ev(tuple(target.items()), kelvin)
    for name, moles in route.reaction.moles.items():
        its = solid_ev(tuple(parse_target(name).amounts.items()), kelvin)
        total = None if total is None or its is None else total - moles * its
    for gas, moles in route.reaction.released.items() if total is not None else ():
        bar = OXYGEN_BAR[firing.atmosphere] if gas == "O2" else 4e-4 if moles > 0 else 1
        total += moles * (G_GASES.get(GASES.get(gas), {}).get(str(kelvin), 0) + 8.617e-5 * kelvin * math.log(bar))
    return None if total is None else total / sum(target.values())


def is_poorly_listed(target):
    """Whether it is in the ICSD, and yet over 0.2 eV/atom above the other phases at 0 K."""
    wanted, elements = fractions(target), sorted(target)
    systems = (frozenset(some) for size in range(1, 6) for some in combinations(elements, size))
    rows = [row for system in systems for row in phases().get(system, ())]
    matrix = np.array([[parts.get(each, 0) for parts, *_ in rows] for each in elements])
    shares = [wanted[each] for each in elements]
    own = [row for row, column in zip(rows, matrix.T, strict=True) if row[3] and np.allclose(column, shares, atol=1e-4)]
    return bool(own) and own[0][1] - linprog([row[1] for row in rows], A_eq=matrix, b_eq=shares).fun > 0.2


def offered(arguments):
    shuffled = random.Random(0).sample
    known = [parts for system, rows in phases().items() if len(system) == 3 and "O" in system
             and not system & {*"CHNSF", "Cl", "Br", "I"} for parts, *_, reported in rows if reported]  # fmt: skip
    ternaries = [Composition(parts).get_integer_formula_and_factor()[0] for parts in shuffled(known, arguments.targets)]
    real = sorted({one.target.text for one in load_corpus(["kononova"]).recipes})
    with (DATA / "outside" / "ternary_oxides.csv").open() as lines:
        made = sorted({row["target"] for row in csv.DictReader(lines)})
    predictor = Predictor.load()
    for name, targets in (
        ("ternary oxides that were made", shuffled(made, min(arguments.targets, len(made)))),
        ("ternary oxides in the ICSD", ternaries),
        ("Kononova targets", shuffled(real, arguments.targets)),
    ):
        counts = Counter()
        for result in predictor.predict_many(targets, 3, details=True):
            faults = (
                [("implausible" if "implausible" in result.error else "no route", result.error)] if result.error else []
            )
            for route in result.routes:
                target = parse_target(result.target).anhydrous().amounts
                energy_ev, firing = as_fired_ev(target, route), route.temperature
                counts.update(routes=1, checked=energy_ev is not None)
                if energy_ev is not None and energy_ev > 0.3:
                    faults.append(("uphill", f"{energy_ev:.2f} {route.reaction} {firing}"))
                    counts["uphill to a real phase with a poor energy"] += is_poorly_listed(target)
                gases = route.reaction.released if route.reaction else {}
                if firing.atmosphere == "sealed" and any(abs(n) > 2e-4 * sum(target.values()) for n in gases.values()):
                    kind = (
                        "sealed with a solid source of O2" if "Ag2O" in firing.atmosphere_reason else "sealed with gas"
                    )
                    faults.append((kind, route.reaction))
                if firing.atmosphere in AIRLESS and "cannot work" in firing.atmosphere_reason:
                    faults.append(("said not to work", f"{route.reaction} {firing.atmosphere_reason}"))
            counts.update(kind for kind, _ in faults)
            for kind, what in faults * arguments.show:
                print(f"  {kind}: {result.target}: {what!s:.150}")
        print(
            f"{len(targets)} {name}: {dict(counts)}; uphill {counts['uphill'] / counts['checked']:.2%} of those checked"
        )


def recipes(arguments):
    sources = {"kononova": load_corpus(["kononova"]).recipes}
    sources |= {name: load_benchmark(name).train for name in ("retro", "ceder", "synthgpt1")}
    for name, rows in sources.items():
        rows = [(one.target.anhydrous(), one.precursors) for one in rows[:: arguments.every]]
        plausible = [row for row in rows if not why_implausible(row[0])]
        balanced = [row for row in plausible if is_feasible(*row)]
        rejected = [(target, reagents) for target, reagents in balanced if not can_be_offered(target, reagents)]
        lost = sum(target.amounts.get("O") == 1 for target, _ in rows if why_implausible(target))
        print(
            f"{name}: of {len(rows)} targets, {1 - len(plausible) / len(rows):.2%} are implausible "
            f"({lost / len(rows):.2%} with one O); of the rest that balance, rule 4 rejects "
            f"{len(rejected) / len(balanced):.2%}"
        )
        for target, reagents in rejected * arguments.show:
            found = first_danger(Profile(target, reagents))
            print(f"  {target.reading} from {' + '.join(map(str, reagents))}: {found.reason:.110}")


def atmospheres(arguments):
    with (DATA / "outside" / "ternary_oxides.csv").open() as lines:
        rows = [(row["target"], row["precursors"].split("; "), row["atmosphere"]) for row in csv.DictReader(lines)]
    tested = getattr(split_corpus(load_corpus(["kononova"])), arguments.part)
    papers = {one.doi: (one.target.text, list(map(str, one.precursors)), one.atmosphere) for one in tested}
    predictor = Predictor.load()
    for name, cases in (("ternary oxides", rows), (f"Kononova {arguments.part} papers", list(papers.values()))):
        cases = [(target, kind) for target, _, said in cases if (kind := reported(said or ""))]
        cases += [(target, "unstated") for target, _, said in rows if not said and name == "ternary oxides"]
        counts, sealed_for_safety = Counter(), Counter()
        for (target, kind), result in zip(
            cases, predictor.predict_many([c[0] for c in cases], 1, details=True), strict=True
        ):
            given = result.routes[0].temperature.atmosphere if result.routes else None
            counts[kind, "none" if given is None else "airless" if given in AIRLESS else "open"] += 1
            sealed_for_safety[kind] += given == "sealed" and bool(re.search("Hg|Tl|Os", target))
            if arguments.show and given and (given in AIRLESS) != (kind == "airless"):
                print(f"  {target}: {kind}, given {given}")
        for kind, wrong in (("airless", "open"), ("open", "airless"), ("unstated", "airless")):
            total = sum(count for (its, _), count in counts.items() if its == kind) or 1
            share, none = counts[kind, wrong] / total, counts[kind, "none"]
            print(f"{name}: of {total} {kind}, {share:.1%} given {wrong}, and {none} no route")
            if wrong == "airless":
                print(f"  {share - sealed_for_safety[kind] / total:.1%} but for the oxides of Hg, Tl and Os")


def reported(said):
    """`open` for air or oxygen, `airless` for any other gas or a vacuum, None if it is not stated or mixed."""
    kinds = {
        word.strip().lower() in ("air", "o2", "oxygen") for word in said.replace(",", ";").split(";") if word.strip()
    }
    return None if len(kinds) != 1 else "open" if kinds.pop() else "airless"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=("offered", "recipes", "atmospheres"))
    parser.add_argument("--targets", type=int, default=1000)
    parser.add_argument("--every", type=int, default=1, help="take every nth recipe")
    parser.add_argument("--part", choices=("validation", "test"), default="test")
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    globals()[arguments.check](arguments)
