"""One page's qi session, reached through the robot's Socket.IO 0.9 protocol."""

import contextlib
import itertools
import json
from typing import Any

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import ServerConnection

HANDSHAKE = b"session:60:60:websocket"  # session id, heartbeat and close timeouts, transports
_CONNECTED, _HEARTBEAT, _EVENT = "1::", "2::", "5:::"
_POLL_S = 0.1
_POLLS_PER_HEARTBEAT = 200
_FIRST_OWN_MEMBER = 100  # lower ids are qi's own


class Bridge:
    def __init__(self, connection: ServerConnection) -> None:
        import qi

        self._connection = connection
        self._object_type = qi.qi_python.Object
        self._session = qi.Session()
        self._objects: dict[int, Any] = {}
        self._handles = itertools.count()

    def serve(self, qi_url: str) -> None:
        try:
            self._session.connect(qi_url)
        except RuntimeError:
            return  # NAOqi is down, and the page never connects
        with contextlib.closing(self._session), contextlib.suppress(ConnectionClosed):
            self._connection.send(_CONNECTED)
            polls = 0
            while self._session.isConnected():
                with contextlib.suppress(TimeoutError):
                    self._receive(str(self._connection.recv(_POLL_S)))
                if (polls := polls + 1) % _POLLS_PER_HEARTBEAT == 0:
                    self._connection.send(_HEARTBEAT)

    def _receive(self, frame: str) -> None:
        if not frame.startswith(_EVENT):
            return
        (call,) = json.loads(frame.removeprefix(_EVENT))["args"]
        try:
            self._call(call["idm"], **call["params"])
        except (RuntimeError, LookupError, AttributeError, TypeError) as error:
            self._send("error", idm=call["idm"], result=str(error))

    def _call(self, idm: int, obj: Any, member: str, args: list[Any]) -> None:
        if (obj, member) == ("ServiceDirectory", "service"):
            future = self._session.service(*args, _async=True)
        elif callable(target := getattr(self._objects[obj], member)) and not hasattr(target, "connect"):
            future = target(*args, _async=True)
        elif args[0] == "connect":
            self._send("reply", idm=idm, result=self._connect(target, obj, member))
            return
        elif args[0] in ("disconnect", "value", "setValue"):
            future = getattr(target, args[0])(*args[1:], _async=True)
        else:
            raise LookupError(f"{member} is not a method")
        future.addCallback(lambda finished: self._answer(idm, finished))

    def _connect(self, signal: Any, obj: int, name: str) -> int:
        link = None

        def forward(*data: Any) -> None:
            self._send("signal", result={"obj": obj, "signal": name, "link": link, "data": data})

        link = signal.connect(forward)
        return link

    def _answer(self, idm: int, future: Any) -> None:
        try:
            result = future.value()
            if isinstance(result, self._object_type):
                result = self._describe(result)
            self._send("reply", idm=idm, **({} if result is None else {"result": result}))
        except (RuntimeError, ValueError) as error:  # NaN and infinity are a ValueError, as on the robot
            self._send("error", idm=idm, result=str(error))

    def _describe(self, proxy: Any) -> dict[str, Any]:
        handle = next(self._handles)
        self._objects[handle] = proxy
        meta = proxy.metaObject()
        members = {
            kind: [{"name": each["name"]} for uid, each in meta[kind].items() if uid >= _FIRST_OWN_MEMBER]
            for kind in ("methods", "signals", "properties")
        }
        return {"pyobject": handle, "metaobject": members}

    def _send(self, event: str, **payload: Any) -> None:
        frame = _EVENT + json.dumps({"name": event, "args": [payload]}, allow_nan=False, default=list)
        with contextlib.suppress(ConnectionClosed):
            self._connection.send(frame)
