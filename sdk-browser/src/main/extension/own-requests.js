// Firefox hands request events to an extension in batches, and acts on a batch's answers only when it has them all. So
// one of the extension's own requests can be stuck behind a held write that is waiting for that very request. Nothing
// tells when that has happened, so while anything is held, a request that gets no answer is sent again.

/** Longer than the two quotes that a follow-up can wait for on a slow TPM. */
const REPEAT_MILLIS = 2500;

/** Firefox opens six connections to a host, and a slow server must not lose them all to one request. */
const MAX_LIVE_REPEATS = 2;

let held = 0;

/**
 * Notes that Firefox is waiting for a decision on a request.
 *
 * @template T
 * @param {Promise<T>} decision
 */
export function holding(decision) {
  held++;
  return decision.finally(() => held--);
}

/**
 * The extension's requests serve every container and private window, so they carry the cookies of none. They only read,
 * so a repeat is harmless. The first attempt is kept, since its server may only be slow. A repeat can be stuck too, so at
 * the limit a new one replaces the oldest.
 *
 * @param {string | Request} input
 * @param {RequestInit} [init]
 * @returns {Promise<Response>} the first answer or failure
 */
export function fetchAnonymously(input, init) {
  return new Promise((resolve, reject) => {
    /** @type {Set<AbortController>} the live ones, oldest first */
    const attempts = new Set();
    const send = () => {
      if (attempts.size > MAX_LIVE_REPEATS) {
        const [, oldestRepeat] = attempts;
        attempts.delete(oldestRepeat);
        oldestRepeat.abort();
      }
      const attempt = new AbortController();
      attempts.add(attempt);
      /** @type {<T>(settle: (outcome: T) => void) => (outcome: T) => void} */
      const ifLive = (settle) => (outcome) => {
        if (!attempts.delete(attempt)) return;
        clearInterval(timer);
        attempts.forEach((other) => other.abort());
        attempts.clear();
        settle(outcome);
      };
      const signal = AbortSignal.any(init?.signal ? [attempt.signal, init.signal] : [attempt.signal]);
      fetch(input, { ...init, signal, credentials: 'omit' }).then(ifLive(resolve), ifLive(reject));
    };
    const timer = setInterval(() => held > 0 && send(), REPEAT_MILLIS);
    send();
  });
}
