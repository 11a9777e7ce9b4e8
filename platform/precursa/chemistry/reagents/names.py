"""From a reagent's English name to its anhydrous formula, by the rules of nomenclature. Tables are model-labelled."""

import re
from functools import cache

from precursa.chemistry.elements import ALKALI, HALOGENS, INDEX, ROMAN_STATES, STATES, SYMBOLS
from precursa.chemistry.formula import atoms_of
from precursa.chemistry.reagents.cas import forms_by_cas
from precursa.chemistry.wording import COUNTS, repeated, salt_formula

_ELEMENTS = """
hydrogen helium lithium beryllium boron carbon nitrogen oxygen fluorine neon sodium magnesium aluminum silicon
phosphorus sulfur chlorine argon potassium calcium scandium titanium vanadium chromium manganese iron cobalt nickel
copper zinc gallium germanium arsenic selenium bromine krypton rubidium strontium yttrium zirconium niobium molybdenum
technetium ruthenium rhodium palladium silver cadmium indium tin antimony tellurium iodine xenon cesium barium
lanthanum cerium praseodymium neodymium promethium samarium europium gadolinium terbium dysprosium holmium erbium
thulium ytterbium lutetium hafnium tantalum tungsten rhenium osmium iridium platinum gold mercury thallium lead bismuth
polonium astatine radon francium radium actinium thorium protactinium uranium neptunium plutonium americium curium
"""
ELEMENT_BY_NAME = dict(zip(_ELEMENTS.split(), SYMBOLS, strict=False))
_SPELLINGS = {"sulph": "sulf", "aluminium": "aluminum", "caesium": "cesium", "flour": "fluor", "oxyde": "oxide"}
_SPELLINGS |= {"phosphorous(?!acid)": "phosphorus", "wolfram(?!ate)": "tungsten"}
# Each is `name:group:charge`. A charge of 0 is that of an anion whose compounds follow no rule.
_CATIONS = """
ferrous:Fe:2 ferric:Fe:3 cuprous:Cu:1 cupric:Cu:2 cobaltous:Co:2 cobaltic:Co:3 nickelous:Ni:2 nickelic:Ni:3
manganous:Mn:2 manganic:Mn:3 chromous:Cr:2 chromic:Cr:3 stannous:Sn:2 stannic:Sn:4 plumbous:Pb:2 plumbic:Pb:4
cerous:Ce:3 ceric:Ce:4 mercurous:Hg:1 mercuric:Hg:2 thallous:Tl:1 thallic:Tl:3 titanous:Ti:3 titanic:Ti:4 auric:Au:3
antimonous:Sb:3 arsenous:As:3 arsenious:As:3 boric:B:3 molybdic:Mo:6 tungstic:W:6 ammonium:NH4:1
methylammonium:CH3NH3:1 zirconyl:ZrO:2 hafnyl:HfO:2 titanyl:TiO:2 vanadyl:VO:2 uranyl:UO2:2 bismuthyl:BiO:1
"""
_ANIONS = """
oxide:O:2 peroxide:O2:2 superoxide:O2:1 hydroxide:OH:1 fluoride:F:1 chloride:Cl:1 bromide:Br:1 iodide:I:1 sulfide:S:2
selenide:Se:2 telluride:Te:2 nitride:N:3 phosphide:P:3 arsenide:As:3 antimonide:Sb:3 hydride:H:1 carbide:C:0
boride:B:0 silicide:Si:0 azide:N3:1 amide:NH2:1 cyanide:CN:1 thiocyanate:SCN:1 carbonate:CO3:2 bicarbonate:HCO3:1
hydrogencarbonate:HCO3:1 nitrate:NO3:1 nitrite:NO2:1 sulfate:SO4:2 sulfite:SO3:2 bisulfate:HSO4:1
hydrogensulfate:HSO4:1 thiosulfate:S2O3:2 persulfate:S2O8:2 phosphate:PO4:3 orthophosphate:PO4:3
hydrogenphosphate:HPO4:2 monohydrogenphosphate:HPO4:2 dihydrogenphosphate:H2PO4:1 pyrophosphate:P2O7:4
diphosphate:P2O7:4 metaphosphate:PO3:1 hexametaphosphate:PO3:1 dihydrogenarsenate:H2AsO4:1 hydrogenarsenate:HAsO4:2
acetate:CH3COO:1 formate:HCOO:1 oxalate:C2O4:2 citrate:C6H5O7:3 tartrate:C4H4O6:2 acetylacetonate:C5H7O2:1
methoxide:OCH3:1 ethoxide:OC2H5:1 propoxide:OC3H7:1 isopropoxide:OC3H7:1 butoxide:OC4H9:1 chlorate:ClO3:1
perchlorate:ClO4:1 bromate:BrO3:1 iodate:IO3:1 chromate:CrO4:2 dichromate:Cr2O7:2 permanganate:MnO4:1 molybdate:MoO4:2
tungstate:WO4:2 metavanadate:VO3:1 orthovanadate:VO4:3 perrhenate:ReO4:1 metaborate:BO2:1 tetraborate:B4O7:2
metasilicate:SiO3:2 orthosilicate:SiO4:4 selenite:SeO3:2 selenate:SeO4:2 tellurite:TeO3:2 bismuthate:BiO3:1
borohydride:BH4:1 tetrafluoroborate:BF4:1 hexafluorophosphate:PF6:1 hexafluorosilicate:SiF6:2 bifluoride:HF2:1
hydrogendifluoride:HF2:1 hydrogenfluoride:HF2:1 niobate:NbO3:1 tantalate:TaO3:1 zirconate:ZrO3:2 titanate:TiO3:2
"""
# Names that no rule gives, without their spaces. One with several formulas is ambiguous.
_TRIVIAL = """
Al2O3 alumina corundum; SiO2 silica quartz cristobalite; TiO2 titania rutile anatase; ZrO2 zirconia; HfO2 hafnia; Y2O3
yttria; CeO2 ceria; MgO magnesia; CaO lime quicklime; Sc2O3 scandia; La2O3 lanthana; Gd2O3 gadolinia; ThO2 thoria; GeO2
germania; Fe2O3 hematite haematite; Fe3O4 magnetite; FeOOH goethite; PbO litharge massicot; Pb3O4 redlead minium; AlOOH
boehmite; Al(OH)3 gibbsite; CaCO3 calcite; CaF2 fluorite; FeS2 pyrite; Na2B4O7·10H2O borax; C graphite carbonblack
acetyleneblack charcoal superp ketjenblack; Fe carbonyliron; B2O3 boricanhydride boricacidanhydride fusedboricacid;
H3BO3 boricacid orthoboricacid; H3PO4 phosphoricacid orthophosphoricacid; HNO3 nitricacid; H2SO4 sulfuricacid; HCl
hydrochloricacid; HF hydrofluoricacid; H2C2O4 oxalicacid; C6H8O7 citricacid; C6H8O6 ascorbicacid; H2WO4 tungsticacid;
H2MoO4 molybdicacid; Te(OH)6 telluricacid; H2SeO3 selenousacid seleniousacid; CO(NH2)2 urea; HAuCl4 chloroauricacid
tetrachloroauricacid; H2PtCl6 chloroplatinicacid hexachloroplatinicacid; CS(NH2)2 thiourea; C3H6N6 melamine; C6H12O6
glucose dglucose dextrose; C12H22O11 sucrose; NH2CH2COOH glycine; NH3 ammonia; C18H36O2 stearicacid; Si(OC2H5)4 teos
tetraethylorthosilicate tetraethoxysilane; Ti(OC4H9)4 tetrabutyltitanate; Ca5(PO4)3OH hydroxyapatite hydroxylapatite;
CaHPO4 dicalciumphosphate; LiAlH4 lithiumaluminumhydride; LiFePO4 lithiumironphosphate; LiCoO2 lithiumcobaltoxide
lithiumcobalt(iii)oxide; NH4VO3 ammoniumvanadate; (NH4)6Mo7O24 ammoniumheptamolybdate ammoniumparamolybdate;
(NH4)10H2W12O42 ammoniumparatungstate; (NH4)6H2W12O40 ammoniummetatungstate; (NH4)6Mo7O24,(NH4)2MoO4 ammoniummolybdate;
Li4Ti5O12,Li2TiO3 lithiumtitanate; (NH4)10H2W12O42,(NH4)6H2W12O40 ammoniumtungstate; Na2Ti3O7,Na2TiO3 sodiumtitanate;
Bi4Ti3O12,Bi2Ti2O7 bismuthtitanate; (NH4)2Ce(NO3)6 ammoniumcerium(iv)nitrate cerium(iv)ammoniumnitrate
ceriumammoniumnitrate cericammoniumnitrate ammoniumcericnitrate; (NH4)2Fe(SO4)2 ammoniumiron(ii)sulfate
iron(ii)ammoniumsulfate ferrousammoniumsulfate ammoniumferroussulfate; NH4NbO(C2O4)2 ammoniumniobiumoxalate
ammoniumniobate(v)oxalate; Fe3O4
ferrosoferricoxide; Co3O4 cobaltosicoxide; ZrOCl2 zirconiumoxychloride zirconiumdichlorideoxide; HfOCl2
hafniumoxychloride; BiOCl bismuthoxychloride; ZrO(NO3)2 zirconiumoxynitrate zirconiumdinitrateoxide; TiOSO4
titaniumoxysulfate; VOSO4 vanadiumoxidesulfate; Mg5(CO3)4(OH)2 magnesiumcarbonatehydroxide; Cu2CO3(OH)2
coppercarbonatehydroxide cupriccarbonatehydroxide malachite; Ni3CO3(OH)4,Ni5(CO3)2(OH)6 nickelcarbonatehydroxide;
Zn5(CO3)2(OH)6 zinccarbonatehydroxide; Pb3(CO3)2(OH)2 leadcarbonatehydroxide whitelead; (BiO)2CO3
bismuthcarbonatehydroxide bismuthsubcarbonate bismuthcarbonateoxide; Bi5O(OH)9(NO3)4 bismuthsubnitrate; FeOOH
ironoxyhydroxide ironoxidehydroxide
"""
_ROMAN = {numeral.lower(): state for numeral, state in ROMAN_STATES.items()}
# What a name with no oxidation state means to everyone, where compounds of several states are sold.
_UNDERSTOOD = frozenset(
    """TiO2 SiO2 GeO2 TeO2 Nb2O5 NiO Eu2O3 WO3 RuO2 Rh2O3 P2O5 UO2(NO3)2 Mn(CH3COO)2 CoF2 MnF2 EuF3 EuCl3 CoS HgCl2
    Tl2CO3 TlNO3 VF3""".split()
)
_BASIC = {"monobasic": "dihydrogen", "dibasic": "hydrogen", "tribasic": "ortho"}


