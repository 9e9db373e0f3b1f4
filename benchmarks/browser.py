"""The catalog of 2,000 contracts in Chromium.

After `make test-browser`, run `.suites/browser/bin/python -m benchmarks.browser`.
"""

import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from tests.suites.browser.showcase import launch
from tests.support.large_catalog import make_large_project
from tests.support.projects import dcg

RUNS = 5
LOAD = "performance.getEntriesByType('navigation')[0].loadEventStart"
# From typing until the results have been laid out.
SEARCH = """(text) => new Promise((resolve) => {
  const [list, input] = ["#results", "#search input"].map((one) => document.querySelector(one));
  const start = performance.now();
  new MutationObserver(() => list.offsetHeight && resolve(performance.now() - start))
    .observe(list, { childList: true });
  input.value = text;
  if (list.checkVisibility()) input.dispatchEvent(new Event("input"));
  else document.querySelector("#open-search").click();
})"""


def timings(page, site):
    for name in ("index.html", "contracts.html", "tables/table_7.v1.html"):
        page.goto((site / name).as_uri())
        yield f"Open {name}", page.evaluate(LOAD)
    yield "First search, which loads the index", page.evaluate(SEARCH, "table_19")
    yield "A search that matches all 24,000 columns", page.evaluate(SEARCH, "field")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        root = make_large_project(Path(folder), 2_000)
        (root / "runs/0.json").rename(root / "target/run_results.json")
        dcg(root, "catalog", "--out", "site")
        page = launch(playwright).new_page()
        rounds = [dict(timings(page, root / "site")) for _ in range(RUNS)]
        for work in rounds[0]:
            print(f"| {work} | {median(one[work] for one in rounds):.0f} ms |")
