// The parsing behind steps 3 and 4. It runs once for a response.

import { fromBase64Url, toBase64Url } from '../bytes.js';
import { parseEpoch } from '../epoch.js';
import { fail } from '../errors.js';
import { parseDictionary } from '../structured-fields.js';
import { splitHashes } from '../tree.js';

/** @import { Bytes } from '../bytes.js' */
/** @import { Epoch } from '../epoch.js' */
/** @import { Exchange } from './exchange.js' */
/** @import { Item } from '../structured-fields.js' */
/** @import { Inclusion } from '../tree.js' */

/** @typedef {{node: string, boot: string, run: string, salt: Bytes}} Ticket */

/**
 * @typedef {{form: 'signed', ticket: Ticket, epoch: Epoch | string, key: Inclusion}
 *   | {form: 'follow-up', ticket: Ticket, input: Item}
 *   | {form: 'static', leafHash: Bytes}} Form `epoch` is an id where the server left the epoch out
 */

/**
 * @typedef {object} Common
 * @property {Exchange} exchange
 * @property {string} endpoint after step 5, it is the policy's
 * @property {string} ticketText
 * @property {string | undefined} digestField the one that applies; none for HEAD
 * @property {Bytes | undefined} digest as that field states it
 * @property {Item | undefined} signatureInput
 * @property {Item | undefined} signature
 */

/** @typedef {Common & Form} ReceivedProof a response's proof headers, parsed but not yet believed */

const MAX_FIELD_LENGTH = 4096;

/**
 * @param {Exchange} exchange
 * @returns {Promise<ReceivedProof>}
 */
export async function parseReceivedProof(exchange) {
  const { method, status, fields } = exchange;
  for (const name of ['Sporf-Proof', 'X-Attest-URL']) {
    if (!fields.has(name.toLowerCase())) fail('no proof', `the response (status ${status}) has no ${name}`, { status });
  }
  for (const [name, value] of fields) {
    if (/[\0\r\n\u0100-\uffff]/.test(value)) fail('malformed', `${name} has a character that no header can carry`);
  }
  const field = (/** @type {string} */ name) => {
    const value = fields.get(name) ?? '';
    return value.length <= MAX_FIELD_LENGTH
      ? value
      : fail('malformed', `${name} is longer than ${MAX_FIELD_LENGTH} bytes`);
  };
  const dictionary = (/** @type {string} */ name) => parseDictionary(field(name), name);

  const [, endpoint, ticketText] =
    /^(.*)proof\/([^/]*)$/.exec(field('x-attest-url')) ?? fail('malformed', 'x-attest-url names no proof');
  const digestField = method === 'HEAD' ? undefined : status === 206 ? 'content-digest' : 'unencoded-digest';
  const hasDigest = digestField !== undefined && fields.has(digestField);
  return {
    ...(await parseForm(dictionary('sporf-proof'), ticketText)),
    exchange,
    endpoint,
    ticketText,
    digestField,
    digest: hasDigest ? bytesOf(dictionary(digestField).get('sha-256'), `sha-256 in ${digestField}`) : undefined,
    signatureInput: dictionary('signature-input').get('sporf'),
    signature: dictionary('signature').get('sporf'),
  };
}

/**
 * @param {Map<string, Item>} members
 * @param {string} ticket
 * @returns {Promise<Form>}
 */
async function parseForm(members, ticket) {
  if (members.get('v')?.text !== '1') fail('malformed', 'sporf-proof has an unknown version');
  for (const [name, { parameters }] of members) {
    if (name !== 'input' && parameters.size > 0) fail('malformed', `${name} in sporf-proof has parameters`);
  }
  const names = [...members.keys()].sort().join(' ');
  const input = members.get('input');
  if (names === 'static v' && members.get('static')?.value === true) {
    return { form: 'static', leafHash: (ticket.startsWith('s.') && fromBase64Url(ticket.slice(2), 32)) || badTicket() };
  }
  if (names === 'input v' && input && Array.isArray(input.value)) {
    return { form: 'follow-up', ticket: parseTicket(ticket), input };
  }
  if (names !== 'epoch index path v' && names !== 'have index path v') {
    fail('malformed', 'sporf-proof has none of its three forms');
  }

  const index = members.get('index')?.value;
  if (typeof index !== 'number' || index < 0 || index >= 2 ** 31) fail('malformed', 'sporf-proof has a bad index');
  const hashes = bytesOf(members.get('path'), 'path in sporf-proof');
  if (hashes.length % 32 !== 0) fail('malformed', 'path in sporf-proof is not a run of hashes');
  const path = splitHashes(hashes);
  const bytes = bytesOf(members.get('epoch') ?? members.get('have'), 'the epoch in sporf-proof');
  if (members.has('have') && bytes.length !== 32) fail('malformed', 'have in sporf-proof is not an epoch id');
  const epoch = members.has('have') ? toBase64Url(bytes) : await parseEpoch(bytes);
  return { form: 'signed', ticket: parseTicket(ticket), epoch, key: { index, path } };
}

/**
 * @param {string} text
 * @returns {Ticket}
 */
function parseTicket(text) {
  const [, node, boot, run, salt] = /^([^.]*)\.([^.]*)\.([^.]*)\.[\w-]{1,32}\.([^.]*)$/.exec(text) ?? badTicket();
  if (!fromBase64Url(node, 16) || !fromBase64Url(boot, 16) || !fromBase64Url(run, 8)) badTicket();
  return { node, boot, run, salt: fromBase64Url(salt, 16) ?? badTicket() };
}

/** @returns {never} */
function badTicket() {
  return fail('malformed', "x-attest-url has no ticket for the proof's form");
}

/**
 * @param {Item | undefined} item
 * @param {string} what
 */
function bytesOf(item, what) {
  return item?.value instanceof Uint8Array ? item.value : fail('malformed', `${what} is not a byte sequence`);
}
