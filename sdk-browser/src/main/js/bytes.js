import { fail } from './errors.js';

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

export const EMPTY = new Uint8Array(0);
export const MIB = 1024 * 1024;

const ENCODER = new TextEncoder();

/** Most texts are labels, which are copied in less time than it takes to call the encoder. */
const SHORT_ASCII = /^[^\x80-\uffff]{0,64}$/;

/**
 * Node's WebCrypto hands each hash to another thread, which takes far longer than a short hash does.
 *
 * @type {{hash: (algorithm: string, bytes: Bytes, encoding: string) => string} | undefined}
 */
const nodeCrypto = Reflect.get(globalThis, 'process')?.getBuiltinModule?.('node:crypto');

/** A short hash takes about as long as so many bytes of a long one. */
const BYTES_PER_HASH = 1024;
let hashedSinceWait = 0;

const HEX_DIGITS = ENCODER.encode('0123456789abcdef');
/** Few enough arguments for any engine's stack. */
const CHARACTERS_PER_CALL = 8192;

/**
 * @param {string | ArrayBuffer | Uint8Array} data text is taken as UTF-8
 * @returns {Bytes} a view of the same memory, unless `data` is text
 */
export function toBytes(data) {
  if (typeof data === 'string') return SHORT_ASCII.test(data) ? fromLatin1(data) : ENCODER.encode(data);
  // Asking a short array for its buffer moves it out of the engine's heap, which is slow.
  if (data?.constructor === Uint8Array) return /** @type {Bytes} */ (data);
  if (ArrayBuffer.isView(data)) {
    return new Uint8Array(/** @type {ArrayBuffer} */ (data.buffer), data.byteOffset, data.byteLength);
  }
  if (typeof data?.byteLength !== 'number') throw new TypeError('expected a string, a Uint8Array or an ArrayBuffer');
  return new Uint8Array(data);
}

/** @param {Uint8Array[]} parts */
export function join(parts) {
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

/** @param {...(Uint8Array | string)} parts */
export function concat(...parts) {
  return join(parts.map(toBytes));
}

/**
 * Not in constant time: a verifier holds no secret.
 *
 * @param {Uint8Array} a
 * @param {Uint8Array} b
 */
export function equal(a, b) {
  return a.length === b.length && a.every((byte, i) => byte === b[i]);
}

/** @param {Uint8Array} bytes */
export function isZeros(bytes) {
  return bytes.every((byte) => byte === 0);
}

/** @param {Bytes} bytes */
export async function sha256(bytes) {
  hashedSinceWait += BYTES_PER_HASH + bytes.length;
  if (nodeCrypto && hashedSinceWait <= MIB) return fromLatin1(nodeCrypto.hash('sha256', bytes, 'latin1'));
  // Waiting for the other thread lets the process do its other work during a long run of hashes, such as a log's.
  hashedSinceWait = 0;
  return new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
}

/** @param {number} length */
export function randomBytes(length) {
  return crypto.getRandomValues(new Uint8Array(length));
}

/** @param {Uint8Array} bytes no longer than a digest */
export function toHex(bytes) {
  // One flat string, where adding digit by digit would make a chain that each lookup has to join.
  const digits = [];
  for (let i = 0; i < bytes.length; i++) digits.push(HEX_DIGITS[bytes[i] >> 4], HEX_DIGITS[bytes[i] & 15]);
  return String.fromCharCode(...digits);
}

/** @param {string} text hex digits, which the caller has checked */
export function fromHex(text) {
  return Uint8Array.from(text.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

/**
 * @param {Uint8Array} bytes
 * @returns {string} one character for each byte
 */
export function toLatin1(bytes) {
  if (bytes.length <= CHARACTERS_PER_CALL) return Reflect.apply(String.fromCharCode, null, bytes);
  let text = '';
  for (let i = 0; i < bytes.length; i += CHARACTERS_PER_CALL) {
    text += toLatin1(bytes.subarray(i, i + CHARACTERS_PER_CALL));
  }
  return text;
}

/** @param {string} text whose characters are bytes */
export function fromLatin1(text) {
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @param {Uint8Array} bytes */
export function toBase64(bytes) {
  return btoa(toLatin1(bytes));
}

/** @param {Uint8Array} bytes */
export function toBase64Url(bytes) {
  return toBase64(bytes).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/**
 * @param {string} text
 * @param {string} what names the text in an error
 */
export function fromBase64(text, what) {
  if (/[^A-Za-z0-9+/=]/.test(text)) fail('malformed', `${what} is not base64`);
  try {
    return fromLatin1(atob(text));
  } catch {
    return fail('malformed', `${what} is not base64`);
  }
}

/**
 * Accepts only the one spelling of each value, so that ids can be compared as text.
 *
 * @param {string} text
 * @param {number} length in bytes
 * @returns {Bytes | undefined}
 */
export function fromBase64Url(text, length) {
  if (text.length !== Math.ceil((length * 4) / 3) || /[^\w-]/.test(text)) return undefined;
  const bytes = fromBase64(text.replaceAll('-', '+').replaceAll('_', '/'), 'an id');
  return toBase64Url(bytes) === text ? bytes : undefined;
}

/**
 * @param {number} value
 * @param {number} length in bytes
 */
export function bigEndian(value, length) {
  return new Uint8Array(length).map((_, i) => Math.floor(value / 256 ** (length - 1 - i)) % 256);
}

/** @param {Uint8Array | string} data */
export function vec16(data) {
  const bytes = toBytes(data);
  if (bytes.length > 0xffff) fail('malformed', 'a field is longer than 65,535 bytes');
  return concat(bigEndian(bytes.length, 2), bytes);
}

/**
 * Grows by half, so that many small appends take linear time.
 *
 * @param {Bytes} bytes
 * @param {number} length
 */
export function withRoom(bytes, length) {
  if (length <= bytes.length) return bytes;
  const larger = new Uint8Array(Math.max(length, Math.ceil(1.5 * bytes.length)));
  larger.set(bytes);
  return larger;
}
