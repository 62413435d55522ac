// What this runtime's own HTTP client adds to a request, and hides of a response.

/** @import { Sight } from '../check/response-fields.js' */

export const CREDENTIALS = ['authorization', 'cookie'];

/** @type {boolean | undefined} */
let dropsCookies;

/** Whether this is a browser, which lets no script set a cookie on a request. */
export function isPage() {
  return (dropsCookies ??= !new Request('http://localhost/', { headers: { cookie: 'a' } }).headers.has('cookie'));
}

/**
 * Whether a browser or Node may send this field by itself.
 *
 * @param {string} name
 * @param {boolean} isSet whether the caller gave it a value
 */
export function mayBeAdded(name, isSet) {
  if (name === 'sec-fetch-mode') return true;
  return !isSet && /^(accept|accept-language|dnt|origin|priority|referer|user-agent|sec-.*)$/.test(name);
}

/**
 * @param {string} url
 * @returns {Sight}
 */
export function sightOf(url) {
  if (!isPage()) return 'all';
  return URL.canParse(url) && new URL(url).origin === globalThis.origin ? 'same-origin page' : 'cross-origin page';
}
