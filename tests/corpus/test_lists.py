import io

import openpyxl
import pytest

from precursa.chemistry.reagents.bottles import Bottle
from precursa.corpus.lists import read_stock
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
    content = b"reagent,purity\nBaCO3,99\nTi02,99\nZnO,high\nMgO,120\nCaO 99.5,\n"
    assert read_stock(content, name="shelf.csv", on_bad_row=problems.append).bottles == (Bottle("BaCO3", 0.99),)
    assert [problem.partition(":")[0] for problem in problems] == [f"shelf.csv row {row}" for row in (3, 4, 5, 6)]


def test_a_plain_list_and_an_empty_one():
    assert read_stock(b"BaCO3\n\nTiO2\n").bottles == (Bottle("BaCO3"), Bottle("TiO2"))
    with pytest.raises(InputError, match="no usable reagent"):
        read_stock(b"reagent\n")
