// Every method and every action, as frames on a real socket.
import { isUtf8 } from "node:buffer";
import fc from "fast-check";
import * as z from "zod";
import { ErrorCode } from "../../../src/protocol/errors.ts";
import { PARAMS } from "../../../src/protocol/schemas/requests.ts";
import { isConfined, parsed } from "../confinement.ts";
import { hintsFor } from "../hints.ts";
import { asBytes, fitting, sample, sometimesMutated } from "../inputs.ts";
import { modulesIn } from "../modules.ts";
import { Rig } from "../rig.ts";
import type { Round } from "../round.ts";

/** Few, since before long they delete what `furnish` has made. */
const FRAMES = 400;
/** These would end the round, or reach beyond the sandbox. */
const LEFT_OUT = /^x-hostler\/(stop|rotateToken|installAgent|joinFleet)$/;
const HANDSHAKES = new Set(["initialize", "reconnect"]);

const jsonSchemaOf = (build: () => z.ZodType) => z.toJSONSchema(build(), { io: "input", unrepresentable: "any" });

const protocol = (await modulesIn("protocol")).flatMap(Object.values);
const actionSchemas = new Map(protocol.flatMap((parser) => [...(parser?.byType ?? [])]));

const requests = Object.entries(PARAMS).map(([method, schema]) =>
  fitting(jsonSchemaOf(schema), hintsFor(method)).map((params) => ({ id: 1, method, params })),
);
const actions = [...actionSchemas].map(([type, schema]) => {
  const hints = hintsFor(type);
  return fc
    .tuple(fitting({ type: "string" }, hints, "channel"), fitting(jsonSchemaOf(schema), hints))
    .map(([channel, fields]) => ({
      method: "dispatchAction",
      params: { channel, clientSeq: 1, action: { type, ...fields } },
    }));
});
const unsubscribe = fitting({ type: "string" }, hintsFor("subscribe"), "channel").map((channel) => ({
  method: "unsubscribe",
  params: { channel },
}));
const frame = fc.record({
  bytes: asBytes(sometimesMutated(fc.oneof(...requests, ...actions, unsubscribe))).filter(
    (bytes) => isConfined(bytes) && !LEFT_OUT.test(JSON.stringify(parsed(bytes)?.method ?? "").slice(1, -1)),
  ),
  binary: fc.boolean(),
});

export async function frames(round: Round): Promise<void> {
  const rig = await new Rig(round).start();
  await furnish(rig);
  for (const { bytes, binary } of sample(frame, round.seed, FRAMES)) {
    await rig.quiet();
    round.trying(bytes);
    const { id, method, params } = parsed(bytes) ?? {};
    if (HANDSHAKES.has(method)) await rig.connect();
    const before = rig.stored();
    rig.frames = [];
    rig.socket.send(rig.filled(bytes), { binary });

    const isAnswer = (each: any) => "id" in each && !String(each.id).startsWith("rig");
    if (typeof method === "string" && id !== undefined) await rig.frame(isAnswer);
    // This is answered only after the frame has been handled.
    const isOpen = Boolean(await rig.initialize());
    const { result, error } = rig.frames.find(isAnswer) ?? {};
    const echo = rig.frames.find((each) => each.params?.origin)?.params;
    if (method === "runAutomation" && result) rig.places.run = result.resource;

    const name = [params?.action?.type, method, "frame"].find((each) => typeof each === "string");
    const isRefused = error || echo?.rejectionReason || !isOpen || (method === "dispatchAction" && !echo);
    round.count(isRefused ? "refused" : `accepted ${name}`);
    round.check(
      error?.code !== ErrorCode.internal && !/Its log says why/.test(echo?.rejectionReason),
      `${name} failed inside the host.`,
    );
    round.check(isRefused || isUtf8(bytes), "A frame that is not UTF-8 was taken.");
    const changed = isRefused ? rig.changedSince(before) : [];
    round.check(changed.length === 0, `${name} was refused, and changed ${changed}.`);
    if (!isOpen) await rig.connect().then(() => rig.initialize());
  }
  await (await rig.start()).result("listSessions", {});
}

/** A turn that waits for a person, a finished one that changed a repository, an idle chat and a terminal. */
async function furnish(rig: Rig): Promise<void> {
  const project = rig.sandbox.project();
  rig.addPlace("project", project);
  const edit = await rig.begin(await rig.open("b", { folder: project }), "a");
  await rig.result("resourceWrite", { uri: `${project}/README.md`, data: "New\n", encoding: "utf-8" });
  await rig.finish(edit);
  await rig.open("c");
  const { context } = await rig.begin(await rig.open("a", { permissionLevel: "ask" }), "a");
  void context.requestPermission({ id: "a", name: "a", title: "A", input: {}, effect: { kind: "other" } });
  void context.askPerson([{ id: "a", kind: "text", message: "Which?" }]);
  await rig.result("createTerminal", { channel: "ahp-terminal:/a", claim: { kind: "client", clientId: "a" } });
}
