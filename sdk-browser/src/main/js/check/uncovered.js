// "What is uncovered" in docs/formats/responses.md, in its words and its order.

import { ABSENT, UNKNOWN } from './request-commitment.js';

/** @import { BoundResponse } from './bound-response.js' */

/**
 * @param {BoundResponse} bound
 * @returns {string[]}
 */
export function uncoveredBy(bound) {
  return [...ofRequestFields(bound), ...ofRequestBody(bound), ...ofResponse(bound)];
}

/** @param {readonly string[]} uncovered */
export function withoutRequest(uncovered) {
  return ['request fields', 'request body', ...uncovered.filter((entry) => !entry.startsWith('request'))];
}

/** @param {BoundResponse} bound */
function ofRequestFields({ proof: { exchange, isShared } }) {
  const { commitment, fields } = exchange.request;
  if (isShared || !commitment?.entries) return ['request fields'];
  const names = [...commitment.entries]
    .filter(([name, entry]) => entry === UNKNOWN || (exchange.saved && entry !== ABSENT && !fields.has(name)))
    .map(([name]) => name);
  return names.sort().map((name) => `request field ${name}`);
}

/** @param {BoundResponse} bound */
function ofRequestBody({ proof: { exchange, isShared }, received }) {
  const { commitment, body, bodySalt } = exchange.request;
  const isKnown = received ? body && bodySalt : body || !isShared;
  return [
    ...(commitment?.coversBody && isKnown ? [] : ['request body']),
    ...(received?.end === 'unread' ? [`request body after byte ${received.length}`] : []),
  ];
}

/** @param {BoundResponse} bound */
function ofResponse({ proof: { roots }, groups }) {
  const isClosed = (/** @type {'unexposed' | 'cookies'} */ group) => roots.has(group) && !groups.has(group);
  const withheld = [...groups.values()].flat().flatMap(({ name, value }) => (value === undefined ? name : []));
  const names = new Set([...withheld, ...(isClosed('cookies') ? ['set-cookie'] : [])]);
  return [
    ...(isClosed('unexposed') ? ['unexposed response fields'] : []),
    ...[...names].sort().map((name) => `response field ${name}`),
  ];
}
