"""The parser against the compositions recorded in Kononova et al. 2019, and its speed.

python benchmarks/formulas.py [N]    also prints N of the strings of each outcome
"""

import json
import lzma
import random
import re
import sys
import time
from collections import Counter, defaultdict

from precursa.chemistry.parser import parse_target
from precursa.corpus.sources.mined import KONONOVA
from precursa.errors import InputError

TOLERANCE = 1e-3  # of an element's share of the atoms; the records are rounded to three decimals
TIMED = ("La0.7Sr0.3Mn2O6", "Li2Mg2(WO4)3", "Co(NO3)2·6H2O", "La1-xSrxCo2O6-δ (x=0.4)")


def recorded_amounts(material):
    """None unless the string is a formula, not a name, and its record has nothing unknown."""
    if material["amounts_vars"] or material["elements_vars"] or material["additives"]:
        return None
    if re.search("[a-z]{4}", material["material_string"]):
        return None
    amounts = Counter()
    try:
        for part in material["composition"]:
            for element, amount in part["elements"].items():
                amounts[element] += float(amount) * float(part["amount"])
    except ValueError:
        return None
    return amounts if amounts.total() > 0 else None


def same(ours, theirs):
    total = sum(ours.values())
    return all(abs(ours.get(e, 0) / total - theirs[e] / theirs.total()) < TOLERANCE for e in {*ours, *theirs})


def judge(text, recorded):
    """The outcome, and the reading or the error."""
    try:
        formula = parse_target(text)
    except InputError as error:
        return "refused: unpaired bracket" if "the bracket" in str(error) else "refused: other", str(error)
    if same(formula.amounts, recorded) or same(formula.anhydrous().amounts, recorded):  # the records drop water
        return "agree, with an amount flagged as unknown" if formula.unknown else "agree", formula.reading
    return "differ, with an amount flagged as unknown" if formula.unknown else "differ", formula.reading


def main(examples=0):
    with lzma.open(KONONOVA.fetch()) as file:
        reactions = json.load(file)["reactions"]
    materials = {m["material_string"]: m for each in reactions for m in (*each["precursors"], each["target"])}
    outcomes = defaultdict(list)
    for text, material in materials.items():
        if recorded := recorded_amounts(material):
            outcome, detail = judge(text, recorded)
            outcomes[outcome].append(f"{text}  ->  {detail}")
    total = sum(map(len, outcomes.values()))
    print(f"{len(materials):,} distinct strings, of which {total:,} are formulas with no unknowns")
    for outcome, rows in sorted(outcomes.items()):
        print(f"  {outcome:<44}{len(rows):>7,}{len(rows) / total:>8.1%}")
        for row in random.Random(0).sample(rows, min(examples, len(rows))):
            print(f"      {row}")
    for text in TIMED:
        parse_target(text)
        variants = [text.replace("2", f"2.{n:04}", 1) for n in range(1, 2001)]  # distinct, since readings are cached
        start = time.process_time()
        for variant in variants:
            parse_target(variant)
        print(f"{text:<36}{(time.process_time() - start) / 2000 * 1e6:>7.0f} µs of CPU")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
