// Joint angles and loudness around the present moment.
(function (viewer) {
  "use strict";

  const WINDOW_S = 10, ROW_PX = 40, AXIS_PX = 18, GUTTER_PX = 190;
  // Without a floor, a joint that only trembles would fill its row and look lively.
  const SMALLEST_SPAN_RAD = 0.5;

  function jointRow(name, robots) {
    const lines = robots.map(({ series, joints, colour }) => ({ series, colour, column: joints.indexOf(name) }));
    let low = Infinity, high = -Infinity;
    for (const { series, column } of lines) {
      for (let frame = 0; frame < series.frames; frame++) {
        const angle = series.value(frame, column);
        low = Math.min(low, angle);
        high = Math.max(high, angle);
      }
    }
    const format = name.endsWith("Hand") ? (value) => value.toFixed(2) : (rad) => `${Math.round((rad * 180) / Math.PI)}°`;
    const span = Math.max(high - low, SMALLEST_SPAN_RAD);
    return { name, lines, low: (low + high - span) / 2, span, range: `${format(low)} to ${format(high)}` };
  }

  class Curves {
    constructor(canvas, recording) {
      Object.assign(this, { canvas, recording, rows: [], fromS: 0, windowS: Math.min(WINDOW_S, recording.durationS) });
    }

    show(jointNames) {
      const { tracks, loudness } = this.recording;
      const robots = tracks.filter((track) => track.kind === "robot");
      this.rows = robots.length ? jointNames.map((name) => jointRow(name, robots)) : [];
      if (loudness) {
        this.rows.unshift({ name: "Sound", range: "", low: 0, span: 1, lines: [{ series: loudness, column: 0, colour: "#aab7c8" }] });
      }
      this.canvas.style.height = `${this.rows.length * ROW_PX + AXIS_PX}px`;
    }

    timeAt(x) {
      return this.fromS + (Math.max(0, x - GUTTER_PX) / (this.canvas.clientWidth - GUTTER_PX)) * this.windowS;
    }

    draw(seconds) {
      const { canvas, windowS } = this, { clientWidth: width, clientHeight: height } = canvas;
      if (!width) return;
      Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
      const pen = canvas.getContext("2d");
      pen.scale(devicePixelRatio, devicePixelRatio);
      Object.assign(pen, { font: "12px sans-serif", textBaseline: "middle", lineWidth: 1.5 });
      this.fromS = Math.max(0, Math.min(seconds - windowS / 2, this.recording.durationS - windowS));
      const xOf = (time) => GUTTER_PX + ((time - this.fromS) / windowS) * (width - GUTTER_PX);
      for (let second = Math.ceil(this.fromS); second < this.fromS + windowS; second++) {
        pen.fillStyle = "#ffffff14";
        pen.fillRect(xOf(second), 0, 1, height);
        pen.fillStyle = "#aab7c8";
        pen.fillText(`${second} s`, xOf(second) + 4, height - AXIS_PX / 2);
      }
      this.rows.forEach((row, i) => this.#drawRow(pen, row, i * ROW_PX, xOf));
      pen.fillStyle = "#ffffff";
      pen.fillRect(xOf(seconds) - 1, 0, 2, height - AXIS_PX);
    }

    #drawRow(pen, { name, range, lines, low, span }, top, xOf) {
      pen.fillStyle = "#ffffff14";
      pen.fillRect(0, top + ROW_PX, this.canvas.clientWidth, 1);
      pen.fillStyle = "#e8eef6";
      pen.fillText(name, 8, top + ROW_PX / 2);
      pen.fillStyle = "#aab7c8";
      pen.fillText(range, GUTTER_PX - 8 - pen.measureText(range).width, top + ROW_PX / 2);
      for (const { series, column, colour } of lines) {
        const last = Math.min(series.frames - 1, (this.fromS + this.windowS) * series.rateHz);
        pen.beginPath();
        for (let frame = Math.ceil(this.fromS * series.rateHz); frame <= last; frame++) {
          pen.lineTo(xOf(frame / series.rateHz), top + ROW_PX - 3 - ((series.value(frame, column) - low) / span) * (ROW_PX - 6));
        }
        pen.strokeStyle = colour;
        pen.stroke();
      }
    }
  }

  viewer.Curves = Curves;
})(window.CoSpeechViewer);
