"""The catalog in Chromium. Every test also fails on a console error or a request to the network."""

import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.health.shop import report
from tests.suites.browser.showcase import build_showcase, launch
from tests.support.hubs import contract as hub_contract
from tests.support.hubs import make_app, make_dbt_reader, make_hub, make_reader, release
from tests.support.large_catalog import make_large_project
from tests.support.projects import dcg, make_project

PAGES = (
    "index.html",
    "contracts.html",
    "tables/fct_claims.v2.html",
    "tables/orders.v1.html",
    "governance.html",
)
HOSTILE = """</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1">{{ 7 }}"""
BROKEN_WORDS = """[...document.querySelectorAll("h1, .name, code.note")]
    .flatMap((name) => [...name.childNodes])
    .filter((word) => {
        const range = new Range();
        range.selectNode(word);
        return range.getClientRects().length > 1;
    })
    .map((word) => word.textContent)"""
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build_showcase(tmp_path_factory.mktemp("sample"))


@pytest.fixture
def visit(browser):
    faults, contexts = [], []

    def visit(address, **options):
        url = address.as_uri() if isinstance(address, Path) else address
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        # A reload may cut short a request that is still under way.
        page.on("requestfailed", lambda r: "ABORTED" in r.failure or faults.append(r.url))
        home = urlsplit(url)[:2]
        page.on("request", lambda one: urlsplit(one.url)[:2] == home or faults.append(one.url))
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def search(page, text):
    page.keyboard.press("/")
    page.get_by_role("combobox", name="Search").fill(text)
    return page.locator("#results a")


def test_search_by_keyboard_leads_to_a_column(visit, site):
    page = visit(site / "index.html")
    expect(search(page, "diagnosis")).to_have_count(2)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page).to_have_title("fct_claims.v2 · health_insurer")
    expect(page.locator("tr:target th")).to_have_text("diagnosis_code")
    expect(page.locator("tr:target")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("ORDERS", "orders.v1"),
        ("pharmacy", "orders.v1"),
        ("newborn", "member_id"),
        ("orders status", "status"),
        ("fct_claims", "fct_claims.v2"),
        ("fct_claims v1", "fct_claims.v1"),
        ("main.fct_claims_v2", "fct_claims.v2"),
        ("pii email", "email"),
        ("fct_claims.status", "status"),
    ],
)
def test_what_search_finds_first(visit, site, text, first):
    expect(search(visit(site / PAGES[2]), text).first.locator("code")).to_have_text(first)


def test_search_says_when_nothing_matches_and_closes(visit, site):
    page = visit(site / "index.html")
    search(page, "(.*[")
    expect(page.locator("#found")).to_have_text("Nothing matches")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()


def test_from_the_front_page_to_a_domain_a_version_and_its_lineage(visit, site):
    page = visit(site / "index.html")
    page.locator(".domains").get_by_role("link", name="claims").click()
    expect(page.locator("#shown")).to_have_text("2 of 4 tables")
    page.locator(".listed:visible").first.click()
    expect(page.locator("#going")).to_contain_text("goes away on 30 Jun 2030")
    page.locator(".switch").get_by_role("link", name="v2").click()
    expect(page.locator("#lineage svg")).to_contain_text("risk_scoring")
    expect(page.locator(".chart").first.locator("circle")).to_have_count(30)
    page.locator("#lineage").get_by_role("link", name="dim_members").click()
    expect(page.locator(".banner.fail")).to_contain_text("email has the format email")


def test_a_reader_finds_the_real_table_and_the_way_on(visit, site):
    page = visit(site / "index.html")
    old = search(page, "fct_claims").nth(1)
    expect(old.locator(".tag")).to_have_text("deprecated")
    old.click()
    expect(page.locator("#going li").first).to_contain_text("paid_amount")
    page.locator("#going").get_by_role("link", name="fct_claims.v2").click()
    expect(page.locator("h1")).to_have_text("fct_claims_v2")
    expect(page.locator("#address code")).to_contain_text("main.fct_claims_v2")


