"""The sample project with a simulated month of runs, as a catalog.

`python -m tests.suites.browser.showcase` remakes docs/catalog.png.
"""

import os
import random
import shutil
import tempfile
from datetime import datetime, timedelta, timezone
from pathlib import Path

from tests.support.artifacts import measured, replay
from tests.support.projects import REPOSITORY, artifact, copy_sample, dbt, dcg, git

FAILED = {"status": "fail", "failures": 3}
WARNED = {"status": "warn", "failures": 1}


def build_showcase(root):
    copy_sample(root)
    dcg(root, "generate")
    _commit_in_two_steps(root)
    dbt(root, "build")
    real, now, chance = artifact(root, "run_results"), datetime.now(timezone.utc), random.Random(7)
    for hours in range(29 * 24, -1, -6):
        claims = round(chance.gauss(48, 2.5))
        nulls = {"member_id": 0, "diagnosis_code": round(claims * chance.uniform(0.04, 0.1))}
        changes = {
            "model.health_insurer.fct_claims": measured(claims, **nulls),
            "model.health_insurer.orders": measured(1200 if hours else 610, shipped_at=130),
        }
        if hours == 11 * 24:
            changes["fct_claims_v1_claim_id_unique"] = FAILED
        if hours in (4 * 24, 19 * 24):
            changes["daily_volume"] = WARNED
        if hours < 12:
            changes["dim_members_v1_email_format"] = FAILED
        replay(real, root / f"runs/{hours}.json", now - timedelta(hours=hours), changes)
    dcg(root, "health", *(root / "runs").iterdir(), "--fail-on", "never")
    dcg(root, "catalog", "--out", "site")
    return root / "site"


def _commit_in_two_steps(root):
    git(root, "init", "--quiet", "--initial-branch=main")
    for days, paths in ((210, (".", ":!contracts/claims_v2.yaml")), (40, (".",))):
        day = (datetime.now(timezone.utc) - timedelta(days=days)).isoformat()
        git(root, "add", "--", *paths)
        os.environ["GIT_COMMITTER_DATE"] = day
        try:
            identity = ("-c", "user.name=Claims Analytics", "-c", "user.email=claims@example.com")
            git(root, *identity, "commit", "--quiet", "--date", day, "--message", "Add contracts")
        finally:
            del os.environ["GIT_COMMITTER_DATE"]


def launch(playwright):
    quiet = ("background-networking", "component-update", "sync", "gpu", "quic")
    return playwright.chromium.launch(
        executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"),
        args=[f"--disable-{feature}" for feature in quiet],
    )


if __name__ == "__main__":
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        site = build_showcase(Path(folder))
        page = launch(playwright).new_page(viewport={"width": 1240, "height": 880})
        page.goto((site / "tables/fct_claims.v2.html").as_uri())
        page.screenshot(path=REPOSITORY / "docs/catalog.png")
