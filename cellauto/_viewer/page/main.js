// The page's start. It joins the parts, handles the server's replies, and binds the controls.
//
// Every rule runs on the server. A control only sends a command, and the page changes when the
// reply comes. session.py describes both.

import { Board } from "./board.js";
import { Connection } from "./connection.js";
import { byId, clamp, currentTheme } from "./dom.js";
import { download, listenForFiles } from "./files.js";
import { FrameLoop } from "./frame-loop.js";
import { listenForKeys, releaseFocusAfterClicks } from "./keyboard.js";
import {
  generationOnTimeline,
  notify,
  showCatalogue,
  showRuleError,
  showRules,
  showSaving,
  showStates,
} from "./panel.js";
import { Plot } from "./plot.js";
import { PointerInput } from "./pointer.js";
import { Tools } from "./tools.js";

// In generations a second. Null doubles each jump.
const SPEEDS = [1, 3, 10, 30, 60, 250, 1000, 10_000, 100_000, 1_000_000, null];
const STATUS_EVERY = 500; // ms between asking about other tabs' changes and a film's progress
const LONG_NOTICE = 12; // seconds
const MOST_DISTINCT_STATES = 100; // more are levels, as in Lenia, where state 1 hardly shows
const SERVER_GONE =
  "The server has stopped. Start cellauto view again, and open the link that it prints.";
const SAVED_AS_ZIP = "The pattern is too large for one file. Unzip this, and run viewed.yaml.";

const connection = new Connection(onReply, onConnectionChange);
const send = connection.send.bind(connection);
const board = new Board(byId("board"), document.querySelector("nav"));
const frames = new FrameLoop(board, new Plot(byId("plot")), send);
const tools = new Tools(board, send, onToolsChange);

let revision = null; // of the worlds, which the server raises at each change
let answerRevision = null; // what the answer on show is about, or null if it is about the rules

// Replies

const REPLY_HANDLERS = {
  frame: (frame, bytes) => frames.receive(frame, bytes),
  preview: ({ cells }) => tools.receivePreview(cells),
  state: onState,
  status: onStatus,
  error: onError,
  answer: onAnswer,
  text: onCopiedText,
  file: onFile,
};

function onReply(header, bytes) {
  REPLY_HANDLERS[header.kind](header, bytes);
}

function onConnectionChange(isOpen) {
  frames.waiting = false;
  notify(isOpen ? "" : SERVER_GONE, 0);
  if (isOpen) send("hello");
  else showSaving(null);
}

function onState(state) {
  revision = state.revision;
  updateRules(state);
  if (answerRevision !== null && answerRevision !== revision) showAnswer("");

  frames.refresh();
  if (state.fit) frames.fitNextFrame = true;
  if (state.fit || state.deselect) tools.select(null);
  if (state.paste) useTool("stamp");
  if (state.selection) tools.followMove(state.selection);

  setPlaying(state.playing);
  byId("speed").selectedIndex = SPEEDS.indexOf(state.speed);
  byId("paste").hidden = !state.copied;
  byId("undo").disabled = !state.can.undo;
  byId("redo").disabled = !state.can.redo;
  if (state.catalogue) showCatalogue(state.catalogue);
  if (state.note) notify(state.note);
}

/** Leaves the panel alone unless the rules have changed, since the user may be typing in it. */
function updateRules({ rules, grid, accepted }) {
  const changed = JSON.stringify(rules) !== JSON.stringify(board.rules);
  board.setWorlds(rules, grid);
  if (changed || accepted) showRules(rules, send);
  if (changed) {
    const states = rules[0].light.length;
    setDrawState(states > MOST_DISTINCT_STATES ? states - 1 : 1);
    showAnswer("");
  }
  if (accepted && document.activeElement.matches("#rule, #second")) document.activeElement.blur();
}

function onStatus(status) {
  if (status.revision !== revision) send("state");
  showSaving(status.saving);
}