def test_someone_on_call_sees_what_failed_and_since_when(visit, site):
    first = visit(site / "index.html").locator("#attention .trouble").first
    expect(first).to_contain_text(re.compile(r"email has the format email.*since \d+.*UTC", re.S))


def test_a_producer_sees_the_readers_that_impact_knows(visit, site):
    page = visit(site / "tables/dim_members.v1.html")
    (impact,) = json.loads(dcg(site.parent, "impact", "dim_members", "--format", "json").stdout)[
        "impacts"
    ]
    hurt = {reader["name"] for reader in impact["readers"] if reader["effect"] != "unaffected"}
    assert set(page.locator("#readers .name").all_text_contents()) == hurt
    expect(page.locator("#readers tr", has_text="risk_scoring")).to_contain_text("through other")


def test_governance_sees_the_gaps_that_audit_finds(visit, site):
    found = json.loads(dcg(site.parent, "audit", "--format", "json", expect=None).stdout)
    page = visit(site / "index.html")
    page.get_by_role("link", name="Gaps", exact=True).click()
    assert found["untested_slas"]
    for key in ("coverage", "uncontracted", "unread", "untested_slas", "overdue"):
        expect(page.locator(f"#{key} tbody tr")).to_have_count(len(found[key]))


def test_the_site_and_health_agree(visit, site):
    rows = visit(site / "contracts.html").locator(".listed").all()
    shown = {row.locator(".name").text_content(): row.get_attribute("data-state") for row in rows}
    assert shown == {
        one["table"]: one["state"] for one in report(site.parent, "--dry-run")["tables"]
    }


def test_a_phone_shows_the_owner_and_the_deprecated_mark_and_whole_words(visit, site):
    phone = {"viewport": {"width": 340, "height": 700}}
    expect(visit(site / "contracts.html", **phone).locator(".tag.deprecated")).to_be_visible()
    page = visit(site / PAGES[2], **phone)
    expect(page.locator(".byline")).to_be_in_viewport()
    assert page.evaluate(BROKEN_WORDS) == []


def test_filters_outlast_a_reload(visit, site):
    page = visit(site / "contracts.html")
    page.get_by_label("State").select_option("warn")
    page.reload()
    expect(page.locator(".listed:visible code")).to_have_text(["fct_claims.v1", "orders.v1"])


def test_every_link_leads_somewhere(visit, site):
    for file in site.rglob("*.html"):
        for link in visit(file).evaluate("[...document.links].map((link) => link.href)"):
            url = urlsplit(link)
            if url.scheme == "file":
                target = Path(url2pathname(url.path)).read_text("utf-8")
                assert "=" in url.fragment or f'id="{url.fragment}' in target, link


def test_the_theme_follows_the_system_until_it_is_chosen(visit, site):
    page = visit(site / "index.html", color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 14, 19)")
    page.locator("#theme").press("Enter")
    page.get_by_role("link", name="Contracts", exact=True).click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 247, 250)")


