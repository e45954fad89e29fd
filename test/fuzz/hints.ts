// What the fields of requests, actions and tools usually hold. There are few ids, so that one input finds another's.
import type { Hints } from "./inputs.ts";

const IDS = ["a", "a", "b", "c", "__proto__"];
const named = (prefix: string) => IDS.map((id) => prefix + id);

const SESSIONS = named("ahp-session:/");
const CHATS = ["{{a}}", "{{a}}", "{{b}}", "{{c}}", "ahp-chat:/d", "ahp-chat:/constructor"];
const FOLDERS = ["{{folder}}", "{{folderUri}}", "{{project}}", "{{projectUri}}", "{{folderUri}}d"];
const FILES = [
  ...["", "a", "a", "b", "d", "d/e", "a/b", "%00", "%ff", "__proto__", "n".repeat(300)].map(
    (name) => `{{folderUri}}${name}`,
  ),
  "{{projectUri}}README.md",
  "{{folder}}\ud800",
  "hostler-content:/a",
];
const CHANGESETS = ["session", "uncommitted", "branch", "turn/a", "compare/a/b"].map(
  (scope) => `ahp-session:/b/changeset/${scope}`,
);
const CHANNELS: Hints = [
  [/^annotations/, SESSIONS.map((session) => `${session}/annotations`)],
  [/^automationRun/, ["{{run}}"]],
  [/^automation/, ["ahp-automations://"]],
  [/terminal/i, named("ahp-terminal:/")],
  [/changes|patch/i, CHANGESETS],
  [/^session\/|Session$|^createChat/, [...SESSIONS, "ahp-session:/d"]],
  [/^chat\/|Chat$|Turns$|^completions|export/, CHATS],
  [/subscribe/, []],
  [/./, ["ahp-root://"]],
];

export const FIELDS: Hints = [
  [/^(session|sessions)$/, [...SESSIONS, ...CHATS]],
  [/^(target|targets|branch|chat|chats|for)$/, [...CHATS, "agent-host-session://ahp-session/b", "c"]],
  [/director|folder|cwd|workspace|replacement/i, FOLDERS],
  [/^(uri|source|destination|file|files|path|resourceUri)$/, FILES],
  [/^(resource|automation)$/, [...named("ahp-automation:/"), "{{folderUri}}a", "{{b}}"]],
  [/^(provider|agent)$/, ["demo", "claude"]],
  [/^model$/, ["m-1", "demo/m-1"]],
  [/^operationId$/, ["commit", "discard-changes", "restore-before", "restore-after", "merge"]],
  [/^property$/, ["branch", "folder", "isolation"]],
  [/^config$/, [{}, { permissionLevel: "ask" }, { isolation: "worktree" }, { folder: "{{project}}" }, { branch: "-" }]],
  [/^_meta$/, [{}, { "hostler.terms": { limits: { seconds: 1e308 } } }, { ["__proto__"]: { polluted: true } }]],
  [/^protocolVersions$/, ["1.0.0"]],
  [/^expression$/, ["0 9 * * 1", "0 0 30 2 *", "*/0 * * * *", "@daily", "1-0 * L * 5#6"]],
  [/^timeZone$/, ["UTC", "Pacific/Chatham"]],
  [
    /^(at|date|since|until|\w+(At|After|Before))$/,
    ["2030-01-31T09:30:00Z", "0000-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59"],
  ],
  [/^(id|order|endTurn|\w+Ids?)$/, IDS],
];

/** For one method, or one type of action. */
export function hintsFor(name: string): Hints {
  const all = CHANNELS.flatMap(([, channels]) => channels);
  const [, own] = CHANNELS.find(([pattern]) => pattern.test(name))!;
  return [[/^channel$/, own.length > 0 ? own : all], [/subscriptions/i, all], ...FIELDS];
}
