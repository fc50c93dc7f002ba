// What the dashboard's tests share: a gateway with an admin address, a shop for it, and a page that watches for faults.

import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser, serveText, startDemo } from "./support.mjs";

export const MARKUP = "<img src=x onerror=alert(1)>";
export const PHONE = { viewport: { width: 380, height: 740 } };

export let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

export async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { server, address: `127.0.0.1:${server.address().port}` };
}

export async function demoFor(context) {
  const demo = await startDemo();
  context.after(() => demo.stop());
  return demo;
}

/** Runs `shopmcp serve` with a configuration that has an endpoint at `/mcp`, and needs no addresses. */
export async function serve(context, settings) {
  const spare = await Promise.all([listen(), listen()]);
  await Promise.all(spare.map((it) => once(it.server.close(), "close")));
  const [url, adminUrl] = spare.map((it) => `http://${it.address}`);

  const config = `listen: ${spare[0].address}\nadmin: ${spare[1].address}\ndataDir: data\n${settings}`;
  const { file, stop } = await serveText(config);
  context.after(() => stop("SIGKILL"));

  const call = (name, args = { sku: "1" }, signal = undefined) => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } });
    return fetch(`${url}/mcp`, { method: "POST", body, signal });
  };
  const calls = (count, name, args) => Promise.all(Array.from({ length: count }, () => call(name, args)));
  const edit = (change) => writeFileSync(file, change(config));
  return { url, adminUrl, call, calls, stop, edit, append: (text) => edit((config) => config + text) };
}

/** A gateway in front of a plain API that takes 100 ms, and whose every text is markup. */
export async function startGateway(context, { more = "", maxConcurrency = 32 } = {}) {
  const shop = { seen: [], status: 200, message: MARKUP, work: () => sleep(100) };
  /** The dashboard checks the shop at `/`. */
  const root = { asked: 0, status: 200, work: () => {} };
  const { server, address } = await listen(async (request, response) => {
    const route = request.url === "/" ? root : shop;
    if (route === root) root.asked++;
    else shop.seen.push(`${request.method} ${request.url}`);
    await route.work();
    response.writeHead(route.status, { "Content-Type": "application/json" });
    response.end(`{"message":"${shop.message}","id":12345678901234567890}`);
  });
  context.after(() => server.close().closeAllConnections());
  const gateway = await serve(
    context,
    `${more}
upstreams:
  "${MARKUP}": { platform: rest, url: "http://${address}", headers: { X-Api-Key: hunter2 }, maxConcurrency: ${maxConcurrency} }
endpoints:
  /mcp:
    upstream: "${MARKUP}"
    tools:
      stock:
        request: GET /stock/{sku}
        description: "${MARKUP}"
        parameters:
          - { name: batch, description: "${MARKUP}", schema: { type: integer } }
          - { name: site, schema: { type: string, enum: ["${MARKUP}"] } }
      stores: { request: GET /stores, description: The stores., cache: 1m }
      reserve: { request: "POST /reservations/{sku}", description: Reserves a unit. }
`,
  );
  return { ...gateway, shop, root, server, address };
}

/** Fails the test on a script error, on a request to elsewhere, and on text that has become markup. */
export async function open(context, url, options = {}) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(`${url}/`) || faults.push(request.url()));
  context.after(async () => {
    assert.equal(await page.locator("main img").count(), 0);
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

export const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
