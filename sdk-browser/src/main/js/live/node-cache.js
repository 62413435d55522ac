import { MIB } from '../bytes.js';
import { emptyLogs } from '../check/node-records.js';
import { hasCause } from '../errors.js';
import { Lru } from '../lru.js';

/** @import { Bytes } from '../bytes.js' */
/** @import { LogKind } from '../policy.js' */

const LOG_BYTES = 128 * MIB;
/** What a boot weighs at the least, which caps the cache at 256 boots. */
const MIN_BOOT_BYTES = LOG_BYTES / 256;

/** What has been fetched from nodes. It holds no verdict, so it outlasts a policy. */
export class NodeCache {
  /** @type {Lru<CachedBoot>} by NODE/BOOT; only a quote with a good signature adds one */
  boots = new Lru(LOG_BYTES, (boot) => Math.max(boot.byteLength, MIN_BOOT_BYTES));
  /** @type {Lru<Bytes>} by node; only a good epoch adds one */
  certificates = new Lru(256);

  /** @param {string} name NODE/BOOT */
  open(name) {
    return this.boots.get(name) ?? this.boots.set(name, new CachedBoot());
  }
}

/** The logs of one boot. Each has one fetch at a time, which appraisals that come together share. */
export class CachedBoot {
  logs = emptyLogs();
  /** @type {Map<LogKind, Promise<void>>} */
  #fetching = new Map();

  get byteLength() {
    return this.logs.ima.byteLength + this.logs.app.byteLength;
  }

  /**
   * @param {LogKind} kind
   * @param {number} enough a length at which no fetch is needed
   * @param {(from: number) => Promise<Bytes>} fetchTail
   */
  async catchUp(kind, enough, fetchTail) {
    const log = this.logs[kind];
    while (this.#fetching.has(kind)) {
      // Those in line behind a server that does not answer share its error, rather than each wait out a deadline.
      await this.#fetching.get(kind)?.catch((error) => {
        if (log.length < enough && hasCause(error, 'proof unavailable') && !isRefusal(error)) throw error;
      });
    }
    if (log.length >= enough) return;
    const fetching = fetchTail(log.length)
      .then((tail) => log.append(tail))
      .finally(() => this.#fetching.delete(kind));
    this.#fetching.set(kind, fetching);
    await fetching;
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
