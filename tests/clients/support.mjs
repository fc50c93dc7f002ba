// The built gateway as a process, and a headless Chromium.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const binary = process.env.SHOPMCP ?? fileURLToPath(new URL("../../target/debug/shopmcp", import.meta.url));

/** Runs `shopmcp demo` on free ports. */
export async function startDemo() {
  const child = spawn(binary, ["demo", "--listen", "127.0.0.1:0"], {
    env: { ...process.env, RUST_LOG: "warn" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const welcome = await new Promise((resolve, reject) => {
    let text = "";
    child.stdout.on("data", (chunk) => (text += chunk).includes("Ctrl-C") && resolve(text));
    exited.then(() => reject(new Error("the demo did not start")));
  });
  return {
    welcome,
    url: welcome.match(/(http:\/\/[\d.:]+)\/mcp/)[1],
    shopUrl: welcome.match(/sample shop at (\S+)/)[1],
    adminUrl: welcome.match(/(http:\/\/[\d.:]+)\/\s+Dashboard/)[1],
    async stop() {
      child.kill();
      await exited;
    },
  };
}

/** Runs `shopmcp serve` on a free port, with a configuration that needs no `listen`. */
export function startGateway(config) {
  return serveText(JSON.stringify({ listen: "127.0.0.1:0", dataDir: "data", ...config }));
}

/** Runs `shopmcp serve` with this text as its file, in a folder that `stop` removes. */
export async function serveText(config) {
  const folder = mkdtempSync(join(tmpdir(), "shopmcp-"));
  const file = join(folder, "gateway.yaml");
  writeFileSync(file, config);
  const child = spawn(binary, ["serve", "--config", file], { env: {}, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  const url = await new Promise((resolve, reject) => {
    let log = "";
    child.stderr.on("data", (chunk) => (log += chunk).match(/serving.*?(http:\/\/[\d.:]+)\//)?.slice(1).forEach(resolve));
    exited.then(() => reject(new Error(log)));
  });
  return {
    url,
    file,
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Calls a tool without a session, and gives its result. */
export async function callTool(url, name, args, headers = {}) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } });
  const answer = await fetch(url, { method: "POST", body, headers: { "content-type": "application/json", ...headers } });
  return (await answer.json()).result.structuredContent;
}

export function launchBrowser() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath, args });
}
