"use strict";

// Plays a noise that travels along the angles of `path`. `onMove` is told its angle each frame, and null at the end.
function flyoverAlong(path, sampleRate, onMove) {
  const TRAVEL = 3, REST = 0.4, FADE = 0.05; // seconds; it rests at each end of the path
  const DURATION = TRAVEL + 2 * REST;
  const NOISE_PEAK = 0.1; // the loudest response then gives −25 dB of full scale
  const length = Math.round(DURATION * sampleRate);
  const timeOf = (angle) => REST + (TRAVEL * (angle - path[0])) / (path.at(-1) - path[0]);
  const angleAt = (time) => path[0] + (path.at(-1) - path[0]) * Math.min(Math.max((time - REST) / TRAVEL, 0), 1);

  function bufferOf(samples) {
    const buffer = new AudioBuffer({ length: samples.length, sampleRate });
    buffer.getChannelData(0).set(samples);
    return buffer;
  }

  // The same noise for every shape, so that only the ear differs.
  const noise = new Float32Array(length).map(() => NOISE_PEAK * (2 * Math.random() - 1));

  // `responses` holds one for each angle, end to end. Each is faded in and out between its neighbours' times.
  function render(responses) {
    const offline = new OfflineAudioContext(1, length, sampleRate);
    const source = new AudioBufferSourceNode(offline, { buffer: bufferOf(noise) });
    const taps = responses.length / path.length;
    const times = [0, ...path.map(timeOf), DURATION];
    path.forEach((_, index) => {
      const buffer = bufferOf(responses.subarray(index * taps, (index + 1) * taps));
      const ear = new ConvolverNode(offline, { buffer, disableNormalization: true });
      const fader = new GainNode(offline, { gain: 0 });
      const [before, own, after] = times.slice(index, index + 3);
      fader.gain
        .setValueAtTime(0, before)
        .linearRampToValueAtTime(1, index === 0 ? FADE : own)
        .linearRampToValueAtTime(1, index === path.length - 1 ? after - FADE : own)
        .linearRampToValueAtTime(0, after);
      source.connect(ear).connect(fader).connect(offline.destination);
    });
    source.start();
    return offline.startRendering();
  }

  let context, playing, frame;

  function stop() {
    if (!playing) return;
    // A quick fade, since a cut would click.
    playing.gain.setTargetAtTime(0, context.currentTime, FADE / 5);
    playing = null;
    cancelAnimationFrame(frame);
    onMove(null);
  }

  // Rendered before it is played, so that redrawing the page cannot make it stutter.
  async function play(responses) {
    stop();
    context ??= new AudioContext({ sampleRate });
    context.resume();
    const output = (playing = new GainNode(context));
    onMove(path[0]);
    const source = new AudioBufferSourceNode(context, { buffer: await render(responses) });
    if (playing !== output) return;
    source.connect(output).connect(context.destination);
    source.onended = () => playing === output && stop();
    const start = context.currentTime;
    source.start();
    (function follow() {
      onMove(angleAt(context.currentTime - start));
      frame = requestAnimationFrame(follow);
    })();
  }

  return { play, stop };
}
