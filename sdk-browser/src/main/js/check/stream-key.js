// The key of a stream's MACs. See "The head" in docs/formats/streams.md.

import { concat, isZeros } from '../bytes.js';
import { fail } from '../errors.js';

/** @import { Bytes } from '../bytes.js' */

/** @typedef {{privateKey: CryptoKey, publicKey: Bytes}} KeyShare a client's, for one request */

/** @returns {Promise<KeyShare>} */
export async function newKeyShare() {
  const pair = /** @type {CryptoKeyPair} */ (await crypto.subtle.generateKey('X25519', false, ['deriveBits']));
  const publicKey = new Uint8Array(await crypto.subtle.exportKey('raw', pair.publicKey));
  return { privateKey: pair.privateKey, publicKey };
}

/**
 * @param {KeyShare} own
 * @param {Bytes} serverKey
 * @param {Bytes} headHash
 */
export async function agreeKey(own, serverKey, headHash) {
  const secret = await crypto.subtle
    .importKey('raw', serverKey, 'X25519', false, [])
    .then((key) => crypto.subtle.deriveBits({ name: 'X25519', public: key }, own.privateKey, 256))
    .catch(() => undefined);
  if (!secret || isZeros(new Uint8Array(secret))) fail('malformed', 'the key in sporf-stream has low order');
  return hmacKey(await crypto.subtle.sign('HMAC', await hmacKey(secret), concat('sporf/stream-key\0', headHash)));
}

/** @param {ArrayBuffer} bytes */
function hmacKey(bytes) {
  return crypto.subtle.importKey('raw', bytes, { name: 'HMAC', hash: 'SHA-256' }, false, ['sign']);
}
