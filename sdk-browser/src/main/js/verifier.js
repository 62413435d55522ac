import { Appraiser } from './appraiser.js';
import { concat, randomBytes, toBase64Url } from './bytes.js';
import { checkInclusion, checkIssuer, checkRequest, entriesFor, readClaim } from './claim.js';
import { Clock } from './clock.js';
import { Endpoints } from './endpoints.js';
import { fail, hasCause } from './errors.js';
import { writeEvidence } from './evidence.js';
import { toExchange } from './exchange.js';
import { FetchedPolicy } from './fetched-policy.js';
import { Lru } from './lru.js';
import { Policy } from './policy.js';
import { parseProofHeaders } from './proof-headers.js';
import { parseQuote } from './quote.js';
import { includes } from './tree.js';
import { verdictOf } from './verdict.js';

/** @import { Appraisal } from './appraiser.js' */
/** @import { Claim } from './claim.js' */
/** @import { Epoch } from './epoch.js' */
/** @import { Exchange, ReceivedResponse, SentRequest } from './exchange.js' */
/** @import { Fetch } from './http.js' */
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

/** @typedef {{claim: Claim, receivedAt: number, epoch?: Epoch, verdict?: Verdict}} Begun */

/** Judges responses from any HTTP client. Calls may overlap. Keep one for long, since it caches logs. */
export class Verifier {
  #policy;
  /** @type {Policy | undefined} */
  #lastPolicy;
  #fetch;
  #clock;
  #appraiser = new Appraiser();
  /** @type {Lru<Endpoints>} */
  #endpoints = new Lru(64);
  /** @type {Lru<Epoch>} good epochs by id, for responses that leave theirs out */
  #epochs = new Lru(1024);
  /** @type {Lru<Lru<string>>} by origin and node, the id of the epoch that was last found good */
  #latest = new Lru(64);

  /** @param {VerifierSettings} settings */
  constructor({ policy, fetch = globalThis.fetch, clock = Date.now, ...unknown }) {
    const [misspelled] = Object.keys(unknown);
    if (misspelled) throw new TypeError(`unknown setting "${misspelled}"`);
    if (!(policy instanceof Policy || policy instanceof FetchedPolicy)) {
      throw new TypeError('policy must be a Policy or a FetchedPolicy');
    }
    if (!globalThis.crypto?.subtle) throw new TypeError('WebCrypto is missing: the page must be on HTTPS or localhost');
    this.#policy = policy;
    this.#fetch = fetch;
    this.#clock = new Clock(clock);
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
    const { href, origin } = new URL(url, globalThis.location?.href);
    const nonce = toBase64Url(randomBytes(16));
    const have = fresh ? '' : this.#latest.get(origin)?.values().join(',');
    const headers = { 'Sporf-Nonce': nonce, ...(have && { 'Sporf-Have': have }), ...(range && { Range: range }) };
    return { method, url: href, nonce, range, headers };
  }

