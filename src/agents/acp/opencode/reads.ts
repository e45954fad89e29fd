// OpenCode's requests to read are answered through its HTTP API. Over ACP they name no file, and wait behind any
// request that a person has yet to answer.
import { EventEmitter, once } from "node:events";
import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { fieldsOf, textField } from "../../../protocol/json.ts";
import type { PermissionDecision } from "../../agent.ts";
import type { ToolCallContext } from "../tool-calls.ts";
import { toolUseOf } from "../tool-use.ts";
import type { PermissionRequest } from "./events.ts";

export interface Folders {
  directory: string;
  /** The root of the repository, or else of the file system. */
  worktree: string;
}

export class Reads {
  /** The answers to the session's own requests, each kept until ACP has asked too. */
  readonly #answers: { callId: string; decision: Promise<PermissionDecision> }[] = [];
  readonly #arrivals = new EventEmitter();
  readonly #context: ToolCallContext;
  readonly #folders: Folders;

  constructor(context: ToolCallContext, folders: Folders) {
    this.#context = context;
    this.#folders = folders;
  }

  async decide(request: PermissionRequest, subagentId: string | undefined): Promise<PermissionDecision> {
    const use = { ...toolUseOf(callOf(request, this.#folders)), subagentId };
    return this.#context.isFreeRead?.(use) ? { allowed: true } : this.#context.requestPermission(use);
  }

  keep(request: PermissionRequest, decision: Promise<PermissionDecision>): void {
    this.#answers.push({ callId: callIdOf(request), decision });
    this.#arrivals.emit("answer");
  }

  /** Undefined for a request that is not to read. ACP's copy may come before the API's, or after. */
  async answerTo({ toolCallId, kind, rawInput }: ToolCallUpdate): Promise<PermissionDecision | undefined> {
    // Some MCP tools count as searches too, but their requests have no pattern.
    if (kind !== "read" && !(kind === "search" && "pattern" in fieldsOf(rawInput))) return undefined;
    for (;;) {
      const index = this.#answers.findIndex(({ callId }) => callId === toolCallId);
      if (index >= 0) return this.#answers.splice(index, 1)[0]?.decision;
      await once(this.#arrivals, "answer");
    }
  }
}

const callIdOf = ({ id, tool }: PermissionRequest): string => tool?.callID ?? id;

function callOf(request: PermissionRequest, { directory, worktree }: Folders): ToolCallUpdate {
  const { permission: name, patterns, metadata } = request;
  const call = { toolCallId: callIdOf(request), name };
  if (name === "read") {
    const locations = patterns.map((pattern) => ({ path: resolve(worktree, pattern) }));
    return { ...call, kind: "read", locations, rawInput: { filePath: locations[0]?.path } };
  }
  const named = resolve(directory, textField(metadata, "path"));
  // Given a file, it searches the whole folder around it.
  const path = isFolder(named) ? named : dirname(named);
  return { ...call, kind: "search", title: `Search ${path}`, locations: [{ path }], rawInput: metadata };
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false; // as OpenCode has it
  }
}
