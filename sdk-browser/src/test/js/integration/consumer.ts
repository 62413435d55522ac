// Compiled against the packed package by package.test.js.

import { Client, FetchedPolicy, Gate, MessageVerifier, Policy, VerificationError, Verifier } from 'sporf';
import type { Cause, Verdict } from 'sporf';

export async function use(text: string, releaseKey: string): Promise<Verdict | Cause> {
  const policy = Policy.parse(text);
  const response = await new Client({ policy }).fetch('/inbox', { level: 'ATTESTED', method: 'GET' });
  const gate = new Gate({ onKept: (error: VerificationError) => error.cause });
  gate.saw(response);
  const sent: number = await gate.send(async () => response.verdict.filesMeasured);

  // @ts-expect-error: there is no such level
  await new Client({ policy }).fetch('/inbox', { level: 'TRUSTED' });

  const fetched = new FetchedPolicy({ url: '/policy', releaseKey, name: 'shop', storage: localStorage });
  const { verdict } = await new Client({ policy: fetched, reportOnly: true }).fetch('/inbox');
  // @ts-expect-error: in report-only mode, the verdict may be a failure
  verdict.server.toString();
  if (verdict.level === 'FAILED') return verdict.cause;

  const verifier = new Verifier({ policy });
  const check = await verifier.begin(verifier.prepare('GET', '/'), { status: sent, headers: {}, body: null });
  // @ts-expect-error: a check that has only begun may have no verdict
  check.verdict.level.toString();

  const prepared = await verifier.prepare('POST', '/', { headers: { 'x-tenant': '7' }, body: 'order' });
  await fetch(prepared.url, prepared);
  await response.evidence({ withhold: [...response.verdict.uncovered, ...response.unverifiedHeaders.keys()] });

  const [result] = await new MessageVerifier({ keys: [releaseKey], context: 'chat' }).verifyAll([]);
  return result.ok ? response.attested : result.error.cause;
}
