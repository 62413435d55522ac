import { writeEvidence } from './check/evidence-file.js';
import { toExchange } from './check/exchange.js';
import { FetchedPolicy } from './live/fetched-policy.js';
import { LiveVerifier } from './live/live-verifier.js';
import { Policy } from './policy.js';
import { verdictOf } from './verdict.js';

/** @import { ReceivedResponse, SentRequest } from './check/exchange.js' */
/** @import { Fetch } from './live/http.js' */
/** @import { Verdict } from './verdict.js' */

/**
 * @typedef {object} VerifierSettings
 * @property {Policy | FetchedPolicy} policy
 * @property {Fetch} [fetch]
 * @property {() => number} [clock] milliseconds since 1970
 */

/**
 * One response's verification.
 *
 * @template [V=Verdict]
 * @typedef {object} Check
 * @property {V} verdict what was known when the check was returned
 * @property {'signed' | 'follow-up' | 'static'} form
 * @property {() => Promise<Verdict>} attest asks for the follow-up once, and again only after "proof unavailable"
 * @property {() => Promise<string>} evidence the evidence file, once attested
 */

/** Judges responses from any HTTP client. Calls may overlap. Keep one for long, since it caches logs. */
export class Verifier {
  #live;
  #clock;

  /** @param {VerifierSettings} settings */
  constructor({ policy, fetch = globalThis.fetch, clock = Date.now, ...unknown }) {
    const [misspelled] = Object.keys(unknown);
    if (misspelled) throw new TypeError(`unknown setting "${misspelled}"`);
    if (!(policy instanceof Policy || policy instanceof FetchedPolicy)) {
      throw new TypeError('policy must be a Policy or a FetchedPolicy');
    }
    if (!globalThis.crypto?.subtle) throw new TypeError('WebCrypto is missing: the page must be on HTTPS or localhost');
    this.#live = new LiveVerifier(policy, fetch, clock);
    this.#clock = clock;
  }

  /**
   * Gives the headers to send with one request, and the request to pass to `verify`.
   *
   * @param {string} method
   * @param {string | URL} url
   * @param {{fresh?: boolean, range?: string | null}} [options] `fresh` leaves out Sporf-Have, for a repeat. `range` is
   *   sent as Range, which no proof covers, so compare the response's Content-Range with it
   * @returns {Required<SentRequest> & {headers: Record<string, string>}}
   */
  prepare(method, url, { fresh = false, range = null } = {}) {
    return this.#live.prepare(method, new URL(url, globalThis.location?.href), fresh, range);
  }

  /**
   * Rejects if no answer from this URL could pass: the policy is bad, or does not list the origin.
   *
   * @internal
   * @param {string} url
   */
  async admit(url) {
    await this.#live.admit(new URL(url).origin);
  }

  /**
   * Resolves when the response may be used: it is SIGNED or, if it has no signature, ATTESTED.
   *
   * @param {SentRequest} request
   * @param {ReceivedResponse} response whose body must not change while the check is in use
   * @returns {Promise<Check>}
   */
  async verify(request, response) {
    const check = await this.begin(request, response);
    return { ...check, verdict: check.verdict ?? (await check.attest()) };
  }

  /**
   * Does the checks that need no follow-up. A response with no `verdict` is not verified until `attest()` succeeds.
   *
   * @param {SentRequest} request
   * @param {ReceivedResponse} response
   * @returns {Promise<Check<Verdict | undefined>>}
   */
  async begin(request, response) {
    const receivedAt = response.receivedAt ?? this.#clock();
    if (!Number.isFinite(receivedAt)) throw new TypeError('receivedAt must be milliseconds since 1970');
    const exchange = toExchange(request, response);
    const proof = await this.#live.screen(exchange);
    const { signed, attested } = await this.#live.check(proof, receivedAt);
    /** @type {Verdict | undefined} */
    let attestedVerdict;
    return {
      verdict: signed && verdictOf('SIGNED', exchange, signed),
      form: proof.form,
      attest: () => attested().then(({ good }) => (attestedVerdict ??= verdictOf('ATTESTED', exchange, good))),
      evidence: () => attested().then(({ answer, good }) => writeEvidence(exchange, answer, good)),
    };
  }
}
