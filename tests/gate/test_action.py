"""The GitHub Action's two scripts. A stand-in `gh` keeps the comments in a file."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.gate.contracts import FILE, contract, on_a_branch
from tests.support.projects import REPOSITORY, write_files

GH = f"""#!{sys.executable}
import json, os, subprocess, sys
words, comments = sys.argv[1:], json.load(open("comments.json"))
assert (os.environ["GH_HOST"], os.environ["GH_ENTERPRISE_TOKEN"]) == ("git.example", "t")
if "user" in words:
    sys.exit(1)  # as for a job's own token
if "--jq" in words:
    sys.exit(subprocess.run(["jq", words[-1], "comments.json"]).returncode)
body = open(words[-1].removeprefix("body=@")).read()
if "POST" in words:
    comments.append({{"id": len(comments), "user": {{"type": "Bot"}}, "body": body}})
else:
    comments[int(words[-3].rpartition("/")[2])]["body"] = body
json.dump(comments, open("comments.json", "w"))
"""


def run(script, root, **variables):
    command = ["bash", REPOSITORY / "ci" / script]
    return subprocess.run(
        command, cwd=root, env=os.environ | variables, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("inputs", "verdict"),
    [
        ({}, "block"),
        ({"INPUT_WARN_ONLY": "true", "INPUT_PROJECT_DIR": "."}, "pass"),
        ({"INPUT_BASE": "$(touch ran) --warn-only"}, "error"),
        ({"GITHUB_EVENT_NAME": "pull_request_target", "INPUT_CONTRACTS_ONLY": "false"}, None),
        ({"PULL_REQUEST_HEAD": "main"}, "block"),
        ({"PULL_REQUEST_HEAD": "1" * 40}, None),
    ],
)
def test_check_script(tmp_path, inputs, verdict):
    root = write_files(on_a_branch(tmp_path / "repo"), {FILE: contract(amount=None)})
    output = write_files(tmp_path, {"output": ""}) / "output"
    runner = {"DCG": "dcg", "RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": str(output)}
    done = run("github-check.sh", root, **{"INPUT_CONTRACTS_ONLY": "true"} | runner | inputs)
    outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
    assert (outputs.get("verdict"), done.returncode) == (verdict, 0 if verdict else 2)
    assert not (root / "ran").exists()
    assert not verdict or os.path.getsize(outputs["comment"])


@pytest.mark.skipif(not shutil.which("jq"), reason="the stand-in for gh needs jq")
def test_one_comment_is_kept_up_to_date(tmp_path):
    copied = {"id": 0, "user": {"type": "User", "login": "x"}, "body": "<!-- dcg check . --> hi"}
    write_files(tmp_path, {"gh": GH, "comments.json": json.dumps([copied])})
    (tmp_path / "gh").chmod(0o755)
    variables = {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "GITHUB_REPOSITORY": "a/b",
        "PULL_REQUEST": "1",
        "GITHUB_SERVER_URL": "https://git.example",
        "GH_TOKEN": "t",
    }
    for text in ("first", "second"):
        write_files(tmp_path, {"comment.md": text})
        assert (
            run("github-comment.sh", tmp_path, COMMENT_FILE="comment.md", **variables).returncode
            == 0
        )
    bodies = [comment["body"] for comment in json.loads((tmp_path / "comments.json").read_text())]
    assert bodies == [copied["body"], "<!-- dcg check . -->\nsecond"]
