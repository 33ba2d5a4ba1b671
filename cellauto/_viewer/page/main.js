// Wires the controls to the server. Every rule runs there; this page only draws.

import { Board } from "./board.js";
import { Connection } from "./connection.js";
import { $, count, download, notify, showCatalogue, showRuleError, showRules } from "./panel.js";
import { Plot } from "./plot.js";
import { watchPointer } from "./pointer.js";

const SPEEDS = [1, 3, 10, 30, 60, 250, 1000, 10_000, 100_000, 1_000_000, null];
const LARGEST_FILE = 16 * 2 ** 20;

const board = new Board($("board")), plot = new Plot($("plot"));
const state = { tool: "draw", turns: 0, playing: false, waiting: false, stale: true, fit: false, drawings: 0 };
let latest = null; // the last frame and its bytes

const server = new Connection((about, bytes) => replies[about.kind](about, bytes), (open) => {
  state.waiting = false;
  notify(open ? "" : "Not connected. Is cellauto view still running?");
  if (open) server.send("hello");
});
const send = server.send.bind(server);

const replies = {
  frame(frame, bytes) {
    const keepingUp = latest?.drawn;
    latest = { frame, bytes, drawn: false };
    state.waiting = false;
    if (state.fit) fit();
    plot.add(Number(frame.generation), frame.populations.map(Number));
    if (keepingUp) requestFrame();
  },
  state({ rules, grid, speed, catalogue, note, fit }) {
    if (JSON.stringify(rules) !== JSON.stringify(board.rules) || !$("rule-error").hidden) {
      $("answer").textContent = "";
      showRules(rules, (part, count) => send("toggle", { part, count }));
    }
    Object.assign(board, { rules, grid });
    Object.assign(state, { playing: speed !== 0, stale: true, fit: state.fit || fit });
    $("play").textContent = state.playing ? "Pause" : "Play";
    if (catalogue) showCatalogue(catalogue);
    if (note) notify(note);
  },
  error({ text, to }) {
    if (to === "rule") return showRuleError(text);
    if (to === "frame") {
      Object.assign(state, { waiting: false, playing: false });
      $("play").textContent = "Play";
    }
    $("answer").textContent = "";
    notify(text, 12);
  },
  answer: ({ text }) => ($("answer").textContent = text),
  text: ({ text }) => navigator.clipboard.writeText(text).then(
    () => notify("Copied.", 2),
    () => download("pattern.rle", text),
  ),
  file({ name }, bytes) {
    notify("");
    download(name, bytes);
  },
};

/** One frame is asked for at a time, and never more than one ahead of the drawing. */
function requestFrame() {
  if (state.waiting || !board.rules.length) return;
  if (state.stale || state.playing || latest?.frame.busy) {
    state.waiting = send("frame", board.request);
    state.stale = false;
  }
}

function animate() {
  if (latest && (!latest.drawn || state.stale)) {
    const { frame, bytes } = latest;
    latest.drawn = true;
    board.draw(frame, bytes);
    if (!state.playing || state.drawings++ % 6 === 0) plot.draw();
    showFigures(frame);
  }
  requestFrame();
  requestAnimationFrame(animate);
}

function showFigures({ generation, populations, span, engine, busy }) {
  $("generation").textContent = count(generation) + (busy && !state.playing ? "…" : "");
  $("population").textContent = populations.map(count).join(" / ");
  $("engine").textContent = engine;
  const [first, last] = span.map(BigInt);
  if (!$("timeline").matches(":active")) {
    $("timeline").value = Number((1000n * (BigInt(generation) - first)) / (last - first || 1n));
  }
}

function fit() {
  board.fit(latest?.frame.extent);
  Object.assign(state, { fit: false, stale: true });
}

function zoom(factor) {
  board.zoom(factor);
  state.stale = true;
}

function play(on = !state.playing) {
  send("play", { speed: on ? SPEEDS[$("speed").selectedIndex] : 0 });
}

function changeSpeed(by) {
  $("speed").selectedIndex = Math.max(0, Math.min(SPEEDS.length - 1, $("speed").selectedIndex + by));
  if (state.playing) play(true);
}

