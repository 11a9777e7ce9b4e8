"""The form, the address, the saved shelf and the answers stay in step, whatever order things are done in."""

import asyncio
import csv
import json
import threading
from pathlib import Path

import pytest
from page_steps import FOR_5_G, FOR_10_G, TITANATE, choose, copied, downloaded, drop, enter, masses, press, printed
from playwright.sync_api import expect

from precursa.serving.api import create_app

SHELF = "BaCO3\nTiO2"


def test_a_click_straight_after_typing_a_mass_acts_on_that_mass(visit):
    page = visit(target="BaTiO3")
    expect(masses(page)).to_have_text(FOR_5_G)
    page.get_by_label("Mass (g)").fill("10")
    assert FOR_10_G[0] in printed(page, "Print weighing sheet")[0]
    page.get_by_label("Mass (g)").fill("7")
    assert "grams=7" in copied(page)
    page.get_by_label("Mass (g)").fill("2")
    page.locator(".route > summary").nth(1).click(delay=500)  # long enough for the answer to come meanwhile
    expect(page.locator(".route[open] th:first-child")).to_have_text(["For 2 g"] * 2)


def test_the_shelf_outlives_an_example_and_the_back_button(visit):
    page = visit()
    choose(page, "stock", "shelf.txt", SHELF)
    shelf = page.get_by_label("Use only these")
    expect(shelf).to_have_value(SHELF)
    page.get_by_role("link", name="BaTiO3").click()
    expect(page.locator(".ranked")).to_have_count(1)
    shelf.press("Control+End")
    page.keyboard.type("\nBaO2")
    page.keyboard.press("Tab")
    expect(page.locator(".ranked .set")).to_contain_text(["BaO2 + TiO2"])
    enter(page, "Mass (g)", "10")
    expect(masses(page)).to_have_text(FOR_10_G)
    page.evaluate("history.back()")
    expect(masses(page)).to_have_text(FOR_5_G)
    for each in (page, visit()):
        expect(each.get_by_label("Use only these")).to_have_value(f"{SHELF}\nBaO2")


def test_the_shelf_of_a_link_never_replaces_ones_own_unasked(visit):
    home = visit()
    choose(home, "stock", "shelf.txt", SHELF)
    expect(home.locator("#shelf")).to_contain_text("2 bottles")
    page = visit(target="BaTiO3", stock="BaO2\nTiO2")
    expect(page.locator(".ranked .set")).to_have_text("BaO2 + TiO2")
    page.get_by_label("Use only these").fill("BaO\nTiO2")
    page.keyboard.press("Tab")
    expect(page.locator(".ranked .set")).to_have_text("BaO + TiO2")
    press(page, "Use my own")
    expect(page.locator(".ranked .set")).to_have_text("BaCO3 + TiO2")
    press(visit(stock="ZnO"), "Replace mine")
    expect(home.get_by_label("Use only these")).to_have_value("ZnO")


def test_ones_own_set_is_rescaled_and_is_in_the_link(visit):
    page = visit(target="BaTiO3")
    enter(page, "Or a set of your own", "BaO2 + TiO2")
    expect(page.locator(".own-set .mass")).to_have_text(["3.6306", "1.7124"])
    enter(page, "Mass (g)", "10")
    for each in (page, visit(copied(page))):
        expect(each.locator(".own-set .mass")).to_have_text(["7.2612", "3.4249"])


def test_a_set_is_ruled_out_for_its_own_target_alone(visit):
    page = visit(target="BaTiO3", stock=f"{SHELF}\nBaO2", require="TiO2")
    first = page.locator(".set").first
    for undo in (True, False):
        expect(first).to_have_text("BaCO3 + TiO2")
        press(page, "Rule out")
        expect(first).not_to_have_text("BaCO3 + TiO2")
        if undo:
            press(page, "Allow BaCO3 + TiO2 again")
    choose(page, "list", "a.txt", "BaTiO3\nBa2TiO4\n")
    assert downloaded(page, "Download the routes").count(b"BaCO3 + TiO2") == 2
    enter(page, "Target", "Ba2TiO4")
    expect(page.locator(".result h2")).to_have_text("Ba2TiO4")
    expect(page.locator(".set")).to_contain_text(["BaCO3 + TiO2"])


def test_an_excess_or_ratio_left_from_another_target_does_not_stop_ones_own_set(visit):
    page = visit(target="BaTiO3", excess="Li=10%", ratio="SrCO3=3, SrO=1")
    enter(page, "Or a set of your own", "BaCO3 + TiO2")
    expect(page.locator(".own-set .mass")).to_have_text(FOR_5_G)


def test_a_list_is_screened_with_the_shelf_as_it_is_at_the_download(visit):
    page = visit()
    choose(page, "list", "a.txt", "BaTiO3\nYBCO\n")
    _, good, bad = downloaded(page, "Download the routes").decode().splitlines()
    assert good.startswith("BaTiO3,BaCO3 + TiO2,")
    assert bad.startswith("YBCO,,")
    page.get_by_label("Use only these").fill("BaO2\nTiO2")
    assert b"\nBaTiO3,BaO2 + TiO2," in downloaded(page, "Download the routes")


