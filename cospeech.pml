<?xml version="1.0" encoding="UTF-8"?>
<Package name="cospeech" format_version="4">
  <Manifest src="manifest.xml" />
  <BehaviorDescriptions>
    <BehaviorDescription name="behavior" src="behavior/bigger" xar="behavior.xar" />
    <BehaviorDescription name="behavior" src="behavior/boxes" xar="behavior.xar" />
    <BehaviorDescription name="behavior" src="behavior/main" xar="behavior.xar" />
    <BehaviorDescription name="behavior" src="behavior/smaller" xar="behavior.xar" />
    <BehaviorDescription name="behavior" src="behavior/start" xar="behavior.xar" />
    <BehaviorDescription name="behavior" src="behavior/stop" xar="behavior.xar" />
  </BehaviorDescriptions>
  <Dialogs>
    <Dialog name="cospeech" src="behavior/voice/cospeech.dlg" />
  </Dialogs>
  <Resources>
    <File name="LICENSE" src="LICENSE" />
    <File name="__init__" src="app/cospeech_app/__init__.py" />
    <File name="abilities" src="app/cospeech_app/abilities.py" />
    <File name="blend" src="app/cospeech_app/blend.py" />
    <File name="capture" src="app/cospeech_app/capture.py" />
    <File name="clock" src="app/cospeech_app/clock.py" />
    <File name="gazing" src="app/cospeech_app/gazing.py" />
    <File name="inbox" src="app/cospeech_app/inbox.py" />
    <File name="intent" src="app/cospeech_app/intent.py" />
    <File name="launch" src="app/cospeech_app/launch.py" />
    <File name="listener" src="app/cospeech_app/listener.py" />
    <File name="log" src="app/cospeech_app/log.py" />
    <File name="models" src="app/cospeech_app/models.py" />
    <File name="motion_loop" src="app/cospeech_app/motion_loop.py" />
    <File name="naoqi" src="app/cospeech_app/naoqi.py" />
    <File name="parts" src="app/cospeech_app/parts.py" />
    <File name="people" src="app/cospeech_app/people.py" />
    <File name="playhead" src="app/cospeech_app/playhead.py" />
    <File name="reasons" src="app/cospeech_app/reasons.py" />
    <File name="recital" src="app/cospeech_app/recital.py" />
    <File name="remote" src="app/cospeech_app/remote.py" />
    <File name="reply" src="app/cospeech_app/reply.py" />
    <File name="resample" src="app/cospeech_app/resample.py" />
    <File name="score" src="app/cospeech_app/score.py" />
    <File name="sentences" src="app/cospeech_app/sentences.py" />
    <File name="settings" src="app/cospeech_app/settings.py" />
    <File name="sounds" src="app/cospeech_app/sounds.py" />
    <File name="speaker" src="app/cospeech_app/speaker.py" />
    <File name="status" src="app/cospeech_app/status.py" />
    <File name="supervisor" src="app/cospeech_app/supervisor.py" />
    <File name="tablet" src="app/cospeech_app/tablet.py" />
    <File name="takeover" src="app/cospeech_app/takeover.py" />
    <File name="text" src="app/cospeech_app/text.py" />
    <File name="watch" src="app/cospeech_app/watch.py" />
    <File name="wav" src="app/cospeech_app/wav.py" />
    <File name="main" src="app/main.py" />
    <File name="model" src="app/models/default/model.json" />
    <File name="model" src="app/models/default/model.tflite" />
    <File name="model" src="app/models/gaze/model.json" />
    <File name="model" src="app/models/gaze/model.tflite" />
    <File name="index" src="html/index.html" />
    <File name="link" src="html/link.js" />
    <File name="panel" src="html/panel.js" />
    <File name="style" src="html/style.css" />
    <File name="icon" src="icon.png" />
    <File name="__init__" src="lib/cospeech/__init__.py" />
    <File name="clearance" src="lib/cospeech/clearance.py" />
    <File name="errors" src="lib/cospeech/errors.py" />
    <File name="features" src="lib/cospeech/features.py" />
    <File name="filters" src="lib/cospeech/filters.py" />
    <File name="__init__" src="lib/cospeech/gaze/__init__.py" />
    <File name="fixations" src="lib/cospeech/gaze/fixations.py" />
    <File name="gate_log" src="lib/cospeech/gaze/gate_log.py" />
    <File name="gazer" src="lib/cospeech/gaze/gazer.py" />
    <File name="head" src="lib/cospeech/gaze/head.py" />
    <File name="model" src="lib/cospeech/gaze/model.py" />
    <File name="scene" src="lib/cospeech/gaze/scene.py" />
    <File name="gesturer" src="lib/cospeech/gesturer.py" />
    <File name="halting" src="lib/cospeech/halting.py" />
    <File name="hearing" src="lib/cospeech/hearing.py" />
    <File name="joints" src="lib/cospeech/joints.py" />
    <File name="kinematics" src="lib/cospeech/kinematics.py" />
    <File name="live" src="lib/cospeech/live.py" />
    <File name="model" src="lib/cospeech/model.py" />
    <File name="offline" src="lib/cospeech/offline.py" />
    <File name="pipeline" src="lib/cospeech/pipeline.py" />
    <File name="prosody" src="lib/cospeech/prosody.py" />
    <File name="safety" src="lib/cospeech/safety.py" />
    <File name="style" src="lib/cospeech/style.py" />
    <File name="__init__" src="lib/cospeech/tflite/__init__.py" />
    <File name="fixed_point" src="lib/cospeech/tflite/fixed_point.py" />
    <File name="flatbuffer" src="lib/cospeech/tflite/flatbuffer.py" />
    <File name="kernels" src="lib/cospeech/tflite/kernels.py" />
    <File name="layout" src="lib/cospeech/tflite/layout.py" />
    <File name="network" src="lib/cospeech/tflite/network.py" />
    <File name="program" src="lib/cospeech/tflite/program.py" />
    <File name="reader" src="lib/cospeech/tflite/reader.py" />
    <File name="runner" src="lib/cospeech/tflite/runner.py" />
    <File name="schema" src="lib/cospeech/tflite/schema.py" />
    <File name="tables" src="lib/cospeech/tflite/tables.py" />
    <File name="voice" src="lib/cospeech/voice.py" />
  </Resources>
  <Topics>
    <Topic name="cospeech_enu" src="behavior/voice/cospeech_enu.top" topicName="cospeech" language="en_US" />
    <Topic name="cospeech_frf" src="behavior/voice/cospeech_frf.top" topicName="cospeech" language="fr_FR" />
    <Topic name="cospeech_jpj" src="behavior/voice/cospeech_jpj.top" topicName="cospeech" language="ja_JP" />
  </Topics>
  <IgnoredPaths>
    <Path src=".ci" />
    <Path src=".git" />
    <Path src=".gitattributes" />
    <Path src=".gitignore" />
    <Path src=".metadata" />
    <Path src=".venv" />
    <Path src="CHANGELOG.md" />
    <Path src="README.md" />
    <Path src="dist" />
    <Path src="docs" />
    <Path src="host_tools" />
    <Path src="out" />
    <Path src="pyproject.toml" />
    <Path src="run.py" />
    <Path src="tasks.py" />
    <Path src="tests" />
    <Path src="training" />
    <Path src="behavior/scripts" />
  </IgnoredPaths>
</Package>
