import { EMPTY, MIB } from '../bytes.js';
import { fail } from '../errors.js';
import { Json } from '../json.js';
import { Policy } from '../policy.js';
import { parseProofs, proved } from '../proofs.js';
import { verdictOf } from '../verdict.js';
import { MAX_BODY_BYTES, MAX_REQUEST_BODY_BYTES } from './evidence-writer.js';
import { toExchange } from './exchange.js';
import { isValue, isName, joinLines, readFields } from './field-syntax.js';
import * as firstVersion from './first-version.js';
import { emptyLogs, entriesOf } from './node-records.js';
import { SentBody } from './request-body.js';
import { entryFor, parseCommitment } from './request-commitment.js';
import { GROUPS, MAX_LINES } from './response-fields.js';
import { ResponseSteps } from './response-steps.js';
import { hashField } from './salted-hash.js';
import { bindSavedStream, readSavedStream } from './saved-stream.js';

/** @import { Verdict } from '../verdict.js' */
/** @import { Exchange, KnownRequest } from './exchange.js' */
/** @import { BootLogs, NodeRecords } from './node-records.js' */
/** @import { Group, Line } from './response-fields.js' */

/**
 * @typedef {object} CheckedEvidence
 * @property {Verdict} verdict its `time` is when the policy was judged
 * @property {string} method
 * @property {string} url with only the parts that the proof covers: for a static file, no query
 * @property {{headers: Record<string, string>, body: Uint8Array | undefined}} request what the file proves of it
 * @property {number} status
 * @property {Record<string, string>} headers the fields that the proof covers
 * @property {Uint8Array} body of a stream, the chunks that the file shows
 */

const MAX_BYTES = 256 * MIB;
const MAX_TOKENS = 10_000;
const MEMBERS = ['method', 'url', 'nonce', 'status', 'headers', 'body', 'proofs', 'logs', 'certificates'];
const HEADERS = [
  ...['sporf-proof', 'x-attest-url', 'sporf-digest', 'sporf-fields', 'sporf-received'],
  ...['sporf-stream', 'signature-input', 'signature'],
];

/**
 * Checks an evidence file with no network, judging the policy at the attested time.
 *
 * @param {string | ArrayBuffer | Uint8Array} source
 * @param {Policy} policy
 * @returns {Promise<CheckedEvidence>}
 */
export async function checkEvidence(source, policy) {
  if (!(policy instanceof Policy)) throw new TypeError('policy must be a Policy');
  const json = Json.parse(source, 'evidence', MAX_BYTES, MAX_TOKENS);
  const version = json.get('version').integer(0, Number.MAX_SAFE_INTEGER) === 1 ? 1 : 2;
  json.document('evidence', version === 1 ? MEMBERS : [...MEMBERS, 'request', 'lines', 'stream'], version);
  const exchange = await readExchange(json, version);
  const records = savedRecords(json);
  const answer = proved((await parseProofs(json.get('proofs').base64(), 1))[0]);
  const stream = json.optional('stream') && (await readSavedStream(json.get('stream')));
  const { bound, good } = await ResponseSteps.saved(
    policy,
    exchange,
    answer,
    records,
    stream && ((head) => bindSavedStream(head, stream, answer)),
  );
  if (bound.proof.isShared && json.optional('request')) json.refuse('has a request, which its proof does not cover');

  // The file's writer chose its other parts, and no proof covers them.
  const { method, origin, path, query, request, status, body } = exchange;
  const url = origin + path + (bound.proof.form === 'static' || query === '?' ? '' : query);
  const sent = bound.received && (await request.body?.block(0, bound.received.length));
  const verdict = verdictOf('ATTESTED', bound, good);
  const uncovered = Object.freeze([...verdict.uncovered, ...(stream?.uncovered ?? [])]);
  return {
    verdict: Object.freeze({ ...verdict, url, uncovered }),
    method,
    url,
    request: { headers: Object.fromEntries(joinLines(request.fields)), body: sent },
    status,
    headers: Object.fromEntries(joinLines(readFields(bound.lines))),
    body: stream?.body ?? body,
  };
}

/**
 * @param {Json} json
 * @param {number} version
 * @returns {Promise<Exchange>}
 */
