// Asking the server for frames, and drawing them.
//
// One frame is asked for at a time, and never more than one ahead of the drawing, so a slow page or
// a slow server gives fewer frames rather than a queue. Nothing is asked for while all is still.

import { showFigures } from "./panel.js";

const FRAMES_A_PLOT = 6; // while playing
const ORIGIN_CELL = [0, 0, 1, 1];

export class FrameLoop {
  frame = null; // the header of the latest frame
  bytes = null;
  playing = false;
  drawn = false; // the latest frame is on screen
  waiting = false; // a frame has been asked for
  outdated = true; // the view or the world has changed since the last request
  fitNextFrame = false;
  framesPlayed = 0;
  followedGeneration = null; // of a 1-D world

  constructor(board, plot, send) {
    this.board = board;
    this.plot = plot;
    this.send = send;
  }

  /** The box round the first world's cells, as [x, y, width, height]. */
  get extent() {
    return this.frame?.extent ?? ORIGIN_CELL;
  }

  /** Draws the latest frame again, as when the selection changes. */
  redraw() {
    this.drawn = false;
  }

  /** Draws the latest frame again and asks for a new one, as when the view moves. */
  refresh() {
    this.outdated = true;
  }

  /** Zooms to show every cell. */
  fit() {
    this.board.camera.fit(this.extent);
    this.fitNextFrame = false;
    this.refresh();
  }

  receive(frame, bytes) {
    const keepingUp = this.drawn;
    this.frame = frame;
    this.bytes = bytes;
    this.drawn = false;
    this.waiting = false;
    if (this.fitNextFrame) this.fit();
    if (this.board.rules[0]?.oneRow) this.followNewestRow();
    this.plot.add(Number(frame.generation), frame.populations.map(Number));
    if (keepingUp) this.request();
  }

  /** Scrolls only when there is a new row, so that a paused world can be looked over. */
  followNewestRow() {
    const { generation } = this.frame;
    if (generation === this.followedGeneration) return;
    this.followedGeneration = generation;
    const scrolled = this.board.camera.scrollToRow(Number(generation));
    if (scrolled) this.refresh();
  }

  request() {
    if (this.waiting || this.board.rules.length === 0) return;
    if (this.outdated || this.playing || this.frame?.busy) {
      this.waiting = this.send("frame", this.board.camera.frameRequest);
      this.outdated = false;
    }
  }

  /** Starts the loop, which then runs at each refresh of the screen. */
  run() {
    if (this.frame && (!this.drawn || this.outdated)) this.draw();
    this.request();
    requestAnimationFrame(() => this.run());
  }

  draw() {
    this.drawn = true;
    this.board.draw(this.frame, this.bytes);
    if (!this.playing || this.framesPlayed % FRAMES_A_PLOT === 0) this.plot.draw();
    if (this.playing) this.framesPlayed += 1;
    showFigures(this.frame, this.playing);
  }
}
