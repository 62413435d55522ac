import { toLatin1 } from './bytes.js';
import { fail } from './errors.js';

/** @import { Bytes } from './bytes.js' */

/** Reads a binary format strictly. What it returns are views of its input, not copies. */
export class Reader {
  #bytes;
  #what;
  offset = 0;

  /**
   * @param {Bytes} bytes
   * @param {string} what names the input in errors
   */
  constructor(bytes, what) {
    this.#bytes = bytes;
    this.#what = what;
  }

  get remaining() {
    return this.#bytes.length - this.offset;
  }

  /**
   * @param {string} problem
   * @returns {never}
   */
  refuse(problem) {
    return fail('malformed', `${this.#what} ${problem}`);
  }

  /** @param {number} length */
  take(length) {
    const start = this.skip(length);
    return this.#bytes.subarray(start, this.offset);
  }

  /**
   * @param {number} length
   * @returns where the skipped bytes start
   */
  skip(length) {
    if (length > this.remaining) this.refuse('is truncated');
    this.offset += length;
    return this.offset - length;
  }

  u8() {
    return this.#unsigned(1);
  }

  u16() {
    return this.#unsigned(2);
  }

  u32() {
    return this.#below(2 ** 31, this.#unsigned(4));
  }

  u64() {
    return this.#below(2 ** 53, this.#unsigned(8));
  }

  u32le() {
    const at = this.skip(4);
    const bytes = this.#bytes;
    return (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> 0;
  }

  vec16() {
    return this.take(this.u16());
  }

  /**
   * Reads a format's label and its version, which must be 1.
   *
   * @param {string} label
   */
  header(label) {
    if (toLatin1(this.take(label.length)) !== label) this.refuse(`does not start with "${label}"`);
    const version = this.u8();
    if (version !== 1) this.refuse(`has the unknown version ${version}`);
  }

  end() {
    if (this.remaining > 0) this.refuse('has trailing bytes');
  }

  /** @param {number} length */
  #unsigned(length) {
    return this.take(length).reduce((value, byte) => value * 256 + byte, 0);
  }

  /**
   * @param {number} limit
   * @param {number} value
   */
  #below(limit, value) {
    return value < limit ? value : this.refuse('has a number that is too large');
  }
}
