// A face for each character. The starter pack's have their own, and others get one by their name.

import { svg } from "/static/kit.js";

/** @typedef {{wall: string, coat: string, hair: string, back: string, front: string, extra?: string[]}} Look */

const INK = "#3a2c24";
const SKIN = "#f8dcbc";
const FRINGE = "M15 33C13 10 51 10 49 33q-3-6-5-8H20q-2 2-5 8z";
const PARTED = "M15 34C12 10 52 10 49 34Q38 29 32 21q-6 8-17 13z";

/**
 * `extra` is a path, its fill and its stroke.
 * @type {Record<string, Look>}
 */
const LOOKS = {
  koharu: {
    wall: "#f6d98a",
    coat: "#c8503a",
    hair: INK,
    back: "M17 27C3 26 3 44 8 48q9-6 9-21zm30 0c14-1 14 17 9 21q-9-6-9-21z",
    front: FRINGE,
    extra: ["M12 28a3 3 0 1 0 0-.1zm34 0a3 3 0 1 0 0-.1z", "#e2573c", "none"],
  },
  gen: {
    wall: "#a9cfdd",
    coat: "#2f4a73",
    hair: "#fffaf0",
    back: "M47 24l10-6-2 8 4 6z",
    front: "M16 23q16-7 32 0l1 5q-17-6-34 0zM23 43q4-6 9-3 5-3 9 3-5 2-9-1-4 3-9 1z",
    extra: ["M22 30h6m8 0h6M23 23v1m6-2v1m6-1v1m6 0v1", "none", "#55708f"],
  },
  tsumugi: {
    wall: "#f1c4c8",
    coat: "#4c7f6b",
    hair: "#7a4630",
    back: "M12 47C7 8 57 8 52 47q-20 5-40 0z",
    front: FRINGE,
    extra: ["M13 22C10 8 42 3 50 17q-18-3-37 5zM30 9l-1-5h3z", "#b5381f", "none"],
  },
  minoru: {
    wall: "#c9d8ae",
    coat: "#6b5b7b",
    hair: "#2e3038",
    back: "",
    front: "M15 35l-4-11 4-1-2-8 8 1 3-7 7 4 8-5 2 7 9 1-2 6 5 3-4 10-4-10-6 3-4-5-6 5-4-4z",
    extra: ["M20 35a5 5 0 1 0 0-.1zm14 0a5 5 0 1 0 0-.1zm-4 0h4", "none", INK],
  },
  ume: {
    wall: "#cdb9dc",
    coat: "#8a4a62",
    hair: "#f0ece6",
    back: "M24 12a8 8 0 1 0 0-.1z",
    front: PARTED,
    extra: ["M21 8l23 5M25 42l-1 2m15-2 1 2", "none", "#b5381f"],
  },
  tama: {
    wall: "#b7dccb",
    coat: "#d0a03c",
    hair: "#d9822f",
    back: "M15 26 13 7l15 9zm34 0 2-19-15 9z",
    front: PARTED,
    extra: ["M20 39l-10-2m10 5-10 2m34-5 10-2m-10 5 10 2", "none", INK],
  },
  daigo: {
    wall: "#f3c9a0",
    coat: "#3f6fa3",
    hair: INK,
    back: "M29 17l-3-9q6-4 12 0l-3 9z",
    front: "M15 32C14 10 50 10 49 32q-4-10-17-9-13-1-17 9z",
    extra: ["M22 31l6-1m8 0 6 1", "none", INK],
  },
  suzu: {
    wall: "#bcc9ea",
    coat: "#d97b5a",
    hair: "#4d3528",
    back: "M43 18c16-7 19 16 11 30q-1-15-11-30z",
    front: "M15 35C11 10 53 10 49 33q-5-4-7-10-10 8-22 6z",
    extra: ["M43 18a3.5 3.5 0 1 0 0-.1z", "#f2c53d", INK],
  },
};

/**
 * @param {string} readyMade
 * @param {string} name
 * @param {"well" | "weary" | "out"} [mood]
 */
export function portrait(readyMade, name, mood = "well") {
  const look = Object.hasOwn(LOOKS, readyMade) ? LOOKS[readyMade] : lookOf(readyMade || name);
  const eyes = mood === "out" ? "M23 35q2 2 4 0m10 0q2 2 4 0" : "M25 34v2m14-2v2";
  const mouth = mood === "well" ? "M29 42q3 3 6 0" : "M30 43h4";
  return svg(
    "svg",
    { class: "hh-portrait", viewBox: "0 0 64 64", "aria-hidden": true },
    shape("M0 0h64v64H0z", look.wall),
    shape(look.back, look.hair),
    shape("M10 64q2-14 22-14t22 14z", look.coat),
    shape("M26 50l6 9 6-9z", "#fffaf0"),
    shape("M15 34a17 17 0 1 0 0-.1z", SKIN),
    shape("M18 40a3 2 0 1 0 0-.1zm22 0a3 2 0 1 0 0-.1z", "#f2a891"),
    shape(eyes, "none", INK, mood === "out" ? 1.5 : 3),
    shape(mouth, "none", INK),
    shape(look.front, look.hair),
    look.extra && shape(look.extra[0], look.extra[1], look.extra[2]),
    mood === "weary" && shape("M52 27q-6 9 0 9t0-9z", "#6db6e8", "#fff", 1),
  );
}

/**
 * @param {string} name
 * @returns {Look}
 */
function lookOf(name) {
  const looks = Object.values(LOOKS);
  const haired = looks.filter((look) => look !== LOOKS.gen && look !== LOOKS.tama);
  const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 99_991, 7);
  const pick = (/** @type {Look[]} */ from, /** @type {number} */ by) =>
    from[Math.floor(hash / by) % from.length];
  const { back, front } = pick(haired, 1);
  const [{ hair }, { wall }, { coat }] = [pick(haired, 7), pick(looks, 53), pick(looks, 431)];
  return { back, front, hair, wall, coat };
}

/**
 * @param {string} d
 * @param {string} fill
 */
function shape(d, fill, stroke = "none", width = 1.5) {
  return d && svg("path", { d, fill, stroke, "stroke-width": width, "stroke-linecap": "round" });
}
