import { toBase64Url } from './bytes.js';
import { fail, hasCause } from './errors.js';
import { download } from './http.js';
import { MAX_LOG_BYTES } from './log.js';
import { MAX_ANSWERS, MAX_PROOFS_BYTES, parseProofs, proved } from './proofs.js';
import { MAX_DOCUMENT_BYTES } from './signed-document.js';

/** @import { Bytes } from './bytes.js' */
/** @import { Fetch } from './http.js' */
/** @import { Answer } from './proofs.js' */

/**
 * @typedef {object} FollowUp
 * @property {string} ticket
 * @property {string} run that made the response; empty for a static file
 * @property {number} sequence of the epoch that it is said to wait for, or 0
 * @property {(answer: Answer) => void} resolve
 * @property {(error: unknown) => void} reject
 */

/** How long a ticket waits for others to share its request. Short beside any TPM's quote. */
const GATHER_MILLIS = 10;
/** A request waits for the next quote, and a browser has only six connections to an HTTP/1.1 server. */
const MAX_IN_FLIGHT = 4;
/** A request waits for its slowest ticket, so it holds those of one run, and a dead node must leave room for others. */
const MAX_IN_FLIGHT_PER_RUN = 2;
const MAX_WAITING = 16_384;
const SEQUENCE_HINT = /^(?:[^.]*\.){3}([0-9]{1,15})-/;
/** Only so many of a run's newest epochs can lack their quotes. */
const UNQUOTED_EPOCHS = 2;
const MAX_RETRIES = 8;
/** A pause is random, since two askers with the same one can each meet the same node of a round robin every time. */
const MAX_PAUSE_MILLIS = 200;
/** No retry starts later than this, so a server that waited its 20 s for a quote is not asked again. */
const RETRY_WINDOW_MILLIS = 10_000;

/** The endpoints of one server, whose address comes from the policy alone. */
export class Endpoints {
  #base;
  #fetch;
  /** @type {FollowUp[]} */
  #waiting = [];
  #gathering = false;
  /** @type {string[]} the run of each request */
  #inFlight = [];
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
    return this.#get(`log/${name}?from=${from}`, MAX_LOG_BYTES);
  }

  /** @param {string} node */
  certificate(node) {
    const fetching =
      this.#certificates.get(node) ??
      this.#get(`certificate/${node}`, MAX_DOCUMENT_BYTES)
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

  /** @param {string} ticket */
  proof(ticket) {
    return patiently(async () => proved(await this.#enqueue(ticket)));
  }

  /**
   * @param {string} path
   * @param {number} maxBytes
   */
  #get(path, maxBytes) {
    return patiently(() => download(this.#fetch, this.#base + path, {}, { maxBytes }));
  }

  /**
   * @param {string} ticket
   * @returns {Promise<Answer>}
   */
  #enqueue(ticket) {
    return new Promise((resolve, reject) => {
      if (this.#waiting.length >= MAX_WAITING) fail('proof unavailable', `${MAX_WAITING} follow-ups are waiting`);
      const run = ticket.split('.').slice(0, -2).join('.');
      const sequence = Number(SEQUENCE_HINT.exec(ticket)?.[1] ?? 0);
      this.#waiting.push({ ticket, run, sequence, resolve, reject });
      if (this.#gathering) return;
      this.#gathering = true;
      setTimeout(() => {
        this.#gathering = false;
        this.#flush((followUps) => followUps);
      }, GATHER_MILLIS);
    });
  }

  /**
   * Static files leave with the responses of a run, if any can leave, so that a page takes one request.
   *
   * @param {(followUps: FollowUp[]) => FollowUp[]} choose at least one of those that could share a request
   */
  #flush(choose) {
    while (this.#inFlight.length < MAX_IN_FLIGHT) {
      const free = this.#waiting.filter(
        ({ run }) => this.#inFlight.filter((busy) => busy === run).length < MAX_IN_FLIGHT_PER_RUN,
      );
      if (free.length === 0) return;
      const chosen = free.find(({ run }) => run)?.run ?? '';
      const batch = new Set(choose(this.#waiting.filter(({ run }) => !run || run === chosen)).slice(0, MAX_ANSWERS));
      this.#waiting = this.#waiting.filter((followUp) => !batch.has(followUp));
      void this.#ask(chosen, [...batch]);
    }
  }

  /**
   * @param {string} run
   * @param {FollowUp[]} batch
   */
  async #ask(run, batch) {
    this.#inFlight.push(run);
    try {
      const body = batch.map(({ ticket }) => ticket).join('\n');
      const init = { method: 'POST', headers: { 'Content-Type': 'text/plain' }, body };
      const bytes = await download(this.#fetch, `${this.#base}proofs`, init, { maxBytes: MAX_PROOFS_BYTES });
      const answers = await parseProofs(bytes, batch.length);
      batch.forEach(({ resolve }, i) => resolve(answers[i]));
    } catch (error) {
      for (const { reject } of batch) reject(error);
    } finally {
      this.#inFlight.splice(this.#inFlight.indexOf(run), 1);
      this.#flush(soonest);
    }
  }
}

/**
 * Tickets that queued behind a request can span quotes, and the older must not wait for the newer. Those that are
 * certainly quoted leave together, which lets a slow connection catch up.
 *
 * @param {FollowUp[]} followUps of one run, and static files
 */
function soonest(followUps) {
  const sequences = followUps.map(({ sequence }) => sequence).filter((sequence) => sequence > 0);
  const last = Math.max(sequences[0] ?? 0, Math.max(0, ...sequences) - UNQUOTED_EPOCHS);
  return followUps.filter(({ sequence }) => sequence <= last);
}

/**
 * Asks again after a 503: in a farm, the next request may reach a node that has the answer.
 *
 * @template T
 * @param {() => Promise<T>} ask
 */
async function patiently(ask) {
  const start = performance.now();
  for (let retries = 0; ; retries++) {
    try {
      return await ask();
    } catch (error) {
      const isBusy = hasCause(error, 'proof unavailable') && error.status === 503;
      if (!isBusy || retries === MAX_RETRIES || performance.now() - start > RETRY_WINDOW_MILLIS) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, Math.random() * MAX_PAUSE_MILLIS));
  }
}
