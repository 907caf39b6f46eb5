import type { Reason, ReasonCode } from "@repgraph/client";
import { element, show } from "./page.ts";

const causes: Partial<Record<ReasonCode, string>> = {
  left: "You left the meadow.",
  shutdown: "The server has stopped.",
  kicked: "The server sent you away.",
  refused: "The server did not let you in.",
  full: "The meadow is full.",
  incompatible: "The game has changed since this page was loaded.",
};

/** Says, in a player's words, why there is no world to show. The console gets the details. */
export function showDisconnected(reason: Reason, willRetry: boolean, away: boolean): void {
  console.info("Disconnected:", reason.message);
  const cause = causes[reason.code] ?? "The server cannot be reached.";
  show("cause", reason.code === "kicked" && reason.text ? `${cause} It said: ${reason.text}` : cause);
  const outlook = away ? "Your player will wait for a while." : "You will join as a new player.";
  show("outlook", willRetry ? `Trying again… ${outlook}` : "");
  element("again").hidden = willRetry;
  element("notice").hidden = false;
}

export function hideNotice(): void {
  element("notice").hidden = true;
}
