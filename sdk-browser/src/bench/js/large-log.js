// Times a client's first check of a server whose log has 50,000 entries, and its next after 10 more.
// Usage: node sdk-browser/src/bench/js/large-log.js [chromium|firefox]

import { loadavg } from 'node:os';
import { argv } from 'node:process';
import { gzipSync } from 'node:zlib';
import { runInBrowser } from '../../test/js/support/browser.js';
import { Site } from '../../test/js/support/site.js';

const ENTRIES = 50_000;
const LATER_ENTRIES = 10;
const RUNS = 5;

/** The first check includes reading the policy, which lists every file, and fetching the log. */
async function measure({ Client, Policy }, policyText) {
  const timed = async (check) => {
    const start = performance.now();
    const { verdict } = await check();
    return { millis: Math.round(performance.now() - start), entries: verdict.filesMeasured };
  };
  await new Promise((resolve) => setTimeout(resolve, 3000)); // The browser is still starting.
  let client;
  const first = await timed(() =>
    (client = new Client({ policy: Policy.parse(policyText) })).fetch('/page', { level: 'ATTESTED' }),
  );
  await fetch('/load-more');
  return { first, later: await timed(() => client.fetch('/page', { level: 'ATTESTED' })) };
}

async function run(browser) {
  const site = await Site.start();
  const load = (count) => {
    for (let i = 0; i < count; i++) site.web.load(`/usr/lib/x86_64-linux-gnu/package-${i}/library.so`, { log: 'ima' });
  };
  site.web.load('boot_aggregate', { log: 'ima' });
  load(ENTRIES - 2);
  const compressed = { status: 200, headers: { 'content-encoding': 'gzip' }, body: gzipSync(site.web.log('ima', 0)) };
  site.intercept = (_, { url }) => {
    if (url === '/load-more') load(LATER_ENTRIES);
    return url.endsWith('/ima?from=0') ? compressed : undefined;
  };
  return runInBrowser(browser, site, measure).finally(() => site.close());
}

const times = [];
for (let i = 0; i < RUNS; i++) {
  const { first, later } = await run(argv[2] ?? 'chromium');
  console.log(`first: ${first.entries} entries, ${first.millis} ms; later: ${later.entries}, ${later.millis} ms`);
  times.push(first.millis);
}
console.log(`median first check: ${times.sort((a, b) => a - b)[RUNS >> 1]} ms; load average ${loadavg()[0]}`);
