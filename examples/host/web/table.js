// All that the club's page has to do with Kifu.

/**
 * Shows a match in `holder`, and gives a function that takes it away again.
 * @param {Element} holder
 * @param {{kifu: string, matchId: string, getToken: () => Promise<string>, onEnded: () => void}} table
 */
export function embedTable(holder, { kifu, matchId, getToken, onEnded }) {
  const frame = document.createElement("iframe");
  const origin = new URL(kifu).origin;

  /** @param {MessageEvent} event */
  async function listen({ source, origin: sender, data }) {
    if (source !== frame.contentWindow || sender !== origin) return;
    const expired = data.type === "kifu:error" && data.reason === "token_expired";
    if (data.type === "kifu:ready" || expired) {
      const token = await getToken();
      frame.contentWindow?.postMessage({ type: "kifu:token", token }, origin);
    } else if (data.type === "kifu:resize") frame.style.height = `${data.height}px`;
    else if (data.type === "kifu:ended") onEnded();
  }

  addEventListener("message", listen);
  frame.title = "The table";
  frame.src = `${kifu}/embed?match=${encodeURIComponent(matchId)}`;
  holder.append(frame);
  return () => {
    removeEventListener("message", listen);
    frame.remove();
  };
}
