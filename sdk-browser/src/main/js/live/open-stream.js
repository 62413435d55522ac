import { MIB } from '../bytes.js';
import { FrameParser } from '../check/stream-frames.js';
import { VerificationError, hasCause, messageOf } from '../errors.js';

/** @import { Frame } from '../check/stream-frames.js' */
/** @import { Verdict } from '../verdict.js' */
/** @import { Place, StreamVerifier } from './stream-verifier.js' */

/** @typedef {{frame: Frame, place: Place}} Piece `frame.bytes` are the application's, and `frame.raw` is as it came */

/**
 * @typedef {object} StreamSettings
 * @property {Verdict['level']} level that a chunk must reach before it is delivered
 * @property {() => number} clock
 * @property {number} receivedAt when the head came, by that clock
 * @property {() => Promise<Verdict>} attestHead
 * @property {() => void} hangUp called once, when no more bytes are wanted
 */

const READ_AHEAD_BYTES = 4 * MIB;
/** The frames that a proof needs may be behind the usual limit, in buffers on the way. */
const MAX_HELD_BYTES = 64 * MIB;
/** What a queued chunk takes beside its bytes. */
export const PIECE_BYTES = 1000;
const BATCH = 256;
const ASK_PAUSE_MILLIS = 500;
/** For the frames that a quote covers. */
const FRAMES_MILLIS = 30_000;
/** For the body's end, after the last frame. */
const END_MILLIS = 5000;

/**
 * A stream that is pushed its body, and gives each chunk once it has reached a level. It decides when frames are
 * checked, when a proof is asked for, and when a failure reaches the caller.
 *
 * One loop, `#work`, does all checking. All else changes a field and wakes it, or waits in `#until` for its next round.
 */
export class OpenStream {
  #verifier;
  #settings;
  #parser = new FrameParser();
  /** @type {Piece[]} */
  #queue = [];
  #queuedBytes = 0;

  /** @type {{reason: unknown} | undefined} set once no more bytes will be pushed */
  #inputEnd;
  /** @type {unknown} why no more frames are read. Those before it may still be delivered and attested */
  #broken;
  /** @type {unknown} why nothing more is verified */
  #failure;
  /** @type {unknown} why the last follow-up gave no proof */
  #unavailable;
  /** Follow-ups in a row that gave none; at most 1 while nobody waits for them. */
  #misses = 0;
  #isClosed = false;
  #isReading = true;

  /** The time in which nothing was read for the caller's sake, as far as frames still show it. */
  #excusedMillis;
  /** @type {number | undefined} since when pushed bytes have been waiting */
  #busySince;
  #isWorking = false;
  #isWoken = false;
  /** Whether something has happened that is worth a follow-up. */
  #hasNews = false;
  /** The calls of `attest` that are waiting. */
  #attesting = 0;
  /** @type {Map<string, ReturnType<typeof setTimeout>>} */
  #timers = new Map();
  /** @type {Set<(value: unknown) => void>} */
  #sleepers = new Set();

