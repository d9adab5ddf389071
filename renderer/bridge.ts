/** The page's side of the bridge. */
import type { Bridge, Requests } from "../electron/bridge.ts";

declare global {
  interface Window {
    readonly kenaz: Bridge;
  }
}

/** A failure that is no fault of the page's. Unless it is caught, the window shows its message as a notice. */
export class RequestError extends Error {}

export async function request<Name extends keyof Requests>(
  name: Name,
  ...args: Parameters<Requests[Name]>
): Promise<ReturnType<Requests[Name]>> {
  const reply = await window.kenaz.request(name, args);
  if ("error" in reply) throw new RequestError(reply.error);
  return reply.value;
}

export const { listen } = window.kenaz;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
