import { limitReuse } from './caching.js';
import { withoutEarlierCommitment } from './commitment.js';
import { header, withHeaders } from './headers.js';
import { DOCUMENT_TYPES, Hop } from './hop.js';
import { failureOf } from './page.js';

/** @import { RequestDetails, ResponseDetails } from './hop.js' */
/** @import { Page } from './page.js' */
/** @import { Site, Sites } from './sites.js' */
/** @import { Tabs } from './tabs.js' */
/** @import { Uploads } from './uploads.js' */

/** @typedef {browser.webRequest.BlockingResponse} Decision */

const PASS = {};
const CANCEL = { cancel: true };
const READS = ['GET', 'HEAD', 'OPTIONS'];
/** No page can read the answers to these. */
const UNREAD_TYPES = ['beacon', 'ping', 'csp_report', 'speculative'];
/** @type {Record<string, string>} what the popup lists when it comes from another origin */
const LISTED_KINDS = {
  script: 'script',
  stylesheet: 'style',
  sub_frame: 'frame',
  object: 'frame',
  xmlhttprequest: 'data',
  websocket: 'WebSocket',
};

/** Decides which requests are checked, which wait, and which are none of the extension's business. */
export class Traffic {
  /** @type {Map<string, Hop | null>} by request; null for one to an added site whose response is not checked */
  #hops = new Map();
  /** @type {Set<string>} the requests that are held, and have not ended meanwhile */
  #held = new Set();
  #sites;
  #tabs;
  #uploads;

  /**
   * @param {Sites} sites
   * @param {Tabs} tabs
   * @param {Uploads} uploads
   */
  constructor(sites, tabs, uploads) {
    this.#uploads = uploads;
    this.#sites = sites;
    this.#tabs = tabs;
  }

  /**
   * @param {RequestDetails} details
   * @returns {Promise<Decision>}
   */
  async request(details) {
    const { requestId, method, type, url, requestHeaders } = details;
    const site = this.#sites.at(url);
    const sender = this.#senderOf(details);
    // A worker outlives the page and the server state that installed it, and could answer for both.
    if (site && header(requestHeaders, 'service-worker') === 'script') return CANCEL;

    this.#held.add(requestId);
    // The page's own verifier must reach the endpoints, also while writes wait.
    const isEndpoint = site && sender && type === 'xmlhttprequest' && (await site.isEndpoint(details));
    const isWrite = !isEndpoint && (!READS.includes(method) || type === 'websocket');
    const isRefused = isWrite && !(await this.#clearsWrite(details, sender));
    if (!this.#held.delete(requestId) || isRefused) return CANCEL;

    const pages = this.#pagesOf(details, sender);
    const isWatched = sender !== undefined || pages.some((page) => page.site);
    if (isWatched && pages.some((page) => page.isBlocked)) return CANCEL;
    if (!site) {
      const kind = isWatched && LISTED_KINDS[type];
      if (kind) pages.forEach((page) => page.useUnverified(url, kind));
      return unchecked(details);
    }

    // It is played long before it ends, if it does, and from parts that Firefox need not show an extension.
    const isMedia = isWatched && type === 'media';
    if (isMedia) pages.forEach((page) => page.useUnverified(url, 'audio or video'));
    const isPreflight = method === 'OPTIONS' && header(requestHeaders, 'access-control-request-method');
    const isUsed = (isWatched || DOCUMENT_TYPES.includes(type)) && !UNREAD_TYPES.includes(type);
    if (!isUsed || isMedia || isEndpoint || isPreflight) {
      this.#hops.set(requestId, null);
      return unchecked(details);
    }
    try {
      const earlier = this.#hops.get(requestId);
      const hop = earlier?.awaitsLogin ? earlier : this.#newHop(site, pages, details);
      this.#hops.set(requestId, hop);
      return { requestHeaders: await hop.send(details, this.#uploads.bodyOf(details)) };
    } catch (error) {
      for (const page of pages) page.fail(failureOf(url, error));
      return CANCEL;
    }
  }

  /**
   * @param {ResponseDetails} details
   * @returns {Promise<Decision>}
   */
  async response(details) {
    const site = this.#sites.at(details.url);
    if (!site) return PASS;
    let hop = this.#hops.get(details.requestId);
    if (hop === null) {
      const dropped = this.#senderOf(details) && (await site.isEndpoint(details)) ? { 'Set-Cookie': undefined } : {};
      // A neighbouring origin shares this site's caches, and must not fill them with what was never checked.
      return { responseHeaders: limitReuse(withHeaders(details.responseHeaders, dropped), false) };
    }
    if (hop?.url !== details.url) {
      // The request left unseen. Its nonce is unknown, so only a proof that needs none can pass.
      hop = this.#newHop(site, this.#pagesOf(details, this.#senderOf(details)), details);
      this.#hops.set(details.requestId, hop);
    }
    return hop.receive(details);
  }

  /**
   * @param {string} requestId
   * @param {boolean} completed false if the request broke off
   */
  ended(requestId, completed) {
    this.#hops.get(requestId)?.ended(completed);
    this.#hops.delete(requestId);
    this.#held.delete(requestId);
    this.#uploads.forget(requestId);
  }

  /**
   * @param {RequestDetails} details
   * @param {Site | undefined} sender
   */
  async #clearsWrite(details, sender) {
    const writers = await this.#tabs.writers(details, sender);
    const cleared = await Promise.all(writers.map((page) => page.clearsWrite()));
    return writers.length > 0 ? !cleared.includes(false) : !sender;
  }

  /**
   * @param {Site} site
   * @param {Page[]} pages
   * @param {RequestDetails | ResponseDetails} details
   */
  #newHop(site, pages, details) {
    return new Hop(site, pages, details, () => this.#tabs.downloaded(details, pages));
  }

  /**
   * The added site whose document or worker makes a request, or holds the frame that does.
   *
   * @param {RequestDetails | ResponseDetails} details
   */
  #senderOf(details) {
    const { frameAncestors = [] } = /** @type {{frameAncestors?: {url: string}[]}} */ (details);
    const urls = [details.originUrl, details.documentUrl, ...frameAncestors.map(({ url }) => url)];
    return urls.map((url) => this.#sites.at(url)).find((site) => site);
  }

  /**
   * @param {RequestDetails | ResponseDetails} details
   * @param {Site | undefined} sender
   */
  #pagesOf(details, sender) {
    return details.type === 'main_frame' ? [this.#tabs.navigating(details)] : this.#tabs.receivers(details, sender);
  }
}

/** @param {RequestDetails} details */
function unchecked(details) {
  const requestHeaders = withoutEarlierCommitment(details.requestHeaders);
  return requestHeaders ? { requestHeaders } : PASS;
}
