import { Lru } from '../lru.js';
import { LogCopy } from './log-copy.js';

/** @import { Bytes } from '../bytes.js' */
/** @import { Epoch } from '../epoch.js' */
/** @import { LogKind } from '../policy.js' */

/**
 * The logs and certificates at hand, which are trusted for nothing. No method waits. `logs` and `certificate` give the
 * thing, throw the rejection that its fetch met, or throw `Missing`; the other two never throw.
 *
 * @typedef {object} NodeRecords
 * @property {(boot: string) => BootLogs | undefined} heldLogs however far they reach
 * @property {(boot: string, extent: Extent, hints: Partial<Lengths>) => BootLogs} logs those with a hint are asked for
 *   together, so that their fetches overlap
 * @property {(node: string) => Bytes | undefined} heldCertificate one from an earlier appraisal
 * @property {(node: string) => Bytes | undefined} certificate the node's present one, if it has one
 */

/** @typedef {'hinted' | 'to end' | 'afresh'} Extent up to the hint; all that the node has; that, with nothing cached */
/** @typedef {Record<LogKind, number>} Lengths */
/** @typedef {Record<LogKind, LogCopy> & {foundLengths: Lru<Lengths>}} BootLogs with what searches found, by PCR digest */

/** @returns {BootLogs} */
export function emptyLogs() {
  return { ima: new LogCopy(), app: new LogCopy(), foundLengths: new Lru(16) };
}

/**
 * @param {Epoch} epoch
 * @returns {string} NODE/BOOT
 */
export function bootOf({ node, boot }) {
  return `${node}/${boot}`;
}

/** @param {Partial<Lengths>} hints */
export function entriesOf(hints) {
  return /** @type {[LogKind, number][]} */ (Object.entries(hints));
}
