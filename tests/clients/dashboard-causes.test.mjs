// The dashboard's headline names the real cause of trouble, and takes it back when the trouble is over.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { once } from "node:events";
import { MARKUP, demoFor, open, serve, shows, startGateway } from "./dashboard-support.mjs";

const KEY = "SWSCSAMPLESHOPHEADLESS0001";

const isRed = async (page) => (await page.locator("#verdict .bad").count()) > 0;

function shopware(context, url, accessKey) {
  const tools = "{ languages: { request: GET /language, description: The languages. } }";
  return serve(
    context,
    `upstreams: { shop: { platform: shopware, url: "${url}", accessKey: ${accessKey} } }
endpoints: { /mcp: { upstream: shop, tools: ${tools} } }`,
  );
}

test("clients that give up on a slow shop are not blamed for it", async (context) => {
  const gateway = await startGateway(context);
  gateway.shop.work = () => new Promise(() => {});
  const page = await open(context, gateway.adminUrl);
  const patience = new AbortController();
  const calls = Promise.allSettled([1, 2, 3, 4, 5, 6].map(() => gateway.call("stock", undefined, patience.signal)));
  await shows(page, "#shops", "6 of 32 in flight");
  // The page asks every two seconds, so after one more answer the wait has been long.
  await page.waitForResponse(/status$/);
  patience.abort();
  await calls;
  await shows(page, "#verdict", "The shop is too slow.");
  await shows(page, "#explanation", "stock: The client gave up waiting for the shop.");
  await shows(page, "#shops .badge", "Too slow");
  const metrics = await (await fetch(`${gateway.adminUrl}/metrics`)).text();
  assert.match(metrics, /outcome="shop_too_slow",fault="shop"} 6/);
});

test("clients that hang up at once are not taken for a slow shop", async (context) => {
  const gateway = await startGateway(context);
  for (let count = 0; count < 6; count++) {
    const patience = new AbortController();
    gateway.shop.work = () => new Promise(() => patience.abort());
    await assert.rejects(gateway.call("stock", undefined, patience.signal));
  }
  await shows(await open(context, gateway.adminUrl), "#verdict", "Callers hang up early.");
});

test("a long line in front of a quick shop is not called slowness", async (context) => {
  const gateway = await startGateway(context, { maxConcurrency: 1 });
  const patience = new AbortController();
  gateway.shop.work = () => (gateway.shop.seen.length === 12 ? patience.abort() : sleep(150));
  await Promise.allSettled(Array.from({ length: 16 }, () => gateway.call("stock", undefined, patience.signal)));
  const page = await open(context, gateway.adminUrl);
  await shows(page, "#verdict", "The shop gets more calls than it can take.");
  await shows(page, "#explanation", "maxConcurrency");
});

test("a wrong url path is named, and forgotten once it is corrected", async (context) => {
  const { shopUrl } = await demoFor(context);
  const gateway = await shopware(context, `${shopUrl}/public`, KEY);
  await gateway.calls(6, "languages", {});
  const page = await open(context, gateway.adminUrl);
  await shows(page, "#verdict", "The shop’s url does not lead to its API.");
  await shows(page, "#explanation", `${shopUrl}/public/store-api: the shop answers 404 Not Found. It says: “`);
  await shows(page, "#shops .badge", "Wrong url");
  assert.deepEqual(await page.locator("#errors .badge").allTextContents(), ["shop"]);
  gateway.edit((config) => config.replace("/public", ""));
  await shows(page, "#shops .badge", "Healthy");
  assert.equal(await isRed(page), false);
});

test("a wrong access key is named, with the shop's message", async (context) => {
  const gateway = await shopware(context, (await demoFor(context)).shopUrl, "SWSCNOTTHEKEYOFTHISSHOP000");
  const page = await open(context, gateway.adminUrl);
  await shows(page, "#verdict", "The shop does not know the access key.");
  await shows(page, "#explanation", /No matching sales channel found[^]*Copy accessKey from/);
  await gateway.call("languages", {});
  await shows(page, "#errors q", "No matching sales channel found");
  assert.doesNotMatch(await page.locator("main").textContent(), /firewall|SWSCNOT/);
});

for (const [status, setting] of [
  [404, "url"],
  [401, "headers"],
]) {
  test(`a plain API that answers ${status} to every call points to its ${setting}`, async (context) => {
    const gateway = await startGateway(context);
    gateway.shop.status = status;
    await gateway.calls(5, "stock");
    const page = await open(context, gateway.adminUrl);
    await shows(page, "#verdict", `The shop answers ${status} to every call.`);
    await shows(page, "#explanation code", setting);
    gateway.shop.status = 200;
    await gateway.call("stock");
    await shows(page, "#verdict", "Callers are being refused.");
  });
}

