"""Which rows of an inventory are on the shelf, and how much of each."""

import csv
import io

import openpyxl
import pytest

from precursa.chemistry.reagents.bottles import Bottle
from precursa.corpus.lists import read_stock, read_typed_stock


def barium_carbonate(columns, name="BaCO3", others=None):
    """The bottle read from a row with these cells, or else why it was skipped. A row of TiO2 follows it."""
    writer = csv.writer(file := io.StringIO())
    second = [(others or {}).get(heading, "") for heading in columns]
    writer.writerows([["Name", *columns], [name, *columns.values()], ["TiO2", *second]])
    stock = read_stock(file.getvalue().encode(), name="shelf.csv")
    assert stock.bottles[-1].form == "TiO2"
    return stock.skipped[0] if stock.skipped else stock.bottles[0]


def cells(text):
    return dict(pair.split("=") for pair in text.split(" | "))


GONE = """
Status=Empty; Notes=empty; Comments=Bottle is empty, reorder; Location=DISPOSED; Remarks=disposed of 2024-03-01
Notes=on order; Status=On-Order; Status=on_order; Status=Ordered; Status=back-ordered; Procurement=ordered
Shelf=used up; Notes=All gone; Status=Written off; Notes=order placed; Status=Épuisé
Notes=ordered 12/03/2026; Condition=depleted; State=archived; Status=Missing; Location=Waste; Anything=thrown away
Notes=ran out in May; Notes=not yet received; Notes=awaiting delivery; Status=In transit; Bemerkung=leer; Lot=EMPTY
Notes=99%. Empty!; Status=marked for disposal; Status=out_of_stock; Status=Not in stock; Notes=to be ordered
Notes=none left; Purity=empty; Quantity=empty; Status=Requested; Notes=opened 2020, finished 2024; Status=Unavailable
In stock=no; In stock?=N; in_stock=FALSE; InStock=0; Available=No; Active=false; Received=no; Stock=no; Availability=out
Empty=yes; Empty?=x; is_empty=TRUE; isEmpty=1; Disposed=Y; Disposed (Y/N)=Y; On order=yes; on_order=2; Ordered=yes
date_emptied=2025-02-03; Disposal date=03/02/2025; Disposed on=3 Feb 25; deleted_at=2025-02-03 10:00:00; Disposed by=Jo
Archived=true; Used up=✓; Date of disposal=45700; Out of stock=yes; Emptied=yes, in May
Amount left (g)=0; Amount left (g)=0.0; Amount left=0 g; Remaining=0%; Qty=0 | Size=500 | Unit=g; Quantity=0 mL
Amount left=none; Bottles=0; Amount left (g)=-0.2; Size=500 g | Remaining (%)=0; Quantity=0,00; Stock=0
Notes=no longer in stock; Status=Returned to supplier; Notes=Jo used the last of it; Status=Awaiting approval
Status=Need to order; Cabinet=trash; % full=0; 状态=用完
"""
HERE = """
Status=In use; Notes=half empty; Notes=nearly empty; Notes=almost finished; Notes=not empty; Notes=reorder when empty
Notes=1/2 empty; Notes=80% empty; Notes=running low, more on order; Notes=new bottle on order; Notes=ordered from Alfa
Notes=ordered 2024-01-02, received 2024-01-09; Notes=must be disposed of as hazardous waste; Notes=water removed
Notes=empty weight 31 g; Notes=old bottle was discarded; SDS=missing; SDS available=no; Lid=missing; Ordered by=Jo
Safety=Empty container may hold residue; Project status=finished; Disposal=heavy metal waste; Empty weight (g)=31
In stock=yes; Empty=no; Empty?=FALSE; Disposed=0; date_emptied=; date_emptied=0000-00-00; Disposed=n/a; Disposed by=-
Disposal date=2099-01-01; Date ordered=2020-01-01; Ordered=yes | Received=yes; On order=0; Opened=no; Hazardous=no
On order=yes | Amount left=20 g; On order=1 | In stock=yes; Current location=0; Min quantity=0; Amount used (g)=0
Reorder=yes; Amount left=None; Days left=0; Notes=used for a 0.5 M stock; Supplier=3M; Notes=Fe < 10 ppm
Notes=powder, 45 µM; Notes=4.43 g/mL at 25 °C; Notes=197.34 g/mol; Description=ordered mesoporous
Notes=2nd bottle on order
"""


def listed(text):
    return [case for line in text.strip().splitlines() for case in line.split("; ")]


@pytest.mark.parametrize("row", listed(GONE))
def test_a_bottle_that_is_gone_or_has_not_come_is_skipped(row):
    why = barium_carbonate(cells(row))
    assert "is marked" in why or "none of BaCO3 is left" in why


