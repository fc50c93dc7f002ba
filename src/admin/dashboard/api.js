// The admin API, and the token that it may ask for. That lasts as long as the tab, and is never in a URL or a cookie.

const TOKEN = "shopmcp.adminToken";

export class NeedsToken extends Error {}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

/** @param {string} token */
export function setToken(token) {
  // A header holds bytes, one to a character.
  sessionStorage.setItem(TOKEN, String.fromCharCode(...new TextEncoder().encode(token.trim())));
}

/** @param {string} path @param {RequestInit} options */
async function ask(path, options) {
  const headers = new Headers(options.headers);
  if (hasToken()) headers.set("Authorization", `Bearer ${sessionStorage.getItem(TOKEN)}`);
  const response = await fetch(`api/${path}`, { ...options, headers });
  if (response.status === 401) throw new NeedsToken("The admin token is not accepted.");
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @returns {Promise<Status>} */
export const getStatus = () => ask("status", { signal: AbortSignal.timeout(8000) });

/** @returns {Promise<Tool[]>} */
export const getTools = () => ask("tools", { signal: AbortSignal.timeout(30000) });

/**
 * @param {{endpoint: string, tool: string, arguments: string, headers: string, action: string}} trial
 * @returns {Promise<Tried>}
 */
export function tryTool(trial) {
  return ask("try", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(trial) });
}
