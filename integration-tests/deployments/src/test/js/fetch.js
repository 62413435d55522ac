// node fetch.js POLICY URL...
// A new client fetches each URL, and prints its first and last level, or the cause of its rejection.

import { readFileSync } from 'node:fs';
import { Client, Policy, VerificationError } from '../../../../../sdk-browser/src/main/js/sporf.js';

const [policyFile, ...urls] = process.argv.slice(2);
const client = new Client({ policy: Policy.parse(readFileSync(policyFile, 'utf8')) });

for (const url of urls) {
  try {
    const response = await client.fetch(url);
    console.log(response.verdict.level, (await response.attested).level);
  } catch (error) {
    if (!(error instanceof VerificationError)) throw error;
    console.log(error.cause);
  }
}
