// Each value has a salt of its own, derived one way from a secret, so showing one value gives no other away.

import { concat, fromLatin1, sha256, vec16 } from '../bytes.js';

/** @import { Bytes } from '../bytes.js' */

export const SECRET_LENGTH = 16;
/** A pattern for the one spelling of a hash as a structured field's byte sequence. It captures the base64. */
export const HASH_ITEM = ':([A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=):';

/**
 * @param {Bytes} secret
 * @param {string} label
 */
export function saltOf(secret, label) {
  return sha256(concat('sporf/salt\0', secret, label));
}

/**
 * @param {Bytes} salt
 * @param {string} name
 * @param {string} value whose characters the caller has found to be bytes
 */
export function hashField(salt, name, value) {
  return sha256(concat('sporf/field\0', salt, vec16(name), fromLatin1(value.replaceAll('\t', ' '))));
}
