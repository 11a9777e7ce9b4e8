"""Asking, and reading the answer, in a headless browser."""

import io

import openpyxl
from page_steps import FOR_5_G, FOR_10_G, TITANATE, choose, copied, downloaded, drop, enter, masses, press, printed
from playwright.sync_api import expect

from precursa.serving.api import create_app
from precursa.serving.served import ServedModel

MARKUP = '<img src=x onerror="document.title=1">'
GARNET = {"target": "Li7La3Zr2O12", "stock": "Li2CO3\nLa2O3\nZrO2"}


def test_by_keyboard_from_a_formula_to_a_link_that_gives_the_same(visit):
    page = visit()
    expect(page.get_by_label("Target", exact=True)).to_be_focused()
    page.keyboard.type("BaTiO₃\n")
    expect(page.locator(".result h2 sub")).to_have_text("3")
    expect(page.locator(".set").first).to_have_text("BaCO3 + TiO2")
    bars = page.locator("progress").evaluate_all("bars => bars.map(bar => bar.value)")
    assert len(bars) > 1
    assert bars == sorted(bars, reverse=True)
    expect(page.locator("input[type=file]:visible, figure, .steps, .report, .problem")).to_have_count(0)

    for _ in range(3):
        page.keyboard.press("Tab")
    page.keyboard.type("10\n")
    expect(masses(page)).to_have_text(FOR_10_G)
    expect(masses(visit(copied(page)))).to_have_text(FOR_10_G)

    page.bring_to_front()
    page.evaluate("history.back()")
    expect(masses(page)).to_have_text(FOR_5_G)
    page.locator(".route > summary").first.press("Enter")
    page.locator(".route > summary").nth(1).press("Enter")
    second = page.locator(".set").nth(1).text_content()
    enter(page, "Mass (g)", "2")
    expect(page.locator(".route[open] th").first).to_have_text("For 2 g")
    expect(page.locator(".route[open] .set")).to_have_text(second)


def test_a_probability_is_the_groups_only_with_a_fine_tuned_model(visit):
    page = visit(target="BaTiO3")
    expect(page.locator(".result")).to_contain_text("how likely the literature is")
    page.route("**/v1/model", lambda route: route.fulfill(json=route.fetch().json() | {"fine_tuned": True}))
    page.reload()
    expect(page.locator(".result")).to_contain_text("how likely your group is")


def test_shelf_excess_and_the_printed_sheet(visit):
    page = visit(target="LiCoO2", excess="Li=5%")
    choose(page, "stock", "shelf.csv", "reagent,purity\nLi2CO3,99.5\nCo(NO3)2.6H2O,\nacetone,\n")
    expect(page.locator("#shelf")).to_contain_text("row 4")
    expect(masses(page)).to_have_text(["14.8681", "1.9917"])
    [sheet] = printed(page, "Print weighing sheet")
    for text in ("Co(NO3)2·6H2O", "14.8681", "99.5% pure; 5% excess", "NO2", "Atmosphere", "X-ray", "not checked"):
        assert text in sheet


def test_a_bad_option_takes_the_old_masses_away(visit):
    page = visit(**TITANATE)
    expect(masses(page)).to_have_text(FOR_5_G)
    enter(page, "Leave out", "Ti02")
    expect(page.locator("#problem")).to_contain_text("Ti02")
    expect(page.locator(".mass")).to_have_count(0)


def test_a_bad_line_of_the_shelf_is_reported_and_blocks_nothing(visit):
    page = visit(target="BaTiO3", stock="TiO2, anatase\nbarium carbonate (≥99%, Sigma), lot A7\niron oxide")
    expect(page.locator("#shelf")).to_contain_text("line 3")
    expect(page.locator(".route[open]")).to_contain_text("99% pure; lot A7")


