// The public API. Every other module is internal.

export { Client } from './client.js';
export { VerificationError } from './errors.js';
export { checkEvidence } from './check/evidence-file.js';
export { VerifiedEventSource } from './event-source.js';
export { FetchedPolicy } from './live/fetched-policy.js';
export { Gate } from './gate.js';
export { keyIdOf } from './keys.js';
export { MessageVerifier } from './messages.js';
export { Policy } from './policy.js';
export { Verifier } from './verifier.js';

/** @typedef {import('./errors.js').Cause} Cause */
/** @typedef {import('./verdict.js').Verdict} Verdict */
/** @typedef {import('./verdict.js').FailedVerdict} FailedVerdict */
/** @typedef {import('./client.js').VerifiedStream} VerifiedStream */
/** @typedef {import('./event-source.js').VerifiedEvent} VerifiedEvent */
/** @typedef {import('./messages.js').MessageResult} MessageResult */

/**
 * @template [V=Verdict]
 * @typedef {import('./verifier.js').Check<V>} Check
 */

/**
 * @template [V=Verdict]
 * @typedef {import('./client.js').VerifiedResponse<V>} VerifiedResponse
 */
