// The controls. They show what the service reports, never what was last pressed. ES5, for Chrome 44.
(function () {
  "use strict";

  var METER_FLOOR_DBFS = -70, METER_TOP_DBFS = -10, NOTICE_MS = 8000;
  var DOWN = {
    connecting: ["Connecting", "No connection to the robot. This page keeps trying."],
    reviving: ["Restarting", "The gesture service is not answering. This page is bringing it back."]
  };
  var RUNNING = { listen: "Listening", loudspeaker: "Following the robot", say: "Speaking", play: "Playing a file" };
  var STATES = { running: "Running", stopping: "Stopping", stopped: "Stopped" };

  var service = null, latest = null, shownModels = null, saying = null, notice = { text: "", untilMs: 0 };
  var steps = Promise.resolve();

  function byId(id) { return document.getElementById(id); }

  function each(selector, action) { Array.prototype.forEach.call(document.querySelectorAll(selector), action); }

  // Rewriting unchanged text would reset its scrolling and cost the slow tablet a layout.
  function setText(element, text) {
    if (element.textContent !== text) element.textContent = text;
  }

  function showNotices(warnings) {
    setText(byId("notice"), (Date.now() < notice.untilMs ? [notice.text] : []).concat(warnings).join("\n"));
  }

  function showFailure(error) {
    notice = { text: String(error), untilMs: Date.now() + NOTICE_MS };
    showNotices([]);
  }

  function send(call) {
    notice.untilMs = 0;
    return call.then(link.refresh, showFailure);
  }

  function showDown(stage) {
    service = saying = null;
    steps = Promise.resolve();
    document.body.setAttribute("data-link", stage);
    document.body.removeAttribute("data-state");
    setText(byId("state"), DOWN[stage][0]);
    setText(byId("reason"), DOWN[stage][1]);
    byId("level").style.width = "0";
    each("button", function (button) { button.disabled = true; });
    showNotices([]);
  }

  function showStatus(status) {
    var running = status.state === "running";
    var level = (status.level_dbfs - METER_FLOOR_DBFS) / (METER_TOP_DBFS - METER_FLOOR_DBFS);
    document.body.setAttribute("data-state", status.state);
    setText(byId("state"), (running && RUNNING[status.source]) || STATES[status.state]);
    setText(byId("reason"), status.reason || (running ? "Gesturing." : ""));
    byId("level").style.width = (running ? 100 * Math.max(0, Math.min(1, level)) : 0) + "%";
    byId("level").className = status.speaking ? "speaking" : "";
    showNotices(status.warnings);
  }

  function showModels(names, chosen) {
    var row = byId("models");
    if (JSON.stringify([names, chosen]) === shownModels) return;
    shownModels = JSON.stringify([names, chosen]);
    row.textContent = "";
    names.forEach(function (name) {
      var button = row.appendChild(document.createElement("button"));
      button.setAttribute("data-setting", "model");
      button.value = button.textContent = name;
    });
    var current = row.children[names.indexOf(chosen)];
    if (current) row.scrollLeft = current.offsetLeft - row.offsetLeft - (row.clientWidth - current.offsetWidth) / 2;
  }

  function showSettings(settings) {
    each("[data-setting]", function (button) {
      button.setAttribute("aria-pressed", settings[button.dataset.setting] === button.value);
    });
    each("[data-toggle]", function (button) {
      button.hidden = !(button.dataset.toggle in settings);
      button.setAttribute("aria-pressed", Boolean(settings[button.dataset.toggle]));
    });
    each(".stepper", function (row) {
      setText(row.querySelector("output"), Math.round(100 * settings[row.id]) + "%");
    });
  }

  /** The value that a + or - button leads to. */
  function stepped(button, settings) {
    var row = button.parentNode, value = Math.round(100 * (settings[row.id] + Number(button.dataset.step))) / 100;
    return Math.max(Number(row.dataset.min), Math.min(Number(row.dataset.max), value));
  }

  function isUsable(button) {
    if (button.dataset.step) return stepped(button, latest.settings) !== latest.settings[button.parentNode.id];
    return button.id !== "say" || !saying;
  }

  function showUp(connected, snapshot) {
    service = connected;
    latest = snapshot;
    document.body.setAttribute("data-link", "ready");
    showStatus(snapshot.status);
    showModels(snapshot.models, snapshot.settings.model);
    showSettings(snapshot.settings);
    each("button", function (button) { button.disabled = !isUsable(button); });
  }

  // Quick taps wait their turn and start from the service's own value, so that each one counts.
  function changeSetting(name, valueFrom) {
    var own = service;
    steps = steps.then(function () {
      return send(own.getSettings().then(function (settings) { return own.setSetting(name, valueFrom(settings)); }));
    });
  }

  byId("settings").onclick = function (event) {
    var button = event.target, data = button.dataset;
    if (!service) return;
    if (data.setting) changeSetting(data.setting, function () { return button.value; });
    if (data.toggle) changeSetting(data.toggle, function (settings) { return !settings[data.toggle]; });
    if (data.step) changeSetting(button.parentNode.id, function (settings) { return stepped(button, settings); });
  };

  byId("start").onclick = function () { send(service.start()); };
  byId("stop").onclick = function () { send(service.stop()); };

  byId("speech").onsubmit = function (event) {
    var text = byId("text").value.trim();
    event.preventDefault();
    if (!text) return byId("text").focus();
    if (!service || saying) return;
    byId("text").blur(); // Puts the keyboard away, which covers Stop.
    var mine = saying = send(service.say(text)).then(function () {
      if (saying === mine) saying = null;
    });
  };

  var link = keepLinked({ up: showUp, down: showDown, failed: showFailure });
})();
