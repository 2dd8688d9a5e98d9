import pytest

from cospeech_host.virtual_pepper import qichat

HEADER = "topic: ~test()\nlanguage: enu\n"
TOPIC = qichat.Topic(
    HEADER
    + """
concept:(drink) [tea "hot milk"]  # a comment
concept:(treat) [~drink cake]
u:({please} bring {me} _~treat) fine
    u1:([yes "of course"]) good
u:(arrête les gestes) d'accord
u:(ジェスチャー を 始めて) はい
"""
)


@pytest.mark.parametrize(
    ("phrase", "captures"),
    [
        ("Please, bring me hot milk!", ("hot milk",)),
        ("bring cake", ("cake",)),
        ("ARRÊTE les gestes", ()),
        ("ジェスチャーを始めて", ()),
        ("bring milk", None),
        ("do not bring cake", None),
        ("of course", None),
    ],
)
def test_only_whole_phrases_match(phrase, captures):
    found = qichat.match(TOPIC.rules, phrase)
    assert (found and found[1]) == captures


def test_follow_ups_belong_to_their_rule():
    assert qichat.match(TOPIC.rules[0].follow_ups, "of course")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("u:(hi) hello", "starts with"),
        (HEADER + "u:([hi) hello", "missing"),
        (HEADER + "u:(~nothing) hello", "no concept"),
        (HEADER + "concept:(loop) [a ~loop]\nu:(~loop) hello", "itself"),
        (HEADER + "u1:(hi) hello", "no rule above"),
        (HEADER + "u:(hi) ^gotoRandom(x)", "gotoRandom"),
        (HEADER + "proposal: hello", "proposal"),
    ],
)
def test_what_is_not_understood_is_refused(source, cause):
    with pytest.raises(qichat.QiChatError, match=cause):
        qichat.Topic(source)
