"""Finds codes wherever they stand: alone, in a log, in JSON or in YAML."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain

from rfcontrol.core.errors import BadInput
from rfcontrol.core.messages import msg
from rfcontrol.recordings.pieces import Note, Piece, Reported, Stored
from rfcontrol.recordings.text import MAX_LINE, Line, clock_seconds
from rfcontrol.signals.broadlink import CutShort

#: What one entry of a log gives, or why it cannot be read.
Outcome = list[Piece] | BadInput

_MAX_WRAPPED_LINES = 200
_LONGEST_OBJECT = 4_000
#: Characters from the start of a line.
_TIME_WITHIN = 200
_TITLE = re.compile(r"""(?:- *)?name *: *["']?([^"'#]{1,80}).*|(?!name:)(\w{1,80}):|- .*""")
_STATE = re.compile(r"\b(?:command|payload)_(on|off) *:")


def in_json(entry: str, line: str) -> str | None:
    """Puts each innermost JSON object on one line, however it was printed."""
    is_open = entry.rfind("{") > entry.rfind("}") and len(entry) < _LONGEST_OBJECT
    return f" {line}" if is_open and "{" not in line else None


@dataclass(frozen=True)
class Log:
    """A format whose entries each give a code."""

    #: The first pattern that a line has decides how the line is read.
    parsers: Mapping[re.Pattern[str], Callable[[re.Match[str]], list[Piece]]]
    #: Given an entry and the next line: what that adds to the entry, or None if it begins another.
    more: Callable[[str, str], str | None] = lambda entry, line: None

    def read(self, lines: Iterable[Line]) -> Iterator[Piece]:
        return skipping_damage(self._outcomes(self._entries(lines)))

    def _entries(self, lines: Iterable[Line]) -> Iterator[Line]:
        entry = Line(0, "")
        for line in lines:
            more = self.more(entry.text, line.text)
            if more is not None and len(entry.text) < MAX_LINE:
                entry = Line(entry.number or line.number, entry.text + more)
            elif line.text:
                yield entry
                entry = line
        yield entry

    def _outcomes(self, lines: Iterable[Line]) -> Iterator[Outcome]:
        title, unfinished = "", None
        for line in chain(lines, [Line(0, "")]):
            pattern = self._pattern_in(line)
            if unfinished:
                (start, error), unfinished = unfinished, None
                if pattern or not _may_go_on(start, line):
                    yield error
                else:
                    line = Line(start.number, start.text + line.text)
                    pattern = self._pattern_in(line)
            if found := _TITLE.fullmatch(line.text):
                title = (found[1] or found[2] or "").strip()
            if pattern is None:
                continue
            for match in pattern.finditer(line.text):
                try:
                    yield [_in_context(p, match, title) for p in self.parsers[pattern](match)]
                except BadInput as problem:
                    error = line.error(problem.message)
                    if isinstance(problem, CutShort) and len(line.text) - match.end() < 3:
                        unfinished = Line(line.number, line.text[match.start() :]), error
                    else:
                        yield error

    def _pattern_in(self, line: Line) -> re.Pattern[str] | None:
        return next((pattern for pattern in self.parsers if pattern.search(line.text)), None)


def _may_go_on(start: Line, line: Line) -> bool:
    return 0 <= line.number - start.number < _MAX_WRAPPED_LINES and len(start.text) <= MAX_LINE


def _in_context(piece: Piece, match: re.Match[str], title: str) -> Piece:
    """With the time of its line in a log, or the name of its switch in Home Assistant."""
    if isinstance(piece, Reported):
        piece = replace(piece, time=clock_seconds(match.string[:_TIME_WITHIN]))
    states = _STATE.findall(match.string, max(0, match.start() - 200), match.end())
    if states and isinstance(piece, Stored | Reported):
        piece = replace(piece, name=(title, states[-1]) if title else (states[-1],))
    return piece


def skipping_damage(outcomes: Iterable[Outcome]) -> Iterator[Piece]:
    """A damaged entry is noted and passed over, unless no other can be read."""
    first_error, any_good = None, False
    for outcome in outcomes:
        if isinstance(outcome, BadInput):
            if any_good or first_error:
                yield _left_out(outcome)
            else:
                first_error = outcome
        elif outcome:
            if first_error and not any_good:
                yield _left_out(first_error)
            any_good = True
            yield from outcome
    if first_error and not any_good:
        raise first_error


def _left_out(error: BadInput) -> Note:
    return Note(msg("left out {problem}", problem=error.message))
