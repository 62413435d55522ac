// Times a client's first check of a server whose log has 50,000 entries, and its next after 10 more.
// The browser's CPU time, which comes from Linux's /proc, shows the cost on a machine that is busy.
// Usage: node sdk-browser/src/bench/js/large-log.js [chromium|firefox] [RUNS]

import { readFileSync, readdirSync } from 'node:fs';
import { loadavg } from 'node:os';
import { argv, pid } from 'node:process';
import { gzipSync } from 'node:zlib';
import { runInBrowser } from '../../test/js/support/browser.js';
import { Site } from '../../test/js/support/site.js';

const ENTRIES = 50_000;
const LATER_ENTRIES = 10;
const RUNS = Number(argv[3] ?? 5);

/** The first check includes reading the policy, which lists every file, and fetching the log. */
async function measure({ Client, Policy }, policyText) {
  const cpuTime = async () => (await fetch('/cpu')).json();
  const timed = async (check) => {
    const [cpuBefore, start] = [await cpuTime(), performance.now()];
    const { verdict } = await check();
    const millis = Math.round(performance.now() - start);
    return { entries: verdict.filesMeasured, millis, cpuMillis: (await cpuTime()) - cpuBefore };
  };
  await new Promise((resolve) => setTimeout(resolve, 5000)); // The browser is still starting.
  let client;
  const first = await timed(() =>
    (client = new Client({ policy: Policy.parse(policyText) })).fetch('/page', { level: 'ATTESTED' }),
  );
  await fetch('/load-more');
  return { first, later: await timed(() => client.fetch('/page', { level: 'ATTESTED' })) };
}

/** Of the process group that this script's one child leads. */
function browserCpuMillis() {
  const processes = readdirSync('/proc')
    .filter(Number)
    .flatMap((id) => {
      try {
        const fields = readFileSync(`/proc/${id}/stat`, 'utf8').split(') ').at(-1).split(' ').map(Number);
        return { parent: fields[1], group: fields[2], millis: 10 * (fields[11] + fields[12]) };
      } catch {
        return []; // It has ended.
      }
    });
  const leader = processes.find(({ parent }) => parent === pid);
  return processes.filter(({ group }) => group === leader.group).reduce((sum, { millis }) => sum + millis, 0);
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
    if (url === '/cpu') return { status: 200, body: String(browserCpuMillis()) };
    if (url === '/load-more') load(LATER_ENTRIES);
    return url.endsWith('/ima?from=0') ? compressed : undefined;
  };
  return runInBrowser(browser, site, measure).finally(() => site.close());
}

const results = [];
for (let i = 0; i < RUNS; i++) results.push(await run(argv[2] ?? 'chromium'));
for (const check of ['first', 'later']) {
  const sorted = (figure) =>
    results
      .map((result) => result[check][figure])
      .sort((a, b) => a - b)
      .join(' ');
  console.log(
    `${check} check, ${results[0][check].entries} entries: ${sorted('millis')} ms; CPU ${sorted('cpuMillis')} ms`,
  );
}
console.log(`load average ${loadavg()[0]}`);
