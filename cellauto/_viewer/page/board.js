// The canvas: which part of the world is in view, and drawing the frames that the server sends.

const LARGEST_SCALE = 80, SMALLEST_SCALE = 2 ** -40, LINES_FROM = 9, CONTROLS = 70;

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

export class Board {
  centre = { x: 0, y: 0 };
  scale = 16; // pixels a cell
  rules = [];
  grid = null;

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

  cellAt(px, py) {
    const { width, height } = this.pane;
    return {
      x: this.centre.x + ((px % width) - width / 2) / this.scale,
      y: this.centre.y + ((py % height) - height / 2) / this.scale,
    };
  }

  get box() {
    const { x, y } = this.cellAt(0, 0), { width, height } = this.pane;
    const cells = (pixels) => Math.max(1, Math.ceil(pixels / this.scale));
    return { x: Math.floor(x), y: Math.floor(y), width: cells(width), height: cells(height) };
  }

  /** What to ask the server for: never more cells than there are pixels to show them. */
  get request() {
    const level = Math.max(0, Math.ceil(-Math.log2(this.scale))), zoom = 2 ** level, box = this.box;
    const count = (cells) => Math.min(4096, Math.ceil(cells / zoom) + 1);
    const [x, y] = [box.x, box.y].map((at) => Math.floor(at / zoom) * zoom);
    return { x, y, columns: count(box.width), rows: count(box.height), level };
  }

  pan(dx, dy) {
    this.centre.x -= dx / this.scale;
    this.centre.y -= dy / this.scale;
  }

  zoom(factor, px = this.pane.width / 2, py = this.pane.height / 2) {
    const before = this.cellAt(px, py);
    this.scale = Math.min(LARGEST_SCALE, Math.max(SMALLEST_SCALE, this.scale * factor));
    const after = this.cellAt(px, py);
    this.centre.x += before.x - after.x;
    this.centre.y += before.y - after.y;
  }

  fit(extent) {
    const [x, y, width, height] = extent ?? [0, 0, 1, 1];
    const room = Math.min(this.pane.width / width, (this.pane.height - 2 * CONTROLS) / height) * 0.92;
    this.scale = Math.max(SMALLEST_SCALE, room >= 1 ? Math.min(16, Math.floor(room)) : room);
    this.centre = { x: x + width / 2, y: y + height / 2 };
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
    const { context, pane, picture, scale } = this, corner = this.cellAt(0, 0);
    const colours = rule[document.documentElement.dataset.theme];
    const { image, pixels } = this.bufferFor(frame), table = colourTable(colours, frame.level > 0);
    (frame.packed ? fromBits : fromBytes)(pixels, bytes, first, table);
    picture.getContext("2d", { alpha: false }).putImageData(image, 0, 0);

    const left = (x) => (x - corner.x) * scale, top = (y) => (y - corner.y) * scale;
    context.fillStyle = `rgb(${colours[0]})`;
    context.fillRect(0, 0, pane.width, pane.height);
    const unit = scale * 2 ** frame.level;
    context.imageSmoothingEnabled = unit < 2 && !Number.isInteger(unit);
    context.drawImage(picture, Math.round(left(frame.x)), Math.round(top(frame.y)), frame.columns * unit, frame.rows * unit);

    context.fillStyle = colour("--line");
    if (scale >= LINES_FROM) {
      context.globalAlpha = 0.6;
      for (let x = left(Math.ceil(corner.x)); x < pane.width; x += scale) context.fillRect(Math.round(x), 0, 1, pane.height);
      for (let y = top(Math.ceil(corner.y)); y < pane.height; y += scale) context.fillRect(0, Math.round(y), pane.width, 1);
      context.globalAlpha = 1;
    }
    const [width, height] = this.grid ?? [];
    if (width) {
      context.fillRect(0, 0, Math.max(0, left(0)), pane.height);
      context.fillRect(left(width), 0, Math.max(0, pane.width - left(width)), pane.height);
    }
    if (height && !rule.oneRow) {
      context.fillRect(0, 0, pane.width, Math.max(0, top(0)));
      context.fillRect(0, top(height), pane.width, Math.max(0, pane.height - top(height)));
    }
  }

  drawCaption(rule, index) {
    const { context, pane } = this, text = (rule.name || rule.text).slice(0, 40);
    context.strokeStyle = colour("--soft");
    context.strokeRect(0, 0, pane.width + 1, pane.height + 1);
    context.font = "600 14px system-ui, sans-serif";
    const width = context.measureText(text).width + 20;
    context.fillStyle = colour("--card");
    context.fillRect((pane.width - width) / 2, 62, width, 26);
    context.fillStyle = colour(index ? "--second" : "--accent");
    context.fillText(text, (pane.width - width) / 2 + 10, 80);
  }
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
