import { agentIdOf } from "../../agents/agent-id.ts";
import type { ImportRequests } from "../../protocol/requests/imports.ts";
import type { Handlers } from "./handlers.ts";

export const IMPORT_HANDLERS: Handlers<keyof ImportRequests> = {
  async "x-hostler/importable"({ provider, folder }, { host }) {
    const { listImportable } = await import("../../host/imports/importable.ts");
    return listImportable(host, provider === undefined ? undefined : agentIdOf(provider), folder);
  },
  async "x-hostler/import"({ provider, file }, { host }) {
    const { importTranscript } = await import("../../host/imports/import.ts");
    return importTranscript(host, agentIdOf(provider), file);
  },
  async "x-hostler/resumeCommand"({ target }, { host }) {
    const { resumeCommand } = await import("../../host/imports/resume-command.ts");
    return resumeCommand(host, target);
  },
};
