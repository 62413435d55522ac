import { concat, sha256, withRoom } from './bytes.js';

/** @import { Bytes } from './bytes.js' */
/** @import { MeasurementLog } from './log.js' */
/** @import { LogRule } from './policy.js' */

/** How many entries are hashed at a time, ahead of the chain that must go one by one. */
const STRIDE = 512;

/** One PCR's value after each entry of a log. Each entry is hashed once. Calls may overlap. */
export class PcrReplay {
  #log;
  #rule;
  #length = 0;
  /** @type {Bytes} the PCR after 0, 1, … `#length` entries */
  #values;
  /** @type {Promise<void> | undefined} */
  #advancing;

  /**
   * @param {MeasurementLog} log
   * @param {LogRule} rule
   */
  constructor(log, rule) {
    this.#log = log;
    this.#rule = rule;
    this.#values = rule.start.slice();
  }

  /** @param {number} length in entries, at most the log's */
  async after(length) {
    while (this.#length < length) {
      await (this.#advancing ??= this.#advanceTo(length).finally(() => (this.#advancing = undefined)));
    }
    return this.#valueAt(length);
  }

  /** @param {number} length */
  async #advanceTo(length) {
    this.#values = withRoom(this.#values, 32 * (length + 1));
    const pair = new Uint8Array(64);
    let pcr = this.#valueAt(this.#length);
    while (this.#length < length) {
      const stride = { length: Math.min(STRIDE, length - this.#length) };
      for (const value of await Promise.all(Array.from(stride, (_, i) => this.#extension(this.#length + i)))) {
        if (value) {
          pair.set(pcr);
          pair.set(value, 32);
          pcr = await sha256(pair);
        }
        this.#values.set(pcr, 32 * ++this.#length);
      }
    }
  }

  /**
   * @param {number} index
   * @returns {Promise<Bytes> | Bytes | undefined} what the entry extends into the PCR, if it belongs there
   */
  #extension(index) {
    const { pcr, violation, data } = this.#log.measurement(index);
    const { pcr: ownPcr, sha1Padded } = this.#rule;
    if (pcr !== ownPcr) return undefined;
    if (violation) return new Uint8Array(32).fill(0xff, 0, sha1Padded ? 20 : 32);
    if (!sha1Padded) return sha256(data);
    return crypto.subtle.digest('SHA-1', data).then((hash) => concat(new Uint8Array(hash), new Uint8Array(12)));
  }

  /** @param {number} length */
  #valueAt(length) {
    return this.#values.subarray(32 * length, 32 * length + 32);
  }
}
