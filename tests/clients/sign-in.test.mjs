// The official clients' own OAuth flow, through the sign-in page in Chromium, on both sample shops.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import * as modern from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { launchBrowser, startDemo, startGateway } from "./support.mjs";

const ADA = { email: "ada@example.com", password: "sample-ada-1" };
const BEN = { email: "ben@example.com", password: "sample-ben-2" };

const SDKS = {
  "SDK 1": {
    Client,
    StreamableHTTPClientTransport,
    UnauthorizedError,
    finish: (transport, answer) => transport.finishAuth(answer.get("code")),
  },
  "SDK 2": {
    ...modern,
    options: { versionNegotiation: { mode: "auto" } },
    finish: (transport, answer) => transport.finishAuth(answer),
  },
};

const cleanups = [];
let gatewayUrl, callbackUrl, browser;

before(async () => {
  const demo = await startDemo();
  cleanups.push(() => demo.stop());
  const gateway = await startGateway(configFor(demo.shopUrl));
  cleanups.push(() => gateway.stop());
  gatewayUrl = gateway.url;
  const callback = createServer((_, response) => response.end("Back in the app.")).listen(0, "127.0.0.1");
  cleanups.push(() => callback.close());
  await once(callback, "listening");
  callbackUrl = `http://127.0.0.1:${callback.address().port}/callback`;
  browser = await launchBrowser();
  cleanups.push(() => browser.close());
});

after(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

function configFor(url) {
  const endpoint = (upstream) => ({ upstream, title: "Sample shop", shopper: true, signIn: true });
  return {
    secret: "a-secret-of-more-than-thirty-two-characters",
    upstreams: {
      glue: { platform: "spryker", url },
      store: { platform: "shopware", url, accessKey: "SWSCSAMPLESHOPHEADLESS0001" },
    },
    endpoints: { "/spryker": endpoint("glue"), "/shopware": endpoint("store") },
  };
}

/** What an app keeps for its SDK. */
class Provider {
  kept = {};
  redirectUrl = callbackUrl;
  clientMetadata = { client_name: "Example Assistant", redirect_uris: [callbackUrl], token_endpoint_auth_method: "none" };
  state = () => "some state";
  clientInformation = () => this.kept.client;
  saveClientInformation = (client) => void (this.kept.client = client);
  tokens = () => this.kept.tokens;
  saveTokens = (tokens) => void (this.kept.tokens = tokens);
  codeVerifier = () => this.kept.verifier;
  saveCodeVerifier = (verifier) => void (this.kept.verifier = verifier);
  discoveryState = () => this.kept.discovery;
  saveDiscoveryState = (discovery) => void (this.kept.discovery = discovery);
  invalidateCredentials = (kind) => void delete this.kept[kind];
  redirectToAuthorization = (url) => void (this.kept.pageUrl = url.href);
}

async function connect(t, sdk, path) {
  const provider = new Provider();
  const transport = new sdk.StreamableHTTPClientTransport(new URL(path, gatewayUrl), { authProvider: provider });
  const client = new sdk.Client({ name: "tests", version: "1" }, sdk.options);
  t.after(() => client.close());
  await client.connect(transport);
  const listOrders = () => client.callTool({ name: "list_orders", arguments: {} });

  /** Calls the tool without a sign-in, and opens the page that the SDK asks for. */
  async function openPage(options) {
    await assert.rejects(listOrders, sdk.UnauthorizedError);
    const page = await browser.newPage(options);
    t.after(() => page.close());
    await page.goto(provider.kept.pageUrl);
    return page;
  }

  async function signIn(customer) {
    const page = await openPage();
    await page.getByLabel("E-mail address").fill(customer.email);
    await page.getByLabel("Password").fill(customer.password);
    await page.keyboard.press("Enter");
    const answer = await returned(page);
    assert.equal(answer.get("state"), "some state");
    await sdk.finish(transport, answer);
  }

  return { client, provider, listOrders, openPage, signIn };
}

async function returned(page) {
  await page.waitForURL(`${callbackUrl}?**`);
  return new URL(page.url()).searchParams;
}

for (const [name, sdk] of Object.entries(SDKS)) {
  for (const path of ["/spryker", "/shopware"]) {
    test(`${name} signs in, lists orders, refreshes and signs in again on ${path}`, async (t) => {
      const { client, provider, listOrders, signIn } = await connect(t, sdk, path);
      assert.ok((await client.listTools()).tools.some((tool) => tool.name === "list_orders"));

      await signIn(ADA);
      const ofAda = await listOrders();
      assert.equal(ofAda.structuredContent.orders.length, 1);
      const [{ id }] = ofAda.structuredContent.orders;
      const getOrder = () => client.callTool({ name: "get_order", arguments: { id } });
      assert.match((await getOrder()).content[0].text, /Hafenweg/);

      const spent = provider.kept.tokens.refresh_token;
      provider.kept.tokens.access_token = "expired";
      assert.deepEqual((await listOrders()).structuredContent, ofAda.structuredContent);
      assert.notEqual(provider.kept.tokens.refresh_token, spent);

      const body = new URLSearchParams({ token: provider.kept.tokens.refresh_token });
      await fetch(`${gatewayUrl}${path}/oauth/revoke`, { method: "POST", body });
      await signIn(BEN);
      assert.notEqual((await listOrders()).structuredContent.orders[0].id, id);
      assert.equal((await getOrder()).structuredContent.messages[0].code, "not_found");
    });
  }
}

test("on a German phone the page fits, reports a wrong password and can be cancelled", async (t) => {
  const { openPage } = await connect(t, SDKS["SDK 2"], "/shopware");
  const page = await openPage({ locale: "de-DE", viewport: { width: 320, height: 640 } });
  assert.match(await page.innerText("main"), /Example Assistant[^]*127\.0\.0\.1/);
  await page.getByLabel("E-Mail-Adresse").fill(ADA.email);
  await page.getByLabel("Passwort").fill("falsch");
  await page.getByRole("button", { name: "Anmelden" }).click();
  assert.match(await page.getByRole("alert").innerText(), /Passwort ist falsch/);
  assert.equal(await page.getByLabel("E-Mail-Adresse").inputValue(), ADA.email);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await page.getByRole("button", { name: "Abbrechen" }).click();
  assert.equal((await returned(page)).get("error"), "access_denied");
});
