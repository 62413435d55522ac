import { MIB } from './bytes.js';
import { VerificationError } from './errors.js';
import { Call } from './live/call.js';
import { unlessAborted } from './live/http.js';
import { outgoingBody } from './live/outgoing-body.js';
import { failedVerdict } from './verdict.js';
import { Verifier } from './verifier.js';

/** @import { CallSettings, Outcome } from './live/call.js' */
/** @import { FailedVerdict, Verdict } from './verdict.js' */
/** @import { Check, VerifierSettings } from './verifier.js' */

/**
 * @template {boolean} [ReportOnly=false]
 * @typedef {VerifierSettings & {reportOnly?: ReportOnly, timeoutMillis?: number, maxBodyBytes?: number}} ClientSettings
 */

/** @typedef {RequestInit & {level?: Verdict['level']}} FetchOptions */

/**
 * Its `headers` have only the lines that the proof covers, and `unverifiedHeaders` all that arrived.
 *
 * @template [V=Verdict]
 * @typedef {Response & {verdict: V, attested: Promise<V>, attest(): Promise<V>, evidence: Check['evidence'],
 *   unverifiedHeaders: Headers}} VerifiedResponse
 */

const BODILESS_STATUSES = [204, 205, 304];

/**
 * A `fetch` that gives only verified responses. Calls may overlap. Keep one for long, since it caches logs.
 *
 * @template {boolean} [ReportOnly=false]
 */
export class Client {
  /** @type {CallSettings} */
  #settings;

  /** @param {ClientSettings<ReportOnly>} settings */
  constructor({ reportOnly, timeoutMillis = 60_000, maxBodyBytes = 64 * MIB, ...settings }) {
    if (reportOnly !== undefined && typeof reportOnly !== 'boolean')
      throw new TypeError('reportOnly must be a boolean');
    for (const [name, value] of Object.entries({ timeoutMillis, maxBodyBytes })) {
      if (!(Number.isInteger(value) && value > 0 && value < 2 ** 31)) {
        throw new RangeError(`${name} must be a whole number from 1 to 2^31 - 1`);
      }
    }
    const verifier = new Verifier(settings);
    const { fetch, clock = Date.now } = settings;
    this.#settings = { verifier, fetch, clock, reportOnly: reportOnly === true, timeoutMillis, maxBodyBytes };
    this.fetch = this.fetch.bind(this);
  }

  /**
   * Bound to its client, so that it can stand wherever `fetch` does.
   *
   * @param {string | URL | Request} input
   * @param {FetchOptions | null} [options]
   * @returns {Promise<VerifiedResponse<ReportOnly extends false ? Verdict : Verdict | FailedVerdict>>}
   */
  async fetch(input, options) {
    // Not copied, since its members may be inherited, as those of a Request are.
    const init = options ?? {};
    const { level = 'SIGNED' } = init;
    if (level !== 'SIGNED' && level !== 'ATTESTED') throw new TypeError("level must be 'SIGNED' or 'ATTESTED'");
    const template = new Request(input, init);
    const { signal, url } = template;
    const { verifier, reportOnly } = this.#settings;
    if (!reportOnly) await unlessAborted(signal, () => verifier.admit(url));
    const outgoing = await unlessAborted(signal, () =>
      outgoingBody(init instanceof Request ? undefined : init.body, template),
    );
    const outcome = await new Call(this.#settings, template, init, level).run({ template, ...outgoing });
    signal.throwIfAborted();
    if (outcome.error && !reportOnly) throw outcome.error;
    return /** @type {VerifiedResponse<any>} */ (this.#deliver(outcome));
  }

  /**
   * @param {Outcome} outcome
   * @returns {VerifiedResponse<Verdict | FailedVerdict>}
   */
  #deliver(outcome) {
    const { request, response } = outcome.received;
    const url = response.url || request.url;
    const report = (/** @type {unknown} */ error) =>
      this.#settings.reportOnly && error instanceof VerificationError
        ? failedVerdict(url, error)
        : Promise.reject(error);
    const refuse = () => Promise.reject(outcome.error);
    const check = outcome.error
      ? { verdict: failedVerdict(url, outcome.error), attest: refuse, evidence: refuse }
      : outcome.check;
    const attest = () => check.attest().catch(report);
    const attested = attest();
    attested.catch(() => undefined); // A caller may be content with SIGNED.

    const { status, headers } = outcome.error ? response : outcome.answer;
    const { body } = outcome.error ? outcome.received : outcome.answer;
    // No proof covers a reason phrase.
    const init = { status, headers, statusText: outcome.error ? response.statusText : '' };
    // An opaque response, which only report-only mode delivers, cannot be rebuilt.
    const copy = status === 0 ? response : new Response(BODILESS_STATUSES.includes(status) ? null : body, init);
    const redirected = outcome.redirected || response.redirected;
    Object.defineProperties(copy, { url: { value: url }, redirected: { value: redirected } });
    const { verdict, evidence } = check;
    return Object.assign(copy, { verdict, attested, attest, evidence, unverifiedHeaders: response.headers });
  }
}
