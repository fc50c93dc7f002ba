// The dashboard in a headless Chromium, in front of a shop that takes 100 ms and whose every text is markup.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { binary, launchBrowser, startDemo } from "./support.mjs";

const MARKUP = "<img src=x onerror=alert(1)>";
const TOKEN = "an-admin-token-für-tests";

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { server, address: `127.0.0.1:${server.address().port}` };
}

async function startGateway(context, { more = "", maxConcurrency = 32 } = {}) {
  const shop = { seen: [], status: 200, work: () => sleep(100) };
  const { server, address } = await listen(async (request, response) => {
    shop.seen.push(`${request.method} ${request.url}`);
    await shop.work();
    response.writeHead(shop.status, { "Content-Type": "application/json" });
    response.end(`{"message":"${MARKUP}","id":12345678901234567890}`);
  });
  const spare = await Promise.all([listen(), listen()]);
  await Promise.all(spare.map((it) => once(it.server.close(), "close")));
  const [url, adminUrl] = spare.map((it) => `http://${it.address}`);

  const folder = mkdtempSync(join(tmpdir(), "shopmcp-"));
  const file = join(folder, "gateway.yaml");
  const config = `
listen: ${spare[0].address}
admin: ${spare[1].address}
${more}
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
      reserve: { request: "POST /reservations/{sku}", description: Reserves a unit. }
`;
  writeFileSync(file, config);
  const child = spawn(binary, ["serve", "--config", file], { env: {}, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  const stop = () => (child.kill(), exited);
  context.after(async () => {
    await stop();
    server.close();
    rmSync(folder, { recursive: true });
  });
  await new Promise((resolve, reject) => {
    let log = "";
    child.stderr.on("data", (chunk) => (log += chunk).includes("serving") && resolve());
    exited.then(() => reject(new Error(log)));
  });

  const call = (name, sku = "1") => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: { sku } } });
    return fetch(`${url}/mcp`, { method: "POST", body });
  };
  const calls = (count, name) => Promise.all(Array.from({ length: count }, () => call(name)));
  return { url, adminUrl, shop, call, calls, stop, append: (text) => writeFileSync(file, config + text) };
}

