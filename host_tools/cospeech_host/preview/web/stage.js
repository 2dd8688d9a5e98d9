// Figures side by side on a canvas, seen through one camera that the user can orbit.
(function (viewer) {
  "use strict";

  const BACKDROPS = ["#33445a", "#2d3d52"];
  const VIEWS = {
    angled: { azimuth: 0.38, elevation: 0.1, height: 0.88, distance: 2.15 },
    front: { azimuth: 0, elevation: 0.05, height: 0.88, distance: 2.15 },
    side: { azimuth: Math.PI / 2, elevation: 0.05, height: 0.88, distance: 2.15 },
    whole: { azimuth: 0.38, elevation: 0.15, height: 0.64, distance: 3.3 },
  };
  const FIELD_OF_VIEW_DEG = 25, NARROWEST_PANEL = 0.9;

  // Browsers allow a page few WebGL contexts, so every stage draws through this one and copies the result.
  let studio;

  function openStudio() {
    const renderer = new THREE.WebGLRenderer({ antialias: true });
    const figures = { robot: new viewer.Pepper(), person: new viewer.Person() };
    renderer.setScissorTest(true);
    return { renderer, figures, scene: new THREE.Scene().add(figures.robot.root, figures.person.root) };
  }

  class Stage {
    /** Options: `view`, a key of `viewer.VIEWS`; `zoom`, whether the wheel zooms instead of scrolling the page. */
    constructor(canvas, { view = "angled", zoom = true } = {}) {
      studio ??= openStudio();
      this.canvas = canvas;
      this.pen = canvas.getContext("2d", { alpha: false });
      this.panels = [];
      this.camera = new THREE.PerspectiveCamera(FIELD_OF_VIEW_DEG, 1, 0.4, 12);
      this.camera.up.set(0, 0, 1);
      this.orbit = new THREE.OrbitControls(this.camera, canvas);
      Object.assign(this.orbit, { enableZoom: zoom, enablePan: zoom, minDistance: 0.9, maxDistance: 6 });
      this.look(view);
      this.orbit.addEventListener("change", () => this.draw(this.panels));
    }

    look(view) {
      const { azimuth, elevation, height, distance } = VIEWS[view];
      this.orbit.target.set(0.04, 0, height);
      this.camera.position.set(Math.cos(azimuth), Math.sin(azimuth), Math.tan(elevation));
      this.camera.position.setLength(distance).add(this.orbit.target);
      this.orbit.update();
    }

    /** Match the canvas's pixels to its size on the page, now and whenever that changes. */
    fit() {
      new ResizeObserver(() => {
        this.canvas.width = Math.max(1, Math.round(this.canvas.clientWidth * devicePixelRatio));
        this.canvas.height = Math.max(1, Math.round(this.canvas.clientHeight * devicePixelRatio));
        this.draw(this.panels);
      }).observe(this.canvas);
      return this;
    }

    /** A panel is {angles} for Pepper or {points} for a person, with an optional label and colour. */
    draw(panels) {
      this.panels = panels;
      if (!panels.length) return;
      const { renderer } = studio, { width, height } = this.canvas;
      const panelWidth = width / panels.length;
      if (renderer.domElement.width !== width || renderer.domElement.height !== height) {
        renderer.setSize(width, height, false);
      }
      this.camera.aspect = panelWidth / height;
      this.camera.zoom = Math.min(1, this.camera.aspect / NARROWEST_PANEL);
      this.camera.updateProjectionMatrix();
      panels.forEach((panel, i) => {
        const box = [Math.floor(i * panelWidth), 0, Math.ceil(panelWidth), height];
        renderer.setViewport(...box);
        renderer.setScissor(...box);
        renderer.setClearColor(BACKDROPS[i % 2]);
        this.#render(panel);
      });
      this.pen.drawImage(renderer.domElement, 0, 0);
      panels.forEach((panel, i) => this.#caption(panel, i * panelWidth, panelWidth));
    }

    #render({ angles, points }) {
      const { robot, person } = studio.figures;
      robot.root.visible = !points;
      person.root.visible = Boolean(points);
      if (points) person.pose(points);
      else robot.pose(angles);
      studio.renderer.render(studio.scene, this.camera);
    }

    #caption({ label, colour = "#ffffff" }, left, width) {
      if (!label) return;
      const size = Math.max(12, Math.round(this.canvas.height / 26));
      Object.assign(this.pen, { font: `600 ${size}px sans-serif`, fillStyle: colour, textBaseline: "top" });
      this.pen.fillText(label, left + 0.7 * size, 0.6 * size, width - 1.4 * size);
    }
  }

  Object.assign(viewer, { Stage, VIEWS });
})(window.CoSpeechViewer);
