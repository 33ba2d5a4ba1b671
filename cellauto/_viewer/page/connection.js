// The WebSocket to the server. Commands go out as JSON. Each reply is the length of a JSON header
// as four bytes, the header, and any data.

const LENGTH_BYTES = 4;
const RETRY_AFTER = 1000; // ms

export class Connection {
  /** Calls `onReply(header, bytes)` for each reply, and `onChange(isOpen)` on opening or closing. */
  constructor(onReply, onChange) {
    this.onReply = onReply;
    this.onChange = onChange;
    this.open();
  }

  open() {
    this.socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = () => this.onChange(true);
    this.socket.onmessage = (event) => this.receive(event.data);
    this.socket.onclose = () => {
      this.onChange(false);
      setTimeout(() => this.open(), RETRY_AFTER);
    };
  }

  receive(message) {
    const headerLength = new DataView(message).getUint32(0, true);
    const header = new TextDecoder().decode(new Uint8Array(message, LENGTH_BYTES, headerLength));
    this.onReply(JSON.parse(header), new Uint8Array(message, LENGTH_BYTES + headerLength));
  }

  /** Sends one of the commands in commands.py, and returns whether the socket was open. */
  send(action, fields = {}) {
    if (this.socket.readyState !== WebSocket.OPEN) return false;
    this.socket.send(JSON.stringify({ do: action, ...fields }));
    return true;
  }
}
