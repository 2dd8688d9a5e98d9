"""Calls to NAOqi's services, each with a timeout. Any service may be late, slow or gone."""

from __future__ import absolute_import

from cospeech.errors import CospeechError
from cospeech_app.text import describe

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List

TIMEOUT_S = 2.0
_BOOTING_TIMEOUT_S = 60.0


class NaoqiError(CospeechError):
    pass


class Call(object):
    """A call in flight."""

    def __init__(self, name, future):
        # type: (str, Any) -> None
        self._name, self._future = name, future
        self.is_finished = future.isFinished

    def when_finished(self, callback):
        # type: (Callable[[], None]) -> None
        self._future.addCallback(lambda _: callback())

    def has_succeeded(self):
        # type: () -> bool
        """For a finished call."""
        return self._future.hasValue()

    def wait(self, timeout_s):
        # type: (float) -> None
        self._future.wait(int(timeout_s * 1000))

    def result(self, timeout_s=TIMEOUT_S):
        # type: (float) -> Any
        try:
            return self._future.value(int(timeout_s * 1000))
        except RuntimeError as error:
            if not self.is_finished():
                raise NaoqiError("%s does not answer" % self._name)
            raise NaoqiError("%s failed: %s" % (self._name, describe(error)))


class Naoqi(object):
    def __init__(self, session):
        # type: (Any) -> None
        self._session = session
        self._proxies = {}  # type: Dict[str, Any]
        self._subscribers = []  # type: List[Any]
        self._on_appearing = {}  # type: Dict[str, Callable[[], None]]
        session.serviceRegistered.connect(lambda _, name: self._appeared(name))
        session.serviceUnregistered.connect(lambda _, name: self._proxies.pop(name, None))

    def begin(self, service, method, *arguments):
        # type: (str, str, *Any) -> Call
        name = "%s.%s" % (service, method)
        try:
            return Call(name, getattr(self._proxy(service), method)(*arguments, _async=True))
        except (RuntimeError, AttributeError) as error:
            self._proxies.pop(service, None)
            raise NaoqiError("%s failed: %s" % (name, describe(error)))

    def call(self, service, method, *arguments):
        # type: (str, str, *Any) -> Any
        return self.begin(service, method, *arguments).result()

    def attempt(self, service, method, *arguments):
        # type: (str, str, *Any) -> Any
        """A call that the service can do without: None if it fails."""
        try:
            return self.call(service, method, *arguments)
        except NaoqiError:
            return None

    def on_event(self, event, callback):
        # type: (str, Callable[[Any], None]) -> None
        subscriber = self.begin("ALMemory", "subscriber", event).result(_BOOTING_TIMEOUT_S)
        # A plain function, because qi would queue a method behind its object's other callbacks.
        subscriber.signal.connect(lambda value: callback(value))
        self._subscribers.append(subscriber)  # The subscription ends with the last reference.

    def on_appearing(self, service, callback):
        # type: (str, Callable[[], None]) -> None
        self._on_appearing[service] = callback

    def is_running(self, service):
        # type: (str) -> bool
        try:
            return self._proxy(service) is not None
        except NaoqiError:
            return False

    def _appeared(self, service):
        # type: (str) -> None
        self._proxies.pop(service, None)
        if service in self._on_appearing:
            self._on_appearing[service]()

    def _proxy(self, service):
        # type: (str) -> Any
        proxy = self._proxies.get(service)
        if proxy is None:
            try:
                proxy = Call(service, self._session.service(service, _async=True)).result()
            except (NaoqiError, RuntimeError):
                raise NaoqiError("%s is not running" % service)
            self._proxies[service] = proxy
        return proxy
