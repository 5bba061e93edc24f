"""report.html in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright
from runs import HOSTILE

from earnkeep.report.page import _with_code

pytestmark = pytest.mark.xdist_group("built")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")) and not os.getenv("CI"):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def page(browser, built):
    """Fails the test if the page asks for anything, complains, or opens a dialog."""
    page, events = browser.new_page(viewport={"width": 1280, "height": 800}), []
    address = (built.path / "results/homes/report.html").as_uri()
    page.on("request", lambda r: r.url == address or r.url.startswith("data:") or events.append(r))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happened: events.append(happened))
    page.goto(address)
    yield page
    page.close()
    assert events == []


def test_the_first_screen_holds_the_answer(page):
    box = page.locator("#answer").bounding_box()
    assert box["y"] + box["height"] <= 800
    assert page.locator("#answer h2").all_text_contents() == ["Keep", "Score", "Beware"]
    assert "on 120 test rows" in page.inner_text(".score")
    assert "2 decisions were scored on the test rows" in page.inner_text("#decisions")


def test_hostile_names_stay_text(page):
    assert set(HOSTILE) <= set(page.locator(".chips li").all_text_contents())
    assert "<img src=x onerror=alert(1)>" in page.inner_text("#weights")
    assert "<b>vendor</b>" in page.inner_text("#offers")
    assert page.locator("script").count() == 1


def test_backticks_mark_code_and_nothing_else_gets_through():
    assert _with_code("<b> `a<b`") == "&lt;b&gt; <code>a&lt;b</code>"


def test_every_figure_is_drawn(page):
    widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
    assert len(widths) == 12
    assert min(widths) > 0


def test_verdicts_sort_by_a_click(page):
    def alone():
        return [
            float(cell) for cell in page.locator(".sortable td:nth-child(6)").all_text_contents()
        ]

    before = alone()
    page.get_by_role("button", name="Alone").click()
    assert alone() == sorted(before, reverse=True) != before
    page.get_by_role("button", name="Alone").click()
    assert alone() == sorted(before)


@pytest.mark.parametrize(("media", "width"), [("screen", 375), ("print", 720)])
def test_nothing_spills_off_a_phone_or_a_sheet(page, media, width):
    page.emulate_media(media=media)
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
