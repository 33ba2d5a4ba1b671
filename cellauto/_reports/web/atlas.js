// The atlas: the results of a sweep or a search of many rules, as a map, a gallery and a table that
// share one set of filters.
//
// `data` is the JSON that atlas.py puts in the page. Its numbers are unpacked into `columns`, with
// a typed array for each, so a row is only an index and 262,144 of them cost no objects.
// `columns.rule` holds a code for each rule. A Life-like rule's code is nine bits of births with
// nine of survivals above them, and any larger code counts into `data.others`.
//
// `normalise` and `parseCounts` come from spellings.js, which goes before this in one script.

const LIFE_LIKE_RULES = 2 ** 18;
const SURVIVAL_SHIFT = 9;
const BIRTH_MASK = 2 ** SURVIVAL_SHIFT - 1;
const NO_ROW = -1;
const NO_SHIP_CAN_EXIST = -2; // in `columns.ship`, where -1 means that none was found
const ROWS_A_PAGE = 25;
const RANGE_FILTERS = ["activity", "damage", "density"];
const SORTS_LAST = "\uffff";

const NO_PICTURE =
  "To keep the page small, only rules of interest have a picture, and then only if their files were at hand.";
const NO_MATCH = "No rule matches these filters.";
const TRY_SPELLING = " Try the spelling that cellauto explain gives.";

const data = JSON.parse(byId("data").textContent);
const columns = await unpackColumns();
const namesByCode = new Map(data.names);
const spellingsByCode = new Map(data.spellings);
const soupStatesByCode = new Map(data.states);
const oneDimensionalCodes = new Set(data.rings);
const thumbnailsByRow = new Map(data.thumbnails);
const allRows = Uint32Array.from({ length: data.rows }, (_, row) => row);
const lifeRow = columns.rule.indexOf(bitsOfCounts("3", "23"));
const verdictCounts = countVerdicts();
const form = byId("filters");

const state = {
  sorted: allRows,
  shown: allRows, // those that pass the filters, in the same order
  page: 0, // of the table
  picked: NO_ROW,
  hovered: NO_ROW, // on the map; the card shows it in place of the picked row
  cameFrom: null, // the button that "Back to the list" returns to
  pointerIsResting: false, // the map has scrolled under it, so it is not pointing at anything
  restingPlace: null,
};

/** Inflates `data.packed`, which holds 32-bit integers as [column, byte, row]. */
async function unpackColumns() {
  const text = atob(data.packed);
  const deflated = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) deflated[i] = text.charCodeAt(i);
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());

  const { rows } = data;
  const unpacked = {};
  for (const [index, [name, scale]] of data.columns.entries()) {
    const values = new Float64Array(rows);
    for (let row = 0; row < rows; row++) {
      const at = 4 * rows * index + row;
      const low = bytes[at] | (bytes[at + rows] << 8);
      const high = bytes[at + 2 * rows] | (bytes[at + 3 * rows] << 8);
      values[row] = (low | (high << 16)) / scale;
    }
    unpacked[name] = values;
  }
  return unpacked;
}

function countVerdicts() {
  const counts = data.verdicts.map(() => 0);
  for (const verdict of columns.verdict) counts[verdict] += 1;
  return counts;
}

// Elements

function byId(id) {
  return document.getElementById(id);
}

/** Makes an element. Strings become text nodes, so nothing from a user is ever read as markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function small(text) {
  return element("small", {}, text);
}

/** Some text, by default the verdict's name, beside the verdict's colour. */
function badge(verdict, text = verdictName(verdict)) {
  return element("span", { className: `verdict ${verdictName(verdict)}` }, text);
}

// A row in words

// The digits for each set of counts, by its nine bits.
const DIGITS = Array.from({ length: BIRTH_MASK + 1 }, (_, bits) => {
  const digits = [..."012345678"].filter((digit) => (bits >> digit) & 1);
  return digits.join("");
});

function formatNumber(value, places = 0) {
  return value.toLocaleString("en-GB", {
    minimumFractionDigits: places,
    maximumFractionDigits: places,
  });
}

function verdictName(verdict) {
  return data.verdicts[verdict][0];
}

function birthDigits(code) {
  return DIGITS[code & BIRTH_MASK];
}

