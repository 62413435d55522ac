import { MIB } from '/lib/bytes.js';
import { hasCause } from '/lib/errors.js';
import { PIECE_BYTES } from '/lib/live/open-stream.js';
import { isOpen } from './held-body.js';

/** @import { Piece } from '/lib/live/open-stream.js' */
/** @import { Place } from '/lib/live/stream-verifier.js' */
/** @import { StreamHead } from '/lib/verifier.js' */
/** @import { StreamReport } from '../report.js' */

/**
 * @typedef {object} Reader what reads a stream in the page
 * @property {boolean} takesFrames whether it is the page's own Sporf client, which alone has the key
 * @property {boolean} reconnects whether it takes any end for a break, as an `EventSource` does
 */

const MAX_HELD_BYTES = 4 * MIB;

/**
 * Passes a stream to the page as it is attested. A chunk that is only SIGNED waits, because its proof needs the frames
 * after it, which are lost if the page closes the stream; the page could then never write again. Once the last frame
 * has come, nothing can be lost, so a short response does not wait for a quote.
 */
export class Relay {
  #filter;
  #reader;
  #stream;
  #attestHead;
  /** @type {Piece[]} */
  #held = [];
  #heldBytes = 0;
  /** @type {Promise<void> | undefined} */
  #passing;
  /** @type {Place | undefined} that of the last chunk that the page got */
  #given;
  /** @type {StreamReport['state']} */
  #state = 'open';
  /** @type {Set<() => void>} called just before the page gets more */
  listeners = new Set();

  /**
   * @param {StreamHead} head
   * @param {browser.webRequest.StreamFilter} filter one that has started, and has had no data
   * @param {Reader} reader
   */
  constructor(head, filter, reader) {
    this.#filter = filter;
    this.#reader = reader;
    this.#attestHead = head.attest;
    const stream = (this.#stream = head.open({ level: 'SIGNED', hangUp: () => undefined }));
    filter.ondata = ({ data }) => void stream.push(new Uint8Array(data));
    filter.onstop = () => stream.end();
    filter.onerror = () => stream.end(filter.error);
    /** @readonly resolves when the page gets no more, and rejects if that is for more than an outage */
    this.done = this.#run();
    this.done.catch(() => undefined); // There may be no page left to tell.
  }

  /** Whether all that the page has got is attested. */
  get isAttested() {
    return !this.#given || this.#isAttested(this.#given);
  }

  /** Whether the page's read was left waiting. It ends if this object is collected. */
  get isStalled() {
    return this.#state === 'stopped' && isOpen(this.#filter);
  }

  /** @returns {StreamReport} */
  report() {
    return { state: this.#state, attestedBytes: this.#stream.verifier.proof?.state.bytes ?? 0 };
  }

  /** Resolves once the head and all that the page has got so far are attested. */
  async attest() {
    const [, verdict] = await Promise.all([this.#attestHead(), this.#stream.attest(this.#given)]);
    if (this.#stream.rejection) throw this.#stream.rejection;
    return verdict;
  }

  async #run() {
    try {
      for (let piece; (piece = await this.#stream.next());) {
        this.#held.push(piece);
        this.#heldBytes += sizeOf(piece);
        if (piece.frame.end || this.#isAttested(piece.place)) this.#give(this.#held.length);
        else this.#passing ??= this.#passAttested();
        if (this.#heldBytes > MAX_HELD_BYTES) await this.#passing;
      }
    } catch (error) {
      if (!hasCause(error, 'cut off', 'proof unavailable')) throw error;
      await this.#passing;
    } finally {
      this.#finish();
    }
    if (this.#stream.rejection) throw this.#stream.rejection;
  }

  async #passAttested() {
    try {
      for (let last; (last = this.#held.at(-1));) {
        await this.#stream.attest(last.place);
        this.#give(this.#held.findLastIndex(({ place }) => this.#isAttested(place)) + 1);
      }
    } catch {
      this.#stream.close(); // `rejection` tells if this was more than an outage.
    }
    this.#passing = undefined;
  }

  /** @param {Place} place */
  #isAttested(place) {
    return place.before.size < this.#stream.verifier.attestedSize;
  }

  /** @param {number} count */
  #give(count) {
    for (const piece of this.#held.splice(0, count)) {
      const { frame, place } = piece;
      this.#heldBytes -= sizeOf(piece);
      this.#given = place;
      if (frame.end) this.#state = 'ended';
      for (const listener of this.listeners) listener();
      const bytes = this.#reader.takesFrames ? frame.raw : frame.bytes;
      if (bytes.length > 0 && isOpen(this.#filter)) this.#filter.write(bytes.slice());
    }
  }

  /**
   * Firefox lets an extension end a body, but not break it. A reader that would take a part for the whole is therefore
   * given no end.
   */
  #finish() {
    this.#held = [];
    if (this.#state === 'open') this.#state = 'stopped';
    const { takesFrames, reconnects } = this.#reader;
    if (isOpen(this.#filter) && (this.#state === 'ended' || takesFrames || reconnects)) this.#filter.close();
  }
}

/** @param {Piece} piece */
function sizeOf({ frame }) {
  return PIECE_BYTES + frame.raw.length;
}
