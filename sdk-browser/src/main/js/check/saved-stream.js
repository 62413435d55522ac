// An evidence file's member `stream`: a run of chunks, and the rest of their tree.

import { bigEndian, concat, join, toBase64 } from '../bytes.js';
import { Reader } from '../reader.js';
import { MAX_BODY_BYTES } from './evidence-writer.js';
import { Frontier } from './frontier.js';
import { MAC_LENGTH } from './stream-frames.js';
import { StreamSteps, leafOf, notCovered } from './stream-steps.js';

/** @import { Bytes } from '../bytes.js' */
/** @import { Json } from '../json.js' */
/** @import { Proved } from '../proofs.js' */
/** @import { BoundResponse } from './bound-response.js' */
/** @import { Chunk } from './stream-frames.js' */
/** @import { State } from './stream-steps.js' */

/** @typedef {{tree: Frontier, received: string, body: Bytes, uncovered: string[]}} SavedStream */

/** So many leaves are hashed at a time. */
const BATCH = 256;

/** @param {Chunk} chunk */
export function pack({ mac, time, end, bytes }) {
  return concat(mac, bigEndian(time, 8), Uint8Array.of(Number(end)), bigEndian(bytes.length, 4), bytes);
}

/**
 * @param {Frontier} before the tree of the chunks before the run
 * @param {Bytes} chunks the run, packed
 * @param {Promise<Bytes>[]} later the leaves that follow it
 * @param {State} quoted the stream after those
 */
export async function writeSavedStream(before, chunks, later, { tree: { size }, received }) {
  const after = [];
  const start = size - later.length;
  for (let at = start; at < size; at += subtreeAt(at, size)) {
    const leaves = later.slice(at - start, at - start + subtreeAt(at, size));
    after.push(await leaves.reduce((tree, leaf) => tree.append(leaf), Frontier.EMPTY).root());
  }
  return {
    size,
    first: before.size,
    received: received || undefined,
    chunks: toBase64(chunks),
    before: toBase64(join(await before.subtrees())),
    after: toBase64(join(after)),
  };
}

/**
 * @param {Json} json
 * @returns {Promise<SavedStream>}
 */
export async function readSavedStream(json) {
  json.only('size', 'first', 'received', 'chunks', 'before', 'after');
  const size = json.get('size').integer(1, Number.MAX_SAFE_INTEGER);
  const first = json.get('first').integer(0, Number.MAX_SAFE_INTEGER);
  const run = new Reader(json.get('chunks').base64(), "the stream's run of chunks");
  if (run.remaining > MAX_BODY_BYTES) run.refuse('is larger than 64 MiB');

  let tree = extend(Frontier.EMPTY, first, json.get('before').base64());
  const body = new Uint8Array(run.remaining);
  let length = 0;
  let chunk;
  do {
    chunk = unpack(run);
    body.set(chunk.bytes, length);
    length += chunk.bytes.length;
    tree = tree.append(leafOf(chunk));
    if (tree.size % BATCH === 0) await tree.last;
  } while (run.remaining > 0);
  return {
    tree: extend(tree, size, json.get('after').base64()),
    received: json.optional('received')?.string() ?? '',
    body: body.slice(0, length),
    uncovered: first === 0 && chunk.end ? [] : [`response body outside chunks ${first} to ${tree.size - 1}`],
  };
}

/**
 * Step 4, and steps 14 and 15 of a response.
 *
 * @param {BoundResponse} head
 * @param {SavedStream} saved
 * @param {Proved} answer
 * @returns {Promise<BoundResponse>} the head, with the stream's leaf in place of its own
 */
export async function bindSavedStream(head, saved, answer) {
  const steps = await StreamSteps.of(head);
  await steps.checkReceived(saved.received);
  const leaf = (await steps.included(saved, answer)) ?? notCovered(saved.tree.size);
  return { ...steps.withReceived(saved.received), leaf };
}

/**
 * @param {Reader} run
 * @returns {Chunk}
 */
function unpack(run) {
  const [mac, time, end] = [run.take(MAC_LENGTH), run.u64(), run.u8()];
  if (end > 1) run.refuse('has an end that is neither 0 nor 1');
  return { mac, time, end: end === 1, bytes: run.take(run.u32()) };
}

/**
 * @param {Frontier} start
 * @param {number} size
 * @param {Bytes} subtrees
 */
function extend(start, size, subtrees) {
  const reader = new Reader(subtrees, "the stream's list of subtrees");
  if (start.size > size) reader.refuse("follows more chunks than the stream's size");
  let tree = start;
  while (tree.size < size) tree = tree.append(reader.take(32), subtreeAt(tree.size, size));
  reader.end();
  return tree;
}

/**
 * The leaves of the largest perfect subtree that starts at `at` and ends by `size`.
 *
 * @param {number} at
 * @param {number} size
 */
function subtreeAt(at, size) {
  let leaves = 1;
  while (at % (2 * leaves) === 0 && at + 2 * leaves <= size) leaves *= 2;
  return leaves;
}
