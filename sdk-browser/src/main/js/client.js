import { EMPTY, MIB } from './bytes.js';
import { VerificationError, fail, hasCause } from './errors.js';
import { isRedirect } from './check/exchange.js';
import { discard, readBody, unlessAborted, withDeadline } from './live/http.js';
import { failedVerdict } from './verdict.js';
import { Verifier } from './verifier.js';

/** @import { Bytes } from './bytes.js' */
/** @import { SentRequest } from './check/exchange.js' */
/** @import { FailedVerdict, Verdict } from './verdict.js' */
/** @import { Check, VerifierSettings } from './verifier.js' */

/**
 * @template {boolean} [ReportOnly=false]
 * @typedef {VerifierSettings & {reportOnly?: ReportOnly, timeoutMillis?: number, maxBodyBytes?: number}} ClientSettings
 */

/** @typedef {RequestInit & {level?: Verdict['level']}} FetchOptions */

/**
 * @template [V=Verdict]
 * @typedef {Response & {verdict: V, attested: Promise<V>, attest(): Promise<V>, evidence(): Promise<string>}}
 *   VerifiedResponse
 */

/** @typedef {{request: SentRequest, response: Response, body: Bytes, receivedAt: number}} Received */
/** @typedef {{check: Check, error?: undefined} | {error: VerificationError, repeatable: boolean}} Outcome */

const BODILESS_STATUSES = [204, 205, 304];

/**
 * A `fetch` that gives only verified responses. Calls may overlap. Keep one for long, since it caches logs.
 *
 * @template {boolean} [ReportOnly=false]
 */
export class Client {
  #verifier;
  #fetch;
  #clock;
  #reportOnly;
  #timeoutMillis;
  #maxBodyBytes;

