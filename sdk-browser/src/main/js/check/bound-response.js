// The bytes that a proof stands for. They are built from the exchange, never taken from the proof.

import { concat, fromBase64Url, toBase64, vec16 } from '../bytes.js';
import { fail } from '../errors.js';
import { COVERED_FIELDS } from './exchange.js';

/** @import { Bytes } from '../bytes.js' */
/** @import { Item } from '../structured-fields.js' */
/** @import { Exchange } from './exchange.js' */
/** @import { ReceivedProof } from './received-proof.js' */

/**
 * A response that its proof is about. It counts once a good epoch holds its key or its leaf.
 *
 * @typedef {object} BoundResponse
 * @property {ReceivedProof} proof
 * @property {Bytes} leaf
 * @property {Parameters} [parameters] none for a static file
 */

/** @typedef {{created: number, key: Bytes | undefined, nonce: string | undefined, isPublic: boolean}} Parameters */

/**
 * Rejects a proof whose components and parameters are not the only ones allowed for its exchange.
 *
 * @param {ReceivedProof} proof
 * @param {Bytes} digest the body's
 * @returns {{base: Bytes, parameters: Parameters}}
 */
export function signatureBase(proof, digest) {
  const input = proof.form === 'follow-up' ? proof.input : proof.signatureInput;
  if (!input) fail('bad signature', 'signature-input has no member "sporf"');
  const covered = components(proof, digest);
  const { parameters, text } = readParameters(input, proof.form === 'signed');
  if (input.text !== `(${covered.map(([name]) => name).join(' ')})${text}`) {
    fail('bad signature', "the proof does not cover exactly the response's components and parameters");
  }
  const lines = [...covered, ['"@signature-params"', input.text]].map(([name, value]) => `${name}: ${value}`);
  return { base: concat(lines.join('\n')), parameters };
}

/**
 * @param {Exchange} exchange
 * @param {Bytes} digest the body's
 */
export function staticLeaf({ origin, path, fields }, digest) {
  const type = Uint8Array.from(fields.get('content-type') ?? '', (character) => character.charCodeAt(0));
  return concat('sporf/static\0', vec16(origin), vec16(path), vec16(type), digest);
}

/**
 * @param {ReceivedProof} proof
 * @param {Bytes} digest
 * @returns {[string, string][]} each component's identifier and value
 */
function components({ exchange, digestField }, digest) {
  const { method, origin, path, query, status, fields } = exchange;
  const [scheme, authority] = origin.split('://');
  /** @type {[string, string][]} */
  const covered = [
    ['"@status"', String(status)],
    ['"@method";req', method],
    ['"@scheme";req', scheme],
    ['"@authority";req', authority],
    ['"@path";req', path],
    ['"@query";req', query],
  ];
  if (digestField) covered.push([`"${digestField}"`, fields.get(digestField) ?? `sha-256=:${toBase64(digest)}:`]);
  for (const name of COVERED_FIELDS) {
    const value = fields.get(name);
    if (value === undefined) continue;
    covered.push(/[\x7f-\xff]/.test(value) ? [`"${name}";bs`, `:${btoa(value)}:`] : [`"${name}"`, value]);
  }
  return covered;
}

/**
 * @param {Item} input
 * @param {boolean} signed
 * @returns {{parameters: Parameters, text: string}} with the only way in which they may be written
 */
function readParameters(input, signed) {
  const [created, keyid, nonce, tag] = ['created', 'keyid', 'nonce', 'tag'].map((name) => input.parameters.get(name));
  if (typeof created?.value !== 'number') fail('bad signature', 'the proof has no time of creation');
  if (tag?.value !== 'sporf' && tag?.value !== 'sporf-public') fail('bad signature', 'the proof has an unknown tag');
  const key = signed && typeof keyid?.value === 'string' ? fromBase64Url(keyid.value, 32) : undefined;
  if (signed && !key) fail('bad signature', 'keyid is not an Ed25519 key');
  const isPublic = tag.value === 'sporf-public';
  const ownNonce = !isPublic && typeof nonce?.value === 'string' ? nonce.value : undefined;
  const keyText = signed ? `;keyid=${keyid?.text};alg="ed25519"` : '';
  const nonceText = ownNonce === undefined ? '' : `;nonce=${nonce?.text}`;
  return {
    parameters: { created: 1000 * created.value, key, nonce: ownNonce, isPublic },
    text: `;created=${created.text}${keyText}${nonceText};tag=${tag.text}`,
  };
}
