// Each world's population over the generations seen so far.

import { colour } from "./board.js";

const MOST_POINTS = 600;

export class Plot {
  points = [];

  constructor(canvas) {
    this.canvas = canvas;
  }

  add(generation, populations) {
    this.points = this.points.filter((point) => point.generation < generation);
    if (this.points.length >= MOST_POINTS) this.points = this.points.filter((_, i) => i % 2 === 0);
    this.points.push({ generation, populations });
  }

  draw() {
    const { canvas, points } = this, context = canvas.getContext("2d"), ratio = devicePixelRatio;
    const width = (canvas.width = canvas.clientWidth * ratio), height = (canvas.height = canvas.clientHeight * ratio);
    context.fillStyle = colour("--line");
    context.fillRect(0, height - ratio, width, ratio);
    if (points.length < 2) return;
    const first = points[0].generation, span = points.at(-1).generation - first;
    const most = Math.max(1, ...points.flatMap((point) => point.populations)) * 1.08;
    context.lineWidth = 1.5 * ratio;
    points.at(-1).populations.forEach((_, world) => {
      context.strokeStyle = colour(world ? "--second" : "--accent");
      context.beginPath();
      for (const { generation, populations } of points) {
        context.lineTo((width * (generation - first)) / span, height * (1 - populations[world] / most));
      }
      context.stroke();
    });
  }
}
