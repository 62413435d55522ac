import { VerificationError, hasCause } from './errors.js';

/**
 * A response, a stream or an event of a `Client`, or a check of a `Verifier`.
 *
 * @typedef {{attest(): Promise<unknown>, isStream?: boolean, attested?: Promise<unknown>}} Attestable
 */

/**
 * @typedef {object} GateSettings
 * @property {(error: VerificationError) => void} [onKept] a request waits for `retry()`
 * @property {(error: Error) => void} [onDropped] a request will never be sent
 */

/** @typedef {{item: Attestable, number: number, unavailable?: VerificationError}} Sight */

/**
 * @typedef {object} Outgoing
 * @property {number | undefined} after the number of the last sight that it waits for; none from `reset` to `retry`
 * @property {boolean} reported whether `onKept` has been called since the last retry
 * @property {() => Promise<void>} run
 * @property {(error: unknown) => void} drop
 */

const MAX_WAITING = 1024;
const MAX_UNATTESTED = 4096;

/** Holds outgoing requests until all that the user had seen is attested. */
export class Gate {
  #onKept;
  #onDropped;
  /** @type {Set<Sight>} what is not yet attested, oldest first */
  #sights = new Set();
  /** @type {Set<Attestable>} those that may show more */
  #streams = new Set();
  #count = 0;
  /** @type {Error | undefined} */
  #rejection;
  /** @type {Set<Outgoing>} oldest first */
  #outgoing = new Set();
  #sending = false;

  /** @param {GateSettings} [settings] */
  constructor({ onKept, onDropped } = {}) {
    this.#onKept = onKept;
    this.#onDropped = onDropped;
  }

  /** How many requests are not yet sent. */
  get waiting() {
    return this.#outgoing.size;
  }

  /** @param {Attestable} item something that the user is shown. Of a stream, all that is ever read from it counts */
  saw(item) {
    if (typeof item?.attest !== 'function') throw new TypeError('saw takes a verified response or a check');
    this.#note(item);
    if (!item.isStream || this.#streams.has(item)) return;
    this.#streams.add(item);
    const noteLast = () => this.#streams.delete(item) && this.#note(item);
    item.attested?.then(noteLast, noteLast);
  }

  /** @param {Attestable} item */
  #note(item) {
    if (this.#sights.size >= MAX_UNATTESTED) {
      this.#rejection ??= new VerificationError('proof unavailable', `${MAX_UNATTESTED} responses are not attested`);
      this.#advance();
    } else {
      const sight = { item, number: ++this.#count };
      this.#sights.add(sight);
      void this.#follow(sight);
    }
  }

  /**
   * Runs `action` once all that has been seen so far is attested, and the earlier actions have finished.
   *
   * @template T
   * @param {() => T | Promise<T>} action
   * @param {{signal?: AbortSignal}} [options] the signal withdraws a request that still waits
   * @returns {Promise<T>} the action's result. It rejects if the request is dropped
   */
  send(action, { signal } = {}) {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.#outgoing.size >= MAX_WAITING) throw new RangeError(`${MAX_WAITING} requests are waiting already`);
      for (const stream of this.#streams) this.#note(stream);
      const leave = () => {
        this.#outgoing.delete(request);
        signal?.removeEventListener('abort', withdraw);
      };
      const withdraw = () => request.drop(signal?.reason);
      /** @type {Outgoing} */
      const request = {
        after: this.#count,
        reported: false,
        run() {
          leave();
          return Promise.resolve().then(action).then(resolve, reject);
        },
        drop(error) {
          leave();
          reject(error);
        },
      };
      signal?.addEventListener('abort', withdraw);
      this.#outgoing.add(request);
      this.#advance();
    });
  }

  /** Asks again for the proofs that were unavailable. */
  retry() {
    for (const stream of this.#streams) this.#note(stream);
    for (const request of this.#outgoing) {
      request.after ??= this.#count;
      request.reported = false;
    }
    for (const sight of this.#sights) {
      if (sight.unavailable) void this.#follow(sight);
    }
    this.#advance();
  }

  /**
   * Forgets what was seen, but for streams that are still open. Requests that were waiting stay until `retry()`, and
   * then wait for what is seen by then.
   */
  reset() {
    this.#sights.clear();
    this.#rejection = undefined;
    for (const request of this.#outgoing) request.after = undefined;
  }

  /** @param {Sight} sight */
  async #follow(sight) {
    sight.unavailable = undefined;
    try {
      await sight.item.attest();
      this.#sights.delete(sight);
    } catch (error) {
      if (hasCause(error, 'proof unavailable')) sight.unavailable = error;
      else if (this.#sights.delete(sight))
        this.#rejection ??= error instanceof Error ? error : new Error(String(error));
    }
    this.#advance();
  }

  /** Callbacks run in tasks of their own, so one that throws or calls the gate cannot disturb this. */
  #advance() {
    if (this.#outgoing.size === 0) return;
    const rejection = this.#rejection;
    const sights = [...this.#sights];
    const stuck = sights.find((sight) => sight.unavailable);
    for (const request of this.#outgoing) {
      if (rejection) {
        queueMicrotask(() => this.#onDropped?.(rejection));
        request.drop(rejection);
      } else if (request.after === undefined) {
        continue;
      } else if (stuck?.unavailable && stuck.number <= request.after) {
        const error = stuck.unavailable;
        if (!request.reported) queueMicrotask(() => this.#onKept?.(error));
        request.reported = true;
      } else if (!this.#sending && !(sights[0]?.number <= request.after)) {
        this.#sending = true;
        void request.run().then(() => {
          this.#sending = false;
          this.#advance();
        });
      }
    }
  }
}
