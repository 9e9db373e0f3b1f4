import json
from random import Random
from textwrap import dedent

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.yamlio.splice.document import Document
from dbt_contracts_gen.yamlio.splice.values import CommentedOut, Overriding
from dbt_contracts_gen.yamlio.splice.writer import Writer
from tests.merge.layouts import Layout

AWKWARD = [
    "",
    " a",
    "a ",
    "no",
    "NULL",
    "1.10",
    "007",
    "1e3",
    "2024-01-01",
    "12:30",
    "a: b",
    "a #b",
]
AWKWARD += [
    "{{ x }}",
    "it's",
    '"',
    "\\d",
    "a\nb",
    "a\n",
    "a\n\n",
    "\ta",
    "- a",
    "*a",
    "é😀",
    "\x85",
]
AWKWARD += ["a:", "=", "<<", "~", "word " * 40 + "end", "x" * 120, "# a\n# b\n", "0x1F", "1_000"]
TEXTS = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8"), max_size=12)
DATA = st.recursive(
    TEXTS | st.integers() | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=4),
)


@given(st.dictionaries(TEXTS, DATA, min_size=1))
def test_dbt_reads_back_whatever_is_written(data):
    assert yaml.load(Writer().document(data), yaml.CSafeLoader) == data


@pytest.mark.parametrize("text", AWKWARD)
def test_awkward_text_stays_text(text):
    data = {"a": text, "b": [text], "c": [{text: text}]}
    assert yaml.load(Writer().document(data), yaml.CSafeLoader) == data


def random_data(random, depth):
    kind = random.choice(["scalar", "list", "mapping", "named"] if depth else ["scalar"])
    size = random.randint(0, 4)
    if kind == "scalar":
        return random.choice([1, True, None, "word", "two words", "a\nb\n", "a # b", "1.10"])
    if kind == "mapping":
        return {key: random_data(random, depth - 1) for key in random.sample("abcdef", size)}
    items = [random_data(random, depth - 1) for _ in range(size)]
    return items if kind == "list" else [{"name": f"n{i}", "x": v} for i, v in enumerate(items)]


def mutated(random, data):
    if random.random() < 0.1:
        return random_data(random, 2)
    if isinstance(data, dict):
        kept = {key: mutated(random, value) for key, value in data.items() if random.random() < 0.9}
        return kept | ({"new": random_data(random, 2)} if random.random() < 0.3 else {})
    if isinstance(data, list):
        kept = [mutated(random, item) for item in data if random.random() < 0.85]
        if random.random() < 0.3:
            kept.insert(random.randint(0, len(kept)), random_data(random, 2))
        return random.sample(kept, len(kept)) if random.random() < 0.2 else kept
    return data


def check_any_change_in_any_layout(seed):
    random = Random(seed)
    layout = Layout(random)
    old = {key: random_data(random, 4) for key in "abc"}
    before = layout.saved(layout.mapping(old, 0))
    new = {key: mutated(random, value) for key, value in old.items()}
    document = Document("a.yml", before)
    assert document.with_data(old) == before
    after = document.with_data(new)
    assert yaml.load(after, yaml.CSafeLoader) == new
    assert [comment for comment in layout.comments if comment.encode() in before] == [
        comment for comment in layout.comments if comment.encode() in after
    ]
    assert b"\r" not in before or b"\n" not in after.replace(b"\r\n", b"")


@given(st.integers(0, 2**32))
def test_any_change_in_any_layout_gives_that_data_and_keeps_every_comment(seed):
    for offset in range(5):
        check_any_change_in_any_layout(seed + offset)


def edited(text, new):
    return Document("a.yml", dedent(text).lstrip("\n").encode()).with_data(new).decode()


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        ("a: 'x'  # why\n", {"a": "y"}, "a: 'y'  # why\n"),
        ("a:\n- x: 1\n", {"a": [{"x": 1, "y": [{"z": 2}]}]}, "a:\n- x: 1\n  y:\n  - z: 2\n"),
        ("a:\n    b: 1", {"a": {"b": 1, "c": {"d": 2}}}, "a:\n    b: 1\n    c:\n        d: 2"),
        ("a: ['x']\n", {"a": ["x", "y"]}, "a: ['x', y]\n"),
        ("a:\n  - x\n\n  - y\n", {"a": ["x", "y", "z"]}, "a:\n  - x\n\n  - y\n\n  - z\n"),
        ("a: 1\nb: 2  # why\nc: 3\n", {"a": 1, "c": 3}, "a: 1\n# why\nc: 3\n"),
        ("a:\n  b: 1\n  # c: 2\n", {"a": {"b": 1}, "d": 3}, "a:\n  b: 1\n  # c: 2\nd: 3\n"),
        ("a: 1\nb: 2\n", {"a": Overriding(3), "b": CommentedOut(2)}, "# a: 1\na: 3\n# b: 2\n"),
        (
            "a: &x {b: 1}\nc: *x\n",
            {"a": {"b": 1}, "c": {"b": 1, "d": 2}},
            "a: &x {b: 1}\nc:\n  <<: *x\n  d: 2\n",
        ),
        ("# only a comment\n", {"a": 1}, "# only a comment\na: 1\n"),
    ],
)
def test_edits_look_hand_made(before, new, after):
    assert edited(before, new) == after


def test_json_stays_json():
    before = json.dumps({"a": {"b": "1"}, "c": [1]}, indent=2)
    new = {"a": {"b": "2", "d": {"e": "word"}}, "c": [1, "x"]}
    assert json.loads(edited(before, new)) == new


@pytest.mark.parametrize(
    ("text", "new"),
    [
        ("a: &x\n  b: 1\nc: *x\n", {"a": {"b": 1, "d": 2}, "c": {"b": 1}}),
        ("a: &x [1]\nc: *x\n", {"a": [1], "c": [1, 2]}),
        ("a: &x {b: {c: 1}}\nd:\n  <<: *x\n", {"a": {"b": {"c": 1}}, "d": {"b": {"c": 1, "e": 2}}}),
        ("a: &x 1\nc: *x\n", {"c": 1}),
    ],
)
def test_refuses_to_change_what_an_anchor_shares(text, new):
    with pytest.raises(DcgError, match="anchor shares"):
        edited(text, new)
