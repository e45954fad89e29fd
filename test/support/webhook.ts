// A loopback server that keeps what is posted to it.
import { EventEmitter, once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface Post {
  url: string;
  headers: IncomingHttpHeaders;
  body: any;
}

/** It gives `answers` in turn, and then 200. It lasts as long as the running test. */
export async function webhook(...answers: ([status: number, headers?: Record<string, string>] | "silence")[]) {
  const posts: Post[] = [];
  const arrivals = new EventEmitter();
  const server = createServer(async (request, response) => {
    posts.push({ url: request.url!, headers: request.headers, body: await json(request) });
    const answer = answers.shift() ?? [200];
    if (answer !== "silence") response.writeHead(...answer).end();
    arrivals.emit("post");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    posts,
    /** Waits for the post with this index. */
    async post(index: number): Promise<Post> {
      while (!posts[index]) await once(arrivals, "post");
      return posts[index];
    },
  };
}
