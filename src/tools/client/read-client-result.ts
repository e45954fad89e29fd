import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { Host } from "../../host/host.ts";
import { sliceWhole } from "../../host/text.ts";
import { invalid } from "../../protocol/errors.ts";
import type { SessionId } from "../../protocol/identity.ts";
import type { JsonObject } from "../../protocol/state.ts";
import { offset } from "../input.ts";
import { fits, largestThatFits, MAX_DATA_BYTES } from "../result-size.ts";
import { defineTool } from "../tool.ts";

export const readClientResult = defineTool({
  name: "read_client_result",
  title: "Read more of a result",
  description: "Read on in a result that call_client_tool cut short.",
  input: z.strictObject({ resultId: z.string().max(200), offset }),
  plan: ({ host, caller }, { resultId, offset: start = 0 }) => ({
    act() {
      const stored = longResults(host).get(caller().sessionId, resultId);
      if (!stored) throw invalid(`This session has no result ${resultId}.`);
      return { data: page(resultId, stored.text, start) };
    },
  }),
});

/** All of `text` if it fits. Otherwise it is stored, for the rest to be read later. */
export function firstPage(host: Host, session: SessionId, text: string): JsonObject {
  if (fits({ result: text })) return { result: text };
  const resultId = randomUUID();
  longResults(host).set(session, resultId, { text });
  return { ...page(resultId, text, 0), note: "read_client_result has the rest." };
}

function page(resultId: string, text: string, start: number): JsonObject {
  return largestThatFits(2, MAX_DATA_BYTES, (length) => {
    const result = sliceWhole(text, start, length);
    const end = start + result.length;
    return { result, resultId, nextOffset: end < text.length ? end : undefined };
  });
}

const longResults = (host: Host) => host.store.documents<{ text: string }>("clientResult");
