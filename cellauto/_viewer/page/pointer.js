// Mouse, pen and touch on the board. The main button or one finger uses the tool. Any other button
// pans, and two fingers pan and zoom.

// How far the wheel turns to double the scale.
const PIXELS_A_DOUBLING = 300;
const LINES_A_DOUBLING = 10;

export class PointerInput {
  pressed = new Map(); // the latest event of each pointer that is down, by its id
  pendingPress = null; // a finger may be the first of two, so it acts only once it moves or lifts
  drag = null; // from Tools.startDrag
  pane = 0;

  constructor(camera, tools, onViewChange) {
    this.camera = camera;
    this.tools = tools;
    this.onViewChange = onViewChange;
  }

  listen(canvas) {
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => this.move(event);
    canvas.onpointerup = (event) => this.release(event);
    canvas.onpointercancel = (event) => this.cancel(event);
    canvas.onpointerleave = () => this.tools.hover(this.pane, null);
    canvas.onwheel = (event) => this.scroll(event);
    canvas.oncontextmenu = (event) => event.preventDefault();
  }

  press(event) {
    event.currentTarget.setPointerCapture(event.pointerId);
    this.pressed.set(event.pointerId, event);
    this.abandonDrag();
    this.pane = this.camera.paneAt(event.offsetX, event.offsetY);
    if (this.pressed.size === 1 && event.button === 0) this.pendingPress = event;
    if (event.pointerType !== "touch") this.startPendingDrag();
  }

  move(event) {
    const previous = this.pressed.get(event.pointerId);
    if (!previous) {
      this.pane = this.camera.paneAt(event.offsetX, event.offsetY);
      this.tools.hover(this.pane, this.cellOf(event));
      return;
    }
    this.pressed.set(event.pointerId, event);
    this.startPendingDrag();
    if (this.drag) this.drag.moveTo(this.cellOf(event));
    else this.panAndPinch(previous, event);
  }

  release(event) {
    this.startPendingDrag();
    this.drag?.finish?.(this.cellOf(event));
    this.drag = null;
    this.pressed.delete(event.pointerId);
  }

  cancel(event) {
    this.abandonDrag();
    this.pressed.delete(event.pointerId);
  }

  scroll(event) {
    event.preventDefault();
    const inPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;
    const doublings = -event.deltaY / (inPixels ? PIXELS_A_DOUBLING : LINES_A_DOUBLING);
    this.camera.zoom(2 ** doublings, event.offsetX, event.offsetY);
    this.onViewChange();
  }

  /** Moves the view with the pointers' midpoint, and zooms it by the gap between two. */
  panAndPinch(previous, event) {
    const pointers = this.pressed.size;
    const across = event.clientX - previous.clientX;
    const down = event.clientY - previous.clientY;
    this.camera.pan(across / pointers, down / pointers);
    const other = [...this.pressed.values()].find((pointer) => pointer !== event);
    if (other) {
      const px = (event.offsetX + other.offsetX) / 2;
      const py = (event.offsetY + other.offsetY) / 2;
      this.camera.zoom(gap(event, other) / gap(previous, other), px, py);
    }
    this.onViewChange();
  }

  startPendingDrag() {
    if (this.pendingPress)
      this.drag = this.tools.startDrag(this.pane, this.cellOf(this.pendingPress));
    this.pendingPress = null;
  }

  abandonDrag() {
    this.drag?.abandon?.();
    this.drag = null;
    this.pendingPress = null;
  }

  cellOf(event) {
    return this.camera.cellAt(event.offsetX, event.offsetY, this.pane);
  }
}

/** The pixels between two pointers. It is never 0, so that it can be divided by. */
function gap(first, second) {
  return Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY) || 1;
}
