// The two ways in which runtimes mark off JSON messages. Bytes are held as latin1 strings.

export interface Framing {
  /** The first whole message's body and what follows it, once all of it is there. */
  cut(bytes: string): [body: string, rest: string] | undefined;
  wrap(body: string): string;
}

export const lines: Framing = {
  cut(bytes) {
    const end = bytes.indexOf("\n");
    return end < 0 ? undefined : [bytes.slice(0, end), bytes.slice(end + 1)];
  },
  wrap: (body) => `${body}\n`,
};

export const contentLength: Framing = {
  cut(bytes) {
    const [header, length] = /^.*?Content-Length: (\d+).*?\r\n\r\n/is.exec(bytes) ?? [];
    if (!header) return undefined;
    const end = header.length + Number(length);
    return bytes.length < end ? undefined : [bytes.slice(header.length, end), bytes.slice(end)];
  },
  wrap: (body) => `Content-Length: ${body.length}\r\n\r\n${body}`,
};

export function encode(framing: Framing, message: object): string {
  return framing.wrap(Buffer.from(JSON.stringify(message)).toString("latin1"));
}

/** Returns the function to give each chunk to. */
export function decoder(framing: Framing, onMessage: (message: any) => void): (chunk: string) => void {
  let pending = "";
  return (chunk) => {
    pending += chunk;
    for (let cut; (cut = framing.cut(pending));) {
      pending = cut[1];
      onMessage(JSON.parse(Buffer.from(cut[0], "latin1").toString()));
    }
  };
}
