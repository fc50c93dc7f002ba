// The list of all tools, from which one is chosen to try.

import { badge, fill, find, make } from "./dom.js";
import { count, counted } from "./format.js";
import { showTrial } from "./trial.js";

const MAX_LISTED = 200;

const filter = find("filter", HTMLInputElement);
/** @type {Tool[]} */
let tools = [];
/** @type {Tool | undefined} */
let chosen;

/** @param {Tool} tool */
function entry(tool) {
  const radio = Object.assign(make("input"), { type: "radio", name: "tool", checked: tool === chosen });
  radio.addEventListener("change", () => showTrial((chosen = tool)));
  return make("label", "", radio, tool.definition.name, ...(tool.writes ? [" ", badge("bad", "writes")] : []));
}

function list() {
  const words = filter.value.toLowerCase().split(/\s+/);
  const found = tools.filter(({ endpoint, route, definition }) => {
    const text = [endpoint, route, definition.name, definition.description].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const endpoints = [...Map.groupBy(found.slice(0, MAX_LISTED), (tool) => tool.endpoint)];
  const entries = endpoints.flatMap(([path, served]) => [make("h3", "", path), ...served.map(entry)]);
  find("tool-list", HTMLElement).replaceChildren(...entries);
  const shown = found.length > MAX_LISTED ? `The first ${MAX_LISTED}` : count(found.length);
  fill("tool-count", `${shown} of ${counted(tools.length, "tool")}`);
}

/** What has been typed survives a reload that leaves the chosen tool as it was. @param {Tool[]} latest */
export function showCatalog(latest) {
  const before = chosen;
  tools = latest;
  chosen = tools.find((tool) => tool.endpoint === before?.endpoint && tool.definition.name === before.definition.name);
  if (JSON.stringify(chosen) !== JSON.stringify(before)) showTrial(chosen);
  list();
}

filter.addEventListener("input", list);
