"""A YAML file as a tree that remembers its lines.

Every scalar stays text until the key that takes it says what it is. YAML 1.1 would read `on` as
true, `22:30` as 1350 and `0101` as 65, and keep the last of two equal keys.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from rfcontrol.config.text import decode, explain_syntax
from rfcontrol.core.messages import msg
from rfcontrol.core.node import Node
from rfcontrol.core.problems import ConfigError, Report, fatal, quote

MAX_BYTES = 1 << 20
_MAX_DEPTH = 30
_MAX_ALIASED = 4 * MAX_BYTES
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULL = re.compile(r"|~|null|Null|NULL")


def read_bytes(path: Path) -> bytes:
    """At most one byte more than the limit, whatever the file is."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise fatal(path, 1, "cannot be read: {reason}", reason=error.strerror) from None


class Parser:
    """Reads the files of one configuration, which share its limits.

    A `foreign` one is another program's: it may have tags, and the last of two equal keys counts.
    """

    def __init__(self, report: Report, *, foreign: bool = False) -> None:
        self._report = report
        self._foreign = foreign
        self._bytes = self._aliased = 0

    @property
    def exhausted(self) -> bool:
        return self._bytes > MAX_BYTES or self._aliased > _MAX_ALIASED

    def parse(self, path: Path, data: bytes) -> Node:
        """Raises ConfigError where reading cannot go on, and reports lesser faults."""
        self._bytes += len(data)
        if self._bytes > MAX_BYTES:
            raise fatal(path, 1, "the configuration is over the limit of 1 MB")
        text = decode(path, data)
        self._path = path
        self._anchors: dict[str, Node] = {}
        self._events = yaml.parse(text, LOADER)
        root = Node(None, path, 1)
        try:
            for event in self._events:
                if not isinstance(event, yaml.NodeEvent):
                    continue
                if (node := self._node(event, 0)).value is None:
                    continue
                if root.value is not None:
                    raise fatal(path, node.line, "a second document starts: remove the `---` above")
                root = node
        except yaml.MarkedYAMLError as error:
            raise explain_syntax(path, text, error) from None
        except ConfigError:
            raise
        except (ValueError, OverflowError) as error:
            # PyYAML's own scanner lets an impossible \U escape through.
            raise fatal(
                path, 1, "not valid YAML ({error}): check its backslashes", error=error
            ) from None
        return root

    def _node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            node = self._alias(str(event.anchor), line)
        else:
            node = Node(None, self._path, line)
        if depth + node.depth > _MAX_DEPTH:
            raise fatal(
                self._path, line, "nested more than {max_depth} levels deep", max_depth=_MAX_DEPTH
            )
        if isinstance(event, yaml.AliasEvent):
            return node
        if isinstance(event, yaml.ScalarEvent):
            node.quoted = bool(event.style)
            node.size += len(event.value)
            node.value = event.value if node.quoted or not _NULL.fullmatch(event.value) else None
        elif isinstance(event, yaml.SequenceStartEvent):
            self._fill_list(node, depth + 1)
        else:
            self._fill_mapping(node, depth + 1)
        if event.tag:
            self._tag(node, event.tag.replace("tag:yaml.org,2002:", "!!"))
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _tag(self, node: Node, tag: str) -> None:
        if tag in ("!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq"):
            return
        node.tag = tag
        if not self._foreign:
            message = msg("the tag {tag} is not supported: write the value itself", tag=quote(tag))
            self._report.errors.append(node.problem(message))

    def _alias(self, anchor: str, line: int) -> Node:
        if anchor not in self._anchors:
            raise fatal(
                self._path,
                line,
                "*{anchor:.60} needs an &{anchor:.60} that ends above it",
                anchor=anchor,
            )
        node = replace(self._anchors[anchor], line=line)
        self._aliased += node.size + 8
        if self._aliased > _MAX_ALIASED:
            raise fatal(self._path, line, "aliases (*name) expand to more than the limit of 4 MB")
        return node

    def _child(self, parent: Node, event: yaml.Event, depth: int) -> Node:
        child = self._node(event, depth)
        parent.size += child.size + 8
        parent.depth = max(parent.depth, child.depth + 1)
        return child

    def _fill_list(self, node: Node, depth: int) -> None:
        node.value = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            node.value.append(self._child(node, event, depth))

    def _fill_mapping(self, node: Node, depth: int) -> None:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._child(node, event, depth)
            value = self._child(node, next(self._events), depth)
            value.line = key.line
            name = event.value if isinstance(event, yaml.ScalarEvent) else key.value
            if not isinstance(name, str):
                raise fatal(self._path, key.line, "a key must be a word, not a list or mapping")
            if name == "<<" and not key.quoted:
                merged = self._merged(value) | merged
            elif name in own and self._foreign:
                message = msg(
                    "left out this {name}: the one on line {line} replaces it",
                    name=quote(name),
                    line=key.line,
                )
                self._report.warnings.append(own[name].problem(message))
                own[name] = value
            elif name in own:
                message = msg(
                    "{name} is already on line {first}: remove or rename one of them",
                    name=quote(name),
                    first=own[name].line,
                )
                self._report.errors.append(key.problem(message))
            else:
                own[name] = value
        node.value = merged | own

    def _merged(self, node: Node) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        for source in reversed(node.value) if isinstance(node.value, list) else [node]:
            if not isinstance(source.value, dict):
                raise fatal(self._path, node.line, "`<<` takes a mapping, as in `<<: *defaults`")
            merged |= source.value
        return merged
