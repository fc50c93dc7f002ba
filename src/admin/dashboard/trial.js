// The form that shows the request behind a tool, and calls it.

import { tryTool } from "./api.js";
import { badge, fill, find, make } from "./dom.js";
import { time } from "./format.js";

/** @typedef {{element: HTMLElement, member: () => string[]}} Field Gives no JSON member while empty. */

const form = find("trial", HTMLFormElement);
const headers = find("headers", HTMLTextAreaElement);
const confirmation = find("confirm", HTMLInputElement);
const [previewButton, sendButton] = ["preview", "send"].map((id) => find(id, HTMLButtonElement));
/** @type {Record<string, [string, string]>} */
const TIMINGS = { gateway: ["gateway", "Gateway"], queue: ["queue", "In line"], upstream: ["shop", "Shop"] };

/** @type {{tool: Tool, fields: Field[], isBusy: boolean} | undefined} */
let current;

/** @param {string} text */
function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** @param {string} name @param {Schema} schema @param {boolean} isRequired @returns {Field} */
function field(name, schema, isRequired) {
  const types = [schema.type ?? []].flat();
  const choices = schema.enum ?? (schema.type === "boolean" ? [true, false] : undefined);
  const options = choices?.map((choice) => new Option(String(choice), JSON.stringify(choice)));
  const control = options ? make("select", "", new Option(""), ...options) : make("input");
  if (control instanceof HTMLInputElement) {
    control.type = /password/i.test(name) ? "password" : "text";
    control.placeholder = types.includes("object") || types.includes("array") ? "JSON" : "";
  }
  const kind = make("span", "muted", ` ${types.join(" or ")}${isRequired ? ", required" : ""}`);
  const member = () => {
    // Spliced in as typed, since a number would lose digits on the way through JavaScript.
    const isLiteral = (options || !types.includes("string")) && isJson(control.value);
    return control.value
      ? [`${JSON.stringify(name)}:${isLiteral ? control.value : JSON.stringify(control.value)}`]
      : [];
  };
  const element = make("label", "", make("code", "", name), kind, control, make("small", "", schema.description ?? ""));
  return { element, member };
}

/** @param {string} title @param {(Node | string)[]} notes @param {string} text */
const block = (title, notes, text) => [
  make("div", "heading", make("h3", "", title), make("div", "actions", ...notes)),
  Object.assign(make("pre", "", text), { tabIndex: 0 }),
];

/** @param {Answer} answer */
function answerBlock({ status, timing, requestId, body }) {
  const { result, error } = JSON.parse(body, (_, value, context) =>
    typeof value === "number" && JSON.rawJSON ? JSON.rawJSON(context.source) : value,
  );
  const times = [...(timing ?? "").matchAll(/(\w+);dur=([\d.]+)/g)].map(([, name, milliseconds]) => {
    const [tone, title] = TIMINGS[name];
    return badge(tone, `${title} ${time(Number(milliseconds))}`);
  });
  const failure = error ? `Refused, HTTP ${status}` : result.isError && "Tool error";
  const notes = [make("small", "", requestId ?? ""), ...times, failure ? badge("bad", failure) : badge("good", "OK")];
  return block("Result", notes, JSON.stringify(error ?? result.structuredContent ?? result.content, null, 2));
}

/** @param {Tried} tried */
function outcome({ request, answer }) {
  const none = make("p", "muted", "This tool is not a single request to the shop.");
  const asked = request ? block("Request to the shop", [badge("plain", "Secrets masked")], request) : [];
  if (answer) return [...asked, ...answerBlock(answer)];
  return request ? [...asked, make("p", "muted", "Nothing was sent.")] : [none];
}

function enableButtons() {
  // Unlike `disabled`, this leaves the keyboard's focus where it is.
  previewButton.ariaDisabled = String(current?.isBusy);
  sendButton.ariaDisabled = String(current?.isBusy || (current?.tool.writes && !confirmation.checked));
}

/** @param {HTMLButtonElement} button @param {string} action */
async function run(button, action) {
  const trial = current;
  if (!trial || button.ariaDisabled === "true") return;
  trial.isBusy = true;
  // Each write is confirmed by itself.
  if (action === "write") confirmation.checked = false;
  enableButtons();
  fill("outcome", make("p", "muted", "Waiting…"));
  const shown = await tryTool({
    endpoint: trial.tool.endpoint,
    tool: trial.tool.definition.name,
    arguments: `{${trial.fields.flatMap((it) => it.member()).join(",")}}`,
    headers: headers.value,
    action,
  })
    .then(outcome)
    .catch((error) => {
      const doubt = action === "write" && error instanceof TypeError ? " The write may have reached the shop." : "";
      return [make("p", "notice", `${error.message}${doubt}`)];
    });
  trial.isBusy = false;
  enableButtons();
  if (trial === current) fill("outcome", ...shown);
}

/** @param {Tool | undefined} tool */
export function showTrial(tool) {
  form.hidden = !tool;
  find("no-tool", HTMLElement).hidden = Boolean(tool);
  // Headers hold credentials, which are not meant for another endpoint's shop.
  if (tool?.endpoint !== current?.tool.endpoint) headers.value = "";
  current = undefined;
  if (!tool) return;

  const { name, description = "", inputSchema } = tool.definition;
  const { properties = {}, required = [] } = inputSchema;
  const fields = Object.entries(properties).map(([key, schema]) => field(key, schema, required.includes(key)));
  current = { tool, fields, isBusy: false };
  const effect = tool.writes ? badge("bad", "Writes to the shop") : badge("good", "Only reads");
  const heading = make("div", "heading", make("h2", "", name), effect);
  fill("about", heading, make("code", "muted", tool.route ?? ""), make("p", "", description));
  find("arguments", HTMLElement).replaceChildren(...fields.map((it) => it.element));
  fill("outcome");
  find("warning", HTMLElement).hidden = !tool.writes;
  confirmation.checked = false;
  sendButton.textContent = tool.writes ? "Write to the shop" : "Call the tool";
  sendButton.className = tool.writes ? "danger" : "primary";
  enableButtons();
}

// Enter in a field only ever shows the request.
form.addEventListener("submit", (event) => {
  event.preventDefault();
  run(previewButton, "preview");
});
sendButton.addEventListener("click", () => run(sendButton, current?.tool.writes ? "write" : "read"));
confirmation.addEventListener("change", enableButtons);
