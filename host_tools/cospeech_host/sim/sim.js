// The simulator's page. It reaches the VirtualPepper service as any tablet page reaches NAOqi.
"use strict";

const FRAME_MS = 33, WALK_S = 6;
const byId = (id) => document.getElementById(id);
const stage = new CoSpeechViewer.Stage(byId("stage")).fit();
const earpiece = new Earpiece();
let pepper = null;

new QiSession(connected, () => {
  pepper = null;
  byId("controls").disabled = true;
  byId("facts").textContent = "The virtual Pepper has stopped.";
});

async function connected(session) {
  try {
    pepper = await session.service("VirtualPepper");
  } catch {
    return setTimeout(connected, 500, session); // NAOqi is still starting
  }
  byId("controls").disabled = false;
  await Promise.allSettled([showRobot(pepper), followSounds(pepper)]);
}

function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

async function showRobot(mine) {
  while (mine === pepper) {
    const [state] = await Promise.all([mine.state(), pause(FRAME_MS)]);
    const listening = state.audio_subscribers.length ? "microphones in use" : "microphones unused";
    byId("facts").textContent = `Autonomous Life: ${state.life} · ${state.awake ? "awake" : "resting"} · ${listening}`;
    const beforeMs = performance.now();
    stage.draw([{ angles: state.angles }]);
    // Without a graphics card drawing is slow, and must leave time for the robot and the controls.
    await pause(2 * (performance.now() - beforeMs));
    await new Promise(requestAnimationFrame);
  }
}

async function followSounds(mine) {
  let sinceS = (await mine.state()).time_s;
  while (mine === pepper) {
    const [text] = await Promise.all([mine.records(["sound"], sinceS), pause(FRAME_MS)]);
    for (const [timeS, state, source, what, , number] of JSON.parse(text)) {
      const noticedAtMs = performance.now();
      sinceS = timeS;
      if (source === "loudspeaker") byId("caption").textContent = state === "started" && what[0] !== "/" ? what : "";
      if (state === "stopped") earpiece.stop(number);
      if (state !== "started") continue;
      // Only the last few sounds are kept, and an older one is over anyway.
      await mine.soundPcm(number).then((pcm) => earpiece.play(number, pcm, noticedAtMs)).catch(() => {});
    }
  }
}

/** Run `action` on an event, and show what it returns or throws. */
function on(id, event, action) {
  byId(id).addEventListener(event, async (happened) => {
    if (event === "submit") happened.preventDefault();
    try {
      byId("notice").textContent = (await action(happened.target)) ?? "";
    } catch (error) {
      byId("notice").textContent = error.message ?? error;
    }
  });
}

async function talk(blob) {
  const pcm = await encodeForRobot(blob);
  await pepper.stopAudio();
  await pepper.playAudio(pcm);
  if (!(await pepper.state()).audio_subscribers.length) return "Nothing is listening: press Start on the tablet.";
}

async function walkToAndFro(box) {
  const walk = (box.walk = {});
  for (let side = 1; box.checked && box.walk === walk; side = -side) {
    await pepper.placePerson(1, [1.6, 0.7 * side, 1.6], WALK_S);
    await pause(1000 * WALK_S);
  }
}

on("sample", "click", async () => talk(await (await fetch("sample.ogg")).blob()));
on("choose", "click", () => byId("file").click());
on("file", "change", (input) => talk(input.files[0]).finally(() => (input.value = "")));
on("hush", "click", () => pepper.stopAudio());
on("audible", "change", (box) => void (earpiece.audible = box.checked));
on("command", "submit", async () => {
  const phrase = byId("phrase").value || byId("phrase").placeholder;
  if (await pepper.speak(phrase)) return `Understood: “${phrase}”`;
  return (await pepper.state()).loudspeaker_playing ? "Pepper does not listen while it talks." : `Not understood: “${phrase}”`;
});
on("touch", "click", async () => void (await pepper.touch("head")));
on("push", "click", () => pepper.push());
on("obstacle", "change", (box) => pepper.setObstacles(box.checked ? ["LArm", "RArm"] : []));
on("person", "change", (box) => (box.checked ? void walkToAndFro(box) : pepper.removePerson(1)));