function survivalDigits(code) {
  return DIGITS[code >> SURVIVAL_SHIFT];
}

function ruleOf(row) {
  const code = columns.rule[row];
  if (code >= LIFE_LIKE_RULES) return data.others[code - LIFE_LIKE_RULES];
  return `B${birthDigits(code)}/S${survivalDigits(code)}`;
}

/** The rule's name, or "" if it has none besides its notation. */
function nameOf(row) {
  const name = namesByCode.get(columns.rule[row])?.[0];
  return name && name !== ruleOf(row) ? name : "";
}

function labelOf(row) {
  return nameOf(row) || ruleOf(row);
}

function isOneDimensional(row) {
  return oneDimensionalCodes.has(columns.rule[row]);
}

/** The size, density and so on of the soups that gave a row its verdict. */
function settingsOf(row) {
  return data.trials[columns.trial[row]];
}

function settingsInWords(row) {
  const [inTwoDimensions, inOne] = settingsOf(row).words;
  return isOneDimensional(row) ? inOne : inTwoDimensions;
}

const ships = (data.search?.ships ?? []).map(([apgcode, speed, picture]) => ({
  apgcode,
  speed,
  picture,
}));

/** The rule's commonest ship, if a search found any. */
function shipOf(row) {
  return data.search ? ships[columns.ship[row]] : undefined;
}

function shipInWords(row) {
  const ship = shipOf(row);
  if (ship) return ship.speed ? `${ship.apgcode}, ${ship.speed}` : ship.apgcode;
  if (columns.ship[row] === NO_SHIP_CAN_EXIST) return "none can exist";
  return `none found in ${formatNumber(columns.soups[row])} soups`;
}

// The command that films a row

function generationsFilmed(row) {
  return shipOf(row) ? data.filmed : Math.min(settingsOf(row).generations, data.filmed);
}

/** The command's words. It films the soup that left the ship, or else the first one measured. */
function filmCommand(row) {
  const source = shipOf(row) ? [data.search.soups[row], "--rule", ruleOf(row)] : measuredSoup(row);
  const words = ["cellauto", "run", ...source, "-n", generationsFilmed(row), "-o", filmName(row)];
  return words.map(quoteForShell);
}

function measuredSoup(row) {
  const { size, density, random_seed: randomSeed } = settingsOf(row);
  const grid = `${size}x${isOneDimensional(row) ? 1 : size}`;
  const words = ["soup", "--rule", ruleOf(row), "--grid", grid, "--density", density];
  const states = soupStatesByCode.get(columns.rule[row]);
  if (states) words.push("--set", `seed.soup.states=${states}`);
  return [...words, "--random-seed", randomSeed];
}

function filmName(row) {
  const hyphenated = labelOf(row).replace(/[^A-Za-z0-9]+/g, "-");
  const stem = hyphenated.replace(/^-|-$/g, "").slice(0, 40);
  return `${stem || "rule"}.gif`;
}

