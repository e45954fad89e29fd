// The names of things on the NATS server. A host writes only under its own name, and the server holds it to that.
import { invalid } from "../../protocol/errors.ts";
import { ANY_MACHINE } from "../../protocol/machines.ts";

const MACHINE_NAME = /^[a-z\d][a-z\d-]{0,39}$/;

export const MAIL_STREAM = "hostler-mail";
export const BOARD_BUCKET = "hostler";

export const subjects = {
  beat: (from: string) => `hostler.${from}.beat`,
  live: (from: string, to: string) => `hostler.${from}.live.${to}`,
  mail: (from: string, to: string) => `hostler.${from}.mail.${to}`,
  /** Where the server's own answers go. */
  inbox: (machine: string) => `_INBOX_${machine}`,
};

/** The only thing that says who sent a message. Nothing in a message's body does. */
export const senderOf = (subject: string): string => subject.split(".")[1] ?? "";

/** Returns it in lower case. `what` starts the sentence that refuses it. */
export function checkName(text: string, what: string): string {
  const name = text.trim().toLowerCase();
  if (name === ANY_MACHINE) throw invalid(`${what} cannot be "${ANY_MACHINE}", which stands for every machine.`);
  if (name === "localhost") throw invalid(`${what} cannot be "localhost", which every machine is to itself.`);
  if (MACHINE_NAME.test(name)) return name;
  throw invalid(`${what} has up to 40 letters, digits and hyphens, such as build-2, unlike "${text}".`);
}

/** What the server must let one host do, and no more. */
export function permissionsOf(machine: string): { publish: string[]; subscribe: string[] } {
  const board = `KV_${BOARD_BUCKET}`;
  const mailbox = `${MAIL_STREAM}.${machine}`;
  return {
    publish: [
      `hostler.${machine}.>`,
      `$KV.${BOARD_BUCKET}.${machine}.>`,
      "$JS.API.INFO",
      ...[MAIL_STREAM, board].flatMap((stream) => [`$JS.API.STREAM.CREATE.${stream}`, `$JS.API.STREAM.INFO.${stream}`]),
      `$JS.API.CONSUMER.CREATE.${mailbox}.${subjects.mail("*", machine)}`,
      `$JS.API.CONSUMER.INFO.${mailbox}`,
      `$JS.API.CONSUMER.MSG.NEXT.${mailbox}`,
      `$JS.ACK.${mailbox}.>`,
      `$JS.API.CONSUMER.CREATE.${board}.>`,
      `$JS.API.CONSUMER.INFO.${board}.*`,
      `$JS.FC.${board}.>`,
    ],
    subscribe: [subjects.beat("*"), subjects.live("*", machine), `${subjects.inbox(machine)}.>`],
  };
}
