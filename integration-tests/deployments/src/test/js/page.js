// node page.js POLICY URL...
// Fetches the parts of a page one after another, attests them together, and prints each level.

import { readFileSync } from 'node:fs';
import { Policy, Verifier } from '../../../../../sdk-browser/src/main/js/sporf.js';

const [policyFile, ...urls] = process.argv.slice(2);
const verifier = new Verifier({ policy: Policy.parse(readFileSync(policyFile, 'utf8')) });

const checks = [];
for (const url of urls) {
  const request = verifier.prepare('GET', url);
  const response = await fetch(url, { headers: request.headers });
  const body = new Uint8Array(await response.arrayBuffer());
  checks.push(await verifier.begin(request, { status: response.status, headers: response.headers, body }));
}
for (const verdict of await Promise.all(checks.map((check) => check.attest()))) console.log(verdict.level);
