// Fixes the bytes of a request's body, so that those sent are those that the server's hash is compared with.

import { randomBytes, toHex } from '../bytes.js';
import { SentBody } from '../check/request-body.js';

/** @typedef {{body: Blob | ReadableStream | null, sentBody: SentBody}} OutgoingBody one to send, and its record */

const NO_BODY = new Blob([]);

/**
 * The same options, with a body of bytes as a Blob. That copies them once, where reading them back from a Request would
 * three times. An instance of a class stays as it is, since its getters may work on no other object.
 *
 * @template {RequestInit} T
 * @param {T} init
 * @returns {T}
 */
export function withFixedBytes(init) {
  const { body } = init;
  const isBytes = body instanceof ArrayBuffer || ArrayBuffer.isView(body);
  const isPlain = Object.getPrototypeOf(init) === Object.prototype;
  return isBytes && isPlain ? Object.create(init, { body: { value: new Blob([body]) } }) : init;
}

/**
 * @param {BodyInit | null | undefined} given what the caller passed as `body`, if that is known
 * @param {Request | Response} holder has the same body, and the Content-Type that goes with it
 * @returns {Promise<OutgoingBody>}
 */
export async function outgoingBody(given, holder) {
  if (holder.body && (given instanceof ReadableStream || Symbol.asyncIterator in Object(given))) {
    const sentBody = new SentBody();
    return { body: holder.body.pipeThrough(sentBody.recorder()), sentBody };
  }
  const blob = await blobOf(given, holder);
  const hasBody = holder.bodyUsed || (given !== undefined && given !== null);
  return { body: hasBody ? blob : null, sentBody: new SentBody(blob) };
}

/**
 * @param {BodyInit | null | undefined} given
 * @param {Request | Response} holder
 */
async function blobOf(given, holder) {
  if (given instanceof FormData) return multipart(given, holder.headers.get('Content-Type') ?? '');
  if (given instanceof Blob) return given;
  // In Firefox a request's `body` is undefined, whether or not it has one.
  return holder.body === null ? NO_BODY : new Blob([await holder.blob()]);
}

/**
 * HTML's multipart/form-data encoding. A runtime's own would copy every file into memory to show its bytes.
 *
 * @param {FormData} form
 * @param {string} contentType
 */
function multipart(form, contentType) {
  const boundary = /boundary="?([^";]+)/i.exec(contentType)?.[1] ?? toHex(randomBytes(16));
  const withCrlf = (/** @type {string} */ text) => text.replace(/\r\n|\r|\n/g, '\r\n');
  const quoted = (/** @type {string} */ text) => `"${text.replace(/[\r\n"]/g, encodeURIComponent)}"`;
  const parts = [...form].flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(withCrlf(name))}`;
    if (typeof value === 'string') return [`${head}\r\n\r\n${withCrlf(value)}\r\n`];
    const type = value.type || 'application/octet-stream';
    return [`${head}; filename=${quoted(value.name)}\r\nContent-Type: ${type}\r\n\r\n`, value, '\r\n'];
  });
  return new Blob([...parts, `--${boundary}--\r\n`]);
}
