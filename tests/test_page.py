"""Each flow of the web page in real Chromium. $SCREENSHOTS names a folder for a picture of each."""

import io
import json
import os
import re
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import expect

from rows import EXAMPLE, rows_of
from serving import serving

AXE = Path(__file__).parent.parent / "node_modules" / "axe-core" / "axe.min.js"
expect.set_options(timeout=60_000)


@pytest.fixture
def page(browser, server):
    """Checks on the way out: no script failed, no policy was broken, no address held patient data."""
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    faults, addresses = [], []
    page.on("pageerror", faults.append)
    page.on(
        "console", lambda message: "Content Security Policy" in message.text and faults.append(message.text)
    )
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(server.url)
    yield page
    assert faults == []
    assert re.findall(r"--[a-z].*", page.locator("body").text_content()) == []
    assert [url for url in addresses if "SIM-" in url or "63.4" in url] == []
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0
    page.close()


def audit(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)
    page.evaluate(AXE.read_text())
    violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
    serious = [found for found in violations if found["impact"] in ("serious", "critical")]
    assert [(found["id"], found["nodes"][0]["html"]) for found in serious] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def upload(page, task, name, text):
    page.get_by_role("link", name=task, exact=True).click()
    file = {
        "name": name,
        "mimeType": "text/csv",
        "buffer": text if isinstance(text, bytes) else text.encode(),
    }
    page.locator("section:not([hidden]) input[type=file]").set_input_files(file)


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button, exact=True).click()
    return started.value.path()


