// Tells a player of their turn by a sound and by the tab's title, and lets them turn that off.

import { html } from "../kit.js";
import { openDialog, tickBox } from "../shell/dialog.js";
import { say } from "../shell/language.js";
import { prefer, preference } from "../shell/storage.js";
import { wantTips } from "./notes.js";

/** @type {AudioContext | undefined} */
let audio;
let wasCalled = false;

/**
 * @param {object} table
 * @param {string} table.title The game's.
 * @param {string} table.headline
 * @param {boolean} table.called Whether the table is waiting for the reader.
 */
export function call({ title, headline, called }) {
  const news = preference("title") !== "off" && `${called ? "● " : ""}${headline}`;
  document.title = [news, title, "Kifu"].filter(Boolean).join(" · ");
  if (called && !wasCalled && preference("sound") !== "off") chime();
  wasCalled = called;
}

/** @param {() => void} onChange */
export function openSettings(onChange) {
  /** @type {(name: "sound" | "title" | "tips", label: string, set?: (on: boolean) => void) => Node} */
  const choice = (name, label, set = (on) => prefer(name, on ? "" : "off")) => {
    const onchange = () => {
      set(box.checked);
      if (name === "sound" && box.checked) chime();
      onChange();
    };
    const box = html("input", { type: "checkbox", checked: preference(name) !== "off", onchange });
    return tickBox(box, label);
  };
  openDialog(
    say("Settings", "設定"),
    html(
      "div",
      { class: "kifu-prose" },
      choice("sound", say("A sound when it is my turn", "手番を音で知らせる")),
      choice(
        "title",
        say("Show whose turn it is in the tab's title", "手番をタブのタイトルに表示する"),
      ),
      choice("tips", say("Tips for newcomers", "初心者向けのヒントを表示する"), wantTips),
    ),
  );
}

/** Two soft notes. A browser lets a page sound only once it has been touched. */
function chime() {
  if (navigator.userActivation?.hasBeenActive === false) return;
  audio ??= new AudioContext();
  audio.resume().catch(() => {});
  for (const [at, frequency] of [660, 880].entries()) {
    const start = audio.currentTime + at * 0.11;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.0001, start);
    volume.gain.exponentialRampToValueAtTime(0.15, start + 0.01);
    volume.gain.exponentialRampToValueAtTime(0.0001, start + 0.4);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.4);
  }
}
