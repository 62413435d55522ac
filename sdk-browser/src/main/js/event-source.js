import { toBytes, toLatin1 } from './bytes.js';
import { MAX_BODY_BYTES } from './check/evidence-writer.js';
import { Client } from './client.js';
import { VerificationError, fail, hasCause } from './errors.js';
import { EventParser } from './event-parser.js';
import { discard } from './live/http.js';
import { PIECE_BYTES } from './live/open-stream.js';

/** @import { Piece } from './live/open-stream.js' */
/** @import { Proofs, StreamBody } from './live/stream-body.js' */
/** @import { Verdict } from './verdict.js' */

/**
 * @typedef {object} EventSourceSettings
 * @property {Client} client
 * @property {HeadersInit} [headers]
 * @property {Verdict['level']} [level] that an event must reach before it is dispatched
 * @property {boolean} [withCredentials]
 */

/** @typedef {MessageEvent<string> & Proofs} VerifiedEvent */
/** @typedef {Event & {error: Error | undefined}} SourceErrorEvent with no `error` if the server ended the stream */

const [CONNECTING, OPEN, CLOSED] = [0, 1, 2];
const RETRY_MILLIS = 3000;
/** A longer timer would fire at once. */
const MAX_RETRY_MILLIS = 2 ** 31 - 1;

/**
 * An `EventSource` that dispatches only verified events. It reconnects after an end or an outage. After any other
 * failure, its `error` event finds it closed.
 */
export class VerifiedEventSource extends EventTarget {
  static CONNECTING = CONNECTING;
  static OPEN = OPEN;
  static CLOSED = CLOSED;
  CONNECTING = CONNECTING;
  OPEN = OPEN;
  CLOSED = CLOSED;

  /** @type {((event: Event) => void) | null} */
  onopen = null;
  /** @type {((event: VerifiedEvent) => void) | null} */
  onmessage = null;
  /** @type {((event: SourceErrorEvent) => void) | null} */
  onerror = null;

  #client;
  #request;
  #level;
  #state = CONNECTING;
  #closing = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #retryMillis = RETRY_MILLIS;
  #lastEventId = '';

  /**
   * @param {string | URL} url
   * @param {EventSourceSettings} settings
   */
  constructor(url, { client, headers, level = 'SIGNED', withCredentials = false, ...unknown }) {
    super();
    const [misspelled] = Object.keys(unknown);
    if (misspelled) throw new TypeError(`unknown setting "${misspelled}"`);
    if (!(client instanceof Client) || client.isReportOnly) {
      throw new TypeError('client must be a Client without reportOnly');
    }
    if (level !== 'SIGNED' && level !== 'ATTESTED') throw new TypeError("level must be 'SIGNED' or 'ATTESTED'");
    this.#client = client;
    this.#level = level;
    this.#request = new Request(url, { headers, credentials: withCredentials ? 'include' : 'same-origin' });
    for (const type of /** @type {const} */ (['open', 'message', 'error'])) {
      this.addEventListener(type, (event) => this[`on${type}`]?.(/** @type {any} */ (event)));
    }
    void this.#connect();
  }

  get url() {
    return this.#request.url;
  }

  get withCredentials() {
    return this.#request.credentials === 'include';
  }

  get readyState() {
    return this.#state;
  }