function quoteForShell(word) {
  return /^[\w/.,:=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

// The fields of the table and the card. Each has a `heading`, a `sortKey(row)` and a `show(row)`,
// and `isText` if it is not aligned as a number.

/** A column of numbers, in which a negative one stands for no value. */
function numberField(name, heading, places = 0, missing = data.notSeen) {
  const values = columns[name];
  return {
    heading,
    sortKey: (row) => (values[row] < 0 ? Number.MAX_VALUE : values[row]),
    show: (row) => (values[row] < 0 ? missing : formatNumber(values[row], places)),
  };
}

function percentField(name, heading) {
  const show = (row) => `${Number((100 * columns[name][row]).toFixed(2))}%`;
  return { ...numberField(name, heading), show };
}

function textField(heading, show, sortKey) {
  return { heading, show, sortKey, isText: true };
}

function measureFields() {
  const measures = data.measures.map(([name, heading, places]) =>
    numberField(name, heading, places),
  );
  const show = (row) => `${columns.agreeing[row]} of ${settingsOf(row).soups}`;
  return [...measures, { ...numberField("agreeing", "Soups agreeing"), show }];
}

function searchFields() {
  const conwayInWords = (row) => (columns.conway[row] ? "passes" : "fails");
  const shipsFirst = (row) => (shipOf(row) ? "" : SORTS_LAST) + shipInWords(row);
  return [
    textField("Conway's test", conwayInWords, (row) => -columns.conway[row]),
    textField("Commonest ship", shipInWords, shipsFirst),
    percentField("die", "Soups that die"),
    percentField("settle", "Settle"),
    percentField("grow", "Grow"),
    percentField("explode", "Explode"),
    percentField("linger", "Linger"),
    percentField("long_lived", "Live long"),
    numberField("longest_lifespan", "Longest life", 0, "none"),
    numberField("kinds", "Kinds of object"),
  ];
}

/** A field for each setting that differs between rows. */
function settingFields() {
  const headings = {
    density: "Soup",
    size: "Size",
    generations: "Generations",
    random_seed: "Seed",
  };
  const varies = (name) => data.trials.some((settings) => settings[name] !== data.trials[0][name]);
  const varied = Object.keys(headings).filter(varies);
  return varied.map((name) => ({
    heading: headings[name],
    sortKey: (row) => Number(settingsOf(row)[name]),
    show: (row) => settingsOf(row)[name],
  }));
}

/** Pads Wolfram's numbers, so that Rule 30 comes before Rule 110. */
function ruleSortKey(row) {
  return ruleOf(row).replace(/^Rule (\d+)$/, (_, number) => `Rule ${number.padStart(3, "0")}`);
}

const MEASURE_FIELDS = measureFields();
const SEARCH_FIELDS = data.search ? searchFields() : [];
const TABLE_FIELDS = [
  textField("Rule", ruleOf, ruleSortKey),
  textField("Name", nameOf, (row) => nameOf(row) || SORTS_LAST),
  textField(
    "Verdict",
    (row) => badge(columns.verdict[row]),
    (row) => columns.verdict[row],
  ),
  ...SEARCH_FIELDS,
  ...MEASURE_FIELDS,
  ...settingFields(),
];

// Filtering and sorting

// For each of `data.others`, or null if it is not written with births and survivals.
const otherCounts = data.others.map((text) => parseCounts(text, data.letters));
const otherBits = otherCounts.map(
  (counts) => counts && bitsOfCounts(counts.birth, counts.survival),
);

/** The digits in two pieces of text, as the bits of a Life-like rule's code. */
function bitsOfCounts(birth, survival) {
  let bits = 0;
  for (const digit of birth.replace(/[^0-8]/g, "")) bits |= 1 << digit;
  for (const digit of survival.replace(/[^0-8]/g, "")) bits |= (1 << digit) << SURVIVAL_SHIFT;
  return bits;
}

/** The key that `parseCounts` gives to any spelling of a row's rule. */
function countsKeyOf(row) {
  const code = columns.rule[row];
  if (code >= LIFE_LIKE_RULES) return otherCounts[code - LIFE_LIKE_RULES]?.key;
  return `${birthDigits(code)}/${survivalDigits(code)}/2`;
}

/** All that a row's rule can be called, normalised. */
function spellingsOf(row) {
  const code = columns.rule[row];
  if (code < LIFE_LIKE_RULES && !namesByCode.has(code)) {
    return [`b${birthDigits(code)}s${survivalDigits(code)}`]; // a short cut for nearly every row
  }
  const names = namesByCode.get(code) ?? [];
  const spellings = spellingsByCode.get(code) ?? [];
  return [ruleOf(row), ...names, ...spellings].map(normalise);
}

/** Two tests of a row: whether it `is` the rule that was typed, and whether it `contains` the text. */
function textSearch(text) {
  const key = parseCounts(text, data.letters)?.key;
  // "B36/" is the start of "b36s", and both "W30" and "ECA 30" mean "rule30".
  const wanted = text.endsWith("/")
    ? `${normalise(text)}s`
    : normalise(text).replace(/^(?:w|eca)(?=\d+$)/, "rule");
  const rowTest = (matches) => (row) => {
    if (key && countsKeyOf(row) === key) return true;
    return wanted !== "" && spellingsOf(row).some(matches);
  };
  return {
    is: rowTest((spelling) => spelling === wanted),
    contains: rowTest((spelling) => spelling.includes(wanted)),
  };
}

function typedIn(name) {
  return form.elements[name].value.trim();
}

/** A test of a row for each filter that is in use. */
function readFilters() {
  const ticked = data.verdicts.map(([name]) => form.elements[name].checked);
  const tests = [(row) => ticked[columns.verdict[row]]];
  if (form.elements.conway.checked) tests.push((row) => columns.conway?.[row]);
  if (form.elements.ship.checked) tests.push(shipOf);

  const required = bitsOfCounts(typedIn("birthWith"), typedIn("survivalWith"));
  const forbidden = bitsOfCounts(typedIn("birthWithout"), typedIn("survivalWithout"));
  if (required || forbidden) tests.push((row) => hasDigits(row, required, forbidden));

  for (const name of RANGE_FILTERS) {
    const values = columns[name];
    const least = Number(typedIn(`${name}From`) || -Infinity);
    const most = Number(typedIn(`${name}To`) || Infinity);
    const isBounded = least > -Infinity || most < Infinity;
    if (isBounded) tests.push((row) => values[row] >= least && values[row] <= most);
  }
  if (typedIn("text")) tests.push(textSearch(typedIn("text")).contains);
  return tests;
}

function hasDigits(row, required, forbidden) {
  const code = columns.rule[row];
  const bits = code < LIFE_LIKE_RULES ? code : otherBits[code - LIFE_LIKE_RULES];
  return bits !== null && (bits & required) === required && (bits & forbidden) === 0;
}

/** Works out which rows are shown, and draws everything again. */
function applyFilters() {
  const tests = readFilters();
  const passes = (row) => tests.every((test) => test(row));
  state.shown = state.sorted.filter(passes);
  state.page = 0;
  state.hovered = NO_ROW;
  state.picked = rowToPick();
  drawGallery(passes);
  if (data.search) drawShips();
  drawCard();
  drawMap();
  drawTable();
  saveFiltersInAddress();
}

/** The very rule that was typed; or else the one picked already, if it is shown; or the first. */
function rowToPick() {
  const text = typedIn("text");
  const exact = text ? state.shown.find(textSearch(text).is) : undefined;
  if (exact !== undefined) return exact;
  if (state.shown.includes(state.picked)) return state.picked;
  return state.shown[0] ?? NO_ROW;
}

/** Sorts by a field, upwards unless it is so already. Ties keep the rows' first order. */
function sortBy(headingCell, sortKey) {
  const descending = headingCell.ariaSort === "ascending";
  for (const cell of byId("headings").children) cell.removeAttribute("aria-sort");
  headingCell.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const sign = descending ? -1 : 1;
  const keys = Array.from(allRows, sortKey);
  state.sorted = allRows.slice().sort((a, b) => {
    if (keys[a] < keys[b]) return -sign;
    if (keys[a] > keys[b]) return sign;
    return a - b;
  });
  applyFilters();
}

/** Puts the filters after the # of the page's address, so that a reload or a link keeps them. */
function saveFiltersInAddress() {
  const query = new URLSearchParams();
  for (const input of form.querySelectorAll("input")) {
    if (input.type === "checkbox") {
      if (input.checked !== input.defaultChecked) query.append(input.name, Number(input.checked));
    } else if (input.value) {
      query.append(input.name, input.value);
    }
  }
  history.replaceState(null, "", `#${query}`);
}

function loadFiltersFromAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  for (const input of form.querySelectorAll("input")) {
    const saved = query.get(input.name);
    if (input.type === "checkbox") {
      input.checked = saved === null ? input.defaultChecked : saved === "1";
    } else {
      input.value = saved ?? "";
    }
  }
  applyFilters();
}

// The galleries

function tile(row, picture, note) {
  const verdict = columns.verdict[row];
  const properties = {
    title: ruleOf(row),
    ariaLabel: [labelOf(row), verdictName(verdict), note].filter(Boolean).join(", "),
    onclick: (event) => goToCard(row, event.currentTarget),
  };
  const image = element("img", { loading: "lazy", src: picture, alt: "" });
  return element("button", properties, image, badge(verdict, labelOf(row)), small(note ?? ""));
}

function drawGallery(passes) {
  const thumbnails = data.thumbnails.filter(([row]) => passes(row));
  byId("gallery").replaceChildren(...thumbnails.map(([row, picture]) => tile(row, picture)));
  byId("interest").hidden = thumbnails.length === 0;
}

/** Shows each ship once, under the rule that does best by Conway's test and then by long lives. */
function drawShips() {
  const merit = (row) => columns.conway[row] + columns.long_lived[row];
  const bestRows = new Map(); // by apgcode
  for (const row of state.shown) {
    const ship = shipOf(row);
    if (!ship?.picture) continue;
    const best = bestRows.get(ship.apgcode);
    if (best === undefined || merit(row) > merit(best)) bestRows.set(ship.apgcode, row);
  }
  const rows = [...bestRows.values()].sort((a, b) => merit(b) - merit(a));
  const tiles = rows.map((row) => tile(row, shipOf(row).picture, shipOf(row).speed));
  byId("ships").replaceChildren(...tiles);
  byId("fleet").hidden = tiles.length === 0;
}

// The table

function cellClass(field) {
  return field.isText ? "text" : "";
}

function drawTable() {
  const total = state.shown.length;
  const start = state.page * ROWS_A_PAGE;
  const end = Math.min(start + ROWS_A_PAGE, total);
  byId("rows").replaceChildren(...Array.from(state.shown.subarray(start, end), tableLine));
  markPickedLine();
  const place = `${formatNumber(start + 1)} to ${formatNumber(end)} of ${formatNumber(total)}`;
  byId("place").textContent = total ? place : "Nothing matches these filters";
  byId("back").disabled = start === 0;
  byId("forward").disabled = end === total;
}

/** A line of the table. Its rule is a button, so that the keyboard can reach it. */
function tableLine(row) {
  const [ruleField, ...otherFields] = TABLE_FIELDS;
  const button = element("button", { title: ruleOf(row) }, ruleOf(row));
  const cell = (field, content) => element("td", { className: cellClass(field) }, content);
  const cells = otherFields.map((field) => cell(field, field.show(row)));
  const onclick = () => goToCard(row, button);
  return element("tr", { row, onclick }, cell(ruleField, button), ...cells);
}

function markPickedLine() {
  for (const line of byId("rows").children) {
    const isPicked = line.row === state.picked;
    line.className = isPicked ? "picked" : "";
    line.querySelector("button").ariaCurrent = isPicked;
  }
}

/** Turns a page. If that disables the button that was pressed, the other takes the focus. */
function turnPage(step, pressed, other) {
  state.page += step;
  drawTable();
  if (pressed.disabled) other.focus();
}

// The card, which describes one row beside the map

function drawCard() {
  drawMarkers();
  byId("film").hidden = state.picked === NO_ROW;
  if (state.picked === NO_ROW) {
    const looksLikeNotation = /\d/.test(typedIn("text"));
    byId("detail").replaceChildren(looksLikeNotation ? NO_MATCH + TRY_SPELLING : NO_MATCH);
    return;
  }
  const row = state.hovered === NO_ROW ? state.picked : state.hovered;
  drawDetails(row);
  drawCommand(row);
}

function drawDetails(row) {
  const picture = shipOf(row)?.picture ?? thumbnailsByRow.get(row);
  const parts = [
    picture ? element("img", { src: picture, alt: "" }) : small(NO_PICTURE),
    element("h2", {}, labelOf(row)),
    element("small", { className: "rule" }, nameOf(row) ? ruleOf(row) : ""),
    badge(columns.verdict[row]),
  ];
  if (data.search) {
    const soups = formatNumber(columns.soups[row]);
    parts.push(fieldTable(SEARCH_FIELDS, row), small(`${soups} small soups in endless space`));
  }
  parts.push(fieldTable(MEASURE_FIELDS, row), small(settingsInWords(row)));
  byId("detail").replaceChildren(...parts);
}

function fieldTable(fields, row) {
  const cell = (content) => element("td", {}, content);
  const lines = fields.map(({ heading, show }) =>
    element("tr", {}, cell(heading), cell(show(row))),
  );
  return element("table", {}, element("tbody", {}, ...lines));
}

function drawCommand(row) {
  // A span for each word, so that lines break only between them.
  const spacedWords = filmCommand(row).flatMap((word) => [" ", element("span", {}, word)]);
  byId("command").replaceChildren(...spacedWords.slice(1));
  const soup = shipOf(row) ? "the soup that left that ship" : "the first of those soups";
  const generations = formatNumber(generationsFilmed(row));
  byId("shows").textContent = `This films ${soup}, for ${generations} generations:`;
  byId("copy").textContent = "Copy the command";
}

async function copyCommand() {
  getSelection().selectAllChildren(byId("command")); // ready to copy by hand if the browser refuses
  let outcome = "Copied";
  try {
    await navigator.clipboard.writeText(byId("command").textContent);
  } catch {
    outcome = "Selected: press Ctrl-C";
  }
  byId("copy").textContent = outcome;
  announce(outcome);
}

/** Has a screen reader say something. */
function announce(text) {
  byId("spoken").textContent = text;
}

function pick(row) {
  state.picked = row;
  state.hovered = NO_ROW;
  drawCard();
  markPickedLine();
  announce(`${labelOf(row)}: ${verdictName(columns.verdict[row])}`);
}

function hover(row) {
  if (row === state.hovered) return;
  state.hovered = row;
  drawCard();
}

/** Picks a row, and takes the view and the focus to its card, from where a button leads back. */
function goToCard(row, fromButton) {
  pick(row);
  state.cameFrom = fromButton;
  byId("return").hidden = false;
  byId("chosen").focus({ preventScroll: true });
  state.pointerIsResting = true;
  state.restingPlace = null;
  byId("explorer").scrollIntoView({ block: "nearest" });
  byId("chosen").scrollIntoView({ block: "nearest" });
}

function returnFromCard() {
  byId("return").hidden = true;
  const target = state.cameFrom.isConnected ? state.cameFrom : byId("results");
  target.focus();
}

// The map of damage against activity. Activity is on a square-root scale, which opens up the calm
// end where Life is. Markers have a canvas of their own, so hovering does not redraw every point.

// In pixels.
const MARGIN = { left: 68, right: 24, top: 28, bottom: 56 };
const GRID_OVERHANG = 8;
const POINTER_REACH = 16;
const RESTING_SLACK = 40;
const LABEL_ROOM = 200;

const ACTIVITY_TICKS = [0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1];
const CROWDED = 20_000; // points
const LONGEST_LABEL = 30; // characters
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const mostActivity = columns.activity.reduce((a, b) => Math.max(a, b), 0.3);
const mostDamage = columns.damage.reduce((a, b) => Math.max(a, b), 1);
const mapSize = { width: 0, height: 0 };

function xOfActivity(activity) {
  const width = mapSize.width - MARGIN.left - MARGIN.right;
  return MARGIN.left + width * Math.sqrt(activity / mostActivity);
}

function yOfDamage(damage) {
  const height = mapSize.height - MARGIN.top - MARGIN.bottom;
  return mapSize.height - MARGIN.bottom - (height * damage) / mostDamage;
}

function xOf(row) {
  return xOfActivity(columns.activity[row]);
}

function yOf(row) {
  return yOfDamage(columns.damage[row]);
}

function themeColour(name) {
  return getComputedStyle(document.body).getPropertyValue(name);
}

/** Clears one of the map's canvases, and returns its context, which draws in CSS pixels. */
function clearCanvas(id) {
  const canvas = byId(id);
  canvas.width = mapSize.width * devicePixelRatio;
  canvas.height = mapSize.height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = "middle";
  return context;
}

function drawMap() {
  mapSize.width = byId("chart").clientWidth;
  mapSize.height = byId("chart").clientHeight;
  const context = clearCanvas("map");
  drawAxes(context);
  context.globalAlpha = state.shown.length > CROWDED ? 0.5 : 0.8;
  const commonestFirst = [...verdictCounts.keys()].sort(
    (a, b) => verdictCounts[b] - verdictCounts[a],
  );
  for (const verdict of commonestFirst) drawPoints(context, verdict); // so the rarest is on top
  drawMarkers();
}

function drawAxes(context) {
  const { width, height } = mapSize;
  const left = MARGIN.left - GRID_OVERHANG;
  const top = MARGIN.top - GRID_OVERHANG;
  const right = width - MARGIN.right + GRID_OVERHANG;
  const bottom = height - MARGIN.bottom + GRID_OVERHANG;
  const activities = ACTIVITY_TICKS.filter((tick) => tick <= mostActivity);
  const damages = [];
  const damageStep = Math.ceil(mostDamage / 2) / 4;
  for (let damage = 0; damage <= mostDamage; damage += damageStep) damages.push(damage);

  context.fillStyle = themeColour("--line");
  for (const activity of activities) context.fillRect(xOfActivity(activity), top, 1, bottom - top);
  for (const damage of damages) context.fillRect(left, yOfDamage(damage), right - left, 1);

  context.fillStyle = themeColour("--quiet");
  context.font = "12px system-ui, sans-serif";
  context.textAlign = "center";
  for (const activity of activities) context.fillText(activity, xOfActivity(activity), bottom + 10);
  for (const damage of damages) context.fillText(damage, left - 16, yOfDamage(damage));
  context.fillText("Activity, on a square-root scale", width / 2, height - 16);
  context.save();
  context.rotate(-Math.PI / 2);
  context.fillText("Damage: how far a few flipped cells spread", -height / 2 + 14, 16);
  context.restore();
}

/** Draws the shown rows that have one verdict. The more rows there are, the smaller their points. */
function drawPoints(context, verdict) {
  const radius = Math.min(4, Math.max(0.8, 70 / Math.sqrt(state.shown.length)));
  const isPainted = new Uint8Array(mapSize.width * mapSize.height); // a crowded pixel is done once
  context.fillStyle = data.verdicts[verdict][1];
  for (const row of state.shown) {
    if (columns.verdict[row] !== verdict) continue;
    const x = xOf(row);
    const y = yOf(row);
    const pixel = Math.trunc(y) * mapSize.width + Math.trunc(x);
    if (isPainted[pixel]) continue;
    isPainted[pixel] = 1;
    if (radius < 1.5) {
      context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius); // too small to look square
    } else {
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
    }
  }
}

