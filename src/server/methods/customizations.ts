import { chatAt } from "../../host/targets.ts";
import type { CustomizationRequests } from "../../protocol/requests/customizations.ts";
import type { Handlers } from "./handlers.ts";

export const CUSTOMIZATION_HANDLERS: Handlers<keyof CustomizationRequests> = {
  async completions({ channel, text, offset }, { host }) {
    const chat = chatAt(host, channel);
    const { complete } = await import("../../host/customizations/completions.ts");
    return { items: await complete(host, chat, text, offset) };
  },
  authenticate({ resource, token, expiresIn }, { host }) {
    host.pushedTokens.push(resource, token, expiresIn);
    return {};
  },
};
