// The tools: what a drag on the board does. It draws, erases, stamps, selects, or moves the
// selection. A cell is [x, y].

const FULL_CIRCLE = 12; // turns: a whole number of circles in quarters, sixths or halves
const LONGEST_LINE = 2000; // steps between two places of the pointer

export class Tools {
  current = "draw"; // or "erase", "select", "pan" or "stamp"
  drawState = 1;
  stamp = { name: "", turns: 0, flip: false }; // with no name, it is what was copied
  stampPlace = null; // { pane, x, y }, under the pointer
  awaitedPreview = null; // the stamp and place that the server is previewing

  /** Calls `onChange()` when the tool, the selection or the preview changes. */
  constructor(board, send, onChange) {
    this.board = board;
    this.send = send;
    this.onChange = onChange;
  }

  use(tool, stampName) {
    this.current = tool;
    this.stamp = { name: stampName, turns: 0, flip: false };
    this.stampPlace = null;
    this.board.preview = null;
    const keepsSelection = tool === "select" || tool === "pan";
    this.select(keepsSelection ? this.board.selection : null);
  }

  select(selection) {
    this.board.selection = selection;
    this.onChange();
  }

  /** Moves the selection to the box in which the server has put its cells. */
  followMove([x, y, width, height]) {
    const { selection, rules } = this.board;
    if (!selection) return;
    // A 1-D world's rows on screen are its generations, so the selection keeps its own.
    const box = rules[0].oneRow ? { x, width } : { x, y, width, height };
    this.select({ ...selection, ...box });
  }

  /** The fields that make a command apply to the selection. With none, it is the whole world. */
  get selectionFields() {
    if (!this.board.selection) return {};
    const { pane, ...area } = this.board.selection;
    return { pane, area };
  }

  /** Turns or flips the selection or, if there is none, the stamp. */
  reorient({ turns = 0, flip = false }) {
    if (this.board.selection) {
      this.send("move", { ...this.selectionFields, turns, flip });
      return;
    }
    const { stamp } = this;
    if (flip) {
      // A stamp is flipped before it is turned, so flipping what is on screen reverses its turns.
      stamp.flip = !stamp.flip;
      stamp.turns = FULL_CIRCLE - stamp.turns;
    }
    stamp.turns = (stamp.turns + turns) % FULL_CIRCLE;
    if (this.stampPlace) this.requestPreview();
  }

  /** Previews the stamp at a cell, or nowhere if that is null. */
  hover(pane, cell) {
    if (this.current !== "stamp") return;
    if (cell) {
      this.stampPlace = { pane, x: cell[0], y: cell[1] };
      this.requestPreview();
    } else {
      this.stampPlace = null;
      this.showPreview(null);
    }
  }

  /** Only one preview is asked for at a time, so that they cannot queue up. */
  requestPreview() {
    if (this.awaitedPreview) return;
    const sent = this.send("preview", { ...this.stamp, ...this.stampPlace });
    if (sent) this.awaitedPreview = { ...this.stampPlace, ...this.stamp };
  }

  /** Shows the server's preview, and asks again if the stamp has moved or turned meanwhile. */
  receivePreview(cells) {
    const asked = this.awaitedPreview;
    this.awaitedPreview = null;
    if (!this.stampPlace) {
      this.showPreview(null);
      return;
    }
    this.showPreview({ pane: asked.pane, cells });
    const wanted = { ...this.stampPlace, ...this.stamp };
    if (Object.keys(wanted).some((key) => wanted[key] !== asked[key])) this.requestPreview();
  }

  showPreview(preview) {
    this.board.preview = preview;
    this.onChange();
  }

  /**
   * Starts the tool's work at a cell. Returns null if the drag should pan instead, and otherwise an
   * object with `moveTo(cell)`, and perhaps `finish(cell)` and `abandon()`.
   */
  startDrag(pane, cell) {
    switch (this.current) {
      case "pan":
        return null;
      case "stamp":
        return this.startStamping(pane, cell);
      case "select":
        return this.isSelected(pane, cell)
          ? this.startMoving(cell)
          : this.startSelecting(pane, cell);
      default:
        return this.startStroke(pane, cell);
    }
  }

  isSelected(pane, [x, y]) {
    const box = this.board.selection;
    if (box?.pane !== pane) return false;
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
  }

  startStroke(pane, start) {
    const state = this.current === "erase" ? 0 : this.drawState;
    this.send("paint", { pane, state, points: [start], stroke: "starts" });
    let last = start;
    const moveTo = (cell) => {
      if (cell[0] === last[0] && cell[1] === last[1]) return;
      this.send("paint", { pane, state, points: line(last, cell), stroke: "continues" });
      last = cell;
    };
    return { moveTo };
  }

  startStamping(pane, start) {
    this.hover(pane, start);
    return {
      moveTo: (cell) => this.hover(pane, cell),
      finish: ([x, y]) => this.send("stamp", { ...this.stamp, pane, x, y }),
    };
  }

  startSelecting(pane, [x0, y0]) {
    this.select(null);
    const moveTo = ([x, y]) => {
      const width = Math.abs(x - x0) + 1;
      const height = Math.abs(y - y0) + 1;
      this.select({ pane, x: Math.min(x, x0), y: Math.min(y, y0), width, height });
    };
    return { moveTo };
  }

  /** Only the selection's outline follows the pointer. Its cells move when the drag ends. */
  startMoving([x0, y0]) {
    const before = this.board.selection;
    const fields = this.selectionFields;
    const moveTo = ([x, y]) =>
      this.select({ ...before, x: before.x + x - x0, y: before.y + y - y0 });
    const finish = ([x, y]) => {
      moveTo([x, y]);
      if (x !== x0 || y !== y0) this.send("move", { ...fields, dx: x - x0, dy: y - y0 });
    };
    return { moveTo, finish, abandon: () => this.select(before) };
  }
}

/** The cells on a straight line between two different cells, with both ends. */
function line([x0, y0], [x1, y1]) {
  const steps = Math.min(LONGEST_LINE, Math.max(Math.abs(x1 - x0), Math.abs(y1 - y0)));
  const along = (from, to, step) => Math.round(from + ((to - from) * step) / steps);
  return Array.from({ length: steps + 1 }, (_, step) => [along(x0, x1, step), along(y0, y1, step)]);
}
