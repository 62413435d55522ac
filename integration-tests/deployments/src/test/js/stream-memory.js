// node stream-memory.js POLICY ORIGIN COUNT
// Reads so many events of a stream that stays open, and prints by how many bytes the memory in use has grown.

import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Client, Policy } from '../../../../../sdk-browser/src/main/js/sporf.js';

const [policyFile, origin, count] = process.argv.slice(2);
setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

function inUse() {
  collect();
  return process.memoryUsage().heapUsed;
}

const client = new Client({ policy: Policy.parse(readFileSync(policyFile, 'utf8')) });
const response = await client.stream(`${origin}/shop/ticks?count=${count}&hold=memory`);
const reader = response.body.getReader();
const decoder = new TextDecoder();
const before = inUse();
for (let text = ''; !text.endsWith(`data: tick ${count}\n\n`);) {
  const { value, done } = await reader.read();
  if (done) throw new Error('the stream ended');
  text = decoder.decode(value);
}
await response.attest();
console.log(inUse() - before);
await reader.cancel();
