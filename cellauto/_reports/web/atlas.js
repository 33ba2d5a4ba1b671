// Rows are indices into typed arrays, so that 262,144 of them cost no objects.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const LIFE_LIKE = 2 ** 18, LIFE = (1 << 3) | (0b1100 << 9), PAGE = 25;
const NO_PICTURE = "To keep the page small, only rules of interest have a picture, and then only if their files were at hand.";
const NO_MATCH = "No rule matches these filters.", NO_SPELLING = " Try the spelling that cellauto explain gives.";
const RANGES = ["activity", "damage", "density"];
const names = new Map(data.names), pictures = new Map(data.thumbnails), rings = new Set(data.rings);
const soupStates = new Map(data.states), spellings = new Map(data.spellings);
const column = await unpack(), form = byId("filters");
const everyRow = Uint32Array.from({ length: data.rows }, (_, row) => row);
const state = { order: everyRow, shown: everyRow, page: 0, picked: -1, hovered: -1, restingAt: null, cameFrom: null };

async function unpack() {
  const text = atob(data.packed), bytes = new Uint8Array(text.length), n = data.rows;
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const b = new Uint8Array(await new Response(stream).arrayBuffer());
  return Object.fromEntries(data.columns.map(([name, scale], place) => {
    const values = new Float64Array(n);
    for (let row = 0, i = 4 * n * place; row < n; row++, i++) {
      values[row] = (b[i] | (b[i + n] << 8) | (b[i + 2 * n] << 16) | (b[i + 3 * n] << 24)) / scale;
    }
    return [name, values];
  }));
}

// Strings become text nodes, so nothing from a user is ever read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Rules in words

