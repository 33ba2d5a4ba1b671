// The small plot of each world's population over the generations seen so far.

import { paneColour } from "./board.js";
import { themeColour } from "./dom.js";

const MOST_POINTS = 600;
const HEADROOM = 1.08; // the top of the plot, over the largest population

export class Plot {
  points = []; // { generation, populations }

  constructor(canvas) {
    this.canvas = canvas;
  }

  /** Adds a point, in place of any later ones. When there are too many, every other one goes. */
  add(generation, populations) {
    this.points = this.points.filter((point) => point.generation < generation);
    if (this.points.length >= MOST_POINTS) {
      this.points = this.points.filter((_, index) => index % 2 === 0);
    }
    this.points.push({ generation, populations });
  }

  draw() {
    const { canvas, points } = this;
    const width = canvas.clientWidth * devicePixelRatio;
    const height = canvas.clientHeight * devicePixelRatio;
    canvas.width = width; // which also clears it
    canvas.height = height;
    const context = canvas.getContext("2d");
    context.fillStyle = themeColour("--line");
    context.fillRect(0, height - devicePixelRatio, width, devicePixelRatio);
    if (points.length < 2) return;

    const first = points[0].generation;
    const span = points.at(-1).generation - first;
    const top = HEADROOM * Math.max(1, ...points.flatMap((point) => point.populations));
    context.lineWidth = 1.5 * devicePixelRatio;
    for (const pane of points.at(-1).populations.keys()) {
      context.strokeStyle = paneColour(pane);
      context.beginPath();
      for (const { generation, populations } of points) {
        context.lineTo(
          (width * (generation - first)) / span,
          height * (1 - populations[pane] / top),
        );
      }
      context.stroke();
    }
  }
}
