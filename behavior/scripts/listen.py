from link import CoSpeechLink


class MyClass(GeneratedClass):  # noqa: F821
    def onLoad(self):
        # type: () -> None
        self.link = CoSpeechLink(self)

    def onUnload(self):
        # type: () -> None
        self.link.cancel()

    def onInput_onStart(self):
        # type: () -> None
        if not self.link.jobs:
            self.link.run(self._gesture)
            self.onStopped()

    def onInput_onStop(self):
        # type: () -> None
        self.onUnload()

    def _gesture(self, service, cancelled):
        # type: (Any, threading.Event) -> None
        service.start(dict(self.link.options(), source=self.getParameter("Source")))
        while service.status()["started"]:
            if cancelled.wait(2 * self.link.POLL_S):
                service.stop()
                return