def test_stability_names_what_competes_and_limits_give_a_share(visit):
    page = visit(target="BaTiO3")
    expect(page.locator(".stability .flag")).to_have_text("known")
    expect(page.locator(".stability")).to_contain_text("Ba2TiO4")
    expect(page.locator(".share small")).to_have_count(0)
    enter(page, "Leave out", "carbonates")
    expect(page.locator(".share").first).to_contain_text("% of allowed")


def test_the_procedure_and_the_energies_are_plotted_only_when_opened(visit):
    page = visit(**TITANATE)
    expect(masses(page)).to_have_text(FOR_5_G)
    assert not [
        name
        for name in page.evaluate("performance.getEntries().map(e => e.name)")
        if ".svg" in name[-4:] and "v1" in name
    ]
    page.locator(".procedure summary").click()
    expect(page.locator(".procedure")).to_contain_text("Weigh 4.2312 g of BaCO3")
    expect(page.locator(".procedure")).to_contain_text("written by a language model and not checked")
    sinter = page.locator(".firing div", has_text="Sinter").locator("dd").text_content().partition(" °C")[0]
    expect(page.get_by_role("img", name="Furnace programme")).to_contain_text(f"{sinter} °C")
    page.locator(".energies summary").click()
    force = page.locator(".energies summary").text_content().split()[-2]
    expect(page.get_by_role("img", name="Energy along the reaction")).to_contain_text(f"target: {force}")
    expect(page.get_by_role("img", name="against temperature")).to_contain_text(f"as fired: {force}")


def test_the_suggested_excess_takes_one_click(visit):
    page = visit(**GARNET)
    expect(masses(page).nth(1)).to_have_text("1.5398")
    percent = float(page.locator(".offer button").text_content().split()[-2].rstrip("%"))
    press(page, "Add the suggested excess")
    expect(page.locator(".route[open]")).to_contain_text(f"{percent:g}% excess")
    assert abs(float(masses(page).nth(1).text_content()) - 1.5398 * (1 + percent / 100)) < 2e-4
    expect(page.get_by_label("Add any suggested excess")).to_be_checked()


def test_a_two_step_route_shows_and_prints_each_step(visit):
    page = visit(**GARNET)
    page.locator(".route > summary").first.click()
    page.locator(".two-step > summary").first.click()
    expect(page.locator(".stage h3")).to_contain_text(["First make", "Then make Li7La3Zr2O12"])
    sheets = printed(page, "Print weighing sheets")
    assert len(sheets) == page.locator(".stage").count()
    assert "Li2CO3" in sheets[0]


def test_one_worksheet_for_a_series_by_a_route_or_by_ones_own_set(visit):
    page = visit(target="Ba1-xSrxTiO3 (x=0, 0.5)", stock="BaCO3\nSrCO3\nTiO2", excess="Li=5%")
    cells = page.locator(".series tbody tr").first.locator(".mass")
    expect(cells).to_have_text(["4.2312", "–", "1.7124"])
    page.get_by_label("Mass (g)").fill("10")
    [sheet] = printed(page, "Print worksheet", delay=500)  # the routes come while the button is down
    assert "Ba0.5Sr0.5TiO3" in sheet
    assert "8.4624" in sheet
    enter(page, "Mass (g)", "5")
    enter(page, "Or a set of your own", "BaO2 + SrCO3 + TiO2")
    expect(cells).to_have_text(["3.6306", "–", "1.7124"])
    book = openpyxl.load_workbook(io.BytesIO(downloaded(page, "Download for Excel")))
    assert "BaO2" in [cell.value for cell in book.active[2]]
    page.locator(".series select").select_option(index=0)
    expect(cells).to_have_text(["4.2312", "–", "1.7124"])
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_failed_run_gives_advice_is_kept_and_goes_through_a_file(visit):
    page = visit(**GARNET, excess="Li=5%")
    press(page, "It did not work")
    expect(page.get_by_label("Excess it had")).to_have_value("Li=5%")
    page.get_by_label("Hottest firing").fill("1150")
    enter(page, "Phases found", "La2Zr207")
    expect(page.locator(".report .problem")).to_contain_text("La2Zr207")
    expect(page.locator(".kept")).to_have_count(0)
    enter(page, "Phases found", "La2Zr2O7 20%")
    expect(page.locator(".advised").first).to_contain_text("Another excess")
    assert float(page.locator(".advised[open] .mass").nth(1).text_content()) > 1.05 * 1.5398
    assert "lithium" in printed(page, "Print weighing sheet")[0]

    page = visit(**GARNET)
    expect(page.locator(".history").first).to_contain_text("1150 °C")
    text = downloaded(page, "Export").decode()
    assert text.splitlines()[1].replace('"', "").startswith("Li7La3Zr2O12,La2O3; Li2CO3; ZrO2,1150")
    choose(page, "runs", "runs.csv", text)
    expect(page.locator("#runs")).to_contain_text("0 new runs")
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator(".kept summary").click()
    press(page, "Forget")
    expect(page.locator(".history")).to_have_count(0)
    drop(page.get_by_role("button", name="Import runs"), "runs.csv", text)
    expect(page.locator(".history").first).to_contain_text("1150 °C")
    press(page, "Advice")
    expect(page.locator(".advised").first).to_contain_text("Another excess")