@pytest.mark.parametrize("width", [1200, 375])
def test_one_person_by_keyboard(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.get_by_label("Unit of Hb", exact=True).select_option("g/L")
    page.get_by_role("textbox", name="RBC").focus()
    page.keyboard.type("5.82")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.type("116")
    page.get_by_role("textbox", name="MCV").fill("63.4")
    page.keyboard.press("Enter")
    result = page.locator("#person-result")
    expect(result).to_contain_text("Possible thalassemia carrier")
    expect(result).to_contain_text("Beta carriers")
    expect(result.get_by_role("row", name="Hb 11.6")).to_be_visible()
    expect(result).to_be_focused()
    audit(page, f"person-{width}")
    page.get_by_role("textbox", name="MCV").fill("88")
    expect(result).to_be_empty()


def test_a_file_becomes_a_worklist_with_reports_and_downloads(page):
    upload(page, "A file", "blood-counts.csv", EXAMPLE.read_text())
    rows = page.locator(".worklist tbody tr")
    expect(rows.first).to_contain_text("Urgent")
    audit(page, "worklist")
    page.get_by_role("button", name="MCV").click()
    expect(rows.first).to_contain_text("SIM-001")
    page.get_by_role("combobox", name="Finding").select_option("beta trait")
    expect(rows).to_have_count(2)
    page.get_by_role("button", name="SIM-002").click()
    expect(page.locator("#file-report")).to_contain_text("Sample SIM-002")
    audit(page, "report")
    page.get_by_role("button", name="Back to the worklist").click()
    assert len(rows_of(download(page, "CSV").read_text())) == 11


def test_columns_can_be_corrected_and_text_stays_text(page):
    upload(page, "A file", "odd.csv", "id,<i>first</i>,second\n<img src=x onerror=alert(1)>,7.2,63.4\n")
    expect(page.get_by_role("alert")).to_contain_text("<i>first</i>")
    page.get_by_label("Read second as").select_option("mcv")
    expect(page.locator(".worklist")).to_contain_text("possible carrier")
    page.get_by_label("Read <i>first</i> as").select_option("hb")
    page.get_by_label("Unit of <i>first</i>").select_option("mmol/L")
    expect(page.locator(".worklist")).to_contain_text("11.6")
    audit(page, "columns")
    page.get_by_role("button", name="<img src=x").click()
    expect(page.locator("#file-report")).to_contain_text("<img src=x onerror=alert(1)>")
    expect(page.locator("main img, main i")).to_have_count(0)


@pytest.mark.parametrize(
    ("task", "text", "advice"),
    [
        ("A file", "HGB,Hemoglobin,mcv\n14,11,63\n", "choose one"),
        ("A couple", "id,hb,mcv\nA,11,63\n", "name the right one"),
        ("Thrombophilia", "id,PC,Protein C\nA,50,60\n", "choose one"),
    ],
)
def test_a_refusal_gives_advice_and_no_flag(page, task, text, advice):
    upload(page, task, "odd.csv", text)
    expect(page.get_by_role("alert")).to_contain_text(advice)


ODD = "id,age,couple,hb,mcv,mch,hba2,Zorb 4,Ward\nA,30,1,13,88,29,2.7,,East\nB,31,1,13,87,29,2.8,38,West\n"


def choose_profile(page, names):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a profile").click()
    text = f"format_version = 1\n[names]\n{names}\n"
    chooser.value.set_files({"name": "lab.toml", "mimeType": "text/plain", "buffer": text.encode()})


def test_what_is_unread_or_in_doubt_is_in_view_until_it_is_settled(page):
    upload(page, "A file", "odd.csv", ODD)
    expect(page.locator("#file-reading")).to_contain_text('Not understood: "Zorb 4"')
    expect(page.locator(".worklist tbody tr").first).to_contain_text('In doubt: "Zorb 4"')
    expect(page.locator("#file-result .lead")).to_contain_text("1 with warnings")
    audit(page, "unread")
    page.get_by_role("button", name="B", exact=True).click()
    expect(page.locator("#file-report")).to_contain_text("In doubt")
    audit(page, "doubt")
    page.get_by_role("button", name="Back to the worklist").click()
    page.get_by_role("button", name="Settle them").click()
    audit(page, "settling")
    page.get_by_label("Read Zorb 4 as").select_option("ignore")
    expect(page.locator("#file-result .lead")).to_contain_text("0 with warnings")
    expect(page.locator("#file-reading")).not_to_contain_text("Not understood")
    assert '\n"Zorb 4" = "ignore"' in download(page, "Save as a profile").read_text()


@pytest.mark.parametrize(
    ("task", "text", "field", "result"),
    [
        ("A file", ODD, "hbs", "variant carrier"),
        ("A couple", ODD, "hbs", "Sickle"),
        ("Thrombophilia", "id,LA,Zorb 4,Ward\nA,neg,38,East\n", "protein_c", "defect is possible"),
    ],
)
def test_each_screen_names_what_is_unread_and_takes_a_profile(page, task, text, field, result):
    upload(page, task, "odd.csv", text)
    screen = page.locator("main > section:not([hidden])")
    expect(screen).to_contain_text('Not understood: "Zorb 4"')
    expect(screen.locator(".result").first).not_to_have_attribute("aria-busy", "true")
    audit(page, f"unread-{task}")
    choose_profile(page, f'"Zorb 4" = "{field}"')
    expect(screen.locator(".result").first).to_contain_text(result)
    expect(screen).not_to_contain_text("Not understood")
    choose_profile(page, '"Zorb 4" = "zorb"')
    expect(page.get_by_role("alert")).to_contain_text('"zorb" is not a field')
    page.get_by_role("button", name="Remove the profile").click()
    expect(screen).to_contain_text("Not understood")


def test_a_study_leaves_out_what_the_profile_ignores(hemalens, page):
    upload(page, "A study", "beta.csv", hemalens("simulate", "beta", "--rows", 200).stdout)
    expect(page.get_by_role("checkbox", name="mchc")).to_be_visible()
    choose_profile(page, 'mchc = "ignore"')
    expect(page.locator("#study-choices")).to_contain_text("The profile leaves out: mchc")
    expect(page.get_by_role("checkbox", name="mchc")).to_have_count(0)


def test_a_parquet_file_becomes_a_worklist(page):
    counts = io.BytesIO()
    pl.read_csv(EXAMPLE).write_parquet(counts)
    upload(page, "A file", "counts.parquet", counts.getvalue())
    expect(page.locator(".worklist tbody tr")).to_have_count(11)


def test_fifty_thousand_rows_show_one_page_at_a_time(hemalens, page):
    counts = hemalens("simulate", "beta", "--rows", 50_000).stdout
    upload(page, "A file", "many.csv", counts)
    expect(page.get_by_role("status")).to_have_text("1 to 50 of 50,000")
    page.get_by_role("button", name="Next", exact=True).click()
    expect(page.locator(".worklist tbody tr")).to_have_count(50)
    page.get_by_label("Find a sample").fill(rows_of(counts)[-1]["id"])
    expect(page.get_by_role("status")).to_have_text("1 to 1 of 1")


def test_a_couple(page):
    page.get_by_role("link", name="A couple").click()
    first, second = page.locator("#couple-first select"), page.locator("#couple-second select")
    first.nth(0).select_option("none")
    first.nth(1).select_option("beta")
    second.nth(1).select_option("hb-e")
    page.get_by_role("button", name="Work out the risk").click()
    expect(page.get_by_role("row", name="HbE/beta thalassemia 25%")).to_be_visible()
    expect(page.get_by_role("row", name="hydrops fetalis 0%")).to_be_visible()
    audit(page, "couple")
    upload(page, "A couple", "couples.csv", EXAMPLE.read_text())
    expect(page.locator("#couple-result")).to_contain_text("Couple C1")


def test_a_thrombophilia_work_up_with_a_repeat_sample(page):
    page.get_by_role("link", name="Thrombophilia").click()
    page.locator("[name=vte]").select_option("yes")
    page.locator("[name=vte_date]").fill("2025-11-03")
    page.get_by_role("button", name="Add a repeat sample").click()
    for sample, day in enumerate(["2026-03-02", "2026-06-01"]):
        page.locator("#thrombophilia-form [name=collected_at]").nth(sample).fill(day)
        page.locator("[name=acl_igg]").nth(sample).fill("92")
    page.get_by_role("button", name="Apply the criteria").click()
    expect(page.locator("#thrombophilia-result")).to_contain_text("Sydney")
    audit(page, "thrombophilia")
    assert download(page, "Download a blank sheet").read_bytes().startswith(b"PK")


def test_a_study_is_cancelled_then_run_and_screens_a_file(hemalens, page):
    upload(page, "A study", "alpha.csv", hemalens("simulate", "alpha", "--rows", 3000).stdout)
    page.get_by_role("combobox", name="Recipe").select_option("alpha-stacking")
    page.get_by_role("button", name="Start the study").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#study-result")).to_contain_text("cancelled")

    upload(page, "A study", "beta.csv", hemalens("simulate", "beta", "--rows", 1500).stdout)
    expect(page.get_by_role("combobox", name="non_carrier")).to_be_visible()
    for box in page.locator("#study-form input[type=checkbox]").all():
        box.set_checked(box.get_attribute("value") in ("rbc", "hb", "mcv"))
    page.get_by_role("button", name="Start the study").click()
    expect(page.locator("#study-result")).to_contain_text("AUC")
    audit(page, "study")
    assert len(json.loads(download(page, "model.json").read_text())["features"]) == 3
    page.get_by_role("button", name="Screen with this model").click()
    upload(page, "A file", "blood-counts.csv", EXAMPLE.read_text())
    expect(page.locator(".worklist")).to_contain_text("trained on simulated rows")


def test_the_page_asks_for_the_token(hemalens, page, tmp_path):
    (tmp_path / "token").write_text("a-token-of-enough-length")
    with serving(hemalens, tmp_path / "home", "--token-file", tmp_path / "token") as guarded:
        page.goto(guarded.url)
        page.get_by_label("Token", exact=True).fill("a-token-of-enough-length")
        page.keyboard.press("Enter")
        expect(page.get_by_role("textbox", name="MCV")).to_be_visible()
