import { MIB } from './bytes.js';
import { VerificationError } from './errors.js';
import { Call } from './live/call.js';
import { discard, unlessAborted } from './live/http.js';
import { outgoingBody, withFixedBytes } from './live/outgoing-body.js';
import { StreamBody } from './live/stream-body.js';
import { failedVerdict } from './verdict.js';
import { Verifier } from './verifier.js';

/** @import { CallSettings, Outcome } from './live/call.js' */
/** @import { FailedVerdict, Verdict } from './verdict.js' */
/** @import { Check, VerifierSettings } from './verifier.js' */

/**
 * @template {boolean} [ReportOnly=false]
 * @typedef {VerifierSettings & {reportOnly?: ReportOnly, maxBodyBytes?: number}} ClientSettings
 */

/** @typedef {RequestInit & {level?: Verdict['level']}} FetchOptions */

/**
 * Its `headers` have only the lines that the proof covers, and `unverifiedHeaders` all that arrived.
 *
 * @template [V=Verdict]
 * @typedef {Response & {verdict: V, attested: Promise<V>, attest(): Promise<V>, evidence: Check['evidence'],
 *   unverifiedHeaders: Headers}} VerifiedResponse
 */

/** @typedef {FetchOptions & {keepEvidence?: boolean}} StreamOptions `keepEvidence` holds up to 64 MiB for `evidence()` */

/**
 * `verdict`, `attest()` and `evidence()` speak of all that has been read so far. `attested` settles once the body has
 * been read to its end. `attestedBytes` counts from the body's start, and may be ahead of the reader.
 *
 * @typedef {VerifiedResponse & {readonly attestedBytes: number}} VerifiedStream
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
    const verifier = new Verifier({ ...settings, timeoutMillis });
    const { fetch, clock = Date.now } = settings;
    this.#settings = { verifier, fetch, clock, reportOnly: reportOnly === true, timeoutMillis, maxBodyBytes };
    this.fetch = this.fetch.bind(this);
  }

  /** @internal */
  get isReportOnly() {
    return this.#settings.reportOnly;
  }

  /**
   * Bound to its client, so that it can stand wherever `fetch` does.
   *
   * @param {string | URL | Request} input
   * @param {FetchOptions | null} [options]
   * @returns {Promise<VerifiedResponse<ReportOnly extends false ? Verdict : Verdict | FailedVerdict>>}
   */
  async fetch(input, options) {
    const { outcome } = await this.#call(input, options ?? {}, false);
    return /** @type {VerifiedResponse<any>} */ (this.#deliver(outcome));
  }

  /**
   * Like `fetch`, but the body of a stream is given chunk by chunk, each once it has reached `level`. A failure errors
   * the body at that point. `timeoutMillis` and `maxBodyBytes` do not bound a stream's body.
   *
   * @param {string | URL | Request} input
   * @param {StreamOptions | null} [options]
   * @returns {Promise<VerifiedStream>}
   */
  async stream(input, options) {
    return (await this.open(input, options ?? {})).response;
  }

  /**
   * @internal
   * @param {string | URL | Request} input
   * @param {StreamOptions} init
   * @returns {Promise<{response: VerifiedStream, body?: StreamBody}>} with no `body` if the answer is not a stream
   */
  async open(input, init) {
    if (this.isReportOnly) throw new TypeError('a client with reportOnly cannot stream');
    const { outcome, template, level } = await this.#call(input, init, true);
    if (outcome.error || !('open' in outcome.check)) {
      const whole = /** @type {VerifiedResponse} */ (this.#deliver(outcome));
      let attestedBytes = 0;
      const size = outcome.error ? 0 : outcome.answer.body.length;
      const note = (/** @type {Verdict} */ verdict) => ((attestedBytes = size), verdict);
      const { attest } = whole;
      if (whole.verdict.level === 'ATTESTED') note(whole.verdict);
      whole.attested.then(note, () => undefined);
      whole.attest = () => attest().then(note);
      return { response: withGetters(whole, { attestedBytes: () => attestedBytes }) };
    }

    const { received, check, answer } = outcome;
    const body = new StreamBody(check, received.response, template, {
      level,
      keepEvidence: init.keepEvidence === true,
      abort: received.abort,
    });
    const copy = Object.assign(rebuild(outcome, body.readable(), answer), {
      attested: body.attested,
      attest: () => body.attest(),
      evidence: body.evidence.bind(body),
      isStream: true,
    });
    return {
      response: withGetters(copy, { verdict: () => body.verdict, attestedBytes: () => body.attestedBytes }),
      body,
    };
  }

  /**
   * @param {string | URL | Request} input
   * @param {FetchOptions} options not copied, since its members may be inherited, as those of a Request are
   * @param {boolean} takesStream
   */
  async #call(input, options, takesStream) {
    const init = withFixedBytes(options);
    const { level = 'SIGNED' } = init;
    if (level !== 'SIGNED' && level !== 'ATTESTED') throw new TypeError("level must be 'SIGNED' or 'ATTESTED'");
    const template = new Request(input, init);
    const { signal, url } = template;
    const { verifier, reportOnly } = this.#settings;
    if (!reportOnly) await unlessAborted(signal, () => verifier.admit(url));
    const outgoing = await unlessAborted(signal, () =>
      outgoingBody(init instanceof Request ? undefined : init.body, template),
    );
    const outcome = await new Call({ ...this.#settings, takesStream }, template, init, level).run({
      template,
      ...outgoing,
    });
    if (signal.aborted) discard(outcome.received.response);
    signal.throwIfAborted();
    if (outcome.error && !reportOnly) throw outcome.error;
    return { outcome, template, level };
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
      : /** @type {Check} */ (outcome.check);
    const attest = () => check.attest().catch(report);
    const attested = attest();
    attested.catch(() => undefined); // A caller may be content with SIGNED.

    const { status, headers } = outcome.error ? response : outcome.answer;
    const { body } = outcome.error ? outcome.received : outcome.answer;
    // No proof covers a reason phrase.
    const copy = rebuild(outcome, body, { status, headers, statusText: outcome.error ? response.statusText : '' });
    const { verdict, evidence } = check;
    return Object.assign(copy, { verdict, attested, attest, evidence });
  }
}

/**
 * @param {Outcome} outcome
 * @param {BodyInit} body
 * @param {{status: number, headers: Headers, statusText?: string}} init
 */
function rebuild({ received: { request, response }, redirected }, body, init) {
  // An opaque response, which only report-only mode delivers, cannot be rebuilt.
  const copy = init.status === 0 ? response : new Response(BODILESS_STATUSES.includes(init.status) ? null : body, init);
  const url = response.url || request.url;
  Object.defineProperties(copy, { url: { value: url }, redirected: { value: redirected || response.redirected } });
  return Object.assign(copy, { unverifiedHeaders: response.headers });
}

/**
 * @template {object} T
 * @template {Record<string, () => unknown>} G
 * @param {T} target
 * @param {G} getters
 */
function withGetters(target, getters) {
  for (const [name, get] of Object.entries(getters)) Object.defineProperty(target, name, { get, enumerable: true });
  return /** @type {T & {[Name in keyof G]: ReturnType<G[Name]>}} */ (target);
}
