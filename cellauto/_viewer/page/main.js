// Wires the controls to the server. Every rule runs there; this page only draws.

import { Board } from "./board.js";
import { Connection } from "./connection.js";
import { $, count, download, notify, showCatalogue, showRuleError, showRules, showStates } from "./panel.js";
import { Plot } from "./plot.js";
import { watchPointer } from "./pointer.js";
import { Tools } from "./tools.js";

const SPEEDS = [1, 3, 10, 30, 60, 250, 1000, 10_000, 100_000, 1_000_000, null];
const LARGEST_FILE = 16 * 2 ** 20;
const ASK_EVERY = 500; // ms: whether another tab has changed the world, and how far a film has got

const board = new Board($("board")), plot = new Plot($("plot"));
const state = { playing: false, waiting: false, stale: true, fit: false, drawings: 0, edition: null, followed: null };
let latest = null; // the last frame and its bytes
let answered = null; // the edition of the world that the answer on show is about
let typedIn = null; // a list that is being worked by keyboard

const server = new Connection((about, bytes) => replies[about.kind](about, bytes), (open) => {
  state.waiting = false;
  notify(open ? "" : "The server has stopped. Start cellauto view again, and open the link that it prints.", 0);
  if (open) server.send("hello");
  else $("saving").hidden = true;
});
const send = server.send.bind(server);
const tools = new Tools(board, send, () => {
  if (latest) latest.drawn = false;
  if (answered) showAnswer("");
  $("piece").hidden = !board.selection && tools.name !== "stamp";
  for (const button of document.querySelectorAll("[data-for-selection]")) button.hidden = !board.selection;
});

