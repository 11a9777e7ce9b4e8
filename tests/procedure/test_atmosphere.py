from types import SimpleNamespace

import pytest

from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import reagent
from precursa.procedure.check import first_danger
from precursa.procedure.profile.route import Profile
from precursa.procedure.render.words import gas_name


def demand(target, precursors):
    profile = Profile(parse_target(target), map(reagent, precursors.split()))
    assert first_danger(profile) is None
    gases, reason = profile.suitable
    return SimpleNamespace(gases={gas.atmosphere: gas_name(gas) for gas in gases}, reason=reason)


@pytest.mark.parametrize(
    ("target", "precursors", "word"),
    [
        ("LiFePO4", "Li2CO3 FeC2O4 NH4H2PO4", "Fe at +2"),
        ("LixFePO4", "Li2CO3 FeC2O4 NH4H2PO4", "Fe"),
        ("LiFe1-xMnxPO4", "Li2CO3 FeC2O4 MnCO3 NH4H2PO4", "Fe"),
        ("LiFePO4/C", "Li2CO3 FeC2O4 NH4H2PO4 C", "Fe"),
        ("Li4Ti5O12/C", "Li2CO3 TiO2 C", "carbon"),
        ("Li1.2Mn0.4Ti0.4O2", "Li2CO3 Mn2O3 TiO2", "Mn"),
        ("Li1.3Nb0.3Mn0.4O2", "Li2CO3 Mn2O3 Nb2O5", "Mn"),
        ("Li2MnO2F", "Li2O Mn2O3 LiF", "Mn at +3"),
        ("Na5FeO4", "Na2O Fe2O3", "alkali"),
        ("BaTeO3", "BaO TeO2", "Te(IV)"),
        ("ZnSeO3", "ZnO SeO2", "SeO2 would evaporate"),
        ("LuFe2O4", "Lu2O3 Fe2O3", "Fe at +2.5"),
        ("Na3CoO2", "Na2O Co CoO", "Co at +1"),
        ("Na3V2(PO4)2F3", "NaF V2O5 NH4H2PO4", "V at +3"),
        ("BaMoO3", "BaCO3 MoO3", "Mo at +4"),
        ("FeCr2O4", "FeO Cr2O3", "low state"),
        ("EuNb2O6", "Eu2O3 Nb2O5", "low state"),
        ("NdBaMn2O5", "Nd2O3 BaCO3 MnO2", "Mn at +2.5"),
        ("LaTiO3", "La2O3 Ti2O3", "Ti at +3"),
        ("SrMoO3", "SrCO3 MoO3", "Mo at +4"),
        ("Sr2FeMoO6", "SrCO3 Fe2O3 MoO3", "Fe or Mo"),
        ("CeAlO3", "CeO2 Al2O3", "Ce at +3"),
        ("EuTiO3", "Eu2O3 TiO2", "Eu"),
        ("Sr1.98SiO4:0.02Eu2+", "SrCO3 SiO2 Eu2O3", "Eu2+"),
        ("BaMgAl10O17:Eu2+", "BaCO3 MgO Al2O3 Eu2O3", "Eu2+"),
        ("Sr0.98Eu0.02Al2O4", "SrCO3 Al2O3 Eu2O3", "Eu2+"),
        ("SrAl2O4:Eu,Dy", "SrCO3 Al2O3 Eu2O3 Dy2O3", "Eu2+"),
        ("Ca2PO4Cl:Eu", "CaCO3 CaCl2 NH4H2PO4 Eu2O3", "Eu2+"),
        ("Y2.94Ce0.06Al5O12", "Y2O3 Al2O3 CeO2", "Ce3+"),
        ("Zn2SiO4:Mn2+", "ZnO SiO2 MnCO3", "Mn2+"),
        ("Cu2ZnSnS4", "Cu Zn Sn S", "S would burn"),
        ("Y2O2S", "Y2O3 Y2S3", "S would burn"),
        ("LaFeAsO", "LaAs Fe2O3 Fe", "As"),
        ("Ca2Si5N8", "Ca3N2 Si3N4", "nitride"),
        ("LaTiO2N", "La2O3 TiO2", "NH3"),
        ("NiTi", "Ni Ti", "alloy"),
        ("Ti3AlC2", "Ti Al C", "carbide"),
        ("Mg2NiH4", "MgH2 Ni", "hydride"),
        ("Li3YCl6", "LiCl YCl3", "halide"),
        ("Li3OCl", "Li2O LiCl", "halide"),
        ("NaCrO2", "Na2CO3 Cr2O3", "Cr at +3"),
        ("LiMnO2", "LiOH Mn2O3", "Mn at +3"),
        ("BaMoO4", "BaO2 Mo MoO3", "Mo would burn"),
    ],
)
def test_what_air_would_spoil_is_never_fired_in_it(target, precursors, word):
    found = demand(target, precursors)
    assert set(found.gases) <= {"inert", "reducing", "sealed"}
    assert word in found.reason


