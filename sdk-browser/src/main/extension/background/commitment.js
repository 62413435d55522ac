// What a request to an added site vouches for.

import { header, pairsOf, withHeaders } from './headers.js';

/** @import { Bytes } from '/lib/bytes.js' */
/** @import { Verifier } from '/lib/sporf.js' */
/** @import { HeaderList } from './headers.js' */
/** @import { RequestDetails } from './hop.js' */

/** Starts the extension's nonces, to tell its fields from those of a page's library. */
const MARK = 'extension-';
const NO_FIELDS = {
  'Sporf-Nonce': undefined,
  'Sporf-Have': undefined,
  'Sporf-Request': undefined,
  'Sporf-Salt': undefined,
};
/** Firefox sets these unasked, some of them late, and proxies and privacy extensions rewrite them. */
const BROWSER_FIELDS = [
  ...['accept-encoding', 'alt-used', 'cache-control', 'connection', 'content-length', 'dnt', 'host', 'origin'],
  ...['pragma', 'priority', 'referer', 'te', 'upgrade-insecure-requests', 'user-agent'],
];

/**
 * Firefox copies a request's fields to the next after a redirect or a challenge. There they would be wrong, and would
 * give another origin the hash of a cookie with its salt.
 *
 * @param {HeaderList | undefined} headers
 * @returns {HeaderList | undefined} undefined if the request has none of the extension's fields
 */
export function withoutEarlierCommitment(headers) {
  return header(headers, 'sporf-nonce')?.startsWith(MARK) ? withHeaders(headers, NO_FIELDS) : undefined;
}

/**
 * @param {Verifier} verifier
 * @param {RequestDetails} details
 * @param {Bytes | null | undefined} body undefined if it is unknown
 * @returns {Promise<HeaderList>} the request's fields, with Sporf's
 */
export async function withCommitment(verifier, { method, url, type, requestHeaders }, body) {
  const given = withoutEarlierCommitment(requestHeaders) ?? requestHeaders;
  // A page that verifies for itself needs its own commitment signed. The two verifiers hold different epochs.
  if (header(given, 'sporf-request') && header(given, 'sporf-nonce')) {
    return withHeaders(given, { 'Sporf-Have': undefined });
  }
  // The response's check names a bad policy.
  const asked = (await verifier.admit(url).catch(() => [])).flatMap(({ coveredFields }) => coveredFields);
  const headers = pairsOf(given).filter(([name, value]) => asked.includes(name) || !isBrowsers(name, value, type));
  const prepared = await verifier.prepare(method, url, { headers, body, unknownFields: [] });
  const own = Object.keys(NO_FIELDS).map((name) => [name, prepared.headers[name]]);
  return withHeaders(given, { ...Object.fromEntries(own), 'Sporf-Nonce': MARK + prepared.nonce });
}

/**
 * @param {string} name
 * @param {string} value
 * @param {string} type the request's
 */
function isBrowsers(name, value, type) {
  const isScripted = type === 'xmlhttprequest';
  if (name === 'accept') return !isScripted || value === '*/*';
  if (name === 'accept-language') return !isScripted || value.replace(/;q=[\d.]+/g, '') === navigator.languages.join();
  return BROWSER_FIELDS.includes(name) || /^(sec|proxy)-/.test(name);
}
