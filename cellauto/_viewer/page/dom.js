// Helpers for finding and making elements, and for the page's light and dark themes.

export function byId(id) {
  return document.getElementById(id);
}

/** Makes an element. Strings become text nodes, so nothing from a user is ever read as markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** "light" or "dark". */
export function currentTheme() {
  return document.documentElement.dataset.theme;
}

/** A colour from style.css, such as "--accent", in the current theme. */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}

export function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}
