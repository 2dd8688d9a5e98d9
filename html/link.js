// Keeps the page connected to the CoSpeech service, whatever drops in between. ES5, for Chrome 44.
//
// `listener.down(stage)` is told "connecting" while there is no robot, and "reviving" while there is a robot
// but no service. `listener.up(service, snapshot)` gets the status, settings and models several times a second.
function keepLinked(listener) {
  "use strict";

  var BRIDGE_URL = "/libs/qimessaging/2/qimessaging.js";
  var POLL_MS = 125, POLLS_PER_REFRESH = 8, RETRY_MS = 1000;
  // The bridge has no timeouts of its own.
  var ANSWER_MS = 6000;
  // The first wait lets a restart or an upgrade finish; later ones grow, in case the service cannot start.
  var FIRST_REVIVAL_MS = 3000, LAST_REVIVAL_MS = 60000;

  var session = null, connectTimer = null, revivalWaitMs = FIRST_REVIVAL_MS, refreshDue = true;
  var TIMED_OUT = {};

  function inTime(promise) {
    return new Promise(function (resolve, reject) {
      var timer = setTimeout(function () { reject(TIMED_OUT); }, ANSWER_MS);
      promise.then(function (value) { clearTimeout(timer); resolve(value); }, reject);
    });
  }

  function connectAfter(delayMs) {
    clearTimeout(connectTimer);
    connectTimer = setTimeout(connect, delayMs);
  }

  function loadBridge() {
    var script = document.createElement("script");
    script.src = BRIDGE_URL;
    script.onload = script.onerror = function () {
      document.head.removeChild(script);
      if (!session) connectAfter(window.QiSession ? 0 : RETRY_MS);
    };
    document.head.appendChild(script);
  }

  function connect() {
    var mine = null;
    connectAfter(ANSWER_MS);
    if (!window.QiSession) return loadBridge();
    // A QiSession may connect late, or again by itself. The first to be ready is used.
    new QiSession(function (connected) {
      if (session) return;
      clearTimeout(connectTimer);
      session = mine = { qi: connected, missingSinceMs: null };
      findService(mine);
    }, function () {
      drop(mine);
    });
  }

  function drop(lost) {
    if (lost !== session) return;
    session = null;
    listener.down("connecting");
    connectAfter(RETRY_MS);
  }

  function findService(own) {
    if (own !== session) return;
    inTime(own.qi.service("CoSpeech")).then(function (service) {
      refreshDue = true;
      poll(own, service, {}, 0);
    }, function (error) {
      if (error === TIMED_OUT) drop(own);
      else missService(own);
    });
  }

  function missService(own) {
    if (own !== session) return;
    listener.down("reviving");
    own.missingSinceMs = own.missingSinceMs || Date.now();
    if (Date.now() - own.missingSinceMs >= revivalWaitMs) {
      own.missingSinceMs = Date.now();
      revivalWaitMs = Math.min(2 * revivalWaitMs, LAST_REVIVAL_MS);
      revive(own);
    }
    setTimeout(function () { findService(own); }, RETRY_MS);
  }

  // NAOqi 2.5 leaves a crashed service down. Choregraphe installs the package under another uuid.
  function revive(own) {
    var folder = /\/apps\/([^\/]+)\//.exec(location.pathname);
    var name = (folder ? decodeURIComponent(folder[1]) : "cospeech") + ".cospeech";
    own.qi.service("ALServiceManager").then(function (manager) {
      return manager.isServiceRunning(name).then(function (running) {
        return running || manager.start(name);
      });
    }).then(null, listener.failed);
  }

  function poll(own, service, snapshot, count) {
    if (own !== session) return;
    var calls = [service.status()];
    if (refreshDue || count % POLLS_PER_REFRESH === 0) calls.push(service.getSettings(), service.listModels());
    refreshDue = false;
    inTime(Promise.all(calls)).then(function (answers) {
      if (own !== session) return;
      var next = { status: answers[0], settings: answers[1] || snapshot.settings, models: answers[2] || snapshot.models };
      own.missingSinceMs = null;
      revivalWaitMs = FIRST_REVIVAL_MS;
      setTimeout(function () { poll(own, service, next, count + 1); }, POLL_MS);
      listener.up(service, next);
    }, function () {
      missService(own);
    });
  }

  connect();
  return { refresh: function () { refreshDue = true; } };
}
