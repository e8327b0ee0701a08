// Which part of the endless table is on screen. Points are in squares, and pixels are the page's.

import { middleOf } from "./layout.js";

/** @import { Box, Cell } from "./layout.js" */

// In pixels to a square.
const SMALLEST = 2;
const LARGEST = 96;
const LARGEST_FITTED = 46;
/** Squares kept clear round the tiles, for the marks where another fits. */
const MARGIN = 2.4;
/** Pixels along the top that the floating buttons take. */
const HEADROOM = 44;
/** Pixels of width below which those buttons take most of the top. */
const NARROW = 480;

export class Camera {
  /** Whether it keeps the whole table in sight. Panning or zooming ends that. */
  fitting = true;
  scale = LARGEST_FITTED;
  #centre = { x: 0, y: 0 };
  /** @type {Box} */
  #table = { left: 0, top: 0, right: 1, bottom: 1 };
  #frame;
  #world;
  #onChange;
  /** Whether `reveal` has come closer than the whole table allows. */
  #closer = false;
  #resizing = new ResizeObserver(() =>
    this.fitting && !this.#closer ? this.fit(false) : this.#apply(false),
  );

  /**
   * @param {Element} frame
   * @param {SVGElement} world
   * @param {() => void} onChange Told when `fitting` changes.
   */
  constructor(frame, world, onChange) {
    this.#frame = frame;
    this.#world = world;
    this.#onChange = onChange;
    this.#resizing.observe(frame);
  }

  close() {
    this.#resizing.disconnect();
  }

  /** @param {Box} table */
  follow(table) {
    this.#table = table;
    if (this.fitting) this.fit(this.#world.style.transform !== "");
  }

  fit(glide = true) {
    this.#closer = false;
    const { width, height } = this.#frame.getBoundingClientRect();
    const { left, top, right, bottom } = this.#table;
    const [across, down] = [right - left + 2 * MARGIN, bottom - top + 2 * MARGIN];
    // On a wide screen the buttons are mostly clear of the tiles anyway.
    const headroom = width < Math.max(1.5 * height, NARROW) ? HEADROOM : 0;
    const most = Math.min(width / across, (height - headroom) / down);
    this.scale = clamp(most, SMALLEST, LARGEST_FITTED);
    const { x, y } = middleOf(this.#table);
    this.#centre = { x, y: y - headroom / 2 / this.scale };
    this.#apply(glide, true);
  }

  /** @param {Cell} pixel */
  pointAt(pixel) {
    const { x, y } = middleOf(this.#frame.getBoundingClientRect());
    const centre = this.#centre;
    return { x: centre.x + (pixel.x - x) / this.scale, y: centre.y + (pixel.y - y) / this.scale };
  }

  /** @param {Cell} pixels How far the table slides. */
  pan(pixels, glide = false) {
    const { x, y } = this.#centre;
    this.#centre = { x: x - pixels.x / this.scale, y: y - pixels.y / this.scale };
    this.#apply(glide, false);
  }

  /**
   * @param {number} factor
   * @param {Cell} [pixel] What stays put. The middle, by default.
   */
  zoom(factor, pixel) {
    const [centre, fixed] = [this.#centre, pixel ? this.pointAt(pixel) : this.#centre];
    const scale = clamp(this.scale * factor, SMALLEST, LARGEST);
    const ratio = this.scale / scale;
    this.scale = scale;
    this.#centre = {
      x: fixed.x + (centre.x - fixed.x) * ratio,
      y: fixed.y + (centre.y - fixed.y) * ratio,
    };
    this.#apply(!pixel, false);
  }

  /**
   * Brings a box into sight. If the camera was fitting, it does so again at the next position.
   * @param {Box} box
   * @param {number} least The scale to come closer to, if the table is smaller and it is fitting.
   */
  reveal(box, least = 0) {
    const { width, height } = this.#frame.getBoundingClientRect();
    if (this.fitting && this.scale < least) {
      [this.scale, this.#centre, this.#closer] = [least, middleOf(box), true];
    }
    const most = Math.min(width / (box.right - box.left + 1), height / (box.bottom - box.top + 1));
    this.scale = Math.min(this.scale, most);
    const [across, down] = [width / this.scale / 2 - 0.5, height / this.scale / 2 - 0.5];
    this.#centre = {
      x: clamp(this.#centre.x, box.right - across, box.left + across),
      y: clamp(this.#centre.y, box.bottom - down, box.top + down),
    };
    this.#apply(true);
  }

  /** @param {boolean} glide */
  #apply(glide, fitting = this.fitting) {
    const { width, height } = this.#frame.getBoundingClientRect();
    const { left, top, right, bottom } = this.#table;
    // The middle of the screen stays near the tiles, so that they can't be lost.
    const x = clamp(this.#centre.x, left - 6, right + 6);
    const y = clamp(this.#centre.y, top - 6, bottom + 6);
    this.#centre = { x, y };
    const shift = `${width / 2 - x * this.scale}px, ${height / 2 - y * this.scale}px`;
    this.#world.classList.toggle("kk-gliding", glide);
    this.#world.style.transform = `translate(${shift}) scale(${this.scale})`;
    this.#world.style.setProperty("--scale", `${this.scale}`);
    if (fitting === this.fitting) return;
    this.fitting = fitting;
    this.#onChange();
  }
}

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
