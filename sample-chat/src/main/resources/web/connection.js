import { Client, Gate, Policy, VerificationError } from '/.well-known/sporf/js/sporf.js';

/** @import { Verdict } from '/.well-known/sporf/js/sporf.js' */

/** @typedef {'offline' | 'unavailable' | 'rejected'} Trouble */

/**
 * @typedef {object} Observer
 * @property {(verdict: Verdict) => void} verdict called for each level that the newest response reaches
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

/** The page's way to its server: every response is verified, and the gate knows of each. */
export class Connection {
  /** @type {Observer[]} */
  observers = [];
  gate;
  /** @type {Client | undefined} */
  #client;
  /** @type {Response | undefined} */
  #newest;

  /** @param {() => void} onKept called when a request waits for a proof that cannot be fetched */
  constructor(onKept) {
    this.gate = new Gate({ onKept });
  }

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
    let response;
    try {
      // A server cannot vouch for itself. Outside a sample, the policy comes from somewhere else.
      this.#client ??= new Client({ policy: Policy.parse(await (await fetch('/policy.json')).text()) });
      response = await this.#client.fetch(url, { ...options, ...post });
    } catch (error) {
      if (options.signal?.aborted) throw error;
      // The response is withheld, but a server that failed a check should get no replies either.
      if (error instanceof VerificationError) this.gate.saw({ attest: () => Promise.reject(error) });
      this.#fail(/** @type {Error} */ (error));
      throw error;
    }
    this.gate.saw(response);
    this.#newest = response;
    const tell = (/** @type {Verdict} */ verdict) => {
      if (this.#newest === response) this.observers.forEach((observer) => observer.verdict(verdict));
    };
    tell(response.verdict);
    response.attested.then(tell, (error) => this.#fail(error));

    const body = await response.json();
    if (!response.ok) throw new Refusal(body.error, response.status);
    return { body, attested: response.attested };
  }

  /** @param {Error} error */
  #fail(error) {
    this.#newest = undefined;
    this.observers.forEach((observer) => observer.failure(error));
  }
}
