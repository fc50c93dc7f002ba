// The raw replies to every method, held to the official JSON Schema of each revision.

import assert from "node:assert/strict";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import Ajv from "ajv";
import Ajv2020 from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { startDemo } from "./support.mjs";

const MODERN = "2026-07-28";
const STORE_API = "/store-api/_mcp";
const folder = new URL("../../../shared/data/mcp-schema/", import.meta.url);
const skip = !existsSync(folder) && "../shared is absent";
const tool = (name, args = {}) => ["tools/call", { name, arguments: args }, "CallToolResult"];

const lists = [
  ["tools/list", {}, "ListToolsResult"],
  ["prompts/list", {}, "ListPromptsResult"],
  ["resources/list", {}, "ListResourcesResult"],
  ["resources/templates/list", {}, "ListResourceTemplatesResult"],
];
const results = {
  "/mcp": [
    ...lists,
    ["prompts/get", { name: "find-a-gift", arguments: { person: "a hiker" } }, "GetPromptResult"],
    ["resources/read", { uri: "shop://returns-policy" }, "ReadResourceResult"],
    tool("catalog-search", { q: "tent" }),
    tool("product-availability", { sku: "102_1" }),
    tool("product-availability", { sku: "none" }),
    tool("abstract-products-get", { sku: "none" }),
    tool("abstract-products-get"),
  ],
  [`${STORE_API}?toolsets=all`]: [
    ...lists,
    tool("shopware-tool-search", { query: "cart" }),
    tool("shopware-toolsets-list"),
    tool("shopware-toolset-enable", { toolset: "none" }),
    tool("shopware-store-api-context"),
    tool("readCart"),
  ],
};
const errors = [
  ["no/such/method", {}, -32601],
  ["tools/call", { name: "no-such-tool" }, -32602],
  ["tools/call", { name: "orders-get-collection" }, -32001],
  ["tools/list", { cursor: "2" }, -32602],
  ["prompts/get", { name: "find-a-gift" }, -32602],
  ["resources/read", { uri: "shop://none" }, -32602],
];

let demo;
before(async () => (demo = await startDemo()));
after(() => demo.stop());

/** Asserts that a value is of a type in the revision's schema. */
function validator(revision) {
  const schema = JSON.parse(readFileSync(new URL(`${revision}.schema.json`, folder)));
  const ajv = addFormats(new (schema.$defs ? Ajv2020 : Ajv)({ strict: false })).addSchema(schema, "mcp");
  return (type, value) => {
    const isValid = ajv.validate(`mcp#/${schema.$defs ? "$defs" : "definitions"}/${type}`, value);
    assert.ok(isValid, `${type}: ${ajv.errorsText()} in ${JSON.stringify(value).slice(0, 500)}`);
  };
}

async function* messagesIn(response) {
  if (response.headers.get("content-type") !== "text/event-stream") return yield response.json();
  let rest = "";
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + text).split("\n");
    rest = lines.pop();
    yield* lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice(5)));
  }
}

/** A client without an SDK, which would hide what is on the wire. */
async function connect(revision, path, base = demo.url) {
  const headers = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
  const post = (body, more) =>
    fetch(base + path, { method: "POST", headers: { ...headers, ...more }, body: JSON.stringify(body) });
  const request = (method, params, version = revision) => {
    const message = { jsonrpc: "2.0", id: 7, method, params };
    if (revision !== MODERN) return post(message);
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": version,
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    const name = params.name ?? params.uri;
    const mirrors = { "MCP-Protocol-Version": version, "Mcp-Method": method, ...(name && { "Mcp-Name": name }) };
    return post({ ...message, params: { ...params, _meta } }, mirrors);
  };
  const send = async (...args) => Array.fromAsync(messagesIn(await request(...args)));
  if (revision === MODERN) return { request, send, hello: (await send("server/discover", {}))[0] };

  const clientInfo = { name: "tests", version: "1" };
  const response = await request("initialize", { protocolVersion: revision, capabilities: {}, clientInfo });
  if (response.headers.has("mcp-session-id")) headers["Mcp-Session-Id"] = response.headers.get("mcp-session-id");
  // The oldest revision has no such header.
  if (revision !== "2025-03-26") headers["MCP-Protocol-Version"] = revision;
  assert.equal((await post({ jsonrpc: "2.0", method: "notifications/initialized" })).status, 202);
  return { post, send, hello: await response.json() };
}

for (const revision of ["2025-03-26", "2025-06-18", "2025-11-25", MODERN]) {
  describe(`replies in ${revision}`, { skip, timeout: 120_000 }, () => {
    const [success, failure] =
      revision < "2025-11-25" ? ["JSONRPCResponse", "JSONRPCError"] : ["JSONRPCResultResponse", "JSONRPCErrorResponse"];
    let check;
    before(() => (check = validator(revision)));
    const checkResult = (type, reply) => {
      check(success, reply);
      check(type, reply.result);
    };

    for (const [path, requests] of Object.entries(results)) {
      test(`results on ${path}`, async () => {
        const { hello, send } = await connect(revision, path);
        checkResult(revision === MODERN ? "DiscoverResult" : "InitializeResult", hello);
        for (const [method, params, type] of requests) checkResult(type, ...(await send(method, params)));
        if (revision === MODERN) return;
        assert.equal(hello.result.protocolVersion, revision);
        checkResult("EmptyResult", ...(await send("ping", {})));
      });
    }

    test("errors", async () => {
      const { send } = await connect(revision, "/mcp");
      for (const [method, params, code] of errors) {
        const [reply] = await send(method, params);
        check(failure, reply);
        assert.equal(reply.error.code, code, method);
      }
      if (revision !== MODERN) return;
      check("UnsupportedProtocolVersionError", ...(await send("tools/list", {}, "2099-01-01")));
    });

    if (revision === MODERN) {
      test("a subscription, from its start to the gateway's end", async (t) => {
        const own = await startDemo();
        t.after(() => own.stop());
        const { request } = await connect(revision, "/mcp", own.url);
        const stream = messagesIn(await request("subscriptions/listen", { notifications: { toolsListChanged: true } }));
        const next = async () => (await stream.next()).value;
        check("SubscriptionsAcknowledgedNotification", await next());
        appendFileSync(own.welcome.match(/Edit (.+) and watch/)[1], "\n# Edited.\n");
        check("ToolListChangedNotification", await next());
        await own.stop();
        checkResult("SubscriptionsListenResult", await next());
      });
    } else {
      test("the notification of an enabled toolset", async () => {
        const { send } = await connect(revision, STORE_API);
        const [notification, reply] = await send(...tool("shopware-toolset-enable", { toolset: "cart" }));
        check("JSONRPCNotification", notification);
        check("ToolListChangedNotification", notification);
        checkResult("CallToolResult", reply);
      });
    }

    if (revision === "2025-03-26") {
      test("a batch", async () => {
        const { post } = await connect(revision, "/mcp");
        const batch = ["ping", "tools/list", "no/such/method"].map((method, id) => ({ jsonrpc: "2.0", id, method }));
        const replies = await (await post(batch)).json();
        check("JSONRPCBatchResponse", replies);
        assert.deepEqual(replies.map((reply) => reply.id).sort(), [0, 1, 2]);
      });
    }
  });
}
