from link import CoSpeechLink


class MyClass(GeneratedClass):  # noqa: F821
    """What a spoken command runs. A topic cannot call CoSpeech itself, since the service may be down."""

    def onLoad(self):
        # type: () -> None
        self.link = CoSpeechLink(self)

    def onUnload(self):
        # type: () -> None
        self.link.cancel()

    def onInput_onStart(self):
        # type: () -> None
        command = self.getParameter("Command")
        if command == "stop":
            self._leave_activity()
        self.link.run(lambda service, cancelled: getattr(service, command)())
        self.onStopped()

    def onInput_onStop(self):
        # type: () -> None
        self.onUnload()

    def _leave_activity(self):
        # type: () -> None
        behaviors = self.session().service("ALBehaviorManager")
        activity = self.packageUid() + "/behavior/main"
        if behaviors.isBehaviorRunning(activity):
            behaviors.stopBehavior(activity, _async=True)  # Unloading its topic is slow; the arms come first.
