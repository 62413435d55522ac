import { EMPTY, MIB, concat, isZeros, sha256, toHex, toLatin1 } from './bytes.js';
import { Reader } from './reader.js';

/** @import { Bytes } from './bytes.js' */
/** @import { LogRule } from './policy.js' */

/** @typedef {{pcr: number, violation: boolean, data: Bytes, algorithm: string, digest: Bytes, path: Bytes}} LogEntry */

export const MAX_LOG_BYTES = 64 * MIB;

const MAX_ENTRIES = 500_000;
const FIELD_COUNTS = new Map([
  ['ima-ng', 2],
  ['ima-sig', 3],
  ['ima-buf', 3],
]);
/** How many entries are hashed at a time, ahead of the chain that must go one by one. */
const STRIDE = 512;

/**
 * A measurement log as far as it has been fetched. It only grows, and each entry is replayed once under each rule.
 * Entries stay in their binary form, since objects would take several times the memory. Calls must not overlap.
 */
export class MeasurementLog {
  #bytes = EMPTY;
  /** Where each entry starts, and then where the last one ends. */
  #offsets = [0];
  /** @type {Map<string, {length: number, values: Bytes}>} by rule: the PCR after 0, 1, … `length` entries */
  #replays = new Map();

  get length() {
    return this.#offsets.length - 1;
  }

  get byteLength() {
    return this.#offsets[this.length];
  }

  /** @param {Bytes} bytes whole entries. If one is malformed, none is added */
  append(bytes) {
    const reader = new Reader(bytes, 'the measurement log');
    const start = this.byteLength;
    if (start + bytes.length > MAX_LOG_BYTES) reader.refuse('is larger than 64 MiB');
    const ends = [];
    while (reader.remaining > 0) {
      readEntry(reader);
      if (this.length + ends.push(start + reader.offset) > MAX_ENTRIES) reader.refuse('has more than 500,000 entries');
    }
    this.#bytes = withRoom(this.#bytes, start + bytes.length);
    this.#bytes.set(bytes, start);
    for (const end of ends) this.#offsets.push(end);
  }

  /** @param {number} index */
  entry(index) {
    const reader = new Reader(this.#bytes, 'the measurement log');
    reader.offset = this.#offsets[index];
    return readEntry(reader);
  }

  /** @param {number} length in entries */
  prefix(length) {
    return this.#bytes.subarray(0, this.#offsets[length]);
  }

  /**
   * @param {LogRule} rule
   * @param {number} length at most the log's
   * @returns {Promise<Bytes>} the PCR after that many entries
   */
  async replay(rule, length) {
    const key = `${rule.pcr} ${rule.sha1Padded} ${toHex(rule.start)}`;
    const replay = this.#replays.get(key) ?? { length: 0, values: rule.start.slice() };
    this.#replays.set(key, replay);
    replay.values = withRoom(replay.values, 32 * (length + 1));

    const { values } = replay;
    const pair = new Uint8Array(64);
    while (replay.length < length) {
      const stride = { length: Math.min(STRIDE, length - replay.length) };
      const extensions = await Promise.all(
        Array.from(stride, (_, i) => extension(this.entry(replay.length + i), rule)),
      );
      for (const value of extensions) {
        let pcr = values.subarray(32 * replay.length, 32 * replay.length + 32);
        if (value) {
          pair.set(pcr);
          pair.set(value, 32);
          pcr = await sha256(pair);
        }
        values.set(pcr, 32 * ++replay.length);
      }
    }
    return values.subarray(32 * length, 32 * length + 32);
  }
}

/**
 * @param {LogEntry} entry
 * @param {LogRule} rule
 * @returns {Promise<Bytes> | Bytes | undefined} what the entry extends into the rule's PCR, if it belongs there
 */
function extension({ pcr, violation, data }, { pcr: ownPcr, sha1Padded }) {
  if (pcr !== ownPcr) return undefined;
  if (violation) return new Uint8Array(32).fill(0xff, 0, sha1Padded ? 20 : 32);
  if (!sha1Padded) return sha256(data);
  return crypto.subtle.digest('SHA-1', data).then((hash) => concat(new Uint8Array(hash), new Uint8Array(12)));
}

/**
 * @param {Reader} reader
 * @returns {LogEntry}
 */
function readEntry(reader) {
  const pcr = reader.u32le();
  const violation = isZeros(reader.take(20));
  const template = reader.take(reader.u32le());
  const fieldCount = FIELD_COUNTS.get(toLatin1(template.subarray(0, 16)));
  if (!fieldCount) return reader.refuse('has a template other than ima-ng, ima-sig and ima-buf');
  const size = reader.u32le();
  if (size > MIB) reader.refuse('has an entry larger than 1 MiB');
  const data = reader.take(size);

  const fields = new Reader(data, 'an entry of the measurement log');
  const hash = fields.take(fields.u32le());
  const path = fields.take(fields.u32le());
  if (fieldCount === 3) fields.take(fields.u32le());
  fields.end();
  const separator = hash.indexOf(0);
  if (separator < 2 || hash[separator - 1] !== 0x3a) fields.refuse('does not name its algorithm');
  if (path[path.length - 1] !== 0) fields.refuse('has a path with no terminator');
  const algorithm = toLatin1(hash.subarray(0, separator - 1));
  return { pcr, violation, data, algorithm, digest: hash.subarray(separator + 1), path: path.subarray(0, -1) };
}

/**
 * Grows by half, so that many small appends take linear time.
 *
 * @param {Bytes} bytes
 * @param {number} length
 */
function withRoom(bytes, length) {
  if (length <= bytes.length) return bytes;
  const larger = new Uint8Array(Math.max(length, Math.ceil(1.5 * bytes.length)));
  larger.set(bytes);
  return larger;
}
