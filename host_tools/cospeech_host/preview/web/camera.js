// Draws frames of a recording off screen, for clips and contact sheets.
(function (viewer) {
  "use strict";

  function blankCanvas(width, height) {
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d", { alpha: false, willReadFrequently: true });
    return canvas;
  }

  const encoded = (canvas, type) => canvas.toDataURL(type, 0.95).split(",")[1];

  viewer.Camera = class {
    constructor(scene, view, panelWidth, height) {
      this.recording = new viewer.Recording(scene);
      this.stage = new viewer.Stage(blankCanvas(panelWidth * scene.tracks.length, height), { view });
    }

    /** One base64 image for each time. */
    frames(times, type) {
      return times.map((seconds) => {
        this.stage.draw(this.recording.panelsAt(seconds));
        return encoded(this.stage.canvas, type);
      });
    }

    /** A base64 PNG in which time runs along the rows, with each figure under the one before. */
    sheet(times, columns, startS) {
      const { canvas } = this.stage, { tracks, loudness } = this.recording, gap = 6;
      const width = canvas.width / tracks.length, bandHeight = canvas.height * tracks.length + gap;
      const sheet = blankCanvas(width * columns, bandHeight * Math.ceil(times.length / columns) - gap);
      const pen = Object.assign(sheet.getContext("2d"), { font: "12px sans-serif", textAlign: "right" });
      times.forEach((seconds, i) => {
        const left = (i % columns) * width, top = Math.floor(i / columns) * bandHeight;
        this.stage.draw(this.recording.panelsAt(seconds).map((panel) => (left ? { ...panel, label: "" } : panel)));
        tracks.forEach((_, row) => {
          pen.drawImage(canvas, row * width, 0, width, canvas.height, left, top + row * canvas.height, width, canvas.height);
        });
        const bottom = top + bandHeight - gap;
        pen.fillStyle = "#ffffff";
        pen.fillText(`${(startS + seconds).toFixed(2)} s`, left + width - 4, bottom - 8);
        pen.fillStyle = "#8ce99a";
        if (loudness) pen.fillRect(left, bottom - 4, width * loudness.at(seconds, 0), 4);
      });
      return encoded(sheet, "image/png");
    }
  };
})(window.CoSpeechViewer);
