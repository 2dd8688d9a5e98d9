"""ALMemory: values by key, and events."""

import threading
import weakref
from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import qi

from cospeech_host.virtual_pepper.service import Service, api

if TYPE_CHECKING:
    from cospeech_host.virtual_pepper.naoqi import Naoqi


class Subscriber:
    def __init__(self) -> None:
        self.signal = qi.Signal("(m)")


class ALMemory(Service):
    def __init__(self, naoqi: "Naoqi") -> None:
        super().__init__(naoqi)
        self._lock = threading.Lock()
        self._values: dict[str, Any] = {"RobotConfig/Body/Type": "Juliette"}
        self._events: set[str] = set()
        # Held weakly: a client that drops its subscriber stops getting the event.
        self._subscribers: defaultdict[str, weakref.WeakSet[Subscriber]] = defaultdict(weakref.WeakSet)
        self.sensors: dict[str, Callable[[], Any]] = {}
        self.listeners: list[Callable[[str, Any], None]] = []

    @api
    def getData(self, key: str) -> Any:
        if key in self.sensors:
            return self.sensors[key]()
        if key not in self._values:
            raise ValueError(f"ALMemory.getData error: key '{key}' not found")
        return self._values[key]

    @api
    def getListData(self, keys: list) -> list[Any]:
        return [self.sensors[key]() if key in self.sensors else self._values.get(key) for key in keys]

    @api
    def getDataList(self, containing: str) -> list[str]:
        return [key for key in self.getDataListName() if containing in key]

    @api
    def getDataListName(self) -> list[str]:
        return sorted([*self._values, *self.sensors])

    @api
    def insertData(self, key: str, value: Any) -> None:
        self._values[key] = value

    @api
    def removeData(self, key: str) -> None:
        self.getData(key)
        self._values.pop(key, None)

    @api
    def declareEvent(self, name: str, extractor: str = "") -> None:
        self._events.add(name)
        self._values.setdefault(name, None)

    @api
    def getEventList(self) -> list[str]:
        return sorted(self._events)

    @api
    def raiseEvent(self, name: str, value: Any) -> None:
        with self._lock:
            self._events.add(name)
            self._values[name] = value
            self.robot.journal.write(("event", name), name, value)
            subscribers = list(self._subscribers[name])
        for subscriber in subscribers:
            subscriber.signal(value)
        for listener in self.listeners:
            listener(name, value)

    @api
    def subscriber(self, name: str) -> Subscriber:
        subscriber = Subscriber()
        with self._lock:
            self._subscribers[name].add(subscriber)
        return subscriber
