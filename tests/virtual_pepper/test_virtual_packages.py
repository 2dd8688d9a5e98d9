"""A small package of the test's own, so that the managers are not only ever tried on the product's."""

import os
import signal
import zipfile

import pytest

from cospeech_host.virtual_pepper import wait_until

MANIFEST = """<package uuid="toy" version="{version}">
  <contents>
    <behaviorContent path="wave">
      <nature>interactive</nature>
      <triggerSentences><sentence lang="en_US">Wave to me</sentence></triggerSentences>
    </behaviorContent>
    <dialogContent topicName="toy" typeVersion="1.0"><topic language="en_US" path="toy.top"/></dialogContent>
  </contents>
  <requirements><naoqiRequirement minVersion="{oldest}"/></requirements>
  <services><service name="stubborn" execStart="/usr/bin/python2 stubborn.py" autorun="true"/></services>
</package>"""
STUBBORN = """import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
open(os.path.expanduser("~/pid"), "w").write(str(os.getpid()))
time.sleep(120)
"""
TOPIC = """topic: ~toy()
language: enu
u:(remember _*) $Toy/Note=$1
u:(how loud) ^call(ALAudioDevice.getOutputVolume())
    c1:(_*) ^pCall(ALMemory.insertData("Toy/Volume", $1))
"""
PORTS = """<Input name="onStart" type="1" nature="2" id="2"/><Input name="onStop" type="1" nature="3" id="3"/>
<Output name="onStopped" type="1" nature="1" id="4"/>"""
XAR = f"""<ChoregrapheProject xmlns="http://www.aldebaran-robotics.com/schema/choregraphe/project.xsd">
<Box name="root" id="-1">{PORTS}
<Input name="Done" type="0" nature="4" stm_value_name="Toy/Done" id="5"/>
<Timeline enable="0"><BehaviorLayer><BehaviorKeyframe><Diagram>
  <Box name="Note" id="1"><script language="4"><content><![CDATA[
class MyClass(GeneratedClass):
    def onLoad(self):
        self.memory = self.session().service("ALMemory")
    def onUnload(self):
        self.memory.raiseEvent("Toy/Unloaded", self.packageUid())
    def onInput_onStart(self):
        self.noted([self.getParameter("Word"), 6 // self.getParameter("Divisor")])
        self.onStopped()
]]></content></script>{PORTS}<Output name="noted" type="0" nature="2" id="5"/>
    <Parameter name="Word" content_type="3" value="été" id="6"/>
    <Parameter name="Divisor" content_type="1" value="2" id="7"/>
  </Box>
  <Box name="Wave" id="2">{PORTS}<Timeline enable="1" fps="25"><ActuatorList>
    <ActuatorCurve actuator="HeadYaw" unit="0"><Key frame="10" value="30"/></ActuatorCurve>
  </ActuatorList></Timeline></Box>
  <Link outputowner="0" indexofoutput="2" inputowner="1" indexofinput="2"/>
  <Link outputowner="1" indexofoutput="4" inputowner="2" indexofinput="2"/>
  <Link outputowner="0" indexofoutput="5" inputowner="0" indexofinput="4"/>
</Diagram></BehaviorKeyframe></BehaviorLayer></Timeline></Box></ChoregrapheProject>"""


@pytest.fixture
def make_pkg(tmp_path):
    def make(version="1.0", oldest="2.5"):
        with zipfile.ZipFile(tmp_path / f"toy-{version}.pkg", "w") as archive:
            archive.writestr("manifest.xml", MANIFEST.format(version=version, oldest=oldest))
            for name, text in {"stubborn.py": STUBBORN, "toy.top": TOPIC, "wave/behavior.xar": XAR}.items():
                archive.writestr(name, text)
        return archive.filename

    return make


def stubborn_pid(pepper):
    path = pepper.home / "pid"
    pid = int(wait_until(lambda: path.exists() and path.read_text()))
    path.unlink()
    return pid


