// Firefox's caches in memory (scripts, styles, images, whole pages for Back) answer without telling an extension, and
// most proofs hold for one request only. So nothing of an added site may be reused without a request, and only static
// files, whose proofs last, may be stored.

import { Lru } from '/lib/lru.js';
import { header, withHeaders } from './headers.js';

/** @import { Bytes } from '/lib/bytes.js' */
/** @import { Verdict } from '/lib/sporf.js' */
/** @import { HeaderList } from './headers.js' */

/** @typedef {{ticket: string | undefined, bytes: Bytes, verdict: Verdict}} StaticFile */
/** @typedef {{file?: StaticFile}} Slot stands for one copy in Firefox's cache, and has a file once that is attested */

const MAX_FILES = 256;
export const MAX_FILE_BYTES = 512 * 1024;

/**
 * The request fields that get a whole new response past every cache. With a validator of its own, which matches nothing,
 * a request does not get the stored copy's, and its answer still replaces that copy.
 */
export const AFRESH = { 'Cache-Control': 'no-cache', 'If-None-Match': '"sporf"', 'If-Modified-Since': undefined };

/** Those that make Firefox ask whether its stored copy is current. A page's own validator would get it a bare 304. */
export const REVALIDATE = { 'Cache-Control': 'max-age=0', 'If-None-Match': undefined, 'If-Modified-Since': undefined };

/** @param {HeaderList | undefined} headers a response's, not yet checked */
export function hasStaticProof(headers) {
  return /\bstatic\b/.test(header(headers, 'sporf-proof')?.slice(0, 16) ?? '');
}

/**
 * @param {HeaderList | undefined} headers a response's
 * @param {boolean} mayKeep whether Firefox may store it, if it is a static file
 */
export function limitReuse(headers, mayKeep) {
  const isStorable = mayKeep && hasStaticProof(headers) && !/no-store/i.test(header(headers, 'cache-control') ?? '');
  return withHeaders(headers, { 'Cache-Control': isStorable ? 'no-cache' : 'no-store' });
}

/** The files whose stored copies were attested. All others are fetched afresh, so forgetting one is safe. */
export class StaticFiles {
  /** @type {Lru<Slot>} */
  #slots = new Lru(MAX_FILES);

  /** @param {string} key the cookie store and the URL, without its fragment */
  get(key) {
    return this.#slots.get(key);
  }

  /** @param {string} key of a response that takes the stored copy's place */
  forget(key) {
    if (this.#slots.get(key)) this.#slots.set(key, {});
  }

  /**
   * Call it when a new copy's headers arrive. A later copy takes another slot, so a slow verdict cannot speak for it.
   *
   * @param {string} key
   */
  replace(key) {
    return this.#slots.set(key, {});
  }
}