test("refused callers are shown with their bad argument, in red only from the fifth", async (context) => {
  const gateway = await startGateway(context);
  await gateway.call("stock", { sku: "1", bach: 2 });
  const page = await open(context, gateway.adminUrl);
  await shows(page, "#verdict", "1 call did not succeed.");
  assert.equal(await isRed(page), false);
  await gateway.calls(4, "stock", { sku: "1", bach: 2 });
  await shows(page, "#verdict .bad", "Callers");
  await shows(page, "#explanation", "There is no argument bach. Did you mean batch?");
});

test("mistyped trials raise no headline", async (context) => {
  const gateway = await startGateway(context);
  const page = await open(context, gateway.adminUrl);
  await page.getByRole("radio", { name: "stock" }).check();
  await page.getByLabel("sku").fill("1");
  gateway.shop.status = 500;
  for (const batch of ["a", "b", "c", "d", "e", "1"]) {
    await page.getByLabel("batch").fill(batch);
    await page.getByRole("button", { name: "Call the tool" }).click();
    await shows(page, "#outcome .badge.bad", "Tool error");
  }
  gateway.shop.status = 200;
  await gateway.call("stock");
  await shows(page, "#period", "· 1 call ·");
  await shows(page, "#verdict", "The time goes to the shop.");
});

test("failures come with the shop's message, which stays text and loses e-mail addresses", async (context) => {
  const gateway = await startGateway(context);
  const page = await open(context, gateway.adminUrl);
  Object.assign(gateway.shop, { status: 503, message: `No 1 < 2 <x-y>stock for ada@example.com` });
  const failed = await gateway.call("stock");
  await shows(page, "#verdict", "The shop is failing.");
  await shows(page, "#explanation", "No 1 < 2 <x-y>stock for ****");
  await shows(page, "#errors tr", failed.headers.get("x-request-id"));
  gateway.root.status = 503;
  await gateway.calls(10, "stock");
  await shows(page, "#verdict", "The shop is down.");
  await shows(page, "#shops .heading", `${MARKUP}Down`);
});

test("without any call, the page learns that the shop has gone, and that it is back", async (context) => {
  const gateway = await startGateway(context);
  assert.equal(gateway.root.asked, 0);
  const page = await open(context, gateway.adminUrl);
  await shows(page, "#shops .badge", "Healthy");
  gateway.server.close().closeAllConnections();
  await shows(page, "#verdict .bad", "No connection could be made.");

  // These open the breaker, which only an answer of the shop closes.
  await gateway.calls(10, "stock");
  await shows(page, "#verdict", "The shop is down.");
  await once(gateway.server.listen(gateway.address.split(":")[1], "127.0.0.1"), "listening");
  await shows(page, "#verdict", "The shop answers again.");
  await shows(page, "#shops .badge", "Healthy");
  assert.deepEqual(gateway.shop.seen, []);
});

test("a shop that does not answer its check is slow, and gets one check however many watch", async (context) => {
  const gateway = await startGateway(context);
  gateway.root.work = () => new Promise(() => {});
  const pages = [await open(context, gateway.adminUrl), await open(context, gateway.adminUrl)];
  for (const page of pages) await shows(page, "#verdict", "The shop is slow.");
  assert.equal(gateway.root.asked, 1);
});

test("requests that need no shop do not hide its failures", async (context) => {
  const gateway = await startGateway(context);
  gateway.shop.status = 500;
  await gateway.call("stock");
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" });
  for (let sent = 0; sent < 30; sent++) await fetch(`${gateway.url}/mcp`, { method: "POST", body });
  const page = await open(context, gateway.adminUrl);
  await shows(page, "#period", "31 calls");
  await shows(page, "#verdict", "The shop is failing.");
  await shows(page, "#explanation", "100% of the calls");
  await shows(page, "#shops .badge", "Failing");
});

test("what is turned away at the door reaches the headline, unless it is a stray", async (context) => {
  const gateway = await startGateway(context);
  const foreign = () => fetch(`${gateway.url}/mcp`, { method: "POST", headers: { Origin: "http://other.example" } });
  await foreign();
  const page = await open(context, gateway.adminUrl);
  await shows(page, "#period", "1 turned away");
  await shows(page, "#verdict", "No recent calls.");
  await Promise.all(Array.from({ length: 19 }, foreign));
  await shows(page, "#verdict", "Callers are being refused.");
  await shows(page, "#explanation", "allowedOrigins");
});

test("connections over the limit are the gateway's failure", async (context) => {
  const gateway = await startGateway(context, { more: "limits: { connections: 1 }" });
  await Promise.allSettled([1, 2, 3, 4].map(() => gateway.call("stock")));
  await shows(await open(context, gateway.adminUrl), "#verdict", "The gateway is failing.");
});
