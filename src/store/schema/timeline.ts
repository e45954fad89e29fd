export const TIMELINE_SCHEMA = `
  CREATE INDEX turns_by_task ON turns (task_id, chat_id, ordinal);
  `;
