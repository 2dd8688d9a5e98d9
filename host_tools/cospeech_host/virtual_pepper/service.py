"""What all services share: how their methods reach qi, with checks, a record and injected faults."""

import inspect
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import qi

from cospeech_host.virtual_pepper.config import CallFault

if TYPE_CHECKING:
    from cospeech_host.virtual_pepper.naoqi import Naoqi

Method = TypeVar("Method", bound=Callable[..., Any])

# qi does not hold a Python method to its signature, though it does a C++ one.
_ACCEPTED_TYPES = {str: (str,), bool: (bool, int), int: (int, float), float: (int, float), list: (list,)}


def api(method: Method) -> Method:
    """Mark a method as part of the service's remote interface."""
    method.is_api = True  # type: ignore[attr-defined]
    return method


class Service:
    """A service is registered under the name of its class."""

    SIGNALS: ClassVar[dict[str, str]] = {}
    RECORDED = True

    def __init__(self, naoqi: "Naoqi") -> None:
        self.naoqi = naoqi
        self.robot = naoqi.robot
        self.name = type(self).__name__
        self.signals = {name: qi.Signal(signature) for name, signature in self.SIGNALS.items()}

    def tick(self) -> None:
        """Called ten times a second."""

    def close(self) -> None:
        """Called when NAOqi goes down."""

    def remote_object(self) -> object:
        """An object with the `api` methods and signals alone: qi would expose all other methods too."""
        members: dict[str, Any] = dict(self.signals)
        for name, method in inspect.getmembers(self, lambda member: hasattr(member, "is_api")):
            parameters = list(inspect.signature(method).parameters.values())
            required = sum(parameter.default is parameter.empty for parameter in parameters)
            for count in range(required, len(parameters) + 1):
                overload = self._guarded(name, parameters[:count])
                members[f"{name}{count}"] = qi.bind(qi.Dynamic, [qi.Dynamic] * count, name)(overload)
        return qi.multiThreaded()(type(self.name, (), members))()

    def _guarded(self, name: str, parameters: list[inspect.Parameter]) -> Callable[..., Any]:
        method = getattr(self, name)

        def call(_: object, *args: Any) -> Any:
            if self.RECORDED:
                self.robot.journal.write(("call", self.name, name), self.name, name, args)
            try:
                self._suffer_fault(name)
                return method(*map(_converted, args, parameters))
            except Exception as error:
                # A failed future carries the bare message, where an exception would add our traceback.
                promise = qi.Promise()
                promise.setError(f"{self.name}::{name}: {error}")
                return promise.future()

        return call

    def _suffer_fault(self, method: str) -> None:
        faults = self.robot.call_faults
        fault: CallFault | None = faults.get(f"{self.name}.{method}") or faults.get(self.name)
        if fault:
            time.sleep(fault.delay_s)
            if fault.error:
                raise RuntimeError(fault.error)


def _converted(value: Any, parameter: inspect.Parameter) -> Any:
    kind = parameter.annotation
    if kind not in _ACCEPTED_TYPES:
        return value
    if not isinstance(value, _ACCEPTED_TYPES[kind]):
        raise TypeError(f"{parameter.name} must be a {kind.__name__}, not {value!r}")
    return kind(value)
