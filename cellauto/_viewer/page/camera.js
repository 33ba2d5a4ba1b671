// Which part of the world is in view, and converting between pixels and cells.
//
// The canvas has a pane for each world, and the panes all show the same part. `px` and `py` are
// CSS pixels, and `x` and `y` are cells.

import { clamp } from "./dom.js";
import { cellUnder, SQUARES } from "./lattices.js";

// In pixels a cell.
const LARGEST_SCALE = 80;
const SMALLEST_SCALE = 2 ** -40;
const DEFAULT_SCALE = 16;

const FITTED_SHARE = 0.92; // of the clear space, which leaves a margin
const LARGEST_FRAME = 4096; // columns or rows that the server will send

// In pixels, at the top of a pane.
export const HEADER_HEIGHT = 64;
export const CAPTION_HEIGHT = 26;

export class Camera {
  centre = { x: 0, y: 0 };
  scale = DEFAULT_SCALE;
  lattice = SQUARES;
  paneCount = 1;

  /** `controls` is the element that covers the bottom of the canvas. */
  constructor(canvas, controls) {
    this.canvas = canvas;
    this.controls = controls;
  }

  /** Two panes share the canvas's longer side. */
  get sideBySide() {
    return this.canvas.clientWidth >= this.canvas.clientHeight;
  }

  get paneSize() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (this.sideBySide) return { width: width / this.paneCount, height };
    return { width, height: height / this.paneCount };
  }

  get controlsHeight() {
    return this.canvas.clientHeight - this.controls.offsetTop;
  }

  /** The pixel of the canvas at a pane's top left corner. */
  paneOrigin(pane) {
    const { width, height } = this.paneSize;
    return this.sideBySide ? [pane * width, 0] : [0, pane * height];
  }

  /** The number of the pane under a pixel of the canvas. */
  paneAt(px, py) {
    const { width, height } = this.paneSize;
    return this.paneCount > 1 && (px >= width || py >= height) ? 1 : 0;
  }

  /** Converts a step on screen to a step in cells. */
  stepInCells(across, down) {
    const { wide, tall, shear } = this.lattice;
    const y = down / this.scale / tall;
    return { x: (across / this.scale - shear * y) / wide, y };
  }

  /** The point of the world under a pixel of the canvas, as one pane sees it. */
  pointAt(px, py, pane = this.paneAt(px, py)) {
    const { width, height } = this.paneSize;
    const [left, top] = this.paneOrigin(pane);
    const step = this.stepInCells(px - left - width / 2, py - top - height / 2);
    return { x: this.centre.x + step.x, y: this.centre.y + step.y };
  }

  cellAt(px, py, pane) {
    return cellUnder(this.lattice, this.pointAt(px, py, pane));
  }

  /** A function from a point of the world to its pixel in a pane. It measures the pane only once. */
  get toPixels() {
    const { width, height } = this.paneSize;
    const { wide, tall, shear } = this.lattice;
    const { centre, scale } = this;
    return (x, y) => [
      width / 2 + scale * (wide * (x - centre.x) + shear * (y - centre.y)),
      height / 2 + scale * tall * (y - centre.y),
    ];
  }

  /** The box of cells in view. */
  get box() {
    const { width, height } = this.paneSize;
    const from = this.pointAt(0, 0, 0);
    const to = this.pointAt(width, height, 0);
    const margin = this.lattice === SQUARES ? 0 : 1; // other shapes reach beyond their squares
    const cellsIn = (length) => Math.max(1, Math.ceil(length)) + 2 * margin;
    return {
      x: Math.floor(from.x) - margin,
      y: Math.floor(from.y) - margin,
      width: cellsIn(to.x - from.x),
      height: cellsIn(to.y - from.y),
    };
  }

  /** The fields of a "frame" command. It never asks for more values than there are pixels. */
  get frameRequest() {
    const box = this.box;
    const level = Math.max(0, Math.ceil(-Math.log2(this.scale)));
    const side = 2 ** level; // of the square of cells that one value covers
    const align = (coordinate) => Math.floor(coordinate / side) * side;
    const valuesIn = (cells) => Math.min(LARGEST_FRAME, Math.ceil(cells / side) + 1);
    return {
      x: align(box.x),
      y: align(box.y),
      columns: valuesIn(box.width),
      rows: valuesIn(box.height),
      level,
    };
  }

  /** Drags the world by some pixels. */
  pan(across, down) {
    const step = this.stepInCells(across, down);
    this.centre.x -= step.x;
    this.centre.y -= step.y;
  }

  /** Zooms so that what is under a pixel stays there. */
  zoom(factor, px = this.paneSize.width / 2, py = this.paneSize.height / 2) {
    const before = this.pointAt(px, py);
    this.scale = clamp(this.scale * factor, SMALLEST_SCALE, LARGEST_SCALE);
    const after = this.pointAt(px, py);
    this.centre.x += before.x - after.x;
    this.centre.y += before.y - after.y;
  }

  /** Shows a whole box of cells, in the space between the header and the controls. */
  fit([x, y, width, height]) {
    const pane = this.paneSize;
    const { wide, tall, shear } = this.lattice;
    const above = HEADER_HEIGHT + (this.paneCount > 1 ? CAPTION_HEIGHT : 0);
    const below = this.controlsHeight;
    const clearHeight = Math.max(pane.height - above - below, pane.height / 4);
    const scaleAcross = pane.width / (wide * width - shear * height);
    const scaleDown = clearHeight / (tall * height);
    const scale = FITTED_SHARE * Math.min(scaleAcross, scaleDown);
    this.scale = clamp(scale >= 1 ? Math.floor(scale) : scale, SMALLEST_SCALE, DEFAULT_SCALE);
    this.centre = { x: x + width / 2, y: y + height / 2 };
    this.pan(0, Math.round((above - below) / 2));
  }

  /** Brings a row into sight, just above the controls, and returns whether that took a scroll. */
  scrollToRow(row) {
    const [, py] = this.toPixels(0, row + 1);
    const bottom = this.paneSize.height - this.controlsHeight;
    const hidden = py < 0 || py > bottom;
    if (hidden) this.pan(0, bottom - 1 - py);
    return hidden;
  }
}
