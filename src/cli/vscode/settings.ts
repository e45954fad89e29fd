// The part of VS Code's settings that names an agent host.
import type { Node } from "jsonc-parser";
import { mistakeIn, parseJsonc } from "../../config/jsonc.ts";
import { append, endOf, remove, splice } from "./splice.ts";

export interface HostEntry {
  name: string;
  address: string;
  connectionToken: string;
}

/** An entry with either is taken to be this host's, since a person may rename it and a host may change its port. */
export interface HostIdentity {
  name: string;
  address?: string;
}

/** Editor windows read the first, and the Agents window the second. */
const HOST_LISTS = ["chat.workspaceRemoteAgentHosts", "chat.remoteAgentHosts"];
/** Settings Sync uploads both lists, tokens included, unless they are named here. */
const NOT_SYNCED = "settingsSync.ignoredSettings";
/** The values with which VS Code connects to no host. */
const BLOCKERS = { "chat.disableAIFeatures": true, "chat.remoteAgentHostsEnabled": false };
const BYTE_ORDER_MARK = "\ufeff";

export const settingsFor = (entry: HostEntry): object => ({
  ...Object.fromEntries(HOST_LISTS.map((list) => [list, [entry]])),
  [NOT_SYNCED]: HOST_LISTS,
});

/** The text of one settings.json. What is wrong with it is thrown as one line that says where. */
export class EditorSettings {
  readonly #file: string;
  readonly #mark: string;
  #text: string;

  constructor(file: string, text: string) {
    this.#file = file;
    this.#mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
    this.#text = text.slice(this.#mark.length);
    for (const key of [...HOST_LISTS, NOT_SYNCED]) this.#list(key);
  }

  get text(): string {
    return this.#mark + this.#text;
  }

  /** The settings, as written, that the person would have to change first. */
  blockers(): string[] {
    return Object.entries(BLOCKERS)
      .filter(([key, value]) => valueOf(this.#root(), key)?.value === value)
      .map(([key, value]) => `"${key}": ${value}`);
  }

  addHost(entry: HostEntry): void {
    for (const list of HOST_LISTS) {
      if (this.#entry(list, entry)) this.#update(list, entry);
      else this.#push(list, inline(entry));
    }
    for (const list of HOST_LISTS) if (!this.#exemption(list)) this.#push(NOT_SYNCED, JSON.stringify(list));
  }

  /** A list that still holds other hosts' tokens stays out of Settings Sync. */
  removeHost(host: HostIdentity): void {
    for (const list of HOST_LISTS.filter((each) => this.#entry(each, host))) {
      this.#pull(list, () => this.#entry(list, host));
      if (!this.#list(list)?.children?.length) this.#pull(NOT_SYNCED, () => this.#exemption(list));
    }
  }

  #update(list: string, entry: HostEntry): void {
    for (const key of ["address", "connectionToken"] as const) {
      const node = this.#entry(list, entry)!;
      const old = valueOf(node, key);
      const json = JSON.stringify(entry[key]);
      if (!old) this.#text = append(this.#text, node, `"${key}": ${json}`);
      else if (old.value !== entry[key]) this.#text = splice(this.#text, old.offset, endOf(old), json);
    }
  }

  #push(key: string, item: string): void {
    if (!this.#root()) {
      const lineEnd = this.#text.includes("\r\n") ? "\r\n" : "\n";
      this.#text += `${/[^\r\n]$/.test(this.#text) ? lineEnd : ""}{}${lineEnd}`;
    }
    if (!this.#list(key)) this.#text = append(this.#text, this.#root()!, `"${key}": []`);
    this.#text = append(this.#text, this.#list(key)!, item);
  }

  /** Removes all that `find` finds, and then the setting itself if not even a comment is left in it. */
  #pull(key: string, find: () => Node | undefined): void {
    for (let node = find(); node; node = find()) {
      this.#text = remove(this.#text, node);
      const setting = this.#list(key)!.parent!;
      const isBare = /^"[^"]+"\s*:\s*\[\s*\]$/.test(this.#text.slice(setting.offset, endOf(setting)));
      if (isBare) this.#text = remove(this.#text, setting);
    }
  }

  #entry(list: string, host: HostIdentity): Node | undefined {
    const having = (key: keyof HostIdentity) =>
      this.#list(list)?.children?.find((entry) => host[key] && valueOf(entry, key)?.value === host[key]);
    return having("address") ?? having("name");
  }

  #exemption(list: string): Node | undefined {
    return this.#list(NOT_SYNCED)?.children?.find(({ value }) => value === list);
  }

  #list(key: string): Node | undefined {
    const list = valueOf(this.#root(), key);
    if (list && list.type !== "array") throw this.#mistake(list, `"${key}" must be a list in [ ].`);
    return list;
  }

  /** Parsed afresh, since each edit moves the nodes. */
  #root(): Node | undefined {
    const root = parseJsonc(this.#text, this.#file);
    if (root && root.type !== "object") throw this.#mistake(root, "The settings must be an object in { }.");
    return root;
  }

  #mistake({ offset }: Node, message: string): Error {
    return mistakeIn(this.#file, this.#text, { offset, message });
  }
}

/** Of two equal keys, VS Code takes the later. */
function valueOf(object: Node | undefined, key: string): Node | undefined {
  if (object?.type !== "object") return undefined;
  return object.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
}

const inline = (entry: HostEntry): string => JSON.stringify(entry, null, 1).replace(/\n ?/g, " ");
