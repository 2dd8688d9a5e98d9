// A stage with play, scrub and joint curves. The sound, where there is one, is the clock.
(function (viewer) {
  "use strict";

  const FRAME_S = 0.02;
  const arm = (side) => ["ShoulderPitch", "ShoulderRoll", "ElbowYaw", "ElbowRoll", "WristYaw", "Hand"].map((joint) => side + joint);
  const CURVES = {
    "Main joints": ["HeadYaw", "HeadPitch", "LShoulderPitch", "LElbowRoll", "RShoulderPitch", "RElbowRoll"],
    "Head and hip": ["HeadYaw", "HeadPitch", "HipRoll"],
    "Left arm": arm("L"),
    "Right arm": arm("R"),
    "All joints": ["HeadYaw", "HeadPitch", ...arm("L"), ...arm("R"), "HipRoll"],
    "Sound only": [],
  };
  const options = (names) => names.map((name) => `<option>${name}</option>`).join("");
  const MARKUP = `
    <canvas class="stage" role="img" aria-label="The motion in 3D. Drag to orbit."></canvas>
    <div class="controls">
      <button class="play" type="button">Play</button>
      <input class="scrub" type="range" min="0" step="any" value="0" aria-label="Time">
      <output class="clock"></output>
      <select class="speed" aria-label="Speed">${options(["1×", "0.5×", "0.25×"])}</select>
      <select class="view" aria-label="View">${options(Object.keys(viewer.VIEWS))}</select>
      <select class="joints" aria-label="Curves">${options(Object.keys(CURVES))}</select>
    </div>
    <canvas class="curves" role="img" aria-label="Joint angles over time"></canvas>`;

  const clockText = (seconds) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(2).padStart(5, "0")}`;
  let playingNow = null;

  /** Fills `element`, which gets "timeupdate" and "ended" events. Options: Stage's; `curves`; `scrub` (false leaves only Play). */
  class Player {
    constructor(element, scene, { curves = true, scrub = true, view = "angled", zoom = false } = {}) {
      element.classList.add("cospeech-player");
      element.classList.toggle("no-curves", !curves);
      element.classList.toggle("no-scrub", !scrub);
      element.innerHTML = MARKUP;
      element.player = this;
      Object.assign(this, { element, recording: new viewer.Recording(scene), seconds: 0, speed: 1, request: 0 });
      this.sound = this.recording.soundUrl ? new Audio(this.recording.soundUrl) : null;
      this.stage = new viewer.Stage(this.part("stage"), { view, zoom }).fit();
      this.curves = new viewer.Curves(this.part("curves"), this.recording);
      this.curves.show(CURVES["Main joints"]);
      this.part("scrub").max = this.recording.durationS;
      this.part("view").value = view;
      this.part("scrub").disabled = !scrub;
      this.#listen(scrub);
      this.#draw();
    }

    part(name) {
      return this.element.querySelector(`.${name}`);
    }

    get playing() {
      return playingNow === this;
    }

    play() {
      playingNow?.pause();
      playingNow = this;
      this.seek(this.seconds < this.recording.durationS ? this.seconds : 0);
      this.part("play").textContent = "Pause";
      this.request = requestAnimationFrame(() => this.#tick());
    }

    pause() {
      if (this.playing) playingNow = null;
      cancelAnimationFrame(this.request);
      this.sound?.pause();
      this.part("play").textContent = "Play";
    }

    toggle() {
      if (this.playing) this.pause();
      else this.play();
    }

    seek(seconds) {
      this.seconds = Math.max(0, Math.min(seconds, this.recording.durationS));
      this.tickedMs = performance.now();
      if (this.sound) {
        this.sound.currentTime = this.seconds;
        // Playing a sound from its end would rewind it. A pause that overtakes play() rejects it.
        if (this.playing && !(this.seconds >= this.sound.duration)) this.sound.play().catch(() => {});
      }
      this.#draw();
    }

    /** Stop, and release the sound. */
    close() {
      this.pause();
      if (this.sound) URL.revokeObjectURL(this.recording.soundUrl);
    }

    #tick() {
      const nowMs = performance.now(), { sound, recording } = this;
      const sounding = sound && !sound.paused && !sound.error;
      const seconds = sounding ? sound.currentTime : this.seconds + (this.speed * (nowMs - this.tickedMs)) / 1000;
      Object.assign(this, { seconds: Math.min(seconds, recording.durationS), tickedMs: nowMs });
      this.#draw();
      if (seconds < recording.durationS) {
        this.request = requestAnimationFrame(() => this.#tick());
      } else {
        this.pause();
        this.element.dispatchEvent(new Event("ended"));
      }
    }

    #draw() {
      this.stage.draw(this.recording.panelsAt(this.seconds));
      this.curves.draw(this.seconds);
      this.part("scrub").value = this.seconds;
      this.part("clock").value = `${clockText(this.seconds)} / ${clockText(this.recording.durationS)}`;
      this.element.dispatchEvent(new Event("timeupdate"));
    }

    #listen(scrub) {
      this.part("play").onclick = () => this.toggle();
      if (!scrub) return;
      this.part("scrub").oninput = ({ target }) => this.seek(target.valueAsNumber);
      this.part("curves").onclick = ({ offsetX }) => this.seek(this.curves.timeAt(offsetX));
      this.part("view").onchange = ({ target }) => this.stage.look(target.value);
      this.part("speed").onchange = ({ target }) => {
        this.speed = parseFloat(target.value);
        if (this.sound) this.sound.playbackRate = this.speed;
      };
      this.part("joints").onchange = ({ target }) => {
        this.curves.show(CURVES[target.value]);
        this.#draw();
      };
      this.element.tabIndex = 0;
      this.element.onkeydown = (event) => this.#press(event);
      new ResizeObserver(() => this.curves.draw(this.seconds)).observe(this.element);
    }

    #press(event) {
      const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (event.target.matches("select")) return;
      if (direction) this.seek(this.seconds + direction * (event.shiftKey ? 1 : FRAME_S));
      else if (event.key === " " && !event.target.matches("button")) this.toggle();
      else return;
      event.preventDefault();
    }
  }

  /** Start the player whose scene and options lie, as JSON, in a script inside `element`. */
  function mount(element) {
    const { scene, options } = JSON.parse(element.querySelector("script").textContent);
    try {
      new Player(element, scene, options);
    } catch (error) {
      element.textContent = `The 3D view needs a browser with WebGL 2 (${error.message})`;
      throw error;
    }
  }

  Object.assign(viewer, { Player, mount });
})(window.CoSpeechViewer);
