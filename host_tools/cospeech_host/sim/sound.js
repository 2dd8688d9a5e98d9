// Sound between the browser and the virtual Pepper, which takes and gives base64 of 16 kHz int16.
"use strict";

const RATE_HZ = 16000, MAX_AUDIO_S = 600, MAX_FILE_BYTES = 250e6;

async function encodeForRobot(blob) {
  const tooLong = new Error(`The simulator plays up to ${MAX_AUDIO_S / 60} minutes at a time.`);
  if (blob.size > MAX_FILE_BYTES) throw tooLong;
  const decoded = await new OfflineAudioContext(1, 1, RATE_HZ).decodeAudioData(await blob.arrayBuffer());
  if (decoded.duration > MAX_AUDIO_S) throw tooLong;
  const mixdown = new OfflineAudioContext(1, decoded.length, RATE_HZ);
  const source = new AudioBufferSourceNode(mixdown, { buffer: decoded });
  source.connect(mixdown.destination);
  source.start();
  const mono = (await mixdown.startRendering()).getChannelData(0);
  const pcm = Int16Array.from(mono, (sample) => 32767 * Math.max(-1, Math.min(1, sample)));
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1]);
    reader.readAsDataURL(new Blob([pcm]));
  });
}

/** Lets the user hear what is played in the room and on the robot's loudspeakers. */
class Earpiece {
  #context = new AudioContext();
  #volume = new GainNode(this.#context);
  #sources = new Map();

  constructor() {
    this.#volume.connect(this.#context.destination);
  }

  set audible(on) {
    this.#volume.gain.value = Number(on);
  }

  /** `startedAtMs` is on the page's clock: the time that the sound took to fetch is skipped. */
  play(number, base64, startedAtMs) {
    const pcm = new Int16Array(Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer);
    const buffer = new AudioBuffer({ length: pcm.length, sampleRate: RATE_HZ });
    buffer.copyToChannel(Float32Array.from(pcm, (sample) => sample / 32768), 0);
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#volume);
    source.onended = () => this.#sources.delete(number);
    this.#sources.set(number, source);
    this.#context.resume();
    source.start(0, (performance.now() - startedAtMs) / 1000);
  }

  stop(number) {
    this.#sources.get(number)?.stop();
  }
}
