// Reading a rule as people type it into the atlas's search box, which has no parser behind it.
//
// This goes before atlas.js, in the same script. `lettersByCount` is a list of Hensel's letters
// for each count of neighbours from 0 to 8.

// A minus in Hensel's notation, the signs that end a name like Conway--, or else any punctuation.
const SIGN_OR_PUNCTUATION = /(?<=\d)-(?=[a-z])|[+-]+$|([^\p{L}\p{N}|])/gu;
// A rule, and then any parameters, as in "B3/S23 noise=0.1".
const RULE_AND_PARAMETERS = /^(.*?)((?:[\s(]\w+\s*=.*)?)$/s;
// Counts, then any suffix for the neighbourhood, then any number of states after that.
const COUNTS_SUFFIX_STATES = /^(.*?)(?:([vh]|l[evroib]?)(\/[cg]?\d+)?)?$/;
const TRIANGULAR_COUNTS = /^[\dxyz]*$/;
const HENSEL_COUNTS = /^([0-8](-?[a-z]+)?)*$/;

/** Puts a name or a rule in lower case, without punctuation that means nothing. */
export function normalise(text) {
  const lower = text.toLowerCase().trim().replaceAll("&", "and");
  return lower.replace(SIGN_OR_PUNCTUATION, (match, punctuation) => (punctuation ? "" : match));
}

/**
 * Reads any spelling of births and survivals, such as B3/S23, s23b3 or 23/3. Returns
 * { birth, survival, key }, where all spellings of one rule have the same key, or else null.
 */
export function parseCounts(text, lettersByCount) {
  const [, rule, parameters] = text.toLowerCase().match(RULE_AND_PARAMETERS);
  const compact = rule.replace(/[\s,]/g, "").replace(/[_\\]/g, "/");
  const [, counts, suffix = "", trailingStates = ""] = compact.match(COUNTS_SUFFIX_STATES);
  const fields = splitFields(counts + trailingStates);
  if (!fields) return null;

  const { b = "", s = "", g: states = "2" } = fields;
  const isTriangular = suffix.startsWith("l");
  const grammar = isTriangular ? TRIANGULAR_COUNTS : HENSEL_COUNTS;
  if (!grammar.test(b) || !grammar.test(s)) return null;
  const birth = isTriangular ? sortCharacters(b) : canonicalCounts(b, lettersByCount);
  const survival = isTriangular ? sortCharacters(s) : canonicalCounts(s, lettersByCount);
  const key = `${birth}/${survival}/${Number(states)}${suffix}${normalise(parameters)}`;
  return { birth, survival, key };
}

/** Splits a rule into { b, s, g }: its births, survivals and states. Null if it is not one. */
function splitFields(rule) {
  const statesAsG = rule.replace(/(^|\/)c(?=\d)/g, "$1g");
  const parts = statesAsG.split(/\/|(?<=[^/])(?=[bsg])/); // at a slash, or before a label
  const fields = {};
  const unlabelled = [];
  for (const part of parts) {
    if (/^[bsg]/.test(part)) fields[part[0]] = part.slice(1);
    else unlabelled.push(part);
  }
  if (parts.length < 2 && !("b" in fields)) return null;
  for (const label of "sbg") {
    if (!(label in fields)) fields[label] = unlabelled.shift();
  }
  return fields;
}

function sortCharacters(characters) {
  return [...new Set(characters)].sort().join("");
}

/** Writes counts in order, each with the letters that it includes unless that is all of them. */
function canonicalCounts(counts, lettersByCount) {
  const included = lettersByCount.map(() => new Set());
  for (const [, count, minus, listed] of counts.matchAll(/([0-8])(-?)([a-z]*)/g)) {
    const letters = lettersByCount[count] || "*"; // 0 and 8 have one arrangement, with no letter
    for (const letter of letters) {
      const isIncluded = minus ? !listed.includes(letter) : listed.includes(letter);
      if (!listed || isIncluded) included[count].add(letter);
    }
  }
  const spelt = included.map((letters, count) => {
    if (letters.size === 0) return "";
    return letters.size < lettersByCount[count].length ? count + sortCharacters(letters) : count;
  });
  return spelt.join("");
}
