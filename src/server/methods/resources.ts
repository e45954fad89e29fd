import type { Files } from "../../host/resources/files.ts";
import type { Empty } from "../../protocol/messages.ts";
import type { ResourceRequests } from "../../protocol/requests/resources.ts";
import type { Context, Handlers } from "./handlers.ts";

function withFiles<Params, Result>(work: (files: Files, clientId: string, params: Params) => Promise<Result>) {
  return async (params: Params, { host, peer }: Context) => work(await host.resources.files(), peer.clientId, params);
}

const done = (): Empty => ({});

export const RESOURCE_HANDLERS: Handlers<keyof ResourceRequests> = {
  resourceRead: withFiles((files, client, params) => files.read(client, params)),
  "x-hostler/readRange": withFiles((files, client, params) => files.readRange(client, params)),
  resourceResolve: withFiles((files, client, params) => files.resolve(client, params)),
  resourceList: withFiles((files, client, { uri }) => files.list(client, uri)),
  resourceWrite: withFiles((files, client, params) => files.write(client, params).then(done)),
  resourceMkdir: withFiles((files, client, { uri }) => files.makeFolder(client, uri).then(done)),
  resourceDelete: withFiles((files, client, params) => files.delete(client, params).then(done)),
  resourceCopy: withFiles((files, client, params) => files.copy(client, params).then(done)),
  resourceMove: withFiles((files, client, params) => files.move(client, params).then(done)),
  resourceRequest: withFiles(async (files, client, params) => {
    files.access.grant(client, params.uri, params);
    return done();
  }),
  createResourceWatch: withFiles(async (files, client, params) => ({
    channel: await files.watches.create(client, params),
  })),
};
