// Firefox stores a response's cookies before it reads the body, and a proof with no signature may need that body. Anyone
// can claim such a proof, so under Block the extension takes these cookies away, and stores them once they are attested.

/** @import { ResponseDetails } from './hop.js' */

/** The fields whose effect outlasts the page that gets them. */
export const LASTING_FIELDS = { 'Set-Cookie': undefined, 'Clear-Site-Data': undefined };

/** @type {Map<string | undefined, browser.cookies.SameSiteStatus>} */
const SAME_SITE = new Map([
  ['strict', 'strict'],
  ['lax', 'lax'],
  ['none', 'no_restriction'],
]);

/**
 * Stores none for a frame in another site, where Firefox would keep them apart from the site's own.
 *
 * @param {[string, string][]} lines proved ones
 * @param {ResponseDetails} details
 */
export async function storeCookies(lines, { url, cookieStoreId, thirdParty }) {
  for (const [name, line] of thirdParty ? [] : lines) {
    if (name !== 'set-cookie') continue;
    // Firefox ignores a line that it refuses, such as one for another domain.
    await browser.cookies.set({ ...cookieOf(line, url), storeId: cookieStoreId }).catch(() => undefined);
  }
}

/**
 * RFC 6265, section 5.2.
 *
 * @param {string} line
 * @param {string} url
 * @returns {browser.cookies._SetDetails}
 */
export function cookieOf(line, url, now = Date.now()) {
  const [[first, second], ...rest] = line.split(';').map((part) => part.split(/=(.*)/, 2).map((text) => text.trim()));
  const attributes = new Map(rest.map(([name, value = '']) => [name.toLowerCase(), value]));
  const maxAge = attributes.get('max-age') ?? '';
  const expiry = /^-?\d+$/.test(maxAge)
    ? now + 1000 * Number(maxAge)
    : Date.parse(attributes.get('expires')?.replaceAll('-', ' ') ?? '');
  const path = attributes.get('path');
  return {
    url,
    ...(second === undefined ? { name: '', value: first } : { name: first, value: second }),
    domain: attributes.get('domain') || undefined,
    path: path?.startsWith('/') ? path : new URL(url).pathname.replace(/\/[^/]*$/, '') || '/',
    // To Firefox, 0 is no date at all.
    expirationDate: Number.isNaN(expiry) ? undefined : expiry <= now ? 1 : expiry / 1000,
    secure: attributes.has('secure'),
    httpOnly: attributes.has('httponly'),
    sameSite: SAME_SITE.get(attributes.get('samesite')?.toLowerCase()),
  };
}
