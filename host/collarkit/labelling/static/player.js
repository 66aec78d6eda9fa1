// The playhead, in the recording's time. The video drives it, or a timer where there is no video.

import { $, showProblem } from "./page.js";
import { askNumbers, STOPPED } from "./server.js";

const INTO_FRAME_MS = 1; // a seek to a frame's very start can show the frame before

export class Player {
  ms = 0;
  playing = false;
  speed = 1;
  duration_ms = 0; // of the media; 0 if there is none, or it cannot be played
  #frames_ms = [];
  #ticked_at = 0;
  #media = $("media");

  constructor({ recording, media }, sync) {
    Object.assign(this, { recording, sync });
    this.ready = media ? this.#load(media) : Promise.resolve();
  }

  async #load({ video, duration_ms, conversion }) {
    const media = this.#media;
    const giveUp = () => {
      this.duration_ms = 0;
      media.pause();
      if (media.error?.code === MediaError.MEDIA_ERR_NETWORK)
        return showProblem(new Error(STOPPED));
      media.hidden = true;
      document.body.classList.remove("no-video");
      $("conversion").textContent = conversion;
      $("unplayable").hidden = false;
    };
    media.addEventListener("error", giveUp);
    media.src = "media";
    await new Promise((resolve) => (media.onloadedmetadata = media.onerror = resolve));
    // A browser that lacks the picture's codec may play the sound alone, with no error.
    if (media.error || (video && !media.videoWidth)) return giveUp();
    media.hidden = !video;
    this.#frames_ms = await askNumbers("frames");
    const length_ms = Number.isFinite(media.duration) ? media.duration * 1000 : duration_ms;
    this.duration_ms = length_ms || (this.#frames_ms.at(-1) ?? 0);
    this.seek(Math.max(0, this.sync.toRecording(0)));
  }

  // The range of the recording's time that the media covers, or null if none can be played.
  get reach() {
    const [start_ms, end_ms] = [0, this.duration_ms].map(this.sync.toRecording);
    return this.duration_ms ? { start_ms, end_ms } : null;
  }

  // The range of time that the recording and the media cover together.
  get extent() {
    const ends = Object.values(this.reach ?? {});
    return [Math.min(0, ...ends), Math.max(this.recording.end_ms, ...ends)];
  }

  // Whether the playhead is within the media.
  get covered() {
    const media_ms = this.sync.toMedia(this.ms);
    return this.duration_ms > 0 && media_ms > -0.01 && media_ms < this.duration_ms;
  }

  seek(ms) {
    const [first, last] = this.extent;
    this.ms = Math.min(Math.max(ms, first), last);
    if (this.duration_ms) this.#media.currentTime = Math.max(0, this.sync.toMedia(this.ms)) / 1000;
    this.#drive();
  }

  // Changes the sync. The video stays on the same frame, so the playhead moves in the signal.
  resync(sync) {
    const ms = this.covered ? sync.toRecording(this.sync.toMedia(this.ms)) : this.ms;
    this.sync = sync;
    this.seek(ms);
  }

  play(playing) {
    this.tick();
    this.playing = playing;
    this.#drive();
  }

  setSpeed(speed) {
    this.tick();
    this.speed = this.#media.playbackRate = speed;
  }

  // Steps by one frame, or by one sample where there is no video.
  step(direction) {
    this.play(false);
    const now_ms = this.sync.toMedia(this.ms);
    const shown = this.#frames_ms.findLastIndex((frame_ms) => frame_ms <= now_ms + 0.01);
    const next_ms = this.covered ? this.#frames_ms[shown + direction] : undefined;
    if (next_ms === undefined) this.seek(this.ms + direction * this.recording.period_ms);
    else this.seek(this.sync.toRecording(next_ms + INTO_FRAME_MS));
  }

  // Brings the playhead up to date while playing.
  tick() {
    const media = this.#media;
    const passed_ms = performance.now() - this.#ticked_at;
    this.#ticked_at += passed_ms;
    if (!this.playing) return;
    if (!this.covered) {
      this.ms += passed_ms * this.speed;
      if (this.covered) this.seek(this.ms);
    } else {
      this.ms = this.sync.toRecording(
        media.ended ? this.duration_ms + 0.01 : media.currentTime * 1000,
      );
      // Stop at the video's end, so that a stroke does not go on labelling what cannot be seen.
      if (media.ended || !this.covered) this.playing = false;
    }
    if (this.ms >= this.extent[1]) Object.assign(this, { ms: this.extent[1], playing: false });
    this.#drive();
  }

  // Plays or pauses the media element to match, and dims it when the playhead is outside it.
  #drive() {
    const media = this.#media;
    media.classList.toggle("elsewhere", !this.covered);
    if (!(this.playing && this.covered)) media.pause();
    else if (media.paused && !media.ended) {
      media.play().catch((error) => error.name === "AbortError" || showProblem(error));
    }
  }
}
