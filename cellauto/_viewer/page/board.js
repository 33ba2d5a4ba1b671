// The canvas: which part of the world is in view, and drawing the frames that the server sends.

import { cellUnder, LATTICES, rectangle, SQUARES } from "./lattices.js";

const LARGEST_SCALE = 80, SMALLEST_SCALE = 2 ** -40, SHAPES_FROM = 6, LINES_FROM = 9, HEADER = 64, CAPTION = 26;

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

export class Board {
  centre = { x: 0, y: 0 };
  scale = 16; // pixels a cell
  rules = [];
  grid = null;
  selection = null; // { pane, x, y, width, height }
  preview = null; // { pane, cells }

  constructor(canvas) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d", { alpha: false });
    this.picture = document.createElement("canvas");
  }

  /** The size of each world's part of the canvas. Two worlds share its longer side. */
  get pane() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const count = Math.max(1, this.rules.length);
    return width >= height ? { width: width / count, height } : { width, height: height / count };
  }

  /** Two worlds share one view, so they are drawn as squares unless their lattices agree. */
  get lattice() {
    const [first, second = first] = this.rules.map((rule) => LATTICES[rule.lattice]);
    return (first === second && first) || SQUARES;
  }

  paneAt(px, py) {
    return Number(this.rules.length > 1 && (px >= this.pane.width || py >= this.pane.height));
  }

  /** From a step on screen to one in cells. */
  inCells(across, down) {
    const { wide, tall, shear } = this.lattice, y = down / this.scale / tall;
    return { x: (across / this.scale - shear * y) / wide, y };
  }

  /** The point of the world under a pixel, as a pane sees it. */
  pointAt(px, py, pane = this.paneAt(px, py)) {
    const { width, height } = this.pane, beside = width < this.canvas.clientWidth;
    const { x, y } = this.inCells(px - width * (0.5 + pane * beside), py - height * (0.5 + pane * !beside));
    return { x: this.centre.x + x, y: this.centre.y + y };
  }

  cellAt(px, py, pane) {
    return cellUnder(this.lattice, this.pointAt(px, py, pane));
  }

  /** A function from a point of the world to its pixel in a pane. */
  get toPixels() {
    const { pane: { width, height }, lattice: { wide, tall, shear }, centre, scale } = this;
    return (x, y) => [
      width / 2 + scale * (wide * (x - centre.x) + shear * (y - centre.y)),
      height / 2 + scale * tall * (y - centre.y),
    ];
  }

  get box() {
    const { width, height } = this.pane, spill = Number(this.lattice !== SQUARES);
    const from = this.pointAt(0, 0, 0), to = this.pointAt(width, height, 0);
    const [x, y] = [from.x, from.y].map((at) => Math.floor(at) - spill);
    const cells = (length) => Math.max(1, Math.ceil(length)) + 2 * spill;
    return { x, y, width: cells(to.x - from.x), height: cells(to.y - from.y) };
  }

  /** What to ask the server for: never more cells than there are pixels to show them. */
  get request() {
    const level = Math.max(0, Math.ceil(-Math.log2(this.scale))), zoom = 2 ** level, box = this.box;
    const count = (cells) => Math.min(4096, Math.ceil(cells / zoom) + 1);
    const [x, y] = [box.x, box.y].map((at) => Math.floor(at / zoom) * zoom);
    return { x, y, columns: count(box.width), rows: count(box.height), level };
  }

  pan(dx, dy) {
    const { x, y } = this.inCells(dx, dy);
    this.centre.x -= x;
    this.centre.y -= y;
  }

  zoom(factor, px = this.pane.width / 2, py = this.pane.height / 2) {
    const before = this.pointAt(px, py);
    this.scale = Math.min(LARGEST_SCALE, Math.max(SMALLEST_SCALE, this.scale * factor));
    const after = this.pointAt(px, py);
    this.centre.x += before.x - after.x;
    this.centre.y += before.y - after.y;
  }

  /** `bar` is how many pixels the controls cover at the bottom. */
  fit(extent, bar) {
    const [x, y, width, height] = extent ?? [0, 0, 1, 1], { wide, tall, shear } = this.lattice;
    const above = HEADER + (this.rules.length > 1 ? CAPTION : 0);
    const clear = Math.max(this.pane.height - above - bar, this.pane.height / 4);
    const room = 0.92 * Math.min(this.pane.width / (wide * width - shear * height), clear / (tall * height));
    this.scale = Math.max(SMALLEST_SCALE, room >= 1 ? Math.min(16, Math.floor(room)) : room);
    this.centre = { x: x + width / 2, y: y + height / 2 };
    this.pan(0, Math.round((above - bar) / 2));
  }

  /** Scrolls a 1-D world's newest row into sight, and says whether that took any scrolling. */
  follow(row, bar) {
    const [, py] = this.toPixels(0, row + 1), hidden = py < 0 || py > this.pane.height - bar;
    if (hidden) this.pan(0, this.pane.height - bar - 1 - py);
    return hidden;
  }

  /** Draws the last frame where it belongs now, so that panning never waits for the server. */
  draw(frame, bytes) {
    const { canvas, context, pane } = this, ratio = devicePixelRatio;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) => Math.round(n * ratio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    this.rules.slice(0, frame.populations.length).forEach((rule, index) => {
      context.save();
      const beside = pane.width < canvas.clientWidth;
      context.translate(beside ? index * pane.width : 0, beside ? 0 : index * pane.height);
      context.beginPath();
      context.rect(0, 0, pane.width, pane.height);
      context.clip();
      this.drawWorld(frame, bytes, index * frame.columns * frame.rows, rule);
      this.drawMarks(index);
      if (this.rules.length > 1) this.drawCaption(rule, index);
      context.restore();
    });
  }

  /** Kept from frame to frame, since making one costs more than filling it. */
  bufferFor({ columns: width, rows: height }) {
    if (this.buffer?.image.width !== width || this.buffer.image.height !== height) {
      const image = new ImageData(width, height);
      this.buffer = { image, pixels: new Uint32Array(image.data.buffer) };
      Object.assign(this.picture, { width, height });
    }
    return this.buffer;
  }

  drawWorld(frame, bytes, first, rule) {
    const { context, pane } = this, colours = rule[document.documentElement.dataset.theme];
    const { image, pixels } = this.bufferFor(frame), table = colourTable(colours, frame.level > 0);
    (frame.packed ? fromBits : fromBytes)(pixels, bytes, first, table);
    context.fillStyle = `rgb(${colours[0]})`;
    context.fillRect(0, 0, pane.width, pane.height);
    if (this.lattice !== SQUARES && this.scale >= SHAPES_FROM && !frame.level) {
      this.shadeOutside(rule);
      this.drawShapes(frame, pixels, table[0]);
    } else {
      this.drawPicture(frame, image);
      if (this.scale >= LINES_FROM && this.lattice === SQUARES) this.drawLines();
      this.shadeOutside(rule);
    }
  }

  drawPicture(frame, image) {
    const { context, picture, lattice: { wide, tall, shear } } = this, unit = this.scale * 2 ** frame.level;
    picture.getContext("2d", { alpha: false }).putImageData(image, 0, 0);
    context.save();
    context.imageSmoothingEnabled = unit < 2 && !Number.isInteger(unit);
    context.transform(wide * unit, 0, shear * unit, tall * unit, ...this.toPixels(frame.x, frame.y).map(Math.round));
    context.drawImage(picture, 0, 0);
    context.restore();
  }

  drawLines() {
    const { context, pane, scale, box } = this, [left, top] = this.toPixels(box.x, box.y);
    Object.assign(context, { fillStyle: colour("--line"), globalAlpha: 0.6 });
    for (let x = left; x < pane.width; x += scale) context.fillRect(Math.round(x), 0, 1, pane.height);
    for (let y = top; y < pane.height; y += scale) context.fillRect(0, Math.round(y), pane.width, 1);
    context.globalAlpha = 1;
  }

  /** Hexagons or triangles, a row at a time: one path for thousands of them is far slower. */
  drawShapes({ x, y, columns, rows }, pixels, paper) {
    const { context, lattice, toPixels } = this, lined = this.scale >= 1.5 * LINES_FROM;
    const fill = (pixel) => `rgb(${[0, 8, 16].map((shift) => (pixel >> shift) & 255)})`;
    context.strokeStyle = colour("--line");
    for (let row = 0; row < rows; row++) {
      const paths = new Map();
      for (let column = 0; column < columns; column++) {
        const pixel = pixels[row * columns + column];
        if (pixel === paper && !lined) continue;
        if (!paths.has(pixel)) paths.set(pixel, new Path2D());
        trace(paths.get(pixel), lattice.corners(x + column, y + row), toPixels);
      }
      for (const [pixel, path] of paths) {
        context.fillStyle = fill(pixel);
        context.fill(path);
        if (lined) context.stroke(path);
      }
    }
  }

  /** What lies beyond a bounded grid. */
  shadeOutside(rule) {
    const { context, box, toPixels } = this, [width, height] = this.grid ?? [];
    const [left, top, right, bottom] = [box.x, box.y, box.x + box.width + 1, box.y + box.height + 1];
    const strips = [
      ...(width ? [[left, top, 0, bottom], [width, top, right, bottom]] : []),
      ...(height && !rule.oneRow ? [[left, top, right, 0], [left, height, right, bottom]] : []),
    ];
    context.fillStyle = colour("--line");
    for (const [x0, y0, x1, y1] of strips.filter(([x0, y0, x1, y1]) => x0 < x1 && y0 < y1)) {
      context.fill(trace(new Path2D(), rectangle(x0, y0, x1, y1), toPixels));
    }
  }

  drawMarks(pane) {
    const { context, selection, preview, lattice, toPixels } = this;
    if (selection?.pane !== pane && preview?.pane !== pane) return;
    context.fillStyle = context.strokeStyle = colour("--accent");
    if (selection?.pane === pane) {
      const { x, y, width, height } = selection;
      const path = trace(new Path2D(), rectangle(x, y, x + width, y + height), toPixels);
      context.stroke(path);
      context.globalAlpha = 0.2;
      context.fill(path);
    }
    context.globalAlpha = 0.55;
    for (const cell of preview?.pane === pane ? preview.cells : []) {
      context.fill(trace(new Path2D(), lattice.corners(...cell), toPixels));
    }
    context.globalAlpha = 1;
  }

  drawCaption(rule, index) {
    const { context, pane } = this, text = (rule.name || rule.text).slice(0, 40);
    context.strokeStyle = colour("--soft");
    context.strokeRect(0, 0, pane.width + 1, pane.height + 1);
    context.font = "600 14px system-ui, sans-serif";
    const width = context.measureText(text).width + 20;
    context.fillStyle = colour("--card");
    context.fillRect((pane.width - width) / 2, HEADER - 2, width, CAPTION);
    context.fillStyle = colour(index ? "--second" : "--accent");
    context.fillText(text, (pane.width - width) / 2 + 10, HEADER + 16);
  }
}

function trace(path, corners, toPixels) {
  corners.forEach(([x, y], index) => path[index ? "lineTo" : "moveTo"](...toPixels(x, y)));
  path.lineTo(...toPixels(...corners[0]));
  return path;
}

function fromBytes(pixels, bytes, first, table) {
  for (let i = 0; i < pixels.length; i++) pixels[i] = table[bytes[first + i]];
}

function fromBits(pixels, bytes, first, [paper, ink]) {
  pixels.fill(paper);
  for (let byte = first >> 3; byte < bytes.length; byte++) {
    for (let bits = bytes[byte]; bits; bits &= bits - 1) {
      pixels[8 * byte + 31 - Math.clz32(bits & -bits) - first] = ink; // ignored past either end
    }
  }
}

/** A pixel for each byte: a state's colour or, zoomed out, an amount of ink. */
function colourTable(colours, shaded) {
  const [paper, ink] = colours, table = new Uint8Array(1024);
  for (let byte = 0; byte < 256; byte++) {
    const mixed = paper.map((from, channel) => from + ((ink[channel] - from) * byte) / 255);
    table.set([...(shaded ? mixed : (colours[byte] ?? ink)), 255], 4 * byte);
  }
  return new Uint32Array(table.buffer);
}