  /** @param {ClientSettings<ReportOnly>} settings */
  constructor({ reportOnly, timeoutMillis = 60_000, maxBodyBytes = 64 * MIB, ...settings }) {
    if (reportOnly !== undefined && typeof reportOnly !== 'boolean')
      throw new TypeError('reportOnly must be a boolean');
    for (const [name, value] of Object.entries({ timeoutMillis, maxBodyBytes })) {
      if (!(Number.isInteger(value) && value > 0 && value < 2 ** 31)) {
        throw new RangeError(`${name} must be a whole number from 1 to 2^31 - 1`);
      }
    }
    this.#verifier = new Verifier(settings);
    this.#fetch = settings.fetch ?? globalThis.fetch;
    this.#clock = settings.clock ?? Date.now;
    this.#reportOnly = reportOnly === true;
    this.#timeoutMillis = timeoutMillis;
    this.#maxBodyBytes = maxBodyBytes;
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
    // A Request follows redirects by default, so only plain options can show that the caller chose to.
    const follow = init.redirect === 'follow' && !(init instanceof Request);
    const { signal } = template;
    if (!this.#reportOnly) await unlessAborted(signal, () => this.#verifier.admit(template.url));
    const attempt = async (/** @type {boolean} */ fresh) => {
      const received = await this.#receive(template, follow, fresh);
      return { received, outcome: await unlessAborted(signal, () => this.#judge(received, follow, level)) };
    };

    let { received, outcome } = await attempt(false);
    if (outcome.error && outcome.repeatable && template.method === 'GET') ({ received, outcome } = await attempt(true));
    signal.throwIfAborted();
    if (outcome.error && !this.#reportOnly) throw outcome.error;
    return /** @type {VerifiedResponse<any>} */ (this.#deliver(received, outcome));
  }

  /**
   * @param {Request} template
   * @param {boolean} follow
   * @param {boolean} fresh
   * @returns {Promise<Received>}
   */
  #receive(template, follow, fresh) {
    const range = template.headers.get('Range');
    const request = this.#verifier.prepare(template.method, template.url, { fresh, range });
    const headers = new Headers(template.headers);
    for (const [name, value] of Object.entries(request.headers)) headers.set(name, value);
    const fetch = this.#fetch;

    return withDeadline(this.#timeoutMillis, template.signal, async (signal) => {
      const { referrer, referrerPolicy } = template;
      const cache = fresh && template.cache !== 'no-store' ? 'reload' : template.cache;
      const redirect = follow || this.#reportOnly ? template.redirect : 'manual';
      const sent = new Request(template, { headers, referrer, referrerPolicy, cache, redirect });
      const response = await fetch(sent, { signal, referrer, referrerPolicy }).catch(explainNetworkError);
      const receivedAt = this.#clock();
      if (!this.#reportOnly && !response.headers.has('Sporf-Proof')) {
        discard(response); // It will be refused, and might be an endless stream.
        return { request, response, body: EMPTY, receivedAt };
      }
      const body = await readBody(response, this.#maxBodyBytes, 'the body').catch(explainNetworkError);
      return { request, response, body, receivedAt };
    });
  }

  /**
   * @param {Received} received
   * @param {boolean} follow
   * @param {Verdict['level']} level
   * @returns {Promise<Outcome>}
   */
  async #judge({ request, response, body, receivedAt }, follow, level) {
    const { status, headers, redirected, type } = response;
    /** @type {Check['form'] | undefined} */
    let form;
    const verify = async (/** @type {string} */ method) => {
      const url = redirected ? response.url : request.url;
      const check = await this.#verifier.begin({ ...request, method, url }, { status, headers, body, receivedAt });
      form = check.form;
      return { ...check, verdict: (level === 'SIGNED' && check.verdict) || (await check.attest()) };
    };
    try {
      if (!follow && (redirected || type === 'opaqueredirect' || (isRedirect(status) && headers.has('Location')))) {
        const detail = `${request.url} redirects, and a page cannot verify that; redirect: 'follow' accepts it unverified`;
        fail('no proof', detail, { status });
      }
      if (!redirected || ['GET', 'HEAD'].includes(request.method)) return { check: await verify(request.method) };
      // A page is not told whether the redirect turned its request into a GET. The proof tells.
      const orOwnMethod = (/** @type {unknown} */ error) =>
        hasCause(error, 'bad signature', 'body changed') ? verify(request.method) : Promise.reject(error);
      return { check: await verify('GET').catch(orOwnMethod) };
    } catch (error) {
      if (!(error instanceof VerificationError)) throw error;
      const isReplacedFile = form === 'static' && error.cause === 'proof unavailable' && error.status === 404;
      return { error, repeatable: isReplacedFile || hasCause(error, 'stale', 'wrong request') };
    }
  }

  /**
   * @param {Received} received
   * @param {Outcome} outcome
   * @returns {VerifiedResponse<Verdict | FailedVerdict>}
   */
  #deliver({ request, response, body }, outcome) {
    const { status, statusText, headers, redirected } = response;
    const url = response.url || request.url;
    const report = (/** @type {unknown} */ error) =>
      this.#reportOnly && error instanceof VerificationError ? failedVerdict(url, error) : Promise.reject(error);
    const refuse = () => Promise.reject(outcome.error);
    const check = outcome.error
      ? { verdict: failedVerdict(url, outcome.error), attest: refuse, evidence: refuse }
      : outcome.check;
    const attest = () => check.attest().catch(report);
    const attested = attest();
    attested.catch(() => undefined); // A caller may be content with SIGNED.

    // An opaque response, which only report-only mode delivers, cannot be rebuilt.
    const init = { status, statusText, headers };
    const copy = status === 0 ? response : new Response(BODILESS_STATUSES.includes(status) ? null : body, init);
    Object.defineProperties(copy, { url: { value: url }, redirected: { value: redirected } });
    return Object.assign(copy, { verdict: check.verdict, attested, attest, evidence: check.evidence });
  }
}

/**
 * Chromium checks Unencoded-Digest itself, and tells the page no more than that the request failed.
 *
 * @param {unknown} error
 * @returns {never}
 */
function explainNetworkError(error) {
  if (!(error instanceof TypeError && 'userAgentData' in (globalThis.navigator ?? {}))) throw error;
  const hint =
    'If the network is up, the body may have been changed on its way: this browser checks Unencoded-Digest itself, ' +
    'and only its console says so. A refused redirect that has a body fails in the same way';
  throw new TypeError(`${error.message}. ${hint}`, { cause: error });
}
