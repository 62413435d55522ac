import { EMPTY, MIB, toLatin1, withRoom } from './bytes.js';
import { Reader } from './reader.js';

/** @import { Bytes } from './bytes.js' */

/** @typedef {{pcr: number, violation: boolean, algorithm: string, digest: Bytes, path: Bytes}} LogEntry */

export const MAX_LOG_BYTES = 64 * MIB;

const MAX_ENTRIES = 500_000;
const TEMPLATES = [
  { name: 'ima-ng', hasThirdField: false },
  { name: 'ima-sig', hasThirdField: true },
  { name: 'ima-buf', hasThirdField: true },
];
const VIOLATION = '\0'.repeat(20);

/**
 * A measurement log, which only grows. Entries stay in their binary form, since objects would take several times the
 * memory.
 */
export class MeasurementLog {
  #bytes = EMPTY;
  /** Where each entry starts, and then where the last one ends. */
  #offsets = [0];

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
      locateEntry(reader, bytes);
      if (this.length + ends.push(start + reader.offset) > MAX_ENTRIES) reader.refuse('has more than 500,000 entries');
    }
    this.#bytes = withRoom(this.#bytes, start + bytes.length);
    this.#bytes.set(bytes, start);
    for (const end of ends) this.#offsets.push(end);
  }

  /**
   * @param {number} index
   * @returns {LogEntry}
   */
  entry(index) {
    const { pcr, violation, algorithm, digest, digestEnd, path, pathEnd } = this.#locate(index);
    const bytes = this.#bytes;
    const name = toLatin1(bytes.subarray(algorithm, digest - 2));
    return {
      pcr,
      violation,
      algorithm: name,
      digest: bytes.subarray(digest, digestEnd),
      path: bytes.subarray(path, pathEnd),
    };
  }

  /** @param {number} length in entries */
  prefix(length) {
    return this.#bytes.subarray(0, this.#offsets[length]);
  }

  /**
   * @param {number} index
   * @returns {{pcr: number, violation: boolean, data: Bytes}} what a replay needs of an entry
   */
  measurement(index) {
    const { pcr, violation, data } = this.#locate(index);
    return { pcr, violation, data: this.#bytes.subarray(data, this.#offsets[index + 1]) };
  }

  /** @param {number} index */
  #locate(index) {
    const reader = new Reader(this.#bytes, 'the measurement log');
    reader.skip(this.#offsets[index]);
    return locateEntry(reader, this.#bytes);
  }
}

/**
 * Checks an entry, and gives its parts as offsets: making views of them all would cost more than the parsing.
 *
 * @param {Reader} reader
 * @param {Bytes} bytes the reader's input
 */
function locateEntry(reader, bytes) {
  const pcr = reader.u32le();
  if (pcr >= 2 ** 31) reader.refuse('has a PCR number of 2^31 or more');
  const violation = spells(bytes, reader.skip(20), reader.offset, VIOLATION);
  const nameStart = reader.skip(reader.u32le());
  const template = TEMPLATES.find(({ name }) => spells(bytes, nameStart, reader.offset, name));
  if (!template) return reader.refuse('has a template other than ima-ng, ima-sig and ima-buf');
  const size = reader.u32le();
  if (size > MIB) reader.refuse('has an entry larger than 1 MiB');

  const data = reader.offset;
  const algorithm = reader.skip(reader.u32le());
  const digestEnd = reader.offset;
  const path = reader.skip(reader.u32le());
  const pathEnd = reader.offset - 1;
  if (template.hasThirdField) reader.skip(reader.u32le());
  if (reader.offset !== data + size) reader.refuse('has an entry whose fields do not fill it');

  const digest = bytes.indexOf(0, algorithm) + 1;
  if (digest < algorithm + 3 || digest > digestEnd || !spells(bytes, digest - 2, digest, ':\0')) {
    reader.refuse('has a digest that does not name its algorithm');
  }
  if (pathEnd < path || bytes[pathEnd] !== 0) reader.refuse('has a path with no terminator');
  return { pcr, violation, data, algorithm, digest, digestEnd, path, pathEnd };
}

/**
 * @param {Bytes} bytes
 * @param {number} start
 * @param {number} end
 * @param {string} text
 */
function spells(bytes, start, end, text) {
  if (end - start !== text.length) return false;
  for (let i = 0; i < text.length; i++) {
    if (bytes[start + i] !== text.charCodeAt(i)) return false;
  }
  return true;
}
