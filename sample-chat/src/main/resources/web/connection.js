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
  #gate = new Gate({ onKept: (error) => this.#withdrawWrites(error) });
  #waitingWrites = new AbortController();
  #policy = '';
  /** @type {Client | undefined} */
  #client;
  /** @type {Response | undefined} none at first, or after a failure */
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
    let response;
    try {
      this.#client ??= new Client({ policy: Policy.parse((this.#policy = await fetchPolicy())) });
      response = await this.#client.fetch(url, { ...options, ...post });
    } catch (cause) {
      if (options.signal?.aborted) throw cause;
      const error = isOutage(cause) ? new Error('The server did not answer.', { cause }) : cause;
      // The response is withheld, but a server that failed a check should get no replies either.
      if (error instanceof VerificationError) this.#gate.saw({ attest: () => Promise.reject(error) });
      this.#fail(/** @type {Error} */ (error));
      throw error;
    }
    this.#gate.saw(response);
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
 * Nothing came, or only a proxy's word that the server is down.
 *
 * @param {unknown} error
 */
function isOutage(error) {
  if (!(error instanceof VerificationError)) return true;
  return error.cause === 'no proof' && [502, 503, 504].includes(error.status ?? 0);
}
