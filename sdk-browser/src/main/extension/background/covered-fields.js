// Which of a response's fields Firefox gets to act on.

import { sporfMember } from '/lib/check/received-proof.js';
import { hasStaticProof } from './caching.js';
import { header, isMultiline } from './headers.js';

/** @import { HeaderList } from './headers.js' */

/** These stay as they came. */
const UNTOUCHED = new RegExp(
  `^(${[
    // They belong to a hop or a coding.
    'age|alt-svc|connection|content-encoding|content-length|date|keep-alive|proxy-.*|server|trailer|transfer-encoding|via',
    // A change to one of these fails the page.
    'content-disposition|content-range|content-type|location',
    // Firefox lets no extension take these away.
    'access-control-.*|content-security-policy|cross-origin-(embedder|opener|resource)-policy|x-frame-options',
    // A page's own library needs these.
    'sporf-.*|x-attest-url',
  ].join('|')})$`,
);
/** A proxy may add these, which only restrict a page, where the application has set none. */
const RESTRICTIONS = new Map([
  ['content-security-policy-report-only', /^/],
  ['permissions-policy', /^/],
  ['referrer-policy', /^(no-referrer|same-origin|strict-origin(-when-cross-origin)?)$/i],
  ['strict-transport-security', /max-age="?0*[1-9]/i],
  ['x-content-type-options', /^/],
]);
/** A static file's proof leaves these out, and Firefox needs them to revalidate its copy, which is checked again. */
const VALIDATORS = ['etag', 'last-modified'];

/**
 * @param {HeaderList | undefined} arrived
 * @param {[string, string][]} lines the covered ones
 * @returns {HeaderList}
 */
export function onlyCovered(arrived = [], lines) {
  /** @type {Map<string, string[]>} */
  const fields = new Map();
  const signature = ['signature', 'signature-input'].map((name) => [name, sporfMember(header(arrived, name))]);
  for (const [name = '', value] of [...lines, ...signature]) {
    if (value !== undefined && !UNTOUCHED.test(name)) fields.set(name, [...(fields.get(name) ?? []), value]);
  }
  const validators = hasStaticProof(arrived) ? VALIDATORS : [];
  const kept = arrived.filter(({ name, value = '' }) => {
    const field = name.toLowerCase();
    const isHarmless = validators.includes(field) || RESTRICTIONS.get(field)?.test(value);
    return UNTOUCHED.test(field) || (!fields.has(field) && isHarmless);
  });
  const covered = [...fields].map(([name, values]) => ({ name, value: values.join(isMultiline(name) ? '\n' : ', ') }));
  return [...kept, ...covered];
}