  /**
   * @param {StreamVerifier} verifier
   * @param {StreamSettings} settings
   */
  constructor(verifier, settings) {
    this.#verifier = verifier;
    this.#settings = settings;
    this.#excusedMillis = Math.max(0, settings.clock() - settings.receivedAt);
    settings.attestHead().catch((error) => hasCause(error, 'proof unavailable') || this.#fail(error));
  }

  /**
   * @param {Uint8Array} bytes the next of the body
   * @returns {Promise<void>} resolves when more are wanted. A source that cannot wait may push 64 MiB ahead
   */
  push(bytes) {
    if (this.#isReading) {
      this.#parser.push(bytes);
      this.#busySince ??= this.#settings.clock();
      if (this.#parser.held > MAX_HELD_BYTES) this.#break(tooMuch());
      this.#wake();
    }
    return this.#until(() => this.#busySince === undefined || !this.#isReading);
  }

  /** @param {unknown} [reason] why the body broke off, if it did not just end */
  end(reason) {
    this.#inputEnd ??= { reason };
    this.#wake();
  }

  /** Gives no more chunks. It reads on only while a call of `attest`, made by the end of this task, needs that. */
  close() {
    this.#isClosed = true;
    this.#after('close', 0, () => undefined);
    this.#wake();
  }

  /**
   * For one caller at a time.
   *
   * @returns {Promise<Piece | undefined>} undefined after the last chunk, or after `close`
   */
  async next() {
    const isOver = () => this.#failure || (this.#queue.length === 0 ? !this.#isReading : this.#isStuck);
    const mayGoOn = () => this.#isClosed || this.#isDeliverable || isOver();
    if (!mayGoOn()) await this.#until(mayGoOn);
    if (this.#isClosed) return undefined;
    if (this.#isDeliverable) return this.#shift();
    const error = this.#failure ?? this.#broken ?? (this.#queue.length > 0 ? this.#unavailable : undefined);
    if (!error) return undefined;
    this.#break(error);
    this.#queue = [];
    throw error;
  }

  /**
   * Resolves once a chunk and all before it are attested. After "proof unavailable", another call asks again.
   *
   * @param {Place} [place] none for the head alone
   * @returns {Promise<Verdict>}
   */
  async attest(place) {
    if (!place) return this.#settings.attestHead();
    const isAttested = () => place.before.size < this.#verifier.attestedSize;
    if (!isAttested()) {
      [this.#misses, this.#hasNews] = [0, true];
      this.#attesting++;
      this.#wake();
      await this.#until(() => isAttested() || this.#failure || this.#isStuck);
      this.#attesting--;
      this.#wake();
    }
    if (isAttested()) return this.#verifier.verdictOn(place);
    const lost = new VerificationError(
      'proof unavailable',
      'the stream ended before all that its quote covers had come',
    );
    throw this.rejection ?? (this.#verifier.lacksFrames ? lost : this.#unavailable);
  }

  get verifier() {
    return this.#verifier;
  }

  /** The first failure that is more than an outage, even if the caller has yet to come to it. */
  get rejection() {
    return this.#failure ?? (hasCause(this.#broken, 'cut off', 'proof unavailable') ? undefined : this.#broken);
  }

  get #isDeliverable() {
    const place = this.#queue[0]?.place;
    if (!place) return false;
    if (place.before.size < this.#verifier.attestedSize) return true;
    return this.#settings.level === 'SIGNED' && place.signed !== undefined && !this.#failure;
  }

  /** Whether the caller needs a proof. */
  get #isAwaited() {
    return this.#attesting > 0 || (!this.#isClosed && this.#queue.length > 0 && !this.#isDeliverable);
  }

  /** Whether to stop waiting for a proof. After one miss, a later position gets its chance. */
  get #isStuck() {
    if (this.#verifier.lacksFrames) return !this.#isReading && !this.#isWorking;
    return this.#misses > 1 || (this.#misses === 1 && !this.#hasNews && this.#verifier.mayAsk && !this.#isWorking);
  }

  #shift() {
    const piece = /** @type {Piece} */ (this.#queue.shift());
    const wasFull = this.#queuedBytes >= READ_AHEAD_BYTES / 2;
    this.#queuedBytes -= PIECE_BYTES + piece.frame.raw.length;
    if ((wasFull && this.#queuedBytes < READ_AHEAD_BYTES / 2) || (this.#queue.length > 0 && !this.#isDeliverable)) {
      this.#wake();
    }
    return piece;
  }

  #wake() {
    this.#isWoken = true;
    if (!this.#isWorking) void this.#work();
  }

  async #work() {
    this.#isWorking = true;
    while (this.#isWoken && !this.#failure) {
      this.#isWoken = false;
      await this.#read().catch((error) => this.#break(error));
      this.#notify();
      const { proof } = this.#verifier;
      await this.#verifier.settle(this.#settings.clock()).catch((error) => this.#miss(error));
      if (this.#verifier.proof !== proof) [this.#misses, this.#isWoken] = [0, true];
      this.#plan();
    }
    this.#isWorking = false;
    this.#notify();
  }

  /** Checks a batch of frames, if there is room for it. */
  async #read() {
    const { lacksFrames } = this.#verifier;
    if (!this.#isReading || (!lacksFrames && this.#queuedBytes >= READ_AHEAD_BYTES)) return;
    if (this.#queuedBytes >= MAX_HELD_BYTES) throw tooMuch();
    const inputEnd = this.#inputEnd;
    const frames = [];
    try {
      for (let frame; frames.length < BATCH && (frame = this.#parser.next());) frames.push(frame);
    } finally {
      if (frames.length > 0) await this.#take(frames); // Those before a malformed one count.
    }
    if (frames.length > 0 || this.#isWoken) return void (this.#isWoken = true);

    this.#excuse();
    this.#busySince = undefined;
    if (this.#parser.hasEnded) return inputEnd ? this.#hangUp() : this.#after('end', END_MILLIS, () => this.end());
    if (!inputEnd) return;
    const how = inputEnd.reason === undefined ? 'ended' : `broke (${messageOf(inputEnd.reason)})`;
    throw new VerificationError('cut off', `the connection ${how} before the stream's end`);
  }

  /** @param {Frame[]} frames */
  async #take(frames) {
    this.#cancel('frames');
    await this.#verifier.take(frames, this.#excuse() - this.#excusedMillis, (frame, place) => {
      this.#hasNews = true;
      if (this.#isClosed) return;
      this.#queue.push({ frame, place });
      this.#queuedBytes += PIECE_BYTES + frame.raw.length;
    });
    this.#excusedMillis = Math.min(this.#excusedMillis, this.#verifier.age);
  }

  /** Adds the time for which pushed bytes have been waiting, and returns the clock's. */
  #excuse() {
    const now = this.#settings.clock();
    this.#excusedMillis += Math.max(0, now - (this.#busySince ?? now));
    this.#busySince = now;
    return now;
  }

  /** Asks for a proof if one is due, and sets the timers. */
  #plan() {
    if (this.#failure) return;
    if (this.#isClosed && this.#attesting === 0 && !this.#timers.has('close')) this.#hangUp();
    if (!this.#verifier.lacksFrames || !this.#isReading) this.#cancel('frames');
    else this.#after('frames', FRAMES_MILLIS, () => this.#break(framesMissing()));

    // An answer can make the stream read past its limit, which must not add up while the caller reads nothing.
    const isDue = !this.#isClosed && !this.#timers.has('pause') && this.#queuedBytes < READ_AHEAD_BYTES;
    if (!this.#hasNews || !this.#verifier.mayAsk || !((this.#isAwaited && this.#misses <= 1) || isDue)) return;
    this.#hasNews = false;
    if (this.#isReading) this.#after('pause', ASK_PAUSE_MILLIS, () => undefined);
    this.#verifier
      .ask()
      .catch((error) => this.#miss(error))
      .finally(() => this.#wake());
  }

  /** @param {unknown} error a follow-up's */
  #miss(error) {
    if (!hasCause(error, 'proof unavailable')) return this.#fail(error);
    this.#unavailable = error;
    this.#misses = this.#isAwaited ? this.#misses + 1 : 1;
  }

  /** @param {unknown} error */
  #fail(error) {
    this.#failure ??= error;
    this.#hangUp();
    this.#notify();
  }

  /** @param {unknown} error */
  #break(error) {
    this.#broken ??= error;
    this.#hangUp();
  }

  #hangUp() {
    if (!this.#isReading) return;
    this.#isReading = false;
    for (const name of ['end', 'frames', 'pause']) this.#cancel(name);
    this.#settings.hangUp();
    this.#wake();
  }

  /**
   * Starts a timer, unless one of that name is running.
   *
   * @param {string} name
   * @param {number} millis
   * @param {() => void} action
   */
  #after(name, millis, action) {
    const fire = () => {
      this.#timers.delete(name);
      action();
      this.#wake();
    };
    if (!this.#timers.has(name)) this.#timers.set(name, setTimeout(fire, millis));
  }

  /** @param {string} name */
  #cancel(name) {
    clearTimeout(this.#timers.get(name));
    this.#timers.delete(name);
  }

  /**
   * @param {() => unknown} condition
   * @returns {Promise<void>}
   */
  async #until(condition) {
    while (!condition()) await new Promise((resolve) => this.#sleepers.add(resolve));
  }

  #notify() {
    for (const wake of this.#sleepers) wake(undefined);
    this.#sleepers.clear();
  }
}

function tooMuch() {
  return new VerificationError('malformed', `more than ${MAX_HELD_BYTES} bytes of the stream are waiting`);
}

function framesMissing() {
  return new VerificationError('cut off', 'the quote does not cover the chunks so far, and no more have come');
}