function useTool(tool) {
  state.tool = $("board").dataset.tool = tool;
  if (tool !== "stamp") $("stamp").value = "";
  for (const button of $("tools").querySelectorAll("[data-tool]")) {
    button.ariaPressed = String(button.dataset.tool === tool);
  }
}

function load(blob) {
  if (blob.size > LARGEST_FILE) return notify("That is over 16 MB. Open it with: cellauto view FILE");
  const reader = new FileReader();
  reader.onload = () => send("load", { base64: reader.result.split(",").at(-1) });
  reader.readAsDataURL(blob);
}

function ask(question) {
  $("answer").textContent = "Running it to find out…";
  send(question);
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  state.stale = true;
}

const actions = {
  play: () => play(),
  step: () => send("step", { by: 1 }),
  back: () => send("step", { by: -1 }),
  reset: () => send("reset"),
  fit,
  soup: () => send("soup", { ...board.box, density: board.rules[0].density }),
  clear: () => send("clear"),
  open: () => $("file").click(),
  copy: () => send("copy"),
  identify: () => ask("identify"),
  classify: () => ask("classify"),
  menu: () => ($("panel").hidden = !$("panel").hidden),
  theme: () => setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark"),
};
const keys = {
  " ": actions.play, arrowright: actions.step, arrowleft: actions.back, r: actions.reset, f: fit,
  s: actions.soup, c: actions.copy, m: actions.menu, l: actions.theme,
  d: () => useTool("draw"), e: () => useTool("erase"), h: () => useTool("pan"),
  t: () => notify(`Stamps turn by ${90 * (state.turns = (state.turns + 1) % 4)}°.`, 2),
  "+": () => zoom(2), "=": () => zoom(2), "-": () => zoom(0.5),
  "[": () => changeSpeed(-1), "]": () => changeSpeed(1),
};
const typing = (event) => event.target.matches?.("input, select");

for (const [id, action] of Object.entries(actions)) $(id).onclick = action;
for (const button of document.querySelectorAll("button[data-tool]")) {
  button.onclick = () => useTool(button.dataset.tool);
}
for (const button of document.querySelectorAll("[data-save]")) {
  button.onclick = () => {
    notify("Saving…", 600);
    send("save", { ...board.box, kind: button.dataset.save });
  };
}
$("speed").append(...SPEEDS.map((n) => new Option(n ? `${n.toLocaleString("en-GB")} / s` : "doubling")));
$("speed").selectedIndex = SPEEDS.indexOf(30);
$("speed").onchange = () => changeSpeed(0);
$("rule").onchange = () => send("rule", { text: $("rule").value });
$("second").onchange = () => send("rule", { text: $("second").value, second: true });
$("rules").onchange = () => {
  send("rule", { text: $("rules").value });
  $("rules").value = "";
};
$("stamp").onchange = () => useTool($("stamp").value ? "stamp" : "draw");
$("file").onchange = () => {
  [...$("file").files].forEach(load);
  $("file").value = "";
};
$("timeline").oninput = () => {
  const [first, last] = latest.frame.span.map(BigInt);
  send("goto", { generation: String(first + ((last - first) * BigInt($("timeline").value)) / 1000n) });
};

document.onkeydown = (event) => {
  const action = keys[event.key.toLowerCase()];
  const pressingButton = event.key === " " && event.target.matches("button:focus-visible");
  if (!action || typing(event) || pressingButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};
// After a choice, keys and pastes belong to the world again.
document.onchange = (event) => event.target.matches("select, #rule, #second") && event.target.blur();
document.onpaste = (event) => {
  if (!typing(event)) load(event.clipboardData.files[0] ?? new Blob([event.clipboardData.getData("text")]));
};
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  load(event.dataTransfer.files[0] ?? new Blob([event.dataTransfer.getData("text")]));
};

watchPointer(board, {
  tool: () => state.tool,
  paint: (points) => send("paint", { points, state: state.tool === "erase" ? 0 : Number($("state").value) }),
  stamp: (x, y) => send("stamp", { name: $("stamp").value, x, y, turns: state.turns }),
  moved: () => (state.stale = true),
});
new ResizeObserver(() => (state.stale = true)).observe($("board"));
setTheme(matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
$("panel").hidden = matchMedia("(max-width: 720px)").matches;
animate();