  /**
   * Rejects if no answer from this URL could pass: the policy is bad, or does not list the origin.
   *
   * @internal
   * @param {string} url
   */
  async checkListed(url) {
    await this.#judge(undefined, async (policy) => policy.webEntries(new URL(url).origin));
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
    const receivedAt = response.receivedAt ?? this.#clock.local();
    if (!Number.isFinite(receivedAt)) throw new TypeError('receivedAt must be milliseconds since 1970');
    const exchange = toExchange(request, response);
    const begun = await this.#judge(exchange, (policy) => this.#begin(policy, exchange, receivedAt, request.range));

    /** @type {Promise<{verdict: Verdict, evidence: () => string}> | undefined} */
    let attempt;
    const finish = () =>
      (attempt ??= this.#finish(begun).catch((error) => {
        if (hasCause(error, 'proof unavailable')) attempt = undefined;
        throw error;
      }));
    return {
      verdict: begun.verdict,
      form: begun.claim.proof.form,
      attest: async () => (await finish()).verdict,
      evidence: async () => (await finish()).evidence(),
    };
  }

  /**
   * Steps 2 to 12.
   *
   * @param {Policy} policy
   * @param {Exchange} exchange
   * @param {number} receivedAt
   * @param {SentRequest['range']} range
   * @returns {Promise<Begun>}
   */
  async #begin(policy, exchange, receivedAt, range) {
    policy.webEntries(exchange.origin);
    const proof = await parseProofHeaders(exchange);
    entriesFor(policy, exchange, proof);
    const claim = await readClaim(exchange, proof);
    if (claim.parameters) this.#clock.checkAge(policy, claim.parameters.created, receivedAt, 'the response');
    checkRequest(claim);
    // No proof covers the request's fields, so anyone on the path can add a Range.
    if (exchange.status === 206 && !range) {
      fail('wrong request', 'the response is a slice (206), and the request asked for no range');
    }
    if (proof.form !== 'signed') return { claim, receivedAt };

    const epoch = typeof proof.epoch === 'string' ? this.#epochs.get(proof.epoch) : proof.epoch;
    if (!epoch) fail('stale', 'the response relies on an epoch that this client does not hold');
    checkIssuer(epoch, proof.ticket);
    const key = claim.parameters?.key;
    if (!(key && epoch.trees.keys && (await includes(epoch.trees.keys, concat('sporf/key\0', key), proof.key)))) {
      fail('bad signature', 'the quote does not cover the signing key');
    }
    const appraisal = await this.#appraise(policy, claim, epoch, receivedAt);
    return { claim, receivedAt, epoch, verdict: verdictOf('SIGNED', exchange, epoch, appraisal) };
  }

  /**
   * Steps 13 to 16.
   *
   * @param {Begun} begun
   */
  async #finish({ claim, receivedAt, epoch: first, verdict: signed }) {
    const { exchange, proof } = claim;
    const answer = await this.#endpointsAt(exchange.origin + proof.endpoint).proof(proof.ticketText);
    await checkInclusion(claim, answer);
    if (first && parseQuote(first).startUp !== parseQuote(answer.epoch).startUp) {
      fail('bad signature', 'the TPM was reset between the two quotes');
    }
    const appraisal = await this.#judge(exchange, (policy) => this.#appraise(policy, claim, answer.epoch, receivedAt));
    const attester = signed?.attester === 'software' ? signed.attester : appraisal.attester;
    return {
      verdict: verdictOf('ATTESTED', exchange, answer.epoch, { ...appraisal, attester }),
      evidence: () => writeEvidence(exchange, answer, appraisal),
    };
  }

  /**
   * Steps 12 and 16.
   *
   * @param {Policy} policy
   * @param {Claim} claim
   * @param {Epoch} epoch
   * @param {number} receivedAt
   * @returns {Promise<Appraisal>}
   */
  async #appraise(policy, { exchange, proof }, epoch, receivedAt) {
    const { origin } = exchange;
    const entries = entriesFor(policy, exchange, proof);
    this.#clock.checkEpoch(policy, epoch, receivedAt);
    const { restsOnSoftware } = this.#clock;
    const source = this.#endpointsAt(origin + proof.endpoint);
    const appraisal = await this.#appraiser.appraise(epoch, entries, { policy, source, now: this.#clock.now() });

    const id = toBase64Url(epoch.id);
    this.#epochs.set(id, epoch);
    (this.#latest.get(origin) ?? this.#latest.set(origin, new Lru(4))).set(epoch.node, id);
    return restsOnSoftware ? { ...appraisal, attester: 'software' } : appraisal;
  }

  /**
   * A correction that no longer holds can make a policy or a certificate seem expired. Nothing would then get as far as
   * "stale", so the clock is corrected again from here.
   *
   * @template T
   * @param {Exchange | undefined} exchange undefined before a request is sent
   * @param {(policy: Policy) => Promise<T>} checks
   */
  async #judge(exchange, checks) {
    const { offset } = this.#clock;
    try {
      return await this.#underPolicy(exchange, checks);
    } catch (error) {
      const source = this.#clock.advancedBy;
      if (!source || !this.#lastPolicy || !hasCause(error, 'bad policy', 'unknown server')) throw error;
      await this.#correctClock(this.#lastPolicy, source);
      if (this.#clock.offset >= offset) throw error;
      return this.#underPolicy(exchange, checks);
    }
  }

  /**
   * Runs checks after step 1, and again if their failure leads to a corrected clock or a newer policy.
   *
   * @template T
   * @param {Exchange | undefined} exchange undefined before a request is sent
   * @param {(policy: Policy) => Promise<T>} checks
   */
  async #underPolicy(exchange, checks) {
    let policy = await this.#currentPolicy(false);
    for (let secondChances = 2; ; secondChances--) {
      const before = { policy, offset: this.#clock.offset };
      try {
        policy.checkExpiry(this.#clock.now());
        return await checks(policy);
      } catch (error) {
        if (secondChances === 0) throw error;
        if (exchange && hasCause(error, 'stale')) {
          // The endpoint has passed step 5.
          const { endpoint } = await parseProofHeaders(exchange);
          await this.#correctClock(policy, this.#endpointsAt(exchange.origin + endpoint));
        }
        if (hasCause(error, 'unknown server', 'unapproved software')) policy = await this.#currentPolicy(true);
        if (policy === before.policy && this.#clock.offset === before.offset) throw error;
      }
    }
  }

  /**
   * @param {Policy} policy
   * @param {Endpoints} source
   */
  async #correctClock(policy, source) {
    const entries = policy.timeEntries();
    if (entries.length === 0) return;
    await this.#clock.correct(policy, source, (epoch, now) =>
      this.#appraiser.appraise(epoch, entries, { policy, source, now }),
    );
  }

  /** @param {boolean} suspect */
  async #currentPolicy(suspect) {
    const source = this.#policy;
    return (this.#lastPolicy = source instanceof Policy ? source : await source.current(this.#clock.now(), suspect));
  }

  /** @param {string} base */
  #endpointsAt(base) {
    return this.#endpoints.get(base) ?? this.#endpoints.set(base, new Endpoints(base, this.#fetch));
  }
}
