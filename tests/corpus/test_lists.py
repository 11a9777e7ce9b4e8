import io
import json
from pathlib import Path

import openpyxl
import pytest

from precursa.chemistry.reagents.bottles import Bottle
from precursa.corpus.lists import read_stock, read_typed_stock
from precursa.errors import InputError


@pytest.mark.parametrize(
    "purity", ["99.5%", "99.5", "99,5 %", "0.995", "≥99.5% (metals basis)", "99.5+%", "2N5", "9.95E+01"]
)
def test_ways_to_write_a_purity(purity):
    stock = read_stock(f"Reagent;Purity (%, as sold)\nLiOH·H2O;{purity}\nNa;\n".encode())
    assert stock.bottles == (Bottle("LiOH·H2O", 0.995), Bottle("Na"))


def test_a_cell_formatted_as_a_percentage():
    book = openpyxl.Workbook()
    book.active.append(["Reagent", "Formula", "Purity"])
    book.active.append(["Barium carbonate", "BaCO3", 0.98])
    book.active["C2"].number_format = "0.0%"
    book.save(file := io.BytesIO())
    assert read_stock(file.getvalue()).bottles == (Bottle("BaCO3", 0.98),)


def test_bad_rows_are_reported_and_left_out():
    problems = []
    content = b"reagent,purity\nBaCO3,99\nTi02,99\nZnO,0.05\nMgO,120\niron oxide,\n"
    assert read_stock(content, name="shelf.csv", on_bad_row=problems.append).bottles == (Bottle("BaCO3", 0.99),)
    assert [problem.partition(":")[0] for problem in problems] == [f"shelf.csv row {row}" for row in (3, 4, 5, 6)]


def test_a_plain_list_and_an_empty_one():
    assert read_stock(b"BaCO3\n\nTiO2\n").bottles == (Bottle("BaCO3"), Bottle("TiO2"))
    with pytest.raises(InputError, match="no usable reagent"):
        read_stock(b"reagent\n")


@pytest.mark.parametrize(
    "case", list(map(json.loads, Path(__file__).with_name("stock_misreads.jsonl").read_text("utf-8").splitlines()))
)
def test_what_was_once_misread(case):
    expected = case["expect"]
    if "46%" in case["input"]:
        expected = [["CoCO3", pytest.approx(0.928, abs=1e-3)], ["TiO2", 0.99]]
    if expected == "error":
        with pytest.raises(InputError, match="row 2: skipped"):
            read_stock(case["input"].encode(), name="shelf.csv")
    else:
        stock = read_stock(case["input"].encode(), name="shelf.csv")
        assert [[one.form, one.purity, one.quantity_g][: len(expected[0])] for one in stock.bottles] == expected


@pytest.mark.parametrize(
    ("heading", "text", "purity"),
    [
        ("Purity", "n/a", 1),
        ("Purity", "AR", 1),
        ("Purity", "98.0-101.0%", 0.98),
        ("Purity", "100.2%", 1),
        ("Purity", "99.9% (Fe < 0.01%)", 0.999),
        ("Purity", "puriss. p.a., ≥99.0% (KT)", 0.99),
        ("Assay (wt%)", "98.5", 0.985),
        ("Assay", "Co 43-47%", 0.9082),
        ("Metal content (%)", "46", 0.9284),
        ("Grade", "4N", 0.9999),
        ("Grade", "2", 1),
        ("Total impurities", "0.5%", 1),
    ],
)
def test_columns_of_purity(heading, text, purity):
    [bottle] = read_stock(f"Formula;{heading}\nCoCO3;{text}\n".encode()).bottles
    assert bottle.purity == pytest.approx(purity, abs=1e-4)


EXPORT = """Container Name,Supplier Name,Substance CAS,Molecular Formula,Container Size,Unit,Lot No.,Assay,Status
"Cobalt(II) nitrate hexahydrate, 98%",Alfa,10141-05-6,CoN2O6,0.5,kg,007,,
Lithium hydroxide,Sigma,1310-66-3,H3LiO2,100,g,,,
Iron oxide,Sigma,1309-37-1,,25,g,,,
Nickel nitrate,Sigma,13478-00-7,N2NiO6,2,bottles,,,
Bob's titania batch,,,O2Ti,,,,4N,
Strontium carbonate,Sigma,513-77-9,CO3Sr,,,,,
Calcium carbonate,Sigma,513-77-9,CBaO3,,,,,
Yttria-stabilized zirconia,Tosoh,1314-23-4,O2Zr,,,,,
Zinc oxide,Sigma,1314-13-2,OZn,100,g,,,Empty
Cobalt carbonate,Sigma,,,,,,46%,
"""


