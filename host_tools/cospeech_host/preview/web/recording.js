// Reads the data that scene.py packs.
(function (viewer) {
  "use strict";

  const COLOURS = ["#6fd3ff", "#ffd166", "#8ce99a", "#ff9ecb", "#c5b3ff", "#ffa07a", "#63e6be", "#dee2e6"];
  const UNKNOWN = -32768;

  function bytesOf(base64) {
    const text = atob(base64), bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return bytes;
  }

  /** Rows of numbers at a steady rate. */
  class Series {
    constructor({ values, width, rate_hz, step }) {
      Object.assign(this, { values: new Int16Array(bytesOf(values).buffer), width, rateHz: rate_hz, step });
      this.frames = this.values.length / width;
    }

    value(frame, column) {
      const stored = this.values[Math.min(frame, this.frames - 1) * this.width + column];
      return stored === UNKNOWN ? NaN : stored * this.step;
    }

    /** Interpolated between frames; the last frame holds. */
    at(seconds, column) {
      const position = Math.max(0, seconds) * this.rateHz, frame = Math.floor(position);
      const before = this.value(frame, column);
      return position === frame ? before : before + (position - frame) * (this.value(frame + 1, column) - before);
    }
  }

  class Recording {
    constructor(scene) {
      this.durationS = scene.duration_s;
      this.tracks = scene.tracks.map((track, i) => ({
        ...track, series: new Series(track.series), colour: COLOURS[i % COLOURS.length],
      }));
      this.loudness = scene.loudness && new Series(scene.loudness);
      this.soundUrl = scene.mp3 && URL.createObjectURL(new Blob([bytesOf(scene.mp3)], { type: "audio/mpeg" }));
    }

    /** What `Stage.draw` needs to show one moment. */
    panelsAt(seconds) {
      return this.tracks.map(({ label, colour, kind, joints, series }) => {
        const byJoint = (read) => Object.fromEntries(joints.map((name, i) => [name, read(i)]));
        return kind === "person"
          ? { label, colour, points: byJoint((i) => [0, 1, 2].map((axis) => series.at(seconds, 3 * i + axis))) }
          : { label, colour, angles: byJoint((i) => series.at(seconds, i)) };
      });
    }
  }

  viewer.Recording = Recording;
})(window.CoSpeechViewer);