def formulas_of_name(name: str) -> tuple[str, ...]:
    """Each formula that the name may mean, which is none if it is no name.

    >>> formulas_of_name("Ferric sulphate"), formulas_of_name("tin oxide")
    (('Fe2(SO4)3',), ('SnO', 'SnO2'))
    """
    meanings = _meanings(_plain(name))
    return tuple(_UNDERSTOOD.intersection(meanings)) or meanings


def might_mean(name: str) -> tuple[str, ...]:
    """The same, but for what is understood: beside the formula WO2, "tungsten oxide" is not wrong."""
    return _meanings(_plain(name))


def element_named(name: str) -> str | None:
    return ELEMENT_BY_NAME.get(_plain(name)) if name.isalpha() else None


def _plain(name: str) -> str:
    """In lower case and American spelling, with no spaces, and an oxidation state in brackets."""
    if (symbol := re.match(r"([A-Z][a-z]?)(?=[ (-].*[a-z]{4})", name)) and symbol[1] in ELEMENT_BY_NAME.values():
        name = list(ELEMENT_BY_NAME)[INDEX[symbol[1]]] + name[symbol.end() :]
    name = re.sub(r"\(\+?([1-8])\+?\)", lambda state: f"({list(_ROMAN)[int(state[1]) - 1]})", name.lower())
    name = re.sub(r"(?<=[a-z])[ -](i[iv]|iii|vi{0,3}|i)(?=[ -]|$)", r"(\1)", name)
    name = re.sub(r"\b(?:n|tert|sec|t)-(?=prop|but)|\([+-]\)|[\s-]", "", name)
    for other, ours in _SPELLINGS.items():
        name = re.sub(other, ours, name)
    name = name.replace("hydrogenortho", "hydrogen")
    if basic := re.search("(?:mono|di|tri)?basic", name):
        name = name.replace(basic[0], "")
        return name.replace("phosphate", _BASIC[basic[0]] + "phosphate") if basic[0] in _BASIC else name + "hydroxide"
    return name


