<?xml version="1.0" encoding="UTF-8"?>
<package uuid="cospeech" version="0.1.0">
  <names>
    <name lang="en_US">Speech gestures</name>
    <name lang="fr_FR">Gestes et parole</name>
    <name lang="ja_JP">おしゃべりジェスチャー</name>
  </names>
  <descriptions>
    <description lang="en_US">Pepper gestures along with speech: yours, its own, or a recording.</description>
    <description lang="fr_FR">Pepper accompagne la parole de gestes : la vôtre, la sienne ou un enregistrement.</description>
    <description lang="ja_JP">人の声、自分の声、録音に合わせて Pepper がジェスチャーをします。</description>
  </descriptions>
  <supportedLanguages>
    <language>en_US</language>
    <language>fr_FR</language>
    <language>ja_JP</language>
  </supportedLanguages>
  <descriptionLanguages>
    <language>en_US</language>
    <language>fr_FR</language>
    <language>ja_JP</language>
  </descriptionLanguages>
  <contents>
    <behaviorContent path="behavior/main">
      <userRequestable/>
      <nature>interactive</nature>
      <names>
        <name lang="en_US">Speech gestures</name>
        <name lang="fr_FR">Gestes et parole</name>
        <name lang="ja_JP">おしゃべりジェスチャー</name>
      </names>
      <triggerSentences>
        <sentence lang="en_US">gesture with me</sentence>
        <sentence lang="en_US">open speech gestures</sentence>
        <sentence lang="fr_FR">fais des gestes avec moi</sentence>
        <sentence lang="fr_FR">lance gestes et parole</sentence>
        <sentence lang="ja_JP">一緒にジェスチャーしよう</sentence>
        <sentence lang="ja_JP">おしゃべりジェスチャーを開いて</sentence>
      </triggerSentences>
      <permissions/>
    </behaviorContent>
    <!-- The rest are not activities, so the robot ignores their sentences; qipkg wants some for every behaviour. -->
    <behaviorContent path="behavior/start">
      <triggerSentences>
        <sentence lang="en_US">start gesturing</sentence>
        <sentence lang="fr_FR">fais des gestes</sentence>
        <sentence lang="ja_JP">ジェスチャーを始めて</sentence>
      </triggerSentences>
    </behaviorContent>
    <behaviorContent path="behavior/stop">
      <triggerSentences>
        <sentence lang="en_US">stop gesturing</sentence>
        <sentence lang="fr_FR">arrête les gestes</sentence>
        <sentence lang="ja_JP">ジェスチャーをやめて</sentence>
      </triggerSentences>
    </behaviorContent>
    <behaviorContent path="behavior/bigger">
      <triggerSentences>
        <sentence lang="en_US">bigger gestures</sentence>
        <sentence lang="fr_FR">des gestes plus grands</sentence>
        <sentence lang="ja_JP">ジェスチャーを大きくして</sentence>
      </triggerSentences>
    </behaviorContent>
    <behaviorContent path="behavior/smaller">
      <triggerSentences>
        <sentence lang="en_US">smaller gestures</sentence>
        <sentence lang="fr_FR">des gestes plus petits</sentence>
        <sentence lang="ja_JP">ジェスチャーを小さくして</sentence>
      </triggerSentences>
    </behaviorContent>
    <behaviorContent path="behavior/boxes">
      <triggerSentences>
        <sentence lang="en_US">show the gesture boxes</sentence>
        <sentence lang="fr_FR">montre les boîtes de gestes</sentence>
        <sentence lang="ja_JP">ジェスチャーのボックスを見せて</sentence>
      </triggerSentences>
    </behaviorContent>
    <dialogContent topicName="cospeech" typeVersion="1.0">
      <topic language="en_US" path="behavior/voice/cospeech_enu.top"/>
      <topic language="fr_FR" path="behavior/voice/cospeech_frf.top"/>
      <topic language="ja_JP" path="behavior/voice/cospeech_jpj.top"/>
    </dialogContent>
  </contents>
  <requirements>
    <naoqiRequirement minVersion="2.5" maxVersion="2.8.99"/>
    <robotRequirement model="JULIETTE"/>
  </requirements>
  <services>
    <service name="cospeech" execStart="/usr/bin/python2 app/main.py" autorun="true"/>
  </services>
</package>
