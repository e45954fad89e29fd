// The inputs with which the fuzzers found faults, and the right answer to each.
import { once } from "node:events";
import { expect, test } from "vitest";
import { withContents } from "../../src/client/export/contents.ts";
import { ErrorCode } from "../../src/protocol/errors.ts";
import { MAX_INLINE_BYTES } from "../../src/protocol/limits.ts";
import { Rig } from "./rig.ts";
import { Round } from "./round.ts";

const onRig = (work: (rig: Rig) => Promise<void>) => async () => {
  const { faults } = await new Round(0).play(async (round) => work(await new Rig(round).start()));
  expect(faults).toEqual([]);
};

const use = { id: "a", name: "a", title: "A", input: "", effect: { kind: "read" } };

test(
  "an id with NUL or half of a surrogate pair is refused",
  onRig(async (rig) => {
    await rig.open("a");
    for (const channel of ["ahp-session:/a%00b", "ahp-session:/a\ud800"]) {
      expect((await rig.call("x-hostler/resolveTarget", { target: channel })).error.code).toBe(ErrorCode.invalidParams);
      expect((await rig.call("createSession", { channel })).error.code).toBe(ErrorCode.invalidParams);
    }
    await expect(rig.say(rig.places.a, "\udc00")).rejects.toThrow("turnId: must not hold");
  }),
);

test(
  "a binary frame that is not UTF-8 closes the connection, and says why",
  onRig(async ({ socket }) => {
    socket.send(Buffer.from('{"id":"\xff","method":"ping"}', "latin1"));
    expect(String((await once(socket, "close"))[1])).toBe("A frame must be UTF-8.");
  }),
);

test(
  "large text with half of a surrogate pair is read and exported as it was",
  onRig(async (rig) => {
    const text = `\ufeff\ud800${"x".repeat(MAX_INLINE_BYTES)}\udc00`;
    const turn = await rig.begin(await rig.open("a"), "a");
    turn.context.emit({ type: "toolStarted", use: { ...use, input: text } });
    turn.context.emit({ type: "toolEnded", id: "a", ok: true, output: text });
    const { activeTurn } = await rig.state(rig.places.a);

    const { uri } = activeTurn.responseParts[0].toolCall.toolInput;
    expect((await rig.result("resourceRead", { uri })).data).toBe(text);
    const [{ toolCall }] = (await withContents({ request: rig.result.bind(rig) }, activeTurn)).responseParts;
    expect([toolCall.toolInput, toolCall.content.at(-1).text]).toEqual([text, text]);
  }),
);

test(
  "an agent's malformed events lose only what makes no sense",
  onRig(async (rig) => {
    const { emit } = (await rig.begin(await rig.open("a"), "a")).context;
    emit({ type: "toolStarted", use: { ...use, id: 1 } });
    emit({ type: "toolStarted", use });
    emit({ type: "toolEnded", id: "a", ok: true, output: {} });
    emit({ type: "usage", inputTokens: -1, outputTokens: 2.2, cacheReadTokens: NaN });
    emit({ type: "turnEnded", failure: { kind: "failed", message: [] } });
    await rig.frame(({ params }) => params?.action?.type === "chat/error");

    expect((await rig.state(rig.places.a)).turns[0]).toMatchObject({
      usage: { inputTokens: 0, outputTokens: 2, cacheReadTokens: 0 },
      responseParts: [
        { toolCall: { toolCallId: "a", status: "completed" } },
        { error: { message: "The agent failed without saying why." } },
      ],
    });
  }),
);