/** Rings and names Life, the picked row and the hovered one. */
function drawMarkers() {
  const context = clearCanvas("marks");
  context.font = "600 13px system-ui, sans-serif";
  context.lineJoin = "round";
  context.fillStyle = themeColour("--ink");
  for (const row of new Set([lifeRow, state.picked, state.hovered])) {
    if (row !== NO_ROW) drawMarker(context, row);
  }
}

function drawMarker(context, row) {
  const x = xOf(row);
  const y = yOf(row);
  context.strokeStyle = themeColour("--ink");
  context.lineWidth = 2;
  context.beginPath();
  context.arc(x, y, 6, 0, 2 * Math.PI);
  context.stroke();

  const label = labelOf(row).slice(0, LONGEST_LABEL);
  const fitsOnRight = x <= mapSize.width - LABEL_ROOM;
  const labelX = fitsOnRight ? x + 11 : x - 11;
  const labelY = y - 9;
  context.textAlign = fitsOnRight ? "left" : "right";
  context.strokeStyle = themeColour("--card"); // a halo, so that it can be read over points
  context.lineWidth = 4;
  context.strokeText(label, labelX, labelY);
  context.fillText(label, labelX, labelY);
}

/** The shown row nearest to a pointer, if any is within reach. */
function rowUnder({ offsetX, offsetY }) {
  let nearest = NO_ROW;
  let leastSquare = POINTER_REACH ** 2;
  for (const row of state.shown) {
    const square = (xOf(row) - offsetX) ** 2 + (yOf(row) - offsetY) ** 2;
    if (square < leastSquare) {
      nearest = row;
      leastSquare = square;
    }
  }
  return nearest;
}

