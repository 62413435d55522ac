/** @typedef {{type: string, data: string, lastEventId: string}} ParsedEvent */

/** Parses one connection's `text/event-stream` as the HTML standard does. */
export class EventParser {
  #decoder = new TextDecoder();
  #line = '';
  #followsCr = false;
  #type = '';
  #data = '';
  #id;
  /** @type {number | undefined} what the server last said */
  retryMillis;
  /** Whether a field has come since the last blank line. */
  #hasField = false;

  /** @param {string} lastEventId */
  constructor(lastEventId) {
    /** That of the last whole event. */
    this.lastEventId = this.#id = lastEventId;
  }

  /** Whether the next event has begun. */
  get isInEvent() {
    return this.#hasField || this.#line !== '';
  }

  /**
   * @param {Uint8Array} bytes
   * @returns {Generator<ParsedEvent>} the events that they complete
   */
  *push(bytes) {
    const decoded = this.#decoder.decode(bytes, { stream: true });
    if (decoded === '') return;
    const text = this.#followsCr && decoded.startsWith('\n') ? decoded.slice(1) : decoded;
    this.#followsCr = decoded.endsWith('\r');
    const lines = text.split(/\r\n|\r|\n/);
    lines[0] = this.#line + lines[0];
    this.#line = lines.pop() ?? '';
    for (const line of lines) {
      if (line === '') yield* this.#dispatch();
      else if (!line.startsWith(':')) this.#setField(line);
    }
  }

  *#dispatch() {
    const [type, data] = [this.#type || 'message', this.#data];
    [this.#type, this.#data, this.#hasField, this.lastEventId] = ['', '', false, this.#id];
    if (data !== '') yield { type, data: data.slice(0, -1), lastEventId: this.#id };
  }

  /** @param {string} line */
  #setField(line) {
    const [, name, value] = /^([^:]*):? ?(.*)$/s.exec(line) ?? [];
    this.#hasField = true;
    if (name === 'event') this.#type = value;
    if (name === 'data') this.#data += `${value}\n`;
    if (name === 'id' && !value.includes('\0')) this.#id = value;
    if (name === 'retry' && /^[0-9]+$/.test(value)) this.retryMillis = Number(value);
  }
}
