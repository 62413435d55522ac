import { equal, isZeros, sha256, toBase64Url } from './bytes.js';
import { Reader } from './reader.js';

/** @import { Bytes } from './bytes.js' */
/** @import { TreeHead } from './tree.js' */

/**
 * A statement and its quote, parsed but not yet appraised. Names are in base64url.
 *
 * @typedef {object} Epoch
 * @property {Bytes} bytes
 * @property {Bytes} id
 * @property {'web' | 'time'} role
 * @property {string} node
 * @property {string} boot
 * @property {string} run
 * @property {number} time
 * @property {Partial<Record<'keys' | 'responses' | 'files' | 'nonces', TreeHead>>} trees those of its role
 * @property {Bytes} attest
 * @property {Bytes} signature
 * @property {{ima: number, app: number}} hints
 * @property {Epoch | undefined} timeEpoch
 */

const MAX_BYTES = 4096;

/**
 * @param {Bytes} bytes
 * @returns {Promise<Epoch>}
 */
export async function parseEpoch(bytes) {
  const reader = new Reader(bytes, 'the epoch');
  if (bytes.length > MAX_BYTES) reader.refuse(`is larger than ${MAX_BYTES} bytes`);
  const statementBytes = reader.vec16();
  const { clock, ...statement } = parseStatement(statementBytes);
  const attest = reader.vec16();
  const signature = reader.vec16();
  const hints = { ima: reader.u32(), app: reader.u32() };
  const nested = reader.vec16();
  reader.end();

  if (!clock && nested.length > 0) reader.refuse('has a time epoch that its statement does not name');
  if (clock && nested.length === 0) reader.refuse('lacks its time epoch');
  const timeEpoch = clock && (await parseEpoch(nested));
  if (timeEpoch && (timeEpoch.role !== 'time' || !equal(timeEpoch.id, clock) || timeEpoch.time !== statement.time)) {
    reader.refuse('does not match its time epoch');
  }
  return { ...statement, bytes, id: await sha256(statementBytes), attest, signature, hints, timeEpoch };
}

/** @param {Bytes} bytes */
function parseStatement(bytes) {
  const reader = new Reader(bytes, 'the statement');
  const tree = () => ({ size: reader.u32(), root: reader.take(32) });
  reader.header('sporf/epoch');
  const role = /** @type {const} */ (['web', 'time'])[reader.u8() - 1] ?? reader.refuse('has an unknown role');
  const [node, boot, run] = [16, 16, 8].map((length) => toBase64Url(reader.take(length)));
  reader.u64(); // the sequence number, which no check needs
  const time = reader.u64();
  const clock = role === 'web' ? reader.take(32) : undefined;
  const trees = role === 'web' ? { keys: tree(), responses: tree(), files: tree() } : { nonces: tree() };
  reader.end();
  return { role, node, boot, run, time, trees, clock: clock && !isZeros(clock) ? clock : undefined };
}
