import { concat, toHex } from './bytes.js';
import { Reader } from './reader.js';

/** @import { Bytes } from './bytes.js' */
/** @import { SignatureScheme } from './keys.js' */

/**
 * @typedef {object} Quote
 * @property {Bytes} extraData
 * @property {bigint} clock the TPM's own, which never goes back while it runs
 * @property {string} startUp resetCount and restartCount in hex: a TPM may obfuscate them, so only equality counts
 * @property {number[]} pcrs in rising order
 * @property {Bytes} pcrDigest
 * @property {SignatureScheme} scheme
 * @property {Bytes} signature as WebCrypto takes it
 */

const TPM_GENERATED = 'ff544347';
const ST_ATTEST_QUOTE = 0x8018;
const ALG_SHA256 = 0x000b;
const ALG_RSASSA = 0x0014;
const ALG_ECDSA = 0x0018;

/**
 * @param {{attest: Bytes, signature: Bytes}} quoted a TPMS_ATTEST and a TPMT_SIGNATURE
 * @returns {Quote}
 */
export function parseQuote({ attest, signature }) {
  const reader = new Reader(attest, 'the quote');
  if (toHex(reader.take(4)) !== TPM_GENERATED) reader.refuse("lacks a TPM's magic number");
  if (reader.u16() !== ST_ATTEST_QUOTE) reader.refuse('is another kind of attestation');
  reader.vec16(); // qualifiedSigner
  const extraData = reader.vec16();
  const clock = BigInt(`0x${toHex(reader.take(8))}`);
  const startUp = toHex(reader.take(8));
  if (reader.u8() > 1) reader.refuse('has a "safe" flag that is neither 0 nor 1');
  reader.take(8); // firmwareVersion
  if (reader.u32() !== 1 || reader.u16() !== ALG_SHA256) reader.refuse('does not select the SHA-256 bank alone');
  const select = reader.take(reader.u8());
  const pcrs = [...Array(8 * select.length).keys()].filter((pcr) => (select[pcr >> 3] >> (pcr & 7)) & 1);
  const pcrDigest = reader.vec16();
  reader.end();
  return { extraData, clock, startUp, pcrs, pcrDigest, ...parseSignature(signature) };
}

/**
 * @param {Bytes} bytes
 * @returns {Pick<Quote, 'scheme' | 'signature'>}
 */
function parseSignature(bytes) {
  const reader = new Reader(bytes, "the quote's signature");
  const scalar = () => {
    const value = reader.vec16();
    if (value.length < 1 || value.length > 32) reader.refuse('has a scalar that is not of 1 to 32 bytes');
    return concat(new Uint8Array(32 - value.length), value);
  };
  const algorithm = reader.u16();
  if (algorithm !== ALG_ECDSA && algorithm !== ALG_RSASSA) reader.refuse('is neither ECDSA nor RSASSA');
  if (reader.u16() !== ALG_SHA256) reader.refuse('is not over SHA-256');
  const signature = algorithm === ALG_ECDSA ? concat(scalar(), scalar()) : reader.vec16();
  reader.end();
  return { scheme: algorithm === ALG_ECDSA ? 'ecdsa' : 'rsa-pkcs1', signature };
}
