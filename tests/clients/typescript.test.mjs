// The official TypeScript clients against the demo, in every revision that each offers.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, before, describe, test } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { startDemo } from "./support.mjs";

const MODERN = "2026-07-28";
const STORE_API = "/store-api/_mcp";
const v1 = { Client, StreamableHTTPClientTransport };
const variants = [
  { name: "1.x", sdk: v1, revision: "2025-11-25" },
  { name: "2.x", sdk: v2, revision: "2025-03-26", options: { supportedProtocolVersions: ["2025-03-26"] } },
  { name: "2.x", sdk: v2, revision: "2025-06-18", options: { supportedProtocolVersions: ["2025-06-18"] } },
  { name: "2.x", sdk: v2, revision: "2025-11-25" },
  { name: "2.x pinned", sdk: v2, revision: MODERN, options: { versionNegotiation: { mode: { pin: MODERN } } } },
  { name: "2.x probing", sdk: v2, revision: MODERN, options: { versionNegotiation: { mode: "auto" } } },
];

let demo;
before(async () => (demo = await startDemo()));
after(() => demo.stop());

/** A connected client with shorthands, closed when the test `t` ends. */
async function connect(t, { sdk, options }, path, { headers, listChanged } = {}) {
  const client = new sdk.Client({ name: "tests", version: "1" }, { ...options, listChanged });
  const transport = new sdk.StreamableHTTPClientTransport(new URL(path, demo.url), { requestInit: { headers } });
  await client.connect(transport);
  t.after(() => client.close());
  const call = (name, args = {}) => client.callTool({ name, arguments: args });
  const data = async (name, args) => {
    const result = await call(name, args);
    assert.ok(!result.isError, JSON.stringify(result));
    return result.structuredContent;
  };
  return { client, transport, call, data, listed: async () => names((await client.listTools()).tools) };
}

const names = (tools) => tools.map((tool) => tool.name);
const lineItem = (id) => ({ items: [{ id, referencedId: id, type: "product", quantity: 1 }] });
const lines = (cart) => cart.lineItems.map((line) => [line.label, line.quantity]);
const pegs = (listing) => listing.elements.find((product) => product.name === "Tent Pegs").id;

async function walkDiscovery(t, variant) {
  const refreshed = Promise.withResolvers();
  const onChanged = (error, tools) => (error ? refreshed.reject(error) : refreshed.resolve(names(tools)));
  const { data, listed } = await connect(t, variant, STORE_API, { listChanged: { tools: { onChanged } } });
  assert.deepEqual(await listed(), ["shopware-tool-search", "shopware-toolsets-list", "shopware-toolset-enable"]);

  const { result: hits } = await data("shopware-tool-search", { query: "add a product to the basket" });
  assert.equal(hits[0].tool.name, "addLineItem");
  const { toolsets } = await data("shopware-toolsets-list");
  await data("shopware-toolset-enable", { toolset: toolsets.find((it) => it.tools.includes("addLineItem")).name });
  assert.ok((await refreshed.promise).includes("addLineItem"));

  const id = pegs(await data("searchPage", { search: "pegs" }));
  await Promise.all([1, 2, 3].map(() => data("addLineItem", lineItem(id))));
  assert.deepEqual(lines(await data("readCart")), [["Tent Pegs", 3]]);

  const stranger = await connect(t, variant, STORE_API);
  assert.deepEqual(lines(await stranger.data("readCart")), []);
  assert.equal((await stranger.listed()).length, 3);
}

async function callByName(t, variant) {
  const [read, write] = ["shopware-tool-call-read", "shopware-tool-call-write"];
  const anonymous = await connect(t, variant, STORE_API);
  assert.deepEqual(await anonymous.listed(), ["shopware-tool-search", "shopware-toolsets-list", read, write]);

  const { result: hits } = await anonymous.data("shopware-tool-search", { query: "add a product to the basket" });
  const id = pegs(await anonymous.data(read, { name: "searchPage", arguments: { search: "pegs" } }));
  const add = { name: hits[0].tool.name, arguments: lineItem(id) };
  assert.match((await anonymous.call(write, add)).content[0].text, /nobody could reach.*sw-context-token/);

  const { token } = await anonymous.data(read, { name: "shopware-store-api-context" });
  const shopper = await connect(t, variant, STORE_API, { headers: { "sw-context-token": token } });
  assert.match((await shopper.call(read, add)).content[0].text, /writes\. Call it with shopware-tool-call-write/);
  await shopper.data(write, add);
  assert.deepEqual(lines(await shopper.data(read, { name: "readCart" })), [["Tent Pegs", 1]]);
  assert.deepEqual(await shopper.listed(), await anonymous.listed());
}

for (const variant of variants) {
  describe(`TypeScript ${variant.name} on ${variant.revision}`, { timeout: 120_000 }, () => {
    test("lists and calls tools", async (t) => {
      const headers = { "X-Anonymous-Customer-Unique-Id": randomUUID() };
      const { transport, call, data, listed } = await connect(t, variant, "/mcp", { headers });
      assert.equal(transport.protocolVersion, variant.revision);
      const tools = await listed();
      assert.ok(tools.includes("product-price") && !tools.includes("orders-get"));

      const price = await call("product-price", { sku: "102" });
      assert.deepEqual(price.structuredContent, { price: 5995, currency: "EUR" });
      assert.deepEqual(JSON.parse(price.content[0].text), price.structuredContent);
      // The client holds this one to its outputSchema.
      assert.equal((await data("product-availability", { sku: "102_1" })).availability, true);
      await data("add-to-guest-cart", { sku: "102_1", quantity: 2 });
      assert.equal((await data("guest-carts-get-collection")).items[0].totals.subtotal, 2 * 5995);
    });

    test("understands errors", async (t) => {
      const { call, listed } = await connect(t, variant, "/mcp");
      await listed();
      for (const [tool, args, statusCode] of [
        ["abstract-products-get", { sku: "none" }, 404],
        ["abstract-products-get", {}, 400],
        ["product-availability", { sku: "none" }, 404],
      ]) {
        const result = await call(tool, args);
        assert.deepEqual([result.isError, JSON.parse(result.content[0].text).statusCode], [true, statusCode]);
      }
      await assert.rejects(call("no-such-tool"), { code: -32602 });
      await assert.rejects(call("orders-get-collection"), /Sign in as a customer|Unauthorized/);
    });

    test("reads prompts and resources", async (t) => {
      const { client } = await connect(t, variant, "/mcp");
      const [{ uri }] = (await client.listResources()).resources;
      assert.match((await client.readResource({ uri })).contents[0].text, /within 30 days/);
      const [{ name }] = (await client.listPrompts()).prompts;
      const { messages } = await client.getPrompt({ name, arguments: { person: "a hiker" } });
      assert.match(messages.at(-1).content.text, /gifts for a hiker/);
    });

    if (variant.revision === MODERN) {
      test("searches and calls by name, with a cart that survives", (t) => callByName(t, variant));
    } else {
      test("searches, enables, is told, and calls, with a cart that survives", (t) => walkDiscovery(t, variant));
    }
  });
}
