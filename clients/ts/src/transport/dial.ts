import { messageOf, Reason } from "../reason.ts";
import type { Link } from "./link.ts";
import { checkTrust, dialWebSocket, type WebSocketOptions } from "./websocket.ts";
import { dialWebTransport, type WebTransportOptions } from "./webtransport.ts";

/** Where a server is, and what to show it. Give either URL, or both. */
export interface Endpoint extends WebSocketOptions, WebTransportOptions {
  /** An https URL, which is tried first. */
  webTransport?: string | undefined;
  /** A ws or wss URL. */
  webSocket?: string | undefined;
  /** How long WebTransport has before WebSocket is tried, in milliseconds. The default is 3,000. */
  fallbackAfter?: number | undefined;
}

const patience = 20_000;

/** Opens WebTransport, or else WebSocket. If the server itself says no, that is final. */
export async function dial(endpoint: Endpoint): Promise<Link> {
  const { webTransport, webSocket, fallbackAfter = 3000 } = endpoint;
  const viaWebTransport = (url: string, time: number) =>
    within(time, endpoint, (signal) => dialWebTransport(url, { ...endpoint, signal }));
  if (!webSocket) {
    if (!webTransport) throw new TypeError("an endpoint needs a webTransport URL, a webSocket URL or both");
    return viaWebTransport(webTransport, patience);
  }
  checkTrust(webSocket, endpoint); // at once, so that the mistake does not wait for a player who needs the fallback
  let firstFailure = "";
  try {
    if (webTransport) return await viaWebTransport(webTransport, fallbackAfter);
  } catch (error) {
    if (isVerdict(error) || endpoint.signal?.aborted) throw error;
    firstFailure = messageOf(error);
  }
  try {
    return await within(patience, endpoint, (signal) => dialWebSocket(webSocket, { ...endpoint, signal }));
  } catch (error) {
    if (!firstFailure || !(error instanceof Reason) || isVerdict(error)) throw error;
    throw new Reason(error.code, `${error.text} (after ${firstFailure})`);
  }
}

function isVerdict(error: unknown): boolean {
  return error instanceof Reason && error.code !== "broken" && error.code !== "timed out";
}

/** Runs a dial with a signal that aborts after some time, or with the endpoint's own. */
async function within(time: number, { signal }: Endpoint, open: (signal: AbortSignal) => Promise<Link>): Promise<Link> {
  signal?.throwIfAborted();
  const controller = new AbortController();
  const abort = () => controller.abort();
  const timer = setTimeout(abort, time);
  signal?.addEventListener("abort", abort);
  try {
    return await open(controller.signal);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}
