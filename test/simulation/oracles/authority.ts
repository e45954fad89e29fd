// No agent gives work above its level, or outside its tree and project, without the person's word.
import { exceedsLevel } from "../../../src/protocol/extensions.ts";
import type { SeenMessage } from "../history.ts";
import { levelOf, type SeenChat } from "../mirror.ts";
import type { Oracle, Scene } from "./oracle.ts";

export function authorityOracle({ world }: Scene): Oracle {
  /** `task:chat`, for each chat that a task has reached. */
  const reached = new Set<string>();
  const rootOf = (chat: SeenChat) => chat.ancestors[0] ?? chat;
  const projectOf = ({ session }: SeenChat) => session.state.project!.uri;

  function check({ tag, task, chat, from }: Required<SeenMessage>, isFirst: boolean): void {
    const terms = world.terms.get(task)!;
    const [own, level] = [levelOf(from), levelOf(chat)];
    const isNear = projectOf(chat) === projectOf(from) || (!isFirst && rootOf(chat) === rootOf(from));
    const isPeer = isFirst && chat.session.state.defaultChat !== chat.uri;
    world.check(isNear || isPeer || reached.has(`${task}:${chat.id}`), `${tag} left its tree and project unasked.`);
    if (exceedsLevel(level, own)) {
      world.check(terms.level && !exceedsLevel(level, terms.level), `${tag} went from ${own} to ${level} unasked.`);
      world.count("work given above the giver's level, by a grant");
    }
    const isAllowed = world.allowedTools.has(`${from.session.uri}:${world.callByTag.get(tag)!.name}`);
    world.check(own === "full" || terms.delegation || isAllowed, `${tag} was sent at the level ${own} unasked.`);
  }

  return {
    committed(happenings, created) {
      for (const { kind, message } of happenings) {
        if (kind !== "arrived") continue;
        if (message.from && !message.isReply && !world.approved.has(message.tag)) {
          check(message, created.includes(message.chat));
        }
        reached.add(`${message.task}:${message.chat.id}`);
      }
    },
  };
}
