"""Chooses the page's language, and gives its scripts their words."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from rfcontrol.core import translation
from rfcontrol.core.threads import in_daemon_thread
from rfcontrol.web.answers import unless_unchanged

#: Every language's plural forms repeat after this, a hundred at a time.
_PLURAL_TABLE = 200


async def words(request: Request) -> Response:
    """`?wanted=ru-RU,en` is the reader's languages, the best first."""
    names = translation.language_names()
    tags = request.query_params.get("wanted", "").split(",")
    codes = (code for tag in tags for code in (tag, tag.partition("-")[0].lower()))
    code = next((code for code in codes if code in names), translation.ENGLISH.code)
    # A slow Pi takes a while to read a catalogue, and the house must not wait for that.
    language = await in_daemon_thread(lambda: translation.language(code), "catalogue")
    response = JSONResponse(
        {
            "language": language.code,
            "names": names,
            "entries": {key: language.entries[key] for key in language.in_scripts},
            "plural_forms": [language.plural_form(count) for count in range(_PLURAL_TABLE)],
        }
    )
    return unless_unchanged(request, response)
