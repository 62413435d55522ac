import { MIB } from './bytes.js';
import { VerificationError, fail } from './errors.js';
import { Json } from './json.js';
import { attestationKey } from './policy.js';
import { openSignedDocument } from './signed-document.js';

/** @import { Bytes } from './bytes.js' */
/** @import { ServerEntry } from './policy.js' */

/**
 * @param {Bytes} bytes
 * @param {string} node
 * @param {ServerEntry} entry
 * @param {number} now
 * @returns the attestation key in the certificate, and when that expires
 */
export async function checkCertificate(bytes, node, entry, now) {
  try {
    const payload = await openSignedDocument(bytes, 'node-certificate', entry.enrolmentKeys);
    const json = Json.parse(payload, 'certificate', MIB).only('role', 'key', 'expires');
    json.get('role').oneOf(entry.role);
    const key = attestationKey(json.get('key'));
    const expires = json.get('expires').time();
    if ((await key.id()) !== node) json.refuse('is for another node');
    if (now > expires) json.refuse(`expired at ${new Date(expires).toISOString()}`);
    return { key, expires };
  } catch (error) {
    if (!(error instanceof VerificationError)) throw error;
    return fail('unknown server', `node ${node} has no valid certificate: ${error.detail}`);
  }
}
