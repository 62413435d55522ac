// The answers of the endpoints `proof`, `proofs` and `time`.

import { MIB, bigEndian, concat, vec16 } from './bytes.js';
import { parseEpoch } from './epoch.js';
import { fail } from './errors.js';
import { Reader } from './reader.js';

/** @import { Bytes } from './bytes.js' */
/** @import { Epoch } from './epoch.js' */

/** @typedef {{status: 'proved', epoch: Epoch, index: number, path: Bytes[]}} Proved */
/** @typedef {Proved | {status: 'unknown' | 'expired' | 'not quoted yet'}} Answer */

export const MAX_PROOFS_BYTES = 2 * MIB;
export const MAX_ANSWERS = 256;

const LABEL = 'sporf/proofs';
const STATUSES = /** @type {const} */ (['proved', 'unknown', 'expired', 'not quoted yet']);
const HTTP_STATUSES = { unknown: 404, expired: 410, 'not quoted yet': 503 };

/**
 * @param {Bytes} bytes
 * @param {number} count how many answers were asked for
 * @returns {Promise<Answer[]>}
 */
export async function parseProofs(bytes, count) {
  const reader = new Reader(bytes, 'the follow-up proof');
  if (bytes.length > MAX_PROOFS_BYTES) reader.refuse('is larger than 2 MiB');
  reader.header(LABEL);
  const hashes = Array.from({ length: reader.u16() }, () => reader.take(32));
  /** @type {Epoch[]} */
  const epochs = [];
  // Copied, so that an epoch that is held does not keep the whole answer in memory.
  for (let left = reader.u16(); left > 0; left--) epochs.push(await parseEpoch(reader.vec16().slice()));
  if (reader.u16() !== count) reader.refuse(`does not have the ${count} answers asked for`);

  const answers = Array.from({ length: count }, () => {
    const status = STATUSES[reader.u8()] ?? reader.refuse('has an unknown status');
    if (status !== 'proved') return { status };
    const epoch = epochs[reader.u16()] ?? reader.refuse('names an epoch that it lacks');
    const index = reader.u32();
    const nextHash = () => hashes[reader.u16()] ?? reader.refuse('names a hash that it lacks');
    return { status, epoch, index, path: Array.from({ length: reader.u8() }, nextHash) };
  });
  reader.end();
  return answers;
}

/**
 * @param {Answer} answer
 * @returns {Proved}
 */
export function proved(answer) {
  if (answer.status === 'proved') return answer;
  const status = HTTP_STATUSES[answer.status];
  return fail('proof unavailable', `the server says that the proof is ${answer.status}`, { status });
}

/** @param {Proved} answer */
export function writeProofs({ epoch, index, path }) {
  const hashes = [bigEndian(path.length, 2), ...path];
  const epochs = [bigEndian(1, 2), vec16(epoch.bytes)];
  const answer = [bigEndian(0, 1), bigEndian(0, 2), bigEndian(index, 4), bigEndian(path.length, 1)];
  const references = path.map((_, i) => bigEndian(i, 2));
  return concat(LABEL, '\x01', ...hashes, ...epochs, bigEndian(1, 2), ...answer, ...references);
}
