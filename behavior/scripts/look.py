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
        self.link.run(self._look)
        self.onStopped()

    def onInput_label(self, label):
        # type: (str) -> None
        self.link.run(lambda service, cancelled: service.setGazeLabel(self.getParameter("Stream"), label))
        self.onStopped()

    def onInput_onStop(self):
        # type: () -> None
        self.onUnload()

    def _look(self, service, cancelled):
        # type: (Any, threading.Event) -> None
        region = self.getParameter("Region")
        if region:
            position_m = [float(self.getParameter(axis)) for axis in ("Ahead (m)", "Left (m)", "Height (m)")]
            service.setGazeRegion(region, position_m)
        service.setGazeLabel("topic", region)
