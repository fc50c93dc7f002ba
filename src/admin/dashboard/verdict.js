// "Is it the gateway or the shop?", answered in one sentence with the figures behind it.

import { badge, fill, make } from "./dom.js";
import { count, counted, figure, percent, span, time } from "./format.js";

/**
 * The middle of the headline is stressed.
 * @typedef {{tone: string, headline: [string, string, string], explanation: string}} Verdict
 */

/** From this share of calls, failures matter more than time. */
const FAILING = 0.05;
/** A gateway whose p95 is below this many milliseconds is not what anybody waits for. */
const FAST = 5;
/** A browser that asks for an icon, or a client that looks for a sign-in, is refused this often with nothing amiss. */
const STRAY_REFUSALS = 4;

/** @type {Side[]} */
const SIDES = ["gateway", "queue", "shop"];
const TITLES = { gateway: "Gateway", queue: "In line for the shop", shop: "Shop" };
/** @type {Percentile[]} */
export const PERCENTILES = ["p50", "p95", "p99"];

/** @param {Summary} summary */
export const isShopFailing = ({ shopFaults, shopCalls }) => shopFaults / shopCalls >= FAILING;

/** @param {Status["recentRefusals"]} refusals */
const totalOf = ({ caller, gateway, shop }) => caller + gateway + shop;

/** @param {Summary} summary @param {Side} side */
export function shareOf(summary, side) {
  const total = SIDES.reduce((sum, each) => sum + (summary[each]?.sum ?? 0), 0);
  return total && (summary[side]?.sum ?? 0) / total;
}

/** A bar of where the time went. @param {Summary} summary */
export function splitBar(summary) {
  const sides = SIDES.filter((side) => shareOf(summary, side) >= 0.001);
  const parts = sides.map((side) => make("span", side));
  sides.forEach((side, index) => (parts[index].style.flexGrow = String(shareOf(summary, side) * 1000)));
  const label = sides.map((side) => `${TITLES[side]} ${percent(shareOf(summary, side))}`).join(", ");
  return Object.assign(make("div", "split", ...parts), { role: "img", ariaLabel: label, title: label });
}

/** Outages come first, then failures, then time. @param {Status} status @returns {Verdict} */
function judge({ recent, recentRefusals: refusals, upstreams, isRedisUp }) {
  /** @param {string} subject @param {string} predicate @param {string} explanation @returns {Verdict} */
  const alarm = (subject, predicate, explanation) => ({ tone: "bad", headline: ["", subject, predicate], explanation });
  const down = upstreams.find((upstream) => upstream.isDown);
  if (down) return alarm("The shop", " is down.", `Calls to “${down.name}” are refused until a trial call succeeds.`);
  if (isRedisUp === false) {
    return alarm("The gateway", " cannot reach Redis.", "Calls that need a session or a lock fail until it is back.");
  }
  const failing = upstreams.find((upstream) => isShopFailing(upstream.recent));
  if (failing) {
    const share = percent(failing.recent.shopFaults / failing.recent.shopCalls);
    const explanation = `${share} of the calls that needed “${failing.name}” failed there or found no turn.`;
    return alarm("The shop", " is failing.", explanation);
  }
  const attempts = recent.requests + totalOf(refusals);
  const gatewayShare = (recent.gatewayFaults + refusals.gateway) / attempts;
  if (gatewayShare >= FAILING) {
    const explanation = `It failed or had no room for ${percent(gatewayShare)} of calls. The recent errors say why.`;
    return alarm("The gateway", " is failing.", explanation);
  }
  const refused = totalOf(refusals) > STRAY_REFUSALS ? totalOf(refusals) : 0;
  const refusedShare = (recent.callerFaults + refused) / (recent.requests + refused);
  if (refusedShare > 0.5) {
    const explanation = `${percent(refusedShare)} of calls were turned down. The recent errors say why.`;
    return alarm("Callers", " are being refused.", explanation);
  }
  // A call is counted when it ends.
  if (recent.requests === 0 && upstreams.some((upstream) => upstream.inFlight > 0)) {
    return { tone: "shop", headline: ["Calls are waiting for ", "the shop", "."], explanation: "None has ended yet." };
  }
  if (recent.requests === 0) {
    return {
      tone: "plain",
      headline: ["No recent calls.", "", ""],
      explanation: "Connect a client, or try a tool below.",
    };
  }
  return judgeTime(recent);
}

/** @param {Summary} recent @returns {Verdict} */
function judgeTime(recent) {
  const side = SIDES.reduce((most, each) => (shareOf(recent, each) > shareOf(recent, most) ? each : most));
  const [share, own, shop] = [percent(shareOf(recent, side)), time(recent.gateway?.p50), time(recent.shop?.p50)];
  if (side === "shop") {
    const explanation = `It takes ${share} of the time. A typical call waits ${shop} for it; the gateway adds ${own}.`;
    return { tone: side, headline: ["The time goes to ", "the shop", "."], explanation };
  }
  if (side === "queue") {
    const explanation = `Calls spend ${share} of their time held back by maxConcurrency or by a shopper's lock.`;
    return { tone: side, headline: ["The time goes to ", "the line for the shop", "."], explanation };
  }
  if ((recent.gateway?.p95 ?? 0) < FAST) {
    const explanation = `Calls hardly wait for the shop, and the gateway typically takes ${own}.`;
    return { tone: "good", headline: ["", "Neither", " is slow."], explanation };
  }
  const explanation = `It takes ${share} of the time. Look at its CPU, at Redis and at the size of answers.`;
  return { tone: side, headline: ["The time goes to ", "the gateway", "."], explanation };
}

/** @param {Summary} recent @param {Side} side */
function sideFigures(recent, side) {
  const faults = { gateway: recent.gatewayFaults, queue: 0, shop: recent.shopFaults }[side];
  const share = make("span", "muted", recent.requests ? `${percent(shareOf(recent, side))} of the time` : "");
  if (faults) share.prepend(badge("bad", `${count(faults)} failed`), " ");
  const times = PERCENTILES.map((it) => make("div", "", make("dt", "", it), make("dd", "", time(recent[side]?.[it]))));
  return make("div", side, make("div", "heading", make("h3", "", TITLES[side]), share), make("dl", "", ...times));
}

/** @param {Status} status */
export function showVerdict(status) {
  const { recent } = status;
  const { tone, headline, explanation } = judge(status);
  const [before, stressed, after] = headline;
  const refused = totalOf(status.recentRefusals);
  fill(
    "period",
    `Last ${span(status.recentSeconds)} · ${counted(recent.requests, "call")} · ${figure(recent.perSecond)} a second`,
    refused ? ` · ${count(refused)} turned away` : "",
  );
  fill("verdict", before, make("span", `toned ${tone}`, stressed), after);
  fill("explanation", explanation);
  fill("split", ...(recent.requests ? [splitBar(recent)] : []));
  fill("sides", ...SIDES.map((side) => sideFigures(recent, side)));
}