/** The nearest shown row in a direction from the picked one. A step sideways counts double. */
function rowTowards(dx, dy) {
  const x = xOf(state.picked);
  const y = yOf(state.picked);
  let nearest = state.picked;
  let leastDistance = Infinity;
  for (const row of state.shown) {
    const across = xOf(row) - x;
    const down = yOf(row) - y;
    const tieBreak = 1e-9 * (row - state.picked) * (dx + dy); // takes rows on one spot in order
    const ahead = across * dx + down * dy + tieBreak;
    const distance = ahead + 2 * Math.abs(across * dy + down * dx);
    if (ahead > 0 && distance < leastDistance) {
      nearest = row;
      leastDistance = distance;
    }
  }
  return nearest;
}

function onMapPointerMove(event) {
  if (state.pointerIsResting) {
    state.restingPlace ??= [event.clientX, event.clientY];
    const [x, y] = state.restingPlace;
    if (Math.hypot(event.clientX - x, event.clientY - y) < RESTING_SLACK) return;
    state.pointerIsResting = false;
  }
  hover(rowUnder(event));
}

function onMapClick(event) {
  const row = rowUnder(event);
  if (row !== NO_ROW) pick(row);
}

function onMapKey(event) {
  const direction = ARROWS[event.key];
  if (!direction || state.picked === NO_ROW) return;
  event.preventDefault();
  pick(rowTowards(...direction));
}

