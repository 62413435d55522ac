// Firefox suspends an idle background page, and wakes it only for listeners that were added in its first turn. The
// sites are not known by then, so the listeners take every address, and each waits for the sites to load.

import { holding } from '../own-requests.js';
import { forgetUnchecked, loadSites, onSitesChanged } from '../settings.js';
import { Sites } from './sites.js';
import { Tabs } from './tabs.js';
import { Toolbar } from './toolbar.js';
import { Traffic } from './traffic.js';
import { Uploads } from './uploads.js';

const EVERYWHERE = { urls: ['<all_urls>'] };
/** A third of the time after which Firefox suspends. */
const HEARTBEAT_MILLIS = 10_000;

const sites = new Sites();
const tabs = new Tabs(sites, (tabId) => toolbar.refresh(tabId));
/** @type {Toolbar} */
const toolbar = new Toolbar((tabId) => tabs.shown(tabId));
const uploads = new Uploads();
const traffic = new Traffic(sites, tabs, uploads);

async function load() {
  const settings = await loadSites();
  sites.replace(settings);
  uploads.watch(settings.map(({ origin }) => origin));
  // The flag is gone after a restart and after the extension was off: the times when a site can act unseen.
  if (!(await browser.storage.session.get('swept')).swept) {
    // Were this to fail, each page is still inspected for a service worker.
    await forgetUnchecked(settings.map(({ origin }) => origin)).catch(console.error);
    await browser.storage.session.set({ swept: true });
  }
  await tabs.adoptOpenPages();
}

let ready = load();
onSitesChanged(() => (ready = ready.then(load, load)));

/**
 * @template T, R
 * @param {(details: T) => R} listener
 */
function whenReady(listener) {
  return (/** @type {T} */ details) => ready.then(() => listener(details));
}

/**
 * Firefox lets a request pass if its listener throws.
 *
 * @template T
 * @param {(details: T) => Promise<browser.webRequest.BlockingResponse>} listener
 */
function failingClosed(listener) {
  return (/** @type {T} */ details) =>
    holding(ready.then(() => listener(details))).catch((error) => {
      console.error(error);
      return { cancel: true };
    });
}

const { webNavigation, webRequest } = browser;
webRequest.onBeforeSendHeaders.addListener(
  failingClosed((details) => traffic.request(details)),
  EVERYWHERE,
  ['blocking', 'requestHeaders'],
);
webRequest.onHeadersReceived.addListener(
  failingClosed((details) => traffic.response(details)),
  EVERYWHERE,
  ['blocking', 'responseHeaders'],
);
webRequest.onCompleted.addListener(
  whenReady(({ requestId }) => traffic.ended(requestId, true)),
  EVERYWHERE,
);
webRequest.onErrorOccurred.addListener(
  whenReady(({ requestId }) => traffic.ended(requestId, false)),
  EVERYWHERE,
);
webNavigation.onCreatedNavigationTarget.addListener(whenReady((details) => tabs.opened(details)));
webNavigation.onCommitted.addListener(
  whenReady((details) => {
    if (details.frameId === 0) toolbar.forget(details.tabId);
    tabs.committed(details);
  }),
);
webNavigation.onCompleted.addListener(
  whenReady((details) => {
    if (details.frameId === 0) toolbar.forget(details.tabId);
    return tabs.loaded(details);
  }),
);
browser.tabs.onRemoved.addListener(
  whenReady((tabId) => {
    toolbar.forget(tabId);
    tabs.closed(tabId);
  }),
);

browser.runtime.onConnect.addListener(whenReady((port) => toolbar.serve(port)));
browser.runtime.onMessage.addListener(whenReady(({ tabId, evidenceOf }) => tabs.shown(tabId)?.evidence(evidenceOf)));
browser.runtime.onStartup.addListener(() => ready);

// What is known of open pages is in memory only. Any call to Firefox puts the suspension off.
setInterval(() => tabs.isWatching() && browser.runtime.getPlatformInfo(), HEARTBEAT_MILLIS);
