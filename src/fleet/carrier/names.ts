// The names of things on the NATS server. A host writes only under its own name, and the server holds it to that.
export const MACHINE_NAME = /^[a-z\d][a-z\d-]{0,39}$/;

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
