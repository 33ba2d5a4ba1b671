// The link to the server. Each reply is the length of a JSON header, the header, and any bytes.

export class Connection {
  constructor(onReply, onChange) {
    Object.assign(this, { onReply, onChange });
    this.open();
  }

  open() {
    this.socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = () => this.onChange(true);
    this.socket.onclose = () => {
      this.onChange(false);
      setTimeout(() => this.open(), 1000);
    };
    this.socket.onmessage = ({ data }) => {
      const length = new DataView(data).getUint32(0, true);
      const about = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length)));
      this.onReply(about, new Uint8Array(data, 4 + length));
    };
  }

  send(command, details = {}) {
    if (this.socket.readyState !== WebSocket.OPEN) return false;
    this.socket.send(JSON.stringify({ do: command, ...details }));
    return true;
  }
}
