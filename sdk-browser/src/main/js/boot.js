// Steps 4 to 6 of an appraisal: what one boot of one node has run.

import { Approval } from './approval.js';
import { equal, join, sha256, toBase64 } from './bytes.js';
import { fail, hasCause } from './errors.js';
import { MeasurementLog } from './log.js';
import { Lru } from './lru.js';

/** @import { Bytes } from './bytes.js' */
/** @import { BootState, LogKind, LogRule, ServerEntry } from './policy.js' */
/** @import { Quote } from './quote.js' */

/** @typedef {(kind: LogKind, from: number) => Promise<Bytes>} FetchLog */
/** @typedef {Record<LogKind, number>} Lengths */
/** @typedef {{hints: Lengths, search: boolean}} Scope the lengths to try, and whether to look beyond them */
/** @typedef {{lengths: Lengths, bootState: BootState}} Match */
/** @typedef {{filesMeasured: number, logs: [LogKind, Bytes][]}} Measured */

const MAX_DIGESTS = 65_536;

/** The cached logs of one boot. Appraisals take turns, so that those which come together share one fetch. */
export class Boot {
  #logs = emptyLogs();
  /** @type {WeakMap<LogRule, Approval>} */
  #approvals = new WeakMap();
  /** @type {Lru<Lengths>} by PCR digest, so that wrong hints cost one search */
  #knownLengths = new Lru(16);
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();
  #failedFetch = { count: 0, error: /** @type {unknown} */ (undefined) };

  get byteLength() {
    return this.#logs.ima.byteLength + this.#logs.app.byteLength;
  }

  /**
   * @param {ServerEntry} entry
   * @param {Quote} quote whose signature is good
   * @param {Scope} scope
   * @param {FetchLog} fetchLog
   * @returns {Promise<Measured | undefined>} undefined if nothing in scope gives the quoted PCR values
   */
  appraise(entry, quote, scope, fetchLog) {
    const failuresBefore = this.#failedFetch.count;
    /** @type {FetchLog} Those in line behind a failed fetch share its error, rather than each wait out a deadline. */
    const fetchUnlessFailed = async (kind, from) => {
      if (this.#failedFetch.count > failuresBefore) throw this.#failedFetch.error;
      return fetchLog(kind, from).catch((error) => {
        if (!isRefusal(error)) this.#failedFetch = { count: this.#failedFetch.count + 1, error };
        throw error;
      });
    };
    const result = this.#turn.then(() => this.#appraise(entry, quote, scope, fetchUnlessFailed));
    this.#turn = result.catch(() => undefined);
    return result;
  }

  /**
   * @param {ServerEntry} entry
   * @param {Quote} quote
   * @param {Scope} scope
   * @param {FetchLog} fetchLog
   * @returns {Promise<Measured | undefined>}
   */
  async #appraise(entry, quote, { hints, search }, fetchLog) {
    if (quote.pcrs.join() !== entry.pcrs.join()) {
      fail('unapproved software', `the quote covers PCRs [${quote.pcrs}], and the policy needs [${entry.pcrs}]`);
    }
    const digest = toBase64(quote.pcrDigest);
    const match = await this.#match(entry, quote, { hints: this.#knownLengths.get(digest) ?? hints, search }, fetchLog);
    if (!match) return undefined;
    const lengths = this.#knownLengths.set(digest, match.lengths);

    let filesMeasured = 0;
    for (const rule of entry.logs) {
      const approval = this.#approvals.get(rule) ?? new Approval(this.#logs[rule.kind], rule, entry.files);
      this.#approvals.set(rule, approval);
      filesMeasured += await approval.approve(lengths[rule.kind], match.bootState);
    }
    return { filesMeasured, logs: entry.logs.map(({ kind }) => [kind, this.#logs[kind].prefix(lengths[kind])]) };
  }

  /**
   * @param {ServerEntry} entry
   * @param {Quote} quote
   * @param {Scope} scope
   * @param {FetchLog} fetchLog
   * @returns {Promise<Match | undefined>}
   */
  async #match(entry, quote, { hints, search }, fetchLog) {
    const logs = this.#logs;
    const kinds = entry.logs.map(({ kind }) => kind);
    const catchUp = async (/** @type {LogKind[]} */ behind) => {
      const tails = await Promise.all(behind.map((kind) => fetchLog(kind, logs[kind].length)));
      behind.forEach((kind, i) => logs[kind].append(tails[i]));
    };
    const ends = () => byKind((kind) => (kinds.includes(kind) ? logs[kind].length : 0));
    const nearest = () => byKind((kind) => Math.min(hints[kind], ends()[kind]));

    await catchUp(kinds.filter((kind) => search || logs[kind].length < hints[kind]));
    if (!search) return this.#firstMatch(entry, quote, [nearest()]);
    return this.#firstMatch(entry, quote, byRisingDistance(nearest(), ends()));
  }

  /**
   * @param {ServerEntry} entry
   * @param {Quote} quote
   * @param {Iterable<Lengths>} candidates
   * @returns {Promise<Match | undefined>}
   */
  async #firstMatch(entry, quote, candidates) {
    let digests = 0;
    for (const lengths of candidates) {
      /** @type {BootState} */
      const replayed = new Map();
      for (const rule of entry.logs)
        replayed.set(rule.pcr, await this.#logs[rule.kind].replay(rule, lengths[rule.kind]));
      for (const bootState of entry.bootStates) {
        if (++digests > MAX_DIGESTS) return undefined;
        const values = entry.pcrs.flatMap((pcr) => replayed.get(pcr) ?? bootState.get(pcr) ?? []);
        if (equal(await sha256(join(values)), quote.pcrDigest)) return { lengths, bootState };
      }
    }
    return undefined;
  }
}

/**
 * A wrong cached log can be longer than the server's, which then refuses to continue it.
 *
 * @param {unknown} error
 */
export function isRefusal(error) {
  return hasCause(error, 'proof unavailable') && (error.status === 400 || error.status === 404);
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

function emptyLogs() {
  return byKind(() => new MeasurementLog());
}
