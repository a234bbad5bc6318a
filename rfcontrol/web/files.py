"""The page's own files.

A small Pi is slow to answer some sixty requests. So the page asks for its scripts and styles under
a stamp that changes with them, and a browser keeps those without asking again.
"""

import re
import zlib
from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from rfcontrol.web import languages
from rfcontrol.web.answers import unless_unchanged

_FOLDER = Path(__file__).with_name("static")
_BEFORE_SCRIPT_OR_STYLE = re.compile(r'(?<="static/)(?=[^"]+\.(js|css)")')
_KEEP = "private, max-age=31536000, immutable"


class _Files(StaticFiles):
    _stamp = ""

    async def index(self, request: Request) -> Response:
        files = [file.stat() for file in sorted(_FOLDER.rglob("*.*"))]
        self._stamp = f"{zlib.crc32(str([(f.st_mtime, f.st_size) for f in files]).encode()):x}"
        text = (_FOLDER / "index.html").read_text(encoding="utf-8")
        page = HTMLResponse(_BEFORE_SCRIPT_OR_STYLE.sub(f"v/{self._stamp}/", text))
        return unless_unchanged(request, page)

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        is_stamped = scope["path_params"].get("stamp") == self._stamp
        response.headers["Cache-Control"] = _KEEP if is_stamped else "no-cache"
        # By ETag alone, as after a rollback the right files are the older ones.
        del response.headers["Last-Modified"]
        return response


_FILES = _Files(directory=_FOLDER)

ROUTES: list[BaseRoute] = [
    Route("/", _FILES.index),
    Route("/static/words.json", languages.words),
    Mount("/static/v/{stamp}", _FILES),
    Mount("/static", _FILES),
]
