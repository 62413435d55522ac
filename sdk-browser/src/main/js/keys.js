import { equal, fromBase64, fromHex, sha256, toBase64Url, toBytes } from './bytes.js';
import { fail } from './errors.js';
import { Reader } from './reader.js';

/** @import { Bytes } from './bytes.js' */

/** @typedef {string | ArrayBuffer | Uint8Array} KeySource a SubjectPublicKeyInfo in PEM, base64 or bytes */
/** @typedef {keyof typeof SCHEMES} SignatureScheme */

const ED25519_PREFIX = fromHex('302a300506032b6570032100');
const P256_PREFIX = fromHex('3059301306072a8648ce3d020106082a8648ce3d03010703420004');
const RSA_ALGORITHM = fromHex('06092a864886f70d0101010500');
const MIN_RSA_BITS = 2048;

/** WebCrypto's parameters, for both importing and verifying. An ECDSA signature is r ‖ s, 32 bytes each. */
const SCHEMES = {
  ed25519: { name: 'Ed25519' },
  ecdsa: { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' },
  'rsa-pkcs1': { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256' },
};

/** An Ed25519, P-256 or RSA public key. */
export class PublicKey {
  #spki;
  /** @type {Promise<string> | undefined} */
  #id;
  /** @type {Partial<Record<SignatureScheme, Promise<CryptoKey>>>} */
  #imported = {};

  /** @param {KeySource} source */
  constructor(source) {
    this.#spki = typeof source === 'string' ? fromPem(source) : toBytes(source).slice();
    this.type = typeOf(this.#spki);
  }

  /** @param {Bytes} raw 32 bytes */
  static ed25519(raw) {
    return new PublicKey(Uint8Array.of(...ED25519_PREFIX, ...raw));
  }

  /** @returns {Promise<string>} the first 16 bytes of SHA-256 of the SubjectPublicKeyInfo, in base64url */
  id() {
    return (this.#id ??= sha256(this.#spki).then((hash) => toBase64Url(hash.subarray(0, 16))));
  }

  /**
   * @param {SignatureScheme} scheme
   * @param {Bytes} signature
   * @param {Bytes} message
   */
  async verifies(scheme, signature, message) {
    const parameters = SCHEMES[scheme];
    try {
      const key = (this.#imported[scheme] ??= crypto.subtle.importKey('spki', this.#spki, parameters, false, [
        'verify',
      ]));
      return await crypto.subtle.verify(parameters, await key, signature, message);
    } catch (error) {
      // The key is not one for this scheme, or the signature has no valid form. A missing algorithm is no verdict.
      if (error instanceof DOMException && ['DataError', 'OperationError'].includes(error.name)) return false;
      throw error;
    }
  }
}

/**
 * @param {KeySource} key
 * @returns {Promise<string>} the key's id, in base64url
 */
export async function keyIdOf(key) {
  return new PublicKey(key).id();
}

/** @param {string} text */
function fromPem(text) {
  if (text.includes('PRIVATE KEY')) fail('malformed', 'the key is a private key; give the public one');
  return fromBase64(text.replace(/-----(BEGIN|END) PUBLIC KEY-----|\s/g, ''), 'the public key');
}

/**
 * @param {Bytes} spki
 * @returns {'ed25519' | 'p256' | 'rsa'}
 */
function typeOf(spki) {
  if (equal(spki.subarray(0, -32), ED25519_PREFIX)) return 'ed25519';
  if (equal(spki.subarray(0, -64), P256_PREFIX)) return 'p256';
  const outer = new Reader(spki, 'the public key');
  const info = element(outer, 0x30);
  outer.end();
  const algorithm = element(info, 0x30);
  if (!equal(algorithm.take(algorithm.remaining), RSA_ALGORITHM)) outer.refuse('is not Ed25519, P-256 or RSA');
  const bitString = element(info, 0x03);
  bitString.u8();
  const modulus = element(element(bitString, 0x30), 0x02);
  const top = modulus.u8() || modulus.u8();
  const bits = 32 - Math.clz32(top) + 8 * modulus.remaining;
  return bits >= MIN_RSA_BITS ? 'rsa' : outer.refuse(`is an RSA key of fewer than ${MIN_RSA_BITS} bits`);
}

/**
 * Steps into a DER element. This only finds a key's type and size; WebCrypto parses the key that is used.
 *
 * @param {Reader} reader
 * @param {number} tag
 */
function element(reader, tag) {
  if (reader.u8() !== tag) reader.refuse('is not a SubjectPublicKeyInfo');
  const first = reader.u8();
  const length = first === 0x82 ? reader.u16() : first === 0x81 ? reader.u8() : first;
  return new Reader(reader.take(length), 'the public key');
}
