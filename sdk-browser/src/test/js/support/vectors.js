import { Buffer } from 'node:buffer';
import { readFileSync } from 'node:fs';

/** Reads one of the files that the Java verifier is held to as well. */
export function readVectors(name) {
  return JSON.parse(readFileSync(new URL(`../../../../../vectors/${name}.json`, import.meta.url), 'utf8'));
}

export const hex = (text) => Buffer.from(text, 'hex');
export const base64 = (text) => Buffer.from(text, 'base64');
