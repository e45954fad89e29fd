import * as z from "zod";
import { artifactsOf, setArtifacts } from "../../host/review/artifacts.ts";
import { invalid } from "../../protocol/errors.ts";
import { defineTool } from "../tool.ts";

export const removeArtifact = defineTool({
  name: "remove_artifact_or_reference",
  title: "Remove an artifact or reference",
  description: "Take an artifact or reference off this session's list.",
  input: z.strictObject({ id: z.string().max(200) }),
  actsOnce: true,
  plan: ({ host, caller }, { id }) => ({
    act() {
      const { sessionId } = caller();
      const artifacts = artifactsOf(host, sessionId);
      const entry = artifacts.find((each) => each.id === id);
      if (!entry) {
        throw invalid(`There is no artifact or reference ${id}. list_artifacts_and_references gives the ids.`);
      }
      setArtifacts(host, sessionId, artifacts.toSpliced(artifacts.indexOf(entry), 1));
      return { sentence: `Removed the ${entry.isArtifact ? "artifact" : "reference"} ${JSON.stringify(entry.label)}.` };
    },
  }),
});
