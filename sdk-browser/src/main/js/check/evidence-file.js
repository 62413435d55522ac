import { MIB, toBase64 } from '../bytes.js';
import { fail } from '../errors.js';
import { Json, WRAPPER_TOKENS } from '../json.js';
import { Policy } from '../policy.js';
import { parseProofs, proved, writeProofs } from '../proofs.js';
import { verdictOf } from '../verdict.js';
import { COVERED_FIELDS, toExchange } from './exchange.js';
import { emptyLogs, entriesOf } from './node-records.js';
import { ResponseSteps } from './response-steps.js';

/** @import { Bytes } from '../bytes.js' */
/** @import { Proved } from '../proofs.js' */
/** @import { Verdict } from '../verdict.js' */
/** @import { Exchange } from './exchange.js' */
/** @import { GoodEpoch } from './good-epoch.js' */
/** @import { BootLogs, NodeRecords } from './node-records.js' */

/**
 * @typedef {object} CheckedEvidence
 * @property {Verdict} verdict its `time` is when the policy was judged
 * @property {string} method
 * @property {string} url with only the parts that the proof covers: for a static file, no query
 * @property {number} status
 * @property {Record<string, string>} headers the fields that the proof covers
 * @property {Uint8Array} body
 */

const MAX_BYTES = 256 * MIB;
const MAX_BODY_BYTES = 64 * MIB;
const MEMBERS = ['method', 'url', 'nonce', 'status', 'headers', 'body', 'proofs', 'logs', 'certificates'];

/**
 * @param {Exchange} exchange
 * @param {Proved} answer
 * @param {GoodEpoch} good the answer's epoch
 */
export function writeEvidence({ method, url, nonce, status, fields, body, bodyIsKnown }, answer, good) {
  if (!bodyIsKnown) throw new TypeError('evidence needs the body, which was not read');
  if (body.length > MAX_BODY_BYTES) throw new RangeError('evidence holds a body of at most 64 MiB');
  const evidence = {
    sporf: 'evidence',
    version: 1,
    method,
    url,
    nonce,
    status,
    headers: Object.fromEntries(fields),
    body: toBase64(body),
    proofs: toBase64(writeProofs(answer)),
    logs: inBase64(good.logs),
    certificates: inBase64(good.certificates),
  };
  return `${JSON.stringify(evidence, null, 2)}\n`;
}

/**
 * Checks an evidence file with no network, judging the policy at the attested time.
 *
 * @param {string | ArrayBuffer | Uint8Array} source
 * @param {Policy} policy
 * @returns {Promise<CheckedEvidence>}
 */
export async function checkEvidence(source, policy) {
  if (!(policy instanceof Policy)) throw new TypeError('policy must be a Policy');
  const json = Json.parse(source, 'evidence', MAX_BYTES, WRAPPER_TOKENS).document('evidence', MEMBERS);
  const exchange = readExchange(json);
  const records = savedRecords(json);
  const answer = proved((await parseProofs(json.get('proofs').base64(), 1))[0]);
  const { proof, good } = await ResponseSteps.saved(policy, exchange, answer, records);

  // The file's writer chose its other parts, and no proof covers them.
  const { method, origin, path, query, status, fields, body } = exchange;
  const url = origin + path + (proof.form === 'static' || query === '?' ? '' : query);
  const headers = Object.fromEntries([...fields].filter(([name]) => COVERED_FIELDS.includes(name)));
  const verdict = verdictOf('ATTESTED', { ...exchange, url }, good);
  return { verdict, method, url, status, headers, body };
}

/** @param {Json} json */
function readExchange(json) {
  const body = json.get('body').base64();
  if (body.length > MAX_BODY_BYTES) json.refuse('has a body larger than 64 MiB');
  const headers = json.get('headers').members();
  const exchange = toExchange(
    { method: json.get('method').string(), url: json.get('url').string(), nonce: json.optional('nonce')?.string() },
    {
      status: json.get('status').integer(100, 999),
      headers: headers.map(([name, value]) => [name, value.string()]),
      body,
    },
  );
  return headers.every(([name]) => exchange.fields.has(name))
    ? exchange
    : json.get('headers').refuse("may hold only covered fields and the proof's own, in lower case");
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

/** @param {[string, Bytes][]} attachments of two with one name, the longer is kept */
function inBase64(attachments) {
  const bySize = [...attachments].sort(([, a], [, b]) => a.length - b.length);
  return Object.fromEntries(bySize.map(([name, bytes]) => [name, toBase64(bytes)]));
}
