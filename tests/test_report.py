"""report.html in a real browser."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from runs import HOSTILE, homes

from earnkeep import analyze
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


def test_the_page_reads_from_the_answer_down_to_the_experiments(page):
    box = page.locator(".answer").bounding_box()
    assert box["y"] + box["height"] <= 800
    assert page.locator(".answer h2").all_text_contents()[:3] == ["Keep", "Score", "Offers"]
    assert "on 120 test rows" in page.inner_text(".score")
    sections = page.eval_on_selector_all("main > section", "all => all.map(each => each.id)")
    expected = ["effects", "score", "offers", "verdicts", "formula", "experiments", "provenance"]
    assert [name for name in sections if name != "shortlist"] == expected
    assert "Gradient boosting" in page.inner_text("#score table")
    assert not page.locator("#formula pre").is_visible()
    assert "3 decisions were scored on the test rows" in page.inner_text("#decisions")


def test_hostile_names_stay_text(page):
    assert set(HOSTILE) <= set(page.locator(".chips li").all_text_contents())
    assert "<img src=x onerror=alert(1)>" in page.text_content("#formula")
    assert "<b>vendor</b>" in page.inner_text(".answer")
    assert page.locator("script").count() == 1


def test_backticks_mark_code_and_nothing_else_gets_through():
    assert _with_code("<b> `a<b`") == "&lt;b&gt; <code>a&lt;b</code>"


def test_every_figure_is_drawn_at_full_size_on_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 800})
    loaded = """all => Promise.all(all.map(async each => {
        const image = Object.assign(new Image(), {src: each.href.baseVal});
        await image.decode();
        return image.naturalWidth;
    }))"""
    widths = page.eval_on_selector_all("image", loaded)
    assert len(widths) == page.locator("figure").count() >= 12
    assert min(widths) > 0
    scales = "all => all.map(tile => tile.clientWidth / tile.viewBox.baseVal.width)"
    assert min(page.eval_on_selector_all(".tiles > svg", scales)) >= 1


def test_verdicts_sort_by_a_click(page):
    kept = page.locator(".sortable").first

    def alone():
        return [float(cell) for cell in kept.locator("td:nth-child(5)").all_text_contents()]

    before = alone()
    kept.get_by_role("button", name="Alone").click()
    assert alone() == sorted(before, reverse=True)
    kept.get_by_role("button", name="Alone").click()
    assert alone() == sorted(before) != before


def test_a_wide_table_gives_a_light_page_in_which_any_column_is_found(browser, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 400))).add_prefix("x")
    quick = {"resamples": {"count": 1}, "cross_validation": {"repeats": 1}, "shapes": []}
    lessons = {"rows": ["all"], "curve_terms": 5, "noise": {"columns": 5, "counts": [5]}}
    found = analyze(table.rename(columns={"x0": "y"}), "y", **quick, **lessons)
    found.report(tmp_path / "page.html")
    page = browser.new_page()
    page.goto((tmp_path / "page.html").as_uri())
    entries = page.locator("#verdicts :is(tbody th, li)")
    assert entries.count() == 399 > 1.5 * page.locator("#verdicts tbody tr").count()
    assert entries.locator("visible=true").count() < 40
    for name in found.verdicts.query("column.str.len() == 4")["column"].iloc[[0, -1]]:
        page.fill("#search", name.upper())
        assert entries.locator("visible=true").all_text_contents() == [name]
    page.fill("#search", "none such")
    assert page.locator("#no-match").is_visible()


def test_a_notebook_shows_the_first_screen_and_keeps_its_own_styles(browser):
    found, page = analyze(homes(200), "price", resamples={"count": 2}), browser.new_page()
    cell = "<main><h1>a</h1><h2>b</h2><p class=quiet>c</p><pre>d</pre><ul><li>e</ul></main>"
    styles = """() => [...document.querySelectorAll("body, main *")].map(each =>
        ["color", "font", "margin", "padding", "box-sizing", "background"].map(name =>
            getComputedStyle(each).getPropertyValue(name)))"""
    page.set_content(cell)
    before = page.evaluate(styles)
    page.set_content(cell + found._repr_html_())
    assert page.evaluate(styles) == before
    assert page.inner_text(".answer h1") == found.answer.headline
    assert not {"sweep_part", "scores_study", "figure"} & {key[0] for key in found._known}


@pytest.mark.parametrize(("media", "width"), [("screen", 375), ("print", 720)])
def test_nothing_spills_off_a_phone_or_a_sheet(page, media, width):
    page.emulate_media(media=media)
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
