// Files in and out of the page: opening, pasting or dropping them, and downloads.

import { byId, element } from "./dom.js";
import { isTyping } from "./keyboard.js";
import { notify } from "./panel.js";

const LARGEST_FILE = 16 * 2 ** 20; // bytes
const DOWNLOAD_STARTS_WITHIN = 10_000; // ms

/** Sends the server whatever is opened, pasted or dropped. */
export function listenForFiles(send, onEmptyPaste) {
  const chooser = byId("file");
  chooser.onchange = () => {
    for (const file of chooser.files) upload(send, file);
    chooser.value = ""; // so that choosing the same file again is a change
  };
  document.onpaste = (event) => {
    if (isTyping(event)) return;
    const content = contentOf(event.clipboardData);
    if (content.size) upload(send, content, { pasted: true });
    else onEmptyPaste();
  };
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    event.preventDefault();
    upload(send, contentOf(event.dataTransfer));
  };
}

/** The first file in a paste or a drop, or else its text. */
function contentOf(transfer) {
  return transfer.files[0] ?? new Blob([transfer.getData("text")]);
}

function upload(send, blob, { pasted = false } = {}) {
  if (blob.size > LARGEST_FILE) {
    notify("That is over 16 MB. Open it with: cellauto view FILE");
    return;
  }
  const reader = new FileReader();
  reader.onload = () => {
    const base64 = reader.result.split(",").at(-1);
    send("load", { base64, name: blob.name, pasted });
  };
  reader.readAsDataURL(blob);
}

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_STARTS_WITHIN);
}
