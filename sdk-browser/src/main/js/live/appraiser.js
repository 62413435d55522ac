import { toLatin1 } from '../bytes.js';
import { AppraisalSteps } from '../check/appraisal-steps.js';
import { Missing } from '../check/missing.js';
import { bootOf } from '../check/node-records.js';
import { hasCause } from '../errors.js';
import { Lru } from '../lru.js';
import { FetchedRecords } from './fetched-records.js';
import { UnapprovedRuns } from './unapproved-runs.js';

/** @import { Appraisals, GoodEpoch } from '../check/good-epoch.js' */
/** @import { Need } from '../check/missing.js' */
/** @import { Epoch } from '../epoch.js' */
/** @import { Policy, ServerEntry } from '../policy.js' */
/** @import { Endpoints } from './endpoints.js' */
/** @import { CachedBoot, NodeCache } from './node-cache.js' */

const GOOD_EPOCHS_PER_BOOT = 16;

/**
 * Gets the appraisals that checks lack, under one policy, and remembers the good ones and the unapproved runs.
 * Calls may overlap.
 */
export class Appraiser {
  #cache;
  /** @type {WeakMap<CachedBoot, Lru<GoodEpoch>>} A good epoch holds its logs, so it leaves the cache with them. */
  #good = new WeakMap();
  /** @type {Map<string, Promise<GoodEpoch>>} */
  #running = new Map();

  /** @readonly */
  unapproved = new UnapprovedRuns();
  #skewMillis;

  /**
   * @param {NodeCache} cache
   * @param {Policy} policy
   */
  constructor(cache, policy) {
    this.#skewMillis = 1000 * policy.skewSeconds;
    this.#cache = cache;
  }

  /**
   * Runs a check until it lacks no appraisal.
   *
   * @template T
   * @param {Endpoints} endpoints where to fetch logs and certificates
   * @param {number} now
   * @param {(appraisals: Appraisals) => T | Promise<T>} check
   */
  supply(endpoints, now, check) {
    /** @type {Map<Epoch, GoodEpoch>} */
    const atHand = new Map();
    /** @type {Appraisals} */
    const appraisals = (epoch, entries) => {
      const good = atHand.get(epoch) ?? this.#remembered(epoch, entries, now);
      if (!good) throw new Missing({ what: 'appraisal', epoch, entries });
      atHand.set(epoch, good);
      return good;
    };
    return untilDecided(
      () => check(appraisals),
      async (need) => {
        if (need.what !== 'appraisal') throw new TypeError(`only an appraisal reads ${need.what}`);
        atHand.set(need.epoch, await this.#shared(need.epoch, need.entries, endpoints, now));
      },
    );
  }

  /**
   * @param {Epoch} epoch
   * @param {ServerEntry[]} entries
   * @param {number} now
   */
  #remembered(epoch, entries, now) {
    const boot = this.#cache.boots.get(bootOf(epoch));
    const good = boot && this.#good.get(boot)?.get(keyOf(epoch, entries));
    return good && now <= good.until ? good : undefined;
  }

  /**
   * The responses of one quote come together, and share its appraisal.
   *
   * @param {Epoch} epoch
   * @param {ServerEntry[]} entries
   * @param {Endpoints} endpoints
   * @param {number} now
   */
  async #shared(epoch, entries, endpoints, now) {
    const appraise = () => this.#appraise(epoch, entries, endpoints, now);
    const key = `${endpoints.base} ${keyOf(epoch, entries)}`;
    const running = this.#running.get(key);
    if (running) {
      // What it finds of a certificate holds for its own time, which may not be ours.
      return running.then(
        (good) => (now <= good.until ? good : appraise()),
        (error) => (hasCause(error, 'unknown server') ? appraise() : Promise.reject(error)),
      );
    }
    const started = appraise().finally(() => this.#running.delete(key));
    this.#running.set(key, started);
    return started;
  }

  /**
   * @param {Epoch} epoch
   * @param {ServerEntry[]} entries
   * @param {Endpoints} endpoints
   * @param {number} now
   */
  async #appraise(epoch, entries, endpoints, now) {
    const records = new FetchedRecords(bootOf(epoch), this.#cache, endpoints);
    const good = await untilDecided(
      () => AppraisalSteps.appraise(epoch, entries, records, now),
      (need) => records.fetch(need),
    ).catch((error) => {
      // An appraisal gives this cause only for a quote whose signature it has checked.
      if (hasCause(error, 'unapproved software')) this.unapproved.add(epoch, entries, error, now + this.#skewMillis);
      throw error;
    });
    for (const [node, certificate] of good.certificates) this.#cache.certificates.set(node, certificate);
    const boot = this.#cache.boots.get(bootOf(epoch));
    if (!boot) return good;
    const ofBoot = this.#good.get(boot) ?? new Lru(GOOD_EPOCHS_PER_BOOT);
    this.#good.set(boot, ofBoot);
    return ofBoot.set(keyOf(epoch, entries), good);
  }
}

/**
 * @template T
 * @param {() => T | Promise<T>} check
 * @param {(need: Need) => Promise<void>} get
 * @returns {Promise<T>}
 */
async function untilDecided(check, get) {
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (!(error instanceof Missing)) throw error;
      await get(error.need);
    }
  }
}

/**
 * All of the epoch's bytes, since its id says nothing of its quote.
 *
 * @param {Epoch} epoch
 * @param {ServerEntry[]} entries
 */
function keyOf(epoch, entries) {
  return `${entries.map(({ index }) => index)} ${toLatin1(epoch.bytes)}`;
}
