// Step 6 of an appraisal: whether a policy entry approves what a log lists.

import { equal, join, sha256, toHex, toLatin1 } from './bytes.js';
import { fail } from './errors.js';

/** @import { LogEntry, MeasurementLog } from './log.js' */
/** @import { BootState, LogRule, ServerEntry } from './policy.js' */

const DIGEST_LENGTHS = new Map([
  ['sha256', 32],
  ['sha384', 48],
  ['sha512', 64],
]);

/** How far one log is approved under one rule of one policy entry. Each log entry is looked up once. */
export class Approval {
  #log;
  #rule;
  #files;
  /** For each approved length, how many entries before it belong to the rule's PCR. */
  #counts = [0];
  /** @type {LogEntry | undefined} */
  #first;

  /**
   * @param {MeasurementLog} log
   * @param {LogRule} rule
   * @param {ServerEntry['files']} files
   */
  constructor(log, rule, files) {
    this.#log = log;
    this.#rule = rule;
    this.#files = files;
  }

  /**
   * @param {number} length of a prefix that a quote vouches for
   * @param {BootState} bootState the one that the quote showed
   * @returns {Promise<number>} how many entries were approved
   */
  async approve(length, bootState) {
    const { kind, pcr } = this.#rule;
    for (let index = this.#counts.length - 1; index < length; index++) {
      const entry = this.#log.entry(index);
      const own = entry.pcr === pcr;
      if (own && kind === 'ima' && !this.#first) this.#first = entry;
      else if (own) this.#approveEntry(entry);
      this.#counts.push(this.#counts[index] + (own ? 1 : 0));
    }
    if (this.#counts[length] === 0) fail('unapproved software', `the ${kind} log is empty`);
    if (this.#first) await this.#approveBootAggregate(this.#first, bootState);
    return this.#counts[length];
  }

  /** @param {LogEntry} entry */
  #approveEntry(entry) {
    if (entry.violation) {
      if (!this.#rule.allowViolations) refuse(entry, 'is recorded as a measurement violation');
    } else if (!this.#isListed(entry)) {
      refuse(entry, `is not in the policy (${entry.algorithm} ${toHex(entry.digest.subarray(0, 64))})`);
    }
  }

  /**
   * @param {LogEntry} entry
   * @param {BootState} bootState
   */
  async #approveBootAggregate(entry, bootState) {
    if (entry.violation || toLatin1(entry.path) !== 'boot_aggregate') {
      refuse(entry, 'begins the ima log, in place of boot_aggregate');
    }
    const pinned = (/** @type {number} */ count) => [...Array(count).keys()].flatMap((pcr) => bootState.get(pcr) ?? []);
    for (const count of [10, 8]) {
      const values = pinned(count);
      if (values.length === count && equal(await sha256(join(values)), entry.digest)) return;
    }
    if (pinned(10).length === 10 || !this.#isListed(entry)) refuse(entry, 'is not that of an approved boot');
  }

  /** @param {LogEntry} entry */
  #isListed({ algorithm, digest }) {
    return DIGEST_LENGTHS.get(algorithm) === digest.length && this.#files.has(toHex(digest));
  }
}

/**
 * @param {LogEntry} entry
 * @param {string} problem
 * @returns {never}
 */
function refuse(entry, problem) {
  const path = new TextDecoder().decode(entry.path);
  return fail('unapproved software', `${path} ${problem}`, { path });
}
