// The body that a client sent, and what the server says of it. See "The request's body" in docs/formats/exchange.md.

import { MIB, concat, fromBase64, join, sha256, toBase64, toBytes } from '../bytes.js';
import { fail } from '../errors.js';
import { HASH_ITEM } from './salted-hash.js';

/** @import { Bytes } from '../bytes.js' */

/**
 * @typedef {object} ReceivedBody the value of Sporf-Received
 * @property {string} text
 * @property {number} length
 * @property {number | undefined} declared
 * @property {string} end whole, unread or broken
 * @property {Bytes} hash
 */

export const BLOCK_BYTES = MIB;

/** Of a stream, so many blocks are kept from its start, and as many from its latest end. */
const KEPT_BLOCKS = 8;
const NUMBER = '(0|[1-9][0-9]{0,14})';
const RECEIVED = new RegExp(
  `^length=${NUMBER}(?:, declared=${NUMBER})?, end=(whole|unread|broken), hash=${HASH_ITEM}$`,
);

/**
 * @param {string} text
 * @returns {ReceivedBody}
 */
export function parseReceived(text) {
  const [, length, declared, end, hash] =
    RECEIVED.exec(text) ?? fail('malformed', 'sporf-received is not a length, an end and a hash');
  return {
    text,
    length: Number(length),
    declared: declared === undefined ? undefined : Number(declared),
    end,
    hash: fromBase64(hash, 'sporf-received'),
  };
}

/**
 * The value that is covered, and not sent, when the response leaves before the request has ended.
 *
 * @param {SentBody} body
 * @param {Bytes} salt
 */
export async function lateReceived(body, salt) {
  const { length, hasEnded } = body;
  if (!hasEnded) fail('wrong request', "the response ended before all of the request's body was sent");
  return parseReceived(`length=${length}, end=whole, hash=:${toBase64(await body.hash(salt, length))}:`);
}

/** A request's body, which is read block by block. WebCrypto cannot hash a stream. */
export class SentBody {
  #blob;
  /** @type {Bytes[]} of a stream's whole blocks */
  #digests = [];
  /** @type {Map<number, Bytes[]>} the chunks of a stream's kept blocks */
  #kept = new Map();

  /** @param {Blob} [blob] none for a stream, which must then pass through `recorder` */
  constructor(blob) {
    this.#blob = blob;
    /** Of a stream, what has left so far. */
    this.length = blob?.size ?? 0;
    this.hasEnded = blob !== undefined;
  }

  /** @param {SentBody | Blob | string | ArrayBuffer | Uint8Array | null} source */
  static of(source) {
    if (source instanceof SentBody) return source;
    return new SentBody(source instanceof Blob ? source : new Blob(source === null ? [] : [toBytes(source)]));
  }

  /** @returns {TransformStream<Uint8Array | string, Bytes>} */
  recorder() {
    return new TransformStream({
      transform: async (chunk, controller) => {
        const bytes = toBytes(chunk).slice(); // The stream's source may use its buffer again.
        for (let at = 0; at < bytes.length;) {
          const part = bytes.subarray(at, at + BLOCK_BYTES - (this.length % BLOCK_BYTES));
          await this.#record(part);
          at += part.length;
        }
        controller.enqueue(bytes);
      },
      flush: () => void (this.hasEnded = true),
    });
  }

  /** @param {Bytes} part ends within its block */
  async #record(part) {
    const index = Math.floor(this.length / BLOCK_BYTES);
    const chunks = this.#kept.get(index) ?? [];
    chunks.push(part);
    this.#kept.set(index, chunks);
    this.length += part.length;
    if (this.length % BLOCK_BYTES === 0) this.#digests[index] = await sha256(join(chunks));
    if (index >= 2 * KEPT_BLOCKS) this.#kept.delete(index - KEPT_BLOCKS);
  }

  /**
   * @param {number} index
   * @param {number} length of the part of the body that counts
   * @returns {Promise<Bytes | undefined>} undefined if the block is not at hand: a file has changed, or a stream is long
   */
  async block(index, length) {
    const start = index * BLOCK_BYTES;
    const size = Math.min(BLOCK_BYTES, length - start);
    const chunks = this.#kept.get(index);
    if (!this.#blob) return size === 0 ? join([]) : chunks && join(chunks).subarray(0, size);
    const reading = this.#blob.slice(start, start + size).arrayBuffer();
    return reading.then(toBytes, () => undefined);
  }

  /**
   * @param {Bytes} salt
   * @param {number} length at most the body's
   */
  async hash(salt, length) {
    const digests = [];
    for (let index = 0; index * BLOCK_BYTES < length; index++) {
      const known = (index + 1) * BLOCK_BYTES <= length ? this.#digests[index] : undefined;
      digests.push(known ?? (await sha256((await this.block(index, length)) ?? lost(length))));
    }
    return sha256(concat('sporf/body\0', salt, join(digests)));
  }
}

/**
 * @param {number} length
 * @returns {never}
 */
function lost(length) {
  return fail('proof unavailable', `the server read ${length} bytes of the request's body, which cannot be read again`);
}
