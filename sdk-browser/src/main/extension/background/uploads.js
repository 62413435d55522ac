// A request's body, as far as Firefox shows it. A wrong guess would fail a genuine page, so a body is known to the
// byte or not at all.

import { join, toBytes } from '/lib/bytes.js';
import { isRead } from '/lib/check/request-commitment.js';
import { header } from './headers.js';

/** @import { Bytes } from '/lib/bytes.js' */
/** @import { RequestDetails } from './hop.js' */

/** @typedef {browser.webRequest._OnBeforeRequestDetailsRequestBody} Upload */

const FIREFOX_MULTIPART = /^multipart\/form-data; boundary=(----geckoformboundary\w+)$/;

/** Keeps the bodies of requests to added sites until those end, since a redirect or a login may send one again. */
export class Uploads {
  /** @type {Map<string, Upload | null>} */
  #byRequest = new Map();
  #note = (/** @type {browser.webRequest._OnBeforeRequestDetails} */ { requestId, method, requestBody }) => {
    if (!isRead(method)) this.#byRequest.set(requestId, requestBody ?? null);
  };

  /**
   * Firefox copies each body that a listener could get, so this one listens to no other host. It cannot wake the
   * extension, and the body of a request that does is unknown.
   *
   * @param {string[]} origins
   */
  watch(origins) {
    const { onBeforeRequest } = browser.webRequest;
    const urls = origins.map((origin) => `${origin.replace(/:\d+$/, '')}/*`);
    onBeforeRequest.removeListener(this.#note);
    if (urls.length > 0) onBeforeRequest.addListener(this.#note, { urls }, ['requestBody']);
  }

  /** @param {RequestDetails} details */
  bodyOf(details) {
    return bodyOf(details, this.#byRequest.get(details.requestId));
  }

  /** @param {string} requestId */
  forget(requestId) {
    this.#byRequest.delete(requestId);
  }
}

/**
 * Whatever Firefox leaves out (a file, all past 16 MiB, a part of a form that it misreads) shows in the length.
 *
 * @param {RequestDetails} details
 * @param {Upload | null | undefined} upload undefined if the request began unseen
 * @returns {Bytes | null | undefined} null if there is none, undefined if it is unknown
 */
export function bodyOf(details, upload) {
  const length = header(details.requestHeaders, 'content-length');
  if (isRead(details.method) || upload === null || length === '0') return null;
  const bytes = upload?.formData
    ? encodeForm(details, /** @type {Record<string, string[]>} */ (upload.formData))
    : upload?.raw && join(upload.raw.flatMap((part) => (part.bytes ? [new Uint8Array(part.bytes)] : [])));
  return bytes && String(bytes.length) === length ? bytes : undefined;
}

/**
 * Firefox shows a form decoded, as an object with each name's values.
 *
 * @param {RequestDetails} details
 * @param {Record<string, string[]>} form
 */
function encodeForm({ type, originUrl = '', requestHeaders }, form) {
  const names = Object.keys(form);
  // An object puts whole numbers first, and a repeated name does not tell which others came in between.
  const isInOrder =
    names.length === 1 ||
    names.every((name, i) => !/^\d+$/.test(name) && (form[name].length === 1 || i === names.length - 1));
  if (!isInOrder) return undefined;
  const pairs = names.flatMap((name) => form[name].map((value) => [name, value]));

  const contentType = header(requestHeaders, 'content-type') ?? '';
  const [, boundary] = FIREFOX_MULTIPART.exec(contentType) ?? [];
  if (boundary) {
    if (!names.every((name) => /^[\w.:[\]-]+$/.test(name))) return undefined;
    const parts = pairs.map(
      ([name, value]) => `\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`,
    );
    return toBytes(['', ...parts, '--\r\n'].join(`--${boundary}`));
  }
  if (!/^application\/x-www-form-urlencoded\b/i.test(contentType)) return undefined;
  const text = new URLSearchParams(pairs).toString();
  // Firefox escapes an HTML form in one way. A script has the choice of several.
  const isHtmlForm = type.endsWith('_frame') && originUrl.startsWith('http');
  return isHtmlForm || !/[%+]/.test(text) ? toBytes(text) : undefined;
}
