// All that a conformance test may know about one agent.
import type { Runtimes } from "../../../src/agents/runtimes.ts";
import type { AgentSettings, TransportSettings } from "../../../src/config/settings.ts";
import type { StepSource } from "../model/index.ts";

/** What follows the front matter of a skill that `project.skill` writes. */
export const SKILL_BODY = "Work uphill, one burrow at a time.";

type Steps = StepSource | StepSource[];

/** A member is undefined where the runtime has no such thing. A test then asserts what the host does instead. */
export interface Profile {
  id: string;
  /**
   * Writes the runtime's own config under `home`, which all agents share. Returns additions to the host's environment
   * and the agent's entry in config.jsonc.
   */
  setUp(place: { home: string; modelUrl: string }): { env: Record<string, string>; settings: AgentSettings };
  /** Two models that it lists. Both take images, and at least one offers reasoning efforts if the runtime has them. */
  models: [ProfileModel, ProfileModel];
  /** A transport for its settings that reaches `modelUrl`, which stands where the origin would. */
  transport(modelUrl: string, models: TransportSettings["models"]): TransportSettings | undefined;
  /** What the runtime does by itself. Otherwise the host queues the message, retells the history, says "unknown" or lists none. */
  native: { steer: boolean; fork: boolean; cost: boolean; namesInstructions: boolean };
  /** At a usage limit of an endpoint that takes a key: it ends the turn with or without the reset time, or waits it out. */
  atUsageLimit: "namesReset" | "fails" | "waits";

  // Steps that use the runtime's own tools, on either model (`subagent` on the first).
  // Paths are absolute, and `write` makes a new file.
  write(path: string, text: string): Steps;
  read(path: string): Steps;
  /** Shows the lines that hold `word`, in all files under the folder. */
  search(word: string, folder: string): Steps;
  command(line: string): Steps;
  ask: ((question: string, labels: string[]) => Steps) | undefined;
  /** The subagent gets `prompt`, and the steps end only when it has finished. */
  subagent: ((prompt: string) => Steps) | undefined;
  /** The steps end while the command runs on. */
  background: ((line: string) => Steps) | undefined;

  /** Each writes into a project what the runtime's own CLI would load from it. They can all be used on one folder. */
  project: {
    instructions(folder: string, text: string): void;
    skill: ((folder: string, name: string, description: string) => void) | undefined;
    /** Returns the prompt that runs it. */
    command: ((folder: string, name: string, text: string) => string) | undefined;
    /** The line runs by the end of a chat's first turn, which calls no tool. */
    hook: ((folder: string, shellLine: string) => void) | undefined;
    mcpServer: ((folder: string, name: string, command: string, args: string[]) => void) | undefined;
    /** The name by which to call a server's tool, for a runtime that does not list such tools to the model. */
    mcpTool?(server: string, tool: string): string;
  };
  /** The file, under the home folder, in which the runtime lists the folders that the user has trusted in it. */
  trustList?: string;
  /** The CLI that people use at a terminal. */
  ownCli: {
    program(runtimes: Runtimes): string;
    /** Runs one prompt with every permission. `resuming` is the arguments that reopen a conversation, if any. */
    headless(prompt: string, resuming: string[]): string[];
    /** What it needs beyond `setUp` to reach the test model. */
    env?(modelUrl: string): Record<string, string>;
    /** Adds an MCP server to the user's settings, for a CLI that would not load a project's unasked. */
    mcpServer?(home: string, name: string, command: string, args: string[]): void;
    isImportable: boolean;
  };
  /** Gives the user a hook like `project.hook`, and an MCP server. Called after `setUp`, before the host starts. */
  ownHookAndServer(home: string, shellLine: string, server: { command: string; args: string[] }): void;
  /** Makes the user's own settings allow every write and command. Called after `setUp`, before the host starts. */
  allowEverything(home: string): void;
}

export interface ProfileModel {
  /** The selection id. */
  id: string;
  /** The id that the model server receives. */
  wire: string;
}
