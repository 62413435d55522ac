// Writes Sporf's formats with Node's own crypto, sharing no code with the library.

import { Buffer } from 'node:buffer';
import { createHash, generateKeyPairSync, randomBytes, sign } from 'node:crypto';

export const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
export const sha256 = (...parts) =>
  createHash('sha256')
    .update(bytes(...parts))
    .digest();
export const uint = (length, value) => Buffer.from(value.toString(16).padStart(2 * length, '0'), 'hex');
export const vec16 = (data) => bytes(uint(2, Buffer.byteLength(data)), data);
export const ZEROS = Buffer.alloc(32);

const u32le = (value) => uint(4, value).reverse();
const vec32le = (data) => bytes(u32le(Buffer.byteLength(data)), data);
const split = (size) => 2 ** Math.floor(Math.log2(size - 1));

export function newKey(type = 'ed25519') {
  const { publicKey, privateKey } = generateKeyPairSync(type, { namedCurve: 'P-256', modulusLength: 2048 });
  const spki = publicKey.export({ type: 'spki', format: 'der' });
  return { privateKey, spki, base64: spki.toString('base64'), id: sha256(spki).subarray(0, 16) };
}

/** RFC 9162's recursive definition. */
export function rootOf(leaves) {
  if (leaves.length < 2) return leaves.length === 0 ? sha256() : sha256([0], leaves[0]);
  const k = split(leaves.length);
  return sha256([1], rootOf(leaves.slice(0, k)), rootOf(leaves.slice(k)));
}

export function pathOf(leaves, index) {
  if (leaves.length < 2) return [];
  const k = split(leaves.length);
  const [left, right] = [leaves.slice(0, k), leaves.slice(k)];
  return index < k ? [...pathOf(left, index), rootOf(right)] : [...pathOf(right, index - k), rootOf(left)];
}

export function consistencyOf(leaves, size, whole = true) {
  if (size === leaves.length) return whole ? [] : [rootOf(leaves)];
  const k = split(leaves.length);
  const [left, right] = [leaves.slice(0, k), leaves.slice(k)];
  return size <= k
    ? [...consistencyOf(left, size, whole), rootOf(right)]
    : [...consistencyOf(right, size - k, false), rootOf(left)];
}

/** An ima-ng entry, and the value that it extends. */
export function logEntry(pcr, path, digest, violation = false) {
  const data = bytes(vec32le(bytes('sha256:\0', digest)), vec32le(`${path}\0`));
  const templateHash = violation ? Buffer.alloc(20) : createHash('sha1').update(data).digest();
  return {
    encoded: bytes(u32le(pcr), templateHash, vec32le('ima-ng'), vec32le(data)),
    extension: violation ? Buffer.alloc(32, 0xff) : sha256(data),
  };
}

/** A TPMS_ATTEST and its TPMT_SIGNATURE, each as a vec16. `pcrs` maps numbers to values. */
export function quote(key, extraData, pcrs, resetCount, clock) {
  const select = Object.keys(pcrs).reduce((mask, pcr) => mask | (1 << pcr), 0);
  const clockInfo = bytes(uint(8, clock), uint(4, resetCount), uint(4, 0), [1], uint(8, 0));
  const selection = bytes(uint(4, 1), uint(2, 0x0b), [3], uint(3, select).reverse());
  const digest = sha256(...Object.values(pcrs));
  const attest = bytes(uint(6, 0xff5443478018), vec16(''), vec16(extraData), clockInfo, selection, vec16(digest));
  const raw = sign('sha256', attest, { key: key.privateKey, dsaEncoding: 'ieee-p1363' });
  const signature =
    raw.length === 64
      ? bytes(uint(4, 0x0018000b), vec16(raw.subarray(0, 32)), vec16(raw.subarray(32)))
      : bytes(uint(4, 0x0014000b), vec16(raw));
  return bytes(vec16(attest), vec16(signature));
}

/** Each answer is a status number, or `{epoch, index, path}`. */
export function proofs(answers) {
  const hashes = answers.flatMap((answer) => answer.path ?? []);
  const epochs = [...new Set(answers.flatMap((answer) => answer.epoch ?? []))];
  let nextHash = 0;
  const encoded = answers.map((answer) => {
    if (!answer.epoch) return [answer];
    const references = answer.path.map(() => uint(2, nextHash++));
    return bytes([0], uint(2, epochs.indexOf(answer.epoch)), uint(4, answer.index), [references.length], ...references);
  });
  const list = (items) => bytes(uint(2, items.length), ...items);
  return bytes('sporf/proofs\x01', list(hashes), list(epochs.map((epoch) => vec16(epoch.bytes))), list(encoded));
}

/** A signed policy or a node certificate. */
export function signedDocument(kind, key, content) {
  const context = kind === 'signed-policy' ? 'sporf/policy' : 'sporf/node-certificate';
  const [payload, treeId, salt] = [bytes(JSON.stringify(content)), randomBytes(16), randomBytes(16)];
  const root = rootOf([bytes(salt, payload)]);
  const head = bytes('sporf-head', [1, 1], key.id, [context.length], context, treeId, uint(8, 1), root);
  const signature = bytes(
    bytes([0x08, 1, 0x10, 1, 0x1a, 16], key.id, [0x22, 16], treeId),
    bytes([0x28, 1, 0x32, 64], sign(null, head, key.privateKey)),
    bytes([0x38, 0, 0x42, 16], salt, [0x4a, 0]),
  );
  return JSON.stringify({
    sporf: kind,
    version: 1,
    payload: payload.toString('base64'),
    signature: signature.toString('base64'),
  });
}