const DIGITS = Array.from({ length: 512 }, (_, bits) => [..."012345678"].filter((d) => (bits >> d) & 1).join(""));
const count = (n, digits = 0) => n.toLocaleString("en-GB", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const nameOf = (row) => (names.get(column.rule[row]) ?? []).slice(0, 1).find((name) => name !== ruleOf(row)) ?? "";
const labelOf = (row) => nameOf(row) || ruleOf(row);
const trialOf = (row) => data.trials[column.trial[row]];
const badge = (verdict, text) => element("span", { className: `verdict ${data.verdicts[verdict][0]}` }, text ?? data.verdicts[verdict][0]);

function ruleOf(row) {
  const code = column.rule[row];
  return code < LIFE_LIKE ? `B${DIGITS[code & 511]}/S${DIGITS[code >> 9]}` : data.others[code - LIFE_LIKE];
}

const gridOf = (row) => `${trialOf(row).size}x${rings.has(column.rule[row]) ? 1 : trialOf(row).size}`;

const trialInWords = (row) => trialOf(row).words[+rings.has(column.rule[row])];
const filmedOf = (row) => (shipOf(row) ? data.filmed : Math.min(trialOf(row).generations, data.filmed));

const shipOf = (row) => data.search?.ships[column.ship[row]]; // its code, speed and picture

function shipInWords(row) {
  const none = column.ship[row] < -1 ? "none can exist" : `none found in ${count(column.soups[row])} soups`;
  return shipOf(row)?.slice(0, 2).filter(Boolean).join(", ") ?? none;
}

function commandOf(row) {
  const quoted = (word) => (/^[\w/.,:=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const trial = trialOf(row), file = labelOf(row).replace(/[^A-Za-z0-9]+/g, "-").replace(/^-|-$/g, "").slice(0, 40) || "rule";
  if (shipOf(row)) return ["cellauto", "run", data.search.soups[row], "--rule", ruleOf(row), "-n", filmedOf(row), "-o", `${file}.gif`].map(quoted);
  const states = soupStates.get(column.rule[row]);
  return ["cellauto", "run", "soup", "--rule", ruleOf(row), "--grid", gridOf(row), "--density", trial.density,
    ...(states ? ["--set", `seed.soup.states=${states}`] : []), "--random-seed", trial.random_seed, "-n", filmedOf(row), "-o", `${file}.gif`].map(quoted);
}

const measure = (key, heading, digits = 0, otherwise = data.notSeen) => ({
  heading,
  key: (row) => (column[key][row] < 0 ? Number.MAX_VALUE : column[key][row]),
  show: (row) => (column[key][row] < 0 ? otherwise : count(column[key][row], digits)),
});
const setting = (key, heading) => ({ heading, key: (row) => +trialOf(row)[key], show: (row) => trialOf(row)[key], name: key });
const MEASURES = [
  ...data.measures.map((named) => measure(...named)),
  { ...measure("agreeing", "Soups agreeing"), show: (row) => `${column.agreeing[row]} of ${trialOf(row).soups}` },
];
const share = (key, heading) => ({ ...measure(key, heading), show: (row) => `${+(100 * column[key][row]).toFixed(2)}%` });
const SEARCHED = !data.search ? [] : [
  { heading: "Conway's test", key: (row) => -column.conway[row], show: (row) => (column.conway[row] ? "passes" : "fails"), text: true },
  { heading: "Commonest ship", key: (row) => (shipOf(row) ? "" : "\uffff") + shipInWords(row), show: shipInWords, text: true },
  share("die", "Soups that die"), share("settle", "Settle"), share("grow", "Grow"), share("explode", "Explode"), share("linger", "Linger"),
  share("long_lived", "Live long"), measure("longest_lifespan", "Longest life", 0, "none"), measure("kinds", "Kinds of object"),
];
const COLUMNS = [
  { heading: "Rule", key: (row) => ruleOf(row).replace(/^Rule \d+$/, (rule) => `Rule ${rule.slice(5).padStart(3, 0)}`), show: ruleOf, text: true },
  { heading: "Name", key: (row) => nameOf(row) || "\uffff", show: nameOf, text: true },
  { heading: "Verdict", key: (row) => column.verdict[row], show: (row) => badge(column.verdict[row]), text: true },
  ...SEARCHED, ...MEASURES,
  ...[setting("density", "Soup"), setting("size", "Size"), setting("generations", "Generations"), setting("random_seed", "Seed")]
    .filter(({ name }) => data.trials.some((trial) => trial[name] !== data.trials[0][name])),
];

// Filtering and sorting

const digitBits = (text) => [...text.replace(/[^0-8]/g, "")].reduce((all, digit) => all | (1 << digit), 0);
const otherCounts = data.others.map((text) => countsIn(text, data.letters));
const otherBits = otherCounts.map((counts) => counts && digitBits(counts.birth) | (digitBits(counts.survival) << 9));
const bitsOf = (code) => (code < LIFE_LIKE ? code : otherBits[code - LIFE_LIKE]);
const keyOf = (code) => (code < LIFE_LIKE ? `${DIGITS[code & 511]}/${DIGITS[code >> 9]}/2` : otherCounts[code - LIFE_LIKE]?.key);

function spellingsOf(row) {
  const code = column.rule[row];
  if (code < LIFE_LIKE && !names.has(code)) return [`b${DIGITS[code & 511]}s${DIGITS[code >> 9]}`];
  return [ruleOf(row), ...(names.get(code) ?? []), ...(spellings.get(code) ?? [])].map(folded);
}

/** Tests of a row: whether it is the rule that was typed, and whether it is that or holds the text. */
function searchFor(text) {
  const key = countsIn(text, data.letters)?.key;
  const part = /\/$/.test(text) ? `${folded(text)}s` : folded(text).replace(/^(?:w|eca)(?=\d+$)/, "rule");
  const test = (matches) => (row) => (key && keyOf(column.rule[row]) === key) || (part && spellingsOf(row).some(matches));
  return { is: test((spelling) => spelling === part), holds: test((spelling) => spelling.includes(part)) };
}

function tile(row, src, note = "") {
  const ariaLabel = [labelOf(row), data.verdicts[column.verdict[row]][0], note].filter(Boolean).join(", ");
  return element("button", { title: ruleOf(row), ariaLabel, onclick: (event) => reveal(row, event) },
    element("img", { loading: "lazy", src, alt: "" }), badge(column.verdict[row], labelOf(row)), element("small", {}, note ?? ""));
}

function filter() {
  const value = (name) => form.elements[name].value.trim();
  const bits = (name) => digitBits(value(name)), text = value("text"), search = searchFor(text);
  const required = bits("birthWith") | (bits("survivalWith") << 9), forbidden = bits("birthWithout") | (bits("survivalWithout") << 9);
  const verdicts = data.verdicts.map(([name]) => form.elements[name].checked);
  const ranges = RANGES.map((key) => [column[key], +(value(`${key}From`) || -Infinity), +(value(`${key}To`) || Infinity)]);
  const conway = form.elements.conway.checked, ship = form.elements.ship.checked;
  const passes = (row) => {
    const own = bitsOf(column.rule[row]);
    return verdicts[column.verdict[row]] && (!conway || column.conway[row]) && (!ship || shipOf(row))
      && (!(required | forbidden) || (own !== null && (own & required) === required && !(own & forbidden)))
      && ranges.every(([values, least, most]) => values[row] >= least && values[row] <= most)
      && (!text || search.holds(row));
  };
  Object.assign(state, { shown: state.order.filter(passes), page: 0, hovered: -1 });
  const exact = text ? state.shown.find(search.is) : undefined;
  state.picked = exact ?? (state.shown.includes(state.picked) ? state.picked : state.shown[0] ?? -1);
  byId("gallery").replaceChildren(...data.thumbnails.filter(([row]) => passes(row)).map(([row, src]) =>
    tile(row, src)));
  byId("interest").hidden = !byId("gallery").children.length;
  if (data.search) drawShips();
  drawDetail();
  drawMap();
  drawTable();
  keepInAddress();
}

const inputs = () => [...form.querySelectorAll("input")];

function keepInAddress() {
  const changed = inputs().filter((input) => (input.type === "checkbox" ? input.checked !== input.defaultChecked : input.value));
  const query = new URLSearchParams(changed.map((input) => [input.name, input.type === "checkbox" ? +input.checked : input.value]));
  history.replaceState(null, "", `#${query}`);
}

function takeFromAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  for (const input of inputs()) {
    const given = query.get(input.name);
    if (input.type === "checkbox") input.checked = given === null ? input.defaultChecked : given === "1";
    else input.value = given ?? "";
  }
  filter();
}

function drawShips() {
  const best = new Map(), merit = (row) => column.conway[row] + column.long_lived[row];
  for (const row of state.shown) {
    const [code, , picture] = shipOf(row) ?? [];
    if (picture && (!best.has(code) || merit(row) > merit(best.get(code)))) best.set(code, row);
  }
  byId("ships").replaceChildren(...[...best.values()].sort((a, b) => merit(b) - merit(a)).map((row) => tile(row, shipOf(row)[2], shipOf(row)[1])));
  byId("fleet").hidden = !best.size;
}

function sortBy(heading, key) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1, keys = Array.from(everyRow, key);
  for (const other of byId("headings").children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  state.order = everyRow.slice().sort((a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : a - b));
  filter();
}

// The table and the chosen rule

function drawTable() {
  const first = state.page * PAGE, rows = [...state.shown.subarray(first, first + PAGE)], total = state.shown.length;
  byId("rows").replaceChildren(...rows.map((row) => element(
    "tr", { row, onclick: (event) => reveal(row, event) },
    ...COLUMNS.map(({ show, text }, place) => element("td", { className: text ? "text" : "" }, place ? show(row) : element("button", { title: show(row) }, show(row)))))));
  markPicked();
  byId("place").textContent = total ? `${count(first + 1)} to ${count(first + rows.length)} of ${count(total)}` : "Nothing matches these filters";
  byId("back").disabled = !first;
  byId("forward").disabled = first + PAGE >= total;
}

function markPicked() {
  for (const line of byId("rows").children) {
    line.className = line.row === state.picked ? "picked" : "";
    line.querySelector("button").ariaCurrent = line.row === state.picked;
  }
}

function drawDetail() {
  byId("film").hidden = state.picked < 0;
  drawMarks();
  if (state.picked < 0) return byId("detail").replaceChildren(NO_MATCH + (/\d/.test(form.elements.text.value) ? NO_SPELLING : ""));
  const row = state.hovered < 0 ? state.picked : state.hovered, picture = shipOf(row)?.[2] ?? pictures.get(row);
  const table = (columns) => element("table", {}, element("tbody", {}, ...columns.map(({ heading, show }) =>
    element("tr", {}, element("td", {}, heading), element("td", {}, show(row))))));
  byId("detail").replaceChildren(
    picture ? element("img", { src: picture, alt: "" }) : element("small", {}, NO_PICTURE),
    element("h2", {}, labelOf(row)), element("small", { className: "rule" }, nameOf(row) && ruleOf(row)), badge(column.verdict[row]),
    ...(data.search ? [table(SEARCHED), element("small", {}, `${count(column.soups[row])} small soups in endless space`)] : []),
    table(MEASURES), element("small", {}, trialInWords(row)));
  byId("command").replaceChildren(...commandOf(row).flatMap((word) => [" ", element("span", {}, word)]).slice(1));
  byId("shows").textContent = `This films ${shipOf(row) ? "the soup that left that ship" : "the first of those soups"}, for ${count(filmedOf(row))} generations:`;
  byId("copy").textContent = "Copy the command";
}

function pick(row) {
  Object.assign(state, { picked: row, hovered: -1 });
  drawDetail();
  markPicked();
  byId("spoken").textContent = `${labelOf(row)}: ${data.verdicts[column.verdict[row]][0]}`;
}

/** Focus goes with the view, and a button leads back. */
function reveal(row, { currentTarget }) {
  pick(row);
  state.cameFrom = currentTarget.querySelector("button") ?? currentTarget;
  byId("return").hidden = false;
  byId("chosen").focus({ preventScroll: true });
  state.restingAt = "unknown"; // the map is about to slide under the pointer
  for (const id of ["explorer", "chosen"]) byId(id).scrollIntoView({ block: "nearest" });
}

// The map. Activity is on a square-root scale, which opens up the calm end where Life is.

const greatest = (values, least) => values.reduce((a, b) => Math.max(a, b), least);
const mostActivity = greatest(column.activity, 0.3), mostDamage = greatest(column.damage, 1);
const life = column.rule.indexOf(LIFE), size = { width: 0, height: 0 };
const xOf = (activity) => 68 + (size.width - 92) * Math.sqrt(activity / mostActivity);
const yOf = (damage) => size.height - 56 - ((size.height - 84) * damage) / mostDamage;
const themed = (name) => getComputedStyle(document.body).getPropertyValue(name);

function cleared(id) {
  const canvas = Object.assign(byId(id), { width: size.width * devicePixelRatio, height: size.height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle", textAlign: "center" });
}

function drawAxes(pen) {
  const label = (text, x, y) => Object.assign(pen, { fillStyle: themed("--quiet") }).fillText(text, x, y);
  const line = (...box) => Object.assign(pen, { fillStyle: themed("--line") }).fillRect(...box);
  for (const activity of [0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1].filter((tick) => tick <= mostActivity)) {
    line(xOf(activity), 20, 1, size.height - 68);
    label(activity, xOf(activity), size.height - 38);
  }
  for (let damage = 0; damage <= mostDamage; damage += Math.ceil(mostDamage / 2) / 4) {
    line(60, yOf(damage), size.width - 76, 1);
    label(damage, 44, yOf(damage));
  }
  label("Activity, on a square-root scale", size.width / 2, size.height - 16);
  pen.save();
  pen.rotate(-Math.PI / 2);
  label("Damage: how far a few flipped cells spread", -size.height / 2 + 14, 16);
  pen.restore();
}

function drawMap() {
  Object.assign(size, { width: byId("chart").clientWidth, height: byId("chart").clientHeight });
  const pen = cleared("map"), total = state.shown.length, radius = Math.min(4, Math.max(0.8, 70 / Math.sqrt(total)));
  drawAxes(pen);
  pen.globalAlpha = total > 20000 ? 0.5 : 0.8;
  const drawn = new Uint8Array(size.width * size.height); // a bit a verdict: a crowded pixel is painted once
  for (const verdict of [...tally.keys()].sort((a, b) => tally[b] - tally[a])) { // the rarest goes on top
    pen.fillStyle = data.verdicts[verdict][1];
    for (const row of state.shown) {
      if (column.verdict[row] !== verdict) continue;
      const x = xOf(column.activity[row]), y = yOf(column.damage[row]), pixel = (y | 0) * size.width + (x | 0);
      if (drawn[pixel] & (1 << verdict)) continue;
      drawn[pixel] |= 1 << verdict;
      if (radius < 1.5) {
        pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      } else {
        pen.beginPath();
        pen.arc(x, y, radius, 0, 2 * Math.PI);
        pen.fill();
      }
    }
  }
  drawMarks();
}

function drawMarks() {
  const pen = Object.assign(cleared("marks"), { font: "600 13px system-ui, sans-serif", lineJoin: "round", fillStyle: themed("--ink") });
  for (const row of new Set([life, state.picked, state.hovered].filter((row) => row >= 0))) {
    const x = xOf(column.activity[row]), y = yOf(column.damage[row]), side = x > size.width - 200 ? -1 : 1;
    const text = [labelOf(row).slice(0, 30), x + 11 * side, y - 9];
    pen.beginPath();
    pen.arc(x, y, 6, 0, 2 * Math.PI);
    Object.assign(pen, { strokeStyle: themed("--ink"), lineWidth: 2 }).stroke();
    Object.assign(pen, { strokeStyle: themed("--card"), lineWidth: 4, textAlign: side > 0 ? "left" : "right" }).strokeText(...text);
    pen.fillText(...text);
  }
}

function nearest({ offsetX, offsetY }) {
  let found = -1, least = 16 ** 2;
  for (const row of state.shown) {
    const distance = (xOf(column.activity[row]) - offsetX) ** 2 + (yOf(column.damage[row]) - offsetY) ** 2;
    if (distance < least) [found, least] = [row, distance];
  }
  return found;
}

// The nearest rule that way. Rules on one spot are taken in the table's order.
function neighbour(dx, dy) {
  const place = (row) => [xOf(column.activity[row]), yOf(column.damage[row])], [x, y] = place(state.picked);
  let found = state.picked, least = Infinity;
  for (const row of state.shown) {
    const [across, down] = place(row), ahead = (across - x) * dx + (down - y) * dy + 1e-9 * (row - state.picked) * (dx + dy);
    const distance = ahead + 2 * Math.abs((across - x) * dy + (down - y) * dx);
    if (ahead > 0 && distance < least) [found, least] = [row, distance];
  }
  return found;
}

// Wiring

const tally = data.verdicts.map(() => 0);
for (const verdict of column.verdict) tally[verdict]++;
const conditions = [...new Set(Array.from(everyRow, trialInWords))];
const judged = conditions.length > 3 ? `${count(conditions.length)} settings, which each card gives` : conditions.join("; or from ");
byId("summary").textContent = `${count(data.rows)} results, each from ${conditions.length > 3 ? "one of " : ""}${judged}.`;
byId("verdicts").append(...data.verdicts.map(([name], verdict) => element(
  "label", {}, element("input", { type: "checkbox", name, defaultChecked: true }), " ", badge(verdict), " ",
  element("small", {}, `${count(tally[verdict])} (${((100 * tally[verdict]) / data.rows).toFixed(1)}%)`))));
if (data.search) {
  const [passing, withShips] = byId("searched").querySelectorAll("small");
  passing.textContent = count(everyRow.filter((row) => column.conway[row]).length);
  withShips.textContent = count(everyRow.filter(shipOf).length);
  byId("test").textContent = data.search.test;
  byId("summary").textContent = `${count(data.rows)} rules, each searched in ${data.search.settings}. Verdicts are from ${judged}.`;
  byId("long-life").textContent = data.search.longLife;
  byId("searched").hidden = byId("search-terms").hidden = false;
}
byId("clear").before(...RANGES.map((key) => {
  const input = (end) => element("input", { name: key + end, type: "number", step: "any", min: 0, placeholder: end.toLowerCase(), ariaLabel: `${key} ${end}` });
  return element("div", {}, element("small", {}, key[0].toUpperCase() + key.slice(1)), input("From"), " ", input("To"));
}));
byId("headings").append(...COLUMNS.map(({ heading, key, text }) => {
  const cell = element("th", { className: text ? "text" : "" }, element("button", { onclick: () => sortBy(cell, key) }, heading));
  return cell;
}));

const hover = (row) => { if (row !== state.hovered) { state.hovered = row; drawDetail(); } };
function turn(pages) {
  state.page += pages;
  drawTable();
  const [pressed, other] = (pages > 0 ? ["forward", "back"] : ["back", "forward"]).map(byId);
  if (pressed.disabled) other.focus();
}
Object.assign(form, { oninput: filter, onreset: () => setTimeout(filter), onsubmit: () => false });
Object.assign(byId("marks"), {
  onpointermove: (event) => {
    if (state.restingAt === "unknown") state.restingAt = [event.clientX, event.clientY];
    if (state.restingAt && Math.hypot(event.clientX - state.restingAt[0], event.clientY - state.restingAt[1]) < 40) return;
    state.restingAt = null;
    hover(nearest(event));
  },
  onpointerleave: () => hover(-1),
  onkeydown: (event) => {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way || state.picked < 0) return;
    event.preventDefault();
    pick(neighbour(...way));
  },
  onclick: (event) => { const row = nearest(event); if (row >= 0) pick(row); },
});
byId("back").onclick = () => turn(-1);
byId("forward").onclick = () => turn(1);
byId("skip").onclick = () => byId("results").focus();
byId("return").onclick = () => {
  byId("return").hidden = true;
  (state.cameFrom.isConnected ? state.cameFrom : byId("results")).focus();
};
byId("copy").onclick = async () => {
  getSelection().selectAllChildren(byId("command")); // leaves it ready to copy by hand if the browser refuses
  const done = await navigator.clipboard?.writeText(byId("command").textContent).then(() => true, () => false);
  byId("copy").textContent = byId("spoken").textContent = done ? "Copied" : "Selected: press Ctrl-C";
};
new ResizeObserver(drawMap).observe(byId("chart"));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawMap);

addEventListener("hashchange", takeFromAddress);

state.picked = life >= 0 ? life : data.thumbnails[0]?.[0] ?? 0;
takeFromAddress();
