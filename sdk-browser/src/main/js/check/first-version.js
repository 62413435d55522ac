// What the proof in an evidence file of version 1 covers. No live response is read this way.

import { concat, fromLatin1, vec16 } from '../bytes.js';
import { fail } from '../errors.js';

/** @import { Bytes } from '../bytes.js' */
/** @import { Exchange } from './exchange.js' */

/** In the order of the signature base. */
const COVERED = [
  'content-type',
  'content-range',
  'content-disposition',
  'location',
  'refresh',
  'content-security-policy',
];

export const HEADERS = [
  ...['sporf-proof', 'x-attest-url', 'signature-input', 'signature', 'unencoded-digest', 'content-digest'],
  ...COVERED,
];

/** @param {number} status */
export function digestField(status) {
  return status === 206 ? 'content-digest' : 'unencoded-digest';
}

/**
 * @param {Exchange} exchange
 * @returns {[string, string][]}
 */
export function coveredLines({ fields }) {
  return COVERED.flatMap((name) => (fields.has(name) ? [[name, fields.get(name) ?? '']] : []));
}

/**
 * @param {Exchange} exchange
 * @returns {[string, string][]} those that follow the digest in the signature base
 */
export function components(exchange) {
  return coveredLines(exchange).map(([name, value]) =>
    /[\x7f-\xff]/.test(value) ? [`"${name}";bs`, `:${btoa(value)}:`] : [`"${name}"`, value],
  );
}

/**
 * @param {Exchange} exchange
 * @param {Bytes} digest the body's
 */
export function staticLeaf({ origin, path, fields }, digest) {
  const other = COVERED.find((name) => name !== 'content-type' && fields.has(name));
  if (other) fail('bad signature', `a static file's proof does not cover ${other}`);
  return concat(
    'sporf/static\0',
    vec16(origin),
    vec16(path),
    vec16(fromLatin1(fields.get('content-type') ?? '')),
    digest,
  );
}
