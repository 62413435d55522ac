// One request of a call. A redirect, or an answer that a cache cut, leads to another.

import { isRedirect } from '../check/exchange.js';
import { SentBody } from '../check/request-body.js';
import { isRead } from '../check/request-commitment.js';
import { CREDENTIALS, isPage } from './runtime.js';

/** @import { OutgoingBody } from './outgoing-body.js' */

/** @typedef {OutgoingBody & {template: Request}} Hop the template has all but the body */

const OF_A_BODY = ['content-encoding', 'content-language', 'content-location', 'content-type'];

/**
 * The fields that may be added or stripped after the request has left this library.
 *
 * @param {Request} template
 * @param {boolean} runtimeFollows whether redirects are followed out of this library's sight
 * @param {boolean} isWrapped whether the application has put a `fetch` of its own in between
 */
export function unknownFields({ method, url, headers, credentials }, runtimeFollows, isWrapped) {
  if (runtimeFollows) return isRead(method) ? CREDENTIALS : [...CREDENTIALS, ...OF_A_BODY];
  const isOwnOrigin = new URL(url).origin === globalThis.origin;
  const browserAdds = isPage() && (credentials === 'include' || (credentials === 'same-origin' && isOwnOrigin));
  return CREDENTIALS.filter((name) => (browserAdds || isWrapped) && !headers.has(name));
}

/**
 * The request that a redirect leads to, by the rules of the Fetch standard.
 *
 * @param {Hop} hop
 * @param {Response} response
 * @param {RequestInit & {dispatcher?: unknown}} init the caller's
 * @returns {Hop | undefined} undefined if the response is no redirect
 */
export function redirectedHop({ template, body, sentBody }, { status, headers: answer }, { dispatcher }) {
  const location = answer.get('Location');
  if (!isRedirect(status) || location === null) return undefined;
  const escaped = location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  const url = new URL(escaped, template.url);
  if (!/^https?:$/.test(url.protocol)) throw new TypeError(`${template.url} redirects to a URL that is not HTTP`);
  const becomesGet = status === 303 ? !isRead(template.method) : status < 303 && template.method === 'POST';
  if (!becomesGet && body instanceof ReadableStream) throw new TypeError('a redirect cannot send a stream again');

  const headers = new Headers(template.headers);
  const isElsewhere = url.origin !== new URL(template.url).origin;
  if (becomesGet) [...OF_A_BODY, 'content-length'].forEach((name) => headers.delete(name));
  if (isElsewhere) [...CREDENTIALS, 'proxy-authorization', 'host'].forEach((name) => headers.delete(name));
  const { cache, referrer, referrerPolicy, signal } = template;
  const init = {
    method: becomesGet ? 'GET' : template.method,
    headers,
    cache,
    referrer,
    referrerPolicy,
    signal,
    dispatcher,
  };
  return {
    template: new Request(url, init),
    ...(becomesGet ? { body: null, sentBody: SentBody.of(null) } : { body, sentBody }),
  };
}

/**
 * The GET for all of what a range or a HEAD is part of.
 *
 * @param {Hop} hop
 * @returns {Hop}
 */
export function wholeHop(hop) {
  const { headers: given, referrer, referrerPolicy } = hop.template;
  const headers = new Headers(given);
  for (const name of ['Range', 'If-Range']) headers.delete(name);
  return { ...hop, template: new Request(hop.template, { method: 'GET', headers, referrer, referrerPolicy }) };
}
