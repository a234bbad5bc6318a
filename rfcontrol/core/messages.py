"""Sentences for the owner. Each keeps its template and arguments, so that a face can translate it.

Logic never reads a message: it goes by an exception's class, an enum or a field.
"""

from collections.abc import Iterable, Mapping
from typing import Any


class Message(str):
    """The English text. The template is its id in the catalogues."""

    template: str
    arguments: Mapping[str, Any]


def msg(template: str, /, **arguments: Any) -> Message:
    """Fill in a literal `str.format` template. An argument may be a message, or an exception."""
    if isinstance(template, Message) and not arguments:
        return template
    arguments = {k: str(v) if isinstance(v, Exception) else v for k, v in arguments.items()}
    message = Message(template.format_map(arguments) if arguments else template)
    message.template, message.arguments = template, arguments
    return message


def joined(separator: str, parts: Iterable[str]) -> Message:
    """Like `separator.join(parts)`, but the messages among them can still be translated."""
    named = {f"part{index}": part for index, part in enumerate(parts)}
    return msg(separator.join(f"{{{name}}}" for name in named), **named)


def remedy_of(text: object) -> str | None:
    """What to do about it: the argument named `remedy`, its own or that of a message inside it."""
    if not isinstance(text, Message):
        return None
    inner = map(remedy_of, text.arguments.values())
    return text.arguments.get("remedy") or next(filter(None, inner), None)


def to_json(text: str) -> Any:
    """A message as plain values for `json.dumps`. Other text stays as it is."""
    if not isinstance(text, Message):
        return text
    arguments = {name: _argument_to_json(value) for name, value in text.arguments.items()}
    return {"template": text.template, "arguments": arguments}


def from_json(data: Any) -> str:
    """The reverse of `to_json`. Raises ValueError for anything that it cannot have made."""
    if isinstance(data, str):
        return data
    try:
        arguments = {
            name: from_json(value) if isinstance(value, dict) else value
            for name, value in data["arguments"].items()
        }
        return msg(data["template"], **arguments)
    except (LookupError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError(f"not a message: {error!r}") from None


def _argument_to_json(value: object) -> Any:
    if isinstance(value, str):
        return to_json(value)
    return value if value is None or isinstance(value, int | float) else str(value)
