"""Text at the edges. Python 2's qi and file system speak UTF-8 bytes, which is its `str`."""

from __future__ import absolute_import

import sys

from cospeech.errors import CospeechError

MYPY = False
if MYPY:
    from typing import Any

_UNICODE = type(b"".decode("ascii"))


def native(text):
    # type: (Any) -> str
    return text.encode("utf-8") if sys.version_info[0] == 2 and isinstance(text, _UNICODE) else text


def checked_text(what, value, most_characters):
    # type: (str, Any, int) -> str
    """A remote argument as unicode text."""
    if isinstance(value, (bytes, bytearray)):
        try:
            value = value.decode("utf-8")
        except UnicodeDecodeError:
            raise CospeechError("%s must be UTF-8 text" % what)
    if not isinstance(value, _UNICODE) or "\0" in value:
        raise CospeechError("%s must be text" % what)
    if len(value) > most_characters:
        raise CospeechError("%s is longer than the limit of %d characters" % (what, most_characters))
    return value


def describe(error):
    # type: (BaseException) -> str
    """An error as one short line of valid text, whatever another program put in it."""
    if isinstance(error, EnvironmentError) and error.strerror:
        return error.strerror
    message = error.args[0] if len(error.args) == 1 else repr(error)
    message = message.decode("utf-8", "replace") if isinstance(message, bytes) else _UNICODE(message)
    return native(" ".join(message.split())[:400])
