// Which of a response's fields Firefox gets to act on.

import { sporfMember } from '/lib/check/received-proof.js';
import { fail } from '/lib/errors.js';
import { hasStaticProof } from './caching.js';
import { header, isMultiline, pairsOf } from './headers.js';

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
/** Each takes one value. Firefox ignores one that has two, even if they are equal. */
const ISOLATING = ['embedder', 'opener', 'resource'].map((kind) => `cross-origin-${kind}-policy`);
const FRAME_ANCESTORS = /(^|[;,])\s*frame-ancestors(?![^\s;,])/i;

/**
 * Fails if a line that was added, and that no extension can remove, would void a restriction of the application's.
 *
 * @param {HeaderList | undefined} arrived
 * @param {[string, string][]} lines the covered ones
 */
export function checkNoneVoided(arrived, lines) {
  for (const field of [...ISOLATING, 'x-frame-options']) {
    const [own, all] = [lines, pairsOf(arrived)].map((pairs) => valueIn(pairs, field));
    // Browsers refuse to frame a page whose values conflict, unless quotes hide one.
    const isStricter = field === 'x-frame-options' && all.includes(own) && !all.includes('"');
    if (own && all !== own && !isStricter) {
      fail('bad signature', `the response's field ${field} has a value that was added on its way`, { field });
    }
  }
}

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
  return [...kept, ...covered, ...framingPolicy(arrived, lines)];
}

/**
 * Any policy with `frame-ancestors` makes Firefox ignore X-Frame-Options. An added one cannot be removed, so the
 * application's rule is put beside it, as another policy.
 *
 * @param {HeaderList} arrived
 * @param {[string, string][]} lines
 * @returns {HeaderList}
 */
function framingPolicy(arrived, lines) {
  const name = 'content-security-policy';
  const [isOwn, isThere] = [lines, pairsOf(arrived)].map((pairs) => FRAME_ANCESTORS.test(valueIn(pairs, name)));
  const rule = valueIn(lines, 'x-frame-options');
  if (isOwn || !isThere || !/deny|sameorigin/i.test(rule)) return [];
  return [{ name, value: `frame-ancestors ${/deny/i.test(rule) ? "'none'" : "'self'"}` }];
}

/**
 * @param {[string, string][]} lines
 * @param {string} field
 */
function valueIn(lines, field) {
  return lines.flatMap(([name, value]) => (name === field ? [value] : [])).join(', ');
}
