import { toBase64Url } from './bytes.js';
import { fail, hasCause } from './errors.js';
import { download } from './http.js';
import { MAX_LOG_BYTES } from './log.js';
import { MAX_ANSWERS, MAX_PROOFS_BYTES, parseProofs } from './proofs.js';
import { MAX_DOCUMENT_BYTES } from './signed-document.js';

/** @import { Bytes } from './bytes.js' */
/** @import { Fetch } from './http.js' */
/** @import { Answer } from './proofs.js' */

/** @typedef {{ticket: string, resolve: (answer: Answer) => void, reject: (error: unknown) => void}} FollowUp */

/** How long a ticket waits for others to share its request. Short beside any TPM's quote. */
const GATHER_MILLIS = 10;
/** A request waits for the next quote, and a browser has only six connections to an HTTP/1.1 server. */
const MAX_IN_FLIGHT = 2;
const MAX_WAITING = 16_384;

/** The endpoints of one server, whose address comes from the policy alone. */
export class Endpoints {
  #base;
  #fetch;
  /** @type {FollowUp[]} */
  #waiting = [];
  #gathering = false;
  #inFlight = 0;
  /** @type {Map<string, Promise<Bytes | undefined>>} those being fetched, by node */
  #certificates = new Map();

  /**
   * @param {string} base the origin and the policy's `endpoint`
   * @param {Fetch} fetch
   */
  constructor(base, fetch) {
    this.#base = base;
    this.#fetch = fetch;
  }

  /**
   * @param {string} name NODE/BOOT/KIND
   * @param {number} from
   */
  log(name, from) {
    return download(this.#fetch, `${this.#base}log/${name}?from=${from}`, {}, { maxBytes: MAX_LOG_BYTES });
  }

  /** @param {string} node */
  certificate(node) {
    const fetching =
      this.#certificates.get(node) ??
      download(this.#fetch, `${this.#base}certificate/${node}`, {}, { maxBytes: MAX_DOCUMENT_BYTES })
        .catch((error) =>
          hasCause(error, 'proof unavailable') && error.status === 404 ? undefined : Promise.reject(error),
        )
        .finally(() => this.#certificates.delete(node));
    this.#certificates.set(node, fetching);
    return fetching;
  }

  /**
   * @param {Bytes} nonce
   * @param {number} millis the deadline
   */
  async time(nonce, millis) {
    const url = `${this.#base}time/${toBase64Url(nonce)}`;
    const [answer] = await parseProofs(await download(this.#fetch, url, {}, { maxBytes: MAX_PROOFS_BYTES, millis }), 1);
    return answer;
  }

  /**
   * @param {string} ticket
   * @returns {Promise<Answer>}
   */
  proof(ticket) {
    return new Promise((resolve, reject) => {
      if (this.#waiting.length >= MAX_WAITING) fail('proof unavailable', `${MAX_WAITING} follow-ups are waiting`);
      this.#waiting.push({ ticket, resolve, reject });
      if (this.#gathering) return;
      this.#gathering = true;
      setTimeout(() => {
        this.#gathering = false;
        this.#flush();
      }, GATHER_MILLIS);
    });
  }

  #flush() {
    while (this.#waiting.length > 0 && this.#inFlight < MAX_IN_FLIGHT) {
      void this.#ask(this.#waiting.splice(0, MAX_ANSWERS));
    }
  }

  /** @param {FollowUp[]} batch */
  async #ask(batch) {
    this.#inFlight++;
    try {
      const body = batch.map(({ ticket }) => ticket).join('\n');
      const init = { method: 'POST', headers: { 'Content-Type': 'text/plain' }, body };
      const bytes = await download(this.#fetch, `${this.#base}proofs`, init, { maxBytes: MAX_PROOFS_BYTES });
      const answers = await parseProofs(bytes, batch.length);
      batch.forEach(({ resolve }, i) => resolve(answers[i]));
    } catch (error) {
      for (const { reject } of batch) reject(error);
    } finally {
      this.#inFlight--;
      this.#flush();
    }
  }
}
