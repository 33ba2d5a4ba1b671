// Mouse, pen and touch on the board. One finger uses the tool; two pan and zoom.

export function watchPointer(board, { tool, paint, stamp, moved }) {
  const { canvas } = board, down = new Map();
  let last = null; // the cell that the stroke has reached
  let pinched = false;

  const cellOf = (event) => {
    const { x, y } = board.cellAt(event.offsetX, event.offsetY);
    return [Math.floor(x), Math.floor(y)];
  };
  const paints = (event) => !pinched && event.buttons === 1 && ["draw", "erase"].includes(tool());
  const strokeTo = (cell) => {
    paint(line(last ?? cell, cell));
    last = cell;
  };

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, event);
    pinched = down.size > 1;
    last = null;
    // A finger may be the first of two, so it draws only once it moves or lifts.
    if (paints(event) && event.pointerType !== "touch") strokeTo(cellOf(event));
  };

  canvas.onpointermove = (event) => {
    const before = down.get(event.pointerId);
    if (!before) return;
    down.set(event.pointerId, event);
    if (paints(event)) {
      last ??= cellOf(before);
      return strokeTo(cellOf(event));
    }
    board.pan((event.clientX - before.clientX) / down.size, (event.clientY - before.clientY) / down.size);
    const other = [...down.values()].find((pointer) => pointer !== event);
    if (other) {
      const gap = (from) => Math.hypot(from.clientX - other.clientX, from.clientY - other.clientY) || 1;
      board.zoom(gap(event) / gap(before), (event.offsetX + other.offsetX) / 2, (event.offsetY + other.offsetY) / 2);
    }
    moved();
  };

  canvas.onpointerup = (event) => {
    const before = down.get(event.pointerId);
    down.delete(event.pointerId);
    if (!before || pinched || event.button !== 0) return;
    if (tool() === "stamp") stamp(...cellOf(event));
    else if (!last && paints(before)) strokeTo(cellOf(event));
  };
  canvas.onpointercancel = (event) => down.delete(event.pointerId);
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    board.zoom(2 ** (-event.deltaY / (event.deltaMode ? 10 : 300)), event.offsetX, event.offsetY);
    moved();
  };
}

function line([x0, y0], [x1, y1]) {
  const steps = Math.min(2000, Math.max(Math.abs(x1 - x0), Math.abs(y1 - y0)));
  const along = (from, to, i) => Math.round(from + ((to - from) * i) / (steps || 1));
  return Array.from({ length: steps + 1 }, (_, i) => [along(x0, x1, i), along(y0, y1, i)]);
}
