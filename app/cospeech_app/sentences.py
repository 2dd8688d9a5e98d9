# -*- coding: utf-8 -*-
"""Cuts text written for ALAnimatedSpeech into sentences that the voice can say one at a time."""

from __future__ import absolute_import, unicode_literals

import re
from collections import namedtuple

MYPY = False
if MYPY:
    from typing import Dict, Iterator, List

Sentence = namedtuple("Sentence", ["text", "gestures"])

MOST_TEXT_CHARACTERS = 20000
_LONGEST_SENTENCE = 300

_MODE = re.compile(r"\^mode\(\s*(\w*)\s*\)", re.IGNORECASE)
_INSTRUCTION = re.compile(
    r"""\^(?:(?:run|start|stop|wait)(?:Tag|Sound)?|[ps]?Call)\((?:[^()]|\([^()]*\)){0,500}\)
    | (?<!\S)\$[A-Za-z][\w/]*=\S+""",
    re.IGNORECASE | re.VERBOSE,
)
_VOICE_TAG = re.compile(r"\\(\w+)(?:=[^\\]{0,200})?\\")
_SOUNDING_TAG = re.compile(r"\\(?:pau|audio)=", re.IGNORECASE)
_LASTING_VOICE_TAGS = ("readmode", "rspd", "spell", "style", "tn", "vct", "vol")
_SENTENCE_END = re.compile("[.!?…][\"'”’»)]* |[。！？][」』）]*")
_BREATH = re.compile("[,;:] |[、，；]")


def split_sentences(text):
    # type: (str) -> List[Sentence]
    """Animation instructions are dropped, `^mode(disabled)` is kept as a flag, and voice tags carry over."""
    parts = _MODE.split(_INSTRUCTION.sub(" ", text))
    sentences = []
    voice = {}  # type: Dict[str, str]
    for mode, part in zip([""] + parts[1::2], parts[::2]):
        for piece in _cut(" ".join(part.split())):
            opening = "".join(voice[name] for name in sorted(voice))
            if _has_sound(piece):
                sentences.append(Sentence(opening + piece, mode.lower() != "disabled"))
            for tag in _VOICE_TAG.finditer(piece):
                name = tag.group(1).lower()
                if name == "rst":
                    voice.clear()
                elif name in _LASTING_VOICE_TAGS:
                    voice[name] = tag.group(0)
    return sentences


def _has_sound(piece):
    # type: (str) -> bool
    return bool(_SOUNDING_TAG.search(piece) or _VOICE_TAG.sub("", piece).strip(" .,!?…"))


def _cut(text):
    # type: (str) -> Iterator[str]
    masked = _VOICE_TAG.sub(lambda tag: "_" * len(tag.group(0)), text)  # No cut may fall inside a tag.
    start = 0
    while start < len(text):
        end = start + _first_sentence_length(masked[start : start + _LONGEST_SENTENCE])
        yield text[start:end].strip()
        start = end


def _first_sentence_length(window):
    # type: (str) -> int
    for end in _SENTENCE_END.finditer(window):
        last_word = window[: end.start()].rpartition(" ")[2].lstrip("_")
        if end.group(0)[0] != "." or not _may_go_on(last_word, window[end.end() : end.end() + 1]):
            return end.end()
    if len(window) < _LONGEST_SENTENCE:
        return len(window)
    breaths = [breath.end() for breath in _BREATH.finditer(window)]
    return breaths[-1] if breaths else window.rfind(" ") + 1 or len(window)


def _may_go_on(last_word, next_letter):
    # type: (str, str) -> bool
    """Whether a full stop might mark an abbreviation or an ordinal. A missed cut does little harm."""
    is_title = len(last_word) <= 4 and last_word[:1].isupper()
    is_ordinal = last_word.isdigit() and len(last_word) <= 2
    is_stub = len(last_word) == 1 or last_word == "vs" or "." in last_word.rstrip(".")
    return is_title or is_ordinal or is_stub or next_letter.islower() or next_letter.isdigit()