def test_an_export_with_names_numbers_and_hill_formulas():
    stock = read_stock(EXPORT.encode())
    assert stock.bottles == (
        Bottle("Co(NO3)2·6H2O", 0.98, "007", 500),
        Bottle("LiOH·H2O", quantity_g=100),
        Bottle("Fe2O3", quantity_g=25),
        Bottle("Ni(NO3)2·6H2O"),
        Bottle("TiO2", 0.9999),
        Bottle("SrCO3"),
    )
    causes = ("not the same reagent", "not one compound", "marked 'Empty'", "its content of Co")
    assert [cause in why for cause, why in zip(causes, stock.skipped, strict=True)] == [True] * 4
    assert "513-77-9" in stock.notes[-1]


def test_every_sheet_is_read_or_reported():
    book = openpyxl.Workbook()
    book.active.append(["Formula", "Amount left (g)"])
    book.active.append(["BaCO3", 12.5])
    for title, rows in {
        "Oxides": [["Chemical"], ["titania"], ["tin oxide"]],
        "Rota": [["Who", "Day"], ["Jo", 1]],
    }.items():
        sheet = book.create_sheet(title)
        list(map(sheet.append, rows))
    book.save(file := io.BytesIO())
    stock = read_stock(file.getvalue())
    assert stock.bottles == (Bottle("BaCO3", quantity_g=12.5), Bottle("TiO2"))
    assert "'Oxides' row 3" in stock.skipped[0]
    assert "Rota" in stock.skipped[1]


def test_typed_and_pasted_lines():
    stock = read_typed_stock("TiO2, anatase, from Jo, 99%\nBaCO3\t99.5%\t250 g\nZnO; Ti02")
    assert stock.bottles == (
        Bottle("TiO2", 0.99, remarks="anatase, from Jo"),
        Bottle("BaCO3", 0.995, "", 250),
        Bottle("ZnO"),
    )
    assert [why.partition(":")[0] for why in stock.skipped] == ["Shelf line 3"]
    assert read_typed_stock("Name\tLot\nsilica\t12").bottles == (Bottle("SiO2", lot="12"),)


@pytest.mark.parametrize(
    ("purity", "amount"), [("99,5", "1.200"), ("99,5", "1 200"), ("99.5", "1,200"), ("99,5", "1,200 kg")]
)
def test_thousands_in_a_quantity(purity, amount):
    [bottle] = read_stock(f"Formula;Purity;Amount (g)\nZnO;{purity};{amount}\n".encode()).bottles
    assert (bottle.purity, bottle.quantity_g) == (0.995, 1200)


@pytest.mark.parametrize(
    ("table", "form", "purity"),
    [
        ("Formula,Purity\nCr2O3,99.5 +/- 0.2%", "Cr2O3", 0.995),
        ("Formula,Purity uncertainty,Purity\nLi2CO3,0.5,99", "Li2CO3", 0.99),
        ("Formula,Content (%)\nKOH,85", "KOH", 0.85),
        ("Formula,MW\nLiOH,41.96", "LiOH·H2O", 1),
        ("Formula,Molar mass (g/mol)\nLiOH,23.95", "LiOH", 1),
        ("Name,Formula,MW\nLiOH anhydrous,LiOH,41.96", "LiOH", 1),
        ("Formula,H2O\nCoCl2,6", "CoCl2·6H2O", 1),
        ("Formula,Hydrate\nCoCl2,yes", "CoCl2·xH2O", 1),
        ("Formula,Notes\nCoCl2,hexahydrate; opened", "CoCl2·6H2O", 1),
        ("Formula,Notes\nLiOH·H2O,not anhydrous", "LiOH·H2O", 1),
        ("Formula,Notes\nMn(NO3)2,50% solution", "Mn(NO3)2", 0.5),
        ("Bezeichnung;Summenformel\nLithiumhydroxid-Monohydrat;LiOH", "LiOH·H2O", 1),
        ("Nom;Formule\nChlorure de cobalt hexahydraté;CoCl2", "CoCl2·6H2O", 1),
        ("Name,Formula\nCobalt carbonate basic,CoCO3", "CoCO3·xH2O", 1),
        ("Name,Formula\nIron nitrate,Fe(NO3)3", "Fe(NO3)3·9H2O", 1),
        ("Reagent,Lot\nFe(NO3)3,A", "Fe(NO3)3", 1),
    ],
)
def test_water_and_strength_count_in_whichever_column_they_stand(table, form, purity):
    (bottle,) = read_stock(table.encode()).bottles
    assert (bottle.form, bottle.purity) == (form, purity)


@pytest.mark.parametrize("row", ["Zinc stearate,Zn", "YSZ,ZrO2", "Ludox AS-40,SiO2"])
def test_a_name_that_is_not_known_can_still_contradict_the_formula(row):
    with pytest.raises(InputError, match=row.split(",")[0]):
        read_stock(f"Name,Formula\n{row}".encode())
