// Cuts a stream's body into frames: steps 1 and 2 of "Verifying" in docs/formats/streams.md.

import { EMPTY, MIB, fromBase64Url, toLatin1, withRoom } from '../bytes.js';
import { fail } from '../errors.js';

/** @import { Bytes } from '../bytes.js' */

/**
 * @typedef {object} Chunk what a leaf of the stream's tree holds
 * @property {Bytes} mac
 * @property {number} time in seconds since 1970
 * @property {boolean} end
 * @property {Bytes} bytes the application's
 */

/** @typedef {{position: string, received: string | undefined, epoch: Bytes | undefined}} Notes */
/** @typedef {Chunk & Notes & {raw: Bytes}} Frame `raw` is all of it, as it came */
/** @typedef {Omit<Chunk, 'bytes'> & Notes & {start: number, length: number}} Checkpoint `start` is its chunk's offset */

export const MAC_LENGTH = 16;

const MAX_CHECKPOINT_BYTES = 8192;
const [LF, CR] = [0x0a, 0x0d];
const CHECKPOINT =
  /^:(0|[1-9]\d{0,6}) (0|[1-9]\d{0,11}) ([\w-]{1,32}) ([\w-]{22})( end)?(?: received=([\w-]+))?(?: epoch=([\w-]+))?$/;

/** Takes bytes in pieces of any size, in time linear in their number. */
export class FrameParser {
  #buffer = EMPTY;
  #start = 0;
  #end = 0;
  /** So many bytes from `#start` on hold no line feed. */
  #searched = 0;
  /** @type {Checkpoint | undefined} that of the unfinished frame */
  #checkpoint;
  /** Whether the frame with `end` has been taken. */
  hasEnded = false;

  /** How many bytes have been pushed and not taken. */
  get held() {
    return this.#end - this.#start;
  }

  /** @param {Uint8Array} bytes which are copied */
  push(bytes) {
    if (this.#end + bytes.length > this.#buffer.length) {
      const rest = this.#buffer.subarray(this.#start, this.#end);
      this.#buffer = withRoom(rest, rest.length + bytes.length);
      [this.#start, this.#end] = [0, rest.length];
    }
    this.#buffer.set(bytes, this.#end);
    this.#end += bytes.length;
  }

  /** @returns {Frame | undefined} undefined until a whole one has come */
  next() {
    if (this.held === 0) return undefined;
    if (this.hasEnded) fail('malformed', 'the stream goes on after its end');
    const held = this.#buffer.subarray(this.#start, this.#end);
    this.#checkpoint ??= this.#readCheckpoint(held);
    if (!this.#checkpoint) return undefined;

    const { start, length, ...parts } = this.#checkpoint;
    const end = start + length;
    if (held.length < end) return undefined;
    const isPadded = length > 0 && held[end - 1] !== LF && held[end - 1] !== CR;
    if (isPadded && held.length === end) return undefined;
    if (isPadded && held[end] !== LF) fail('malformed', 'a chunk is longer than its checkpoint says');

    const raw = held.slice(0, isPadded ? end + 1 : end);
    this.#start += raw.length;
    this.#searched = 0;
    this.#checkpoint = undefined;
    this.hasEnded = parts.end;
    if (this.held === 0) [this.#buffer, this.#start, this.#end] = [EMPTY, 0, 0];
    return { ...parts, bytes: raw.subarray(start, end), raw };
  }

  /**
   * @param {Bytes} held
   * @returns {Checkpoint | undefined}
   */
  #readCheckpoint(held) {
    const lineEnd = held.subarray(0, MAX_CHECKPOINT_BYTES + 1).indexOf(LF, this.#searched);
    if (lineEnd < 0) {
      this.#searched = held.length;
      return held.length > MAX_CHECKPOINT_BYTES ? badCheckpoint() : undefined;
    }
    const [, length, time, position, mac, end, received, epoch] =
      CHECKPOINT.exec(toLatin1(held.subarray(0, lineEnd))) ?? badCheckpoint();
    if (Number(length) > MIB) fail('malformed', `a chunk is larger than ${MIB} bytes`);
    return {
      start: lineEnd + 1,
      length: Number(length),
      time: Number(time),
      position,
      mac: decode(mac),
      end: end !== undefined,
      received: received && toLatin1(decode(received)),
      epoch: epoch === undefined ? undefined : decode(epoch),
    };
  }
}

/** @param {string} text */
function decode(text) {
  return fromBase64Url(text, Math.floor((text.length * 3) / 4)) ?? badCheckpoint();
}

/** @returns {never} */
function badCheckpoint() {
  return fail('malformed', 'a frame of the stream does not start with a checkpoint');
}