@pytest.mark.parametrize("name", PAGES)
def test_a_phone_needs_no_sideways_scrolling(visit, site, name):
    page = visit(site / name, viewport={"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_on_a_phone_the_lineage_starts_at_the_table(visit, site):
    page = visit(site / PAGES[2], viewport={"width": 340, "height": 700})
    page.locator(".tabs").get_by_role("link", name="Lineage").click()
    expect(page.locator(".self")).to_be_in_viewport(ratio=1)


def test_the_first_tab_stop_skips_to_the_content(visit, site):
    page = visit(site / PAGES[2])
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()


def test_it_can_be_read_without_scripts(visit, site):
    page = visit(site / PAGES[2], java_script_enabled=False)
    expect(page.locator("#schema")).to_contain_text("paid_amount_cents")
    expect(page.locator("#open-search")).to_be_hidden()


def test_it_works_from_a_folder_of_a_web_server(visit, site):
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = visit(f"http://127.0.0.1:{server.server_port}/site/{PAGES[2]}")
        search(page, "copay").get_by_text("copay", exact=True).click()
        expect(page.locator("h1")).to_have_text("orders")
        page.wait_for_load_state()
        server.shutdown()


def test_markup_in_a_contract_is_shown_as_text(visit, tmp_path):
    info = {"version": "1.0.0", "contact": {"url": "javascript:window.ran=1"}}
    field = {"type": "text", "description": HOSTILE, "enum": [HOSTILE], "tags": [HOSTILE]}
    contract = {
        "dataContractSpecification": "1.2.1",
        "id": HOSTILE,
        "info": info | dict.fromkeys(("title", "description", "owner", "domain"), HOSTILE),
        "terms": {"usage": HOSTILE},
        "models": {"orders": {"fields": {"<script>": field}}},
    }
    consumer = {"team": HOSTILE, "contact": HOSTILE, "reads": [{"model": "orders"}]}
    files = {
        "contracts/orders.json": json.dumps(contract),
        "consumers/reader.yml": json.dumps(consumer),
        "docs/migrations/orders_v1.md": f"{HOSTILE}\n\n![x](x.png) [y](javascript:window.ran=1)",
        "dcg.yml": "dbt_version: '1.11'",
    }
    manifest = make_large_project(tmp_path / "other", 1) / "target/manifest.json"
    dcg(make_project(tmp_path, files), "catalog", "--out", "site", "--manifest", manifest)
    for name in ("index.html", "contracts.html", "tables/orders.v1.html"):
        # With the page's own policy off, only the escaping stands in the way.
        page = visit(tmp_path / "site" / name, bypass_csp=True)
        expect(page.locator("main")).to_contain_text(HOSTILE)
        expect(search(page, "onerror").first).to_contain_text(HOSTILE)
        assert page.locator(":is(main, dialog) :is(script, img), [href^=javascript]").count() == 0
        assert page.evaluate("window.ran") is None
    for section in (".lead", "#schema", "#promises", "#lineage", "#migration"):
        expect(page.locator(section)).to_contain_text(HOSTILE)


def test_2000_contracts_can_be_searched_and_filtered(visit, tmp_path):
    root = make_large_project(tmp_path, 2000)
    (root / "runs/0.json").rename(root / "target/run_results.json")
    dcg(root, "catalog", "--out", "site")
    page = visit(root / "site/index.html")
    assert page.locator("*").count() < 1500
    page.get_by_role("link", name="And 32 more").click()
    expect(page.locator("#shown")).to_have_text("40 of 2,000 tables")
    expect(search(page, "field")).to_have_count(40)
    expect(page.locator("#found")).to_have_text("24,000 results")
    page.get_by_role("combobox", name="Search").fill("t1999_field_7")
    page.keyboard.press("Enter")
    expect(page.locator("tr:target th")).to_have_text("t1999_field_7")


def test_the_hubs_site_leads_from_a_project_to_its_readers_elsewhere(visit, tmp_path):
    make_hub(tmp_path)
    described = hub_contract(note=f"type: text, description: {json.dumps(HOSTILE)}")
    app = make_app(tmp_path, files={"contracts/orders.yaml": described})
    files = {
        "models/notes.sql": "select id, total, note from {{ source('app', 'orders') }}",
        "contracts/notes.yaml": hub_contract("notes", keys=""),
    }
    shop = make_dbt_reader(tmp_path, "shop", files)
    dcg(shop, "hub", "subscribe", "app/orders")
    dcg(shop, "generate")
    release(shop, {})
    make_reader(tmp_path, "finance", "shop/notes", "--columns", "total")
    dcg(app, "catalog", "--hub", "--out", "site")

    phone = {"viewport": {"width": 340, "height": 700}}
    page = visit(app / "site/index.html", bypass_csp=True, **phone)
    page.locator("#projects").get_by_role("link", name="app").click()
    expect(page.locator("#shown")).to_have_text("1 of 2 tables")
    page.locator(".listed:visible").click()
    expect(page.locator("#schema")).to_contain_text("{{ 7 }}")
    assert page.evaluate("window.ran") is None
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    expect(page.locator("#readers .name")).to_have_text(["shop.notes.v1"])
    page.locator("#lineage").get_by_role("link", name="notes").click()
    expect(page.locator("#lineage svg")).to_contain_text("finance")
    search(page, "orders note").first.click()
    expect(page.locator("tr:target th")).to_have_text("note")
