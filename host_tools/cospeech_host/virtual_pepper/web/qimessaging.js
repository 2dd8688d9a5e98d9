// A stand-in for the robot's qimessaging.js, version 2, with the same interface and wire protocol. ES5.
//
// Like the original, it has no call timeout, says nothing when the first connection fails, and after a drop
// tries ten times to connect again, calling `onConnected` each time that it does.
function QiSession(onConnected, onDisconnected, host) {
  "use strict";

  var ROOT = "://" + (host || location.host) + "/libs/qimessaging/2/socket.io/1/";
  var CONNECTED = "1::", HEARTBEAT = "2::", EVENT = "5:::";
  var FIRST_RETRY_MS = 500, RETRIES = 10;
  var session = this, socket = null, unsent = [], retries = RETRIES;
  var lastId = 0, pending = {}, listeners = {};

  function open() {
    var handshake = new XMLHttpRequest();
    handshake.open("GET", "http" + ROOT + "?t=" + Date.now());
    handshake.onloadend = function () {
      if (handshake.status !== 200) return retry();
      var opening = new WebSocket("ws" + ROOT + "websocket/" + handshake.responseText.split(":")[0]);
      opening.onmessage = function (message) { receive(opening, message.data); };
      opening.onclose = closed;
    };
    handshake.send();
  }

  function retry() {
    if (retries < RETRIES) setTimeout(open, FIRST_RETRY_MS * Math.pow(2, retries++));
  }

  function closed() {
    retry();
    if (!socket) return;
    socket = null;
    Object.keys(pending).forEach(function (id) { take(id).reject("Call " + id + " canceled: disconnected"); });
    if (onDisconnected) onDisconnected();
  }

  function receive(from, frame) {
    if (frame === HEARTBEAT) return from.send(HEARTBEAT);
    if (frame === CONNECTED) {
      socket = from;
      retries = 0;
      unsent.splice(0).forEach(send);
      return onConnected && onConnected(session);
    }
    var event = JSON.parse(frame.slice(EVENT.length)), id = event.args[0].idm, result = event.args[0].result;
    if (event.name === "error") take(id).reject(result);
    else if (event.name === "reply") take(id).resolve(result && result.metaobject ? proxy(result) : result);
    else if (listeners[result.link]) listeners[result.link].apply(null, result.data);
  }

  function take(id) {
    var call = pending[id];
    delete pending[id];
    return call;
  }

  function send(frame) {
    if (socket) socket.send(frame);
    else unsent.push(frame);
  }

  function call(object, member) {
    var params = { obj: object, member: member, args: Array.prototype.slice.call(arguments, 2) };
    return new Promise(function (resolve, reject) {
      pending[++lastId] = { resolve: resolve, reject: reject };
      send(EVENT + JSON.stringify({ name: "call", args: [{ idm: lastId, params: params }] }));
    });
  }

  function signal(object, name) {
    return {
      connect: function (listener) {
        return call(object, name, "connect").then(function (link) {
          listeners[link] = listener;
          return link;
        });
      },
      disconnect: function (link) {
        delete listeners[link];
        return call(object, name, "disconnect", link);
      }
    };
  }

  function proxy(description) {
    var object = description.pyobject, meta = description.metaobject, members = {};
    meta.methods.forEach(function (each) { members[each.name] = call.bind(null, object, each.name); });
    meta.signals.forEach(function (each) { members[each.name] = signal(object, each.name); });
    meta.properties.forEach(function (each) {
      members[each.name] = signal(object, each.name);
      members[each.name].value = call.bind(null, object, each.name, "value");
      members[each.name].setValue = call.bind(null, object, each.name, "setValue");
    });
    return members;
  }

  this.service = call.bind(null, "ServiceDirectory", "service");
  open();
}