  close() {
    this.#state = CLOSED;
    this.#closing.abort();
    clearTimeout(this.#timer);
  }

  async #connect() {
    const parser = new EventParser(this.#lastEventId);
    let error;
    try {
      await this.#listen(parser);
    } catch (thrown) {
      error = thrown;
    }
    if (this.#state === CLOSED) return;
    this.#lastEventId = parser.lastEventId;
    this.#retryMillis = Math.min(parser.retryMillis ?? this.#retryMillis, MAX_RETRY_MILLIS);
    if (error === undefined || isOutage(error)) {
      this.#state = CONNECTING;
      this.#timer = setTimeout(() => this.#connect(), this.#retryMillis);
    } else {
      this.close();
    }
    this.dispatchEvent(Object.assign(new Event('error'), { error }));
  }

  /** @param {EventParser} parser */
  async #listen(parser) {
    const { url, credentials } = this.#request;
    const headers = new Headers(this.#request.headers);
    if (!headers.has('Accept')) headers.set('Accept', 'text/event-stream');
    if (this.#lastEventId) headers.set('Last-Event-ID', toLatin1(toBytes(this.#lastEventId)));
    const init = { headers, credentials, level: this.#level, signal: this.#closing.signal };
    const { response, body } = await this.#client.open(url, init);
    const type = response.headers.get('Content-Type') ?? 'no type';
    if (response.status !== 200 || !/^text\/event-stream[ \t]*(;|$)/i.test(type)) {
      discard(response);
      body?.cancel();
      throw new NoEvents(response.status, type);
    }
    if (this.#state === CLOSED) return;
    this.#state = OPEN;
    this.dispatchEvent(new Event('open'));
    if (body) return this.#follow(body, parser);
    const { verdict, attest, evidence } = response;
    this.#dispatch(parser, new Uint8Array(await response.arrayBuffer()), () => ({ verdict, attest, evidence }));
    await response.attested;
  }

  /**
   * @param {StreamBody} body
   * @param {EventParser} parser
   */
  async #follow(body, parser) {
    /** @type {Piece[]} the chunks that the next event has so far */
    let run = [];
    let runBytes = 0;
    const next = () => body.next().catch(cutIfStale);
    for (let piece = await next(); piece; piece = await next()) {
      const pieces = run;
      pieces.push(piece);
      runBytes += PIECE_BYTES + piece.frame.bytes.length;
      if (runBytes > MAX_BODY_BYTES) fail('malformed', 'an event takes more than 64 MiB');
      const hasDispatched = this.#dispatch(parser, piece.frame.bytes, () => body.proofsOf(pieces));
      if (!parser.isInEvent) [run, runBytes] = [[], 0];
      else if (hasDispatched) [run, runBytes] = [[piece], piece.frame.bytes.length];
    }
    // A server that ends each stream soon must not get past its quotes that way.
    await body.attested;
  }

  /**
   * @param {EventParser} parser
   * @param {Uint8Array} bytes
   * @param {() => Proofs} proofs
   * @returns whether the bytes completed an event
   */
  #dispatch(parser, bytes, proofs) {
    let hasDispatched = false;
    for (const { type, data, lastEventId } of parser.push(bytes)) {
      if (this.#state === CLOSED) break;
      const event = new MessageEvent(type, { data, lastEventId, origin: new URL(this.url).origin });
      this.dispatchEvent(Object.defineProperties(event, Object.getOwnPropertyDescriptors(proofs())));
      hasDispatched = true;
    }
    return hasDispatched;
  }
}

/** The server's genuine answer was not an event stream. */
class NoEvents extends Error {
  /**
   * @param {number} status
   * @param {string} type
   */
  constructor(status, type) {
    super(`the answer is not an event stream: it has status ${status} and ${type}`);
    this.status = status;
  }
}

/**
 * A page that slept, or a network that stalled, gets honest chunks late. Whoever can delay a stream can cut it too.
 *
 * @param {unknown} error
 * @returns {never}
 */
function cutIfStale(error) {
  if (hasCause(error, 'stale')) fail('cut off', `the stream stalled: ${error.detail}`);
  throw error;
}

/**
 * Whether nothing came, or too little, or only a proxy's word that the server is down.
 *
 * @param {unknown} error
 */
function isOutage(error) {
  if (!(error instanceof VerificationError)) return !(error instanceof NoEvents);
  if (error.cause === 'no proof') return [502, 503, 504].includes(error.status ?? 0);
  return hasCause(error, 'cut off', 'proof unavailable');
}
