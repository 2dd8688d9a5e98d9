// Runs one participant through the survey, and hands them their answers as a CSV file.

const WORDS = ["very inappropriate", "inappropriate", "neither", "appropriate", "very appropriate"];
const COLUMNS = ["survey", "participant", "position", "trial", "left", "left_rating", "right_rating", "seconds"];
const QUESTIONS = {
  rating: "How appropriate are each robot's movements for the speech?",
  sound: "Sound check: how many beeps do you hear? Choose that number for both robots.",
};
// An attention check's instruction shows for this part of the clip only, so it has to be watched.
const INSTRUCTION_SHARE = [0.3, 0.9];

const byId = (id) => document.getElementById(id);
const speech = new URLSearchParams(location.search).get("speech");
const storageName = `cospeech survey ${PLAN.survey} ${speech}`;
let player, shownMs;

function newVisit() {
  const digits = Array.from(crypto.getRandomValues(new Uint8Array(6)), (byte) => byte.toString(16).padStart(2, "0"));
  return { participant: "p" + digits.join(""), order: drawOrder(PLAN, speech), rows: [] };
}

// A browser that forbids storage still runs the survey; it only cannot resume.
function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}

const visit = withStorage((storage) => JSON.parse(storage.getItem(storageName))) ?? newVisit();
const current = () => visit.order[visit.rows.length];

function show(id) {
  for (const part of document.querySelector("main").children) part.hidden = part.id !== id;
}

function scale(side, words) {
  const choices = words.map((word, i) => `<label><input type="radio" name="${side}" value="${i + 1}"><b>${i + 1}</b>${word}</label>`);
  return `<fieldset disabled><legend>${side} robot</legend>${choices.join("")}</fieldset>`;
}

function loadTrial() {
  const isSoundCheck = current().check === "sound";
  show("trial");
  player?.close();
  byId("player").replaceChildren();
  byId("progress").textContent = `Clip ${visit.rows.length + 1} of ${visit.order.length}`;
  byId("question").textContent = isSoundCheck ? QUESTIONS.sound : QUESTIONS.rating;
  byId("scales").innerHTML = ["Left", "Right"].map((side) => scale(side, WORDS.map((word) => (isSoundCheck ? "" : word)))).join("");
  byId("next").disabled = true;
  byId("hint").textContent = "Loading…";
  const script = Object.assign(document.createElement("script"), { src: `trials/${current().name}.js` });
  script.onload = () => script.remove();
  script.onerror = () => (byId("hint").textContent = "This clip could not be loaded. Reload the page to carry on.");
  document.head.append(script);
}

/** Called by each trial's script. */
function showScene(scene) {
  if (current().left === "b") scene.tracks.reverse();
  scene.tracks.forEach((track, i) => (track.label = i ? "Right" : "Left"));
  const element = byId("player").appendChild(document.createElement("div"));
  // Stays up if the next line throws.
  byId("hint").textContent = "This survey needs a browser with WebGL 2.";
  player = new CoSpeechViewer.Player(element, scene, { curves: false, scrub: false, view: "front" });
  player.stage.orbit.enabled = false;
  shownMs = performance.now();
  byId("hint").textContent = "Press Play, and watch to the end.";
  element.addEventListener("timeupdate", showInstruction);
  element.addEventListener("ended", () => {
    for (const fieldset of document.querySelectorAll("fieldset")) fieldset.disabled = false;
    byId("hint").textContent = "Choose an answer for each robot.";
  });
}

function showInstruction() {
  const { check, expected } = current(), share = player.seconds / player.recording.durationS;
  byId("instruction").hidden = !(check === "attention" && share >= INSTRUCTION_SHARE[0] && share < INSTRUCTION_SHARE[1]);
  byId("instruction").textContent = `Attention check: choose ${expected} for both robots.`;
}

function finish() {
  const text = [COLUMNS, ...visit.rows].map((row) => row.join(",") + "\n").join("");
  player?.close();
  show("thanks");
  byId("contact").textContent = PLAN.contact || "the person who invited you";
  byId("code").textContent = visit.participant;
  byId("answers").value = text;
  byId("download").href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  byId("download").download = `answers-${visit.participant}.csv`;
}

function advance() {
  withStorage((storage) => storage.setItem(storageName, JSON.stringify(visit)));
  byId("instruction").hidden = true;
  if (current()) loadTrial();
  else finish();
}

const chosen = () => ["Left", "Right"].map((side) => byId("trial").elements[side].value);
byId("trial").onchange = () => (byId("next").disabled = !chosen().every(Boolean));
byId("trial").onsubmit = (event) => {
  event.preventDefault();
  const seconds = Math.round((performance.now() - shownMs) / 1000);
  visit.rows.push([PLAN.survey, visit.participant, visit.rows.length + 1, current().name, current().left, ...chosen(), seconds]);
  advance();
};
byId("again").onclick = () => {
  if (!confirm("Have these answers been saved? They will be erased from this browser.")) return;
  withStorage((storage) => storage.removeItem(storageName));
  location.reload();
};
byId("begin").onclick = advance;
byId("count").textContent = visit.order.length;
if (visit.rows.length) advance();
else show("welcome");