def test_a_packages_program_is_started_killed_and_never_revived(make_pepper, make_pkg, tmp_path):
    pepper = make_pepper(kill_after_s=0.2)
    packages, manager = pepper.service("PackageManager"), pepper.service("ALServiceManager")
    assert packages.install(make_pkg())
    os.kill(stubborn_pid(pepper), signal.SIGKILL)
    wait_until(lambda: not manager.isServiceRunning("toy.stubborn"))
    assert manager.startService("toy.stubborn") and not manager.startService("toy.stubborn")
    running_pid = stubborn_pid(pepper)

    (tmp_path / "cut.pkg").write_bytes((tmp_path / "toy-1.0.pkg").read_bytes()[:500])
    assert not packages.install(str(tmp_path / "cut.pkg"))
    assert not packages.install(make_pkg("2.0", oldest="2.9"))
    assert not packages.installCheckMd5(make_pkg("2.0"), "0" * 32)
    assert packages.package2("toy")["version"] == "1.0" and manager.isServiceRunning("toy.stubborn")

    pepper.restart_naoqi()
    assert stubborn_pid(pepper) != running_pid
    with pytest.raises(ProcessLookupError):
        os.kill(running_pid, 0)
    pepper.service("PackageManager").removePkg("toy")
    assert list(pepper.apps_folder.iterdir()) == []
    with pytest.raises(RuntimeError, match="no service"):
        pepper.service("ALServiceManager").start("toy.stubborn")


def test_a_trigger_sentence_runs_the_activity_and_the_default_dialog_waits(make_pepper, make_pkg):
    pepper = make_pepper(kill_after_s=0)
    life, memory = pepper.service("ALAutonomousLife"), pepper.service("ALMemory")
    pepper.install(make_pkg(), ".lastUploadedChoregrapheBehavior")
    assert not pepper.speak("wave to me")
    pepper.install(make_pkg())
    assert pepper.speak("Wave to me!")
    assert (life.getState(), life.focusedActivity()) == ("interactive", "toy/wave")
    wait_until(lambda: pepper.angles()["HeadYaw"] == pytest.approx(0.5236, abs=1e-3))
    assert not pepper.speak("remember the milk")

    memory.raiseEvent("Toy/Done", 1)
    wait_until(lambda: life.getState() == "solitary")
    assert memory.getData("Toy/Unloaded") == "toy"
    assert pepper.speak("remember the milk") and pepper.speak("how loud")
    wait_until(lambda: memory.getListData(["Toy/Note", "Toy/Volume"]) == ["the milk", "50"])
    assert pepper.failures() == []

    pepper.service("ALTextToSpeech").say(r"\pau=60000\ ", _async=True)
    wait_until(lambda: pepper.state()["loudspeaker_playing"])
    assert not pepper.speak("how loud")


def test_one_box_runs_with_parameters(pepper, tmp_path):
    xar = tmp_path / "behavior.xar"
    xar.write_text(XAR, "utf-8")
    assert pepper.run_box(xar, "Note", {"Divisor": 3}).wait() == [("noted", ["été", 2]), ("onStopped", None)]
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        pepper.run_box(xar, "Note", {"Divisor": 0}).wait()
    with pytest.raises(RuntimeError, match="no parameter"):
        pepper.run_box(xar, "Note", {"Colour": 0}).wait()
    with pytest.raises(RuntimeError, match="onStrat"):
        pepper.run_box(xar, "Note", input_name="onStrat").wait()


def test_a_dialog_box_listens_until_its_topic_fires_an_output(pepper, tmp_path):
    (tmp_path / "chat.dlg").write_text("multilanguage: chat\n  enu:chat_enu.top\n")
    (tmp_path / "chat_enu.top").write_text("topic: ~chat()\nlanguage: enu\nu:(goodbye) $onStopped=1")
    (tmp_path / "behavior.xar").write_text(f'<Box name="Chat"><dialogFile>chat.dlg</dialogFile>{PORTS}</Box>')
    run = pepper.run_box(tmp_path / "behavior.xar")
    wait_until(lambda: pepper.speak("goodbye"))
    assert run.wait() == [("onStopped", "1")]
    assert pepper.service("ALDialog").getAllLoadedTopics() == []


def test_a_service_on_the_robot_can_be_called_from_the_host(pepper, cospeech):
    assert cospeech.status()["state"] == "stopped"
