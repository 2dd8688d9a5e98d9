// Which trials one participant sees, in which order and on which sides.
"use strict";

function shuffled(items) {
  const rest = [...items];
  return items.map(() => rest.splice(Math.floor(Math.random() * rest.length), 1)[0]);
}

/** At most `count` trials, dealt from each condition in turn so that all get their share. */
function deal(trials, count) {
  const piles = {};
  for (const trial of shuffled(trials)) (piles[`${trial.speech} ${trial.condition}`] ??= []).push(trial);
  const ranked = shuffled(Object.values(piles)).flatMap((pile) => pile.map((trial, depth) => ({ trial, depth })));
  return ranked.sort((one, other) => one.depth - other.depth).slice(0, count).map(({ trial }) => trial);
}

/** The sound check, then the trials, with the attention checks spread among them. */
function drawOrder({ trials, trialsEach }, speech) {
  const rated = trials.filter((trial) => !trial.check), chosen = rated.filter((trial) => trial.speech === speech);
  const order = shuffled(deal(chosen.length ? chosen : rated, trialsEach)), count = order.length;
  const checks = shuffled(trials.filter((trial) => trial.check === "attention"));
  checks.forEach((check, i) => order.splice(i + 1 + Math.floor(((i + Math.random()) * count) / checks.length), 0, check));
  order.unshift(trials.find((trial) => trial.check === "sound"));
  return order.map((trial) => ({ ...trial, left: Math.random() < 0.5 ? "a" : "b" }));
}