@pytest.mark.parametrize("row", listed(HERE))
def test_such_words_about_something_else_leave_it_on_the_shelf(row):
    assert barium_carbonate(cells(row)).form == "BaCO3"


def test_a_sheet_of_bottles_that_are_gone_is_skipped():
    book = openpyxl.Workbook()
    for title, formula in {"Oxides": "TiO2", "Disposed 2024": "ZnO", "Empty bottles": "MgO", "To order": "NiO"}.items():
        sheet = book.create_sheet(title)
        sheet.append(["Formula", "Lot"])
        sheet.append([formula, "A"])
    book.save(file := io.BytesIO())
    stock = read_stock(file.getvalue())
    assert (stock.bottles, len(stock.skipped)) == ((Bottle("TiO2", lot="A"),), 3)


def test_the_waters_of_a_hydrate_are_no_count():
    assert Bottle("CoCl2") not in read_typed_stock("cobalt(II) chloride x 6\nCoCl2 x6\nTiO2").bottles


def test_an_order_is_open_until_its_arrival_is_entered():
    row = {"Date ordered": "2025-01-02", "Date received": ""}
    assert "Date ordered: 2025-01-02" in barium_carbonate(row, others={"Date received": "2024-05-06"})
    assert barium_carbonate(row) == Bottle("BaCO3")


@pytest.mark.parametrize(
    "label", ["BaCO3 (empty)", "BaCO3, 99%, on order", "barium carbonate - DISPOSED", "BaCO3\tEMPTY", "BaCO3, gone"]
)
def test_a_typed_label_may_be_marked_too(label):
    stock = read_typed_stock(f"{label}\nTiO2")
    assert stock.bottles == (Bottle("TiO2"),)
    assert "is marked" in stock.skipped[0]


@pytest.mark.parametrize(
    ("row", "quantity_g"),
    [
        ("Qty=1 | Size=500 | Unit=g", 500),
        ("Size=500 | Unit=g | Qty=2", 1000),
        ("Unit=kg | Size=0.5 | Quantity=3", 1500),
        ("Qty=2 | Size=500 g", 1000),
        ("Qty=2 | Size=500 g | Unit=g", 1000),
        ("Qty=1 | Size=n/a | Unit=g", None),
        ("Qty=2 | Unit=500 g", 1000),
        ("Qty=2 | Unit size=25g | Unit price=31", 50),
        ("Quantity=2 | Unit=bottles | Pack size=100 g", 200),
        ("Number of bottles=3 | Size (g)=100", 300),
        ("In stock=2 | Package size=250 | UOM=G", 500),
        ("Qty on hand=1 | containerSize=250 | sizeUnit=g", 250),
        ("Qty=1 | Size=500 | Unit=mL", None),
        ("Qty=2", None),
        ("Qty=1 | Amount=500 | Unit=g", 500),
        ("Qty=1 | Amount=500 g | Unit=g", 500),
        ("Qty=1 | Amount=5 | Unit=kg", 5000),
        ("Quantity=1 | Weight=500 | Unit=g", 500),
        ("Qty=1 | Volume=500 | Unit=g", 500),
        ("Amount=500g x 2", 1000),
        ("Quantity=320 | Size=500 | Unit=g", 320),
        ("Quantity=5 | Unit=g | Size=100 g", 5),
        ("Quantity=5 | Quantity unit=g | Size=1 | Size unit=kg", 5),
        ("Quantity=5 | Unit=g | Size=325 mesh", 5),
        ("Quantity=5 | Unit=g | Particle size=45", 5),
        ("Size=500 | Amount left=5 | Unit=g", 5),
        ("Size=500 | Unit=g | Remaining=5", 5),
        ("Size=500 g | Remaining=40%", 200),
        ("Size=500 g | % left=40", 200),
        ("Initial amount (g)=500 | Amount (g)=120", 120),
        ("Amount used (g)=3 | Amount (g)=120", 120),
        ("Amount (g)=120 | Amount (kg)=0.12 | Storage unit=B", 120),
        ("amount_g=12.5", 12.5),
        ("Amount left (g)=1,250.5", 1250.5),
        ("Amount left (g)=1.250,5", 1250.5),
        ("Amount left (g)=1 250,5", 1250.5),
        ("Amount left (g)=1\u202f250.5", 1250.5),
        ("Amount left (g)=1'250.5", 1250.5),
        ("Amount left (g)=1.2505E+03", 1250.5),
        ("Amount left (g)=0,250", 0.25),
        ("Amount left (mg)=1,250,500", 1250.5),
        ("Amount left (kg)=1,250", 1250),
        ("Amount=1,250 | Unit=kg", 1250),
        ("Amount (kg)=1.250 | Purity=99,5", 1250),
        ("Amount=~1,250.5 g", 1250.5),
        ("Amount=2 x 1,250.5 g", 2501),
        ("Amount=2 bottles of 100 g", 200),
        ("Amount=1/2 kg", None),
        ("Amount (g)=100 grams (approx.)", 100),
    ],
)
def test_how_much_there_is(row, quantity_g):
    assert barium_carbonate(cells(row)).quantity_g == quantity_g