function onError({ text, to: action }) {
  if (action === "rule" || action === "parameter") {
    if (action === "parameter") showRules(board.rules, send); // which puts the old value back
    showRuleError(text);
    return;
  }
  if (action === "preview") {
    tools.receivePreview([]);
    return;
  }
  if (action === "move") tools.select(null);
  if (action === "frame") {
    frames.waiting = false;
    setPlaying(false);
  }
  showAnswer("");
  notify(text[0].toUpperCase() + text.slice(1), LONG_NOTICE);
}

/** Shows an answer, unless what it is about has changed while it was being worked out. */
function onAnswer(answer) {
  if (answer.rules) {
    const rulesNow = board.rules.map((rule) => rule.text);
    if (String(answer.rules) === String(rulesNow)) showAnswer(answer.text);
  } else if (answer.revision >= revision) {
    showAnswer(answer.text, answer.revision);
  }
}

async function onCopiedText({ text }) {
  send("state");
  try {
    await navigator.clipboard.writeText(text);
    notify("Copied.", 2);
  } catch {
    // The browser has refused. A selection can still be pasted here, from the server's copy.
    if (!board.selection) download("pattern.rle", text);
  }
}

function onFile({ name }, bytes) {
  notify(name.endsWith(".zip") ? SAVED_AS_ZIP : "", LONG_NOTICE);
  showSaving(null);
  download(name, bytes);
}

// The page's own state

function onToolsChange() {
  frames.redraw();
  if (answerRevision !== null) showAnswer("");
  byId("piece").hidden = !board.selection && tools.current !== "stamp";
  for (const button of document.querySelectorAll("[data-for-selection]")) {
    button.hidden = !board.selection;
  }
}

function setPlaying(playing) {
  frames.playing = playing;
  byId("play").textContent = playing ? "Pause" : "Play";
}

function showAnswer(text, aboutRevision = null) {
  byId("answer").textContent = text;
  answerRevision = aboutRevision;
}

function setDrawState(state) {
  tools.drawState = state;
  showStates(board.rules[0], state, (picked) => {
    setDrawState(picked);
    useTool("draw");
  });
}

function useTool(tool, stampName = "") {
  byId("stamp").value = stampName;
  byId("board").dataset.tool = tool;
  tools.use(tool, stampName);
  for (const button of document.querySelectorAll("button[data-tool]")) {
    button.ariaPressed = String(button.dataset.tool === tool);
  }
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  if (board.rules.length > 0) setDrawState(tools.drawState); // to recolour the legend
  frames.refresh();
}

// What the controls do

function chosenSpeed() {
  return SPEEDS[byId("speed").selectedIndex];
}

function changeSpeed(steps) {
  const list = byId("speed");
  list.selectedIndex = clamp(list.selectedIndex + steps, 0, SPEEDS.length - 1);
  send("pace", { speed: chosenSpeed() });
}

function zoom(factor) {
  board.camera.zoom(factor);
  frames.refresh();
}

function identify() {
  if (frames.playing) send("play", { speed: 0 });
  const revisionOncePaused = frames.playing ? revision + 1 : revision;
  showAnswer("Running it to find out…", revisionOncePaused);
  send("identify", tools.selectionFields);
}

function classify() {
  showAnswer("Running it to find out…");
  send("classify");
}

function selectAll() {
  const [x, y, width, height] = frames.extent;
  useTool("select");
  tools.select({ pane: 0, x, y, width, height });
}

function sendForSelection(action) {
  if (board.selection) send(action, tools.selectionFields);
}

function save(kind) {
  showSaving(0);
  send("save", { ...board.camera.box, kind });
}

function togglePanel() {
  byId("panel").hidden = !byId("panel").hidden;
}

