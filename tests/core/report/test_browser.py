"""Every kind of report, as Chromium shows it."""

import contextlib
import shutil
import xml.etree.ElementTree as xml
from pathlib import Path

import gallery
import pytest
from browser import Browser
from runner import SANITIZED, matevo, run

FAULTS = Path(__file__).with_name("faults.js").read_text()
BEST = {"outputs", "decision-map", "voltages", "tolerance"}
SEARCH = BEST | {"fitness", "correlation"}
FIGURES = {
    "xor": SEARCH | {"gap"},
    "noisy": SEARCH | {"gap"},
    "ladder": SEARCH | {"gap", "ladder", "decision-map-test", "outputs-validation", "outputs-test"},
    "curve": SEARCH - {"tolerance"},
    "capacity": {"capacity", "capacity-evaluations", "gaps-3", "gaps-4", "gaps-5"},
    "sweep": BEST | {f"{peak}-{pair}" for peak in ("best", "robust") for pair in ("0-4", "4-6", "0-6")},
    "profile": BEST | {"profile"},
    "sample": {"iv-mean", "currents", "drift"},
    "iv": {"iv-0", "iv-6", "drift"},
    "train": {"loss", "predictions-0", "residuals-0"},
    "validate": {"outputs-0", "agreement-0"},
    "validate-capacity": {"gaps"},
    "comparison": {"comparison-1", "comparison-2", "comparison-3", "comparison-4"},
}


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with Browser() as started:
        yield started


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("gallery")):
        return {page.parent.name: page.parent for page in gallery.make_all()}


def check_page(browser, folder):
    browser.open(folder / "report.html")
    for look in ["dark"] if SANITIZED else ["dark", "phone", "print"]:  # phone is light
        browser.look(look)
        assert browser.evaluate(FAULTS) == [], look
    requests = [each["request"]["url"] for each in browser.heard("Network.requestWillBeSent")]
    assert requests == [(folder / "report.html").resolve().as_uri()]
    assert browser.heard("Log.entryAdded") == []


@pytest.mark.parametrize("kind", FIGURES)
def test_a_page_is_offline_and_legible_and_saves_its_figures(browser, folders, kind):
    check_page(browser, folders[kind])
    assert browser.evaluate("document.querySelector('header + *').className").startswith("verdict")
    shown = browser.evaluate("[...document.querySelectorAll('svg')].map(svg => svg.id)")
    assert set(shown) == FIGURES[kind]
    links = browser.evaluate("[...document.links].map(link => link.getAttribute('href'))")
    assert [xml.parse(folders[kind] / link).getroot().get("id") for link in links] == shown


def test_a_saved_figure_opens_on_its_own(browser, folders):
    browser.open(folders["xor"] / "figures" / "decision-map.svg")
    assert browser.evaluate("document.documentElement instanceof SVGSVGElement")
    assert "Output current (nA)" in browser.evaluate("document.documentElement.textContent")


def test_names_from_the_users_files_stay_text(browser):
    name = '</title><b id="bold">A & B</b> %s µ'
    words = ("<i>off</i>", "a&b <!-- " + "long " * 30)
    rows = "".join(f"{x},{x / 2},{words[x > 0]}\n" for x in (-1, -0.5, 0.5, 1))
    Path("<été>.csv").write_text("x0,x1,target\n" + rows)
    task = dict(kind="table", file="<été>.csv")
    folder = Path("<u> d'été")
    run(folder, name=name, model=gallery.MLP, task=task, loop=gallery.brief(2))
    matevo("report", folder, folder)
    for each in (Path("comparison"), folder):
        check_page(browser, each)
        assert browser.evaluate("document.querySelectorAll('#bold, i, u').length") == 0
        assert str(folder) in browser.evaluate("document.body.textContent")
    assert browser.evaluate("document.querySelector('h1').textContent") == name
    assert words[0] in xml.parse(folder / "figures" / "outputs.svg").getroot().itertext()
