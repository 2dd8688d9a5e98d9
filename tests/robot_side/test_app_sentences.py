# -*- coding: utf-8 -*-
from __future__ import unicode_literals

import random

import pytest

from cospeech_app.sentences import split_sentences


def texts(text):
    return [sentence.text for sentence in split_sentences(text)]


@pytest.mark.parametrize(
    "pieces",
    [
        ["Hello!", "How are you?", "I am well.", "Thank you."],
        ["Dr. Smith and Prof. Jones paid $3.50, e.g. for tea, at 5 p.m. on Friday.", "Lovely."],
        ["Wir kommen am 3. Januar.", "Bis bald."],
        ["He said “go away.”", "So we went."],
        ["Bonjour à tous !", "Ça va ?"],
        ["2^n is less than 3^n(ish), and x$y=1."],
    ],
)
def test_it_cuts_between_sentences_only(pieces):
    assert texts(" ".join(pieces)) == pieces
    assert texts("\r\n".join(pieces)) == pieces


def test_japanese_needs_no_spaces():
    assert texts("こんにちは。「元気ですか？」はい") == ["こんにちは。", "「元気ですか？」", "はい"]


def test_no_animated_speech_instruction_is_spoken():
    text = (
        "^start(animations/Stand/Gestures/Hey_1)Hi^waitTag(a, b) ^runSound(set/file, 50) there "
        '^pCall(ALMotion.moveTo(1.0, 0, 0)) ^call(ALMemory.raiseEvent("a. B", "b")) $my/event=1 friend'
    )
    assert texts(text) == ["Hi there friend"]
    assert texts("^run(x) \\rspd=80\\ .") == []


def test_a_disabled_mode_lasts_until_the_next_one():
    sentences = split_sentences("Look, ^mode(disabled) I am still. Quite still ^mode(contextual) and not.")
    assert [sentence.gestures for sentence in sentences] == [True, False, False, True]


def test_voice_tags_carry_over_until_reset_but_pauses_do_not():
    assert texts("\\vct=120\\ One! \\pau=500\\ \\rspd=80\\Two! Three\\rst\\! Four! \\pau=900\\") == [
        "\\vct=120\\ One!",
        "\\vct=120\\\\pau=500\\ \\rspd=80\\Two!",
        "\\rspd=80\\\\vct=120\\Three\\rst\\!",
        "Four!",
        "\\pau=900\\",
    ]


def test_any_text_comes_out_whole_and_in_short_pieces():
    chance = random.Random(0)
    for size in (1, 40, 299, 300, 301, 2000):
        for words in (["word ", "Word, "], ["語"], ["Ab ", "cde. ", "f? ", "語。", "g"]):
            text = "".join(chance.choice(words) for _ in range(size))
            assert "".join(texts(text)).replace(" ", "") == text.replace(" ", "")
            assert max(len(piece) for piece in texts(text)) <= 300
