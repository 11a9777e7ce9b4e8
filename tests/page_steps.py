"""What the tests of the page do and look at."""

from playwright.sync_api import expect

TITANATE = {"target": "BaTiO3", "require": "BaCO3, TiO2"}  # first whatever the model
FOR_5_G, FOR_10_G = ["4.2312", "1.7124"], ["8.4624", "3.4249"]


def masses(page):
    return page.locator(".result .route[open] .mass")


def press(page, name, **how):
    page.get_by_role("button", name=name).first.click(**how)


def enter(page, label, text):
    field = page.get_by_label(label, exact=label == "Target")
    field.fill(text)
    field.press("Enter")


def choose(page, kind, name, text):
    page.locator(f"#{kind}-file").set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def drop(target, name, text):
    target.evaluate(
        """(element, [name, text]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([text], name));
          element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        [name, text],
    )


def downloaded(page, name):
    """From the folder, as Firefox tells Playwright nothing of a download that a script makes."""
    folder = page.context.browser.downloads
    before = set(folder.iterdir())
    press(page, name)
    for _ in range(600):
        page.wait_for_timeout(50)
        new = list(set(folder.iterdir()) - before)
        if len(new) == 1 and new[0].suffix not in (".part", ".crdownload") and (content := new[0].read_bytes()):
            return content
    raise TimeoutError(f"{name} downloaded nothing")


def printed(page, name, **how):
    page.evaluate("() => { window.paper = new Promise((resolve) => (window.onPaper = resolve)); }")
    press(page, name, **how)
    return page.evaluate("Promise.race([paper, new Promise((resolve) => setTimeout(resolve, 30000, []))])")


def copied(page):
    press(page, "Copy link")
    expect(page.get_by_role("button", name="Link copied")).to_be_visible()
    return page.evaluate("copied")