async function readExchange(json, version) {
  if (json.optional('stream') && json.optional('body')) json.refuse('has both a body and a stream');
  const body = json.optional('stream') ? EMPTY : json.get('body').base64();
  if (body.length > MAX_BODY_BYTES) json.refuse('has a body larger than 64 MiB');
  const headers = json.get('headers').only(...(version === 1 ? firstVersion.HEADERS : HEADERS));
  const pairs = headers.members().map(([name, value]) => /** @type {const} */ ([name, readValue(value)]));
  const exchange = await toExchange(
    { method: json.get('method').string(), url: json.get('url').string(), nonce: json.optional('nonce')?.string() },
    {
      status: json.get('status').integer(100, 999),
      headers: pairs,
      body,
    },
  );
  const request = json.optional('request');
  return {
    ...exchange,
    request: request ? await readRequest(request) : exchange.request,
    // Version 1 signed a tab as it was.
    fields: version === 1 ? new Map(pairs) : exchange.fields,
    saved: { version, groups: version === 1 ? new Map() : await readGroups(json.get('lines')) },
  };
}

/**
 * @param {Json} json
 * @returns {Promise<KnownRequest>}
 */
async function readRequest(json) {
  json.only('commitment', 'fields', 'bodySalt', 'body');
  const commitment = parseCommitment(json.get('commitment').string());
  const fields = new Map();
  for (const [name, field] of json.optional('fields')?.members() ?? []) {
    const value = readValue(field.only('value', 'salt').get('value'));
    const salt = readHash(field.get('salt'));
    if (!isName(name)) field.refuse('is not a name in lower case');
    if ((await entryFor(salt, name, value)) !== commitment.entries?.get(name)) {
      fail('wrong request', `the request's field ${name} is not the one that was vouched for`);
    }
    fields.set(name, [value]);
  }
  const body = json.optional('body')?.base64();
  if (body && body.length > MAX_REQUEST_BODY_BYTES) json.refuse('has a body larger than 1 MiB');
  const salt = body ? json.get('bodySalt') : json.optional('bodySalt');
  return { commitment, fields, secret: undefined, bodySalt: salt && readHash(salt), body: body && SentBody.of(body) };
}

/** @param {Json} json */
async function readGroups(json) {
  json.only(...GROUPS).get('exposed');
  /** @type {Map<Group, Line[]>} */
  const groups = new Map();
  for (const group of GROUPS) {
    const lines = json.optional(group)?.items(0, MAX_LINES);
    if (lines) groups.set(group, await Promise.all(lines.map(readLine)));
  }
  return groups;
}

/**
 * @param {Json} json
 * @returns {Promise<Line>}
 */
async function readLine(json) {
  const name = json.get('name').string();
  if (!isName(name)) json.refuse('has no name in lower case');
  if (json.optional('hash')) return { name, hash: readHash(json.only('name', 'hash').get('hash')) };
  const value = readValue(json.only('name', 'value', 'salt').get('value'));
  const salt = readHash(json.get('salt'));
  return { name, value, salt, hash: await hashField(salt, name, value) };
}

/** @param {Json} json */
function readValue(json) {
  const value = json.string();
  return isValue(value) ? value : json.refuse('has a character that no header can carry');
}

/** @param {Json} json a hash or a salt */
function readHash(json) {
  const bytes = json.base64();
  return bytes.length === 32 ? bytes : json.refuse('must be 32 bytes');
}

/**
 * @param {Json} json
 * @returns {NodeRecords} the file has all that there is, so nothing is ever `Missing`
 */
function savedRecords(json) {
  const [logs, certificates] = ['logs', 'certificates'].map(
    (member) =>
      new Map(
        json
          .get(member)
          .members()
          .map(([name, value]) => [name, value.base64()]),
      ),
  );
  /** @type {Map<string, BootLogs>} */
  const parsed = new Map();
  return {
    heldLogs: (boot) => parsed.get(boot),
    logs(boot, extent, hints) {
      const copies = parsed.get(boot) ?? emptyLogs();
      parsed.set(boot, copies);
      for (const [kind, hint] of entriesOf(hints)) {
        if (copies[kind].length > 0 || (extent === 'hinted' && hint === 0)) continue;
        const name = `${boot}/${kind}`;
        copies[kind].append(logs.get(name) ?? fail('proof unavailable', `the evidence lacks the log ${name}`));
      }
      return copies;
    },
    heldCertificate: () => undefined,
    certificate: (node) => certificates.get(node),
  };
}
