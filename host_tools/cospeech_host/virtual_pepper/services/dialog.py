"""ALDialog, and the robot's always-on dialog. Speech recognition is perfect: a phrase arrives as text."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cospeech_host.virtual_pepper import qichat
from cospeech_host.virtual_pepper.robot import in_background
from cospeech_host.virtual_pepper.service import Service, api
from cospeech_host.virtual_pepper.services.packages import LAST_UPLOADED
from cospeech_host.virtual_pepper.services.speech import LANGUAGES

if TYPE_CHECKING:
    from cospeech_host.virtual_pepper.naoqi import Naoqi


class ALDialog(Service):
    def __init__(self, naoqi: "Naoqi") -> None:
        super().__init__(naoqi)
        self._loaded: dict[tuple[str, str], qichat.Topic] = {}  # by name and language
        self._active: set[str] = set()
        self._subscribers: set[str] = set()
        self._follow_ups: list[qichat.Rule] = []
        naoqi.memory.listeners.append(self._on_event)

    @api
    def loadTopic(self, path: str) -> str:
        return self.loadTopicContent(Path(path).read_text("utf-8-sig"))

    @api
    def loadTopicContent(self, source: str) -> str:
        topic = qichat.Topic(source)
        if (topic.name, topic.language) in self._loaded:
            raise RuntimeError(f"the topic {topic.name} is already loaded")
        self._loaded[topic.name, topic.language] = topic
        return topic.name

    @api
    def unloadTopic(self, name: str) -> None:
        self.deactivateTopic(name)
        self._loaded = {key: topic for key, topic in self._loaded.items() if topic.name != name}

    @api
    def activateTopic(self, name: str) -> None:
        self._active.add(self._checked(name))

    @api
    def deactivateTopic(self, name: str) -> None:
        self._active.discard(self._checked(name))
        self._follow_ups = []

    def _checked(self, name: str) -> str:
        if name not in self.getAllLoadedTopics():
            raise LookupError(f"the topic {name} is not loaded")
        return name

    @api
    def getAllLoadedTopics(self) -> list[str]:
        return sorted({name for name, _ in list(self._loaded)})

    @api
    def getActivatedTopics(self) -> list[str]:
        return sorted(self._active)

    @api
    def subscribe(self, name: str) -> None:
        self._subscribers.add(name)

    @api
    def unsubscribe(self, name: str) -> None:
        if name not in self._subscribers:
            raise LookupError(f"{name} is not subscribed")
        self._subscribers.remove(name)

    @api
    def getLanguage(self) -> str:
        return self.naoqi.speech.language

    @api
    def setLanguage(self, language: str) -> None:
        self.naoqi.speech.setLanguage(language)

    @api
    def forceInput(self, phrase: str) -> None:
        self._answer(phrase)

    def hear(self, phrase: str) -> bool:
        """Whether the robot understood. It does not listen while its loudspeakers play."""
        if self.name in self.robot.absent or self.robot.room.on_loudspeaker:
            return False
        self.naoqi.memory.raiseEvent("Dialog/LastInput", phrase)
        return self._launch_activity(phrase) or self._answer(phrase)

    def _launch_activity(self, phrase: str) -> bool:
        heard = (LANGUAGES[self.getLanguage()][2], qichat.normalise(phrase).replace(" ", ""))
        for behavior in self.naoqi.behaviors.installed():
            triggers = [(lang, qichat.normalise(text).replace(" ", "")) for lang, text in behavior.triggers]
            if heard in triggers and behavior.nature and self._is_always_on(behavior.uuid):
                self.naoqi.life.switchFocus(behavior.name)
                return True
        return False

    def _is_always_on(self, uuid: str) -> bool:
        return self.naoqi.life.getState() == "solitary" and uuid != LAST_UPLOADED

    def _rules(self) -> list[qichat.Rule]:
        topics = [
            each for each in list(self._loaded.values()) if self._subscribers and each.name in self._active
        ]
        for package in self.naoqi.packages.installed():
            if self._is_always_on(package.uuid):
                topics += package.topics
        language = LANGUAGES[self.getLanguage()][3]
        return self._follow_ups + [
            rule for topic in topics if topic.language == language for rule in topic.rules
        ]

    def _on_event(self, name: str, value: Any) -> None:
        self._answer(f"e:{name}", [rule for rule in self._rules() if "e:" in rule.pattern.pattern])

    def _answer(self, phrase: str, rules: list[qichat.Rule] | None = None) -> bool:
        if found := qichat.match(self._rules() if rules is None else rules, phrase):
            self._follow_ups = found[0].follow_ups
            in_background(self._logging_failure, self._reply, *found)
        return bool(found)

    def _logging_failure(self, work: Any, *args: Any) -> None:
        try:
            work(*args)
        except (RuntimeError, LookupError, AttributeError, ValueError) as error:
            self.robot.journal.write(("failure",), f"ALDialog: {error}")

    def _reply(self, rule: qichat.Rule, captures: tuple[str, ...]) -> None:
        words: list[str] = []
        result = None
        for token in rule.reply:
            if token["function"] == "sCall" or token["activity"]:
                self._say(words)
            if token["function"] == "pCall":
                in_background(self._logging_failure, self._call, token, captures)
            elif token["function"]:
                result = self._call(token, captures)
            elif token["activity"]:
                self.naoqi.life.switchFocus(token["activity"])
            elif token["key"]:
                self.naoqi.memory.raiseEvent(token["key"], self._filled(token["value"].strip('"'), captures))
            else:
                words.append(self._filled((token["choice"] or token["text"]).strip('"'), captures))
        self._say(words)
        if result is not None and (found := qichat.match(rule.on_result, str(result))):
            self._reply(*found)

    def _call(self, token: re.Match[str], captures: tuple[str, ...]) -> Any:
        arguments = re.sub(r'(?<!")\$[\w/]+', r'"\g<0>"', token["arguments"])
        values = [
            self._filled(each, captures) if isinstance(each, str) else each
            for each in json.loads(f"[{arguments}]")
        ]
        return getattr(self.naoqi.session.service(token["service"]), token["method"])(*values)

    def _filled(self, text: str, captures: tuple[str, ...]) -> str:
        def value(name: re.Match[str]) -> str:
            return (
                captures[int(name[1]) - 1] if name[1].isdigit() else str(self.naoqi.memory.getData(name[1]))
            )

        return re.sub(r"\$([\w/]+)", value, text)

    def _say(self, words: list[str]) -> None:
        if words:
            self.naoqi.speech.say(" ".join(words))
            words.clear()
