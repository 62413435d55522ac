// A request and its response, in the terms that a proof covers.

import { EMPTY, toBytes } from '../bytes.js';
import { fail } from '../errors.js';

/** @import { Bytes } from '../bytes.js' */

/**
 * @typedef {object} SentRequest
 * @property {string} method
 * @property {string} url with its path and query as they were sent
 * @property {string} [nonce] the request's Sporf-Nonce
 * @property {string | null} [range] the request's Range; without one, a 206 is rejected
 */

/**
 * @typedef {object} ReceivedResponse
 * @property {number} status
 * @property {Iterable<readonly [string, string]> | object} headers `Headers`, pairs, or an object whose values are
 *   strings or arrays of them. Each character is one byte
 * @property {ArrayBuffer | Uint8Array | null} body without its content coding; null for an unreadable redirect or 401
 * @property {number} [receivedAt] when the headers arrived, by the verifier's clock
 */

/**
 * @typedef {object} Exchange
 * @property {string} method
 * @property {string} url
 * @property {string | undefined} nonce
 * @property {boolean} hasRange whether the request asked for one
 * @property {string} origin
 * @property {string} path
 * @property {string} query from the question mark on
 * @property {number} status
 * @property {Map<string, string>} fields only those that a proof involves, by lower-case name
 * @property {Bytes} body
 * @property {boolean} bodyIsKnown
 */

/** In the order of the signature base. */
export const COVERED_FIELDS = [
  'content-type',
  'content-range',
  'content-disposition',
  'location',
  'refresh',
  'content-security-policy',
];
const PROOF_FIELDS = [
  'sporf-proof',
  'x-attest-url',
  'signature-input',
  'signature',
  'unencoded-digest',
  'content-digest',
];

/** @param {number} status */
export function isRedirect(status) {
  return [301, 302, 303, 307, 308].includes(status);
}

/**
 * @param {SentRequest} request
 * @param {ReceivedResponse} response
 * @returns {Exchange}
 */
export function toExchange({ method, url, nonce, range }, { status, headers, body }) {
  // On a 401, a browser asks for a password before it reads the body.
  const mayBeUnread = isRedirect(status) || status === 401;
  if (typeof body === 'string' || body === undefined || (body === null && !mayBeUnread)) {
    throw new TypeError("body must be the response's bytes; only a redirect's or a 401's may be null");
  }
  // URL would tidy the path and the query, which are covered as they were sent.
  const parts = /^https?:\/\/[^/?#\\]+(\/[^?#]*)?(\?[^#]*)?(?=#|$)/i.exec(url);
  if (!parts || /[\0- ]/.test(url + method) || !URL.canParse(url))
    fail('malformed', `${method} ${url} is not an HTTP request`);
  const [withoutFragment, path = '/', query = '?'] = parts;
  return {
    method,
    url: withoutFragment,
    nonce,
    hasRange: Boolean(range),
    origin: new URL(url).origin,
    path,
    query,
    status,
    fields: readFields(headers),
    body: body === null ? EMPTY : toBytes(body),
    bodyIsKnown: body !== null,
  };
}

/** @param {ReceivedResponse['headers']} headers */
function readFields(headers) {
  /** @type {Iterable<readonly [string, unknown]>} */
  const pairs =
    Symbol.iterator in headers ? /** @type {Iterable<[string, unknown]>} */ (headers) : Object.entries(headers);
  /** @type {Map<string, string>} */
  const fields = new Map();
  for (const [spelling, value] of pairs) {
    const name = spelling.toLowerCase();
    if (!COVERED_FIELDS.includes(name) && !PROOF_FIELDS.includes(name)) continue;
    for (const line of [value ?? []].flat().map((line) => trim(String(line)))) {
      fields.set(name, fields.has(name) ? `${fields.get(name)}, ${line}` : line);
    }
  }
  return fields;
}

/**
 * String.trim would also take the byte 0xA0.
 *
 * @param {string} line
 */
function trim(line) {
  let end = line.length;
  while (line[end - 1] === ' ' || line[end - 1] === '\t') end--;
  return line.slice(0, end).replace(/^[ \t]+/, '');
}