// Starting up

function showSummary() {
  const settings = [...new Set(Array.from(allRows, settingsInWords))];
  const areMany = settings.length > 3;
  const sources = areMany
    ? `${formatNumber(settings.length)} settings, which each card gives`
    : settings.join("; or from ");
  const rows = formatNumber(data.rows);
  byId("summary").textContent = data.search
    ? `${rows} rules, each searched in ${data.search.settings}. Verdicts are from ${sources}.`
    : `${rows} results, each from ${areMany ? "one of " : ""}${sources}.`;
}

/** Fills in and reveals the parts of the page that only a search has. */
function showSearchParts() {
  const [passing, withShips] = byId("searched").querySelectorAll("small");
  passing.textContent = formatNumber(allRows.filter((row) => columns.conway[row]).length);
  withShips.textContent = formatNumber(allRows.filter(shipOf).length);
  byId("test").textContent = data.search.test;
  byId("long-life").textContent = data.search.longLife;
  byId("searched").hidden = false;
  byId("search-terms").hidden = false;
}

function verdictCheckbox([name], verdict) {
  const checkbox = element("input", { type: "checkbox", name, defaultChecked: true });
  const count = verdictCounts[verdict];
  const share = `${formatNumber(count)} (${((100 * count) / data.rows).toFixed(1)}%)`;
  return element("label", {}, checkbox, " ", badge(verdict), " ", small(share));
}

