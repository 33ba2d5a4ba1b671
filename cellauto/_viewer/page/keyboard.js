// Keyboard shortcuts, and deciding when a key belongs to a control rather than to the world.

/** Whether an event is for a control that takes keys. A slider takes only the arrows. */
export function isTyping({ target, key }) {
  if (target.matches?.("[type=range]")) return key?.startsWith("Arrow");
  return target.matches?.("input, select");
}

/** Each table maps a key's name, in lower case, to a function. Cmd counts as Ctrl. */
export function listenForKeys(plainKeys, controlKeys) {
  function shortcutFor(event) {
    const key = event.key.toLowerCase();
    if (!event.ctrlKey && !event.metaKey) return plainKeys[key];
    if (key === "c" && String(getSelection())) return null; // words on the page are being copied
    const isRedo = key === "z" && event.shiftKey;
    return controlKeys[isRedo ? "y" : key];
  }

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") document.activeElement.blur();
    const pressesButton = event.key === " " && event.target.matches("button, summary");
    if (pressesButton || event.altKey || isTyping(event)) return;
    const action = shortcutFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

/** Takes the focus from a control once a pointer has used it, so that keys reach the world again. */
export function releaseFocusAfterClicks() {
  let keyboardTarget = null; // a list that is being worked by keyboard keeps the focus
  document.addEventListener("keydown", (event) => {
    keyboardTarget = event.target;
  });
  document.addEventListener("pointerdown", () => {
    keyboardTarget = null;
  });
  document.addEventListener("click", (event) => {
    const byPointer = event.detail > 0;
    const focused = document.activeElement;
    if (byPointer && focused.matches("button, [type=range]")) focused.blur();
  });
  document.addEventListener("change", ({ target }) => {
    if (target.matches("select") && target !== keyboardTarget) target.blur();
  });
}
