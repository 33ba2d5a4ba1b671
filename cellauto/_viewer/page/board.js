// Drawing on the main canvas: each world's cells, and over them the selection and a stamp's preview.

import { Bitmap, cssColour } from "./bitmap.js";
import { CAPTION_HEIGHT, Camera, HEADER_HEIGHT } from "./camera.js";
import { currentTheme, themeColour } from "./dom.js";
import { latticeFor, rectangle, SQUARES } from "./lattices.js";

// The scales, in pixels a cell, from which more detail is drawn.
const SHAPES_FROM = 6;
const GRID_LINES_FROM = 9;
const OUTLINES_FROM = 13.5;

const LONGEST_CAPTION = 40; // characters
const CAPTION_PADDING = 10; // pixels

export class Board {
  rules = []; // one for each pane, as rule_facts.py describes it
  grid = null; // [width, height], with 0 for a side that has no end
  selection = null; // { pane, x, y, width, height }
  preview = null; // { pane, cells }
  bitmap = new Bitmap();

  constructor(canvas, controls) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d", { alpha: false });
    this.camera = new Camera(canvas, controls);
  }

  setWorlds(rules, grid) {
    this.rules = rules;
    this.grid = grid;
    this.camera.paneCount = rules.length;
    this.camera.lattice = latticeFor(rules);
  }

  /** Draws a frame where it belongs in the present view, so panning never waits for the server. */
  draw(frame, bytes) {
    const { context, camera } = this;
    this.matchScreenPixels();
    const { width, height } = camera.paneSize;
    const panes = Math.min(this.rules.length, frame.populations.length); // the frame may be older
    for (let pane = 0; pane < panes; pane++) {
      context.save();
      context.translate(...camera.paneOrigin(pane));
      context.beginPath();
      context.rect(0, 0, width, height);
      context.clip();
      this.drawWorld(frame, bytes, pane);
      if (this.selection?.pane === pane) this.drawSelection();
      if (this.preview?.pane === pane) this.drawPreview();
      if (this.rules.length > 1) this.drawCaption(pane);
      context.restore();
    }
  }

  /** Gives the canvas a pixel for each of the screen's, while drawing stays in CSS pixels. */
  matchScreenPixels() {
    const { canvas } = this;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) {
      canvas.width = width;
      canvas.height = height;
    }
    this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  }

  drawWorld(frame, bytes, pane) {
    const { context } = this;
    const { lattice, scale, paneSize } = this.camera;
    const rule = this.rules[pane];
    const colours = rule[currentTheme()];
    this.bitmap.fill(frame, bytes, pane, colours);
    context.fillStyle = `rgb(${colours[0]})`;
    context.fillRect(0, 0, paneSize.width, paneSize.height);
    if (lattice !== SQUARES && scale >= SHAPES_FROM && frame.level === 0) {
      this.shadeBeyondGrid(rule);
      this.drawShapes(frame);
    } else {
      this.drawBitmap(frame);
      if (lattice === SQUARES && scale >= GRID_LINES_FROM) this.drawGridLines();
      this.shadeBeyondGrid(rule);
    }
  }

  drawBitmap(frame) {
    const { context, camera } = this;
    const { wide, tall, shear } = camera.lattice;
    const size = camera.scale * 2 ** frame.level; // of one of its pixels on screen
    const [left, top] = camera.toPixels(frame.x, frame.y).map(Math.round);
    context.save();
    context.imageSmoothingEnabled = size < 2 && !Number.isInteger(size);
    context.transform(wide * size, 0, shear * size, tall * size, left, top);
    context.drawImage(this.bitmap.toCanvas(), 0, 0);
    context.restore();
  }

  drawGridLines() {
    const { context } = this;
    const { paneSize, scale, box, toPixels } = this.camera;
    const [left, top] = toPixels(box.x, box.y);
    context.fillStyle = themeColour("--line");
    context.globalAlpha = 0.6;
    for (let px = left; px < paneSize.width; px += scale) {
      context.fillRect(Math.round(px), 0, 1, paneSize.height);
    }
    for (let py = top; py < paneSize.height; py += scale) {
      context.fillRect(0, Math.round(py), paneSize.width, 1);
    }
    context.globalAlpha = 1;
  }

  /** Draws hexagons or triangles a row at a time: one path for thousands of them is far slower. */
  drawShapes({ x, y, columns, rows }) {
    const { context } = this;
    const { lattice, scale, toPixels } = this.camera;
    const { pixels, background } = this.bitmap;
    const outlined = scale >= OUTLINES_FROM;
    context.strokeStyle = themeColour("--line");
    for (let row = 0; row < rows; row++) {
      const pathsByColour = new Map();
      for (let column = 0; column < columns; column++) {
        const pixel = pixels[row * columns + column];
        if (pixel === background && !outlined) continue;
        if (!pathsByColour.has(pixel)) pathsByColour.set(pixel, new Path2D());
        outline(lattice.corners(x + column, y + row), toPixels, pathsByColour.get(pixel));
      }
      for (const [pixel, path] of pathsByColour) {
        context.fillStyle = cssColour(pixel);
        context.fill(path);
        if (outlined) context.stroke(path);
      }
    }
  }

  shadeBeyondGrid(rule) {
    if (!this.grid) return;
    const { context } = this;
    const { box, toPixels } = this.camera;
    const [width, height] = this.grid;
    const right = box.x + box.width + 1;
    const bottom = box.y + box.height + 1;
    const shade = (x0, y0, x1, y1) => {
      if (x0 < x1 && y0 < y1) context.fill(outline(rectangle(x0, y0, x1, y1), toPixels));
    };
    context.fillStyle = themeColour("--line");
    if (width) {
      shade(box.x, box.y, 0, bottom);
      shade(width, box.y, right, bottom);
    }
    if (height && !rule.oneRow) {
      shade(box.x, box.y, right, 0);
      shade(box.x, height, right, bottom);
    }
  }

  drawSelection() {
    const { context } = this;
    const { x, y, width, height } = this.selection;
    const path = outline(rectangle(x, y, x + width, y + height), this.camera.toPixels);
    context.strokeStyle = themeColour("--accent");
    context.stroke(path);
    context.fillStyle = context.strokeStyle;
    context.globalAlpha = 0.2;
    context.fill(path);
    context.globalAlpha = 1;
  }

  drawPreview() {
    const { context } = this;
    const { lattice, toPixels } = this.camera;
    context.fillStyle = themeColour("--accent");
    context.globalAlpha = 0.55;
    for (const [x, y] of this.preview.cells) context.fill(outline(lattice.corners(x, y), toPixels));
    context.globalAlpha = 1;
  }

  /** Draws a pane's border, and the name of its rule in the colour of its line on the plot. */
  drawCaption(pane) {
    const { context } = this;
    const { width, height } = this.camera.paneSize;
    const rule = this.rules[pane];
    const text = (rule.name || rule.text).slice(0, LONGEST_CAPTION);
    context.strokeStyle = themeColour("--soft");
    context.strokeRect(0, 0, width + 1, height + 1);
    context.font = "600 14px system-ui, sans-serif";
    const cardWidth = context.measureText(text).width + 2 * CAPTION_PADDING;
    const left = (width - cardWidth) / 2;
    context.fillStyle = themeColour("--card");
    context.fillRect(left, HEADER_HEIGHT - 2, cardWidth, CAPTION_HEIGHT);
    context.fillStyle = paneColour(pane);
    context.fillText(text, left + CAPTION_PADDING, HEADER_HEIGHT + 16);
  }
}

export function paneColour(pane) {
  return themeColour(pane === 0 ? "--accent" : "--second");
}

/** Adds a closed shape, whose corners are points of the world, to a path. */
function outline(corners, toPixels, path = new Path2D()) {
  const start = toPixels(...corners[0]);
  path.moveTo(...start);
  for (let i = 1; i < corners.length; i++) path.lineTo(...toPixels(...corners[i]));
  path.lineTo(...start);
  return path;
}
