"""The page, in headless Chromium."""

import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from precursa.serving.api import create_app
from precursa.serving.served import ServedModel

NO_BACKGROUND_TRAFFIC = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
MARKUP = '<img src=x onerror="document.title=1">'

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=NO_BACKGROUND_TRAFFIC)


@pytest.fixture
def visit(browser, served, listening):
    """Opens the page at a link. A script error, a breach of the page's policy or a foreign request fails the test."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    faults = []

    def open_page(*, model=served, token=None, **link):
        address = listening(create_app(model, token))
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(f"{address}/#{urlencode(link)}")
        return page

    yield open_page
    context.close()
    assert not faults


def masses(page):
    return page.locator(".route[open] .mass")


def test_by_keyboard_from_a_formula_to_a_link_that_gives_the_same(visit):
    page = visit()
    expect(page.get_by_label("Target", exact=True)).to_be_focused()
    page.keyboard.type("BaTiO₃\n")
    expect(page.locator(".result h2 sub")).to_have_text("3")
    expect(page.locator(".set").first).to_have_text("BaCO3 + TiO2")
    bars = page.locator("progress").evaluate_all("bars => bars.map(bar => bar.value)")
    assert len(bars) > 1
    assert bars == sorted(bars, reverse=True)
    expect(page.locator("input[type=file]:visible")).to_have_count(0)

    for _ in range(3):
        page.keyboard.press("Tab")
    page.keyboard.type("10\n")
    expect(masses(page)).to_have_text(["8.4624", "3.4249"])

    page.get_by_role("button", name="Copy link").press("Enter")
    expect(page.get_by_role("button", name="Link copied")).to_be_visible()
    other = page.context.new_page()
    other.goto(page.evaluate("navigator.clipboard.readText()"))
    expect(masses(other)).to_have_text(["8.4624", "3.4249"])

    page.go_back()
    expect(masses(page)).to_have_text(["4.2312", "1.7124"])
    page.locator(".route > summary").first.press("Enter")
    page.locator(".route > summary").nth(1).press("Enter")
    second = page.locator(".set").nth(1).text_content()
    page.get_by_label("Mass (g)").fill("2")
    page.keyboard.press("Enter")
    expect(page.locator(".route[open] th").first).to_have_text("For 2 g")
    expect(page.locator(".route[open] .set")).to_have_text(second)


def test_shelf_excess_and_the_printed_sheet(visit):
    page = visit(target="LiCoO2", excess="Li=5%")
    shelf = b"reagent,purity\nLi2CO3,99.5\nCo(NO3)2.6H2O,\nacetone,\n"
    page.locator("#stock-file").set_input_files({"name": "shelf.csv", "mimeType": "text/csv", "buffer": shelf})
    expect(page.locator("#skipped")).to_contain_text("row 4")
    expect(page.locator(".route")).to_have_count(1)
    expect(masses(page)).to_have_text(["14.8681", "1.9917"])

    assert page.pdf().count(b"/Type /Page\n") == 1
    page.locator("#sheets").evaluate("sheets => sheets.replaceChildren()")
    page.get_by_role("button", name="Print weighing sheet").click()
    page.emulate_media(media="print")
    expect(page.locator(".bench")).to_be_hidden()
    expect(page.locator(".sheet .box:visible")).to_have_count(2)
    for text in ("Co(NO3)2·6H2O", "14.8681", "99.5% pure; 5% excess", "NO2", "Atmosphere"):
        expect(page.locator(".sheet")).to_contain_text(text)


def test_ruling_out_a_route_and_weighing_ones_own(visit):
    page = visit(target="BaTiO3")
    page.get_by_role("button", name="Tried it").first.click()
    expect(page.locator(".set").first).not_to_have_text("BaCO3 + TiO2")
    page.get_by_role("button", name="Allow BaCO3 + TiO2 again").click()
    expect(page.locator(".set").first).to_have_text("BaCO3 + TiO2")
    page.get_by_label("Or a set of your own").fill("BaO2 + TiO2")
    page.keyboard.press("Enter")
    expect(page.locator(".route:not(.ranked) .mass")).to_have_text(["3.6306", "1.7124"])

    page.get_by_label("Leave out").fill("Cl C")
    page.keyboard.press("Enter")
    expect(page.locator(".set").first).not_to_contain_text("BaCO3")

    page.get_by_label("Use only these").fill("BaCO3\nTi02")
    page.keyboard.press("Tab")
    expect(page.locator("#problem")).to_contain_text("Ti02")
    expect(page.locator(".mass")).to_have_count(0)


def test_a_series_fits_a_phone(visit):
    page = visit(target="Li7-xLa3Zr2-xTaxO12 (x=0.25, 0.5)")
    page.set_viewport_size({"width": 340, "height": 700})
    expect(page.locator(".result h2")).to_have_text(["Li6.75La3Zr1.75Ta0.25O12", "Li6.5La3Zr1.5Ta0.5O12"])
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_a_phase_is_asked_for_when_a_cif_has_several(visit, cif):
    page = visit()
    expect(page.get_by_label("Phase")).to_be_hidden()
    both = (cif + cif.replace("Sr", "Ba")).encode()
    page.locator("#cif-file").set_input_files({"name": "a.cif", "mimeType": "text/plain", "buffer": both})
    for phase, formula in [("2", "BaTiO3"), ("1", "SrTiO3")]:
        page.get_by_label("Phase").fill(phase)
        page.keyboard.press("Enter")
        expect(page.locator(".result h2")).to_have_text(formula)


def test_a_dropped_cif_and_an_uploaded_list(visit, cif):
    page = visit()
    carry = "text => { const data = new DataTransfer(); data.items.add(new File([text], 'a.cif')); return data; }"
    page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(carry, cif)})
    expect(page.locator(".result h2")).to_have_text("SrTiO3")
    assert page.url.endswith("#target=SrTiO3")
    page.get_by_label("Target", exact=True).fill("BaTiO3")  # a new formula is a new question
    page.keyboard.press("Enter")
    expect(page.locator(".set").first).to_have_text("BaCO3 + TiO2")

    page.locator("#list-file").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"BaTiO3\nYBCO\n"})
    with page.expect_download() as download:
        page.get_by_role("link", name="Download a-routes.csv").click()
    _, good, bad = download.value.path().read_text().splitlines()
    assert good.startswith("BaTiO3,BaCO3 + TiO2,")
    assert bad.startswith("YBCO,,")


def test_user_text_stays_text(visit):
    page = visit(target=MARKUP)
    expect(page.locator(".result h2")).to_have_text(MARKUP)
    page = visit(target="BaTiO3", failed=MARKUP)
    expect(page.locator("#failed")).to_contain_text(MARKUP)
    expect(page.locator("#problem")).to_contain_text("failed")
    assert [each.locator("img").count() for each in page.context.pages] == [0, 0]


def test_a_bad_line_of_the_shelf_is_reported_and_blocks_nothing(visit):
    page = visit(target="BaTiO3", stock="TiO2, anatase\nbarium carbonate (≥99%, Sigma), lot A7\niron oxide")
    expect(page.locator("#skipped")).to_contain_text("line 3")
    expect(page.locator(".route[open]")).to_contain_text("99% pure; lot A7")


def test_with_a_token_down_to_the_precedents(visit, tiny_bundle):
    page = visit(model=ServedModel(str(tiny_bundle)), token="secret", target="BaTiO3", stock="BaCO3\nTiO2")
    page.get_by_label("Token, kept").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("not accepted")
    page.get_by_label("Token, kept").fill("secret")
    page.keyboard.press("Enter")
    page.locator(".precedents summary").click()
    expect(page.locator(".precedents li").first).to_contain_text("BaTiO3")
    expect(page.locator(".precedents li").first).to_contain_text("a starter recipe, model-labelled")
    assert "secret" not in page.url