def test_a_small_mass_among_large_ones_is_no_count():
    assert barium_carbonate(cells("Quantity=3 | Size=500 | Unit=g"), others={"Quantity": "410"}).quantity_g == 3


@pytest.mark.parametrize(
    ("label", "bottle"),
    [
        ("BaCO3, 1,250.5 g", Bottle("BaCO3", quantity_g=1250.5)),
        ("BaCO3 (99%, 1.250,5 g)", Bottle("BaCO3", 0.99, quantity_g=1250.5)),
        ("zinc oxide 3x", Bottle("ZnO")),
        ("2x ZnO", Bottle("ZnO")),
        ("ZnO (2×)", Bottle("ZnO")),
        ("ZnO, 100 g, 3 bottles", Bottle("ZnO", quantity_g=300)),
        ("ZnO 100 g x 2", Bottle("ZnO", quantity_g=200)),
        ("ZnO 2 x 100 g", Bottle("ZnO", quantity_g=200)),
        ("cobalt(II) chloride x 6 H2O", Bottle("CoCl2·6H2O")),
    ],
)
def test_counts_and_thousands_in_a_label(label, bottle):
    assert read_typed_stock(label).bottles == (bottle,)


SOLUTIONS = """
Concentration (M)=0.5; Conc. [mol/L]=1; Concentration (mM)=50; Concentration (mg/mL)=25; conc_mg_ml=99; Molarity=0.98
Normality=2; Concentration (ppm)=100; Concentration=0.5; Concentration=1; Concentration=0.5 M; Concentration=50 mM
Concentration=2 N; Concentration=0,5 mol/l; Concentration=1 mol dm-3; Concentration=1000 ppm; Concentration=2 molar
Concentration=50 | Concentration unit=mM; Concentration=50 | Unit=mM; Concentration (% w/v)=30; Strength=1M
Purity=0.5 M; Purity=50 mM; Purity=1000 ppm; Assay (mol/L)=0.5; Purity=99% | Molarity=0.5; Konzentration (g/L)=30
Notes=0.5 M in water; Notes=aqueous 1 M; Form=2 M solution; Physical state=solution, 1 mol/L; concentration_M=0.99
"""


@pytest.mark.parametrize("row", listed(SOLUTIONS))
def test_a_strength_by_volume_is_no_purity(row):
    assert "known strength" in barium_carbonate(cells(row), name="Lithium chloride")


@pytest.mark.parametrize(
    ("row", "purity"),
    [
        ("Concentration=85%", 0.85),
        ("Concentration=85", 0.85),
        ("Concentration (wt%)=10", 0.1),
        ("Concentration (% m/m)=85", 0.85),
        ("Concentration=85 | Concentration unit=%", 0.85),
        ("Concentration=85 | Size=500 | Unit=mL", 0.85),
        ("Purity=85% | Molarity=14.7", 0.85),
        ("Purity=85% | Concentration (M)=", 0.85),
        ("Purity (N)=4N", 0.9999),
        ("Purity (mol%)=99", 0.99),
        ("Purity / concentration=2N", 0.99),
    ],
)
def test_a_share_by_mass_is_one(row, purity):
    assert barium_carbonate(cells(row), name="H3PO4").purity == purity


@pytest.mark.parametrize(
    "name",
    [
        "N-(2-aminoethyl)ethanolamine",
        "N,N-dimethylformamide",
        "N, N'-methylenebisacrylamide",
        "N,N,N',N'-Tetramethylethylenediamine",
        "N-methyl-2-pyrrolidone, 99%",
        "S-(+)-ibuprofen",
        "O-(carboxymethyl)hydroxylamine",
        "N-[3-(trimethoxysilyl)propyl]aniline",
        "P-(chloro)aniline",
    ],
)
def test_the_locant_of_an_organic_name_is_no_element(name):
    assert "is not known" in barium_carbonate({"Lot": "A"}, name=name)
    assert read_typed_stock(f"{name}\nTiO2").bottles == (Bottle("TiO2"),)


def test_a_molarity_given_as_the_grade_is_a_solution():
    assert "not of known strength" in barium_carbonate({"Grade": "1.0 M in THF"}, name="LiCl")