@cache
def _ions(table: str) -> dict[str, tuple[str, int]]:
    return {name: (group, int(charge)) for name, group, charge in (word.split(":") for word in table.split())}


@cache
def _trivial() -> dict[str, tuple[str, ...]]:
    entries = [entry.split() for entry in _TRIVIAL.split(";")]
    elements = {
        name: (symbol + "2" * (symbol in {"H", "N", "O", *HALOGENS}),) for name, symbol in ELEMENT_BY_NAME.items()
    }
    return elements | {name: tuple(formulas.split(",")) for formulas, *names in entries for name in names}


@cache
def _grammar() -> re.Pattern[str]:
    cations, anions = "|".join((*_ions(_CATIONS), *ELEMENT_BY_NAME)), "|".join(_ions(_ANIONS))
    count, state = "|".join(COUNTS), r"(?:\(([iv,/]+)\))?"
    return re.compile(rf"({count})??({cations}){state}(sesqui|{count}|(?:mon|tetr|pent|hept)(?=o))??({anions}){state}")


@cache
def _sold() -> dict[str, dict[str, int]]:
    """With the atoms of each, which are right for those that have no brackets."""
    return {(dry := form.partition("·")[0]): atoms_of(dry) for form in forms_by_cas().values()}


def _meanings(name: str) -> tuple[str, ...]:
    if known := _trivial().get(name):
        return known
    if not (parts := _grammar().fullmatch(name)):
        return _trivial().get(re.sub(r"\([iv]+\)", "", name), ()) if name.endswith("e") else ()
    cations, cation_name, state, anions, anion_name, late_state = parts.groups()
    cation, positive = _ions(_CATIONS).get(cation_name) or (ELEMENT_BY_NAME[cation_name], 0)
    anion, negative = _ions(_ANIONS)[anion_name]
    if anion_name.endswith("ide") or (not positive and len(STATES[cation].bottled) > 1):
        state = state or late_state  # otherwise it is the anion's, as in sodium molybdate(VI)
    states = [positive] if positive else [_ROMAN.get(word, 0) for word in re.findall("[iv]+", state or "")]
    if 0 in states:
        return ()
    if (anion_name == "phosphate" or (cations and anion.endswith("PO4"))) and cation in {*ALKALI, "NH4", "Ca"} - {"Li"}:
        return _acid_phosphates(cation, COUNTS.get(cations))
    if anion in INDEX and cation in INDEX and len(states) != 1:
        return _binaries(cation, anion, negative, states, cations, anions)
    if anion == "O2" and cation in {"H", *ALKALI, "Mg", "Ca", "Sr", "Ba", "Zn"}:
        return (f"{cation}{'2' * (negative == 2 and cation in {'H', *ALKALI})}O2",)
    if anion == "O2" or not negative or len(states) > 1:
        return ()
    salts = [salt_formula(cation, each, anion, negative) for each in states or map(int, STATES[cation].bottled)]
    if anions:
        count = next((count for word, count in COUNTS.items() if word.startswith(anions)), 3)
        salts = [salt for salt in salts if count == 1 or salt.endswith(repeated(anion, count))]
    return tuple([salt for salt in salts if salt in _sold()] or salts)


