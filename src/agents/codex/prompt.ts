// A prompt as Codex takes it.
import type { ConversationContext, Prompt } from "../agent.ts";
import { skillsIn } from "./loaded.ts";
import type { Rpc } from "./rpc.ts";
import type { UserInput } from "./wire.ts";

/** The second group is there for a link, which names a skill, an app or a plugin by its address. */
const MENTION = /[$@](?=([\w:-]+)(\]\s*\()?)/g;

export async function inputOf(rpc: Rpc, prompt: Prompt, context: ConversationContext): Promise<UserInput[]> {
  const { text, literal, images } = prompt;
  const texts = literal ? await cutAtMentions(rpc, text, context.cwd) : [text];
  return [
    ...texts.map((piece): UserInput => ({ type: "text", text: piece })),
    ...images.map(({ mediaType, base64 }): UserInput => ({ type: "image", url: `data:${mediaType};base64,${base64}` })),
    ...(literal ? [] : await invokedSkill(rpc, text, context)),
  ];
}

/** Codex has no escape for `$skill`, but looks at each piece of text alone. The model still gets every character. */
async function cutAtMentions(rpc: Rpc, text: string, cwd: string): Promise<string[]> {
  const mentions = [...text.matchAll(MENTION)].filter(([sign, , link]) => sign === "$" || link);
  const skills = new Set(mentions.length > 0 ? (await skillsIn(rpc, cwd)).map(({ name }) => name) : []);
  const cuts = mentions.flatMap(({ 1: name = "", 2: link, index }) => (link || skills.has(name) ? index + 1 : []));
  return [0, ...cuts].map((start, at) => text.slice(start, cuts[at]));
}

/** Codex itself knows a skill only as `$name`. This makes `/name` run it too, as on the other agents. */
async function invokedSkill(rpc: Rpc, text: string, { cwd, switchedOff }: ConversationContext): Promise<UserInput[]> {
  const name = /^\/(\S+)/.exec(text)?.[1];
  if (!name || switchedOff?.skills.includes(name)) return [];
  const skill = (await skillsIn(rpc, cwd)).find((each) => each.name === name);
  return skill ? [{ type: "skill", name, path: skill.path }] : [];
}
