// node fields.js POLICY HTTP_1_1|HTTP_2 REQUESTS
// REQUESTS is a file with a method and a URL on each line. Prints each verified response's headers as a query, or why
// it failed.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:http2';
import { buffer } from 'node:stream/consumers';
import { Client, Policy } from '../../../../../sdk-browser/src/main/js/sporf.js';

const [policyFile, version, requestsFile] = process.argv.slice(2);
const requests = readFileSync(requestsFile, 'utf8')
  .trim()
  .split('\n')
  .map((line) => line.split(' '));
const session = version === 'HTTP_2' ? connect(new URL(requests[0][1]).origin) : undefined;

/** Node's own fetch has no HTTP/2 without TLS. */
async function fetchOverHttp2(input, init) {
  const request = new Request(input, init);
  const { pathname, search } = new URL(request.url);
  const stream = session.request(
    { ':method': request.method, ':path': pathname + search, ...Object.fromEntries(request.headers) },
    { endStream: !request.body, signal: request.signal },
  );
  if (request.body) stream.end(await buffer(request.body));
  const [{ ':status': status }, , raw] = await once(stream, 'response');
  const headers = new Headers();
  for (let i = 0; i < raw.length; i += 2) if (!raw[i].startsWith(':')) headers.append(raw[i], raw[i + 1]);
  const body = await buffer(stream);
  return new Response(body.length > 0 ? body : null, { status, headers });
}

const policy = Policy.parse(readFileSync(policyFile, 'utf8'));
const client = new Client({ policy, fetch: session ? fetchOverHttp2 : fetch });
for (const [method, url] of requests) {
  try {
    const response = await client.fetch(url, { method });
    console.log(`?${new URLSearchParams([...response.headers])}`);
  } catch (error) {
    console.log(JSON.stringify(`${error} ${error.cause}`));
  }
}
session?.close();