/** Fails the test on a script error, on a request to elsewhere, and on text that has become markup. */
async function open(context, url, options = {}) {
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

const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

test("a slow shop is named at once, with figures and plots", async (context) => {
  const gateway = await startGateway(context);
  const page = await open(context, gateway.adminUrl);
  await shows(page, "#verdict", "No recent calls.");
  gateway.shop.work = () => shows(page, "#verdict", "Calls are waiting for the shop.");
  await gateway.call("stock");
  gateway.shop.work = () => sleep(100);
  await gateway.calls(4, "stock");
  await shows(page, "#verdict", "The time goes to the shop.");
  await shows(page, "#period", "5 calls");
  assert.match(await page.locator("#sides .shop dd").first().textContent(), /^\d{3} ms$/);

  await page.locator("figure.shop path.p99").waitFor({ state: "attached" });
  await page.getByRole("img", { name: "Shop time" }).press("ArrowLeft");
  await shows(page, "figure.gateway figcaption", /\d\d:\d\d:\d\d/);
});

test("time in line is told apart from the shop's", async (context) => {
  const gateway = await startGateway(context, { maxConcurrency: 1 });
  await gateway.calls(12, "stock");
  await shows(await open(context, gateway.adminUrl), "#verdict", "The time goes to the line for the shop.");
});

test("refusals, failures, an outage, a bad reload and a gateway that has gone are all shown", async (context) => {
  const gateway = await startGateway(context);
  const page = await open(context, gateway.adminUrl);
  gateway.shop.status = 404;
  await gateway.call("stock");
  await shows(page, "#verdict", "Callers are being refused.");
  gateway.shop.status = 503;
  const failed = await gateway.call("stock");
  await shows(page, "#verdict", "The shop is failing.");
  await shows(page, "#errors tr", failed.headers.get("x-request-id"));
  await gateway.calls(10, "stock");
  await shows(page, "#verdict", "The shop is down.");
  await shows(page, "#shops .heading", `${MARKUP}Down`);

  gateway.append(`"${MARKUP}": 1`);
  await shows(page, "#notices pre", MARKUP);
  gateway.append("      added: { request: GET /added, description: New. }");
  await page.getByRole("radio", { name: "added" }).waitFor();
  await shows(page, "#state", "1 applied, 1 refused");
  await gateway.stop();
  await shows(page, "#connection", "does not answer");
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
});

test("connections over the limit are the gateway's failure", async (context) => {
  const gateway = await startGateway(context, { more: "limits: { connections: 1 }" });
  await Promise.allSettled([1, 2, 3, 4].map(() => gateway.call("stock")));
  await shows(await open(context, gateway.adminUrl), "#verdict", "The gateway is failing.");
});

test("a lone call has a marker in the plots, and a gateway p95 in the table", async (context) => {
  const gateway = await startGateway(context);
  await gateway.call("stock");
  const page = await open(context, gateway.adminUrl);
  const isMarked = () => document.querySelector("figure.shop circle.p50")?.getBoundingClientRect().width >= 8;
  await page.waitForFunction(isMarked);
  const column = (await page.locator("#tool-columns th").allTextContents()).indexOf("Gateway p95");
  assert.match((await page.locator("#tool-rows tr > *").allTextContents())[column], /^[\d.]+ [µm]s$/);
});

test("the table sorts by keyboard, and keeps its order and the focus while it refreshes", async (context) => {
  const gateway = await startGateway(context);
  await Promise.all([gateway.calls(2, "stock"), gateway.call("reserve")]);
  const page = await open(context, gateway.adminUrl);
  const names = () => page.locator("#tool-rows th").allTextContents();
  await shows(page, "#tool-rows", "reserve");
  assert.deepEqual(await names(), ["stock /mcp", "reserve /mcp"]);
  await page.getByRole("button", { name: "Tool", exact: true }).press("Enter");
  await gateway.call("stock");
  await shows(page, "#period", "4 calls");
  assert.deepEqual(await names(), ["reserve /mcp", "stock /mcp"]);
  await page.keyboard.press("Space");
  assert.deepEqual(await names(), ["stock /mcp", "reserve /mcp"]);
  assert.equal(await page.locator("[aria-sort=descending]").textContent(), "Tool");
});

test("a read is shown, then called, and keeps its text and its digits", async (context) => {
  const gateway = await startGateway(context);
  const page = await open(context, gateway.adminUrl);
  await page.getByRole("searchbox").fill("get stock");
  await shows(page, "#tool-count", "1 of 2 tools");
  await page.getByRole("radio").press("Space");
  await shows(page, "#about", MARKUP);
  await page.getByLabel("batch").press("Enter");
  await shows(page, "#outcome .notice", "sku");

  await page.getByLabel("sku").fill("007");
  await page.getByLabel("site").selectOption({ label: MARKUP });
  await page.getByLabel("batch").fill("9007199254740993");
  await page.keyboard.press("Enter");
  await shows(page, "#outcome pre", "/stock/007?batch=9007199254740993&site=%3Cimg");
  assert.match(await page.locator("#outcome").textContent(), /x-api-key: \*+\n[^]*Nothing was sent/);
  assert.deepEqual(gateway.shop.seen, []);

  await page.getByRole("button", { name: "Call the tool" }).press("Enter");
  await shows(page, "#outcome pre", `"message": "${MARKUP}", "id": 12345678901234567890`);
  await shows(page, "#outcome .badge.shop", /Shop \d{3} ms/);
});

test("each write has to be confirmed, and is sent once", async (context) => {
  const gateway = await startGateway(context);
  const page = await open(context, gateway.adminUrl);
  await page.getByRole("radio", { name: "reserve writes" }).check();
  await page.getByLabel("sku").fill("1");
  const send = page.getByRole("button", { name: "Write to the shop" });
  await send.click({ force: true });
  await page.getByLabel("This tool writes.").check();
  await send.dblclick();
  await shows(page, "#outcome .badge", "OK");
  assert.equal(await send.isDisabled(), true);
  assert.deepEqual(gateway.shop.seen, ["POST /reservations/1"]);
});

test("another site's page can neither call a tool nor read a figure", async (context) => {
  const gateway = await startGateway(context);
  const other = await listen((_, response) => response.end("another site"));
  const page = await browser.newPage();
  context.after(() => page.close().then(() => other.server.close()));
  await page.goto(`http://${other.address}`);
  const readable = await page.evaluate(async (admin) => {
    const body = JSON.stringify({ endpoint: "/mcp", tool: "reserve", arguments: '{"sku":"1"}', action: "write" });
    const post = { method: "POST", headers: { "Content-Type": "application/json" }, body };
    const tries = [fetch(`${admin}/api/try`, post), fetch(`${admin}/api/try`, { ...post, mode: "no-cors" })];
    return (await Promise.allSettled([...tries, fetch(`${admin}/api/status`)])).filter((it) => it.value?.status).length;
  }, gateway.adminUrl);
  assert.deepEqual([readable, gateway.shop.seen], [0, []]);
});

test("the token is asked for, and lasts as long as the tab", async (context) => {
  const gateway = await startGateway(context, { more: `adminToken: ${TOKEN}` });
  const page = await open(context, gateway.adminUrl);
  await page.getByLabel("adminToken").fill("wrong");
  await page.keyboard.press("Enter");
  await page.getByText("That token is not accepted.").waitFor();
  await page.keyboard.insertText(TOKEN);
  await page.keyboard.press("Enter");
  await shows(page, "#verdict", "No recent calls.");
  await page.reload();
  await shows(page, "#tool-list", "stock");
  assert.equal(page.url(), `${gateway.adminUrl}/`);
});

test("the demo's dashboard follows the colour scheme and fits a phone", async (context) => {
  const demo = await startDemo();
  context.after(() => demo.stop());
  const page = await open(context, demo.adminUrl, { viewport: { width: 380, height: 800 } });
  await page.getByRole("radio", { name: "catalog-search" }).check();
  await page.getByRole("button", { name: "Call the tool" }).click();
  await shows(page, "#tool-rows", "catalog-search");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
  const brightness = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
  assert.ok((await brightness()) > 200);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.ok((await brightness()) < 50);
});
