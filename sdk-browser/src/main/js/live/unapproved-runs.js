import { parseQuote } from '../quote.js';

/** @import { Epoch } from '../epoch.js' */
/** @import { VerificationError } from '../errors.js' */
/** @import { ServerEntry } from '../policy.js' */

const MAX_RUNS = 4096;

/**
 * The runs that a valid quote has shown to be unapproved, under one policy. Their earlier epochs stay good, but the keys
 * in those are in the hands of the unapproved software.
 */
export class UnapprovedRuns {
  /** @type {Map<string, {clock: bigint, foundAt: number, error: VerificationError}>} oldest first */
  #runs = new Map();
  /** When the last run that there was no room for was found. Any epoch that is as old may be one of its own. */
  #forgottenAt = -Infinity;
  #capacity;

  constructor(capacity = MAX_RUNS) {
    this.#capacity = capacity;
  }

  /**
   * @param {Epoch} epoch whose quote is genuine
   * @param {ServerEntry[]} entries under which it was judged
   * @param {VerificationError} error
   * @param {number} foundAt no good epoch of the run has a later time
   */
  add(epoch, entries, error, foundAt) {
    const key = keyOf(epoch, entries);
    const { clock } = parseQuote(epoch);
    if ((this.#runs.get(key)?.clock ?? -1n) >= clock) return;
    this.#runs.delete(key);
    this.#runs.set(key, { clock, foundAt, error });
    if (this.#runs.size <= this.#capacity) return;
    const [[oldest, run]] = this.#runs;
    this.#runs.delete(oldest);
    this.#forgottenAt = Math.max(this.#forgottenAt, run.foundAt);
  }

  /**
   * @param {Epoch} epoch a good one
   * @param {ServerEntry[]} entries
   */
  check(epoch, entries) {
    const run = this.#runs.get(keyOf(epoch, entries));
    if (run && run.clock >= parseQuote(epoch).clock) throw run.error;
  }

  /**
   * Whether this good epoch could be of a run that there was no room for. Its responses then count only once attested.
   *
   * @param {Epoch} epoch
   */
  mayHaveForgotten({ time, timeEpoch }) {
    return Math.min(time, timeEpoch?.time ?? time) <= this.#forgottenAt;
  }
}

/**
 * @param {Epoch} epoch
 * @param {ServerEntry[]} entries
 */
function keyOf({ node, boot, run }, entries) {
  return `${entries.map(({ index }) => index)} ${node} ${boot} ${run}`;
}
