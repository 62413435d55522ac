/** @import { Epoch } from '../epoch.js' */
/** @import { ServerEntry } from '../policy.js' */
/** @import { Extent, Lengths } from './node-records.js' */

/**
 * @typedef {{what: 'logs', boot: string, extent: Extent, hints: Partial<Lengths>}
 *   | {what: 'certificate', node: string}
 *   | {what: 'appraisal', epoch: Epoch, entries: ServerEntry[]}} Need
 */

/** What a check throws when it can neither accept nor reject. Its caller gets what is needed, and runs it again. */
export class Missing extends Error {
  /** @param {Need} need */
  constructor(need) {
    super(`missing: ${need.what}`);
    this.need = need;
  }
}