// By the id of each button.
const BUTTONS = {
  play: () => send("play", { speed: frames.playing ? 0 : chosenSpeed() }),
  step: () => send("step", { by: 1 }),
  back: () => send("step", { by: -1 }),
  reset: () => send("reset"),
  fit: () => frames.fit(),
  soup: () => send("soup", { ...board.camera.box, density: board.rules[0].density }),
  clear: () => send("clear"),
  open: () => byId("file").click(),
  copy: () => send("copy", tools.selectionFields),
  "copy-selection": () => sendForSelection("copy"),
  cut: () => sendForSelection("cut"),
  delete: () => sendForSelection("erase"),
  paste: () => useTool("stamp"),
  turn: () => tools.reorient({ turns: 1 }),
  flip: () => tools.reorient({ flip: true }),
  undo: () => send("undo"),
  redo: () => send("redo"),
  cancel: () => send("cancel"),
  identify,
  classify,
  menu: togglePanel,
  theme: () => setTheme(currentTheme() === "dark" ? "light" : "dark"),
};

const KEYS = {
  " ": BUTTONS.play,
  arrowright: BUTTONS.step,
  arrowleft: BUTTONS.back,
  r: BUTTONS.reset,
  f: BUTTONS.fit,
  s: BUTTONS.soup,
  c: BUTTONS.copy,
  m: BUTTONS.menu,
  l: BUTTONS.theme,
  t: BUTTONS.turn,
  x: BUTTONS.flip,
  delete: BUTTONS.delete,
  backspace: BUTTONS.delete,
  d: () => useTool("draw"),
  e: () => useTool("erase"),
  h: () => useTool("pan"),
  a: () => useTool("select"),
  escape: () => useTool("draw"),
  "+": () => zoom(2),
  "=": () => zoom(2),
  "-": () => zoom(0.5),
  "[": () => changeSpeed(-1),
  "]": () => changeSpeed(1),
};

const CONTROL_KEYS = {
  z: BUTTONS.undo,
  y: BUTTONS.redo,
  x: BUTTONS.cut,
  c: BUTTONS["copy-selection"],
  a: selectAll,
};

// Starting up

function bindButtons() {
  for (const [id, action] of Object.entries(BUTTONS)) byId(id).addEventListener("click", action);
  for (const button of document.querySelectorAll("button[data-tool]")) {
    button.onclick = () => useTool(button.dataset.tool);
  }
  for (const button of document.querySelectorAll("button[data-save]")) {
    button.onclick = () => save(button.dataset.save);
  }
}

function bindFields() {
  for (const speed of SPEEDS) {
    byId("speed").append(new Option(speed ? `${speed.toLocaleString("en-GB")} / s` : "doubling"));
  }
  byId("speed").onchange = () => changeSpeed(0);
  byId("rule").onchange = ({ target }) => send("rule", { text: target.value });
  byId("second").onchange = ({ target }) => send("rule", { text: target.value, second: true });
  byId("rules").onchange = ({ target }) => {
    if (target.value) send("rule", { text: target.value });
  };
  byId("rules").onblur = ({ target }) => {
    target.value = "";
  };
  byId("stamp").onchange = ({ target }) => useTool(target.value ? "stamp" : "draw", target.value);
  byId("state").onchange = ({ target }) =>
    setDrawState(clamp(Math.round(target.value), 0, target.max));
  byId("timeline").oninput = () => send("goto", { generation: generationOnTimeline(frames.frame) });
}

bindButtons();
bindFields();
listenForKeys(KEYS, CONTROL_KEYS);
releaseFocusAfterClicks();
listenForFiles(send, () => {
  const hasCopied = !byId("paste").hidden;
  if (hasCopied) useTool("stamp");
});
new PointerInput(board.camera, tools, () => frames.refresh()).listen(board.canvas);
new ResizeObserver(() => frames.refresh()).observe(board.canvas);
setInterval(() => {
  if (!document.hidden) send("status");
}, STATUS_EVERY);
setTheme(matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
byId("panel").hidden = matchMedia("(max-width: 720px)").matches;
frames.run();
