// What this browser remembers. An embedded table, and a browser that blocks storage, remember
// only while the page lasts.

const PREFERENCES = "kifu.preferences";

export const embedded = document.body.classList.contains("kifu-embedded");
export const storage = embedded ? undefined : openStorage();
/** @type {Map<string, string>} */
const unstored = new Map();

/**
 * @param {string} key
 * @returns {Record<string, any>} Empty if nothing readable is kept.
 */
export function recall(key) {
  try {
    return JSON.parse(unstored.get(key) ?? storage?.getItem(key) ?? "") ?? {};
  } catch {
    return {};
  }
}

/**
 * @param {string} key
 * @param {object} value
 * @returns {boolean} Whether it will outlive the page.
 */
export function remember(key, value) {
  const text = JSON.stringify(value);
  try {
    storage?.setItem(key, text);
    if (storage) {
      unstored.delete(key);
      return true;
    }
  } catch {
    // Storage is full.
  }
  unstored.set(key, text);
  return false;
}

/** @typedef {"theme" | "language" | "tips" | "sound" | "title" | "search"} Preference */

/**
 * @param {Preference} name
 * @returns {string} Empty for the default.
 */
export function preference(name) {
  return String(recall(PREFERENCES)[name] ?? "");
}

/**
 * @param {Preference} name
 * @param {string} value
 * @returns {boolean} Whether it will outlive the page.
 */
export function prefer(name, value) {
  return remember(PREFERENCES, { ...recall(PREFERENCES), [name]: value });
}

function openStorage() {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}
