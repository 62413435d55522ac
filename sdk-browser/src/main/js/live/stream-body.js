import { EMPTY, join, withRoom } from '../bytes.js';
import { MAX_BODY_BYTES } from '../check/evidence-writer.js';
import { Frontier } from '../check/frontier.js';
import { pack } from '../check/saved-stream.js';

/** @import { Bytes } from '../bytes.js' */
/** @import { EvidenceOptions } from '../check/evidence-writer.js' */
/** @import { Verdict } from '../verdict.js' */
/** @import { StreamHead } from '../verifier.js' */
/** @import { Piece } from './open-stream.js' */
/** @import { Place } from './stream-verifier.js' */

/**
 * @typedef {object} Proofs of some of a stream's chunks
 * @property {Verdict} verdict
 * @property {() => Promise<Verdict>} attest
 * @property {(options?: EvidenceOptions) => Promise<string>} evidence
 */

/** A stream that reads its body from `fetch`, and remembers what its caller has taken. */
export class StreamBody {
  #head;
  #stream;
  /** Held whole, since Node forgets to abort the signal of a request that has been collected. */
  #request;
  /** @type {Place | undefined} that of the last chunk taken */
  #taken;
  /** @type {Bytes | undefined} all chunks taken, packed, while they are kept */
  #kept;
  #keptBytes = 0;
  #isCancelled = false;
  /** @type {(outcome: Promise<Verdict>) => void} */
  #settle = () => undefined;
  #abort = () => this.cancel(this.#request.signal.reason);

  /**
   * @param {StreamHead} head
   * @param {Response} response
   * @param {Request} request
   * @param {{level: Verdict['level'], keepEvidence: boolean, abort: (() => void) | undefined}} options
   */
  constructor(head, response, request, { level, keepEvidence, abort }) {
    const reader = (response.body ?? new Blob().stream()).getReader();
    this.#head = head;
    this.#request = request;
    this.#kept = keepEvidence ? EMPTY : undefined;
    const hangUp = () => {
      globalThis.removeEventListener?.('pagehide', leave);
      reader.cancel().catch(() => undefined);
      abort?.();
    };
    // A page that the browser keeps for its Back button would hold one of the six connections to its server for good.
    const leave = (/** @type {PageTransitionEvent} */ { persisted }) => persisted && hangUp();
    globalThis.addEventListener?.('pagehide', leave);
    this.#stream = head.open({ level, hangUp });
    /** @readonly @type {Promise<Verdict>} settles once the caller has come to the stream's end, or to its failure */
    this.attested = new Promise((resolve) => (this.#settle = resolve));
    const forget = () => request.signal.removeEventListener('abort', this.#abort);
    this.attested.then(forget, forget);
    request.signal.addEventListener('abort', this.#abort);
    void this.#pump(reader);
  }

  /** @param {ReadableStreamDefaultReader<Uint8Array>} reader */
  async #pump(reader) {
    try {
      for (let next = await reader.read(); !next.done; next = await reader.read()) await this.#stream.push(next.value);
      this.#stream.end();
    } catch (error) {
      this.#stream.end(error);
    }
  }

  /** On all that has been taken. */
  get verdict() {
    return this.#taken ? this.#head.qualify(this.#stream.verifier.verdictOn(this.#taken)) : this.#head.verdict;
  }

  get attestedBytes() {
    return this.#stream.verifier.proof?.state.bytes ?? 0;
  }

  /** @returns {Promise<Piece | undefined>} undefined after the last */
  async next() {
    try {
      const piece = await this.#stream.next();
      this.#request.signal.throwIfAborted();
      if (piece) this.#note(piece);
      else if (!this.#isCancelled) this.#finish(this.attest());
      return piece;
    } catch (error) {
      this.#finish(Promise.reject(error));
      throw error;
    }
  }

  /** @param {unknown} [reason] */
  cancel(reason = new DOMException('the stream was cancelled', 'AbortError')) {
    this.#isCancelled = true;
    this.#stream.close();
    this.#finish(Promise.reject(reason));
  }

  /** @param {Promise<Verdict>} outcome */
  #finish(outcome) {
    outcome.catch(() => undefined); // Only the first counts.
    this.#settle(outcome);
  }

  /** @param {Piece} piece */
  #note({ frame, place }) {
    this.#taken = place;
    if (!this.#kept) return;
    const packed = pack(frame);
    const size = this.#keptBytes + packed.length;
    this.#kept = size <= MAX_BODY_BYTES ? withRoom(this.#kept, size) : undefined;
    this.#kept?.set(packed, this.#keptBytes);
    this.#keptBytes = size;
  }

  /** Resolves once all that has been taken so far is attested, unless the stream is known to have failed a check. */
  async attest() {
    const verdict = await this.#stream.attest(this.#taken);
    if (this.#stream.rejection) throw this.#stream.rejection;
    return this.#head.qualify(verdict);
  }

  /**
   * Of all that has been taken so far.
   *
   * @param {EvidenceOptions} [options]
   */
  async evidence(options = {}) {
    if (this.#keptBytes > MAX_BODY_BYTES) throw new RangeError('evidence holds a stream of at most 64 MiB');
    if (!this.#kept) throw new TypeError("a stream's evidence needs keepEvidence: true");
    const [last, chunks] = [this.#taken, this.#kept.subarray(0, this.#keptBytes)];
    if (!last) throw new TypeError("a stream's evidence needs a chunk, and none has been read");
    await this.#stream.attest(last);
    return this.#stream.verifier.evidence(Frontier.EMPTY, chunks, last, options);
  }

  /**
   * @param {Piece[]} run pieces that follow each other
   * @returns {Proofs}
   */
  proofsOf(run) {
    const [stream, { qualify }] = [this.#stream, this.#head];
    const { place } = run[run.length - 1];
    return {
      get verdict() {
        return qualify(stream.verifier.verdictOn(place));
      },
      attest: () => stream.attest(place).then(qualify),
      async evidence(options = {}) {
        await stream.attest(place);
        const chunks = join(run.map(({ frame }) => pack(frame)));
        if (chunks.length > MAX_BODY_BYTES) throw new RangeError('evidence holds a stream of at most 64 MiB');
        return stream.verifier.evidence(run[0].place.before, chunks, place, options);
      },
    };
  }

  /** The application's bytes. It takes a chunk only when one is read, so an error cannot overtake any. */
  readable() {
    /** @type {UnderlyingDefaultSource<Bytes>} */
    const source = {
      pull: async (controller) => {
        let piece;
        do piece = await this.next();
        while (piece?.frame.bytes.length === 0);
        if (piece) controller.enqueue(piece.frame.bytes.slice());
        else controller.close();
      },
      cancel: (reason) => this.cancel(reason),
    };
    return new ReadableStream(source, { highWaterMark: 0 });
  }
}
