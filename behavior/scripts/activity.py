import contextlib
import os
import threading

from link import CoSpeechLink


class MyClass(GeneratedClass):  # noqa: F821
    """The app as Autonomous Life runs it: gestures, the tablet page and voice commands, until told to end."""

    TOPIC = "cospeech_activity"
    LANGUAGE_CODES = {"English": "enu", "French": "frf", "Japanese": "jpj"}
    POLL_S = 0.25

    def onLoad(self):
        # type: () -> None
        self.link = CoSpeechLink(self)

    def onUnload(self):
        # type: () -> None
        self.link.cancel()

    def onInput_onStart(self):
        # type: () -> None
        self.link.run(self._interact)
        self.onStopped()

    def onInput_onStop(self):
        # type: () -> None
        self.onUnload()

    def _interact(self, service, cancelled):
        # type: (Any, threading.Event) -> None
        ended = threading.Event()
        voice = threading.Thread(target=self._listen_for_commands, args=(ended,))  # A topic is slow to load.
        voice.start()
        try:
            gestured = False
            with self._optional("gestures"):  # The page then shows why not.
                service.start()
                gestured = True
            service.showTablet(_async=True)  # A slow tablet must not hold up the way out.
            self._wait_for_end(service, cancelled, gestured)
            service.stop()
            service.hideTablet()
        finally:
            ended.set()
            voice.join()

    def _wait_for_end(self, service, cancelled, gestured):
        # type: (Any, threading.Event, bool) -> None
        idle_s = 0.0
        while idle_s < self.getParameter("Idle time (s)") and not cancelled.wait(self.POLL_S):
            status = service.status()
            if gestured and status["reason_code"] == "head_touched":
                return
            gestured = gestured or status["state"] == "running"
            idle_s = 0.0 if status["state"] == "running" else idle_s + self.POLL_S

    def _listen_for_commands(self, ended):
        # type: (threading.Event) -> None
        """The robot's own dialog, which the package's topic joins, is off while an activity has the focus."""
        with self._optional("voice commands"):
            dialog = self.session().service("ALDialog")
            if self.TOPIC in dialog.getAllLoadedTopics():
                dialog.unloadTopic(self.TOPIC)  # Left by a run that was killed.
            dialog.loadTopicContent(self._topic_text(dialog.getLanguage()))
            try:
                dialog.activateTopic(self.TOPIC)
                dialog.subscribe(self.TOPIC)
                ended.wait()
                dialog.unsubscribe(self.TOPIC)
                dialog.deactivateTopic(self.TOPIC)
            finally:
                dialog.unloadTopic(self.TOPIC)

    def _topic_text(self, language):
        # type: (str) -> str
        """The package's topic under a name of its own, calling the package that this behaviour is in."""
        name = "cospeech_%s.top" % self.LANGUAGE_CODES[language]
        with open(os.path.join(self.behaviorAbsolutePath(), os.pardir, "voice", name), "rb") as topic:
            text = topic.read().decode("utf-8")
        text = text.replace("~cospeech()", "~%s()" % self.TOPIC)
        return text.replace('"cospeech/', '"%s/' % self.packageUid()).encode("utf-8")

    @contextlib.contextmanager
    def _optional(self, what):
        # type: (str) -> Any
        try:
            yield
        except (RuntimeError, KeyError) as error:
            self.logger.warning("cospeech carries on without %s: %s" % (what, error))
