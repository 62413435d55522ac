import { MessageVerifier, keyIdOf } from '/.well-known/sporf/js/sporf.js';

/** @import { Member } from './chat.js' */

/** @typedef {{id: number, envelope?: string, post?: string, note?: string, warning?: string}} Entry a row of history */
/** @typedef {{user: string, server: string, time: Date, text: string} | {note: string} | {warning: string}} Line */

/** Turns one room's history into lines. All that a message's line says is read from its signed bytes. */
export class Reader {
  #room;
  #members;
  #verifier;
  /** @type {Map<string, number>} each genuine message's entry, which may be read again */
  #seen = new Map();

  /**
   * @param {string} room
   * @param {Member[]} members each one's key speaks only for its own users
   */
  constructor(room, members) {
    this.#room = room;
    this.#members = members;
    this.#verifier = new MessageVerifier({ keys: members.map(({ key }) => key), context: 'sporf/channel/chat' });
  }

  /** How many messages were genuine. */
  get messages() {
    return this.#seen.size;
  }

  get signatureChecks() {
    return this.#verifier.publicKeyOperations;
  }

  /**
   * @param {Entry[]} entries
   * @returns {Promise<Line[]>}
   */
  async read(entries) {
    const keyIds = await Promise.all(this.#members.map(({ key }) => keyIdOf(key)));
    const envelopes = entries.map(({ envelope }) => (envelope ? parseEnvelope(envelope) : undefined));
    // Together, so that the newest signature vouches for those that it is spliced to.
    const results = await this.#verifier.verifyAll(envelopes.filter((envelope) => envelope !== undefined));
    let next = 0;

    return entries.map(({ id, note, warning }, position) => {
      if (note) return { note };
      if (warning) return { warning };
      const envelope = envelopes[position];
      if (!envelope) return refusal('it is not an envelope');
      const result = results[next++];
      if (!result.ok) return refusal(result.error.message);

      const { sender, channel, run, sequence, time, text } = envelope;
      const server = this.#members[keyIds.indexOf(result.keyId)].name;
      if (!sender.endsWith(`@${server}`)) return refusal(`${server} signed it for another server’s user`);
      if (channel !== this.#room) return refusal('it was signed for another room');
      const name = `${run} ${sequence} ${sender}`;
      if ((this.#seen.get(name) ?? id) !== id) return refusal('it is a replay');
      this.#seen.set(name, id);
      return { user: sender.slice(0, -server.length - 1), server, time, text };
    });
  }
}

/** @param {string} reason */
function refusal(reason) {
  return { warning: `Your browser refused a message: ${reason}` };
}

/**
 * Reads the layout of docs/formats/envelopes.md, or gives undefined.
 *
 * @param {string} base64
 */
function parseEnvelope(base64) {
  try {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const numbers = new DataView(bytes.buffer);
    const names = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
    const version = bytes[14];
    if (names.decode(bytes.subarray(0, 14)) !== 'sporf-envelope' || ![1, 2].includes(version)) return undefined;
    const [sequence, time] = [numbers.getBigUint64(15), new Date(Number(numbers.getBigUint64(23)))];
    const run = version === 1 ? 0n : numbers.getBigUint64(35);
    let at = version === 1 ? 31 : 43;
    const field = (/** @type {2 | 4} */ width) => {
      const length = width === 2 ? numbers.getUint16(at) : numbers.getUint32(at);
      at += width + length;
      return bytes.subarray(at - length, at);
    };
    const [sender, channel, text] = [
      names.decode(field(2)),
      names.decode(field(2)),
      new TextDecoder().decode(field(4)),
    ];
    const [message, signature] = [bytes.subarray(0, at), field(2)];
    const isWhole = at === bytes.length && !Number.isNaN(time.getTime());
    return isWhole ? { sender, channel, run, sequence, time, text, message, signature } : undefined;
  } catch {
    return undefined;
  }
}
