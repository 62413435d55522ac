import { equal } from '/lib/bytes.js';
import { fail } from '/lib/errors.js';
import { cutFrom } from '/lib/live/cut-answer.js';
import { readBody, withDeadline } from '/lib/live/http.js';
import { fetchAnonymously } from '../own-requests.js';
import { header } from './headers.js';
import { MAX_BODY_BYTES } from './held-body.js';

/** @import { Bytes } from '/lib/bytes.js' */
/** @import { Verifier } from '/lib/sporf.js' */
/** @import { Begun, ResponseDetails } from './hop.js' */

const WHOLE_MILLIS = 30_000;

/**
 * A cache that makes a range or a head from a stored response passes on the proof of the whole. So the whole is
 * fetched and checked, and the part must be what it gives.
 *
 * @param {Verifier} verifier
 * @param {Request} asked
 * @param {ResponseDetails} part
 * @returns {Promise<{lines: [string, string][], begin: (body: Bytes) => Begun}>}
 */
export async function checkWhole(verifier, asked, { statusCode, responseHeaders }) {
  const request = verifier.prepare('GET', asked.url, { fresh: true });
  const { status, headers, body } = await withDeadline(WHOLE_MILLIS, asked.signal, async (signal) => {
    const init = /** @type {const} */ ({ headers: request.headers, cache: 'no-store', redirect: 'error', signal });
    const response = await fetchAnonymously(request.url, init);
    const bytes = await readBody(response, MAX_BODY_BYTES, 'the body');
    return { status: response.status, headers: response.headers, body: bytes };
  });
  const screened = await verifier.screen(request, { status, headers, body, sight: 'same-origin page' });
  if (!screened.proof.isShared)
    fail('wrong request', 'a cache has answered with part of a response that is not public');
  const check = await verifier.judge(screened);

  const due = cutFrom({ status, headers: check.headers, body }, asked);
  if (due.status !== statusCode) fail('bad signature', `the server proved another status than ${statusCode}`);
  for (const name of ['content-disposition', 'content-range', 'content-type', 'location']) {
    if ((due.headers.get(name) ?? undefined) !== header(responseHeaders, name)) {
      fail('bad signature', `the response's field ${name} is not that of the whole response`);
    }
  }
  return {
    lines: [...due.headers],
    begin: (bytes) =>
      equal(bytes, due.body) ? check : fail('body changed', 'the range is not part of the proved body'),
  };
}
