// Turning a frame's bytes into coloured pixels. frames.py describes those bytes.
//
// A pixel is a 32-bit number that holds red, green, blue and alpha, lowest byte first.

const OPAQUE = 255;

/** One world of a frame, with a pixel for each value. It is reused, since making one is slow. */
export class Bitmap {
  canvas = document.createElement("canvas");
  image = null;
  pixels = null; // the image's own memory
  background = 0; // the pixel of state 0

  /** Fills in the pixels of a pane's world. `colours` has [red, green, blue] for each state. */
  fill(frame, bytes, pane, colours) {
    this.resize(frame.columns, frame.rows);
    const table = colourTable(colours, frame.level > 0);
    const start = pane * frame.columns * frame.rows;
    if (frame.packed) fillFromBits(this.pixels, bytes, start, table);
    else fillFromBytes(this.pixels, bytes, start, table);
    this.background = table[0];
  }

  /** The pixels as a canvas, which can be drawn at any scale. */
  toCanvas() {
    this.canvas.getContext("2d", { alpha: false }).putImageData(this.image, 0, 0);
    return this.canvas;
  }

  resize(width, height) {
    if (this.image?.width === width && this.image.height === height) return;
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.canvas.width = width;
    this.canvas.height = height;
  }
}

export function cssColour(pixel) {
  return `rgb(${pixel & 255},${(pixel >> 8) & 255},${(pixel >> 16) & 255})`;
}

/** The pixel for each value of a byte: a state's colour or, zoomed out, an amount of ink. */
function colourTable(colours, zoomedOut) {
  const [paper, ink] = colours;
  const blend = (amount) =>
    paper.map((from, channel) => from + ((ink[channel] - from) * amount) / 255);
  const table = new Uint8Array(4 * 256);
  for (let value = 0; value < 256; value++) {
    const colour = zoomedOut ? blend(value) : (colours[value] ?? ink);
    table.set([...colour, OPAQUE], 4 * value);
  }
  return new Uint32Array(table.buffer);
}

function fillFromBytes(pixels, bytes, start, table) {
  for (let i = 0; i < pixels.length; i++) pixels[i] = table[bytes[start + i]];
}

/** Visits only the bits that are set. A typed array ignores those that are the other world's. */
function fillFromBits(pixels, bytes, start, [paper, ink]) {
  pixels.fill(paper);
  for (let index = start >> 3; index < bytes.length; index++) {
    for (let bits = bytes[index]; bits; bits &= bits - 1) {
      const lowestBit = 31 - Math.clz32(bits & -bits);
      pixels[8 * index + lowestBit - start] = ink;
    }
  }
}
