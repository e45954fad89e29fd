import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import * as z from "zod";
import { agentComment } from "../../host/review/comments.ts";
import { sessionOf } from "../../host/targets.ts";
import { runningTurn } from "../../host/turns.ts";
import { parseAnnotationsAction } from "../../protocol/schemas/annotations.ts";
import { isUri } from "../input.ts";
import { defineTool } from "../tool.ts";
import { commentText } from "./comments.ts";

const position = z.int().min(1).max(1e9);

export const addComment = defineTool({
  name: "addComment",
  title: "Add a comment",
  description: "Leave a review comment on part of a file. You do not see it again until the user accepts it.",
  input: z.strictObject({
    resourceUri: z.string().max(2000).describe("The file's URI or path."),
    range: z
      .strictObject({ startLineNumber: position, startColumn: position, endLineNumber: position, endColumn: position })
      .describe("Counted from 1."),
    text: commentText,
  }),
  actsOnce: true,
  plan: ({ host, caller }, { resourceUri, range, text }) => ({
    act() {
      const chat = caller();
      const session = sessionOf(host, chat);
      const origin = { session: session.uri, chat: chat.uri, turnId: runningTurn(chat).turn.id };
      const resource = isUri(resourceUri) ? resourceUri : pathToFileURL(resolve(session.cwd, resourceUri)).href;
      const annotation = agentComment({ id: randomUUID(), origin, resource }, range, text);
      // Held to the rules for clients, since they send a comment back whole to accept it.
      host.annotations.apply(session.id, [parseAnnotationsAction({ type: "annotations/set", annotation })]);
      return { sentence: "Comment added." };
    },
  }),
});
