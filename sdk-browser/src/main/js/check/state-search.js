import { equal, join, sha256, toBase64 } from '../bytes.js';

/** @import { Bytes } from '../bytes.js' */
/** @import { BootState, LogKind, ServerEntry } from '../policy.js' */
/** @import { BootLogs, Lengths } from './node-records.js' */

/** @typedef {{lengths: Lengths, bootState: BootState}} State a boot state, and a prefix of each log */

const MAX_DIGESTS = 65_536;

/** Steps 5 and 6 of an appraisal, for one policy entry: which state gives the quoted digest, and is it approved? */
export class StateSearch {
  #entry;
  #pcrDigest;
  #logs;

  /**
   * @param {ServerEntry} entry
   * @param {Bytes} pcrDigest
   * @param {BootLogs} logs
   */
  constructor(entry, pcrDigest, logs) {
    this.#entry = entry;
    this.#pcrDigest = pcrDigest;
    this.#logs = logs;
  }

  /**
   * @param {Partial<Lengths>} hints for the entry's logs
   * @param {boolean} widely whether to go on to other lengths, by rising distance from the hints
   * @returns {Promise<State | undefined>}
   */
  async find(hints, widely) {
    const { logs: rules, bootStates, pcrs } = this.#entry;
    const logs = this.#logs;
    const ends = byKind((kind) => (kind in hints ? logs[kind].length : 0));
    const nearest = byKind((kind) => Math.min(hints[kind] ?? 0, ends[kind]));

    let digests = 0;
    for (const lengths of widely ? byRisingDistance(nearest, ends) : [nearest]) {
      /** @type {BootState} */
      const replayed = new Map();
      for (const rule of rules) replayed.set(rule.pcr, await logs[rule.kind].pcrAfter(rule, lengths[rule.kind]));
      for (const bootState of bootStates) {
        if (++digests > MAX_DIGESTS) return undefined;
        const values = pcrs.flatMap((pcr) => replayed.get(pcr) ?? bootState.get(pcr) ?? []);
        if (equal(await sha256(join(values)), this.#pcrDigest)) {
          logs.foundLengths.set(toBase64(this.#pcrDigest), lengths);
          return { lengths, bootState };
        }
      }
    }
    return undefined;
  }

  /**
   * Rejects at the first thing that the entry does not approve.
   *
   * @param {State} state one that `find` gave
   * @returns {Promise<number>} how many files were measured
   */
  async judge({ lengths, bootState }) {
    let filesMeasured = 0;
    for (const rule of this.#entry.logs) {
      filesMeasured += await this.#logs[rule.kind].judge(this.#entry.approved, rule, bootState, lengths[rule.kind]);
    }
    return filesMeasured;
  }
}

/**
 * Where a search starts: at the lengths that gave this digest before, so that wrong hints cost one search.
 *
 * @param {ServerEntry} entry
 * @param {Bytes} pcrDigest
 * @param {BootLogs | undefined} heldLogs
 * @param {Lengths} epochHints
 * @returns {Partial<Lengths>} for the entry's logs
 */
export function hintsFor(entry, pcrDigest, heldLogs, epochHints) {
  const lengths = heldLogs?.foundLengths.get(toBase64(pcrDigest)) ?? epochHints;
  return Object.fromEntries(entry.logs.map(({ kind }) => [kind, lengths[kind]]));
}

/**
 * Every pair of lengths up to `ends`, by the sum of their distances from `start`.
 *
 * @param {Lengths} start
 * @param {Lengths} ends
 * @returns {Generator<Lengths>}
 */
function* byRisingDistance(start, ends) {
  const reach = byKind((kind) => Math.max(start[kind], ends[kind] - start[kind]));
  const at = (/** @type {LogKind} */ kind, /** @type {number} */ distance) =>
    [...new Set([start[kind] - distance, start[kind] + distance])].filter((n) => n >= 0 && n <= ends[kind]);
  for (let distance = 0; distance <= reach.ima + reach.app; distance++) {
    for (let part = Math.max(0, distance - reach.ima); part <= Math.min(distance, reach.app); part++) {
      for (const app of at('app', part)) {
        for (const ima of at('ima', distance - part)) yield { ima, app };
      }
    }
  }
}

/**
 * @template T
 * @param {(kind: LogKind) => T} valueOf
 * @returns {Record<LogKind, T>}
 */
function byKind(valueOf) {
  return { ima: valueOf('ima'), app: valueOf('app') };
}