@pytest.mark.parametrize(
    ("target", "precursors"),
    [
        ("BaTiO3", "BaCO3 TiO2"),
        ("BaTiO3:La,Y,Nb", "BaCO3 TiO2 La2O3 Y2O3 Nb2O5"),
        ("Ba0.9La0.1TiO3", "BaCO3 TiO2 La2O3"),
        ("LiCoO2", "Li2CO3 Co3O4"),
        ("LaMnO3", "La2O3 MnO2"),
        ("LiMn2O4", "Li2CO3 MnO2"),
        ("La0.7Ca0.3CrO3", "La2O3 CaCO3 Cr2O3"),
        ("MnTiO3", "MnCO3 TiO2"),
        ("LaFeO3", "La2O3 Fe"),
        ("Y2O3:Eu3+", "Y2O3 Eu2O3"),
        ("Sr2SiO4:Eu3+", "SrCO3 SiO2 Eu2O3"),
        ("YBO3:Eu", "Y2O3 H3BO3 Eu2O3"),
        ("Ca0.98Eu0.02WO4", "CaCO3 WO3 Eu2O3"),
        ("Sr0.96Eu0.02Na0.02Al2O4", "SrCO3 Al2O3 Eu2O3 Na2CO3"),
        ("Ce0.9Gd0.1O1.95", "(NH4)2Ce(NO3)6 Gd2O3"),
        ("La2FeIrO6", "La2O3 Fe2O3 Ir"),
        ("CePO4", "CeO2 NH4H2PO4"),
        ("Zn0.95Fe0.05O", "ZnO Fe2O3"),
        ("Li1.3Al0.3Ti1.7(PO4)3", "Li2CO3 Al2O3 TiO2 NH4H2PO4"),
        ("Ca5(PO4)3F", "CaCO3 CaF2 NH4H2PO4"),
        ("K2Mg2(SO4)3", "K2SO4 MgSO4"),
        ("Bi2Sr2CaCu2Ox", "Bi2O3 SrCO3 CaCO3 CuO"),
    ],
)
def test_a_stable_oxide_stays_in_air_or_oxygen(target, precursors):
    assert next(iter(demand(target, precursors).gases)) in ("air", "oxygen")


@pytest.mark.parametrize(("target", "precursors"), [("LiNiO2", "LiOH NiO"), ("YBa2Cu3O7", "Y2O3 BaCO3 CuO")])
def test_high_nickel_and_copper_need_oxygen(target, precursors):
    assert demand(target, precursors).gases == {"oxygen": "O2"}


def test_the_reaction_decides_between_inert_and_reducing():
    assert demand("LaVO3", "La2O3 V2O5").gases == {"reducing": "5% H2 in Ar"}
    assert "inert" in demand("LaVO3", "La2O3 V2O3").gases


def test_hydrogen_is_not_advised_where_it_would_give_the_metal():
    assert "reducing" not in demand("CuFeO2", "CuO Fe2O3").gases


@pytest.mark.parametrize(
    ("target", "precursors", "gases"),
    [
        ("HgBa2CuO4", "HgO BaO CuO", {"sealed": None}),
        ("Cd2Os2O7", "CdO OsO2", {"sealed": "O2 from Ag2O"}),
        ("Ca3SnO", "Ca CaO Sn", {"sealed": None}),
        ("CaZnOS", "CaCO3 ZnS", {"inert": "Ar"}),
        ("TiH2", "Ti", {"reducing": "H2"}),
        ("Ta3N5", "Ta2O5", {"reducing": "NH3"}),
        ("Ta3N5", "Ta", {"reducing": "NH3"}),
        ("TiN", "Ti", {"inert": "N2", "reducing": "5% H2 in N2"}),
    ],
)
def test_the_exact_gas_is_named(target, precursors, gases):
    assert demand(target, precursors).gases == gases
