"""The parts of the service, built and wired together."""

from __future__ import absolute_import

import os
import threading

from cospeech_app import reasons
from cospeech_app.abilities import Abilities
from cospeech_app.gazing import Gazing
from cospeech_app.intent import Intent
from cospeech_app.listener import Listener
from cospeech_app.models import Models
from cospeech_app.motion_loop import MotionLoop
from cospeech_app.settings import Settings
from cospeech_app.speaker import Speaker
from cospeech_app.supervisor import Supervisor
from cospeech_app.tablet import Tablet
from cospeech_app.watch import Watch

MYPY = False
if MYPY:
    from cospeech_app.naoqi import Naoqi


class Parts(object):
    def __init__(self, naoqi, package_root, data_folder):
        # type: (Naoqi, str, str) -> None
        # Choregraphe's Play button installs the project under another uuid, so ask the folder.
        self.package = os.path.basename(package_root)
        self.naoqi = naoqi
        self.settings = Settings(data_folder)
        self.models = Models(
            [os.path.join(data_folder, "models"), os.path.join(package_root, "app", "models")]
        )
        self.loop = MotionLoop()
        self.intent = Intent(self.loop)
        self.listener = Listener(naoqi, self.loop.wakeup.set)
        self.abilities = Abilities(naoqi)
        self.gazing = Gazing(naoqi, self.models)
        self.watch = Watch(naoqi)
        self.tablet = Tablet(naoqi, self.package)
        self.speaker = Speaker(naoqi, self.intent)
        self.supervisor = Supervisor(self)

    def clear_up_after_a_crash(self):
        # type: () -> None
        self.speaker.silence_leftover()
        self.listener.microphone.close()
        self.gazing.close(after_a_crash=True)
        if self.abilities.any_paused:
            self.abilities.restore()

    def start_threads(self):
        # type: () -> None
        intent = self.intent
        self.watch.subscribe(
            on_touch=lambda: intent.stop(reasons.HEAD_TOUCHED),
            on_hazard=intent.keep_still,
            on_life_change=self.supervisor.life_changed,
        )
        for thread in (
            threading.Thread(
                name="motion", target=self.loop.run, args=(intent.wakeup.set, intent.keep_still)
            ),
            threading.Thread(name="speech", target=self.speaker.run),
            threading.Thread(name="tablet", target=self.tablet.run),
        ):
            thread.daemon = True
            thread.start()
