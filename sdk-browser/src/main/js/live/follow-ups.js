import { fail } from '../errors.js';
import { MAX_ANSWERS, MAX_PROOFS_BYTES, parseProofs, proved } from '../proofs.js';
import { download } from './http.js';
import { patiently } from './retries.js';

/** @import { Fetch } from './http.js' */
/** @import { Answer } from '../proofs.js' */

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

/** Asks one server for follow-up proofs, with as few requests as it can. */
export class FollowUps {
  #base;
  #fetch;
  /** @type {FollowUp[]} */
  #waiting = [];
  #gathering = false;
  /** @type {string[]} the run of each request */
  #inFlight = [];

  /**
   * @param {string} base the origin and the policy's `endpoint`
   * @param {Fetch} fetch
   */
  constructor(base, fetch) {
    this.#base = base;
    this.#fetch = fetch;
  }

  /** @param {string} ticket */
  proof(ticket) {
    return patiently(async () => proved(await this.#enqueue(ticket)));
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
