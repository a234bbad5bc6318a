"""Files as people save them, the limits, and input that is plain wrong."""

import textwrap
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from rfcontrol.config import ConfigError, document, load_config

EXAMPLE = (Path(__file__).parents[2] / "config/rfcontrol.yaml").read_text()


@pytest.fixture(params=["libyaml", "pure Python"])
def either_parser(request, monkeypatch):
    if request.param == "pure Python":
        monkeypatch.setattr(document, "LOADER", yaml.SafeLoader)


SAVED = {
    "BOM": EXAMPLE.encode("utf-8-sig"),
    "UTF-16": EXAMPLE.encode("utf-16"),
    "UTF-16 without a BOM": EXAMPLE.encode("utf-16-be"),
    "UTF-32": EXAMPLE.encode("utf-32"),
    "UTF-32 without a BOM": EXAMPLE.encode("utf-32-le"),
    "CRLF": EXAMPLE.replace("\n", "\r\n").encode(),
    "CR": EXAMPLE.replace("\n", "\r").encode(),
    "indented": textwrap.indent(EXAMPLE, "    ").encode(),
    "no-break spaces": EXAMPLE.replace("  ", "\xa0\xa0").replace(": ", ":\xa0").encode(),
    "tabs on blank lines": EXAMPLE.replace("\n\n", "\n\t\n").encode(),
    "fenced": f"```yaml\n{EXAMPLE}```\n".encode(),
    "document marks": f"---\n{EXAMPLE}---\n".encode(),
    "decimal comma": EXAMPLE.replace("59.2", "59,2").encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_was_saved(load, either_parser, way):
    clean = load(EXAMPLE)
    clean.path.write_bytes(SAVED[way])
    assert load_config(clean.path) == clean


def test_a_legacy_encoding_is_named_not_guessed(tmp_path):
    (tmp_path / "c.yaml").write_bytes("devices:\n  a:\n    name: Свет".encode("cp1251"))
    with pytest.raises(ConfigError, match=r"c.yaml:3: .*save the file as UTF-8"):
        load_config(tmp_path / "c.yaml")


def test_a_missing_file(tmp_path):
    with pytest.raises(ConfigError, match="No such file"):
        load_config(tmp_path / "c.yaml")


def devices(count):
    return "devices:\n" + "".join(f"  d{n}: {{code_toggle: {n}}}\n" for n in range(count))


def test_a_thousand_devices_load(load):
    assert len(load(devices(1000)).devices) == 1000


def doubling(first, template):
    return f"x-0: &a0 {first}\n" + "".join(
        f"x-{n + 1}: &a{n + 1} {template.replace('?', f'*a{n}')}\n" for n in range(40)
    )


PAST_A_LIMIT = {
    "limit of 1,000": devices(1001),
    "limit of 1 MB": "#" * (1 << 20),
    "limit of 4 MB": doubling("[1]", "[?, ?, ?, ?]"),
    "aliases": doubling("{a: 1}", "{<<: [?, ?, ?, ?]}"),
    "nest": "devices: " + "[" * 100_000,
    "levels deep": doubling("[1]", "[?]"),
    "ends above it": "devices: &loop {a: *loop}",
    "100,000 steps": devices(500)
    + f"groups: {{all: [{', '.join(f'd{n}' for n in range(500))}]}}\n"
    + f"scenes: {{{', '.join(f's{n}: {{all: on}}' for n in range(300))}}}",
    "20,000 signals": f"x-a: &a {{repeats: 1, code_toggle: {list(range(64))}}}\ndevices:\n"
    + "".join(f"  d{n}: *a\n" for n in range(400)),
    "not valid YAML": r'state_dir: "\UFFFFFFFF"',
}


@pytest.mark.slow
@pytest.mark.parametrize("reason", PAST_A_LIMIT)
def test_past_a_limit(problems, either_parser, reason):
    (problem,) = problems(PAST_A_LIMIT[reason])
    assert reason in problem.message


def test_the_size_limit_is_for_all_files_together(problems):
    (problem,) = problems("", a="#" * 600_000, b="#" * 600_000, c="#" * 600_000)
    assert (problem.file.name, "1 MB" in problem.message) == ("b.yaml", True)


def places(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from places(value)


WORDS = st.sampled_from(["on", "off", "0", "-1", "1e999", "pi", "gate", "raw", "code", "pin", ""])
JUNK = st.recursive(
    st.none() | WORDS | st.text(max_size=8) | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=4,
)


@pytest.mark.slow
@settings(max_examples=100)
@given(data=st.data(), junk=JUNK)
def test_any_value_anywhere_loads_or_is_explained(tmp_path_factory, data, junk):
    tree = yaml.load(EXAMPLE, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    spots = list(places(tree))
    parent, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    parent[key] = junk
    path = tmp_path_factory.getbasetemp() / "junk.yaml"
    path.write_text(text := yaml.safe_dump(tree))
    try:
        assert load_config(path).radios
    except ConfigError as error:
        assert error.problems
        assert all(1 <= problem.line <= text.count("\n") for problem in error.problems)
