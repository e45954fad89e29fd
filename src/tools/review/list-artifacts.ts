import * as z from "zod";
import { artifactsOf } from "../../host/review/artifacts.ts";
import { defineTool } from "../tool.ts";

export const listArtifacts = defineTool({
  name: "list_artifacts_and_references",
  title: "List artifacts and references",
  description: "List this session's artifacts and references, with their ids.",
  input: z.strictObject({}),
  plan: ({ host, caller }) => ({ act: () => ({ data: { items: artifactsOf(host, caller().sessionId) } }) }),
});