def test_a_cif_leaves_nothing_behind(visit, cif):
    page = visit()
    for remove in (True, False):
        drop(page.locator("body"), "a.cif", cif)
        expect(page.locator(".result h2")).to_have_text("SrTiO3")
        assert page.evaluate("location.hash") == "#target=SrTiO3"
        if remove:
            press(page, "Remove the CIF")
        page.get_by_label("Target", exact=True).click()
        page.keyboard.type("LiCoO2\n")
        expect(page.locator(".result h2")).to_have_text("LiCoO2")
        expect(page.locator("#cif")).to_be_empty()


def test_an_empty_box_and_an_empty_cif_get_a_message(visit):
    page = visit()
    press(page, "Find routes")
    expect(page.get_by_role("alert")).to_contain_text("Type a formula")
    choose(page, "cif", "a.cif", "")
    expect(page.get_by_role("alert")).to_contain_text("a.cif is empty")


@pytest.mark.parametrize(("grams", "shown"), [("5", ".route > summary"), ("five", "#problem p")])
def test_on_a_phone_the_answer_or_the_error_comes_into_view(visit, grams, shown):
    page = visit()
    page.set_viewport_size({"width": 390, "height": 700})
    expect(page.get_by_label("Must use")).to_be_visible()
    page.get_by_label("Mass (g)").fill(grams)
    enter(page, "Target", "BaTiO3")
    expect(page.locator(shown).first).to_be_in_viewport()


def test_a_slow_request_shows_work_and_the_old_masses_cannot_be_printed_meanwhile(visit, served):
    app, free = create_app(served), threading.Event()

    async def slow(scope, receive, send):
        if scope["path"] == "/v1/predict":
            await asyncio.to_thread(free.wait, 60)
        await app(scope, receive, send)

    free.set()
    page = visit(app=slow, **TITANATE)
    expect(masses(page)).to_have_text(FOR_5_G)
    free.clear()
    enter(page, "Mass (g)", "10")
    expect(page.get_by_text("Working…")).to_be_visible()
    assert page.evaluate("print()") == [
        "The masses were still being worked out. Print again."
    ]  # as from the browser's menu
    free.set()
    expect(masses(page)).to_have_text(FOR_10_G)
    expect(page.get_by_text("Working…")).to_be_hidden()


def test_a_mass_may_have_its_unit(visit):
    page = visit(**TITANATE)
    for typed, grams in [("500 mg", "0.5"), ("2,5g", "2.5"), ("0.1 kg", "100")]:
        enter(page, "Mass (g)", typed)
        expect(page.locator(".route[open] th").first).to_have_text(f"For {grams} g")
    for typed, advice in [("5 mol", "g, mg or kg"), ("1,500mg", "without the comma")]:
        enter(page, "Mass (g)", typed)
        expect(page.get_by_role("alert")).to_contain_text(advice)


def test_seven_reagents_print_on_one_page_with_their_procedure(visit, browser):
    page = visit(target="Li1.2Mn0.5Ni0.1Co0.1Al0.04Mg0.03Ti0.03O2", auto="1")
    expect(masses(page)).to_have_count(7)
    assert "X-ray" in printed(page, "Print weighing sheet")[0]
    assert page.locator(".sheet").evaluate("sheet => sheet.offsetHeight") < 255 / 25.4 * 96
    for paper in ("A4", "Letter") if browser.browser_type.name == "chromium" else ():
        assert page.pdf(format=paper).count(b"/Type /Page\n") == 1


def test_a_stock_file_dropped_on_its_button_is_a_shelf_whose_bad_rows_fold_away(visit):
    page = visit()
    rows = "".join(f"mystery powder {number},\n" for number in range(60))
    drop(page.get_by_role("button", name="Load a stock list"), "shelf.csv", f"reagent,lot\nBaCO3,\nTiO2,\n{rows}")
    expect(page.get_by_label("Use only these")).to_have_value(SHELF)
    expect(page.locator("#shelf")).to_contain_text("2 bottles")
    page.get_by_text("60 left out").click()
    expect(page.locator("#shelf li")).to_have_count(60)
    assert page.locator("#shelf").bounding_box()["height"] < 400


def test_the_heading_keeps_the_groups_of_a_formula(visit):
    expect(visit(target="Na3V2(PO4)3").locator(".result h2")).to_have_text("Na3V2(PO4)3")


def test_a_shelf_and_runs_that_an_earlier_release_kept_in_the_browser_open_whole(visit):
    kept = json.loads(Path(__file__).with_name("kept_1.json").read_text())
    visit().evaluate("kept => Object.assign(localStorage, kept)", kept)
    page = visit(target="Li7La3Zr2O12")
    expect(page.get_by_label("Use only these")).to_have_value(kept["stock"])
    expect(page.locator(".history").first).to_contain_text("1150 °C")
    impure, pure = csv.DictReader(downloaded(page, "Export").decode().splitlines())
    assert (impure["found"], impure["excess"], impure["time_h"]) == ("La2Zr2O7 (20%)", "Li=5%", "12.0")
    assert (pure["target"], pure["outcome"], pure["temperature_c"]) == ("BaTiO3", "pure", "1200.0")