function rangeInputs(name) {
  const input = (end) =>
    element("input", {
      name: name + end,
      type: "number",
      step: "any",
      min: 0,
      placeholder: end.toLowerCase(),
      ariaLabel: `${name} ${end}`,
    });
  const heading = name[0].toUpperCase() + name.slice(1);
  return element("div", {}, small(heading), input("From"), " ", input("To"));
}

function headingCell(field) {
  const cell = element("th", { className: cellClass(field) });
  cell.append(element("button", { onclick: () => sortBy(cell, field.sortKey) }, field.heading));
  return cell;
}

function bindControls() {
  form.oninput = applyFilters;
  form.onreset = () => setTimeout(applyFilters); // the inputs are cleared after this event
  form.onsubmit = (event) => event.preventDefault();
  addEventListener("hashchange", loadFiltersFromAddress);

  const map = byId("marks");
  map.onpointermove = onMapPointerMove;
  map.onpointerleave = () => hover(NO_ROW);
  map.onclick = onMapClick;
  map.onkeydown = onMapKey;
  new ResizeObserver(drawMap).observe(byId("chart"));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawMap);

  const back = byId("back");
  const forward = byId("forward");
  back.onclick = () => turnPage(-1, back, forward);
  forward.onclick = () => turnPage(1, forward, back);
  byId("skip").onclick = () => byId("results").focus();
  byId("return").onclick = returnFromCard;
  byId("copy").onclick = copyCommand;
}

showSummary();
if (data.search) showSearchParts();
byId("verdicts").append(...data.verdicts.map(verdictCheckbox));
byId("clear").before(...RANGE_FILTERS.map(rangeInputs));
byId("headings").append(...TABLE_FIELDS.map(headingCell));
bindControls();
const firstWithThumbnail = data.thumbnails[0]?.[0] ?? 0;
state.picked = lifeRow === NO_ROW ? firstWithThumbnail : lifeRow;
loadFiltersFromAddress();
