import { Client, Gate, Policy, VerificationError, VerifiedEventSource } from '/.well-known/sporf/js/sporf.js';

/** @import { Verdict, VerifiedEvent } from '/.well-known/sporf/js/sporf.js' */

/** @typedef {'offline' | 'unavailable' | 'rejected'} Trouble */

/**
 * @typedef {object} Observer
 * @property {(verdict: Verdict) => void} verdict called for each level that the newest response or event reaches
 * @property {(error: Error) => void} failure
 */

/**
 * Only "rejected" says that something is wrong with the server.
 *
 * @param {unknown} error
 * @returns {Trouble}
 */
export function troubleOf(error) {
  if (!(error instanceof VerificationError)) return 'offline';
  return error.cause === 'proof unavailable' ? 'unavailable' : 'rejected';
}

/** The server's genuine answer was no. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** The page's way to its server: every response and event is verified, and the gate knows of each. */
export class Connection {
  /** @type {Observer[]} */
  observers = [];
  #gate = new Gate({ onKept: (error) => this.#withdrawWrites(error) });
  #waitingWrites = new AbortController();
  #policy = '';
  /** @type {Client | undefined} */
  #client;
  /** @type {object | undefined} the last response or event; none at first, or after a failure */
  #newest;

  /**
   * Gives a response's JSON once it is SIGNED, with a promise that it is ATTESTED.
   *
   * @param {string} url
   * @param {{json?: object, signal?: AbortSignal, level?: Verdict['level']}} [options] `json` makes it a POST
   * @returns {Promise<{body: any, attested: Promise<Verdict>}>}
   */
  async ask(url, { json, ...options } = {}) {
    const post = json && {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify(json),
    };
    const response = await this.#watch(options.signal, async () =>
      (await this.#connect()).fetch(url, { ...options, ...post }),
    );
    this.#saw(response, response.attested);
    const body = await response.json();
    if (!response.ok) throw new Refusal(body.error, response.status);
    return { body, attested: response.attested };
  }

  /**
   * Gives the JSON of each server-sent event once it is SIGNED, until the signal is aborted or something fails.
   *
   * @param {string} url
   * @param {AbortSignal} signal
   * @returns {AsyncGenerator<any>}
   */
  async *events(url, signal) {
    const client = await this.#watch(signal, () => this.#connect());
    signal.throwIfAborted();
    const source = new VerifiedEventSource(url, { client });
    /** @type {ReadableStream<VerifiedEvent>} */
    const events = new ReadableStream({
      start(queue) {
        // The source would reconnect by itself, but the chat must first check the server again.
        const stop = (/** @type {unknown} */ error) => {
          source.close();
          queue.error(error);
        };
        source.onmessage = (event) => queue.enqueue(event);
        source.onerror = ({ error }) => stop(error);
        signal.addEventListener('abort', () => stop(signal.reason));
      },
    });
    const reader = events.getReader();
    try {
      for (;;) {
        const event = /** @type {VerifiedEvent} */ ((await this.#watch(signal, () => reader.read())).value);
        this.#saw(event, event.attest());
        yield JSON.parse(event.data);
      }
    } finally {
      source.close();
    }
  }

  /**
   * Posts once all that the user has seen is attested. Rejects, with nothing sent, if that cannot be done.
   *
   * @param {string} url
   * @param {object} json
   * @param {() => void} onLeave called just before the request leaves
   */
  write(url, json, onLeave) {
    this.#gate.retry();
    // A gate that has seen nothing lets everything pass.
    if (!this.#newest) this.#gate.saw({ attest: () => this.ask('/api/server', { level: 'ATTESTED' }) });
    const post = () => {
      onLeave();
      return this.ask(url, { json });
    };
    return this.#gate.send(post, { signal: this.#waitingWrites.signal });
  }

  /** Forgets what the user has seen. Writes that were waiting for its proof are not sent. */
  reset() {
    this.#withdrawWrites(new Error('What you saw was not attested.'));
    this.#gate.reset();
  }

  /** Whether a reload would judge by another policy. Only the user may decide on that. */
  async hasNewPolicy() {
    return (await fetchPolicy().catch(() => this.#policy)) !== this.#policy;
  }

  async #connect() {
    return (this.#client ??= new Client({ policy: Policy.parse((this.#policy = await fetchPolicy())) }));
  }

  /**
   * Tells the gate and the observers if receiving fails.
   *
   * @template T
   * @param {AbortSignal | undefined} signal
   * @param {() => Promise<T>} receive
   */
  async #watch(signal, receive) {
    try {
      return await receive();
    } catch (cause) {
      if (signal?.aborted) throw cause;
      const error = isOutage(cause) ? new Error('The server did not answer.', { cause }) : cause;
      // The response is withheld, but a server that failed a check should get no replies either.
      if (error instanceof VerificationError) this.#gate.saw({ attest: () => Promise.reject(error) });
      this.#fail(/** @type {Error} */ (error));
      throw error;
    }
  }

  /**
   * Tells the gate and the observers of a response or an event.
   *
   * @param {Pick<VerifiedEvent, 'verdict' | 'attest'>} received
   * @param {Promise<Verdict>} attested
   */
  #saw(received, attested) {
    this.#gate.saw(received);
    this.#newest = received;
    const tell = (/** @type {Verdict} */ verdict) => {
      if (this.#newest === received) this.observers.forEach((observer) => observer.verdict(verdict));
    };
    tell(received.verdict);
    attested.then(tell, (error) => this.#fail(error));
  }

  /** @param {Error} reason */
  #withdrawWrites(reason) {
    this.#waitingWrites.abort(reason);
    this.#waitingWrites = new AbortController();
  }

  /** @param {Error} error */
  #fail(error) {
    this.#newest = undefined;
    this.observers.forEach((observer) => observer.failure(error));
  }
}

/** A server cannot vouch for itself. Outside a sample, the policy comes from somewhere else. */
async function fetchPolicy() {
  const response = await fetch('/policy.json');
  if (!response.ok) throw new Error(`the policy's status is ${response.status}`);
  return response.text();
}

/**
 * Nothing came, or a stream stopped, or there is only a proxy's word that the server is down.
 *
 * @param {unknown} error
 */
function isOutage(error) {
  if (!(error instanceof VerificationError)) return true;
  if (error.cause === 'cut off') return true;
  return error.cause === 'no proof' && [502, 503, 504].includes(error.status ?? 0);
}