def test_a_set_that_worked_comes_first(visit):
    page = visit(target="BaTiO3", own="BaO2 + TiO2")
    page.locator(".own-set").get_by_role("button", name="It worked").click()
    enter(page, "Hottest firing", "1010")
    expect(page.locator(".set").first).to_have_text("BaO2 + TiO2")
    expect(page.locator(".history").first).to_contain_text("Worked at 1010 °C")


def test_a_phase_is_asked_for_when_a_cif_has_several(visit, cif):
    page = visit()
    expect(page.get_by_label("Phase")).to_be_hidden()
    choose(page, "cif", "a.cif", cif + cif.replace("Sr", "Ba"))
    for phase, formula in [("2", "BaTiO3"), ("1", "SrTiO3")]:
        enter(page, "Phase", phase)
        expect(page.locator(".result h2")).to_have_text(formula)


def test_a_list_with_a_choice_of_column_and_with_details(visit):
    page = visit()
    drop(page.locator("body"), "a.csv", "a,b\nLiCoO2,BaTiO3\nZnO,SrTiO3\n")
    press(page, "Download the routes")
    expect(page.locator("#list-problem")).to_contain_text("column")
    page.get_by_label("Column of formulas").fill("b")
    plain = downloaded(page, "Download the routes").decode().splitlines()
    assert "TiO2" in plain[1]
    page.get_by_label("With firing and cautions").check()
    assert "atmosphere" in downloaded(page, "Download the routes").decode().splitlines()[0].removeprefix(plain[0])


def test_user_text_stays_text(visit):
    first = visit(target=MARKUP)
    expect(first.locator(".result h2")).to_have_text(MARKUP)
    page = visit(target="BaTiO3", failed=MARKUP)
    expect(page.locator("#failed")).to_contain_text(MARKUP)
    expect(page.locator("#problem")).to_contain_text("failed")
    choose(page, "list", MARKUP, "BaTiO3")
    expect(page.locator("#list-name")).to_contain_text("<img")
    assert [each.locator("img").count() for each in (first, page)] == [0, 0]


def test_with_a_token_down_to_the_precedents_and_plots(visit, tiny_bundle):
    page = visit(app=create_app(ServedModel(str(tiny_bundle)), "secret"), target="BaTiO3", stock="BaCO3\nTiO2")
    enter(page, "Token, kept", "wrong")
    expect(page.get_by_role("dialog")).to_contain_text("not accepted")
    enter(page, "Token, kept", "secret")
    page.locator(".precedents summary").click()
    expect(page.locator(".precedents li").first).to_contain_text("BaTiO3")
    expect(page.locator(".precedents li").first).to_contain_text("written by a language model and not checked")
    page.locator(".procedure summary").click()
    expect(page.get_by_role("img", name="Furnace programme")).to_be_visible()
    assert "secret" not in page.url
