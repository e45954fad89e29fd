// Comments as a client sends them.

export const FEEDBACK = "vscode.agentFeedback";

export const comment = (id: string, changes: object = {}) => ({
  id,
  origin: { session: "a-window:/its-own-name" },
  resource: "file:///project/app.ts",
  range: { start: { line: 2, character: 0 }, end: { line: 2, character: 4 } },
  resolved: false,
  entries: [{ id: `${id}:0`, text: `Text of ${id}` }],
  ...changes,
});

/** What VS Code adds to one. */
export const feedback = (state: string, changes: object = {}) => ({
  _meta: { [FEEDBACK]: { kind: "codeReview", state, sessionResource: "a-window:/its-own-name", ...changes } },
});
