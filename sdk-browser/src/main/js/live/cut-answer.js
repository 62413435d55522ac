import { EMPTY } from '../bytes.js';
import { readFields } from '../check/field-syntax.js';
import { meetsIfRange, resolveRange } from '../check/request-steps.js';

/** @import { Bytes } from '../bytes.js' */

/** @typedef {{status: number, headers: Headers, body: Bytes}} Answer */

/**
 * Makes the range or the head that was asked for from the whole response, as a cache had done without a proof. As a
 * server may, it gives the whole for several ranges, or for a validator that does not match.
 *
 * @param {Answer} whole a verified answer to a GET
 * @param {Request} asked
 * @returns {Answer}
 */
export function cutFrom(whole, asked) {
  const { status, body } = whole;
  const headers = new Headers(whole.headers);
  if (asked.method === 'HEAD') {
    headers.set('Content-Length', String(body.length));
    return { status, headers, body: EMPTY };
  }
  const wanted = asked.headers.get('Range') ?? '';
  const isCurrent = !asked.headers.has('If-Range') || meetsIfRange(readFields(asked.headers), [...headers]);
  if (status !== 200 || !resolveRange(wanted, Number.MAX_SAFE_INTEGER) || !isCurrent) return whole;
  const range = resolveRange(wanted, body.length);
  headers.set('Content-Range', `bytes ${range ? `${range.first}-${range.last}` : '*'}/${body.length}`);
  if (!range) return { status: 416, headers, body: EMPTY };
  return { status: 206, headers, body: body.subarray(range.first, range.last + 1) };
}
