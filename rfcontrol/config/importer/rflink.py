"""RFLink's switches and lights. An id such as `newkaku_0000c6c2_1` says what is sent."""

import re

from rfcontrol.config.importer.imported import Imported
from rfcontrol.config.learned import Body
from rfcontrol.core import values
from rfcontrol.core.errors import BadInput
from rfcontrol.core.node import Node
from rfcontrol.recordings.rflink import switch_code
from rfcontrol.signals import Code, to_spec

_ID = re.compile(r"(\w{1,30})_([0-9a-f]{1,8})_([0-9a-f]{1,2})", re.IGNORECASE)
_ALIASES = ("aliases", "nogroup_aliases")
_CARRIED_OVER = ("name", "type", *_ALIASES)


def read_switches(imported: Imported, platform: Node) -> None:
    _read(imported, platform, {})


def read_lights(imported: Imported, platform: Node) -> None:
    _read(imported, platform, {"type": "light"})


def _read(imported: Imported, platform: Node, common: Body) -> None:
    files = imported.files
    devices = files.mapping(files.mapping(platform).get("devices"))
    if not devices:
        files.note(platform, "left out an rflink platform that has no `devices`")
    for id, node in devices.items():
        keys = files.mapping(node)
        name, kind = files.text(keys.get("name")) or id, files.text(keys.get("type"))
        with imported.or_left_out(name, node):
            name = values.name(Node(name, node.file, node.line))
            on, off = _codes(id)
            codes = {"code_on": [on], "code_off": [on if kind == "toggle" else off]}
            body = common | imported.codes(name, node, codes)
            for alias in (alias for key in _ALIASES for alias in files.items(keys.get(key))):
                with imported.or_left_out(files.text(alias), alias):
                    _follow(body, *_codes(files.text(alias)), own=(on, off))
            imported.add(name, node, body)
            if kind in ("dimmable", "hybrid"):
                files.note(node, f"{name} is only switched on and off, and not dimmed")
            files.note_other_keys(name, node, _CARRIED_OVER)


def _codes(id: str) -> tuple[Code, Code]:
    if not (match := _ID.fullmatch(id)):
        raise BadInput("its id is not of the form protocol_id_switch")
    protocol, address, switch = match.groups()
    on, off = (switch_code(protocol, address, switch, state) for state in ("on", "off"))
    return on, off


def _follow(body: Body, on: Code, off: Code, own: tuple[Code, Code]) -> None:
    """An alias is another fob that the relay obeys."""
    heard = {"also_toggle": on} if on == off else {"also_on": on, "also_off": off}
    for key, code in heard.items():
        if code not in own:
            body.setdefault(key, []).append(to_spec(code))
