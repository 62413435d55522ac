import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';

const MODULES = new URL('../../../main/js/', import.meta.url);

// Neither browser may reach anything but loopback.
const COMMANDS = {
  chromium: (profile) => [
    'chromium',
    '--headless',
    '--no-sandbox',
    '--disable-gpu',
    '--disable-dev-shm-usage',
    '--disable-background-networking',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    `--user-data-dir=${profile}`,
  ],
  firefox: (profile) => ['firefox-esr', '--headless', '--no-remote', '--offline', '--profile', profile],
};
const FIREFOX_PREFERENCES = 'user_pref("network.dns.disabled", true);';

/**
 * A page that runs `script(library, argument)`. The function is sent as text, so it can use nothing around it. `serve`
 * gives the reply to one of the page's own requests, and `open` the result in a headless browser.
 */
export function testPage(script, argument) {
  const page = `<!doctype html><link rel="icon" href="data:,"><script type="module">
    import('/js/sporf.js')
      .then((library) => (${script})(library, ${JSON.stringify(argument)}))
      .then((value) => ({ value }), (error) => ({ error: error + '\\n' + error.stack }))
      .then((result) => fetch('/result', { method: 'POST', body: JSON.stringify(result) }));
  </script>`;
  let finish;
  const result = new Promise((resolve) => (finish = resolve));
  const reply = (type, body) => ({ status: 200, headers: { 'content-type': type }, body });
  return {
    async serve({ url, body }) {
      const module = /^\/js\/((?:[\w-]+\/)?[\w-]+\.js)$/.exec(url)?.[1];
      if (module) return reply('text/javascript', await readFile(new URL(module, MODULES)));
      if (url === '/result') finish(JSON.parse(body));
      return url === '/' || url === '/result' ? reply('text/html; charset=utf-8', page) : undefined;
    },
    open: (browser, origin) => open(browser, origin, result),
  };
}

/** Runs `script(library, policy)` on a page of the site. */
export async function runInBrowser(browser, site, script) {
  const page = testPage(script, JSON.stringify(site.policyJson()));
  const { intercept } = site;
  site.intercept = async (reply, request) => (await page.serve(request)) ?? intercept(reply, request);
  return page.open(browser, site.origin).finally(() => (site.intercept = intercept));
}

async function open(browser, origin, result) {
  const profile = await mkdtemp(join(tmpdir(), 'sporf-browser-'));
  await writeFile(join(profile, 'user.js'), FIREFOX_PREFERENCES);
  const [command, ...options] = COMMANDS[browser](profile);
  const child = spawn(command, [...options, origin], { stdio: 'ignore', detached: true, timeout: 150_000 });
  const ended = once(child, 'exit').then(() => ({ error: `${command} ended with no result` }));
  try {
    const { value, error } = await Promise.race([result, ended]);
    if (error) throw new Error(error);
    process.kill(-child.pid, 'SIGKILL');
    return value;
  } finally {
    child.kill();
    await ended.finally(() => rm(profile, { recursive: true, force: true, maxRetries: 10 }));
  }
}
