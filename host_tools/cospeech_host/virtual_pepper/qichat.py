"""The part of QiChat that docs/virtual-pepper.md lists. Anything else is refused when the topic loads."""

import re
from dataclasses import dataclass, field

_STATEMENT = re.compile(r"^\s*(topic|language|concept|proposal|u\d*|c\d+)\s*:", re.MULTILINE)
_COMMENT = re.compile(r'("[^"\n]*")|#.*')
_INPUT_TOKEN = re.compile(r'[\[\]{}"*]|_(?=[\[*~])|[^\s\[\]{}"*]+')
_REPLY_TOKEN = re.compile(
    r"""\^(?P<function>call|pCall|sCall)\(\s*(?P<service>\w+)\.(?P<method>\w+)\((?P<arguments>(?:"[^"]*"|[^")])*)\)\s*\)
      | \^switchFocus\(\s*"?(?P<activity>[^")]+)"?\s*\)
      | \$(?P<key>[\w/]+)=(?P<value>"[^"]*"|\S+)
      | (?:\^rand)?\[\s*(?P<choice>"[^"]*"|[^\s\]]+)[^\]]*\]
      | (?P<text>[^\s\[\]^]+)
      | (?P<unknown>\S+)""",
    re.VERBOSE,
)
_CLOSERS = {"[": "]", "{": "}", '"': '"'}


class QiChatError(ValueError):
    pass


@dataclass
class Rule:
    pattern: re.Pattern[str]
    reply: list[re.Match[str]]
    follow_ups: list["Rule"] = field(default_factory=list)  # u1, u2, ...
    on_result: list["Rule"] = field(default_factory=list)  # c1, c2, ...


def normalise(phrase: str) -> str:
    """Speech has no letter case or punctuation."""
    return " ".join(re.sub(r"[^\w\s:/]", " ", phrase.casefold()).split())


def match(rules: list[Rule], phrase: str) -> tuple[Rule, tuple[str, ...]] | None:
    """The first rule that matches the whole phrase, with what it captured."""
    for rule in rules:
        if found := rule.pattern.fullmatch(normalise(phrase)):
            return rule, found.groups("")
    return None


class Topic:
    def __init__(self, source: str) -> None:
        before, *parts = _STATEMENT.split(_COMMENT.sub(r"\1", source))
        statements = [(kind, body.strip()) for kind, body in zip(parts[::2], parts[1::2], strict=True)]
        if before.strip() or [kind for kind, _ in statements[:2]] != ["topic", "language"]:
            raise QiChatError("a topic starts with 'topic: ~name()' and 'language: xxx'")
        self.name = _parsed(r"~([\w-]+)\s*\(\s*\)", statements[0][1])[0]
        self.language = _parsed(r"([a-z]{3})", statements[1][1])[0]
        concepts = [_parsed(r"\((\w+)\)(.+)", body) for kind, body in statements if kind == "concept"]
        self._concepts = {name: words.replace("^rand", "") for name, words in concepts}
        self.rules: list[Rule] = []
        parents: list[Rule] = []
        for kind, body in statements[2:]:
            if kind in ("topic", "language", "proposal"):
                raise QiChatError(f"cannot understand '{kind}:' here")
            if kind != "concept":
                try:
                    self._add_rule(kind, body, parents)
                except RecursionError:
                    raise QiChatError("a concept contains itself") from None

    def _add_rule(self, kind: str, body: str, parents: list[Rule]) -> None:
        heard, said = _parsed(r"\(([^)]+)\)(.*)", body)
        said = re.sub(r"(?<!\S)~(\w+)", lambda name: self._concept(name[1]), said)
        reply = list(_REPLY_TOKEN.finditer(said))
        if unknown := [token[0] for token in reply if token["unknown"]]:
            raise QiChatError(f"cannot understand '{unknown[0]}'")
        rule = Rule(re.compile(r"\s*".join(self._patterns(_INPUT_TOKEN.findall(heard)))), reply)
        depth = int(kind[1:] or 0)
        if depth > len(parents):
            raise QiChatError(f"'{kind}:' has no rule above it")
        del parents[depth:]
        if not parents:
            self.rules.append(rule)
        else:
            (parents[-1].follow_ups if kind[0] == "u" else parents[-1].on_result).append(rule)
        parents.append(rule)

    def _patterns(self, tokens: list[str], closer: str = "") -> list[str]:
        """Consume tokens up to `closer`, giving one regular expression for each item."""
        patterns = []
        while tokens and tokens[0] != closer:
            patterns.append(self._pattern(tokens))
        if closer and not tokens:
            raise QiChatError(f"a '{closer}' is missing")
        del tokens[:1]
        return patterns

    def _pattern(self, tokens: list[str]) -> str:
        token = tokens.pop(0)
        if token in _CLOSERS:
            items = self._patterns(tokens, _CLOSERS[token])
            joined = ("|" if token == "[" else r"\s*").join(items)
            return f"(?:{joined})?" if token == "{" else f"(?:{joined})"
        if token in "]}":
            raise QiChatError(f"a '{token}' closes nothing")
        if token == "_":
            return f"({self._pattern(tokens)})"
        if token.startswith("~"):
            return r"\s*".join(self._patterns(_INPUT_TOKEN.findall(self._concept(token[1:]))))
        # Japanese is written with or without spaces, so they are optional everywhere.
        return ".+" if token == "*" else r"\s*".join(map(re.escape, normalise(token).split()))

    def _concept(self, name: str) -> str:
        if name not in self._concepts:
            raise QiChatError(f"no concept ~{name}")
        return self._concepts[name]


def _parsed(pattern: str, body: str) -> tuple[str, ...]:
    if not (found := re.fullmatch(pattern, body, re.DOTALL)):
        raise QiChatError(f"cannot understand '{body}'")
    return found.groups()