def _acid_phosphates(cation: str, count: int | None) -> tuple[str, ...]:
    """Sodium phosphate is any of three salts, and disodium phosphate is one."""
    anions = (("H2PO4", 1), ("HPO4", 2), ("PO4", 3))
    return tuple(salt_formula(cation, 1 + (cation == "Ca"), *anion) for anion in anions if count in (None, anion[1]))


def _binaries(
    cation: str, anion: str, negative: int, states: list[int], cations: str | None, anions: str | None
) -> tuple[str, ...]:
    """Of a name that gives counts, several oxidation states, or neither."""
    sold = {name: atoms for name, atoms in _sold().items() if atoms.keys() == {cation, anion} and name[-1] != ")"}
    if states:
        return tuple(one for one, n in sold.items() if min(states) < negative * n[anion] / n[cation] < max(states))
    if anions == "sesqui":
        return ("P4S3",) if cation + anion == "PS" else (f"{cation}2{anion}3",)
    bottled = STATES[cation].bottled
    by_charge = [salt_formula(cation, int(each), anion, negative) for each in bottled if negative]
    if anions is None:
        if cations or (len(by_charge) == 1 and (by_charge[0] in sold or anion == "O" or not sold)):
            return tuple(one for one in by_charge if not cations or atoms_of(one)[cation] == COUNTS[cations])
        return tuple(sold or by_charge)
    count = next(count for word, count in COUNTS.items() if word.startswith(anions))
    if cations:
        return (repeated(cation, COUNTS[cations]) + repeated(anion, count),)
    # Antimony trioxide is Sb2O3, as the count of the metal is often left out.
    fitting = [one for one in (*sold, *by_charge) if atoms_of(one)[anion] == count]
    if doubled := [f"{cation}2{anion}{count}"] * (count > 2 and negative * count / 2 in bottled):
        fitting += doubled
    return (min(fitting, key=lambda one: (one not in sold, len(one))) if fitting else cation + repeated(anion, count),)