const replies = {
  frame(frame, bytes) {
    const keepingUp = latest?.drawn;
    latest = { frame, bytes, drawn: false };
    state.waiting = false;
    if (state.fit) fit();
    if (board.rules[0]?.oneRow && frame.generation !== state.followed) {
      state.followed = frame.generation;
      if (board.follow(Number(frame.generation), barHeight())) state.stale = true;
    }
    plot.add(Number(frame.generation), frame.populations.map(Number));
    if (keepingUp) requestFrame();
  },
  state({ edition, rules, grid, playing, speed, can, copied, catalogue, note, fit, accepted, selection, deselect, paste }) {
    const changed = JSON.stringify(rules) !== JSON.stringify(board.rules);
    Object.assign(board, { rules, grid });
    Object.assign(state, { edition, playing, stale: true, fit: state.fit || fit });
    if (changed || accepted) showRules(rules, send);
    if (changed) chooseState(rules[0].light.length > 100 ? rules[0].light.length - 1 : 1);
    if (changed || (answered && answered !== edition)) showAnswer("");
    if (accepted && document.activeElement.matches("#rule, #second")) document.activeElement.blur();
    if (fit || deselect) tools.select(null);
    if (paste) actions.paste();
    $("paste").hidden = !copied;
    if (selection) tools.moved(selection);
    $("play").textContent = playing ? "Pause" : "Play";
    $("speed").selectedIndex = SPEEDS.indexOf(speed);
    for (const [id, able] of Object.entries(can)) $(id).disabled = !able;
    if (catalogue) showCatalogue(catalogue);
    if (note) notify(note);
  },
  status({ edition, saving }) {
    if (edition !== state.edition) send("state");
    $("saving").hidden = saving === null;
    $("saved").value = saving ?? 0;
  },
  error({ text, to }) {
    if (to === "parameter") showRules(board.rules, send);
    if (to === "rule" || to === "parameter") return showRuleError(text);
    if (to === "move") tools.select(null);
    if (to === "preview") return tools.previewed([]);
    if (to === "frame") {
      Object.assign(state, { waiting: false, playing: false });
      $("play").textContent = "Play";
    }
    showAnswer("");
    notify(text[0].toUpperCase() + text.slice(1), 12);
  },
  answer({ text, edition, rules }) {
    const stale = rules ? String(rules) !== String(board.rules.map((rule) => rule.text)) : edition < state.edition;
    if (!stale) showAnswer(text, edition);
  },
  preview: ({ cells }) => tools.previewed(cells),
  async text({ text }) {
    send("state");
    try {
      await navigator.clipboard.writeText(text);
      notify("Copied.", 2);
    } catch {
      if (!board.selection) download("pattern.rle", text);
    }
  },
  file({ name }, bytes) {
    notify(name.endsWith(".zip") ? "The pattern is too large for one file. Unzip this, and run viewed.yaml." : "", 12);
    $("saving").hidden = true;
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

function showAnswer(text, edition) {
  [$("answer").textContent, answered] = [text, edition];
}

function chooseState(chosen) {
  tools.state = chosen;
  showStates(board.rules[0], chosen, (picked) => {
    chooseState(picked);
    useTool("draw");
  });
}

const barHeight = () => $("board").clientHeight - document.querySelector("nav").offsetTop;

function fit() {
  board.fit(latest?.frame.extent, barHeight());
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
  send("pace", { speed: SPEEDS[$("speed").selectedIndex] });
}

function useTool(tool, stamp = "") {
  $("stamp").value = stamp;
  tools.use(($("board").dataset.tool = tool), stamp);
  for (const button of $("tools").querySelectorAll("[data-tool]")) {
    button.ariaPressed = String(button.dataset.tool === tool);
  }
}

function load(blob, pasted = false) {
  if (blob.size > LARGEST_FILE) return notify("That is over 16 MB. Open it with: cellauto view FILE");
  const reader = new FileReader();
  reader.onload = () => send("load", { base64: reader.result.split(",").at(-1), name: blob.name, pasted });
  reader.readAsDataURL(blob);
}

function ask(question, details) {
  showAnswer("Running it to find out…", question === "identify" && state.edition + state.playing);
  send(question, details);
}

function identify() {
  if (state.playing) play(false);
  ask("identify", tools.target);
}

function selectAll() {
  const [x, y, width, height] = latest.frame.extent ?? [0, 0, 1, 1];
  useTool("select");
  tools.select({ pane: 0, x, y, width, height });
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  if (board.rules.length) chooseState(tools.state);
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
  copy: () => send("copy", tools.target),
  "copy-selection": () => board.selection && send("copy", tools.target),
  cut: () => board.selection && send("cut", tools.target),
  delete: () => board.selection && send("erase", tools.target),
  paste: () => useTool("stamp"),
  turn: () => tools.reorient({ turns: 1 }),
  flip: () => tools.reorient({ flip: true }),
  undo: () => send("undo"),
  redo: () => send("redo"),
  cancel: () => send("cancel"),
  identify,
  classify: () => ask("classify"),
  menu: () => ($("panel").hidden = !$("panel").hidden),
  theme: () => setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark"),
};
const keys = {
  " ": actions.play, arrowright: actions.step, arrowleft: actions.back, r: actions.reset, f: fit,
  s: actions.soup, c: actions.copy, m: actions.menu, l: actions.theme,
  d: () => useTool("draw"), e: () => useTool("erase"), h: () => useTool("pan"),
  a: () => useTool("select"), t: actions.turn, x: actions.flip, escape: () => useTool("draw"),
  delete: actions.delete, backspace: actions.delete,
  "+": () => zoom(2), "=": () => zoom(2), "-": () => zoom(0.5),
  "[": () => changeSpeed(-1), "]": () => changeSpeed(1),
};
const controlKeys = { z: actions.undo, y: actions.redo, x: actions.cut, c: actions["copy-selection"], a: selectAll };
const typing = ({ target, key }) =>
  target.matches?.("[type=range]") ? key?.startsWith("Arrow") : target.matches?.("input, select");

for (const [id, action] of Object.entries(actions)) $(id).onclick = action;
for (const button of document.querySelectorAll("button[data-tool]")) {
  button.onclick = () => useTool(button.dataset.tool);
}
for (const button of document.querySelectorAll("[data-save]")) {
  button.onclick = () => {
    [$("saving").hidden, $("saved").value] = [false, 0];
    send("save", { ...board.box, kind: button.dataset.save });
  };
}
$("speed").append(...SPEEDS.map((n) => new Option(n ? `${n.toLocaleString("en-GB")} / s` : "doubling")));
$("speed").onchange = () => changeSpeed(0);
$("rule").onchange = () => send("rule", { text: $("rule").value });
$("second").onchange = () => send("rule", { text: $("second").value, second: true });
$("rules").onchange = () => $("rules").value && send("rule", { text: $("rules").value });
$("rules").onblur = () => ($("rules").value = "");
$("stamp").onchange = () => useTool($("stamp").value ? "stamp" : "draw", $("stamp").value);
$("state").onchange = () => chooseState(Math.max(0, Math.min($("state").max, Math.round($("state").value))));
$("file").onchange = () => {
  for (const file of $("file").files) load(file);
  $("file").value = "";
};
$("timeline").oninput = () => {
  const [first, last] = latest.frame.span.map(BigInt);
  send("goto", { generation: String(first + ((last - first) * BigInt($("timeline").value)) / 1000n) });
};

document.onpointerdown = () => (typedIn = null);
document.onkeydown = (event) => {
  typedIn = event.target;
  if (event.key === "Escape") document.activeElement.blur();
  const key = event.key.toLowerCase(), control = event.ctrlKey || event.metaKey;
  if (control && key === "c" && String(getSelection())) return; // words on the page are being copied
  const action = control ? controlKeys[key === "z" && event.shiftKey ? "y" : key] : keys[key];
  const pressingButton = key === " " && event.target.matches("button, summary");
  if (!action || typing(event) || pressingButton || event.altKey) return;
  event.preventDefault();
  action();
};
// After a click or a choice, keys and pastes belong to the world again.
document.onclick = (event) => event.detail && document.activeElement.matches("button, [type=range]") && document.activeElement.blur();
document.onchange = ({ target }) => target.matches("select") && target !== typedIn && target.blur();
document.onpaste = (event) => {
  if (typing(event)) return;
  const pasted = event.clipboardData.files[0] ?? new Blob([event.clipboardData.getData("text")]);
  if (pasted.size) load(pasted, true);
  else if (!$("paste").hidden) actions.paste();
};
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  load(event.dataTransfer.files[0] ?? new Blob([event.dataTransfer.getData("text")]));
};

watchPointer(board, {
  gesture: (pane, cell) => tools.gesture(pane, cell),
  hover: (pane, cell) => tools.hover(pane, cell),
  moved: () => (state.stale = true),
});
setInterval(() => document.hidden || send("status"), ASK_EVERY);
new ResizeObserver(() => (state.stale = true)).observe($("board"));
setTheme(matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
$("panel").hidden = matchMedia("(max-width: 720px)").matches;
animate();
