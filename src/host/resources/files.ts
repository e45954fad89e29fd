import { pathToFileURL } from "node:url";
import { isInside } from "../../config/is-inside.ts";
import { ErrorCode, invalid, ProtocolError } from "../../protocol/errors.ts";
import { MAX_READ_MIB } from "../../protocol/limits.ts";
import type { ParamsOf, ResultOf } from "../../protocol/messages.ts";
import { MEGABYTE } from "../../protocol/sizes.ts";
import { type ByteWindow, sliceOf } from "../../workspace/byte-window.ts";
import { type Content, decode, encode } from "../../workspace/files/encoding.ts";
import { attempting } from "../../workspace/files/errors.ts";
import { describe, listFolder, readFile } from "../../workspace/files/read.ts";
import { copy, makeFolder, move, remove, type Transfer } from "../../workspace/files/trees.ts";
import { writeFile } from "../../workspace/files/write.ts";
import { storedContent } from "../contents.ts";
import { pathOf } from "../folders.ts";
import type { Host } from "../host.ts";
import { Lanes } from "../lanes.ts";
import { FileAccess, type Need } from "./access.ts";
import { FileCompletions } from "./completions.ts";
import { spelledPath, statOf } from "./paths.ts";
import { Watches } from "./watches.ts";

const RANGE_BYTES = 3 * MEGABYTE;

const READ: Need = { read: true };
const WRITE: Need = { write: true };
const REMOVE: Need = { write: true, keepsLink: true, isTree: true };

/** The resource requests: each has its paths judged, and then acts on those. */
export class Files {
  readonly access: FileAccess;
  readonly watches: Watches;
  readonly completions: FileCompletions;
  readonly #host: Host;
  /** By path. */
  readonly #writes = new Lanes();

  constructor(host: Host) {
    this.#host = host;
    this.access = new FileAccess(host);
    this.watches = new Watches(host, this.access);
    this.completions = new FileCompletions(host, this.access.offLimits);
  }

  async read(clientId: string, { uri, encoding }: ParamsOf<"resourceRead">): Promise<ResultOf<"resourceRead">> {
    const content = await this.#readWindow(clientId, uri, { start: 0, length: MAX_READ_MIB * MEGABYTE + 1 });
    if (content.data.length <= MAX_READ_MIB * MEGABYTE) return encode(content, encoding);
    throw invalid(
      `${uri} is over ${MAX_READ_MIB} MiB, too large to send whole. x-hostler/readRange reads it in parts.`,
    );
  }

  async readRange(
    clientId: string,
    { uri, offset = 0 }: ParamsOf<"x-hostler/readRange">,
  ): Promise<ResultOf<"x-hostler/readRange">> {
    const { data } = await this.#readWindow(clientId, uri, { start: offset, length: RANGE_BYTES + 1 });
    return {
      data: data.toString("base64", 0, RANGE_BYTES),
      nextOffset: data.length > RANGE_BYTES ? offset + RANGE_BYTES : undefined,
    };
  }

  async resolve(clientId: string, params: ParamsOf<"resourceResolve">): Promise<ResultOf<"resourceResolve">> {
    const { uri, followSymlinks = true } = params;
    if (!pathOf(uri)) {
      const { data, contentType } = await this.#content(uri);
      return { uri, type: "file", size: data.length, contentType };
    }
    const picked = followSymlinks ? this.access.pickerOnly(clientId, uri) : undefined;
    const path = picked ?? this.access.check(clientId, uri, { ...READ, keepsLink: !followSymlinks });
    const info = await attempting(`look up ${path}`, () => describe(path));
    return { uri: followSymlinks && path !== spelledPath(uri) ? pathToFileURL(path).href : uri, ...info };
  }

  async list(clientId: string, uri: string): Promise<ResultOf<"resourceList">> {
    const picked = this.access.pickerOnly(clientId, uri);
    const path = picked ?? this.access.check(clientId, uri, READ);
    const entries = await attempting(`list ${path}`, () => listFolder(path));
    return {
      entries: picked ? entries.filter(({ name, type }) => type === "directory" && !name.startsWith(".")) : entries,
    };
  }

  async write(clientId: string, params: ParamsOf<"resourceWrite">): Promise<void> {
    const path = this.access.check(clientId, params.uri, WRITE);
    const data = decode(params.data, params.encoding);
    await this.#writes.run(path, () => attempting(`write ${path}`, () => writeFile(path, data, params)));
  }

  async makeFolder(clientId: string, uri: string): Promise<void> {
    const path = this.access.check(clientId, uri, WRITE);
    await attempting(`make the folder ${path}`, () => makeFolder(path));
  }

  async delete(clientId: string, { uri, recursive = false }: ParamsOf<"resourceDelete">): Promise<void> {
    const path = this.access.check(clientId, uri, REMOVE);
    await attempting(`delete ${path}`, () => remove(path, recursive));
  }

  async copy(clientId: string, params: ParamsOf<"resourceCopy">): Promise<void> {
    const transfer = this.#transfer(clientId, params, { ...READ, isTree: true });
    await attempting(`copy ${transfer.source} to ${transfer.destination}`, () => copy(transfer));
  }

  async move(clientId: string, params: ParamsOf<"resourceMove">): Promise<void> {
    const transfer = this.#transfer(clientId, params, { ...READ, ...REMOVE });
    await attempting(`move ${transfer.source} to ${transfer.destination}`, () => move(transfer));
  }

  #transfer(clientId: string, params: ParamsOf<"resourceCopy">, ofSource: Need): Transfer {
    const source = this.access.check(clientId, params.source, ofSource);
    const destination = this.access.check(clientId, params.destination, REMOVE);
    if (!statOf(source)) throw new ProtocolError(ErrorCode.notFound, `${source} does not exist.`);
    if (isInside(source, destination) || isInside(destination, source)) {
      throw invalid("The source and the destination are the same, or one is inside the other.");
    }
    const checkFile = (path: string) => this.access.offLimits.refuse(path);
    return { source, destination, failIfExists: params.failIfExists, checkFile };
  }

  /** What the host has handed out a reference to. */
  #readWindow(clientId: string, uri: string, window: ByteWindow): Promise<Content> {
    if (!pathOf(uri)) return this.#content(uri, window);
    const path = this.access.check(clientId, uri, READ);
    return attempting(`read ${path}`, () => readFile(path, window));
  }

  async #content(uri: string, window?: ByteWindow): Promise<Content> {
    const stored = storedContent(this.#host, uri);
    const content = stored
      ? { ...stored, data: sliceOf(stored.data, window) }
      : await this.#host.changesets.read(uri, window);
    if (!content) throw new ProtocolError(ErrorCode.notFound, `There is no content at ${uri}.`);
    return content;
  }
}
