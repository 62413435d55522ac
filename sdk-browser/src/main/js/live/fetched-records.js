import { Missing } from '../check/missing.js';
import { entriesOf } from '../check/node-records.js';
import { CachedBoot, isRefusal } from './node-cache.js';

/** @import { Bytes } from '../bytes.js' */
/** @import { Need } from '../check/missing.js' */
/** @import { Extent, Lengths, NodeRecords } from '../check/node-records.js' */
/** @import { LogKind } from '../policy.js' */
/** @import { Endpoints } from './endpoints.js' */
/** @import { NodeCache } from './node-cache.js' */

/**
 * The records of one appraisal, and so of one boot: the cache's, and what it has had fetched. Nothing is `Missing`
 * twice, so every appraisal ends.
 *
 * @implements {NodeRecords}
 */
export class FetchedRecords {
  #cache;
  #endpoints;
  /** @type {CachedBoot | undefined} kept here, since the cache may let it go */
  #boot;
  /** Whether its logs are from before this appraisal, and so may be wrong. */
  #isOld;
  /** @type {Map<LogKind, Extent>} */
  #fetched = new Map();
  /** @type {Map<LogKind, unknown>} */
  #logFailures = new Map();
  /** @type {PromiseSettledResult<Bytes | undefined> | undefined} */
  #certificate;

  /**
   * @param {string} boot NODE/BOOT
   * @param {NodeCache} cache
   * @param {Endpoints} endpoints
   */
  constructor(boot, cache, endpoints) {
    this.#cache = cache;
    this.#endpoints = endpoints;
    this.#boot = cache.boots.get(boot);
    this.#isOld = Boolean(this.#boot?.byteLength);
  }

  heldLogs() {
    return this.#boot?.logs;
  }

  /**
   * @param {string} boot
   * @param {Extent} extent
   * @param {Partial<Lengths>} hints
   */
  logs(boot, extent, hints) {
    const { logs } = (this.#boot ??= this.#cache.open(boot));
    const wanted = entriesOf(hints);
    const failed = wanted.find(([kind]) => this.#logFailures.has(kind));
    if (failed) throw this.#logFailures.get(failed[0]);

    const lacking = wanted.filter(([kind, hint]) => {
      const fetched = this.#fetched.get(kind);
      if (extent === 'hinted') return !fetched && logs[kind].length < hint;
      return !fetched || fetched === 'hinted' || (extent === 'afresh' && this.#isOld);
    });
    if (lacking.length > 0) throw new Missing({ what: 'logs', boot, extent, hints: Object.fromEntries(lacking) });
    return logs;
  }

  /** @param {string} node */
  heldCertificate(node) {
    return this.#cache.certificates.get(node);
  }

  /** @param {string} node */
  certificate(node) {
    if (!this.#certificate) throw new Missing({ what: 'certificate', node });
    if (this.#certificate.status === 'rejected') throw this.#certificate.reason;
    return this.#certificate.value;
  }

  /**
   * A failure is kept for the check to meet, since another policy entry may pass without the thing.
   *
   * @param {Need} need
   */
  async fetch(need) {
    if (need.what === 'logs') await this.#fetchLogs(need);
    else if (need.what === 'certificate') {
      [this.#certificate] = await Promise.allSettled([this.#endpoints.certificate(need.node)]);
    } else throw new TypeError(`records hold no ${need.what}`);
  }

  /** @param {Need & {what: 'logs'}} need */
  async #fetchLogs({ boot: name, extent, hints }) {
    const { boots } = this.#cache;
    if (extent === 'afresh' && this.#isOld) {
      // Another appraisal may have replaced the logs already.
      if (boots.get(name) === this.#boot) boots.set(name, new CachedBoot());
      this.#boot = undefined;
      this.#isOld = false;
      this.#fetched.clear();
    }
    const boot = (this.#boot ??= this.#cache.open(name));
    const fetches = entriesOf(hints).map(async ([kind, hint]) => {
      this.#fetched.set(kind, extent);
      const fetchTail = (/** @type {number} */ from) => this.#endpoints.log(`${name}/${kind}`, from);
      await boot.catchUp(kind, extent === 'hinted' ? hint : Infinity, fetchTail).catch((error) => {
        if (!(this.#isOld && isRefusal(error))) this.#logFailures.set(kind, error);
      });
    });
    await Promise.all(fetches);
    boots.set(name, boots.get(name) ?? boot); // Weighs it again.
  }
}
