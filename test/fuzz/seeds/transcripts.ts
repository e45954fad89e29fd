// One of each record that the importers read.
const timestamp = "2024-01-31T09:30:00Z";
const cwd = "{{folder}}";
const png = "iVBORw0KGgo=";

const claude = (type: string, content: unknown, fields = {}) => ({
  type,
  cwd,
  timestamp,
  message: { content },
  ...fields,
});
const event = (type: string, fields = {}) => ({ type: "event_msg", timestamp, payload: { type, ...fields } });
const item = (type: string, fields = {}) => ({ type: "response_item", payload: { type, call_id: "a", ...fields } });
const copilot = (type: string, data = {}) => ({ type, timestamp, data });

export const PATCH =
  "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-one\n+two\n*** Add File: c\n+new\n*** End Patch";

export const TRANSCRIPTS = {
  claude: {
    file: (id: string) => `.claude/projects/p/${id}.jsonl`,
    records: [
      claude("user", "Look.", { uuid: "1", parentUuid: null }),
      claude(
        "assistant",
        [
          { type: "thinking", thinking: "Hm." },
          { type: "text", text: "Yes." },
        ],
        { uuid: "2" },
      ),
      claude("assistant", [{ type: "tool_use", id: "a", name: "Bash", input: { command: "ls" } }]),
      claude("assistant", [
        { type: "tool_use", id: "b", name: "Edit", input: { file_path: `${cwd}a`, new_string: "b" } },
      ]),
      claude("user", [
        { type: "tool_result", tool_use_id: "a", is_error: true, content: [{ type: "text", text: "No." }] },
      ]),
      claude("user", [{ type: "image", source: { media_type: "image/png", data: png } }], { parentUuid: "2" }),
      claude("user", "<command-name>x</command-name><command-args>y</command-args>"),
      claude("user", "[Request interrupted by user]"),
      claude("assistant", [{ type: "text", text: "Overloaded." }], { isApiErrorMessage: true }),
      { type: "attachment", attachment: { type: "queued_command", commandMode: "prompt", prompt: "Also." } },
      { type: "custom-title", customTitle: "Tides" },
    ],
  },
  codex: {
    file: (id: string) => `.codex/sessions/rollout-1-${id}.jsonl`,
    records: [
      { type: "session_meta", timestamp, payload: { cwd, originator: "codex_cli", source: "cli" } },
      event("user_message", { message: "Look.", images: [`data:image/png;base64,${png}`] }),
      item("message", { role: "assistant", content: [{ text: "Yes." }] }),
      item("reasoning", { summary: [{ text: "Hm." }] }),
      item("function_call", { name: "exec_command", arguments: '{"cmd":"cat \'a b\'"}' }),
      item("function_call_output", { output: "Exit code: 1\nNo." }),
      item("custom_tool_call", { name: "apply_patch", input: PATCH }),
      item("web_search_call", { action: { query: "tides" } }),
      event("item_completed", { item: { type: "UserMessage", content: [{ text: "Again." }] } }),
      event("thread_rolled_back", { num_turns: 1 }),
      event("turn_aborted"),
      event("task_complete", { error: { message: "Overloaded." } }),
    ],
  },
  copilotcli: {
    file: (id: string) => `.copilot/session-state/${id}/events.jsonl`,
    records: [
      copilot("session.start", { context: { cwd } }),
      copilot("user.message", { content: "Look.", source: "user" }),
      copilot("assistant.message", { content: "Yes.", reasoningText: "Hm." }),
      copilot("tool.execution_start", { toolCallId: "a", toolName: "bash", arguments: { command: "ls" } }),
      copilot("tool.execution_start", { toolCallId: "b", toolName: "edit", arguments: { path: "a", new_str: "b" } }),
      copilot("tool.execution_start", { toolCallId: "c", toolName: "apply_patch", arguments: PATCH }),
      copilot("tool.execution_complete", { toolCallId: "a", success: true, result: { content: "a" } }),
      copilot("session.title_changed", { title: "Tides" }),
      copilot("session.error", { message: "Overloaded." }),
      copilot("abort"),
    ],
  },
};
