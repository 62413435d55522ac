// A server's side of docs/formats/exchange.md, sharing no code with the library.

import { Buffer } from 'node:buffer';
import { randomBytes } from 'node:crypto';
import { bytes, sha256, vec16 } from './formats.js';

const FIXED = ['authorization', 'cookie', 'content-type', 'content-encoding', 'x-http-method-override'];
const SAFELISTED = ['cache-control', 'content-language', 'content-type', 'expires', 'last-modified', 'sporf-refused'];
const HELD = ['cache-control', 'etag', 'vary'];

const saltOf = (secret, label) => sha256('sporf/salt\0', secret, label);
const hashOf = (salt, name, value) => sha256('sporf/field\0', salt, vec16(name), Buffer.from(value, 'latin1'));
const secretOf = ({ headers }) => Buffer.from(headers['sporf-salt'], 'base64url');

/** The names of the request's fields that are not as its commitment says. */
export function refusedFields(request) {
  const list = /fields="(.*)"/.exec(request.headers['sporf-request'] ?? '')?.[1];
  if (list === undefined) return [];
  const listed = list.match(/\S+/g)?.map((item) => item.split('=')) ?? [];
  const actual = (name) => {
    const value = request.headers[name];
    const caseless = name === 'content-type' && !value?.includes('boundary=') ? value?.toLowerCase() : value;
    return value ? hashOf(saltOf(secretOf(request), name), name, caseless).toString('base64url') : '';
  };
  const entries = new Map([...FIXED.map((name) => [name, '']), ...listed]);
  return [...entries].filter(([name, entry]) => entry !== '?' && entry !== actual(name)).map(([name]) => name);
}

/** Sporf-Received, for a server that reads `length` bytes. */
export function receivedOf(request, length = request.raw.length) {
  if (request.raw.length === 0) return {};
  const blocks = [];
  for (let at = 0; at < length; at += 1 << 20) {
    blocks.push(sha256(request.raw.subarray(at, Math.min(length, at + (1 << 20)))));
  }
  const hash = sha256('sporf/body\0', saltOf(secretOf(request), '@body'), ...blocks).toString('base64');
  const declared = request.headers['content-length'] ? `, declared=${request.headers['content-length']}` : '';
  const end = length < request.raw.length ? 'unread' : 'whole';
  return { 'sporf-received': `length=${length}${declared}, end=${end}, hash=:${hash}:` };
}

/** Adds the groups' lists to a response's headers, and gives the value of Sporf-Fields. */
export function cover(headers, isStatic) {
  const groups = { exposed: [], unexposed: [], cookies: [] };
  for (const name of Object.keys(headers).sort()) {
    const group = name === 'set-cookie' ? 'cookies' : SAFELISTED.includes(name) ? 'exposed' : 'unexposed';
    groups[group].push(...[headers[name]].flat().map((value) => [name, value]));
  }
  const present = Object.entries(groups).filter(([group, lines]) => group === 'exposed' || lines.length > 0);
  const roots = present.map(([group, lines]) => {
    const secret = isStatic ? Buffer.alloc(16) : randomBytes(16);
    const hashes = lines.map(([name, value], i) => hashOf(saltOf(secret, `${i}`), name, value));
    const clues = lines.map(([name, value], i) =>
      HELD.includes(name)
        ? `/${name}:=${bytes(value).toString('base64url')}`
        : `/${name}:${value.length}.${hashes[i].subarray(0, 3).toString('base64url')}`,
    );
    const list = secret.toString('base64url') + clues.join('');
    if (group === 'cookies') {
      headers['set-cookie'] = [headers['set-cookie'], `sporf-cookies=${list}; Max-Age=0; HttpOnly`].flat();
    } else if (lines.length > 0) headers[`sporf-${group}`] = list;
    const root = sha256('sporf/fields\0', ...lines.flatMap(([name], i) => [vec16(name), hashes[i]]));
    return `${group}=:${root.toString('base64')}:`;
  });
  return roots.join(', ');
}

export function seenOf(...parts) {
  const sum = (part) => [...bytes(`${part ?? ''}`)].reduce((h, byte) => (31 * h + byte) % 65_536, 0);
  return parts.map((part) => sum(part).toString(16).padStart(4, '0')).join('');
}
