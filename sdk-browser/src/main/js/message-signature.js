// The one encoding of a message signature. A general protobuf parser would be too lenient.

import { bigEndian, concat } from './bytes.js';
import { Reader } from './reader.js';
import { consistencyLength, pathLength, splitHashes } from './tree.js';

/** @import { Bytes } from './bytes.js' */
/** @import { TreeHead } from './tree.js' */

/**
 * @typedef {object} MessageSignature
 * @property {number} scheme
 * @property {Bytes} keyId
 * @property {Bytes} treeId
 * @property {number} size
 * @property {Bytes} headSignature
 * @property {number} index
 * @property {Bytes} salt
 * @property {Bytes[]} path
 * @property {TreeHead & {proof: Bytes[]}} [splice]
 */

const MAX_BYTES = 16_384;
const SIMPLE = 1;
const SPLICED = 3;

/**
 * @param {Bytes} bytes
 * @returns {MessageSignature}
 */
export function parseMessageSignature(bytes) {
  const reader = new Reader(bytes, 'the signature');
  if (bytes.length > MAX_BYTES) reader.refuse(`is larger than ${MAX_BYTES} bytes`);
  /** @type {(tag: number, min: number, max: number) => number} */
  const number = (tag, min, max) => {
    if (reader.u8() !== tag) reader.refuse(`lacks field ${tag >> 3}`);
    const value = varint(reader);
    return value >= min && value <= max ? value : reader.refuse(`has field ${tag >> 3} out of range`);
  };
  /** @type {(tag: number, min: number, max?: number) => Bytes} */
  const field = (tag, min, max = min) => reader.take(number(tag, min, max));

  const version = number(0x08, 0, 2 ** 32 - 1);
  if (version !== 1) reader.refuse(`has the unknown version ${version}`);
  const scheme = number(0x10, SIMPLE, SPLICED);
  const keyId = field(0x1a, 16);
  const treeId = field(0x22, 16);
  const size = number(0x28, 1, scheme === SIMPLE ? 1 : 2 ** 24);
  const headSignature = field(0x32, 1, 8192);
  const index = number(0x38, 0, size - 1);
  const salt = field(0x42, 16);
  const path = splitHashes(field(0x4a, 32 * pathLength(index, size)));
  let splice;
  if (scheme === SPLICED && reader.remaining > 0) {
    const earlier = number(0x50, 1, size - 1);
    const root = field(0x5a, 32);
    splice = { size: earlier, root, proof: splitHashes(field(0x62, 32 * consistencyLength(earlier, size))) };
  }
  reader.end();
  return { scheme, keyId, treeId, size, headSignature, index, salt, path, splice };
}

/**
 * @param {MessageSignature} signature
 * @param {Bytes} context
 * @param {TreeHead} tree
 * @returns {Bytes} what the key signs
 */
export function headOf({ scheme, keyId, treeId }, context, { size, root }) {
  const [code, contextLength] = [bigEndian(scheme, 1), bigEndian(context.length, 1)];
  return concat('sporf-head\x01', code, keyId, contextLength, context, treeId, bigEndian(size, 8), root);
}

/** @param {Reader} reader */
function varint(reader) {
  let value = 0;
  for (let i = 0; i < 5; i++) {
    const byte = reader.u8();
    value += (byte & 0x7f) * 128 ** i;
    if (byte === 0 && i > 0) break;
    if (byte < 0x80) return value;
  }
  return reader.refuse('has an overlong number');
}
