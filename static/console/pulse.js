// Asks the daemon how things stand, every two seconds while the tab is in view.

/** @import {Settings, Stats} from "./types.js" */
import { coversSite, get } from "./api.js";
import { messageOf } from "./controls.js";

const intervalMS = 2000;

/** How far back the chart goes. */
export const historyMS = 5 * 60000;

/** It fires "beat" after every try. */
export const pulse = Object.assign(new EventTarget(), {
  /** The oldest first. @type {Stats[]} */
  history: [],
  /** They stay empty for those who may not read them. @type {Settings} */
  settings: {},
  /** Why the last try failed, if it did. */
  trouble: "",
});

let beats = 0;

/** Asks at once, as after a decision. */
export async function beat() {
  const turn = ++beats;
  try {
    const [stats, settings] = await Promise.all([get("stats"), coversSite() ? get("settings") : {}]);
    if (turn !== beats) return;
    const history = [...pulse.history.filter(({ time }) => Date.parse(stats.time) - Date.parse(time) < historyMS), stats];
    Object.assign(pulse, { history, settings, trouble: "" });
  } catch (error) {
    pulse.trouble = messageOf(error);
  }
  pulse.dispatchEvent(new Event("beat"));
}

/** @param {AbortSignal} signal */
export async function keepBeating(signal) {
  while (!signal.aborted) {
    if (!document.hidden) await beat();
    await new Promise((resume) => setTimeout(resume, intervalMS));
  }
}

/**
 * Does something after each beat, but never twice at once. The next beat makes up for a failure.
 * @param {() => unknown} work
 * @param {AbortSignal} signal
 */
export function onBeat(work, signal) {
  let working = false;
  pulse.addEventListener("beat", async () => {
    if (working || pulse.trouble) return;
    working = true;
    await Promise.resolve(work()).catch(() => {});
    working = false;
  }, { signal });
}
