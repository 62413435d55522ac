import { Buffer } from 'node:buffer';
import { randomBytes } from 'node:crypto';
import { ZEROS, bytes, logEntry, newKey, quote, rootOf, sha256, uint, vec16 } from './formats.js';

const PCRS = { ima: 10, app: 13 };

/** A node with a pretend TPM. Its `ima` log is in use once something has been measured into it. */
export class FakeNode {
  boot = randomBytes(16);
  run = randomBytes(8);
  resetCount = 1;
  logs = { ima: [], app: [] };
  pcrs = {};
  approved = {};
  /** Added to the true lengths of the logs. */
  hintError = { ima: 0, app: 0 };
  #sequence = 0;

  constructor(role, keyType = 'ec') {
    this.role = role;
    this.key = newKey(keyType);
    this.node = this.key.id.toString('base64url');
    this.load(`/opt/${role}.jar`);
  }

  load(path, { log = 'app', approved = true, violation = false, digest = sha256(path) } = {}) {
    const { encoded, extension } = logEntry(PCRS[log], path, digest, violation);
    this.logs[log].push(encoded);
    this.pcrs[PCRS[log]] = sha256(this.pcrs[PCRS[log]] ?? ZEROS, extension);
    if (approved) this.approved[digest.toString('hex')] = path;
  }

  log(kind, from) {
    return Buffer.concat(this.logs[kind].slice(from));
  }

  policyEntry() {
    const logs = this.logs.ima.length > 0 ? { ima: {}, app: {} } : { app: {} };
    return { role: this.role, attester: 'tpm', keys: [this.key.base64], logs, files: { ...this.approved } };
  }

  /** `trees` are arrays of leaves, in the statement's order. */
  epoch(time, trees, timeEpoch) {
    const isWeb = this.role === 'web';
    const statement = bytes(
      bytes('sporf/epoch', [1, isWeb ? 1 : 2], this.key.id, this.boot, this.run),
      bytes(uint(8, this.#sequence++), uint(8, time), isWeb ? (timeEpoch?.id ?? ZEROS) : []),
      ...trees.map((leaves) => bytes(uint(4, leaves.length), rootOf(leaves))),
    );
    const id = sha256(statement);
    const hints = ['ima', 'app'].map((kind) => uint(4, this.logs[kind].length + this.hintError[kind]));
    const quoted = quote(this.key, id, this.pcrs, this.resetCount, this.#sequence);
    return { id, time, bytes: bytes(vec16(statement), quoted, ...hints, vec16(timeEpoch?.bytes ?? '')) };
  }
}
